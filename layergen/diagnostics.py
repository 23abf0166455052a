"""Locations, rules, findings and errors."""

from __future__ import annotations

import os
import re
import sys
import textwrap
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

# Each search for a near miss reads all the choices, so a flood of unknown names gets hints only for its first.
MAX_SUGGESTIONS = 20
# Two letters swapped in a word of four are still near. `users` and `services` are not.
_NEAR = 0.72

Severity = Literal["error", "warning", "note"]


def short(path: Path) -> str:
    """The path as the user would type it: relative if it is below the current directory."""
    relative = os.path.relpath(path)
    return os.path.abspath(path) if relative.startswith("..") else relative


def log(logger: str, message: str, *arguments: object) -> None:
    """Log at the level INFO. A program that has not imported `logging` has no handler, and is spared the import."""
    if logging := sys.modules.get("logging"):
        logging.getLogger(logger).info(message, *arguments)


@dataclass(frozen=True)
class Location:
    path: Path
    line: int | None = None
    keys: tuple[str | int, ...] = field(default=(), compare=False, repr=False)
    """In a manifest, the keys that lead to this place."""
    column: int | None = field(default=None, compare=False, kw_only=True)
    """Counts characters from 1. Locations on one line are equal, because waivers and lookups go by the line."""

    def is_under(self, key: str) -> bool:
        """Whether this is the place of a manifest key such as "system.users", or of something in it."""
        parts = tuple(key.split("."))
        return self.keys[: len(parts)] == parts

    def __str__(self) -> str:
        return short(self.path) + (f":{self.line}" if self.line else "")

    def seen_from(self, other: Location) -> str:
        """Describe this location in a message about the other one."""
        return f"line {self.line}" if self.path == other.path else str(self)


class Edit(NamedTuple):
    """Replaces a range of a file's text. Lines and columns count from 1, and the end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str

    @classmethod
    def in_line(cls, line: int, start: int, end: int, text: str) -> Edit:
        """Replace the slice [start:end] of a line."""
        return cls(line, start + 1, line, end + 1, text)


class Owner(NamedTuple):
    """Where a file in an image comes from. A name that is not known is empty."""

    package: str
    recipe: str
    layer: str
    is_own: bool
    """Whether the user maintains that layer."""

    def __str__(self) -> str:
        names = {"package": self.package, "recipe": self.recipe, "layer": self.layer}
        return ", ".join(f"{kind} {name}" for kind, name in names.items() if name)


@dataclass(frozen=True)
class Finding:
    """Make one with `Rule.at`."""

    location: Location
    severity: Severity
    rule: str
    message: str
    hint: str = ""
    edits: tuple[Edit, ...] = field(default=(), compare=False)
    """The automatic fix, in the file of the location. All its edits are applied, or none."""
    diff: tuple[str, ...] = field(default=(), compare=False)
    """Lines of a diff that illustrate it."""
    missing: str = field(default="", compare=False, repr=False)
    """The name that no layer provides, if that is the problem."""
    image_file: str = ""
    image_line: int | None = None
    """The place inside an image. `location` is then the user's source of that file, or else the image."""
    owner: Owner | None = field(default=None, compare=False)
    moved_to: Path | None = field(default=None, compare=False)
    """The automatic fix, if it is to move the directory of the location."""

    @property
    def origin(self) -> str:
        """Describe the owner, and the installed file if the location is its source."""
        owner = str(self.owner or "")
        is_moved = self.image_file and not str(self.location).startswith(self.image_file)
        return f"{owner} (installed as {self.image_file})" if owner and is_moved else owner

    def is_among(self, rules: Collection[str]) -> bool:
        """Whether its rule is one of these. oelint-adv's ids are hierarchical: `oelint.vars` covers all below it."""
        return any(f"{self.rule}.".startswith(f"{rule}.") for rule in rules)


def count_of(severity: Severity, findings: Iterable[Finding]) -> int:
    return sum(finding.severity == severity for finding in findings)


class Rule(NamedTuple):
    """A kind of finding."""

    id: str
    summary: str
    """One sentence that says what is wrong."""
    fix: str
    """What to do about it in general. A finding's hint is more specific."""
    severity: Severity = "error"
    """The default. A finding may have another."""
    explanation: str = ""
    since: str | None = None
    until: str | None = None
    """The first and the last release that it applies to, as Yocto series or AMD releases."""

    @property
    def description(self) -> str:
        """The summary, followed by the explanation."""
        return f"{self.summary}\n\n{textwrap.dedent(self.explanation).strip()}".rstrip()

    @property
    def releases(self) -> str:
        if self.since and self.until:
            return f"{self.since} to {self.until}"
        if self.since:
            return f"from {self.since}"
        return f"up to {self.until}" if self.until else "all"

    def at(
        self,
        location: Location,
        message: str,
        hint: str = "",
        *,
        severity: Severity | None = None,
        edits: tuple[Edit, ...] = (),
        diff: tuple[str, ...] = (),
        missing: str = "",
    ) -> Finding:
        return Finding(location, severity or self.severity, self.id, message, hint, edits, diff, missing)


class LayergenError(Exception):
    """A failure with a cause that the user can act on."""

    exit_code: int

    def __init__(self, message: str, hint: str = "", findings: Iterable[Finding] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.findings = tuple(findings)


class CheckFailed(LayergenError):
    """Errors were found, or the disk differs from the manifest."""

    exit_code = 1


class BadInput(LayergenError):
    """The command line, the manifest or the project cannot be used."""

    exit_code = 2


class ToolFailed(LayergenError):
    """An external tool failed or is missing."""

    exit_code = 3


def closest(word: str, choices: Iterable[str], count: int = 1) -> list[str]:
    import difflib

    by_folded = {choice.lower(): choice for choice in choices}
    matches = difflib.get_close_matches(word.lower(), by_folded, count + 2, _NEAR)
    stem = re.split(r"[-_.]", word.lower())[0]
    if not matches and stem in by_folded:
        matches = [stem]
    # What merely continues the word is nearer than what needs a letter changed.
    matches.sort(key=lambda match: not match.startswith(word.lower()))
    return [by_folded[match] for match in matches[:count]]


def suggest(word: str, choices: Iterable[str]) -> str:
    """A hint that names the nearest choice or, when none is near, all of them."""
    choices = list(choices)
    if near := closest(word, choices):
        return f"did you mean '{near[0]}'?"
    return f"choose from: {', '.join(choices)}"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")
