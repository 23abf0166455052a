"""Which package takes each installed file."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

from layergen.bitbake.values import UNKNOWN, Part, Values, may_be
from layergen.linter.model.tree import D, Entry, Tree, merged

UNIT_DIRECTORIES = ("/usr/lib/systemd/system", "/usr/lib/systemd/user", "/etc/systemd/system")
_MAX_COMPARISONS = 200_000


@dataclass(frozen=True)
class Placement:
    entry: Entry
    takers: tuple[str, ...]
    """The packages that may take it, in their order."""
    is_taken: bool
    """Whether the last of them takes it for certain, if the others do not."""

    @property
    def package(self) -> str:
        """Empty unless that is certain."""
        return self.takers[0] if self.is_taken and len(self.takers) == 1 else ""


def _takes(pattern: str, path: str) -> bool | None:
    """Whether an entry of FILES takes a path, or a directory above it. None if that is not known."""
    wanted, installed = ([part for part in text.split("/") if part not in ("", ".")] for text in (pattern, path))
    for ours, theirs in zip(wanted, installed, strict=False):
        if UNKNOWN in ours or "**" in ours or ours == "..":
            return None
        if UNKNOWN in theirs:
            head = theirs.partition(UNKNOWN)[0]
            return None if ours.startswith(head) or re.search(r"[*?\[]", ours) else False
        if not fnmatchcase(theirs, ours):
            return False
    return len(wanted) <= len(installed)


def unit_files(service: str) -> list[str]:
    """The files that may stand for an entry of SYSTEMD_SERVICE."""
    return list(dict.fromkeys([service, re.sub(r"@.*\.", "@.", service)]))


class Packages:
    def __init__(self, values: Values, tree: Tree, classes: set[str]) -> None:
        self._values, self._tree, self._classes = values, tree, classes
        self.listed = values.words("PACKAGES")

    def may_make(self, name: str) -> bool:
        return self._values.may_hold("PACKAGES", name)

    @cached_property
    def placements(self) -> dict[str, Placement]:
        """By the path on the target."""
        patterns = [(package, self.patterns(package.text)) for package in self.listed]
        leaves = self._tree.leaves(D)
        if len(leaves) * sum(len(each) for _, each in patterns) > _MAX_COMPARISONS:
            patterns = [(Part(UNKNOWN, False), [Part(UNKNOWN, False)])]
        return {entry.on_target: _place(entry, patterns) for entry in leaves}

    def may_fill(self, package: str) -> bool:
        return any(may_be(taker, package) for each in self.placements.values() for taker in each.takers)

    def patterns(self, package: str) -> list[Part]:
        if UNKNOWN in package:
            return [Part(UNKNOWN, False)]
        words = self._values.words("FILES", package)
        found = [
            Part(merged(f"{D}/{word.text.lstrip('./')}").removeprefix(D), word.certain, word.location) for word in words
        ]
        return found + (self._units(package) if "systemd" in self._classes else [])

    def _units(self, package: str) -> list[Part]:
        """The class adds the units that it is told of, and those that they name under Also."""
        if not self._values.may_hold("SYSTEMD_PACKAGES", package):
            return []
        services = self._values.words("SYSTEMD_SERVICE", package) or self._values.words("SYSTEMD_SERVICE")
        found = [Part("/usr/lib/systemd/system-preset", False)] if services else []
        for service in services:
            paths = [f"{directory}/{name}" for directory in UNIT_DIRECTORIES for name in unit_files(service.text)]
            found += (Part(path, service.certain) for path in paths)
            found += (Part(posixpath.splitext(path)[0].rstrip("@") + "*.service", False) for path in paths)
            if any(self._may_name_others(path) for path in paths):
                found += (Part(directory, False) for directory in UNIT_DIRECTORIES)
        return found

    def _may_name_others(self, path: str) -> bool:
        entry = self._tree.get(D + path)
        if entry is None:
            return self._tree.is_open_at(D + path)
        return entry.source is None or b"Also" in entry.source.read_bytes()


def _place(entry: Entry, patterns: list[tuple[Part, list[Part]]]) -> Placement:
    takers: list[str] = []
    for package, words in patterns:
        verdicts = [(word, _takes(word.text, entry.on_target)) for word in words]
        if any(verdict is not False for _, verdict in verdicts):
            takers.append(package.text)
        if package.certain and any(verdict and word.certain for word, verdict in verdicts):
            return Placement(entry, tuple(dict.fromkeys(takers)), True)
    return Placement(entry, tuple(takers), False)
