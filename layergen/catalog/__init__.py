"""The facts about boards and releases, stored as data. A user's catalog directories extend the built-in one."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from layergen import rules
from layergen.catalog.board_schema import BOARD_FILES, BoardFile
from layergen.catalog.boards import Board
from layergen.catalog.data import BUILT_IN, deep_merge, entries_of, read_catalog_file
from layergen.catalog.disk_cache import cached_on_disk
from layergen.catalog.history import History
from layergen.catalog.release_schema import AmdRelease, Series
from layergen.catalog.releases import Release, find_release, version_key
from layergen.diagnostics import BadInput, closest, short, suggest
from layergen.flows import Flow
from layergen.formats.document import Document
from layergen.formats.section import invalid

if TYPE_CHECKING:
    from layergen.catalog.agreements import Agreement
    from layergen.catalog.bundles import Bundle
    from layergen.catalog.layer_sets import LayerSet

_ReleaseEntries = dict[str, tuple[Series, AmdRelease | None]]
_NOT_BOARDS = {"agreements", "amd", "bundles", "history", "layer-sets", "layergen", "series"}


class Catalog:
    """Files are read on first use. If two directories define the same name, the later one wins."""

    def __init__(self, paths: Iterable[Path | str] = ()) -> None:
        self.paths = tuple(dict.fromkeys(Path(os.path.abspath(path)) for path in paths))
        for path in self.paths:
            if not path.is_dir():
                raise BadInput(f"the catalog {short(path)} is not a directory")
        self._boards: dict[Path, Board] = {}
        self.series_in_use: set[str] = set()
        """The series of the current project. It is accepted even if it is newer than the catalog."""

    @cached_property
    def releases(self) -> dict[str, Release]:
        """All releases by name: first the Yocto series, then AMD's releases, each from oldest to newest."""
        pairs = self._release_entries() if self.paths else _built_in_releases()
        return {name: Release(series, amd, self) for name, (series, amd) in pairs.items()}

    def _release_entries(self) -> _ReleaseEntries:
        series = {name: entry.validate(Series, given) for name, (entry, given) in self._merged("series.yaml").items()}
        found: _ReleaseEntries = {name: (each, None) for name, each in series.items()}
        for name, (entry, given) in self._merged("amd.yaml").items():
            amd = entry.validate(AmdRelease, given)
            if amd.series not in series:
                message, hint = f"unknown series '{amd.series}'", suggest(amd.series, series)
                raise entry.rejected([rules.CATALOG_FILE.at(entry.at("series"), message, hint)])
            found[name] = series[amd.series], amd
        return found

    @cached_property
    def release_order(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.releases)}

    def amd_releases(self, series: Collection[str] | None = None) -> list[Release]:
        return [each for each in self.releases.values() if each.amd and (series is None or each.series.name in series)]

    def newest(self, *, amd: bool) -> Release:
        return next(each for each in reversed(self.releases.values()) if (each.amd is not None) == amd)

    def release(self, text: str) -> Release:
        return find_release(text, self)

    @cached_property
    def overlay_classes(self) -> set[str]:
        return {release.overlay.bbclass for release in self.amd_releases() if release.overlay}

    @cached_property
    def bundles(self) -> dict[str, Bundle]:
        from layergen.catalog.bundles import Bundle

        return {name: entry.validate(Bundle, catalog=self) for name, entry in self._entries("bundles.yaml")}

    @cached_property
    def agreements(self) -> dict[str, Agreement]:
        from layergen.catalog.agreements import Agreement

        return {name: entry.validate(Agreement, catalog=self) for name, entry in self._entries("agreements.yaml")}

    @cached_property
    def layer_sets(self) -> dict[str, LayerSet]:
        from layergen.catalog.layer_sets import LayerSet

        return {name: entry.validate(LayerSet, catalog=self) for name, entry in self._entries("layer-sets.yaml")}

    def layer_set(self, board: Board, release: Release, flow: Flow) -> LayerSet | None:
        """Return the last layer set that matches."""
        for layer_set in reversed(self.layer_sets.values()):
            if layer_set.when.holds(release, flow, board.lineage):
                return layer_set
        return None

    @cached_property
    def history(self) -> History:
        return self._read_history() if self.paths else _built_in_history()

    def _read_history(self) -> History:
        merged: dict[str, Any] = {}
        for document in self._documents("history.yaml"):
            given = document.root.plain()
            merged = deep_merge(merged, given) if isinstance(given, dict) else given
            history = document.validate(History, merged, catalog=self)
        return history

    @cached_property
    def boards(self) -> list[Board]:
        every = (self._load_board(paths[-1]) for _, paths in sorted(self._board_paths.items()))
        return [board for board in every if board.file.kind != "base"]

    @cached_property
    def machine_overrides(self) -> set[str]:
        return {name for board in self.boards for name in (board.soc, *board.file.machines)}

    def board_of_machine(self, machine: str) -> Board | None:
        if not machine:
            return None
        return next((board for board in self._boards_by_priority if machine in board.file.machines), None)

    @cached_property
    def _boards_by_priority(self) -> list[Board]:
        """The user's boards come first, so that a new built-in board does not take their aliases or machines."""
        return sorted(self.boards, key=lambda board: self._board_paths[board.name][-1].parent.parent == BUILT_IN)

    def board(self, text: str, directory: Path = Path()) -> Board:
        """Find a board by its name, an alias or a machine, or load a board file relative to `directory`."""
        if text.endswith(BOARD_FILES):
            board = self._load_board(_board_file(text, directory))
            if not board.releases:
                raise invalid(f"the board file '{text}' supports no release", "check its 'since' and 'until'")
            return board
        name = text.strip().lower()
        if name in self._board_paths and (board := self._load_board(self._board_paths[name][-1])).file.kind != "base":
            return board
        by_name: dict[str, Board] = {}
        for board in reversed(self._boards_by_priority):
            by_name |= dict.fromkeys((board.name, *board.file.aliases), board)
        if found := by_name.get(name) or self.board_of_machine(name):
            return found
        hint = "'generic' works with any Yocto BSP, and 'layergen boards' lists the others"
        if near := closest(text, by_name):
            hint = f"did you mean '{near[0]}'? Otherwise, {hint}"
        raise invalid(f"unknown board '{text}'", hint)

    def _documents(self, name: str) -> list[Document]:
        paths = (directory / name for directory in (BUILT_IN, *self.paths))
        return [read_catalog_file(path) for path in paths if path.is_file()]

    def _entries(self, name: str) -> Iterator[tuple[str, Document]]:
        for document in self._documents(name):
            yield from entries_of(document, dict)

    def _merged(self, name: str) -> dict[str, tuple[Document, Any]]:
        """Return each release's entry, and its values merged with those of the preceding release."""
        merged: dict[str, tuple[Document, Any]] = {}
        for document in self._documents(name):
            for release, entry in entries_of(document, list):
                earlier = [other for other in merged if version_key(other) <= version_key(release)]
                parent = release if release in merged else max(reversed(earlier), key=version_key, default="")
                merged[release] = entry, deep_merge(merged[parent][1] if parent else {}, entry.root.plain())
        return dict(sorted(merged.items(), key=lambda item: version_key(item[0])))

    @cached_property
    def _board_paths(self) -> dict[str, list[Path]]:
        paths = sorted((BUILT_IN / "boards").iterdir())
        for directory in self.paths:
            paths += sorted(path for path in directory.iterdir() if path.stem not in _NOT_BOARDS)
            paths += sorted(directory.glob("boards/*"))
        found: dict[str, list[Path]] = {}
        for path in paths:
            if path.suffix in BOARD_FILES and not path.name.startswith("."):
                found.setdefault(_board_name(path), []).append(path)
        return found

    def _load_board(self, path: Path) -> Board:
        """Load a board file, and those of its ancestors that are not loaded yet."""
        chain: list[tuple[Path, BoardFile]] = []
        parent: Path | None = path
        while parent and parent not in self._boards:
            is_built_in = parent.parent.parent == BUILT_IN
            chain.append((parent, _built_in_board(parent) if is_built_in else self._read_board(parent)))
            parent = self._parent_path(chain)
        for each, file in reversed(chain):
            self._boards[each] = Board(_board_name(each), file, self._boards[parent] if parent else None, self)
            parent = each
        return self._boards[path]

    def _read_board(self, path: Path) -> BoardFile:
        return read_catalog_file(path).validate(BoardFile, catalog=self)

    def _parent_path(self, chain: list[tuple[Path, BoardFile]]) -> Path | None:
        path, file = chain[-1]

        def rejected(message: str, hint: str = "") -> BadInput:
            document = read_catalog_file(path)
            return document.rejected([rules.CATALOG_FILE.at(document.at("extends"), message, hint)])

        if file.extends is None:
            return None
        if file.extends.endswith(BOARD_FILES):
            parent = Path(os.path.abspath(path.parent / Path(file.extends).expanduser()))
            if not parent.is_file():
                raise rejected(f"the board file '{file.extends}' does not exist")
        elif candidates := self._board_paths.get(file.extends):
            # A board may extend the one that it replaces.
            index = max(candidates.index(path) - 1, 0) if path in candidates else -1
            parent = candidates[index]
        else:
            raise rejected(f"extends: unknown board '{file.extends}'", suggest(file.extends, self._board_paths))
        descendants = [other for other, _ in chain]
        if any(map(parent.samefile, descendants)):
            names = " extends ".join(other.name for other in (*descendants, parent))
            raise rejected(f"these boards extend each other in a cycle: {names}")
        return parent


# Each manifest has its own Catalog, so the built-in parts are cached across them.
@cache
def _built_in_releases() -> _ReleaseEntries:
    return cached_on_disk("releases", Catalog()._release_entries)


@cache
def _built_in_history() -> History:
    return cached_on_disk("history", Catalog()._read_history)


@cache
def _built_in_board(path: Path) -> BoardFile:
    return cached_on_disk(f"board-{path.stem}", lambda: Catalog()._read_board(path))


def _board_name(path: Path) -> str:
    return re.sub(r"[^a-z0-9]+", "-", path.stem.lower())


def _board_file(text: str, directory: Path) -> Path:
    path = Path(os.path.abspath(directory / Path(text).expanduser()))
    if not path.is_file():
        raise invalid(f"the board file '{text}' does not exist")
    return path
