"""Parse the output of `bitbake -e`: the final value of each variable, and the statements that produced it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from layergen.diagnostics import Location
from layergen.formats.patterns import lazy_pattern

# The formats are those of emit_var in BitBake's data.py, and of VariableHistory.emit in its data_smart.py.
_HEADING = lazy_pattern(r"# \$(\S+)(?: \[\d+ operations\])?")
_OPERATION = lazy_pattern(r"#   (\S+) (\S+):(\d+)( \[.*\])?")
_OPERAND = lazy_pattern(r'#     "(.*?)"?')
_FLAG = lazy_pattern(r'#     \[(\S+?)\] "?(.*?)"?')
_UNEXPANDED = lazy_pattern(r'#   "(.*)"')
_ASSIGNMENT = lazy_pattern(r'(?:export )?([^\s#="]+)="(.*)')
_SHELL_FUNCTION = lazy_pattern(r"(\S+)\(\) \{")


@dataclass
class Operation:
    kind: str
    """The operation as BitBake prints it, such as `set`, `:remove` or `override[k26]:set`."""
    location: Location
    is_python: bool
    value: str = ""


@dataclass
class Environment:
    values: dict[str, str] = field(default_factory=dict)
    history: dict[str, list[Operation]] = field(default_factory=dict)
    flags: dict[str, set[str]] = field(default_factory=dict)
    """The names of each variable's flags."""
    flag_history: dict[tuple[str, str], list[Operation]] = field(default_factory=dict)
    """By variable and flag."""
    shell_functions: set[str] = field(default_factory=set)
    shell_code: list[str] = field(default_factory=list)
    """The lines of all shell functions, expanded."""

    def get(self, name: str) -> str:
        return self.values.get(name, "")

    def words(self, name: str) -> list[str]:
        return self.get(name).split()

    def includes(self, file_name: str) -> bool:
        """Whether BitBake read a class or an include file of this name."""
        return any(path.endswith(f"/{file_name}") for path in self.words("BBINCLUDED"))


def read_environment(output: Iterable[str]) -> Environment:
    environment, name, unexpanded = Environment(), "", ""
    lines = (line.rstrip("\n") for line in output)
    for line in lines:
        if heading := _HEADING.fullmatch(line):
            name, unexpanded = heading[1], ""
        elif operation := _OPERATION.fullmatch(line):
            kind, path, number, caller = operation.groups()
            detail = next(lines, "")
            if flag := _FLAG.fullmatch(detail):
                environment.flags.setdefault(name, set()).add(flag[1])
                entry = Operation(kind, Location(Path(path), int(number)), bool(caller), flag[2])
                environment.flag_history.setdefault((name, flag[1]), []).append(entry)
            elif operand := _OPERAND.fullmatch(detail):
                unexpanded = operand[1]
                entry = Operation(kind, Location(Path(path), int(number)), bool(caller), operand[1])
                environment.history.setdefault(name, []).append(entry)
        elif final := _UNEXPANDED.fullmatch(line):
            unexpanded = final[1]
        elif line == f"unset {name}":
            # BitBake unexports MACHINE and DISTRO, so their values appear only in the comment.
            environment.values[name] = unexpanded
        elif function := _SHELL_FUNCTION.fullmatch(line):
            environment.shell_functions.add(function[1])
            environment.shell_code += takewhile(lambda line: line != "}", lines)
        elif not environment.shell_functions and (assignment := _ASSIGNMENT.fullmatch(line)):
            # All variables precede the functions. A later line that looks like one belongs to a function's body.
            environment.values[assignment[1]] = _value(assignment[2], lines)
    return environment


def _value(first: str, following: Iterator[str]) -> str:
    parts = [first]
    while parts[-1].endswith(" \\"):
        parts[-1] = parts[-1].removesuffix(" \\")
        parts.append(next(following, ""))
    return re.sub(r'\\([$"])', r"\1", "\n".join(parts).removesuffix('"'))
