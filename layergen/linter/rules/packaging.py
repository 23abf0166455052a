"""Installed scripts, packagegroups, and recipes that are skipped."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from layergen.bitbake.recipe import Recipe
from layergen.bitbake.sources import local_name
from layergen.catalog.history import replacement
from layergen.catalog.runtime import runtime
from layergen.diagnostics import Location, Repair, Severity
from layergen.linter.rule import Context, Hit, rule
from layergen.linter.rules.recipes import is_plain


def _values(recipe: Recipe, variable: str) -> list[str]:
    """In either syntax: the wrong one has its own rule, and needs no second finding."""
    return [s.statement.value for s in recipe.settings if re.match(rf"{variable}($|[:_])", s.statement.name)]


def _install_lines(recipe: Recipe) -> Iterator[tuple[Location, str]]:
    for path, function in recipe.functions("do_install"):
        for offset, line in enumerate(function.lines):
            if not line.lstrip().startswith(("#", "rm")):
                yield Location(path, function.line + offset), line


def _installed_sources(recipe: Recipe) -> Iterator[tuple[Location, Path]]:
    lines = [line for _, line in _install_lines(recipe)]
    for word in recipe.words("SRC_URI"):
        name = local_name(word.text) or ""
        copied = any(
            re.search(rf"(install|cp)\s.*(?<![-\w.]){re.escape(name)}\"?\s.*\$\{{D\}}", line) for line in lines
        )
        if name and copied and not word.conditional and (path := recipe.find_source(name)) and path.is_file():
            yield word.location, path


@rule("script", Recipe, fix="add the interpreter to RDEPENDS")
def script(recipe: Recipe, context: Context) -> Iterator[Hit]:
    """An installed script's interpreter is no dependency, or cannot be found on the board.

    Packaging fails with "no providers found in RDEPENDS". With CRLF line ends the board says "bad
    interpreter".
    """
    depends = " ".join(map(recipe.expand, _values(recipe, "RDEPENDS")))
    edits = any(re.search(r"\b(sed|dos2unix|tr)\s", function.value) for _, function in recipe.functions("do_\\w+"))
    if not is_plain(recipe) or edits:
        return
    for place, path in _installed_sources(recipe):
        with path.open("rb") as stream:
            first = stream.readline(200).decode(errors="replace")
        program = re.match(r"#!\s*/(?:usr/)?bin/(\w+)", first)
        if first.startswith("\ufeff#!"):
            yield Hit(place, f"the script {path.name} starts with a byte-order mark", "save it as UTF-8 without one")
        elif first.startswith("#!") and first.endswith("\r\n"):
            yield Hit(place, f"the script {path.name} has CRLF line ends", "save it with LF")
        elif (
            program
            and runtime().core_package(program[1])
            and program[1] not in depends
            and not _values(recipe, "INSANE_SKIP")
        ):
            # Another dependency may bring it along. In a module's recipe the build does not check it.
            severity: Severity = "warning" if depends or "module" in recipe.inherits else "error"
            yield Hit(
                place,
                f"{path.name} needs {program[1]}",
                f"add {runtime().core_package(program[1])} to RDEPENDS",
                severity,
            )


@rule("vart-conf", Recipe, severity="warning", fix="point it at /lib/firmware/xilinx/NAME/NAME.xclbin", since="2020.2")
def vart_conf(recipe: Recipe, context: Context) -> Iterator[Hit]:
    """vart.conf names an xclbin that an overlay will not have.

    The overlay class installs the xclbin under the overlay's name, and the runtime then stops with
    "Check failed: fd_ > 0".
    """
    for place, path in _installed_sources(recipe):
        text = path.read_text(errors="replace") if path.name == "vart.conf" else ""
        for app, name in re.findall(r"/lib/firmware/xilinx/([^/\s]+)/([^/\s]+)\.xclbin", text):
            if app != name:
                yield Hit(place, f"vart.conf names {name}.xclbin, but the class installs it as {app}.xclbin")


def _move_up(first: int, count: int, before: int) -> Repair:
    def repair(lines: list[str]) -> None:
        moved = "".join(lines[first - 1 : first - 1 + count])
        end = lines[before - 1][len(lines[before - 1].rstrip("\r\n")) :]
        lines[first - 1 : first - 1 + count] = [""] * count
        lines[before - 1] = moved + ("" if moved.endswith(("\n", "\r")) else end) + lines[before - 1]

    return repair


@rule("package-arch-order", Recipe, fix="set PACKAGE_ARCH before 'inherit packagegroup'")
def package_arch_order(recipe: Recipe, context: Context) -> Iterator[Hit]:
    """PACKAGE_ARCH is set after `inherit packagegroup`.

    The class has by then made the group independent of the architecture. Older series ignore the line
    without a word; newer ones stop.
    """
    inherited = recipe.inherits.get("packagegroup")
    settings = recipe.assignments("PACKAGE_ARCH")
    deferred = context.release.series.defers_packagegroup
    if inherited and settings and not deferred and recipe.position(settings[0].location) > recipe.position(inherited):
        setting, statement = settings[0], settings[0].statement
        movable = setting.path == inherited.path and inherited.line and len(settings) == 1
        repair = _move_up(statement.line, len(statement.lines), inherited.line or 0) if movable else None
        if statement.value != "all":
            yield Hit(setting.location, "PACKAGE_ARCH comes too late: the group is already allarch", repair=repair)


@rule(
    "allarch-library",
    Recipe,
    severity="warning",
    fix='set PACKAGE_ARCH = "${MACHINE_ARCH}" before the inherit',
    since="kirkstone",
)
def allarch_library(recipe: Recipe, context: Context) -> Iterator[Hit]:
    """An architecture-free packagegroup holds a library.

    A package with only a library is renamed after its soname, and an allarch group may not depend on
    one. That fails late, when the group is packaged.
    """
    if (
        "packagegroup" in recipe.inherits
        and is_plain(recipe, "packagegroup")
        and not recipe.assignments("PACKAGE_ARCH")
    ):
        for word in recipe.words("RDEPENDS"):
            if word.text in runtime().renamed_packages:
                yield Hit(
                    word.location, f"{word.text} is renamed after its soname, which an allarch group cannot follow"
                )
                return


@rule("never-compatible", Recipe, fix="open COMPATIBLE_MACHINE for the chip, such as zynqmp", since="2020.2")
def never_compatible(recipe: Recipe, context: Context) -> Iterator[Hit]:
    """COMPATIBLE_MACHINE is opened only for overrides that this build lacks.

    The recipe is skipped, which shows as "Nothing RPROVIDES". The override k26 is gone from 2023.1, and
    up to 2021.2 k26-kv exists only with BOARD_VARIANT = "kv".
    """
    settings = recipe.assignments("COMPATIBLE_MACHINE")
    opened = [setting for setting in settings if setting.name.overrides]
    if not opened or not any(not s.name.overrides and s.statement.value == "^$" for s in settings):
        return
    instead = [replacement(context.catalog.history.overrides, s.name.overrides[0], context.release) for s in opened]
    project, amd = context.project, context.release.amd
    if all(instead):
        message = f"{context.release.name} has no override {opened[0].name.overrides[0]}"
        yield Hit(opened[0].location, message, f"write {instead[0]}")
    elif project and project.flow.has_menus and amd and amd.board_variant == "used" and context.board is None:
        has_variant = project.option("YOCTO_BOARD_VARIANT_NAME") or project.configuration(skip=None).get(
            "BOARD_VARIANT"
        )
        if not has_variant and all(s.name.overrides[0].startswith("k26-") for s in opened):
            message = f"the project has no override {opened[0].name.overrides[0]}"
            yield Hit(opened[0].location, message, 'set BOARD_VARIANT = "kv" in petalinuxbsp.conf')
