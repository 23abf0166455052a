"""Access to the catalog's YAML files."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from layergen.document import read_document

FOLDER = Path(__file__).parent


def load(name: str) -> Any:
    return read_document(FOLDER / name).root.plain()


def laid_over(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Maps merge; everything else replaces."""
    merged = dict(base)
    for key, value in changes.items():
        both_maps = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = laid_over(base[key], value) if both_maps else value
    return merged
