"""Find and read a manifest."""

from __future__ import annotations

import os
from pathlib import Path

from layergen import __version__
from layergen.diagnostics import BadInput, Finding, short
from layergen.document import Document, read_document
from layergen.manifest.model import FORMAT

FILE_NAME = "layergen.yaml"


def manifest_in(folder: Path) -> Path | None:
    return next(filter(os.path.isfile, (folder / FILE_NAME, folder / "layergen.yml")), None)


def find_manifest(*starts: Path) -> Path | None:
    """The nearest manifest in or above these folders."""
    return next(
        (found for start in starts for folder in (start, *start.parents) if (found := manifest_in(folder))), None
    )


def read_manifest(path: Path) -> Document:
    """The version comes first: a newer format's keys would otherwise be reported as mistakes."""
    if path.is_dir():
        path = manifest_in(path) or path / FILE_NAME
    if not path.exists():
        raise BadInput(f"the manifest {short(path)} does not exist", "'layergen init --board BOARD' writes one")
    document = read_document(Path(os.path.abspath(path)))
    node = document.root.child("version")
    version = node.value.partition(".")[0] if node and isinstance(node.value, str) else ""
    if version.isdecimal() and len(version) < 4 and int(version) > FORMAT:
        message = f"this manifest has format {version}, but layergen {__version__} reads format {FORMAT}"
        raise document.rejected([Finding(document.at("version"), "error", "manifest", message, "upgrade layergen")])
    return document
