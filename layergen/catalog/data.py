"""Access to the catalog's YAML files."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from layergen import rules
from layergen.catalog.disk_cache import cached_on_disk
from layergen.formats.document import Document, read_document

BUILT_IN = Path(__file__).parent
_read_once = cache(partial(read_document, is_built_in=True))


def read_catalog_file(path: Path) -> Document:
    return _read_once(path) if path.is_relative_to(BUILT_IN) else read_document(path)


def load(name: str) -> Any:
    """Return the content of a built-in file that users cannot extend."""
    return cached_on_disk(name, lambda: read_catalog_file(BUILT_IN / name).root.plain())


def entries_of(document: Document, kind: type) -> Iterator[tuple[str, Document]]:
    """Yield each entry with its name: the key in a map, or the value of `name` in a list."""
    value = document.root.value
    if document.faults or not isinstance(value, kind | type(None)):
        message = f"this file must be {'a map' if kind is dict else 'a list'}"
        findings = list(document.faults) or [rules.CATALOG_FILE.at(document.at(), message)]
        raise document.rejected(findings)
    if isinstance(value, dict):
        yield from ((key, Document(document.path, node)) for key, node in value.items())
    elif isinstance(value, list):
        for node in value:
            entry, name = Document(document.path, node), node.child("name")
            if not (isinstance(node.value, dict) and name and isinstance(name.value, str)):
                raise document.rejected([rules.CATALOG_FILE.at(entry.at(), "each entry needs a 'name'")])
            yield name.value, entry


def deep_merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Merge maps recursively. Any other value, and an empty map, replaces the base's value."""
    merged = dict(base)
    for key, value in changes.items():
        both_maps = isinstance(value, dict) and value and isinstance(base.get(key), dict)
        merged[key] = deep_merge(base[key], value) if both_maps else value
    return merged
