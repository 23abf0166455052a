"""Import a project or a layer, and lint the result before it is moved into place."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from layergen.api.linting import lint
from layergen.api.loading import StrPath, selection_of
from layergen.catalog.options import checked_option
from layergen.changes.plan import Change
from layergen.changes.transaction import write_files
from layergen.convert.importer import import_from, layer_files
from layergen.convert.importer.draft import Draft
from layergen.convert.importer.refusals import refused_conversions
from layergen.convert.importer.source import open_import_source
from layergen.convert.importer.staging import keep_ignored, move_into_place, staged
from layergen.convert.importer.writing import REPORT, files_to_write, listed, manifest_text, report_text
from layergen.convert.init import board_text
from layergen.diagnostics import BadInput, Finding, short
from layergen.features import FEATURES
from layergen.formats.text import to_bytes
from layergen.layer import render
from layergen.linter.discovery import metadata_below
from layergen.linter.rendered import lint_rendered
from layergen.manifest.load import FILE_NAME, read_manifest
from layergen.manifest.resolution import resolve
from layergen.manifest.target import Selection
from layergen.manifest.values import valid_name


@dataclass(frozen=True)
class ImportResult:
    manifest: Path
    report: Path
    inputs: list[Path]
    findings: list[Finding]
    """What was guessed or skipped, and the lint findings of the new manifest (except in a dry run)."""
    left_out: str
    text: str
    """The report and the manifest."""


def import_project(
    source: StrPath,
    output: StrPath,
    *,
    name: str | None = None,
    board: str | None = None,
    release: str | None = None,
    flow: str | None = None,
    to: str | None = None,
    catalog: Iterable[StrPath] = (),
    dry_run: bool = False,
) -> ImportResult:
    """Write a manifest and its input files from a PetaLinux project or a layer. The source is not modified."""
    if to and flow not in (None, to):
        raise BadInput("--to already selects the flow", "omit --flow")
    selection, directory = selection_of(board, release, to or flow, catalog=catalog), Path(os.path.abspath(output))
    import_source = open_import_source(Path(source), selection, migrates=bool(to))
    if import_source.contains(directory):
        message = f"{short(directory)} is inside the source of the import, which is never modified"
        raise BadInput(message, "choose another directory with -o")
    own_name = name and checked_option("--name", lambda: valid_name(name))
    kept: dict[Path, str] = {}
    while True:
        draft = import_from(import_source, directory, own_name, kept)
        files = files_to_write(draft, board_text(board or "", import_source.board, directory))
        if dry_run:
            return _result(draft, files, [])
        keep_ignored(directory, files, import_source.layer.root)
        with staged(directory, files, draft.directories) as staging:
            findings = _fix_and_lint(draft, files[-1], staging, selection)
            errors = [finding for finding in findings if finding.severity == "error"]
            if refused := refused_conversions(draft, errors):
                kept |= refused
                continue
            files[-2] = files[-2]._replace(new=to_bytes(report_text(draft, findings)))
            write_files([file._replace(path=staging / file.path.name) for file in files[-2:]])
            move_into_place(staging, directory)
        return _result(draft, files, findings)


def _result(draft: Draft, files: Sequence[Change], findings: Sequence[Finding]) -> ImportResult:
    return ImportResult(
        draft.directory / FILE_NAME,
        draft.directory / REPORT,
        [draft.directory / each for each in draft.inputs],
        [*draft.source.guesses, *draft.warnings, *findings],
        listed(draft.skipped) if draft.skipped else "",
        "\n".join(map(_shown, files[-2:])),
    )


def _shown(file: Change) -> str:
    if file.is_private or not isinstance(file.new, bytes):
        return f"{short(file.path)} is private, so its content is not shown."
    return os.fsdecode(file.new)


def _fix_and_lint(draft: Draft, manifest: Change, staging: Path, selection: Selection) -> list[Finding]:
    """Return the findings of the staged import, at the paths that its files will have."""
    source, recipes = draft.source, staging / layer_files.DIRECTORY
    if source.migrates and recipes.is_dir() and metadata_below(recipes).files:
        lint(recipes, release=source.release.name, catalog=selection.catalog, fix=True)
    # The manifest's paths that lead out of its directory are different from the staging directory.
    layers = {name: os.path.normpath(draft.directory / path) for name, path in draft.section("layers").items()}
    board = board_text(selection.board or "", source.board, staging)
    text = manifest_text(replace(draft, keys=draft.keys | {"layers": layers}), board)
    write_files([manifest._replace(path=staging / FILE_NAME, new=to_bytes(text))])
    findings = _findings_of(staging / FILE_NAME, Selection(catalog=selection.catalog))
    return [_moved(finding, staging, draft.directory) for finding in findings]


def _findings_of(manifest: Path, selection: Selection) -> list[Finding]:
    """An error that the manifest inherited from the project does not make the import fail."""
    try:
        target = resolve(read_manifest(manifest), selection, features=FEATURES)
        return lint_rendered(target, render(target))
    except BadInput as error:
        if not error.findings:
            raise
        return list(error.findings)


def _moved(finding: Finding, staging: Path, directory: Path) -> Finding:
    location, inside = finding.location, f"{staging.relative_to(directory)}/"
    for root in (staging, staging.resolve()):
        if location.path.is_relative_to(root):
            location = replace(location, path=directory / location.path.relative_to(root))
    message, hint = finding.message.replace(inside, ""), finding.hint.replace(inside, "")
    return replace(finding, location=location, message=message, hint=hint)
