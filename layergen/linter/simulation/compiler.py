"""A C or C++ compiler command in a recipe's task."""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass

from layergen.bitbake.evaluator import UNKNOWN
from layergen.bitbake.shell import Command
from layergen.formats.patterns import lazy_pattern

TOOLS = {
    "CC": "@CC ${TARGET_CC_ARCH}",
    "CXX": "@CXX ${TARGET_CC_ARCH}",
    "CCLD": "@CC ${TARGET_CC_ARCH}",
    "LDFLAGS": "${TARGET_LDFLAGS}",
    "TARGET_LDFLAGS": "@LDFLAGS",
    "TARGET_CC_ARCH": "",
    **{name: f"@{name}" for name in ("CFLAGS", "CXXFLAGS", "CPPFLAGS", "AR", "STRIP", "BUILD_CC", "BUILD_CXX")},
}
"""Each tool expands to a marker, so that it can be recognized in a command."""
_CROSS = lazy_pattern(r"@CC|@CXX|[-\w]+-linux(?:-gnu\w*)?-g(?:cc|\+\+)")
_HOST = lazy_pattern(r"@BUILD_CC|@BUILD_CXX|(?:/usr/bin/)?(?:g?cc|[gc]\+\+)")
_INPUT = lazy_pattern(r"[^-@].*\.(?:[coS]|cc|cpp|cxx)")
_OPTIONS_WITH_ARGUMENT = ("-o", "-include", "-MF", "-MT")


@dataclass(frozen=True)
class Compilation:
    command: Command

    @classmethod
    def of(cls, command: Command) -> Compilation | None:
        return cls(command) if _CROSS.fullmatch(command.program) or _HOST.fullmatch(command.program) else None

    @property
    def words(self) -> tuple[str, ...]:
        return self.command.words

    @property
    def is_known(self) -> bool:
        return not any(word.startswith(UNKNOWN) for word in self.words)

    @property
    def is_for_host(self) -> bool:
        return _HOST.fullmatch(self.command.program) is not None

    @property
    def links(self) -> bool:
        return {"-c", "-E", "-S", "-r"}.isdisjoint(self.words)

    @property
    def output(self) -> str:
        for before, word in itertools.pairwise(self.words):
            if before == "-o":
                return word
        return ""

    @property
    def libraries(self) -> list[str]:
        """The -l options."""
        return [word for word in self.words if re.fullmatch(r"-l[-\w.+]+", word)]

    @property
    def inputs(self) -> list[str]:
        pairs = itertools.pairwise(self.words)
        return [word for before, word in pairs if before not in _OPTIONS_WITH_ARGUMENT and _INPUT.fullmatch(word)]
