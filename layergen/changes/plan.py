"""The changes that a destination needs. A plan is only data, which can be shown or executed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Literal, NamedTuple

from layergen import rules
from layergen.changes.content import diff
from layergen.diagnostics import Finding, Location
from layergen.layer.layer import File, Line
from layergen.project.destination import Destination
from layergen.project.digests import Content
from layergen.project.record import Record

if TYPE_CHECKING:
    from layergen.changes.editor import ConfEdit


class Wanted(NamedTuple):
    """The state that one manifest wants a destination to have."""

    name: str
    files: Mapping[Path, File] = MappingProxyType({})
    lines: Sequence[Line] = ()
    layer: Path | None = None
    """The layer that the files go into."""
    directories: Sequence[Path] = ()
    """Directories that must exist even if they are empty."""
    preserves: Callable[[str], bool] | None = None
    """Returns whether a recorded file belongs to another command, and must be left unchanged."""

    @property
    def is_nothing(self) -> bool:
        return not self.files and not self.lines


class Change(NamedTuple):
    """The creation, update or deletion of one file."""

    path: Path
    old: Content | None
    new: Content | None
    executable: bool | None = None
    is_users: bool = False
    makes_way: bool = False
    """A deletion that must come first, because a file is becoming a directory or the other way round."""
    is_private: bool = False
    """If set, diffs hide the content, and only the owner can read a new file."""
    shows: Literal["context", "changed lines", "nothing"] = "context"
    """How much a diff may show of a file that has, or had, private parts."""
    interim: bytes | None = None
    """Temporary content, which is written before all other changes and replaced after them."""

    @property
    def mode(self) -> int:
        """The mode of a new file, before the umask. A copy never has more permissions than its source."""
        source_mode = self.new.stat().st_mode if isinstance(self.new, Path) else 0o777
        allowed = 0o700 if self.is_private else source_mode | 0o700
        return (0o777 if self.executable else 0o666) & allowed

    def diff(self, label: str) -> Iterator[str]:
        if self.is_private or self.shows == "nothing":
            return iter([f"{self.verb} {label} (content not shown)"])
        return diff(label, self.old, self.new, context=3 if self.shows == "context" else 0)

    @property
    def verb(self) -> str:
        if self.old is None or self.new is None:
            return "create" if self.old is None else "delete"
        return "edit" if self.is_users else "update"


class Move(NamedTuple):
    source: Path
    destination: Path


class DestinationPlan:
    def __init__(
        self, destination: Destination, before: Record, after: Record, recorded: bool, keeps_record: bool
    ) -> None:
        self.destination = destination
        self.before = before
        self.after = after
        self.recorded = recorded
        """Whether `before` is on disk."""
        self.keeps_record = keeps_record
        self.changes: list[Change] = []
        self.edits: dict[Path, ConfEdit] = {}
        """The edits of the user's files, including those that change nothing."""
        self.git_files: dict[Path, Callable[[bytes], bytes]] = {}
        """The layer's .gitignore and .gitattributes, each with the function that inserts this manifest's lines."""
        self.backups: list[Move] = []
        self.restores: list[Move] = []
        self.new_directories: list[Path] = []
        self.stale_directories: list[Path] = []
        self.peers_to_update: dict[str, Record] = {}
        self.conflicts: list[Finding] = []
        self.findings: list[Finding] = []

    @property
    def record_path(self) -> Path:
        return self.destination.record_path(self.after.name)

    @property
    def is_empty(self) -> bool:
        if self.changes or self.backups or self.restores or self.new_directories or self.conflicts:
            return False
        return self.recorded == self.keeps_record and (not self.recorded or self.before.claims == self.after.claims)

    def report(self, finding: Finding) -> None:
        self.findings.append(finding)

    def refuse(self, path: Path, message: str, hint: str, change: Change | None = None) -> None:
        diff = tuple(self.diff(change)) if change else ()
        self.conflicts.append(rules.CONFLICT.at(Location(path), message, hint, diff=diff))

    def diff(self, change: Change) -> Iterator[str]:
        return change.diff(change.path.relative_to(self.destination.root).as_posix())
