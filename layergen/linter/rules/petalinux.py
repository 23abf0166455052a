"""The configuration files of a PetaLinux project."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator

from layergen.bitbake.syntax import parse_file
from layergen.catalog.petalinux import stock
from layergen.conf_files import LOCAL_CONF, MENU_FILES, PLACES, ROOTFS_CONFIG, USER_ROOTFSCONFIG
from layergen.diagnostics import Finding, Location, Rule, closest
from layergen.formats.fpga.devicetree import read_source
from layergen.formats.fpga.files import Unreadable
from layergen.formats.kconfig import Entry, read_entries, rootfs_symbol
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import lines_of
from layergen.linter.check import lint_check
from layergen.linter.context import Context
from layergen.linter.rules.empty_packages import check_created
from layergen.linter.rules.names import check_package
from layergen.project.layer import recipe_name
from layergen.project.petalinux import PetaLinuxProject

# Up to 2019.1, packages were declared in a bbappend for the image.
_SINCE = "2019.2"
_USER_SETTING = lazy_pattern(
    r"IMAGE_(INSTALL|FEATURES|FSTYPES)|CORE_IMAGE_EXTRA|(DISTRO|MACHINE)_FEATURES|PREFERRED_|BOARD_VARIANT"
)


def _declarations(project: PetaLinuxProject) -> dict[str, Entry]:
    return {entry.symbol: entry for entry in read_entries(project.shared_file(USER_ROOTFSCONFIG)) if entry.value != "n"}


def _selection(project: PetaLinuxProject) -> dict[str, Entry]:
    return {entry.symbol: entry for entry in read_entries(project.shared_file(ROOTFS_CONFIG))}


def _is_selected(package: str, selection: dict[str, Entry]) -> bool:
    entry = selection.get(rootfs_symbol(package))
    return entry is not None and entry.value == "y"


def _own_recipes(project: PetaLinuxProject) -> list[str]:
    return [recipe_name(path) for layer in project.own_layers for path in layer.recipes()]


# For the three rootfs rules, see Xilinx/gen-machine-conf: lib/rootfs_config.py.
ROOTFS_SPELLING = Rule(
    "rootfs-spelling",
    "PetaLinux misreads an entry in user-rootfsconfig or rootfs_config.",
    "install the package through a packagegroup",
    since=_SINCE,
    explanation="""
    In user-rootfsconfig, PetaLinux truncates a name at its first underscore, and an entry must not have a
    value. In rootfs_config, a plus sign must be written as PLUS.
    """,
)


@lint_check(ROOTFS_SPELLING, PetaLinuxProject)
def rootfs_spelling(project: PetaLinuxProject, context: Context) -> Iterator[Finding]:
    for name, entry in _declarations(project).items():
        if entry.value is not None:
            message = f"'={entry.value}' becomes part of the name"
            yield ROOTFS_SPELLING.at(entry.location, message, f"write just CONFIG_{name}")
        elif "_" in name:
            yield ROOTFS_SPELLING.at(entry.location, f"PetaLinux truncates this name to '{name.partition('_')[0]}'")
    for name, entry in _selection(project).items():
        if "+" in name and entry.value == "y":
            yield ROOTFS_SPELLING.at(entry.location, "this selects nothing", f"write CONFIG_{rootfs_symbol(name)}=y")


ROOTFS_ENTRY = Rule(
    "rootfs-entry",
    "A package is in only one of user-rootfsconfig and rootfs_config.",
    "a package needs CONFIG_x in user-rootfsconfig and CONFIG_x=y in rootfs_config",
    since=_SINCE,
    explanation="""
    The build succeeds, but the package is not in the image. PetaLinux also reads commented-out lines in
    user-rootfsconfig, so commenting out a declaration does not remove the package.
    """,
)


@lint_check(ROOTFS_ENTRY, PetaLinuxProject)
def rootfs_entry(project: PetaLinuxProject, context: Context) -> Iterator[Finding]:
    declared, selection, commented = _declarations(project), _selection(project), _commented_declarations(project)
    for name, entry in declared.items():
        # The project template declares its demos, and from 2025.2 omits them from rootfs_config.
        is_valid = "_" not in name and entry.value is None and name not in stock().demos
        if is_valid and selection and rootfs_symbol(name) not in selection:
            message = f"{name} is declared, but is not in rootfs_config"
            yield ROOTFS_ENTRY.at(entry.location, message, severity="warning")
    for name, place in commented.items():
        if name not in declared and _is_selected(name, selection):
            message = f"PetaLinux also reads commented-out lines, so {name} is still installed"
            yield ROOTFS_ENTRY.at(place, message, "disable it in rootfs_config", severity="warning")
    for name in _own_recipes(project):
        if _is_selected(name, selection) and name not in declared and name not in commented:
            message = f"{name} is selected but not declared, so it is ignored unless PetaLinux's own menu has it"
            hint = f"add CONFIG_{name} to user-rootfsconfig"
            yield ROOTFS_ENTRY.at(selection[rootfs_symbol(name)].location, message, hint, severity="warning")


def _commented_declarations(project: PetaLinuxProject) -> dict[str, Location]:
    path, found = project.shared_file(USER_ROOTFSCONFIG), {}
    for number, line in enumerate(lines_of(path), 1):
        if entry := re.match(r"\s*#+\s*CONFIG_(\S+)\s*$", line):
            found[entry[1]] = Location(path, number)
    return found


ROOTFS_PACKAGE = Rule(
    "rootfs-package",
    "No recipe provides a package that is selected in rootfs_config.",
    "correct the name, or add the recipe",
    since=_SINCE,
    explanation="""
    The build stops with "Nothing RPROVIDES". If the vendor's layers are not on disk, layergen only warns
    about a likely misspelling of one of the project's own recipes.
    """,
)


@lint_check(ROOTFS_PACKAGE, PetaLinuxProject)
def rootfs_package(project: PetaLinuxProject, context: Context) -> Iterator[Finding]:
    selection, declared, recipes = _selection(project), _declarations(project), set(_own_recipes(project))
    for name, entry in declared.items():
        if not _is_selected(name, selection) or name in recipes:
            continue
        yield from check_package(ROOTFS_PACKAGE, name, entry.location, context.names, context)
        if finding := check_created(ROOTFS_PACKAGE, name, entry.location, context):
            yield finding
        near = closest(name, recipes - declared.keys())
        if not context.names and near and _is_misspelling(name, near[0]):
            message = f"the project has no recipe {name}, but has {near[0]}"
            yield ROOTFS_PACKAGE.at(entry.location, message, severity="warning")


def _is_misspelling(name: str, recipe: str) -> bool:
    """A name that starts with the recipe's name may be one of its packages."""
    return not name.startswith(recipe) and len(set(name) ^ set(recipe)) < 2 and abs(len(name) - len(recipe)) < 3


