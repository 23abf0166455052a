"""Override syntax: `RDEPENDS:${PN}:append` since honister, and `RDEPENDS_${PN}_append` before it."""

import re
from functools import lru_cache
from typing import NamedTuple

from layergen.bitbake.syntax import Statement, parse
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import split_lines

OLD_OPERATOR = lazy_pattern(r"_(?:append|prepend|remove)(?=$|[_:])")
OPERATIONS = ("append", "prepend", "remove")

# In these variables the suffix is part of the name, in both syntaxes.
_SUFFIXED = lazy_pattern(
    r"(?:PREFERRED_(?:R?PROVIDER|VERSION)|REQUIRED_VERSION|BBFILE_(?:PATTERN(?:_IGNORE_EMPTY)?|PRIORITY)"
    r"|LAYER(?:DEPENDS|RECOMMENDS|VERSION|SERIES_COMPAT)|VIRTUAL-RUNTIME|FEATURE_PACKAGES)_"
)
_FUNCTION = r"pkg_(?:pre|post)(?:inst|rm)(?:_ontarget)?"
_VARIABLE = lazy_pattern(rf"{_FUNCTION}|[A-Z0-9${{}}]+(?:_[A-Z0-9][A-Z0-9${{}}]*)*(?=_[a-z$]|$)")
_OPERATION = lazy_pattern(rf"_({'|'.join(OPERATIONS)})(?=$|[_:])")
# An underscore that is part of an override's own name.
_INNER_UNDERSCORE = r"\$\{[^}]*\}|x86_64"


class VariableName(NamedTuple):
    """The parts of a variable's or a function's name."""

    base: str
    operation: str = ""
    overrides: tuple[str, ...] = ()


@lru_cache(maxsize=4096)
def split_name(name: str, *, colons: bool) -> VariableName:
    """Split a name as BitBake does. `colons` says whether the release uses the colon syntax."""
    base, *parts = re.split(r":(?![^{]*\})", name if colons else to_colons(name))
    operation = next((part for part in parts if part in OPERATIONS), "")
    return VariableName(base, operation, tuple(part for part in parts if part != operation))


def has_old_operator(name: str) -> bool:
    """Since honister, BitBake rejects such a name, even if the word is not an operator (data_smart.py)."""
    return any(f"_{operation}" in name for operation in OPERATIONS)


def to_colons(name: str) -> str:
    """Convert a name from the old syntax. This relies on variables being upper case, and overrides not."""
    variable = None if _SUFFIXED.match(name) else _VARIABLE.match(name.partition(":")[0])
    operation = _OPERATION.search(name)
    if variable and not name.startswith("_", variable.end()):
        variable = None  # It has colons already, and any later underscore is part of a package's name.
    ends = []
    if variable:
        ends.append(variable.end())
    if operation and operation.start():
        ends.append(operation.start())
    if not ends:
        return name
    head, tail = name[: min(ends)], name[min(ends) :]
    return head + re.sub(rf"{_INNER_UNDERSCORE}|_", lambda part: ":" if part[0] == "_" else part[0], tail)


def renamed(line: str, statement: Statement, name: str) -> str:
    """Return the first line of a statement with the statement's name replaced."""
    return line.replace(statement.name, name, 1)


def with_underscores(text: str) -> str:
    """Convert metadata from the colon syntax to the old one."""
    lines = split_lines(text)
    for statement in parse(text).statements:
        first = statement.line - 1
        lines[first] = renamed(lines[first], statement, statement.name.replace(":", "_"))
    return "".join(lines)
