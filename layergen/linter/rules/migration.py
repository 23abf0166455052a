"""Names, values and operators that a newer series no longer accepts. catalog/migration.yaml lists them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from layergen.bitbake.syntax import Statement
from layergen.catalog.migration import Rewrite, migration_to, rewrites_within
from layergen.diagnostics import Edit, Finding, Location, Rule
from layergen.formats.patterns import lazy_pattern
from layergen.linter.check import lint_check
from layergen.linter.context import Context
from layergen.linter.edits import delete, replace_in_line
from layergen.linter.subjects import MetadataFile

# A layer for several series can choose a value by one of these.
_SERIES_TEST = lazy_pattern(r"LAYERSERIES_CORENAMES|DISTRO_CODENAME|DISTRO_VERSION")
_OPERATOR = lazy_pattern(r"""(\s*)(:=|\?\?=|\?=|\+=|=\+|=\.|\.=|=)(\s*)(?=['"\\])""")

RENAMED_VARIABLE = Rule(
    "renamed-variable",
    "A variable was renamed or removed in this release.",
    "use the new name",
    since="kirkstone",
    explanation='BitBake stops with "Variable NAME has been renamed", or says that it is obsolete.',
)


@lint_check(RENAMED_VARIABLE, MetadataFile)
def renamed_variable(source: MetadataFile, context: Context) -> Iterator[Finding]:
    renamed = migration_to(context.release).variables
    for statement in source.parsed.statements:
        old = statement.name.partition(":")[0]
        if statement.kind != "assignment" or old not in renamed:
            continue
        new, place = renamed[old], statement.location(source.path)
        message = f"{context.release.series.name} rejects the variable {old}"
        if " " in new:
            yield RENAMED_VARIABLE.at(place, message, new)
        elif other := _overwritten(source, statement, old, renamed):
            yield RENAMED_VARIABLE.at(place, message, f"line {other.line} also sets {new}: merge the two")
        else:
            edits = replace_in_line(statement.line, statement.lines[0], old, new)[:1] + _rename_uses(source, old, new)
            yield RENAMED_VARIABLE.at(place, message, f"write {new}", edits=edits)


def _overwritten(source: MetadataFile, statement: Statement, old: str, renamed: dict[str, str]) -> Statement | None:
    """Return a statement for another variable that would become the same one, if either replaces the value."""
    for other in source.parsed.statements:
        base = other.name.partition(":")[0]
        is_same = base != old and renamed.get(base, base) == renamed[old] and other.flag == statement.flag
        adds = all(each.operator in ("+=", "=+") or ":" in each.name for each in (statement, other))
        if other.kind == "assignment" and is_same and not adds:
            return other
    return None


def _rename_uses(source: MetadataFile, old: str, new: str) -> tuple[Edit, ...]:
    use = re.compile(rf"""(?:(?<=\$\{{)|(?<=["'])){re.escape(old)}(?=[}}"'])""")
    lines = (each for statement in source.parsed.statements for each in statement.code_lines())
    return tuple(Edit.in_line(number, *found.span(), new) for number, line in lines for found in use.finditer(line))


OBSOLETE_VALUE = Rule(
    "obsolete-value",
    "A provider, a package, a class, a command or a setting has another form in this release.",
    "write it as the release's migration guide says",
    since="kirkstone",
    explanation="""
    For example, virtual/${TARGET_PREFIX}gcc is virtual/cross-cc from walnascar. This is a warning if the old form
    does not stop the build.
    """,
)


@lint_check(OBSOLETE_VALUE, MetadataFile)
def obsolete_value(source: MetadataFile, context: Context) -> Iterator[Finding]:
    release, migration = context.release, migration_to(context.release)
    for statement in source.parsed.statements:
        name = statement.name.partition(":")[0] if statement.kind == "assignment" else statement.kind
        rewrites = rewrites_within(name, release)
        if migration.any_rewrite.search(statement.value) or "virtual/" in name:
            rewrites = [*rewrites, *(each for each in migration.rewrites if each.within in (".*", statement.kind))]
        if rewrites and not _SERIES_TEST.search(statement.value):
            for rewrite in rewrites:
                yield from _rewritten(rewrite, statement, source, context)


def _rewritten(rewrite: Rewrite, statement: Statement, source: MetadataFile, context: Context) -> Iterator[Finding]:
    for number, line in statement.code_lines():
        for found in rewrite.matches(line):
            old, new = found[0], found.expand(rewrite.write)
            if _is_intended(old, rewrite, statement, source, context):
                continue
            place = Location(source.path, number, column=found.start() + 1)
            message, hint = f"{old} is obsolete from {rewrite.since}", f"write {new}" if new else "remove it"
            edits: tuple[Edit, ...] = ()
            if rewrite.advice:
                hint = rewrite.advice
            elif not new and old == line:
                edits = delete(source.path, statement)
            else:
                edits = (Edit.in_line(number, *(found.span() if new else _with_one_space(found)), new),)
            yield OBSOLETE_VALUE.at(place, message, hint, severity=rewrite.severity, edits=edits)


def _is_intended(old: str, rewrite: Rewrite, statement: Statement, source: MetadataFile, context: Context) -> bool:
    """A layer may keep its own copy of a class or a recipe. Removing a word that is gone does no harm."""
    if ":remove" in statement.name and (rewrite.advice or rewrite.severity == "error"):
        return True
    names = context.visible_names
    if old in names.classes or old.removesuffix("-native").removeprefix("nativesdk-") in names.recipes:
        return True
    return bool(rewrite.unless and re.search(rewrite.unless, "".join(source.lines)))


def _with_one_space(word: re.Match[str]) -> tuple[int, int]:
    """Return the span of a word to delete, with the space after it. The space that starts an :append must stay."""
    start, end = word.span()
    return (start, end + 1) if word.string[end : end + 1] == " " else (start, end)


# BitBake: feeder in lib/bb/parse/parse_py/ConfHandler.py.
ASSIGNMENT_SPACE = Rule(
    "assignment-space",
    "An assignment has no space before or after its operator.",
    "put a space on each side of the operator",
    severity="warning",
    since="whinlatter",
    explanation='BitBake warns about "a lack of whitespace around the assignment" each time it parses the file.',
)


@lint_check(ASSIGNMENT_SPACE, MetadataFile)
def assignment_space(source: MetadataFile, context: Context) -> Iterator[Finding]:
    for statement in source.parsed.statements:
        operator = _operator_of(statement)
        if operator and not (operator[1] and operator[3]):
            sides = [(operator[1], operator.start(2)), (operator[3], operator.end(2))]
            edits = tuple(Edit.in_line(statement.line, at, at, " ") for space, at in sides if not space)
            message = f"BitBake warns about the missing space next to {statement.operator}"
            yield ASSIGNMENT_SPACE.at(statement.location(source.path), message, edits=edits)


def _operator_of(statement: Statement) -> re.Match[str] | None:
    found = _OPERATOR.search(statement.lines[0]) if statement.kind == "assignment" else None
    return found if found and found[2] == statement.operator else None


# BitBake: DataNode.eval in lib/bb/parse/ast.py.
COMBINED_OPERATOR = Rule(
    "combined-operator",
    ":append, :prepend or :remove is combined with an operator such as +=.",
    "use =, and put the separating space inside the quotes",
    severity="warning",
    since="kirkstone",
    explanation='BitBake warns that this "is not a recommended operator combination".',
)


@lint_check(COMBINED_OPERATOR, MetadataFile)
def combined_operator(source: MetadataFile, context: Context) -> Iterator[Finding]:
    for setting in source.settings:
        statement = setting.statement
        is_combined = setting.name.operation and statement.operator in ("+=", "=+", ".=", "=.", "?=")
        if not (is_combined and ":" in statement.name and (operator := _operator_of(statement))):
            continue
        edits = [Edit.in_line(statement.line, *operator.span(2), "=")]
        # += puts a space before the value, and =+ one after it.
        if setting.name.operation != "remove" and statement.operator == "+=" and not statement.value[:1].isspace():
            edits.append(Edit.in_line(statement.line, operator.end() + 1, operator.end() + 1, " "))
        elif setting.name.operation != "remove" and statement.operator == "=+" and not statement.value[-1:].isspace():
            end = len(statement.lines[-1]) - 1
            edits.append(Edit.in_line(statement.line + len(statement.lines) - 1, end, end, " "))
        is_plain = statement.lines[0][operator.end()] != "\\"
        message = f"BitBake warns about {statement.operator} after :{setting.name.operation}"
        yield COMBINED_OPERATOR.at(setting.location, message, edits=tuple(edits) if is_plain else ())
