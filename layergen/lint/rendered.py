"""Lint a layer before it is written, and point each finding at what the user can change."""

from __future__ import annotations

import tempfile
from dataclasses import replace
from pathlib import Path

from layergen.bitbake.syntax import split_lines, to_bytes
from layergen.diagnostics import Finding, Location
from layergen.lint.engine import check, in_order, lint_file, metadata_below
from layergen.lint.rule import Context
from layergen.manifest.target import Target
from layergen.project.layer import DiskLayer
from layergen.render.layer import File, Layer


def lint_rendered(target: Target, layer: Layer) -> list[Finding]:
    with tempfile.TemporaryDirectory(prefix="layergen-") as scratch:
        root = Path(scratch, target.layer_name)
        staged = {root / name: file for name, file in layer.files.items()}
        for path, file in staged.items():
            _stage(path, file)
        context = Context(target.release, DiskLayer(root), target.project, target.board)
        findings = check(context.layer, context)
        findings += (finding for path in metadata_below(root) for finding in lint_file(path, context))
    traced = (replace(finding, location=_origin(finding.location, staged)) for finding in findings)
    return in_order([*layer.findings, *traced])


def _stage(path: Path, file: File) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(file.content, Path):
        path.symlink_to(file.content)
    else:
        path.write_bytes(to_bytes(file.content))


def _origin(location: Location, staged: dict[Path, File]) -> Location:
    file = staged.get(location.path)
    if file is None:
        return location
    if isinstance(file.content, Path):
        return Location(file.content, location.line)
    line = "".join(split_lines(file.content)[(location.line or 1) - 1 :][:1]).rstrip("\n")
    return next((file.anchors[key] for key in (line, *line.split()) if key in file.anchors), file.origin)
