"""Lint what is on disk: a file, a layer, a directory of layers or a project."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from layergen import rules
from layergen.bitbake.syntax import RECIPE_SUFFIXES
from layergen.catalog import Catalog
from layergen.catalog.boards import Board
from layergen.catalog.releases import Release
from layergen.diagnostics import BadInput, Finding, Location, short
from layergen.flows import Flow
from layergen.linter.context import Context
from layergen.linter.discovery import Metadata, metadata_below
from layergen.linter.engine import check, in_all_releases, lint_file, names_of, outside_build
from layergen.linter.rules import Group
from layergen.linter.rules.layers import group_by_missing_layer, layer_series
from layergen.linter.waivers import unwaived
from layergen.project import Project, enclosing_project, project_at
from layergen.project.layer import DiskLayer
from layergen.project.names import Names

_LINTED = (*RECIPE_SUFFIXES, ".bbclass", ".inc", ".conf")


def _series_is_set_elsewhere(layer: DiskLayer, project: Project) -> bool:
    """bblayers.conf or another layer may declare the series on this layer's behalf."""
    names = tuple(f"LAYERSERIES_COMPAT_{collection}" for collection in layer.collections)
    files = [project.bblayers, *(other.variables for other in project.layers if other.root != layer.root)]
    settings = [setting for variables in files if variables for setting in variables.settings]
    return any(setting.name.base in names for setting in settings)


def _metadata_at(path: Path) -> Metadata:
    found = metadata_below(path) if path.is_dir() else Metadata([path] if path.suffix in _LINTED else [], [])
    if not found.files and not found.findings:
        hint = f"lint takes a manifest, a layer, a project, or files that end in {', '.join(_LINTED)}"
        raise BadInput(f"there is nothing to lint in {short(path)}", hint)
    return found


