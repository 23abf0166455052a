"""Read BitBake configuration files without running BitBake.

Inline Python is not evaluated, and only the overrides that the caller names are active. Whatever depends on the rest
stays unexpanded.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from layergen.bitbake.evaluator import DEFAULT_OPERATORS, Part, Value
from layergen.bitbake.overrides import VariableName, split_name
from layergen.bitbake.paths import with_paths
from layergen.bitbake.syntax import Statement, parse_file
from layergen.diagnostics import Location
from layergen.formats.patterns import lazy_pattern

REFERENCE = lazy_pattern(r"\$\{([-\w+./~:]+)\}")
_MAX_VALUE = 1 << 20
_MAX_NESTING = 16

Nested = Iterator["Nested"]


def follow(reading: Nested) -> None:
    """Run a generator that yields a new generator where it would recurse. Includes can exceed Python's stack."""
    stack = [reading]
    while stack:
        if (nested := next(stack[-1], None)) is None:
            stack.pop()
        else:
            stack.append(nested)


class Setting(NamedTuple):
    """An assignment, with the file that contains it."""

    path: Path
    statement: Statement
    name: VariableName

    @property
    def location(self) -> Location:
        return self.statement.location(self.path)

    @property
    def is_default(self) -> bool:
        return self.statement.operator in DEFAULT_OPERATORS


def find_include(name: str, including: Path, search_path: Sequence[Path]) -> Path | None:
    for directory in (including.parent, *search_path):
        if os.path.isfile(directory / name):
            return directory / name
    return None


def is_literal(text: str) -> bool:
    return "${" not in text


class Variables:
    def __init__(
        self,
        known: Mapping[str, str] | None = None,
        search_path: Sequence[Path] = (),
        skip: str | None = None,
        overrides: Sequence[str] = (),
    ) -> None:
        """Includes whose names start with `skip` are not read. `overrides` are active, the weakest first."""
        self.settings: list[Setting] = []
        self.flags: list[Statement] = []
        """The assignments to flags in the files that were read, such as SKIP_RECIPE[name]."""
        self.skipped_at: int | None = None
        """The number of settings that had been read when an include was skipped."""
        self._search_path = search_path
        self._skip = skip
        self._overrides = (*overrides, "forcevariable")
        self._suffixes = [f":{each}" for each in self._overrides] + [f":{each}:forcevariable" for each in overrides]
        self._values = {name: Value(text) for name, text in (known or {}).items()}
        self._deciding: dict[str, Setting] = {}
        self._read: set[Path] = set()

    def read(self, path: Path) -> Variables:
        """Read a file, if it exists, and the files that it includes."""
        follow(self._reading(path))
        return self

    def _reading(self, path: Path) -> Nested:
        if not os.path.isfile(path) or path.resolve() in self._read:
            return
        self._read.add(path.resolve())
        for statement in parse_file(path).statements:
            if statement.kind == "assignment" and not statement.flag:
                self.assign(Setting(path, statement, split_name(statement.name, colons=":" in statement.name)))
            elif statement.kind == "assignment":
                self.flags.append(statement)
            elif statement.is_include:
                for name in self.expand(statement.value).split():
                    if self._skip and name.startswith(self._skip):
                        self.skipped_at = len(self.settings)
                    elif found := find_include(name, path, self._search_path):
                        yield self._reading(found)

    def assign(self, setting: Setting) -> None:
        self.settings.append(setting)
        statement, name = setting.statement, setting.name
        text = with_paths(statement.value, lambda name: str(setting.path.absolute()) if name == "FILE" else "")
        is_active = set(name.overrides) <= set(self._overrides)
        if name.operation and is_active:
            self._values.setdefault(name.base, Value()).defer(name.operation, Part(text))
            return
        key = statement.name
        if name.overrides and is_active:
            # Use one spelling for both override syntaxes, and for any order of the overrides.
            key = ":".join([name.base, *sorted(name.overrides, key=self._overrides.index)])
        if statement.operator == ":=":
            text = self.expand(text)
        if self._values.setdefault(key, Value()).assign(statement.operator, Part(text)):
            self._deciding[key] = setting

    def get(self, name: str) -> str:
        return self.expand(self._unexpanded(name) or "")

    def words(self, name: str) -> list[str]:
        removed = self.removed(name)
        return [word for word in split_words(self.get(name)) if word not in removed]

    def removed(self, name: str) -> set[str]:
        """Return the words that `:remove` deletes from a variable."""
        words: set[str] = set()
        for part in self._values.get(name, Value()).removals:
            words.update(self.expand(part.text).split())
        return words

    def deciding(self, name: str) -> Setting | None:
        """Return the last assignment that had an effect on a variable."""
        return self._deciding.get(name)

    def mentions(self, name: str, word: str) -> Iterator[Location]:
        """Yield the locations where a variable's assignments contain a word."""
        for setting in self.settings:
            if name in (setting.name.base, setting.statement.name):
                for written in setting.statement.value.split():
                    if self.expand(written) == word:
                        yield setting.statement.location(setting.path, written)

    def expand(self, text: str) -> str:
        """Expand references. One stays as it is if it is unknown, circular, nested too deeply or too long."""
        return self._expand(text, {}, 0) if "${" in text else text

    def _expand(self, text: str, expanded: dict[str, str], depth: int) -> str:
        room = _MAX_VALUE

        def value_of(reference: re.Match[str]) -> str:
            nonlocal room
            name = reference[1]
            if name not in expanded:
                expanded[name] = reference[0]
                if depth <= _MAX_NESTING and (value := self._unexpanded(name)) is not None:
                    expanded[name] = self._expand(value, expanded, depth + 1)
            room -= len(expanded[name])
            return expanded[name] if room >= 0 else reference[0]

        text = REFERENCE.sub(value_of, text)
        return with_paths(text, lambda name: self._expand(f"${{{name}}}", expanded, depth + 1))

    def _unexpanded(self, name: str) -> str | None:
        override = None
        for suffix in self._suffixes:
            overriding = self._values.get(name + suffix)
            if overriding and overriding.is_set:
                override = overriding.assigned
        parts = self._values.get(name, Value()).parts(override)
        return "".join(part.text for part in parts) if parts else None


def split_words(value: str) -> list[str]:
    """Split at whitespace, but keep each `${...}` in one piece, whatever it contains."""
    if "${@" not in value:
        return value.split()
    words, depth = [""], 0
    for piece in re.split(r"(\$?\{|\}|\s+)", value):
        if piece.isspace() and not depth:
            words.append("")
            continue
        if piece == "${" or (depth and piece == "{"):
            depth += 1
        elif piece == "}" and depth:
            depth -= 1
        words[-1] += piece
    return [word for word in words if word]


def split_inline(value: str) -> Iterator[str]:
    """Split a value into its inline Python expressions and the text between them."""
    start = depth = 0
    for brace in re.finditer(r"\$\{@|[{}]", value):
        if depth:
            depth += -1 if brace[0] == "}" else 1
            if not depth:
                yield value[start : brace.end()]
                start = brace.end()
        elif brace[0] == "${@":
            yield value[start : brace.start()]
            start, depth = brace.start(), 1
    yield value[start:]
