"""Override syntax, and operators that do not do what they seem to."""

from __future__ import annotations

import re
from collections.abc import Iterator

from layergen.bitbake.core_variables import (
    CORE_NAMES,
    IMAGE_LISTS,
    OPTION_LISTS,
    PER_IMAGE_TYPE,
    PER_PACKAGE,
    WORD_LISTS,
)
from layergen.bitbake.overrides import OPERATIONS, has_old_operator, split_name
from layergen.bitbake.recipe import Recipe
from layergen.bitbake.syntax import RECIPE_SUFFIXES, Statement
from layergen.bitbake.values import UNKNOWN
from layergen.bitbake.variables import Setting
from layergen.diagnostics import Location, Repair, Severity
from layergen.linter.model.compiler import TOOLS
from layergen.linter.model.recipe import RecipeModel
from layergen.linter.renaming import (
    convert_references,
    converted,
    has_one_reading,
    is_marked_override,
    is_package,
    reference,
    rename,
    rival,
)
from layergen.linter.rule import Context, Hit, rule
from layergen.linter.subjects import MetadataFile
from layergen.linter.uses import references_in

_COLON_REFERENCE = re.compile(r"\$\{(\w+(?::(?:[-\w.+]|\$\{\w+\})+)+)\}")
_COLON_IN_PYTHON = re.compile(r"""\bd\.\w+Var\(\s*f?['"](\w+):""")
_NO_DEPENDS_OF_THEIR_OWN = {"allarch", "useradd"}
"""Or only such as are appended with a space."""
_FIRST_BRANCH = re.compile(r"""^\$\{@bb\.utils\.contains\((?:\s*['"][^'"]*['"]\s*,){2}\s*['"]([^'"]*)['"][^}]*\}""")


def _misnamed(source: MetadataFile, statement: Statement, name: str, message: str, caveat: str = "") -> Hit:
    """`caveat` is the advice to give in place of a repair."""
    if other := rival(source, statement, name):
        caveat = f"line {other.line} sets {name} already: merge the two, or remove this one"
    return Hit(
        source.at(statement),
        message,
        caveat or f"write {name}",
        repair=None if caveat else rename(source, statement, name),
    )


def _named(source: MetadataFile) -> Iterator[Statement]:
    return (statement for statement in source.parsed.statements if statement.kind != "directive")


@rule("old-operator", MetadataFile, fix="write the operator and its overrides with colons", since="honister")
def old_operator(source: MetadataFile, context: Context) -> Iterator[Hit]:
    """A name holds _append, _prepend or _remove.

    From honister on BitBake stops at any such name, with "contains an operation using the old override
    syntax", even if the word is not meant as an operator.
    """
    for statement in _named(source):
        # Flags and weak defaults are stored by another route, which does not look at the name.
        if has_old_operator(statement.name) and not statement.flag and statement.operator != "??=":
            message, name = (
                f"{statement.name} has an operator in the old syntax",
                converted(statement.name, source.catalog),
            )
            if has_old_operator(name):
                yield Hit(source.at(statement), f"BitBake refuses the name {statement.name}", "choose another name")
            elif has_one_reading(source, statement, name):
                yield _misnamed(source, statement, name, message)
            else:
                caveat = "rename it, or, if an operator is meant, put a colon before it and before each override"
                yield _misnamed(source, statement, name, f"BitBake refuses the name {statement.name}", caveat)


@rule("old-override", MetadataFile, fix="write the override with a colon", since="honister")
def old_override(source: MetadataFile, context: Context) -> Iterator[Hit]:
    """An override is written with an underscore, and has no effect.

    From honister on, RDEPENDS_${PN} is just another variable that nothing reads. BitBake says nothing:
    the packagegroup is empty, or the recipe is skipped.
    """
    for statement in _named(source):
        if name := _meant_override(source, statement):
            certain = has_one_reading(source, statement, name)
            caveat = "" if certain else "put a colon before each override, here and wherever the name is read"
            yield _misnamed(source, statement, name, f"{statement.name} has no effect from honister on", caveat)
    yield from _old_references(source)
    # An include's rename must not leave its readers behind, even if only the include is linted.
    if source.path.suffix == ".inc" and any(_meant_override(source, statement) for statement in _named(source)):
        for relative in source.relatives:
            yield from _old_references(relative)


