"""A job writes a rendered layer to one destination. project_jobs.py has the jobs for a project."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from layergen import rules
from layergen.changes.plan import Change, DestinationPlan, Wanted
from layergen.changes.planner import PlanLines, make_plan
from layergen.diagnostics import BadInput, Finding, Location, short
from layergen.layer.layer import File, Layer
from layergen.layer.scaffold import stand_alone
from layergen.layer.template import header
from layergen.manifest.target import Target
from layergen.project import Project, enclosing_project
from layergen.project.base import FRAGMENTS
from layergen.project.destination import Destination
from layergen.project.record import read_records

# bitbake-setup finds a layer's configuration fragments in conf/fragments/.
SETUP_FRAGMENTS = "conf/fragments/layergen/"


class Job(NamedTuple):
    destination: Destination
    wanted: Wanted
    findings: Sequence[Finding] = ()
    changes: Sequence[Change] = ()
    """Additional changes, which are not recorded."""
    removes_root: bool = False
    """Whether to delete the destination's directory if it ends up empty."""
    plan_lines: PlanLines | None = None
    """Plans the edits to the user's configuration files. Only a project has those."""

    @property
    def locks(self) -> list[Path]:
        """The directories to lock. A standalone layer's directory may not exist yet, so its parent is locked."""
        root, home = self.destination.root, self.destination.home
        if not self.destination.shared_files:
            return [root.parent]
        return [root, home] if home.is_dir() else [root]

    def plan(self, *, force: bool = False) -> DestinationPlan:
        plan = make_plan(self.destination, self.wanted, self.plan_lines, force=force)
        plan.changes += self.changes
        if self.removes_root:
            plan.stale_directories.append(self.destination.root)
        return plan


def generating(target: Target, layer: Layer, directory: Path, *, keeps_preview: bool = False) -> Job:
    """Return the job that writes a standalone layer."""
    destination = Destination.of_layer(directory)
    if os.path.lexists(destination.root) and not destination.root.is_dir():
        raise BadInput(f"{short(destination.root)} is not a directory")
    project = enclosing_project(destination.root)
    if project and _keeps_files_in(project, destination.root):
        message = f"{short(destination.root)} is the layer of the {project.title} {short(project.root)}"
        raise BadInput(message, "run 'layergen apply' in that project, without --layer-dir")
    findings = []
    if re.search(r"\s", str(destination.root)):
        message = "BitBake cannot use a layer whose path contains a space"
        findings.append(rules.LAYER_PATH.at(Location(destination.root), message, "move it, or use 'layergen apply'"))

    def is_from_another_command(key: str) -> bool:
        is_preview = keeps_preview and key == preview_path(target.name)
        return is_preview or is_exported_kas_file(key) or key.startswith(SETUP_FRAGMENTS)

    wanted = wanted_layer(target.name, stand_alone(layer, target), destination.root)
    return Job(destination, wanted._replace(preserves=is_from_another_command), findings)


def wanted_layer(name: str, layer: Layer, directory: Path) -> Wanted:
    """Return the layer's files and empty directories, placed in `directory`."""
    files = {directory / path: file for path, file in layer.files.items()}
    return Wanted(name, files, layer=directory, directories=[directory / path for path in layer.directories])


def _keeps_files_in(project: Project, directory: Path) -> bool:
    destination = Destination.of_project(project)
    for record in read_records(destination).values():
        if any(directory in destination.path(key).parents for key in record.files):
            return True
    return directory == project.record_home


def preview_note(target: Target) -> dict[str, File]:
    """Return the file that marks a preview: the layer that `init` generates before a project exists."""
    text = (
        f"{header(target)}\n\n"
        "`layergen init` generated this layer before there was a project. A kas or bitbake-setup build will use it.\n"
        "Any other project holds the layer itself, so `layergen apply` will then delete this copy.\n"
        "To keep it in any case, run `layergen generate`.\n"
    )
    return {preview_path(target.name): File(text, target.at("name"))}


def preview_path(name: str) -> str:
    return f"{FRAGMENTS}{name}.preview.txt"


def is_exported_kas_file(key: str) -> bool:
    """Return whether a recorded path was written by `export kas`, which may share its record with the layer."""
    return "/" not in key and key.endswith(".yml")