# gen-machine-conf: GetConfigValue in lib/common_utils.py stops at the first line that sets the symbol.
KCONFIG_TWICE = Rule(
    "kconfig-twice",
    "A symbol is set twice, to different values.",
    "remove one of the two lines",
    severity="warning",
    explanation="Kconfig uses the last value, but PetaLinux's scripts use the first.",
)


@lint_check(KCONFIG_TWICE, PetaLinuxProject)
def kconfig_twice(project: PetaLinuxProject, context: Context) -> Iterator[Finding]:
    for name in MENU_FILES:
        seen: dict[str, Entry] = {}
        for entry in read_entries(project.shared_file(name)):
            first = seen.setdefault(entry.symbol, entry)
            if first.value != entry.value:
                message = f"CONFIG_{entry.symbol} has a different value on line {first.location.line}"
                yield KCONFIG_TWICE.at(entry.location, message)


PETALINUX_FOLDER = Rule(
    "petalinux-folder",
    "The project has no .petalinux directory.",
    "run 'mkdir .petalinux' in the project",
    severity="warning",
    explanation="""
    Git does not store empty directories, so it is often missing from a clone. The PetaLinux tools then
    report "not inside a PetaLinux project".
    """,
)


@lint_check(PETALINUX_FOLDER, PetaLinuxProject)
def petalinux_folder(project: PetaLinuxProject, context: Context) -> Iterator[Finding]:
    if not (project.root / ".petalinux").is_dir():
        yield PETALINUX_FOLDER.at(Location(project.root), "the PetaLinux tools will not recognize this project")


BUILD_CONF = Rule(
    "build-conf",
    "A setting is in build/conf/local.conf, which PetaLinux manages.",
    "move it to meta-user/conf/petalinuxbsp.conf",
    severity="warning",
    explanation="PetaLinux generates that file, git ignores it, and cleaning the project deletes it.",
)


@lint_check(BUILD_CONF, PetaLinuxProject)
def build_conf(project: PetaLinuxProject, context: Context) -> Iterator[Finding]:
    path = project.build_directory / PLACES[LOCAL_CONF]
    if not path.is_file():
        return
    for statement in parse_file(path).statements:
        if _USER_SETTING.match(statement.name):
            message = f"{statement.name} will be lost when the build directory is deleted"
            yield BUILD_CONF.at(statement.location(path), message)


OVERLAY_IN_BASE_TREE = Rule(
    "overlay-in-base-tree",
    "system-user.dtsi includes a device tree overlay.",
    "build the overlay with its own recipe",
    explanation="""dtc stops with "Header flags don't match earlier ones".""",
)


@lint_check(OVERLAY_IN_BASE_TREE, PetaLinuxProject)
def overlay_in_base_tree(project: PetaLinuxProject, context: Context) -> Iterator[Finding]:
    path = project.meta_user.root / "recipes-bsp/device-tree/files/system-user.dtsi"
    with contextlib.suppress(Unreadable, FileNotFoundError):
        for line, name in read_source(path).includes():
            included = path.parent / name
            if os.path.isfile(included) and read_source(included).first_line(r"^\s*/plugin/\s*;"):
                message = f"{name} is an overlay, so it cannot be part of the base device tree"
                yield OVERLAY_IN_BASE_TREE.at(Location(path, line), message)
