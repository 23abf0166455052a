"""Merge one part of a manifest over another: maps are merged, lists are extended, and scalars are replaced."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated, Any, get_args, get_origin

from layergen.formats.document import Node
from layergen.formats.section import Section, imported
from layergen.manifest.arguments import split_arguments
from layergen.manifest.values import Merge


def merged(base: Node, over: Node, kind: Any) -> Node:
    """`kind` is the type of the field. The type decides how values merge, not the way that they are written."""
    if _rule(kind) is Merge.SCALAR:
        return over
    if over.value is None:
        return base if isinstance(base.value, dict | list) or _rule(kind) else over
    if isinstance(base.value, dict) and isinstance(over.value, dict):
        entries = dict(base.value)
        for key, node in over.value.items():
            entries[key] = merged(entries[key], node, _type_of_entry(kind, key)) if key in entries else node
        return replace(over, value=entries)
    if (rule := _rule(kind)) in (None, Merge.WHOLE):
        return over
    items: list[Node] = []
    for node in (base, over):
        try:
            items += _items(node, rule)
        except ValueError:
            return node  # Validation will report the error.
    return replace(over, value=items)


def _parts(kind: Any) -> list[Any]:
    """Return a type, followed by its union members and annotations."""
    kind = imported(kind)
    parts = [kind]
    if get_origin(kind) not in (dict, tuple):
        for inner in get_args(kind):
            parts += _parts(inner)
    return parts


def _rule(kind: Any) -> Merge | None:
    parts = _parts(kind)
    for part in reversed(parts):
        if isinstance(part, Merge):
            return part
    return Merge.ITEMS if any(get_origin(part) is tuple for part in parts) else None


def _type_of_entry(kind: Any, key: str) -> Any:
    for part in _parts(kind):
        if get_origin(part) is dict:
            return get_args(part)[1]
        if isinstance(part, type) and issubclass(part, Section) and (field := part.model_fields.get(key)):
            return Annotated[(field.annotation, None, *field.metadata)]
    return None


def _items(node: Node, rule: Merge | None) -> list[Node]:
    if isinstance(node.value, list):
        return node.value
    if isinstance(node.value, str) and rule is Merge.ARGUMENTS:
        return [replace(node, value=word) for word in split_arguments(node.value)]
    return [] if node.value is None else [node]
