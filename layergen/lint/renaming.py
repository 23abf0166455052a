"""Renaming a variable or a function to the other override syntax, and when that is not certain."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from layergen.bitbake.overrides import renamed, split_name
from layergen.bitbake.syntax import Statement
from layergen.catalog.boards import boards
from layergen.diagnostics import Repair
from layergen.lint.subjects import Source
from layergen.lint.variables import CORE_NAMES, PER_MACHINE, PER_PACKAGE
from layergen.project.layer import recipe_name

_CORE_OVERRIDES = re.compile(
    r"(?:pn|class|libc|task|virtclass|k2[46])-.+|forcevariable|aarch64|arm|armv\d\w*|x86|x86-64|microblaze"
    r"|qemu\w+|k2[46]|kria|petalinux|poky"
)


@cache
def _board_overrides() -> set[str]:
    return {name for board in boards() for name in (board.soc, *board.file.machines)}


def is_override(word: str) -> bool:
    return word in _board_overrides() or _CORE_OVERRIDES.fullmatch(word) is not None


def is_package(word: str, source: Source) -> bool:
    lists = (s.statement.value for s in source.settings if s.name.base in ("PACKAGES", "PACKAGE_BEFORE_PN"))
    return (
        re.search(r"\$\{[A-Z]", word) is not None
        or recipe_name(source.path) in word
        or any(word in value.split() for value in lists)
    )


def reference(name: str) -> str:
    return f"${{{name}}}"


def convert_references(old: str, new: str) -> Repair:
    def repair(lines: list[str]) -> None:
        lines[:] = [line.replace(reference(old), reference(new)) for line in lines]

    return repair


def rename(statement: Statement, name: str) -> Repair:
    def repair(lines: list[str]) -> None:
        lines[statement.line - 1] = renamed(lines[statement.line - 1], statement, name)
        convert_references(statement.name, name)(lines)

    return repair


def _uses(source: Source, name: str) -> Iterator[str]:
    """The texts in which the file adds a name as a task, calls it or reads it."""
    for statement in source.parsed.statements:
        # addtask takes a task's name with or without do_.
        word = f"(?:do_)?{re.escape(name.removeprefix('do_'))}" if statement.name == "addtask" else re.escape(name)
        text = re.sub(r"(?m)^\s*#.*", "", statement.value)
        if re.search(rf"(?<![\w:]){word}(?![-\w:])", text):
            yield text


def rival(source: Source, statement: Statement, name: str) -> Statement | None:
    """A statement that has the new name already, and that the renamed one would displace or repeat."""
    adds_up = split_name(name, colons=":" in name).operation
    others = (other for other in source.parsed.statements if other.name == name and other.flag == statement.flag)
    return next((other for other in others if not adds_up or other.value.split() == statement.value.split()), None)


def has_one_reading(source: Source, statement: Statement, name: str) -> bool:
    """Whether the underscores of an old name can only have meant the colons of this one."""
    meant = split_name(name, colons=True)
    overrides = meant.overrides
    if overrides and (meant.base in PER_MACHINE or (meant.base in PER_PACKAGE and is_package(overrides[0], source))):
        overrides = overrides[1:]
    if not all(is_override(word) or re.fullmatch(r"\$\{\w+\}", word) for word in overrides):
        return False
    uses = list(_uses(source, statement.name))
    if meant.operation:
        # An operation is no variable, so a name that the file uses was not meant as one.
        return not uses and (meant.base in CORE_NAMES or any(s.name == meant.base for s in source.parsed.statements))
    # A plain reference is converted along with the name. One that Python spells or puts together is not.
    built = re.compile(rf"(?<!\w){re.escape(meant.base)}_(?:['\"%{{]|\$\{{(?!B?PN\}}))")
    return not any(statement.name in text.replace(reference(statement.name), "") for text in uses) and not any(
        built.search(other.value.replace(reference(statement.name), "")) for other in source.parsed.statements
    )
