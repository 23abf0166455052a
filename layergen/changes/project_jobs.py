"""The jobs that apply a layer to a project, or remove it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from layergen import rules
from layergen.changes import setup_config
from layergen.changes.jobs import (
    SETUP_FRAGMENTS,
    Job,
    generating,
    preview_path,
    wanted_layer,
)
from layergen.changes.kas_include import has_lines, include_file, include_path, kas_command
from layergen.changes.lines import plan_lines
from layergen.changes.listing import conf_lines
from layergen.changes.placement import (
    beside_manifest,
    is_as_written,
    is_disposable,
    is_standalone_layer,
    layer_directory,
)
from layergen.changes.plan import Change, Wanted
from layergen.diagnostics import BadInput, Finding, Location
from layergen.layer.layer import File, Layer
from layergen.manifest.target import Target
from layergen.project import Project
from layergen.project.bitbake_setup import SetupConfig
from layergen.project.destination import Destination


def applying(target: Target, layer: Layer, project: Project, layer_dir: Path | None = None) -> list[Job]:
    """Return the jobs that apply a layer to a project. The project's own job is the last."""
    destination, directory = Destination.of_project(project), layer_directory(target, project, layer_dir)
    for path in (project.root, project.root.resolve(), directory):
        check_path(path)
    jobs = _deleting_preview(target, directory)
    lines = layer.lines if project.bblayers is None else conf_lines(target, layer, project, directory)
    findings: list[Finding] = []
    in_layer: dict[str, File] = {}
    in_project: dict[Path, File] = {}
    if project.made_by_kas:
        if not project.made_by_setup:  # setup's own kas file already has the lines.
            path, include = include_path(target, project, directory), include_file(target, project, directory, lines)
            if path.parent == directory:
                in_layer[path.name] = include
            else:
                in_project[path] = include
        if not has_lines(project, lines):
            findings.append(_kas_note(target, project, directory))
        lines = []
    elif config := SetupConfig.of_build(project.root):
        in_layer[f"{SETUP_FRAGMENTS}{target.name}.conf"] = setup_config.fragment_file(target)
        changes, findings = setup_config.adding(config, target, project, directory, lines)
        jobs += _editing(target.name, changes)

    layer = layer.with_files(in_layer)
    if layer_dir or _has_own_record(target, project, directory):
        # Other builds may use the layer, so it has its own record and can outlive this build.
        jobs.insert(0, generating(target, layer, directory))
        wanted = Wanted(target.name, in_project, lines)
    else:
        wanted = wanted_layer(target.name, layer, directory)
        wanted = wanted._replace(files={**wanted.files, **in_project}, lines=lines)
    return [*jobs, Job(destination, wanted, findings, plan_lines=plan_lines)]


def _has_own_record(target: Target, project: Project, directory: Path) -> bool:
    if is_disposable(project) and not directory.is_relative_to(project.root):
        return True
    return directory != project.record_home and is_standalone_layer(directory, target.name)


def _kas_note(target: Target, project: Project, directory: Path) -> Finding:
    hint = f"run: {kas_command(target, project, directory)}"
    if project.made_by_setup:
        message = "kas writes this build's conf files, and they lack lines that the manifest needs"
        return rules.KAS.at(Location(project.root), message, hint)
    include = include_path(target, project, directory)
    message = "kas overwrites the conf files, so layergen's lines are in this include file"
    if not include.is_relative_to(project.root):
        message += "; commit it with its layer, and list it under 'header: includes' in your kas file"
    return rules.KAS.at(Location(include), message, hint)


def _editing(name: str, changes: Sequence[Change]) -> list[Job]:
    """Return jobs that edit the user's files outside the project, which no record may list."""
    untouched = Wanted(name, preserves=lambda key: True)
    return [Job(Destination.of_layer(change.path.parent), untouched, changes=[change]) for change in changes]


def _deleting_preview(target: Target, directory: Path) -> list[Job]:
    """Delete the preview layer of `init`, which would become stale next to the project's, unless the user edited it."""
    preview = beside_manifest(target)
    is_preview = (preview / preview_path(target.name)).is_file()
    if not is_preview or preview.resolve() == directory.resolve() or not is_as_written(target):
        return []
    job = Job(Destination.of_layer(preview), Wanted(target.name), removes_root=True)
    return [] if job.plan().conflicts else [job]


def removing(destinations: Sequence[Destination], name: str) -> list[Job]:
    """Return the jobs that remove a manifest. `destinations` lists the standalone layers, and then the project."""
    *layers, last = destinations
    config, jobs = SetupConfig.of_build(last.root), []
    for layer in layers:
        if is_standalone_layer(layer.root, name):
            jobs += _editing(name, setup_config.removing(config, name, layer.root) if config else [])
            jobs.append(Job(layer, Wanted(name), removes_root=True))
    return [*jobs, Job(last, Wanted(name), plan_lines=plan_lines)]


def check_path(path: Path) -> None:
    if found := re.search(r"""[\s"'$\\:]""", str(path)):
        what = "a space" if found[0].isspace() else f"the character {found[0]}"
        message = f"the path {path} contains {what}, which BitBake and PetaLinux do not support"
        raise BadInput(message, "move or rename it")
