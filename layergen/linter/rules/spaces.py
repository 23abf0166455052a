"""Appends and prepends that do not add a separating space."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from layergen.bitbake.core_variables import IMAGE_LISTS, OPTION_LISTS, PER_PACKAGE, WORD_LISTS
from layergen.bitbake.evaluator import UNKNOWN, Part
from layergen.bitbake.overrides import OPERATIONS
from layergen.bitbake.recipe import Recipe
from layergen.bitbake.syntax import RECIPE_SUFFIXES
from layergen.bitbake.variables import Setting
from layergen.diagnostics import Edit, Finding, Rule
from layergen.formats.patterns import lazy_pattern
from layergen.linter.check import lint_check
from layergen.linter.context import Context
from layergen.linter.subjects import MetadataFile

if TYPE_CHECKING:
    from layergen.linter.simulation.recipe import Simulation

# These classes add nothing to DEPENDS, or only with a space.
_KEEP_DEPENDS_SPACED = {"allarch", "useradd"}
# OE-Core: these classes append " ${PACKAGECONFIG_CONFARGS}" to the variable.
_APPEND_OPTIONS = {
    "EXTRA_OECMAKE": ("cmake",),
    "EXTRA_OECONF": ("autotools", "autotools-brokensep"),
    "EXTRA_OEMESON": ("meson",),
}
_FIRST_BRANCH = lazy_pattern(r"""^\$\{@bb\.utils\.contains\((?:\s*['"][^'"]*['"]\s*,){2}\s*['"]([^'"]*)['"][^}]*\}""")

# BitBake: getVarFlag in lib/bb/data_smart.py concatenates the values.
MISSING_SPACE = Rule(
    "missing-space",
    "An append or prepend to a list of words has no separating space.",
    "put a space inside the quotes",
    explanation="""
    Unlike +=, :append and :prepend do not add a space. Two words are joined, and the build stops with
    "Nothing RPROVIDES" for the joined name. This is a warning if the adjacent value is unknown.
    """,
)


@lint_check(MISSING_SPACE, MetadataFile)
def missing_space(source: MetadataFile, context: Context) -> Iterator[Finding]:
    earlier_values: dict[tuple[str, tuple[str, ...]], str] = {}
    for setting in source.settings:
        name = setting.name
        key = (name.base, name.overrides[:1] if name.base in PER_PACKAGE else ())
        if name.operation not in OPERATIONS:
            earlier_values[key] = setting.statement.value
        is_list = name.base in WORD_LISTS or name.base in OPTION_LISTS
        if not is_list or name.operation not in ("append", "prepend") or setting.statement.operator != "=":
            continue
        finding = _joined_words(setting, earlier_values.get(key), source)
        if finding and not all(_has_adjacent_space(setting, each) for each in _simulations(source, context)):
            yield finding


def _joined_words(setting: Setting, adjacent: str | None, source: MetadataFile) -> Finding | None:
    """`adjacent` is the value that the setting adds to, if the same file sets it."""
    name, value = setting.name, setting.statement.value
    is_append = name.operation == "append"
    if is_append and (branch := _FIRST_BRANCH.match(value)):
        value = branch[1]
    our_end, their_end = (0, -1) if is_append else (-1, 0)
    if not value or value[our_end] in " \t$};":
        return None
    if adjacent is not None and (not adjacent or adjacent[their_end].isspace()):
        return None
    message = f"'{value.split()[our_end]}' will be joined to the {'last' if is_append else 'first'} word of {name.base}"
    # In a recipe, other appends and classes may supply the space. The user's configuration applies to every image.
    is_certain = (
        name.base in (*IMAGE_LISTS, "SRC_URI") if adjacent else name.base in IMAGE_LISTS and source.is_user_conf
    )
    if not is_certain or value != setting.statement.value:
        if adjacent is None:
            message += ", unless that value is empty or has a space there"
        return MISSING_SPACE.at(setting.location, message, severity="warning")
    # A suffix such as -native or .gz may be joined on purpose.
    edits = _add_space(setting) if value[our_end].isalnum() else ()
    return MISSING_SPACE.at(setting.location, message, edits=edits)


def _add_space(setting: Setting) -> tuple[Edit, ...]:
    statement = setting.statement
    if setting.name.operation == "append":
        offset, position = 0, re.search(r"""(?<=["'])""", statement.lines[0])
    else:
        offset, position = len(statement.lines) - 1, re.search(r"""(?=["']$)""", statement.lines[-1])
    return (Edit.in_line(statement.line + offset, *position.span(), " "),) if position else ()


def _simulations(source: MetadataFile, context: Context) -> Iterator[Simulation]:
    """Simulate the recipes that include the file, or else the file itself."""
    paths = []
    if source.path.suffix == ".inc":
        paths = [each.path for each in source.relatives if each.path.suffix == ".bb"]
    for path in paths or [source.path]:
        recipe = Recipe(path, context.search_path, colons=source.colons)
        yield context.simulator.of(recipe) if path.suffix in RECIPE_SUFFIXES else context.simulator.alone(recipe)


def _has_adjacent_space(setting: Setting, simulation: Simulation) -> bool:
    """Look at every part of the variable's value, wherever the recipe sets it."""
    from layergen.linter.simulation.compiler import TOOLS

    name, is_append, values = setting.name, setting.name.operation == "append", simulation.values
    package = values.expand(name.overrides[0]) if name.overrides and name.base in PER_PACKAGE else ""
    parts = [part for part in values.parts(name.base, package) if part.text]
    locations = [part.location for part in parts]
    if setting.location not in locations:
        return False
    if is_append and name.base == "DEPENDS" and "python3native" in simulation.recipe.inherits:
        return True  # python3native.bbclass appends " python3-native ".
    index = locations.index(setting.location)
    if is_append and _follows_empty_options(name.base, parts[:index], simulation):
        return True
    for part in reversed(parts[:index]) if is_append else parts[index + 1 :]:
        # An unknown value may be empty.
        text = "" if part.text == TOOLS.get(name.base) else values.expand(part.text).strip(UNKNOWN)
        if not text:
            continue
        if text[-1 if is_append else 0].isspace():
            return True
        if part.certain:
            return False
    return _is_whole(simulation.recipe) and _default_needs_no_space(name.base, package, is_append, simulation)


def _is_whole(recipe: Recipe) -> bool:
    return recipe.path.suffix == ".bb" and recipe.complete


def _follows_empty_options(variable: str, earlier: list[Part], simulation: Simulation) -> bool:
    """Whether the last thing appended is the class's " ${PACKAGECONFIG_CONFARGS}", with nothing in it."""
    recipe = simulation.recipe
    if recipe.inherits.keys().isdisjoint(_APPEND_OPTIONS.get(variable, ())) or recipe.words("PACKAGECONFIG"):
        return False
    return not any(part.statement and "append" in part.statement.name and part.certain for part in earlier)


def _default_needs_no_space(variable: str, package: str, is_append: bool, simulation: Simulation) -> bool:
    """Whether the default value is empty, or has a space on that side."""
    if variable == "PACKAGECONFIG" or (variable == "SRC_URI" and simulation.is_complete):
        return True
    if variable == "SRC_URI":
        return is_append and "pypi" in simulation.classes  # pypi.bbclass prepends "${PYPI_SRC_URI} ".
    if variable == "RRECOMMENDS":
        return bool(package) and not package.endswith(("-dev", "-dbg", "-ptest"))
    if variable == "RDEPENDS":
        # OE-Core: conf/bitbake.conf has a default only for -staticdev, and ptest.bbclass for -ptest. Classes that
        # know a recipe's language add its runtime to the main package.
        if package == simulation.name:
            return simulation.is_complete and "setuptools3" not in simulation.classes
        return not package.endswith(("-staticdev", "-ptest"))
    if is_append:
        # base.bbclass prepends "${BASEDEPENDS} ".
        return variable == "DEPENDS" and simulation.classes.keys() <= _KEEP_DEPENDS_SPACED
    return variable.startswith("EXTRA_OE") or variable in ("CFLAGS", "CXXFLAGS")
