"""The possible values of a recipe's variables and functions, over all configurations.

A part is certain if every configuration has it. Text that only BitBake could compute is UNKNOWN.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from layergen.bitbake.evaluator import UNKNOWN, Part, Value, uncertain, without_removed
from layergen.bitbake.library import branches
from layergen.bitbake.overrides import VariableName, split_name
from layergen.bitbake.syntax import Statement
from layergen.bitbake.variables import REFERENCE, split_inline, split_words
from layergen.diagnostics import Location
from layergen.formats.patterns import lazy_pattern

_NEVER_ON_TARGET = ("class-native", "class-nativesdk", "class-cross", "class-cross-canadian")
_WRITTEN_BY_PYTHON = lazy_pattern(r"""\b(?:set|append|prepend|del|rename)Var(?:Flag)?\(\s*(?:f?["']([A-Za-z_]\w*))?""")
_CONTAINS = r"""\$\{@\s*bb\.utils\.(?:contains|filter)\(\s*["'](\w+)["']\s*,\s*["']([^"'$]+)["'][^()]*\)\s*\}"""
_MAX_NESTING = 16
_MAX_TEXT = 1 << 16
_MAX_WORDS = 20_000

_Entry = tuple[VariableName, Location, Statement]


def may_be(text: str, name: str) -> bool:
    """Return whether a text, which may be partly unknown, can be equal to a name."""
    head, unknown, _ = text.partition(UNKNOWN)
    return name.startswith(head) if unknown else name == text


class Values:
    def __init__(
        self,
        statements: Sequence[tuple[Path, Statement]],
        defaults: Mapping[str, str],
        *,
        colons: bool,
        overrides: Collection[str] = (),
    ) -> None:
        """`overrides` are those that are known to be active. A default may be for a package, like FILES:${PN}."""
        self._defaults, self._overrides = defaults, {"class-target", "forcevariable", *overrides}
        self._statements = statements
        self._by_name: dict[tuple[str, str], list[_Entry]] = {}
        self._by_package: dict[tuple[str, str], dict[str, list[int]]] = {}
        self._texts: dict[str, str] = {}
        self._words: dict[tuple[str, str, str], list[Part]] = {}
        self._depth = 0
        for path, statement in statements:
            if statement.kind != "directive":
                name = split_name(statement.name, colons=colons)
                entry = (name, statement.location(path), statement)
                self._by_name.setdefault((name.base, statement.flag), []).append(entry)

    def has(self, name: str, flag: str = "") -> bool:
        """Return whether any statement sets a variable, under any override."""
        return (name, flag) in self._by_name

    def packages_of(self, name: str) -> Iterator[tuple[str, Location, Statement]]:
        """Yield each statement that sets a variable for a package, with that package."""
        for parsed, location, statement in self._by_name.get((name, ""), ()):
            if parsed.overrides:
                yield self.expand(parsed.overrides[0]), location, statement

    def text(self, name: str, package: str = "", flag: str = "") -> str:
        parts = self.parts(name, package, flag)
        return self.expand("".join(part.text if part.certain else _unknown_like(part.text) for part in parts))

    def words(self, name: str, package: str = "", flag: str = "") -> list[Part]:
        key = (name, package, flag)
        if key not in self._words:
            self._words[key] = [Part(UNKNOWN, False)]  # A circular reference finds this.
            if self._depth < _MAX_NESTING:
                self._depth += 1
                words = self._split_all(self.parts(name, package, flag))
                removed = self._split_all(self._evaluate(name, package, "")[0].removals)
                self._depth -= 1
                if len(words) < _MAX_WORDS:
                    self._words[key] = without_removed(words, removed)
        return self._words[key]

    def may_hold(self, name: str, word: str, package: str = "") -> bool:
        return any(may_be(part.text, word) for part in self.words(name, package))

    def parts(self, name: str, package: str = "", flag: str = "") -> list[Part]:
        """Return the unexpanded parts of a value or of a function's body, in order."""
        value, overriding = self._evaluate(name, package, flag)
        is_decided = len(overriding) == 1 and overriding[0].certain
        if overriding and not is_decided:
            overriding = uncertain(value.assigned + overriding)
        parts = value.parts(overriding)
        if self.is_written_by_python(name):
            return [*uncertain(parts), Part(UNKNOWN, False)]
        return parts

    def _evaluate(self, name: str, package: str, flag: str) -> tuple[Value, list[Part]]:
        """Return the value without overrides, and the assignments that may override it."""
        default = "" if flag else self._default(name, package)
        value, overriding = Value(default or None), []
        for parsed, part, operator in self._applying(name, package, flag):
            if parsed.operation:
                value.defer(parsed.operation, part)
            elif len(parsed.overrides) == (1 if package else 0):  # A package is written as an override.
                value.assign(operator, part)
            else:
                overriding.append(part)
        return value, overriding

    def is_written_by_python(self, name: str) -> bool:
        written = self._written_by_python
        return "" in written or any(name.startswith(each) or each.startswith(f"{name}_") for each in written)

    def expand(self, text: str, *, for_shell: bool = False) -> str:
        """With `for_shell`, a name that no statement sets stays unexpanded, as it does in BitBake."""
        if "${" not in text:
            return text
        room = _MAX_TEXT

        def value_of(reference: re.Match[str]) -> str:
            nonlocal room
            name = reference[1]
            if not self.has(name) and name not in self._defaults:
                return reference[0] if for_shell and name.isidentifier() else UNKNOWN
            value = self._cached_text(name)
            room -= len(value)
            return value if room > 0 else UNKNOWN

        if "${@" in text:
            text = "".join(_without_python(piece) for piece in split_inline(text))
        text = REFERENCE.sub(value_of, text)
        return text if for_shell else re.sub(r"\$\{[^{}]*\}", UNKNOWN, text)

    def _cached_text(self, name: str) -> str:
        if name not in self._texts:
            self._texts[name] = UNKNOWN
            if self._depth < _MAX_NESTING:
                self._depth += 1
                self._texts[name] = self.text(name).replace("\n", " ")
                self._depth -= 1
        return self._texts[name]

    def _default(self, name: str, package: str) -> str:
        if not package:
            return self._defaults.get(name, "")
        main = self._cached_text("PN")
        if not package.startswith(main):
            return ""
        return self._defaults.get(f"{name}:${{PN}}{package.removeprefix(main)}", "")

    def _applying(self, name: str, package: str, flag: str) -> Iterator[tuple[VariableName, Part, str]]:
        """Yield the statements that may apply on the target, each with its part and its operator."""
        for parsed, location, statement in self._for_package(name, flag, package):
            overrides = [self.expand(override) for override in parsed.overrides]
            if any(override in _NEVER_ON_TARGET for override in overrides):
                continue
            is_for_package = not package or package in overrides
            certain = is_for_package and all(
                override == package or override in self._overrides for override in overrides
            )
            yield parsed, Part(statement.value, certain, location, statement), statement.operator

    def _for_package(self, name: str, flag: str, package: str) -> list[_Entry]:
        """Return a variable's statements that may be for a package. An index keeps thousands of them fast."""
        entries = self._by_name.get((name, flag), [])
        if not package:
            return entries
        if (name, flag) not in self._by_package:
            index = self._by_package[name, flag] = {}
            for number, (parsed, _, _) in enumerate(entries):
                for override in set(map(self.expand, parsed.overrides)) or {UNKNOWN}:
                    index.setdefault(UNKNOWN if UNKNOWN in override else override, []).append(number)
        index = self._by_package[name, flag]
        numbers = {*index.get(package, ()), *index.get(UNKNOWN, ())}
        return [entries[number] for number in sorted(numbers)]

    def _split_all(self, parts: list[Part]) -> list[Part]:
        return [word for part in parts for word in self._split(part)]

    def _split(self, part: Part) -> Iterator[Part]:
        for word in split_words(part.text):
            place = part.location
            if place and part.statement and part.text.strip() == part.statement.value.strip():
                place = part.statement.location(place.path, word)
            here = Part(word, part.certain, place, part.statement)
            reference = REFERENCE.fullmatch(word)
            if reference and (self.has(reference[1]) or reference[1] in self._defaults):
                for inner in self.words(reference[1]):
                    source = inner if inner.location else here
                    yield source._replace(text=inner.text, certain=inner.certain and here.certain)
            elif _is_one_expression(word):
                yield from self._split_inline(here)
            else:
                for text in self.expand(word).split():
                    yield here._replace(text=text)

    def _split_inline(self, word: Part) -> Iterator[Part]:
        """Yield the words that an inline Python expression may produce."""
        # oelint-parser reads the last call that it finds and ignores the code around it, so give it single calls only.
        is_single_call = re.fullmatch(r"\$\{@\s*[\w.]+\([^()]*\)\s*\}", word.text)
        results = branches(word.text) if is_single_call else None
        contains = re.fullmatch(_CONTAINS, word.text)
        is_filter = ".filter(" in word.text
        if results is None or (is_filter and not contains):
            yield word._replace(text=UNKNOWN, certain=False)
            return
        is_true = False
        if contains:
            variable, wanted = contains.groups()
            is_true = set(wanted.split()) <= {each.text for each in self.words(variable) if each.certain}
            if is_filter:
                results = (wanted, "")
        if is_true:
            yield from self._split(word._replace(text=results[0]))
        else:
            yield from self._split(word._replace(text=" ".join(results), certain=False))

    @cached_property
    def _written_by_python(self) -> set[str]:
        """The prefixes of the names that Python code writes. An empty one means a computed name."""
        code = "\n".join(s.value for _, s in self._statements if s.kind == "function" or "${@" in s.value)
        split = {"PACKAGES", "FILES", "RDEPENDS"} if "do_split_packages" in code else set()
        return {*_WRITTEN_BY_PYTHON.findall(code), *split}


def _is_one_expression(word: str) -> bool:
    return word.startswith("${@") and len([piece for piece in split_inline(word) if piece]) == 1


def _unknown_like(text: str) -> str:
    """Return UNKNOWN, with a space on each side where the text has whitespace."""
    before = " " if text[:1].isspace() else ""
    after = " " if text[-1:].isspace() else ""
    return before + UNKNOWN + after


def _without_python(piece: str) -> str:
    """Replace inline Python with UNKNOWN, and keep the number of lines."""
    return UNKNOWN + "\\\n" * piece.count("\n") if piece.startswith("${@") else piece
