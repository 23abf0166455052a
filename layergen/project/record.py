"""The record of what one manifest wrote to a layer or a project. docs/record.md describes the format."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from layergen import __version__
from layergen.conf_files import MENU_FILES
from layergen.diagnostics import BadInput, short
from layergen.project.base import Project
from layergen.project.destination import Destination

FORMAT = 1
UNDISCLOSED = "private"
"""Replaces the digest of a private file, because a short secret could be guessed from its digest."""

Digests = Annotated[list[str], Field(min_length=1)]


class LineClaim(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    written: Annotated[list[str], Field(min_length=1)]
    before: list[str]
    is_private: bool = Field(default=False, exclude=True)
    """Whether `before` is stored in the private part."""


class PrivatePart(BaseModel):
    """The data that is kept out of the record. It is never committed, so a clone does not have it."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    files: dict[str, Digests] = {}
    before: dict[str, list[str]] = {}


class EditedFile(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    lines: dict[str, LineClaim] = {}
    created: bool = False
    unterminated: str | None = None


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    format: int = FORMAT
    layergen: str = __version__
    name: str
    complete: bool = True
    files: dict[str, Digests] = {}
    shared: dict[str, Digests] = {}
    folders: list[str] = []
    edits: dict[str, EditedFile] = {}
    displaced: dict[str, str] = {}
    linked: dict[str, dict[str, EditedFile]] = {}
    """The edits in the PetaLinux projects that share this meta-user through a symlink.

    On disk it has all of those projects. In memory, the current project's edits are in `edits` instead.
    """

    private: list[str] = Field(default=[], exclude=True)
    """The files whose digests are stored in the private part."""

    def to_bytes(self, destination: Destination) -> tuple[bytes, bytes | None]:
        """Serialize the record, and its private part if it has one."""
        project = destination.linked_project
        stored = self._switch_project(project, "") if project else self
        stored = stored.model_copy(deep=True)
        part = PrivatePart.model_construct()
        for key in stored.private:
            if stored.files[key] != [UNDISCLOSED]:
                part.files[key], stored.files[key] = stored.files[key], [UNDISCLOSED]
        for key, claim in stored._line_claims():
            if claim.is_private:
                part.before[key], claim.before = claim.before, []
        public = json.dumps(stored.model_dump(exclude=None if stored.linked else {"linked"}), indent=2) + "\n"
        if not part.files and not part.before:
            return public.encode(), None
        return public.encode(), (part.model_dump_json(indent=2) + "\n").encode()

    def add_private_part(self, part: PrivatePart) -> None:
        # A git pull may remove a file from the record but leave its ignored copy, which must still be deleted.
        self.files = {key: [UNDISCLOSED] for key in part.files} | self.files
        self.private = sorted(key for key, digests in self.files.items() if digests == [UNDISCLOSED])
        self.files.update((key, part.files[key]) for key in self.private if key in part.files)
        for key, claim in self._line_claims():
            if key in part.before and not claim.before:
                claim.before, claim.is_private = part.before[key], True

    def _line_claims(self) -> Iterator[tuple[str, LineClaim]]:
        for project, edits in [(".", self.edits), *self.linked.items()]:
            for name, edited in edits.items():
                for key, claim in edited.lines.items():
                    yield f"{project}:{name}:{key}", claim

    def seen_from(self, destination: Destination) -> "Record":
        """Return the record with the edits of the destination's project in `edits`."""
        if not (project := destination.linked_project):
            return self
        known = self._switch_project("", project)
        if any(name in known.edits for name in MENU_FILES):
            return known
        # If a recorded project no longer exists, it was this one before it was moved or linked.
        moved = [other for other in known.linked if not destination.shares_home_with(other)]
        return known._switch_project(project, moved[0]) if moved else known

    def _switch_project(self, present: str, wanted: str) -> "Record":
        """Return a copy in which `edits` has the menu edits of the project `wanted`, not those of `present`."""
        layer_edits = {name: edited for name, edited in self.edits.items() if name not in MENU_FILES}
        menu_edits = {name: edited for name, edited in self.edits.items() if name in MENU_FILES}
        projects = self.linked | {present: menu_edits}
        edits = layer_edits | projects.pop(wanted, {})
        linked = {project: edited for project, edited in projects.items() if edited}
        return self.model_copy(update={"edits": edits, "linked": linked})

    @property
    def claims(self) -> object:
        """What this manifest owns, for comparing records. It omits other manifests and layergen's version."""
        lines = {name: edited.lines for name, edited in self.edits.items()}
        shared = {key: digests[0] for key, digests in self.shared.items()}
        return self.complete, self.files, set(self.private), shared, lines

    def during_update_to(self, final: "Record") -> "Record":
        """Return the record to store during an update. It covers the old state, the new one, and any mix."""
        both = self.model_copy(deep=True, update={"complete": False, "layergen": __version__})
        for claims, new in ((both.files, final.files), (both.shared, final.shared)):
            claims.update({key: _union(claims.get(key, []), digests) for key, digests in new.items()})
        both.folders = _union(both.folders, final.folders)
        both.private = _union(both.private, final.private)
        both.displaced |= final.displaced
        for name, edited in final.edits.items():
            old = both.edits.setdefault(name, EditedFile())
            old.created |= edited.created
            old.unterminated = edited.unterminated or old.unterminated
            for key, claim in edited.lines.items():
                earlier = old.lines[key].written if key in old.lines else []
                old.lines[key] = claim.model_copy(update={"written": _union(earlier, claim.written)})
        return both


def _union(first: list[str], second: list[str]) -> list[str]:
    return list(dict.fromkeys(first + second))


def read_records(destination: Destination) -> dict[str, Record]:
    """Read every record: what one manifest may change depends on what the others own."""
    paths = sorted(destination.records.glob("*.json")) if destination.records.is_dir() else []
    return {path.stem: _read(path, destination).seen_from(destination) for path in paths}


def _destinations(project: Project) -> list[Destination]:
    """Return the project, and its own layers, each of which may have records too."""
    layers = (Destination.of_layer(layer.root) for layer in project.own_layers if layer.root != project.record_home)
    return [Destination.of_project(project), *layers]


def files_of(name: str, project: Project) -> set[Path]:
    """Return all files that a manifest owns in a project."""
    files: set[Path] = set()
    for destination in _destinations(project):
        path = destination.record_path(name)
        if path.is_file():
            files.update(map(destination.path, _read(path, destination).files))
    return files


def manifest_names(project: Project) -> list[str]:
    names: set[str] = set()
    for destination in _destinations(project):
        names.update(path.stem for path in destination.records.glob("*.json"))
    return sorted(names)


def _first_recorded(destination: Destination, key: str, record: Record) -> Path:
    """Return the path of a key, or that of its topmost parent that is recorded as a file.

    While a generated symlink is being replaced by a directory, the record has both the symlink and the new files.
    """
    if not record.complete:
        for parent in map(str, reversed(Path(key).parents)):
            if parent in record.files and ".." not in key.split(parent)[-1]:
                return destination.path(parent)
    return destination.path(key)


def _read(path: Path, destination: Destination) -> Record:
    def error_for(cause: str, hint: str = "restore it from version control; nothing was changed") -> BadInput:
        return BadInput(f"the record {short(path)} {cause}", hint)

    try:
        data = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise error_for(f"is damaged: {error}") from None
    if not isinstance(data, dict) or not isinstance(data.get("format"), int):
        raise error_for("is damaged: it has no format number")
    if data["format"] != FORMAT:
        raise error_for(
            f"has format {data['format']}, and layergen {__version__} reads format {FORMAT}", "upgrade layergen"
        )
    try:
        record = Record.model_validate(data, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        raise error_for(f"is damaged: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    if record.name != path.stem:
        raise error_for(f"belongs to '{record.name}'", f"rename it to {record.name}.json")
    record.add_private_part(_read_private_part(destination.private_record_path(record.name)))
    for key in (*record.files, *record.shared, *record.folders, *record.displaced, *record.displaced.values()):
        if "\0" in key or Path(key).is_absolute() or not destination.holds(_first_recorded(destination, key, record)):
            raise error_for(f"names a path outside {short(destination.root)}: {key!r}")
    for backup in record.displaced.values():
        if {destination.backups, destination.private_backups}.isdisjoint(destination.path(backup).parents):
            raise error_for(f"names a backup outside {short(destination.backups)}: {backup!r}")
    for name in itertools.chain(record.edits, *record.linked.values()):
        if not destination.shared_files:
            raise error_for("belongs to a project, not to a standalone layer", "use 'layergen apply' here")
        if name not in destination.shared_files:
            raise error_for(f"names a file that layergen does not edit: {name!r}")
    return record


def _read_private_part(path: Path) -> PrivatePart:
    try:
        return PrivatePart.model_validate_json(path.read_bytes())
    except (FileNotFoundError, PermissionError):
        return PrivatePart()
    except ValidationError:
        raise BadInput(f"{short(path)} is damaged", "delete it; nothing was changed") from None
