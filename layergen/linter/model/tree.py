"""The files of a recipe's work directory. A path that ends in UNKNOWN stands for any that starts like it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from layergen.bitbake.shell import Command
from layergen.bitbake.values import UNKNOWN, may_be
from layergen.diagnostics import Location

WORKDIR, D, DEPLOYDIR = "/@WORKDIR", "/@D", "/@DEPLOYDIR"
_UNMERGED = re.compile(rf"^{D}(?=/(?:bin|sbin|lib)(?:/|$))")
GLOB = re.compile(r"[*?\[]")


def shown(path: str) -> str:
    """As a recipe would write it."""
    return re.sub(r"/?@(\w+)", r"${\1}", path)


def merged(path: str) -> str:
    head, unknown, _ = _UNMERGED.sub(f"{D}/usr", path).partition(UNKNOWN)
    # What is unknown may go on to make /lib of /li.
    return (
        f"{D}/{UNKNOWN}"
        if unknown and re.fullmatch(rf"{D}/(?:b|bi|bin|s|sb|sbi|sbin|l|li|lib)", head)
        else head + unknown
    )


@dataclass(frozen=True)
class Entry:
    path: str
    kind: Literal["file", "directory", "link"]
    location: Location
    certain: bool = True
    source: Path | None = None
    """The file of the layer that it is an unchanged copy of."""
    mode: str = ""
    linked_by: Command | None = None

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def is_known(self) -> bool:
        return UNKNOWN not in self.path

    @property
    def on_target(self) -> str:
        return self.path.removeprefix(D)


class Tree:
    def __init__(self) -> None:
        self._entries: dict[str, Entry] = {}
        self._children: dict[str, dict[str, None]] = {}
        self._unknown: dict[str, Entry] = {}

    def copy(self) -> Tree:
        twin = Tree()
        twin._entries, twin._unknown = dict(self._entries), dict(self._unknown)
        twin._children = {path: dict(children) for path, children in self._children.items()}
        return twin

    def add(self, entry: Entry) -> None:
        if (path := merged(entry.path)) != entry.path:
            entry = replace(entry, path=path)
        if not entry.is_known:
            self._unknown.setdefault(entry.path, entry)
        earlier = self._entries.get(entry.path)
        if earlier and (earlier.kind == entry.kind == "directory" or not entry.is_known):
            entry = replace(earlier, certain=earlier.certain or entry.certain)
        elif earlier and not entry.certain:
            entry = replace(entry, source=None, mode="", linked_by=None)
        self._entries[path] = entry
        while (parent := posixpath.dirname(path)) != path and path not in self._children.setdefault(parent, {}):
            self._children[parent][path] = None
            self._entries.setdefault(parent, Entry(parent, "directory", entry.location, entry.certain))
            path = parent

    def open(self, directory: str, location: Location) -> None:
        """Anything may lie in it from now on."""
        self.add(Entry(f"{directory}/{UNKNOWN}", "file", location, False))

    def get(self, path: str) -> Entry | None:
        return self._entries.get(merged(path)) if UNKNOWN not in path else None

    def may_hold(self, path: str) -> bool:
        return bool(self.matching(path)) or self.is_open_at(path)

    def is_open_at(self, path: str) -> bool:
        """Whether something that the model does not know may have this path, or match this pattern."""
        path = merged(path)
        head = re.split(rf"{GLOB.pattern}|{UNKNOWN}", path)[0]
        if UNKNOWN in path or not path.startswith("/@") or self._passes_link(head):
            return True
        return any(may_be(each, head) or (head != path and each.startswith(head)) for each in self._unknown)

    def _passes_link(self, path: str) -> bool:
        while (path := posixpath.dirname(path)) != "/":
            if path in self._entries and self._entries[path].kind == "link":
                return True
        return False

    def matching(self, pattern: str) -> list[Entry]:
        """The known entries that a shell's pattern stands for."""
        pattern = merged(pattern)
        if not GLOB.search(pattern):
            return [*filter(None, [self.get(pattern)])]
        paths = ["/"]
        for part in pattern.split("/")[1:]:
            below = (child for path in paths for child in self._children.get(path, ()))
            paths = [child for child in below if fnmatchcase(posixpath.basename(child), part)]
        return [self._entries[path] for path in paths if UNKNOWN not in path]

    def below(self, directory: str) -> Iterator[Entry]:
        pending = [*reversed(self._children.get(merged(directory), {}))]
        while pending:
            yield self._entries[path := pending.pop()]
            pending += reversed(self._children.get(path, {}))

    def leaves(self, directory: str) -> list[Entry]:
        """Files, links, and the directories that hold nothing."""
        return [entry for entry in self.below(directory) if not self._children.get(entry.path)]

    def change(self, pattern: str, **changes: bool | str | None) -> None:
        """Of all that may match, and all below it."""
        head = merged(pattern).partition(UNKNOWN)[0]
        if UNKNOWN in pattern:
            tops = [entry for path, entry in self._entries.items() if path.startswith(head)]
        else:
            tops = [each for top in self.matching(pattern) for each in (top, *self.below(top.path))]
        for entry in tops:
            if not changes.items() <= vars(entry).items():
                self._entries[entry.path] = replace(entry, **changes)  # type: ignore[arg-type]

    def remove(self, pattern: str) -> None:
        for top in self.matching(pattern):
            for entry in [top, *self.below(top.path)]:
                self._entries.pop(entry.path, None)
                self._children.pop(entry.path, None)
                self._unknown.pop(entry.path, None)
            self._children.get(posixpath.dirname(top.path), {}).pop(top.path, None)
