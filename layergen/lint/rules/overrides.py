"""Override syntax, and operators that do not do what they seem to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from layergen.bitbake.overrides import OPERATIONS, has_old_operator, renamed, split_name, to_colons
from layergen.bitbake.syntax import Statement
from layergen.bitbake.variables import Setting
from layergen.catalog.boards import boards
from layergen.diagnostics import Repair, Severity
from layergen.lint.rule import Context, Hit, rule
from layergen.lint.subjects import Source
from layergen.lint.variables import IMAGE_LISTS, PER_PACKAGE, WORD_LISTS

_CORE_OVERRIDES = re.compile(
    r"(?:pn|class|libc|task|virtclass|k2[46])-.+|forcevariable|aarch64|arm|armv\d\w*|x86|x86-64|microblaze"
    r"|qemu\w+|k2[46]|kria|petalinux|poky"
)


@cache
def _board_overrides() -> set[str]:
    return {name for board in boards() for name in (board.soc, *board.file.machines)}


def _rename(statement: Statement, name: str) -> Repair:
    def repair(lines: list[str]) -> None:
        lines[statement.line - 1] = renamed(lines[statement.line - 1], statement, name)

    return repair


def _named(source: Source) -> Iterator[Statement]:
    return (statement for statement in source.parsed.statements if statement.kind != "directive")


@rule("old-operator", Source, fix="write the operator and its overrides with colons", since="honister")
def old_operator(source: Source, context: Context) -> Iterator[Hit]:
    """A name holds _append, _prepend or _remove.

    From honister on BitBake stops at any such name, with "contains an operation using the old override
    syntax", even if the word is not meant as an operator.
    """
    for statement in _named(source):
        # Flags and weak defaults are stored by another route, which does not look at the name.
        if has_old_operator(statement.name) and not statement.flag and statement.operator != "??=":
            message, name = f"{statement.name} has an operator in the old syntax", to_colons(statement.name)
            if has_old_operator(name):
                yield Hit(source.at(statement), f"BitBake refuses the name {statement.name}", "choose another name")
            else:
                yield Hit(source.at(statement), message, f"write {name}", repair=_rename(statement, name))


@rule("old-override", Source, fix="write the override with a colon", since="honister")
def old_override(source: Source, context: Context) -> Iterator[Hit]:
    """An override is written with an underscore, and has no effect.

    From honister on, RDEPENDS_${PN} is just another variable that nothing reads. BitBake says nothing:
    the packagegroup is empty, or the recipe is skipped.
    """
    used = " ".join(statement.value for statement in source.parsed.statements)
    for statement in _named(source):
        name = to_colons(statement.name)
        if name == statement.name or has_old_operator(statement.name) or statement.flag:
            continue
        meant = split_name(name, colons=True)
        is_override = (
            meant.base in (*PER_PACKAGE, "COMPATIBLE_MACHINE", "COMPATIBLE_HOST")
            or meant.overrides[0] in _board_overrides()
            or _CORE_OVERRIDES.fullmatch(meant.overrides[0])
        )
        # Such as SRCREV_arm, or a list that the file itself picks from by name.
        is_a_name = meant.base == "SRCREV" or re.search(
            rf"{re.escape(meant.base)}_(?:['\"%{{$]|{re.escape(meant.overrides[0])})", used
        )
        if is_override and not is_a_name:
            message = f"{statement.name} has no effect from honister on"
            yield Hit(source.at(statement), message, f"write {name}", repair=_rename(statement, name))


@rule("colon-override", Source, fix="write the override with an underscore", until="hardknott")
def colon_override(source: Source, context: Context) -> Iterator[Hit]:
    """An override is written with a colon, which this release cannot parse.

    Colons came with honister. Late point releases of dunfell and hardknott take them too, but no
    PetaLinux up to 2021.2 does.
    """
    for statement in _named(source) if context.release.series.colon_syntax == "absent" else ():
        if (name := statement.name.replace(":", "_")) != statement.name:
            message = f"{context.release.series.name} cannot parse the colon in {statement.name}"
            yield Hit(source.at(statement), message, f"write {name}", repair=_rename(statement, name))


def _add_space(setting: Setting) -> Repair:
    statement = setting.statement

    def repair(lines: list[str]) -> None:
        if setting.name.operation == "append":
            lines[statement.line - 1] = re.sub(r"""(["'])""", r"\1 ", lines[statement.line - 1], count=1)
        else:
            last = statement.line + len(statement.lines) - 2
            lines[last] = re.sub(r"""(["']\s*)$""", r" \1", lines[last], count=1)

    return repair


@rule("missing-space", Source, fix="put a space inside the quotes")
def missing_space(source: Source, context: Context) -> Iterator[Hit]:
    """An append or a prepend to a list of words brings no space.

    Unlike +=, they add none. The word is glued to its neighbour, and the build ends with "Nothing
    RPROVIDES" for a name that nobody wrote. It is a warning where the neighbour cannot be seen.
    """
    earlier: dict[tuple[str, tuple[str, ...]], str] = {}
    for setting in source.settings:
        name, value = setting.name, setting.statement.value
        key = (name.base, name.overrides[:1] if name.base in PER_PACKAGE else ())
        if name.operation not in OPERATIONS:
            earlier[key] = value
        if name.base not in WORD_LISTS or name.operation not in OPERATIONS[:2] or setting.statement.operator != "=":
            continue
        ours, theirs = (0, -1) if name.operation == "append" else (-1, 0)
        neighbour = earlier.get(key)
        if not value or value[ours] in " \t$};" or (neighbour is not None and not neighbour[theirs:][:1].strip()):
            continue
        # Within a recipe, other appends and classes may supply the space.
        severity: Severity = (
            "error" if name.base in IMAGE_LISTS or (neighbour and name.base == "SRC_URI") else "warning"
        )
        word = value.split()[ours]
        message = f"'{word}' will be glued to the {'last' if theirs else 'first'} word of {name.base}"
        yield Hit(setting.location, message, severity=severity, repair=_add_space(setting))
