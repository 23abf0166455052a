"""A recipe or a bbappend, read together with its includes."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from layergen.bitbake.evaluator import Part, Value
from layergen.bitbake.library import base_name, branches
from layergen.bitbake.overrides import split_name
from layergen.bitbake.syntax import Statement, parse_file
from layergen.bitbake.variables import (
    Nested,
    Setting,
    Variables,
    find_include,
    follow,
    is_literal,
    split_inline,
    split_words,
)
from layergen.diagnostics import Location

_UNKNOWN = "${?}"
_MAX_INLINE_NESTING = 4


class Word(NamedTuple):
    text: str
    location: Location
    setting: Setting
    conditional: bool
    """Whether inline Python produces the word only if its condition is true."""


class Recipe:
    def __init__(
        self,
        path: Path,
        search_path: Sequence[Path],
        *,
        colons: bool,
        appends: Sequence[Path] = (),
        classes: Callable[[str], Path | None] = lambda name: None,
    ) -> None:
        """`classes` returns the file of each inherited class that should be read as part of the recipe."""
        self.path = path
        self.name, _, self.version = path.stem.partition("_")
        self.is_append = path.suffix == ".bbappend"
        self.complete = True
        """False if some part could not be read. Nothing may then be reported as missing."""
        self.statements: list[tuple[Path, Statement]] = []
        self.settings: list[Setting] = []
        self.inherits: dict[str, Location] = {}
        self.conditional_inherits: set[str] = set()
        self.read_classes: set[str] = set()
        self._classes = classes
        self._search_path = search_path
        self._colons = colons
        self._by_variable: dict[str, list[Setting]] = {}
        self._read: set[Path] = set()
        self._variables = Variables(self.given)
        for each in (path, *appends):
            follow(self._reading(each))
        self._read_inherits()

    def assignments(self, variable: str) -> list[Setting]:
        """Return a variable's assignments, with any operation and override."""
        return self._by_variable.get(variable, [])

    def words(self, variable: str) -> list[Word]:
        """Return a variable's words under all overrides, except those that are overwritten, removed or unknown."""
        words: list[Word] = []
        for setting in self._effective(variable):
            words += self._words_of(setting)
        removed = {word.text for word in words if word.setting.name.operation == "remove"}
        return [word for word in words if word.text not in removed and is_literal(word.text)]

    def _effective(self, variable: str) -> list[Setting]:
        """Return the assignments that no other one with the same overrides cancels."""
        groups: dict[str | Location, list[Setting]] = {}
        for setting in self.assignments(variable):
            # Nothing cancels an :append, a :prepend or a :remove, so each is a group of its own.
            key = setting.location if setting.name.operation else setting.statement.name
            groups.setdefault(key, []).append(setting)
        effective = []
        for group in groups.values():
            value = Value()
            for setting in group:
                value.assign(setting.statement.operator, Part(setting.statement.value, location=setting.location))
            kept = {part.location for part in value.assigned}
            effective += [setting for setting in group if setting.location in kept]
        return effective

    def expand(self, text: str, within: Path | None = None) -> str:
        """Expand a text. If its value is not certain, the result still contains `${`."""
        directory = str((within or self.path).parent)
        if any(name in self._uncertain for name in re.findall(r"\$\{([^${}]+)\}", text)):
            return text
        return self._variables.expand(text).replace("${THISDIR}", directory).replace("${FILE_DIRNAME}", directory)

    def functions(self, name: str) -> list[tuple[Path, Statement]]:
        """Return a function with its appends and overrides, in either syntax."""
        found = []
        for path, statement in self.statements:
            if statement.kind == "function" and re.match(rf"{name}($|[:_])", statement.name):
                found.append((path, statement))
        return found

    @cached_property
    def has_anonymous_python(self) -> bool:
        return any(s.kind == "function" and s.name in ("", "__anonymous") for _, s in self.statements)

    def position(self, location: Location) -> int:
        """Return the index of a statement in the order in which BitBake reads them."""
        return self._positions[location]

    @cached_property
    def _positions(self) -> dict[Location, int]:
        return {Location(path, statement.line): index for index, (path, statement) in enumerate(self.statements)}

    def statement_at(self, location: Location) -> Statement:
        return self.statements[self.position(location)][1]

    def find_source(self, name: str) -> Path | None:
        return next(self.find_sources(name), None)

    def find_sources(self, name: str) -> Iterator[Path]:
        """Yield the files that a `file://` entry may refer to. Any subdirectory may be for an override."""
        return filter(os.path.exists, (base / name for base in self._searched))

    @cached_property
    def _searched(self) -> list[Path]:
        found = []
        for directory in self.source_directories:
            found.append(directory)
            if os.path.isdir(directory):
                found += filter(os.path.isdir, sorted(directory.iterdir()))
        return found

    def has_one_source(self, name: str) -> bool:
        """Return whether a `file://` entry is the same file for every machine."""
        found = list(self.find_sources(name))
        return all(map(found[0].samefile, found[1:])) if found else True

    @cached_property
    def source_directories(self) -> list[Path]:
        directories = [Path(directory) for directory in self._extra_directories if is_literal(directory)]
        if not self.is_append:
            # The default FILESPATH (oe-core, base.bbclass).
            directories += (self.path.with_name(self.expand(name)) for name in ("${BP}", "${BPN}", "files"))
        return directories

    @property
    def knows_source_directories(self) -> bool:
        return self.complete and not self.assignments("FILESPATH") and all(map(is_literal, self._extra_directories))

    @cached_property
    def _extra_directories(self) -> list[str]:
        directories: list[str] = []
        for setting in self.assignments("FILESEXTRAPATHS"):
            # THISDIR is the directory of a bbappend or an include only while that file is being read.
            is_immediate = setting.statement.operator == ":="
            value = self.expand(setting.statement.value, setting.path if is_immediate else None)
            directories += filter(None, map(str.strip, value.split(":")))
        return directories

    @cached_property
    def _uncertain(self) -> set[str]:
        """The variables that an override, the configuration or Python code may change."""
        varying = {s.name.base for s in self.settings if s.name.overrides or s.is_default}
        code = " ".join(statement.value for _, statement in self.statements if statement.kind == "function")
        return varying | set(re.findall(r"(?:set|append|prepend)Var\(\s*['\"](\w+)", code))

    @cached_property
    def given(self) -> dict[str, str]:
        """The variables that BitBake derives from the file's name."""
        return _names_from(self.path)

    def _reading(self, path: Path) -> Nested:
        self._read.add(path.resolve())
        parsed = parse_file(path)
        self.complete &= not parsed.faults
        for statement in parsed.statements:
            if path.suffix == ".bb" and path != self.path and (statement.operator == ":=" or statement.is_include):
                statement = replace(statement, value=self._with_names_of(path, statement.value))
            self.statements.append((path, statement))
            if statement.kind == "assignment" and not statement.flag:
                setting = Setting(path, statement, split_name(statement.name, colons=self._colons))
                self.settings.append(setting)
                self._by_variable.setdefault(setting.name.base, []).append(setting)
                self._variables.assign(setting)
            elif statement.is_include:
                for name in self._variables.expand(statement.value).split():
                    found = find_include(name, path, self._search_path)
                    if found and found.resolve() not in self._read:
                        yield self._reading(found)
                    else:
                        self.complete = False
            elif statement.kind == "directive" and statement.name.startswith("inherit"):
                for name in self._variables.expand(statement.value).split():
                    if name not in self.read_classes and (found := self._classes(name)):
                        self.read_classes.add(name)
                        yield self._reading(found)

    def _with_names_of(self, required: Path, text: str) -> str:
        """PN and PV come from FILE, which is a required recipe while that is read (oe-core, conf/bitbake.conf)."""
        names = _names_from(required)
        for variable in ("BP", "P", "PN", "BPN", "PV"):
            is_assigned = self.assignments(variable) or (variable == "BPN" and self.assignments("PN"))
            if variable in names and not is_assigned:
                text = text.replace(f"${{{variable}}}", names[variable])
        return text

    def _read_inherits(self) -> None:
        for path, statement in self.statements:
            if statement.kind == "directive" and statement.name.startswith("inherit"):
                for name in self.expand(_with_first_branches(statement.value)).split():
                    self.inherits.setdefault(name, statement.location(path))
                    if name not in statement.value.split():
                        self.conditional_inherits.add(name)

    def _words_of(self, setting: Setting) -> Iterator[Word]:
        written = set(split_words(setting.statement.value))
        for item in _with_first_branches(setting.statement.value).split():
            location = setting.statement.location(setting.path, item)
            for text in split_words(self.expand(item)):
                yield Word(text, location, setting, conditional=item not in written)


def _names_from(path: Path) -> dict[str, str]:
    name, _, version = path.stem.partition("_")
    if "%" in name:
        return {}
    # oe-core: SPECIAL_PKGSUFFIX in conf/bitbake.conf.
    base = base_name(path) if re.search("native|cross", name) else re.sub("-(?:initial|intermediate)$", "", name)
    names = {"PN": name, "BPN": base, "BP": "${BPN}-${PV}", "P": "${PN}-${PV}", "MLPREFIX": ""}
    return names if "%" in version else names | {"PV": version or "1.0"}


def _with_first_branches(value: str) -> str:
    """Replace each inline Python expression with its result for a true condition, if that is known."""
    for _ in range(_MAX_INLINE_NESTING):
        if "${@" not in value:
            break
        value = "".join(map(_first_branch, split_inline(value)))
    return value


def _first_branch(piece: str) -> str:
    if not piece.startswith("${@"):
        return piece
    both = branches(piece)
    return both[0] if both else _UNKNOWN
