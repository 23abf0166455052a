"""Lint what is on disk: a file, a layer, a folder of layers or a project."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from layergen.catalog.boards import Board, board_of_machine
from layergen.catalog.releases import Release, amd_releases, releases
from layergen.diagnostics import BadInput, Finding, Location, short
from layergen.lint.engine import certain, check, lint_file, metadata_below
from layergen.lint.rule import Context
from layergen.project import PetaLinuxProject, Project, enclosing_project, project_at
from layergen.project.layer import DiskLayer

_LINTED = (".bb", ".bbappend", ".bbclass", ".inc", ".conf")


@dataclass
class Linter:
    release: Release | None = None
    board: Board | None = None
    project: Project | None = None
    files_read: int = 0
    _contexts: dict[Path | None, list[Context]] = field(default_factory=dict)

    def lint(self, path: Path) -> Iterator[Finding]:
        path = Path(os.path.abspath(path))
        if not os.path.lexists(path):
            raise BadInput(f"{short(path)} does not exist")
        if project := project_at(path):
            yield from self.lint_project(project)
        elif path.is_dir():
            yield from self._lint_files(list(metadata_below(path)), self.project or enclosing_project(path))
        elif path.suffix in _LINTED:
            yield from self._lint_files([path], self.project or enclosing_project(path))
        else:
            hint = f"lint takes a manifest, a layer, a project, or a file that ends in {', '.join(_LINTED)}"
            raise BadInput(f"{short(path)} is no BitBake metadata", hint)

    def lint_project(self, project: Project) -> Iterator[Finding]:
        yield from certain(self._contexts_for(None, project), partial(check, project))
        folders = [layer.root for layer in project.own_layers]
        folders += [] if isinstance(project, PetaLinuxProject) else [project.root / "conf"]
        yield from self._lint_files([path for folder in folders for path in metadata_below(folder)], project)

    def _lint_files(self, paths: list[Path], project: Project | None) -> Iterator[Finding]:
        for path in paths:
            layer = DiskLayer.holding(path.parent)
            if layer is None and isinstance(project, PetaLinuxProject) and project.meta_user.root in path.parents:
                layer = project.meta_user
            contexts = self._contexts_for(layer, project)
            if len({context.release.colons for context in contexts}) > 1 and path == paths[0]:
                message = "the release is not known, so only faults of every release are reported"
                yield Finding(Location(layer.conf if layer else path), "note", "release", message, "pass --release")
            if layer and path == layer.conf:
                yield from certain(contexts, partial(check, contexts[0].layer))
            self.files_read += 1
            yield from certain(contexts, partial(lint_file, path))

    def _contexts_for(self, layer: DiskLayer | None, project: Project | None) -> list[Context]:
        key = layer.root if layer else project.root if project else None
        if key not in self._contexts:
            board = self.board or (board_of_machine(project.machine.name) if project and project.machine else None)
            self._contexts[key] = [
                Context(release, layer, project, board) for release in self._releases(layer, project)
            ]
        return self._contexts[key]

    def _releases(self, layer: DiskLayer | None, project: Project | None) -> list[Release]:
        if self.release:
            return [self.release]
        possible = list(project.version.candidates) if project else []
        if not possible and layer:
            series = layer.variables.words("LAYERSERIES_CORENAMES")[-1:] or layer.series
            possible = [*(releases()[name] for name in series if name in releases()), *amd_releases(series)]
        # Where AMD has releases on a series, they know all that the series knows, and more.
        covered = {release.series.name for release in possible if release.amd}
        possible = [release for release in possible if release.amd or release.name not in covered]
        possible = [release for release in possible if not release.lint_only] or possible
        return possible or [release for release in releases().values() if not release.amd]
