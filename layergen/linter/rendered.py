"""Lint a layer before it is written, and report each finding at a line that the user can change."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from layergen import rules
from layergen.conf_files import PLACES
from layergen.diagnostics import BadInput, Finding
from layergen.formats.masking import masked
from layergen.formats.text import to_bytes
from layergen.layer import reject_faulty
from layergen.layer.extra_layers import extra_layers
from layergen.layer.layer import File, Layer
from layergen.linter.context import Context
from layergen.linter.discovery import metadata_below
from layergen.linter.engine import check, in_order, lint_file, names_of
from layergen.linter.rules.layers import group_by_missing_layer
from layergen.linter.waivers import unwaived
from layergen.manifest.target import Target
from layergen.project import Project
from layergen.project.destination import Destination
from layergen.project.digests import digest
from layergen.project.layer import DiskLayer
from layergen.project.privacy import without_private_lines
from layergen.project.record import read_records
from layergen.project.walk import Link


def lint_rendered(
    target: Target, layer: Layer, *, resolve_names: bool = False, base_trees: Sequence[Path] = ()
) -> list[Finding]:
    """Resolving names reads every recipe of the project, which takes seconds."""
    files = dict(layer.files)
    applied = DiskLayer(target.project.layer_directory(target.layer_name)) if target.project else None
    # The user's own layer.conf is kept, and decides whether BitBake finds the generated recipes.
    if target.project and applied and applied.exists and not _has_generated_conf(applied, target.project):
        files["conf/layer.conf"] = File(applied.conf, target.at("layer"))
    with tempfile.TemporaryDirectory(prefix="layergen-") as scratch, ExitStack() as unnamed_files:
        staged = DiskLayer(Path(scratch, target.layer_name).resolve())
        for name, file in files.items():
            _stage(staged.root / name, file, unnamed_files)
        for name in layer.directories:
            (staged.root / name).mkdir(parents=True, exist_ok=True)
        roots = [each.root for each in (staged, applied) if each]
        user_copies = {root / name for name, file in files.items() if file.source for root in roots}
        findings = _lint_staged(staged, target, user_copies, resolve_names=resolve_names, base_trees=base_trees)
    for build_target in target.build_targets:
        for feature in build_target.features.values():
            findings += feature.lint(replace(build_target, siblings=tuple(target.build_targets)), layer)
    by_path = {staged.root / name: file for name, file in files.items()}
    traced = (_traced(finding, by_path) for finding in findings)
    found = unwaived([*_rendering_findings(layer), *_private_line_findings(target, layer), *traced])
    findings = in_order(masked(without_private_lines(found, target.manifest_files), target.document.secrets))
    reject_faulty(target, layer, findings)
    return findings


def _has_generated_conf(layer: DiskLayer, project: Project) -> bool:
    """Whether a record shows that layergen wrote this layer.conf, and that nobody has changed it."""
    present = digest(layer.conf)
    for destination in (Destination.of_project(project), Destination.of_layer(layer.root)):
        # A damaged record does not stop the linter. The commands that need it report it.
        with suppress(BadInput):
            key = destination.key(layer.conf)
            if any(present in record.shared.get(key, ()) for record in read_records(destination).values()):
                return True
    return False


def _lint_staged(
    staged: DiskLayer, target: Target, user_copies: set[Path], *, resolve_names: bool, base_trees: Sequence[Path]
) -> list[Finding]:
    project = target.project
    extra = [each for each, _ in extra_layers(target)]
    added = [each for each in extra if each.exists]
    names, findings = names_of(project, staged, target.at("board"), added) if resolve_names else (None, [])
    if names:
        from layergen.linter.target_names import check_target_names

        for build_target in target.build_targets:
            findings += check_target_names(build_target, names)
    trees = base_trees or (project.base_trees if project else ())
    context = Context(target.release, staged, project, target.board, names, trees, target.flow, added, user_copies)
    findings += check(staged, context)
    for path in metadata_below(staged.root).files:
        findings += lint_file(path, context)
    if added != extra:  # An extra layer is absent, which is an error of its own. It may have what is missing.
        return [finding for finding in findings if not finding.missing]
    return group_by_missing_layer(findings, context)


def _rendering_findings(layer: Layer) -> Iterator[Finding]:
    """A clash with another manifest is rendered as a warning, because a rendering error cannot be waived."""
    for finding in layer.findings:
        yield replace(finding, severity="error") if finding.rule == rules.OTHER_MANIFEST.id else finding


def _private_line_findings(target: Target, layer: Layer) -> Iterator[Finding]:
    for line in layer.lines:
        if line.is_private and target.project:
            message = f"this private value would go into {PLACES[line.file]} and the record, which git tracks"
            hint = "if it is not a secret, move it to a manifest that is not private; put a password under system.users"
            yield rules.PRIVATE_INPUT.at(line.origin, message, hint)


def refusing_stand_ins(findings: Sequence[Finding]) -> list[Finding]:
    """Make a placeholder bitstream an error, for output that goes to a board."""
    return [
        replace(finding, severity="error") if finding.rule == rules.STAND_IN.id else finding for finding in findings
    ]


def _stage(path: Path, file: File, unnamed_files: ExitStack) -> None:
    if os.path.realpath(path.parent) != str(path.parent):
        raise BadInput(
            f"{file.origin} puts {path.name} in a directory that another input has as a link", "rename one of them"
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(file.content, Path):
        path.symlink_to(file.content)
    elif isinstance(file.content, Link):
        path.symlink_to(file.content.target)
    elif file.is_private:
        # An unnamed file disappears with this process, even if the process is killed.
        unnamed = unnamed_files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        unnamed.write(to_bytes(file.content))
        unnamed.flush()
        path.symlink_to(f"/proc/self/fd/{unnamed.fileno()}")
    else:
        path.write_bytes(to_bytes(file.content))


def _traced(finding: Finding, files: dict[Path, File]) -> Finding:
    """Move a finding from the staged layer to the user's file, or to the manifest line that generated the text."""
    file = files.get(finding.location.path)
    if file is None:
        return finding
    if isinstance(file.content, Path):
        return replace(finding, location=replace(finding.location, path=file.content))
    return replace(finding, location=file.origin_of(finding.location.line), edits=())
