"""A variant, laid over the rest of its manifest: maps merge, lists extend, scalars replace."""

from __future__ import annotations

from dataclasses import replace

from layergen.document import Document, Node
from layergen.manifest.model import Manifest

# These are lists of words, even when they are written on one line.
_LISTS = ("packages", "bundles", "features", "exclude", "raw")
_MAPS_OF_LISTS = ("append", "remove")


def with_variant(document: Document, manifest: Manifest, name: str) -> Document:
    variants = document.root.child("variants")
    variant = variants and variants.child(name)
    assert variant and isinstance(document.root.value, dict)
    # The base's machine belongs to the base's board.
    dropped = ("variants", "machine") if variant.child("board") else ("variants",)
    base = replace(document.root, value={key: node for key, node in document.root.value.items() if key not in dropped})
    if _leaves_nda_behind(manifest, name):
        base = _merged(base, Node({"nnapi": Node({"nda": Node("false", variant.line)}, variant.line)}, base.line), ())
    return replace(document, root=_merged(base, variant, ()))


def _leaves_nda_behind(manifest: Manifest, name: str) -> bool:
    """The base's `nda` goes with the base's HAL. A variant with another has to ask for it itself."""
    base, own = manifest.nnapi, manifest.variants[name].nnapi
    return bool(base and base.nda and own and "hal" in own.model_fields_set and own.hal != base.hal)


def _merged(base: Node, over: Node, keys: tuple[str, ...]) -> Node:
    if over.value is None:
        return base if isinstance(base.value, dict | list) else over
    if isinstance(base.value, dict) and isinstance(over.value, dict):
        entries = dict(base.value)
        for key, node in over.value.items():
            entries[key] = _merged(entries[key], node, (*keys, key)) if key in entries else node
        return Node(entries, over.line)
    are_words = keys and (keys[-1] in _LISTS or (len(keys) == 3 and keys[1] in _MAPS_OF_LISTS))
    if are_words or (isinstance(base.value, list) and isinstance(over.value, list)):
        return Node([*_items(base), *_items(over)], over.line)
    return over


def _items(node: Node) -> list[Node]:
    return node.value if isinstance(node.value, list) else [node]
