"""Settings and files in a place from which BitBake does not take them."""

from __future__ import annotations

import glob
import re
from collections.abc import Iterator
from pathlib import Path

from layergen.bitbake.recipe import Recipe
from layergen.bitbake.sources import local_name
from layergen.bitbake.variables import Setting, is_literal
from layergen.diagnostics import Finding, Location, Rule
from layergen.formats.patterns import lazy_pattern
from layergen.linter.check import lint_check
from layergen.linter.context import Context
from layergen.linter.subjects import is_self_contained
from layergen.project.layer import recipe_name

# BitBake reads these from the configuration, before it parses a recipe.
_GLOBAL = lazy_pattern(r"BBFILES|BBMASK|BBLAYERS|INHERIT|INIT_MANAGER|(?:PREFERRED|REQUIRED)_VERSION_.*")
# The kernel, the init system and the packagegroups read these.
_FOR_OTHER_RECIPES = lazy_pattern(
    r"(?:DISTRO|MACHINE)_FEATURES|MACHINE_(?:ESSENTIAL_)?EXTRA_R\w+|KERNEL_(?:MODULE_AUTOLOAD|FEATURES)|SERIAL_CONSOLES"
    r"|VIRTUAL-RUNTIME_init_manager|DEFAULT_TIMEZONE|RPI_EXTRA_CONFIG|ENABLE_(?:UART|I2C|SPI_BUS)"
)
_FOR_IMAGES = lazy_pattern(
    r"(?:EXTRA_)?IMAGE_FEATURES|IMAGE_(?:FSTYPES|BOOT_FILES|ROOTFS_\w+)|CORE_IMAGE_EXTRA_INSTALL|EXTRA_USERS_PARAMS"
    r"|ROOTFS_POSTPROCESS_COMMAND|WKS_FILE|PACKAGE_EXCLUDE"
)

WRONG_SCOPE = Rule(
    "wrong-scope",
    "A recipe sets a variable that is read only from the configuration, or by other recipes.",
    "move the line to local.conf, or to the distro's or the machine's configuration",
    severity="warning",
    explanation="""
    Each recipe has its own copy of the variables. DISTRO_FEATURES in an image recipe therefore does not change
    the packages that go into the image, although `bitbake -e` shows the new value.
    """,
)


@lint_check(WRONG_SCOPE, Recipe)
def wrong_scope(recipe: Recipe, context: Context) -> Iterator[Finding]:
    for setting in recipe.settings:
        # An include may be shared with a conf file, or with the recipe that reads the variable.
        problem = _scope_problem(setting, recipe) if setting.path == recipe.path else None
        name = setting.name.base
        if problem and not any(name in statement.value for _, statement in recipe.statements):
            yield WRONG_SCOPE.at(setting.location, *problem)


def _scope_problem(setting: Setting, recipe: Recipe) -> tuple[str, str] | None:
    """Return the message and the fix."""
    name = setting.name.base
    if _GLOBAL.fullmatch(name):
        return f"{name} has no effect in a recipe", ""
    for override in setting.name.overrides if "PN" in recipe.given and not recipe.assignments("PN") else ():
        if override.startswith("pn-") and is_literal(override) and recipe.name not in override:
            return f"a line in {recipe.name} cannot change the recipe {override[3:]}", ""
    if _FOR_OTHER_RECIPES.fullmatch(name) and _is_image(recipe):
        return f"{name} in an image recipe does not change the kernel or the packages in the image", ""
    if _FOR_IMAGES.fullmatch(name) and is_self_contained(recipe, "packagegroup", "extrausers"):
        return f"{recipe.name} is not an image, so {name} has no effect here", "move the line to the image recipe"
    if name in ("USERADD_PARAM", "GROUPADD_PARAM") and "useradd" not in recipe.inherits and is_self_contained(recipe):
        return f"{name} has no effect without the class useradd", "add 'inherit useradd'"
    return None


def _is_image(recipe: Recipe) -> bool:
    return bool({"image", "core-image"} & recipe.inherits.keys() or re.search(r"-image(?:-|$)", recipe.name))


# OE-Core: base_set_filespath in utils.bbclass.
UNUSED_REPLACEMENT = Rule(
    "unused-replacement",
    "A bbappend has a file that should replace one of the recipe's, but BitBake does not search its directory.",
    'add FILESEXTRAPATHS:prepend := "${THISDIR}/DIRECTORY:", with := and the final colon',
    severity="warning",
    explanation="The build succeeds, with the recipe's own file.",
)


@lint_check(UNUSED_REPLACEMENT, Recipe)
def unused_replacement(append: Recipe, context: Context) -> Iterator[Finding]:
    for setting in append.assignments("FILESEXTRAPATHS"):
        value = setting.statement.value
        if setting.name.operation == "prepend" and re.search(r"(?:/\w+|/\$\{(?:B?PN|BP)\}|/)\Z", value):
            message = "without a final colon, this directory is joined to the next one, and is not searched"
            yield UNUSED_REPLACEMENT.at(setting.location, message, "end the value with a colon")
    # An include may add the directory for another machine.
    is_plain = append.is_append and not any(statement.is_include for _, statement in append.statements)
    directories = _own_directories(append) if is_plain else []
    for path in context.visible_names.recipes_under(append.path)[:1] if directories else ():
        whole = context.simulator.at(path).recipe if context.simulator.can_read(path) else None
        if whole and whole.knows_source_directories:
            yield from _unused_files(whole, directories, append, context)


def _own_directories(append: Recipe) -> list[Path]:
    """Return the usual directories of a bbappend's files, unless it adds them to the search path."""
    home = append.path.parent
    # Without :=, THISDIR is the recipe's directory by the time it is expanded.
    is_immediate = all(each.statement.operator == ":=" for each in append.assignments("FILESEXTRAPATHS"))
    searched = append.source_directories if is_immediate else []
    unsearched = [home / name for name in (append.name, "files") if home / name not in searched]
    directories = [directory for directory in unsearched if directory.is_dir()]
    if directories and any(home.glob(f"{glob.escape(append.name)}*.bb")):
        return []  # They are that recipe's.
    is_shared = directories and any(recipe_name(path) != append.name for path in home.glob("*.bb*"))
    return [directory for directory in directories if not (is_shared and directory.name == "files")]


def _unused_files(whole: Recipe, directories: list[Path], append: Recipe, context: Context) -> Iterator[Finding]:
    for name in [name for word in whole.words("SRC_URI") if (name := local_name(word.text) or "").strip("./")]:
        searched = list(whole.find_sources(name))
        for directory in directories if searched and not name.startswith("/") else ():
            own = [*directory.glob(glob.escape(name)), *directory.glob(f"*/{glob.escape(name)}")]
            if own and not any(path.samefile(other) for path in own if path.exists() for other in searched):
                message = f"BitBake does not search {directory.name}/ here, so it uses the recipe's own {name}"
                separator = ":" if context.release.colons else "_"
                hint = f'add FILESEXTRAPATHS{separator}prepend := "${{THISDIR}}/{directory.name}:"'
                yield UNUSED_REPLACEMENT.at(Location(append.path), message, hint)