def _meant_override(source: MetadataFile, statement: Statement) -> str:
    """The name with colons, if the statement's is an override in the old syntax and not a name of its own."""
    old, name = statement.name, converted(statement.name, source.catalog)
    if name == old or has_old_operator(old) or statement.flag or statement.lines[0].startswith("def "):
        return ""
    meant, uses = split_name(name, colons=True), source.uses
    if meant.base in PER_PACKAGE and is_package(meant.overrides[0], source):
        other = rival(source, statement, name)
        return "" if other and old in other.value else name
    # Such as a function that is called, or a list that the file itself picks from by name.
    if old in uses.references or old in uses.spelt or meant.base in uses.prefixes:
        return ""
    if is_marked_override(meant.overrides[0]):
        return name
    if meant.base == "SRCREV":
        return ""  # Its suffix is the name of a source.
    is_known = meant.base in CORE_NAMES | PER_IMAGE_TYPE or meant.base in source.by_name
    return name if is_known or (statement.kind == "assignment" and meant.base[0].isupper()) else ""


def _old_references(source: MetadataFile) -> Iterator[Hit]:
    """Those to a package's variable that the file does not set itself. The others are converted with the name."""
    for statement in source.parsed.statements:
        for offset, line in enumerate(statement.lines):
            if line.lstrip().startswith("#"):
                continue
            for old in references_in(line):
                if old not in source.by_name and (hit := _old_reference(source, old, statement.line + offset)):
                    yield hit


def _old_reference(source: MetadataFile, old: str, line: int) -> Hit | None:
    meant = split_name(name := converted(old, source.catalog), colons=True)
    if name == old or meant.operation or meant.base not in PER_PACKAGE or not is_package(meant.overrides[0], source):
        return None
    setters = [(relative, statement) for relative in source.relatives for statement in relative.by_name.get(old, ())]
    if not all(_meant_override(*setter) for setter in setters):
        return None
    certain = all(has_one_reading(*setter, name) and not rival(*setter, name) for setter in setters)
    message = f"{reference(old)} reads a name in the old syntax"
    repair = convert_references(old, name) if certain else None
    return Hit(Location(source.path, line), message, f"write {reference(name)}", repair=repair)


@rule("colon-override", MetadataFile, fix="write the override with an underscore", until="gatesgarth")
def colon_override(source: MetadataFile, context: Context) -> Iterator[Hit]:
    """An override is written with a colon, which this release cannot parse.

    Colons came with honister. Late point releases of dunfell and hardknott take them too, but no
    PetaLinux up to 2021.2 does.
    """
    series = context.release.series
    if series.colon_syntax != "absent":
        return
    for statement in _named(source):
        if (name := statement.name.replace(":", "_")) != statement.name:
            yield _misnamed(source, statement, name, f"{series.name} cannot parse the colon in {statement.name}")
        for offset, line in enumerate(statement.lines):
            if not line.lstrip().startswith("#"):
                yield from _colon_reads(source, Location(source.path, statement.line + offset), line)


def _colon_reads(source: MetadataFile, place: Location, line: str) -> Iterator[Hit]:
    for old in _COLON_REFERENCE.findall(line):
        meant, new = split_name(old, colons=True), old.replace(":", "_")
        # The shell has colons of its own, as in ${FILES:-none}.
        per_package = meant.base in PER_PACKAGE and any(
            word[0] not in "-+" and is_package(word, source) for word in meant.overrides[:1]
        )
        assigned = source.by_name.get(old, [])
        if per_package or assigned:
            repair = None if any(rival(source, s, new) for s in assigned) else convert_references(old, new)
            yield Hit(
                place, f"{reference(old)} is not expanded before honister", f"write {reference(new)}", repair=repair
            )
    for base in PER_PACKAGE.intersection(_COLON_IN_PYTHON.findall(line)):
        yield Hit(place, f"Python names {base} with a colon, which is no override before honister")


