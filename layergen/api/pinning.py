"""Pin a manifest's git sources and Python packages."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from layergen.catalog import Catalog
from layergen.changes.content import editable_bytes
from layergen.changes.plan import Change
from layergen.changes.transaction import write_files
from layergen.convert.package_index import open_index
from layergen.convert.pin import Pin, pins, with_pin
from layergen.convert.pin_pypi import PackagePinner, PinnedPackage, with_entry
from layergen.features import FEATURES
from layergen.manifest.load import catalog_paths, read_manifest
from layergen.manifest.resolution import resolve
from layergen.manifest.root import Manifest
from layergen.manifest.target import Selection, Target
from layergen.manifest.variants import with_variant
from layergen.project import Project


def pin(
    manifest: Path, catalog: Iterable[Path], project: Project | None = None, *, update: bool, dry_run: bool
) -> tuple[list[Pin], list[Change]]:
    """Resolve branches, tags and Python packages, and write the result into the manifest."""
    document, directories = read_manifest(manifest), tuple(catalog)
    parsed = document.validate(Manifest, catalog=Catalog([*directories, *catalog_paths(document)]))
    variants = {}
    for name in parsed.variants:
        variants[name] = with_variant(document, parsed, name).validate(Manifest, catalog=parsed.board.catalog)
    found = list(pins(parsed, variants, update=update))
    edits = [(each.keys, partial(with_pin, pin=each)) for each in found]
    if names := [name for name, entry in parsed.pypi.items() if not entry.sha256 or entry.requires is None]:
        target = resolve(document, Selection(catalog=directories), project, features=FEATURES)
        for name, package in _pinned_packages(names, target):
            found.append(Pin(("pypi", name), package.values["version"], package.values["sha256"], package.remark))
            edits.append((("pypi", name), partial(with_entry, name=name, values=package.values)))
    texts: dict[Path, bytes] = {}
    for keys, edit in edits:
        path = document.at(*keys).path
        current = texts.get(path) or editable_bytes(path) or b""
        texts[path] = edit(current.decode()).encode()
    changes = []
    for path, new in texts.items():
        changes.append(Change(path, path.read_bytes(), new, is_users=True, is_private=path in document.private))
    if changes and not dry_run:
        write_files(changes)
    return found, changes


def _pinned_packages(names: list[str], target: Target) -> Iterator[tuple[str, PinnedPackage]]:
    with open_index() as index:
        pinner = PackagePinner(index, target)
        for name in names:
            yield name, pinner.pin(name, target.manifest.pypi[name].version)