@dataclass
class Linter:
    catalog: Catalog
    release: Release | None = None
    board: Board | None = None
    project: Project | None = None
    """The project for paths that are not inside one."""
    base_trees: Sequence[Path] = ()
    flow: Flow | None = None
    roots: list[Path] = field(default_factory=list)
    """The paths that were linted as the user's own, and so may be fixed."""
    linted: dict[Path, str] = field(default_factory=dict)
    """The files, each with its newest possible series."""
    _contexts: dict[tuple[Path | None, ...], list[Context]] = field(default_factory=dict)
    _names: dict[tuple[Path, ...], Names] = field(default_factory=dict)
    _left_out: dict[tuple[Path, Path], bool] = field(default_factory=dict)
    _project_at: Callable[[Path], Project | None] = field(default_factory=lambda: cache(project_at))
    """The paths of one run, such as those from a commit hook, share most of their parents."""
    _notes: list[Finding] = field(default_factory=list)

    def lint(self, path: Path) -> Iterator[Finding]:
        findings = list(self._lint(Path(os.path.abspath(path))))
        for contexts in self._contexts.values():
            findings = group_by_missing_layer(findings, contexts[-1])
        yield from unwaived(findings)
        yield from self._notes

    def _lint(self, path: Path) -> Iterator[Finding]:
        if not os.path.lexists(path):
            raise BadInput(f"{short(path)} does not exist")
        opened = enclosing_project(path, self._project_at) or self.project
        project = opened and opened.with_catalog(self.catalog)
        is_menu = project is not None and path.name in project.shared_names and path.suffix != ".conf"
        if project and (is_menu or project_at(path)):
            yield from in_all_releases(
                self._contexts_for(None, project, path), partial(check, project, group=Group.PROJECT)
            )
        if project and project_at(path):
            yield from self._other_layers(project)
            self.roots += project.own_directories
            found = [metadata_below(directory) for directory in project.own_directories if directory.is_dir()]
        else:
            self.roots.append(path)
            found = [] if is_menu else [_metadata_at(path)]
        for metadata in found:
            yield from metadata.findings
            for file in metadata.files:
                yield from self._lint_file(file, project, path)

    def _other_layers(self, project: Project) -> Iterator[Finding]:
        """A layer outside the build directory may be the user's or a vendor's, so only its series is checked."""
        core = project.collections.get("core")
        handled = {layer.root for layer in (*project.own_layers, core) if layer}
        others = [layer for layer in project.required_layers if layer.exists and layer.root not in handled]
        accepted = set(core.variables.words("LAYERSERIES_CORENAMES")) if core else set()
        for layer in others:
            if accepted and accepted.isdisjoint(layer.series) and not _series_is_set_elsewhere(layer, project):
                yield from layer_series.findings(layer, self._contexts_for(None, project, project.root)[-1])
        if others:
            message = f"these layers were not linted: {', '.join(layer.root.name for layer in others)}"
            hint = f"to lint one of them, run: layergen lint LAYER --project {shlex.quote(short(project.root))}"
            yield rules.LAYERS_UNLINTED.at(Location(project.root), message, hint)

    def _lint_file(self, path: Path, project: Project | None, top: Path) -> Iterator[Finding]:
        layer = DiskLayer.containing(path.parent)
        if layer and project and top in layer.root.parents and self._is_left_out(layer, project):
            if path == layer.conf:
                message = "this layer is not in BBLAYERS, so it was linted without the project"
                yield rules.LAYERS_UNLINTED.at(Location(layer.root), message, "pass its path to lint it as if it were")
            yield from outside_build(self._lint_file(path, None, top))
            return
        if layer is None and project:
            # PetaLinux's meta-user is a layer even without its layer.conf.
            layer = next((own for own in project.own_layers if own.root in path.parents), None)
        contexts = self._contexts_for(layer, project, path)
        self.linted[path] = contexts[-1].release.series.name
        release_is_given = self.release or (project and project.version.candidates)
        if layer and path == layer.conf and release_is_given:
            yield from in_all_releases(contexts, partial(check, contexts[0].layer))
        yield from in_all_releases(contexts, partial(lint_file, path))

    def _is_left_out(self, layer: DiskLayer, project: Project) -> bool:
        """A repository often has more layers than a build uses."""
        key = (layer.root, project.root)
        if key not in self._left_out:
            is_own = any(own.root == layer.root for own in project.own_layers)
            self._left_out[key] = project.has_all_layers and not is_own and not project.lists(layer)
        return self._left_out[key]

    def _contexts_for(self, layer: DiskLayer | None, project: Project | None, path: Path) -> list[Context]:
        key = (layer.root if layer else None, project.root if project else None)
        if key not in self._contexts:
            place = Location(owner.root if (owner := project or layer) else path)
            possible = self._releases(layer, project)
            if len({release.colons for release in possible}) > 1:
                message = "the release is unknown, so only problems that apply to every release are reported"
                self._notes.append(rules.RELEASE.at(place, message, "pass --release"))
            names, notes = names_of(project, layer, place)
            if not any(root == key[0] and is_out for (root, _), is_out in self._left_out.items()):
                self._notes += notes
            if names:
                names = self._names.setdefault(tuple(names.search_path), names)
            board = self.board
            if board is None and project and project.machine:
                board = self.catalog.board_of_machine(project.machine.name)
            trees = self.base_trees or (project.base_trees if project else ())
            flow = self.flow or (project.flow if project else None)
            self._contexts[key] = [Context(each, layer, project, board, names, trees, flow) for each in possible]
        return self._contexts[key]

    def _releases(self, layer: DiskLayer | None, project: Project | None) -> list[Release]:
        if self.release:
            return [self.release]
        possible = list(project.version.candidates) if project else []
        if not possible and layer:
            series = layer.variables.words("LAYERSERIES_CORENAMES")[-1:] or layer.series
            possible = [
                *(self.catalog.releases[name] for name in series if name in self.catalog.releases),
                *self.catalog.amd_releases(series),
            ]
        # An AMD release has all the facts of its series, so the series itself is redundant.
        amd_series = {release.series.name for release in possible if release.amd}
        possible = [release for release in possible if release.amd or release.name not in amd_series]
        possible = [release for release in possible if not release.lint_only] or possible
        return possible or [release for release in self.catalog.releases.values() if not release.amd]
