"""What a recipe says, with its includes, as oelint-parser reads it.

oelint-parser loses its place at a quoted brace in a function and raises on some faults. So it is
handed only the assignments and inherits that passed the syntax check, one to a line.
"""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from oelint_parser.cls_item import Inherit, Variable
from oelint_parser.cls_stash import Stash
from oelint_parser.parser import INLINE_BLOCK

from layergen.bitbake.overrides import split_name
from layergen.bitbake.syntax import Statement, parse_file
from layergen.bitbake.variables import Setting, Variables, find_include, is_literal, split_words
from layergen.diagnostics import Location

_UNKNOWN = "${?}"


@dataclass(frozen=True)
class Word:
    text: str
    location: Location
    setting: Setting
    conditional: bool
    """It is what inline Python yields if its condition holds."""


class Recipe:
    def __init__(self, path: Path, search_path: Sequence[Path], *, colons: bool) -> None:
        self.path = path
        self.name, _, self.version = path.stem.partition("_")
        self.is_append = path.suffix == ".bbappend"
        self.complete = True
        """False if part of it could not be read, so that nothing can be said to be missing."""
        self.statements: list[tuple[Path, Statement]] = []
        self.settings: list[Setting] = []
        self.inherits: dict[str, Location] = {}
        self.conditional_inherits: set[str] = set()
        self._search_path = search_path
        self._colons = colons
        self._items: dict[Setting, list[str]] = {}
        self._variables = Variables(self._names())
        self._take_in(path, ())
        self._read_values()

    def assignments(self, variable: str) -> list[Setting]:
        """With any operation and override."""
        return [setting for setting in self.settings if setting.name.base == variable]

    def words(self, variable: str) -> list[Word]:
        """A variable's words under all overrides, but for those that are overwritten, removed or unknown."""
        in_force: dict[object, list[Setting]] = {}
        for setting in self.assignments(variable):
            same = in_force.setdefault(setting if setting.name.operation else setting.statement.name, [])
            if setting.statement.operator in ("=", ":="):
                same.clear()
            if not (setting.is_default and same):
                same.append(setting)
        words = [word for same in in_force.values() for setting in same for word in self._words_of(setting)]
        removed = {word.text for word in words if word.setting.name.operation == "remove"}
        return [word for word in words if word.text not in removed and is_literal(word.text)]

    def expand(self, text: str, within: Path | None = None) -> str:
        """What cannot be known for certain keeps a `${`."""
        folder = str((within or self.path).parent)
        if any(name in self._uncertain for name in re.findall(r"\$\{([^${}]+)\}", text)):
            return text
        return self._variables.expand(text).replace("${THISDIR}", folder).replace("${FILE_DIRNAME}", folder)

    def functions(self, name: str) -> list[tuple[Path, Statement]]:
        """With their appends and overrides, in either syntax."""
        return [
            (path, s) for path, s in self.statements if s.kind == "function" and re.match(rf"{name}($|[:_])", s.name)
        ]

    @property
    def has_anonymous_python(self) -> bool:
        return any(s.kind == "function" and s.name in ("", "__anonymous") for _, s in self.statements)

    def position(self, location: Location) -> int:
        """For telling which of two statements BitBake reads first."""
        return next(n for n, (path, s) in enumerate(self.statements) if Location(path, s.line) == location)

    def statement_at(self, location: Location) -> Statement:
        return self.statements[self.position(location)][1]

    def find_source(self, name: str) -> Path | None:
        return next(self.find_sources(name), None)

    def find_sources(self, name: str) -> Iterator[Path]:
        """The files that a `file://` entry may stand for. Any subfolder may be named after an override."""
        for folder in self.source_folders:
            below = sorted(folder.iterdir()) if os.path.isdir(folder) else []
            yield from filter(os.path.exists, (base / name for base in (folder, *below)))

    def has_one_source(self, name: str) -> bool:
        """Whether it is the same file for every machine."""
        return len({path.resolve() for path in self.find_sources(name)}) < 2

    @cached_property
    def source_folders(self) -> list[Path]:
        own = [] if self.is_append else [self.expand(name) for name in ("${BP}", "${BPN}", "files")]
        return [*(Path(folder) for folder in self._extra_folders if is_literal(folder)), *map(self.path.with_name, own)]

    @property
    def knows_source_folders(self) -> bool:
        return self.complete and not self.assignments("FILESPATH") and all(map(is_literal, self._extra_folders))

    @cached_property
    def _extra_folders(self) -> list[str]:
        settings = self.assignments("FILESEXTRAPATHS")
        # THISDIR is the file's own folder only at the moment when the file is read.
        values = (self.expand(s.statement.value, s.path if s.statement.operator == ":=" else None) for s in settings)
        return [folder.strip() for value in values for folder in value.split(":") if folder.strip()]

    @cached_property
    def _uncertain(self) -> set[str]:
        """Variables that an override, a default or Python may give another value."""
        varying = {s.name.base for s in self.settings if s.name.overrides or s.is_default}
        code = " ".join(statement.value for _, statement in self.statements if statement.kind == "function")
        return varying | set(re.findall(r"(?:set|append|prepend)Var\(\s*['\"](\w+)", code))

    def _names(self) -> dict[str, str]:
        if "%" in self.name:
            return {}
        base = re.sub(r"^nativesdk-|-(?:native|cross|initial|intermediate|crosssdk|cross-canadian)$", "", self.name)
        version = {} if "%" in self.version else {"PV": self.version or "1.0"}
        return {"PN": self.name, "BPN": base, "BP": "${BPN}-${PV}", "P": "${PN}-${PV}", "MLPREFIX": "", **version}

    def _take_in(self, path: Path, including: tuple[Path, ...]) -> None:
        parsed = parse_file(path)
        self.complete &= not parsed.faults
        for statement in parsed.statements:
            self.statements.append((path, statement))
            if statement.kind == "assignment" and not statement.flag:
                setting = Setting(path, statement, split_name(statement.name, colons=self._colons))
                self.settings.append(setting)
                self._variables.assign(setting)
            elif statement.is_include:
                for name in self._variables.expand(statement.value).split():
                    found = find_include(name, path, self._search_path)
                    if found and found.resolve() not in (chain := (*including, path.resolve())):
                        self._take_in(found, chain)
                    else:
                        self.complete = False

    def _read_values(self) -> None:
        inherits = [(path, s) for path, s in self.statements if s.kind == "directive" and s.name.startswith("inherit")]
        lines = [f'VALUE = "{setting.statement.value}"' for setting in self.settings]
        lines += [f"inherit {statement.value}" for _, statement in inherits]
        with tempfile.NamedTemporaryFile("w", suffix=".bb", errors="replace") as staged:
            staged.write("\n".join(lines) + "\n")
            staged.flush()
            items = Stash(quiet=True, new_style_override_syntax=True).AddFile(staged.name)
        for item in items:
            index = item.InFileLine - 1
            if isinstance(item, Variable):
                self._items[self.settings[index]] = item.VarValueStripped.replace(INLINE_BLOCK, _UNKNOWN).split()
            elif isinstance(item, Inherit):
                path, statement = inherits[index - len(self.settings)]
                for name in self.expand(item.Class.replace(INLINE_BLOCK, _UNKNOWN)).split():
                    self.inherits.setdefault(name, Location(path, statement.line))
                    if name not in statement.value.split():
                        self.conditional_inherits.add(name)

    def _words_of(self, setting: Setting) -> Iterator[Word]:
        written = split_words(setting.statement.value)
        for item in self._items.get(setting, ()):
            location = Location(setting.path, setting.statement.line_of(item))
            for text in split_words(self.expand(item)):
                yield Word(text, location, setting, conditional=item not in written)


def is_patch(url: str) -> bool:
    return re.search(r"\.(patch|diff)\b", url) is not None


def local_name(url: str) -> str | None:
    """The file that a `file://` entry of SRC_URI names."""
    return url.removeprefix("file://").partition(";")[0] if url.startswith("file://") else None
