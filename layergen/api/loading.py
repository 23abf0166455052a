"""Load a manifest as a target, and render and lint its layer."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from layergen.api.reporter import Reporter
from layergen.changes.content import editable_bytes
from layergen.diagnostics import BadInput, CheckFailed, Finding, count_of, counted, log, suggest
from layergen.features import FEATURES
from layergen.flows import FLOWS
from layergen.layer import render
from layergen.layer.layer import Layer
from layergen.linter.rendered import lint_rendered
from layergen.manifest.load import FILE_NAME, read_manifest
from layergen.manifest.resolution import resolve
from layergen.manifest.target import Selection, Target
from layergen.project import Project, open_project

StrPath = str | os.PathLike[str]


def load(
    manifest: StrPath = FILE_NAME,
    *,
    project: StrPath | Project | None = None,
    board: str | None = None,
    release: str | None = None,
    flow: str | None = None,
    variant: str | Sequence[str] | None = None,
    image: str | None = None,
    catalog: Iterable[StrPath] = (),
) -> Target:
    """Read a manifest, and resolve it for a project, if one is given. The other arguments override its keys."""
    selection = selection_of(board, release, flow, variant, catalog)._replace(image=image)
    opened = project_of(project)
    if opened:
        # Reject conf files in other encodings now. They would look empty, and cause a misleading error later.
        for path in filter(os.path.isfile, map(opened.shared_file, opened.shared_names)):
            editable_bytes(path)
    target = resolve(read_manifest(Path(manifest)), selection, opened, features=FEATURES)
    log(__name__, "%s is for %s, and adds to %s", target.document.path, target, ", ".join(target.images))
    log(__name__, "the project is %s", target.project.root if target.project else "not given")
    log(__name__, "the catalog adds %s", ", ".join(map(str, target.catalog.paths)) or "nothing")
    return target


def selection_of(
    board: str | None = None,
    release: str | None = None,
    flow: str | None = None,
    variant: str | Sequence[str] | None = None,
    catalog: Iterable[StrPath] = (),
) -> Selection:
    if flow is not None and flow not in FLOWS:
        raise BadInput(f"unknown flow '{flow}'", suggest(flow, FLOWS))
    variants = (variant,) if isinstance(variant, str) else tuple(variant or ())
    directories = [catalog] if isinstance(catalog, str | Path) else catalog
    return Selection(board, release, flow, variants, tuple(map(Path, directories)))


def project_of(given: StrPath | Project | None) -> Project | None:
    return given if given is None or isinstance(given, Project) else open_project(Path(given))


def require_project(target: Target) -> Project:
    if target.project is None:
        raise BadInput("no project given", "pass a PetaLinux project or a Yocto build directory")
    return target.project


def linted_layer(target: Target, ignore: Collection[str], reporter: Reporter) -> Layer:
    layer = render(target)
    stop_at_errors([finding for finding in lint_rendered(target, layer) if not finding.is_among(ignore)], reporter)
    return layer


def stop_at_errors(findings: Sequence[Finding], reporter: Reporter) -> None:
    if errors := count_of("error", findings):
        raise CheckFailed(f"{counted(errors, 'error')}; nothing was written", findings=findings)
    reporter.findings(findings)
