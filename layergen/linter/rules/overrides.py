"""Overrides that are written in the syntax of another release."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from layergen.bitbake.core_variables import CORE_NAMES, PER_IMAGE_TYPE, PER_PACKAGE
from layergen.bitbake.overrides import has_old_operator, split_name
from layergen.bitbake.syntax import Statement
from layergen.diagnostics import Finding, Location, Rule
from layergen.formats.patterns import lazy_pattern
from layergen.linter.check import lint_check
from layergen.linter.context import Context
from layergen.linter.renaming import (
    conflicting_statement,
    converted,
    is_package,
    is_prefixed_override,
    is_unambiguous,
    reference,
    rename,
    rename_references,
)
from layergen.linter.subjects import MetadataFile
from layergen.linter.uses import references_in

_COLON_REFERENCE = lazy_pattern(r"\$\{(\w+(?::(?:[-\w.+]|\$\{\w+\})+)+)\}")
_COLON_IN_PYTHON = lazy_pattern(r"""\bd\.\w+Var\(\s*f?['"](\w+):""")


def _with_rename(finding: Finding, source: MetadataFile, statement: Statement, name: str) -> Finding:
    """Add the automatic fix, unless the finding has a hint because the new name is uncertain."""
    if other := conflicting_statement(source, statement, name):
        return replace(finding, hint=f"line {other.line} already sets {name}: merge the two, or remove this one")
    if finding.hint:
        return finding
    return replace(finding, hint=f"write {name}", edits=rename(source, statement, name))


def _definitions(source: MetadataFile) -> Iterator[Statement]:
    return (statement for statement in source.parsed.statements if statement.kind != "directive")


def _reference_location(source: MetadataFile, number: int, line: str, name: str) -> Location:
    return Location(source.path, number, column=line.index(reference(name)) + 1)


# BitBake: setVar in lib/bb/data_smart.py.
OLD_OPERATOR = Rule(
    "old-operator",
    "A name contains _append, _prepend or _remove.",
    "write the operator and its overrides with colons",
    since="honister",
    explanation="""
    From honister, BitBake stops with "contains an operation using the old override syntax", even if the
    word is not intended as an operator.
    """,
)


@lint_check(OLD_OPERATOR, MetadataFile)
def old_operator(source: MetadataFile, context: Context) -> Iterator[Finding]:
    for statement in _definitions(source):
        # BitBake stores flags and weak defaults with setVarFlag, which does not check the name.
        if not has_old_operator(statement.name) or statement.flag or statement.operator == "??=":
            continue
        name, place = converted(statement.name, source.catalog), statement.location(source.path)
        rejected = f"BitBake rejects the name {statement.name}"
        if has_old_operator(name):
            yield OLD_OPERATOR.at(place, rejected, "choose another name")
        elif is_unambiguous(source, statement, name):
            finding = OLD_OPERATOR.at(place, f"{statement.name} has an operator in the old syntax")
            yield _with_rename(finding, source, statement, name)
        else:
            hint = "rename it; if you mean an operator, put a colon before the operator and before each override"
            yield _with_rename(OLD_OPERATOR.at(place, rejected, hint), source, statement, name)


OLD_OVERRIDE = Rule(
    "old-override",
    "An override is written with an underscore, so it has no effect.",
    "write the override with a colon",
    since="honister",
    explanation="""
    From honister, RDEPENDS_${PN} is an ordinary variable that nothing reads. BitBake gives no warning,
    and the result is, for example, an empty packagegroup or a skipped recipe.
    """,
)


@lint_check(OLD_OVERRIDE, MetadataFile)
def old_override(source: MetadataFile, context: Context) -> Iterator[Finding]:
    has_old_names = False
    for statement in _definitions(source):
        if name := _intended_name(source, statement):
            has_old_names = True
            hint = ""
            if not is_unambiguous(source, statement, name):
                hint = "put a colon before each override, here and wherever the variable is used"
            message = f"{statement.name} has no effect in honister and later"
            yield _with_rename(OLD_OVERRIDE.at(statement.location(source.path), message, hint), source, statement, name)
    yield from _old_references(source)
    # Renaming a variable in an include must also update its users, even if only the include is linted.
    if source.path.suffix == ".inc" and has_old_names:
        for relative in source.relatives:
            yield from _old_references(relative)


def _intended_name(source: MetadataFile, statement: Statement) -> str:
    """Return the name with colons, or nothing if the underscores are a part of an ordinary name."""
    old, name = statement.name, converted(statement.name, source.catalog)
    if name == old or has_old_operator(old) or statement.flag or statement.lines[0].startswith("def "):
        return ""
    intended, uses = split_name(name, colons=True), source.uses
    if intended.base in PER_PACKAGE and is_package(intended.overrides[0], source):
        other = conflicting_statement(source, statement, name)
        return "" if other and old in other.value else name
    # For example, a function that is called, or a list that the file selects by name.
    if old in uses.references or old in uses.words or intended.base in uses.prefixes:
        return ""
    if is_prefixed_override(intended.overrides[0]):
        return name
    if intended.base == "SRCREV":
        return ""  # Its suffix is the name of a source.
    is_known = intended.base in CORE_NAMES | PER_IMAGE_TYPE or intended.base in source.by_name
    return name if is_known or (statement.kind == "assignment" and intended.base[0].isupper()) else ""


def _old_references(source: MetadataFile) -> Iterator[Finding]:
    """Check references to package variables that the file does not set. `rename` converts the others."""
    for statement in source.parsed.statements:
        for number, line in statement.code_lines():
            for old in references_in(line):
                if old not in source.by_name:
                    yield from _old_reference(source, old, number, line)


def _old_reference(source: MetadataFile, old: str, number: int, line: str) -> Iterator[Finding]:
    name = converted(old, source.catalog)
    intended = split_name(name, colons=True)
    if name == old or intended.operation or intended.base not in PER_PACKAGE:
        return
    if not is_package(intended.overrides[0], source):
        return
    is_certain = True
    for relative in source.relatives:
        for setter in relative.by_name.get(old, ()):
            if not _intended_name(relative, setter):
                return
            is_certain &= is_unambiguous(relative, setter, name) and not conflicting_statement(relative, setter, name)
    message, hint = f"{reference(old)} uses the old override syntax", f"write {reference(name)}"
    edits = rename_references(number, line, old, name) if is_certain else ()
    yield OLD_OVERRIDE.at(_reference_location(source, number, line, old), message, hint, edits=edits)


COLON_OVERRIDE = Rule(
    "colon-override",
    "An override is written with a colon, which this release cannot parse.",
    "write the override with an underscore",
    until="gatesgarth",
    explanation="""
    The colon syntax was introduced in honister. Late point releases of dunfell and hardknott also accept
    it, but PetaLinux 2021.2 and earlier do not.
    """,
)


@lint_check(COLON_OVERRIDE, MetadataFile)
def colon_override(source: MetadataFile, context: Context) -> Iterator[Finding]:
    series = context.release.series
    if series.colon_syntax != "absent":
        return
    for statement in _definitions(source):
        if ":" in statement.name:
            message = f"{series.name} cannot parse the colon in {statement.name}"
            finding = COLON_OVERRIDE.at(statement.location(source.path), message)
            yield _with_rename(finding, source, statement, statement.name.replace(":", "_"))
        for number, line in statement.code_lines():
            yield from _colon_references(source, number, line)


def _colon_references(source: MetadataFile, number: int, line: str) -> Iterator[Finding]:
    for old in _COLON_REFERENCE.findall(line):
        new, setters = old.replace(":", "_"), source.by_name.get(old, [])
        if setters or _is_package_variable(old, source):
            has_conflict = any(conflicting_statement(source, setter, new) for setter in setters)
            edits = () if has_conflict else rename_references(number, line, old, new)
            message, hint = f"{reference(old)} is not expanded before honister", f"write {reference(new)}"
            yield COLON_OVERRIDE.at(_reference_location(source, number, line, old), message, hint, edits=edits)
    for variable in PER_PACKAGE.intersection(_COLON_IN_PYTHON.findall(line)):
        message = f"this Python code uses {variable} with a colon, which is not an override before honister"
        yield COLON_OVERRIDE.at(Location(source.path, number), message)


def _is_package_variable(name: str, source: MetadataFile) -> bool:
    parsed = split_name(name, colons=True)
    if parsed.base not in PER_PACKAGE or not parsed.overrides:
        return False
    # The shell also uses colons, as in ${FILES:-none}.
    return parsed.overrides[0][0] not in "-+" and is_package(parsed.overrides[0], source)
