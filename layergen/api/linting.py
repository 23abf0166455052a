"""Lint manifests, files, layers and projects, and apply the automatic fixes."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from layergen.api.loading import StrPath, project_of, selection_of
from layergen.catalog import Catalog
from layergen.catalog.options import board_named, release_named
from layergen.changes.plan import Change, Move
from layergen.changes.repairs import can_repair, moves, repairs
from layergen.changes.transaction import write_files
from layergen.diagnostics import BadInput, Finding, short
from layergen.features import FEATURES
from layergen.flows import FLOWS
from layergen.formats.fpga.devicetree import read_blob
from layergen.formats.fpga.files import Unreadable
from layergen.layer import render
from layergen.linter.discovery import metadata_below
from layergen.linter.engine import in_order
from layergen.linter.manifest_fixes import with_package_renames
from layergen.linter.paths import Linter
from layergen.linter.rendered import lint_rendered
from layergen.linter.style import style_findings
from layergen.manifest.load import catalog_paths, manifest_in, read_manifest
from layergen.manifest.resolution import resolve
from layergen.manifest.target import Selection, Target
from layergen.project import Project, enclosing_project, project_at
from layergen.project.layer import DiskLayer
from layergen.project.privacy import without_private_lines

_MAX_FIX_PASSES = 5


@dataclass
class LintReport:
    findings: list[Finding]
    rejection: BadInput | None = None
    """Set if a manifest is invalid. Its errors are the findings."""
    fixes: list[Change] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)
    fixable: int = 0
    """The number of findings that `fix` would correct."""
    not_fixed: list[Path] = field(default_factory=list)
    """Fixable files that are outside the given paths."""
    accepted: int = 0
    """The number of findings that the baseline hides."""


@dataclass(frozen=True)
class LintRequest:
    subjects: Sequence[Target | Path]
    selection: Selection = field(default_factory=Selection)
    project: Project | None = None
    base_trees: Sequence[Path] = ()
    ignore: Collection[str] = ()
    manifest: Path | None = None
    """The subject to treat as a manifest, whatever its file name."""
    with_style: bool = False
    baseline: Path | None = None
    update_baseline: bool = False


def lint(
    *subjects: Target | StrPath | Iterable[Target | StrPath],
    project: StrPath | None = None,
    board: str | None = None,
    release: str | None = None,
    flow: str | None = None,
    catalog: Iterable[StrPath] = (),
    ignore: Collection[str] = (),
    fix: bool = False,
    baseline: StrPath | None = None,
    update_baseline: bool = False,
) -> list[Finding]:
    """Lint targets and paths. The project, board, release, flow and catalog apply only to the paths."""
    listed: list[Target | StrPath] = []
    for given in subjects:
        listed += [given] if isinstance(given, Target | str | PathLike) else given
    request = LintRequest(
        [each if isinstance(each, Target) else Path(each) for each in listed],
        selection_of(board, release, flow, catalog=catalog),
        project_of(project),
        ignore=ignore,
        baseline=Path(baseline) if baseline else None,
        update_baseline=update_baseline,
    )
    return lint_report(request, fix=fix).findings


def lint_report(request: LintRequest, *, fix: bool = False, dry_run: bool = False) -> LintReport:
    """Lint the subjects. With `fix`, the report has only the findings that remain."""
    _check_base_trees(request.base_trees)
    if request.update_baseline and not request.baseline:
        raise BadInput("there is no baseline file to update", "name one with --baseline")
    report, roots = _lint_once(request)
    if fix:
        fixes, not_fixed = repairs(report.findings, roots)
        moved = moves(report.findings, roots)
        if not dry_run:
            for move in moved:
                os.renames(move.source, move.destination)
            report, fixes = _fix_all(request, report, fixes, roots, is_stale=bool(moved))
        report.fixes, report.moves, report.not_fixed = fixes, moved, not_fixed
    if request.baseline and not report.rejection and not dry_run:
        _apply_baseline(request.baseline, request, report, roots)
    report.fixable = sum(can_repair(finding, roots) for finding in report.findings)
    return report


def _fix_all(
    request: LintRequest, report: LintReport, fixes: list[Change], roots: Sequence[Path], *, is_stale: bool
) -> tuple[LintReport, list[Change]]:
    """One fix can uncover another, as when a converted override adds a source."""
    written: dict[Path, Change] = {}
    if is_stale and not fixes:
        report = _lint_once(request)[0]
    for _ in range(_MAX_FIX_PASSES):
        if not fixes:
            break
        write_files(fixes)
        for change in fixes:
            written[change.path] = written.get(change.path, change)._replace(new=change.new)
        report = _lint_once(request)[0]
        fixes = repairs(report.findings, roots)[0]
    return report, list(written.values())


def _apply_baseline(path: Path, request: LintRequest, report: LintReport, roots: Sequence[Path]) -> None:
    from layergen.linter.baseline import Baseline

    linted = [*roots, *(subject for subject in request.subjects if isinstance(subject, Path))]
    not_run = [*request.ignore, *([] if request.with_style else ["oelint"])]
    baseline = Baseline(path, linted, not_run, may_be_new=request.update_baseline)
    if request.update_baseline:
        old, new = path.read_bytes() if path.exists() else None, baseline.accept(report.findings)
        if new != old:
            write_files([Change(path.absolute(), old, new, is_users=True)])
    remaining = baseline.applied_to(report.findings)
    report.accepted = len(set(report.findings).difference(remaining))
    report.findings = [finding for finding in remaining if not finding.is_among(request.ignore)]


def _check_base_trees(paths: Sequence[Path]) -> None:
    for path in paths:
        try:
            read_blob(path)
        except Unreadable as error:
            raise BadInput(f"--base-tree: {short(path)} {error.message}", error.hint) from None


def _lint_once(request: LintRequest) -> tuple[LintReport, list[Path]]:
    """Return the report, and the paths below which files may be fixed."""
    selection = request.selection
    roots: list[Path] = []
    try:
        catalog = _catalog_for(request)
        linter = Linter(
            catalog,
            release_named(selection.release, catalog) if selection.release else None,
            board_named(selection.board, catalog) if selection.board else None,
            request.project,
            request.base_trees,
            FLOWS[selection.flow] if selection.flow else None,
            roots,
        )
        found: list[Finding] = []
        for subject in request.subjects:
            found += _lint(subject, request, linter)
        if request.with_style:
            found += style_findings(linter.linted)
    except BadInput as error:
        if not error.findings:
            raise
        return LintReport(list(error.findings), error), roots
    return LintReport(in_order(finding for finding in found if not finding.is_among(request.ignore))), roots


def _catalog_for(request: LintRequest) -> Catalog:
    """Return the catalog, extended by the catalog directories of all manifests among the subjects."""
    directories = list(request.selection.catalog)
    for subject in request.subjects:
        manifest = _manifest_at(subject, request) if isinstance(subject, Path) else None
        if manifest and manifest.is_file():
            directories += catalog_paths(read_manifest(manifest))
    return Catalog(directories)


def _manifest_at(path: Path, request: LintRequest) -> Path | None:
    return path if path == request.manifest or path.suffix.lower() in (".yaml", ".yml") else manifest_in(path)


def _lint(subject: Target | Path, request: LintRequest, linter: Linter) -> Iterator[Finding]:
    if isinstance(subject, Target):
        linter.roots += (*subject.manifest.recipes, *subject.manifest_files)
        if request.with_style:
            for directory in subject.manifest.recipes:
                linter.linted |= dict.fromkeys(metadata_below(directory).files, subject.release.series.name)
        findings = lint_rendered(subject, render(subject), resolve_names=True, base_trees=linter.base_trees)
        yield from with_package_renames(findings, subject)
        return
    if manifest := _manifest_at(subject, request):
        project = enclosing_project(manifest) or request.project
        target = resolve(read_manifest(manifest), request.selection, project, features=FEATURES)
        yield from _lint(target, request, linter)
    if not manifest or project_at(subject) or DiskLayer(subject).exists:
        yield from without_private_lines(linter.lint(subject))
