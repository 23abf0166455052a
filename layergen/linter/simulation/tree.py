"""The files of a recipe's work directory. A path that ends in UNKNOWN represents any path with that prefix."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from layergen.bitbake.evaluator import UNKNOWN
from layergen.bitbake.shell import Command
from layergen.bitbake.values import may_be
from layergen.diagnostics import Location
from layergen.formats.patterns import lazy_pattern

WORKDIR, D, DEPLOYDIR = "/@WORKDIR", "/@D", "/@DEPLOYDIR"
_UNMERGED = lazy_pattern(rf"^{D}(?=/(?:bin|sbin|lib)(?:/|$))")
GLOB = lazy_pattern(r"[*?\[]")


def as_in_recipe(path: str) -> str:
    """Write a simulated path as a recipe would, such as ${D}/usr/bin."""
    return re.sub(r"/?@(\w+)", r"${\1}", path)


def usrmerged(path: str) -> str:
    """Move /bin, /sbin and /lib below /usr, so that both spellings of a path are equal."""
    head, unknown, _ = _UNMERGED.sub(f"{D}/usr", path).partition(UNKNOWN)
    # A variable right after the root, as in ${D}${ROOT_HOME}, starts with a slash.
    if unknown and head in (WORKDIR, D, DEPLOYDIR):
        return f"{head}/{UNKNOWN}"
    # The unknown part may complete /li to /lib.
    if unknown and re.fullmatch(rf"{D}/(?:b|bi|bin|s|sb|sbi|sbin|l|li|lib)", head):
        return f"{D}/{UNKNOWN}"
    return head + unknown


@dataclass(frozen=True)
class Entry:
    path: str
    kind: Literal["file", "directory", "link"]
    location: Location
    certain: bool = True
    source: Path | None = None
    """The file in the layer, if this entry is an unchanged copy of one."""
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
        clone = Tree()
        clone._entries, clone._unknown = dict(self._entries), dict(self._unknown)
        clone._children = {path: dict(children) for path, children in self._children.items()}
        return clone

    def add(self, entry: Entry) -> None:
        if (path := usrmerged(entry.path)) != entry.path:
            entry = replace(entry, path=path)
        if not entry.is_known:
            self._unknown.setdefault(entry.path, entry)
        earlier = self._entries.get(entry.path)
        if earlier and (earlier.kind == entry.kind == "directory" or not entry.is_known):
            entry = replace(earlier, certain=True) if entry.certain and not earlier.certain else earlier
        elif earlier and not entry.certain:
            entry = replace(entry, source=None, mode="", linked_by=None)
        self._entries[path] = entry
        while (parent := posixpath.dirname(path)) != path:
            siblings = self._children.setdefault(parent, {})
            if path in siblings:
                break
            siblings[path] = None
            self._entries.setdefault(parent, Entry(parent, "directory", entry.location, entry.certain))
            path = parent

    def mark_unknown(self, directory: str, location: Location) -> None:
        """From now on, the directory may contain anything."""
        self.add(Entry(f"{directory}/{UNKNOWN}", "file", location, False))

    def get(self, path: str) -> Entry | None:
        return self._entries.get(usrmerged(path)) if UNKNOWN not in path else None

    def may_contain(self, path: str) -> bool:
        return bool(self.matching(path)) or self.is_unknown_at(path)

    def is_unknown_at(self, path: str) -> bool:
        """Whether a file that the simulation does not know may have this path, or match this pattern."""
        path = usrmerged(path)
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
        """Return the known entries that match a shell pattern."""
        pattern = usrmerged(pattern)
        if not GLOB.search(pattern):
            entry = self.get(pattern)
            return [entry] if entry else []
        paths = ["/"]
        for part in pattern.split("/")[1:]:
            below = (child for path in paths for child in self._children.get(path, ()))
            paths = [child for child in below if fnmatchcase(posixpath.basename(child), part)]
        return [self._entries[path] for path in paths if UNKNOWN not in path]

    def below(self, directory: str) -> Iterator[Entry]:
        pending = [*reversed(self._children.get(usrmerged(directory), {}))]
        while pending:
            path = pending.pop()
            yield self._entries[path]
            pending += reversed(self._children.get(path, {}))

    def leaves(self, directory: str) -> list[Entry]:
        """Return the files, links and empty directories."""
        return [entry for entry in self.below(directory) if not self._children.get(entry.path)]

    def change(self, pattern: str, **changes: bool | str | None) -> None:
        """Change the fields of every entry that may match, and of everything below it."""
        head = usrmerged(pattern).partition(UNKNOWN)[0]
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