def _add_space(setting: Setting) -> Repair:
    statement = setting.statement

    def repair(lines: list[str]) -> None:
        if setting.name.operation == "append":
            lines[statement.line - 1] = re.sub(r"""(["'])""", r"\1 ", lines[statement.line - 1], count=1)
        else:
            last = statement.line + len(statement.lines) - 2
            lines[last] = re.sub(r"""(["']\s*)$""", r" \1", lines[last], count=1)

    return repair


@rule("missing-space", MetadataFile, fix="put a space inside the quotes")
def missing_space(source: MetadataFile, context: Context) -> Iterator[Hit]:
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
        is_list = name.base in WORD_LISTS or name.base in OPTION_LISTS
        if not is_list or name.operation not in OPERATIONS[:2] or setting.statement.operator != "=":
            continue
        hit = _glued(setting, earlier.get(key))
        if hit and not _neighbour_has_space(setting, source, context):
            yield hit


def _neighbour_has_space(setting: Setting, source: MetadataFile, context: Context) -> bool:
    """By all that the recipe is made of, wherever and in whatever order that sets the variable."""
    includers = (
        [each.path for each in source.relatives if each.path.suffix == ".bb"] if source.path.suffix == ".inc" else []
    )
    recipes = [Recipe(path, context.search_path, colons=source.colons) for path in includers or [source.path]]
    models = (
        context.models.of(each) if each.path.suffix in RECIPE_SUFFIXES else RecipeModel(each, source.release)
        for each in recipes
    )
    return all(_meets_space(setting, model) for model in models)


def _meets_space(setting: Setting, model: RecipeModel) -> bool:
    name, is_append = setting.name, setting.name.operation == "append"
    package = model.values.expand(name.overrides[0]) if name.overrides and name.base in PER_PACKAGE else ""
    parts = [part for part in model.values.parts(name.base, package) if part.text]
    index = next((index for index, part in enumerate(parts) if part.location == setting.location), None)
    if index is None:
        return False
    if is_append and name.base == "DEPENDS" and "python3native" in model.recipe.inherits:
        return True  # That class appends a word with a space after it.
    for part in reversed(parts[:index]) if is_append else parts[index + 1 :]:
        # What is not known may be empty.
        text = "" if part.text == TOOLS.get(name.base) else model.values.expand(part.text).strip(UNKNOWN)
        if text and (has_space := text[-1 if is_append else 0].isspace()) | part.certain:
            return has_space
    return (
        _default_has_space(name.base, is_append, model) and model.recipe.path.suffix == ".bb" and model.recipe.complete
    )


def _default_has_space(variable: str, is_append: bool, model: RecipeModel) -> bool:
    """Or is empty, where the recipe itself gives the variable no value."""
    if variable == "PACKAGECONFIG":
        return True
    if is_append:
        # The base class ends its own dependencies with a space.
        return variable == "DEPENDS" and model.classes.keys() <= _NO_DEPENDS_OF_THEIR_OWN
    return variable.startswith("EXTRA_OE") or variable in ("CFLAGS", "CXXFLAGS")


def _glued(setting: Setting, neighbour: str | None) -> Hit | None:
    """`neighbour` is the value that it is added to, if the file has that."""
    name, value = setting.name, setting.statement.value
    if name.operation == "append" and (branch := _FIRST_BRANCH.match(value)):
        value = branch[1]
    ours, theirs = (0, -1) if name.operation == "append" else (-1, 0)
    if (
        not value
        or value[ours] in " \t$};"
        or (neighbour is not None and (not neighbour or neighbour[theirs].isspace()))
    ):
        return None
    # Within a recipe, other appends and classes may supply the space.
    is_certain = name.base in IMAGE_LISTS or (neighbour and name.base == "SRC_URI")
    severity: Severity = "error" if is_certain and value == setting.statement.value else "warning"
    message = f"'{value.split()[ours]}' will be glued to the {'last' if theirs else 'first'} word of {name.base}"
    # A piece such as -native or .gz may be meant to be glued.
    repair = _add_space(setting) if severity == "error" and value[ours].isalnum() else None
    return Hit(setting.location, message, severity=severity, repair=repair)
