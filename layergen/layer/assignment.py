"""Assignments of the conf fragment. They are kept as data until the fragment is written."""

from typing import NamedTuple

from layergen.bitbake.core_variables import PER_PACKAGE
from layergen.bitbake.overrides import VariableName, split_name
from layergen.bitbake.quoting import quoted
from layergen.bitbake.variables import split_words
from layergen.formats.patterns import lazy_pattern

# These need no override: they select the machine and distro files, or those files only set defaults for them.
# A variable flag cannot have an override.
_NEEDS_NO_OVERRIDE = lazy_pattern(r"(?:SDK)?MACHINE$|DISTRO$|BOARD(?:_VARIANT)?$|PREFERRED_|.*\[")
_COLON_LISTS = lazy_pattern(r"\w*OVERRIDES|(?:BB|FILES|WKS_SEARCH_)?PATH|FILESEXTRAPATHS")


class Assignment(NamedTuple):
    name: str
    """The full name with its operation and overrides, in colon syntax."""
    value: str
    operator: str = "="

    @property
    def parts(self) -> VariableName:
        return split_name(self.name, colons=True)

    def __str__(self) -> str:
        return f"{self.name} {self.operator} {quoted(self.value)}"


def forced(name: str, value: str) -> Assignment:
    """Return an assignment that wins over the machine and distro files, which BitBake reads after the fragment."""
    is_plain = _NEEDS_NO_OVERRIDE.match(name) or name.endswith(":forcevariable")
    return Assignment(name if is_plain else f"{name}:forcevariable", value)


def separator_of(variable: str) -> str:
    return ":" if _COLON_LISTS.fullmatch(variable) else " "


def operation(name: str, kind: str, value: str) -> Assignment:
    """Return an `append` or a `remove`. BitBake adds no separator for :append, so the value starts with one."""
    parts = split_name(name, colons=True)
    separator = separator_of(parts.base)
    if kind == "append" and separator == ":":
        value = _joined_by_colons(value)
    value = value.strip().lstrip(separator)
    if kind == "append":
        value = separator + value
    # In RDEPENDS:PACKAGE, the package is part of the variable's name. After the operation it would never match.
    has_package = parts.base in PER_PACKAGE and parts.overrides and not parts.overrides[0].startswith(("pn-", "class-"))
    position = 1 if has_package else 0
    return Assignment(":".join([parts.base, *parts.overrides[:position], kind, *parts.overrides[position:]]), value)


def _joined_by_colons(value: str) -> str:
    joined = ":".join(word.strip(":") for word in split_words(value))
    return f"{joined}:" if value.rstrip().endswith(":") else joined
