"""Compile and link commands in a recipe or in its local Makefile."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from layergen.catalog.runtime import runtime
from layergen.diagnostics import Finding, Location, Rule
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import lines_of
from layergen.linter.check import lint_check
from layergen.linter.context import Context
from layergen.linter.simulation.compiler import Compilation
from layergen.linter.simulation.recipe import Simulation
from layergen.linter.simulation.tree import D, Entry, as_in_recipe

_HOST_DIRECTORY = lazy_pattern(r"-[IL]/(?:usr/(?:local/)?(?:include|lib)|lib)\b.*")
_MAKE_LINK = lazy_pattern(r"\t[-@]*\s*\$[({](?:CC|CXX)[)}](?!.*\s-[cES]\b)(?!.*\s-static\b).*\s-o\b")
_MAKE_COMPILER = lazy_pattern(r"(?P<name>CC|CXX)\s*:?=\s*(?P<compiler>g?cc|g\+\+)\s*$")
# The compiler links these anyway, or the C library contains them.
_IMPLICIT_LIBRARIES = ("-lpthread", "-lrt", "-ldl", "-lc", "-lstdc++")


def _cross_compilations(simulation: Simulation) -> Iterator[Compilation]:
    if not simulation.is_for_target:
        return
    for command in simulation.run.all_commands():
        compilation = Compilation.of(command)
        if compilation and not compilation.is_for_host and command.certain:
            yield compilation


# OE-Core: the QA checks arch, ldflags, already-stripped and rpaths, in insane.bbclass.
LINK_COMMAND = Rule(
    "link-command",
    "An installed program is built in a way that fails the QA checks.",
    "build with ${CC}, ${CFLAGS} and ${LDFLAGS}",
    explanation="""
    A program must be built with the cross compiler and linked with LDFLAGS. It must not be stripped, or
    refer to a path on the build host. The checks run late, in do_package and do_package_qa.
    """,
)


@lint_check(LINK_COMMAND, Simulation)
def link_command(simulation: Simulation, context: Context) -> Iterator[Finding]:
    if not simulation.is_complete or not simulation.is_for_target or not simulation.is_packaged:
        return
    for qa_check, finding in _failed_by_installed_files(simulation):
        if not simulation.skips(qa_check):
            yield from context.graded(finding, qa_check, simulation.recipe)
    for compilation in _cross_compilations(simulation):
        for word in filter(_HOST_DIRECTORY.fullmatch, compilation.words):
            hint = "add the library's recipe to DEPENDS, and use ${STAGING_INCDIR} or ${STAGING_LIBDIR}"
            yield LINK_COMMAND.at(compilation.command.location, f"{word} is a directory on the build host", hint)


def _failed_by_installed_files(simulation: Simulation) -> Iterator[tuple[str, Finding]]:
    installed = [entry for entry in simulation.run.tree.below(D) if entry.certain]
    for entry in installed:
        if entry.linked_by:
            yield from _failed_qa_checks(Compilation(entry.linked_by), entry.name, simulation)
    if not simulation.values.has("INHIBIT_PACKAGE_STRIP"):
        yield from (("already-stripped", finding) for finding in _strip_commands(installed, simulation))
    yield from _makefile_findings(simulation)


def _failed_qa_checks(link: Compilation, name: str, simulation: Simulation) -> Iterator[tuple[str, Finding]]:
    """Yield the name of each QA check that the program fails, with the finding."""
    place, words, line = link.command.location, set(link.words), " ".join(link.words)
    if link.is_for_host:
        message = f"{name} is installed, but is built for the build host"
        yield "arch", LINK_COMMAND.at(place, message, "compile it with ${CC} or ${CXX}")
    elif "allarch" in simulation.classes:
        message = f"{name} is a compiled program, but the recipe inherits allarch"
        yield "arch", LINK_COMMAND.at(place, message, "remove allarch")
    elif link.is_known and words.isdisjoint({"@LDFLAGS", "-static", "-nostdlib"}) and "style=gnu" not in line:
        yield "ldflags", LINK_COMMAND.at(place, f"{name} is linked without LDFLAGS", "add ${LDFLAGS} to the command")
    if words & {"-s", "-Wl,-s", "-Wl,--strip-all"} and not simulation.values.has("INHIBIT_PACKAGE_STRIP"):
        yield "already-stripped", LINK_COMMAND.at(place, f"{name} is stripped before do_package", "remove -s")
    if rpath := re.search(r"-Wl,-rpath[,=](/@\S*)", line):
        message = f"the RPATH of {name} is the build path {as_in_recipe(rpath[1])}"
        yield "rpaths", LINK_COMMAND.at(place, message, "use -rpath-link, or a path on the target")


def _strip_commands(installed: list[Entry], simulation: Simulation) -> Iterator[Finding]:
    links = {entry.linked_by for entry in installed if entry.linked_by}
    for command, entry in simulation.run.stripped:
        if command.certain and (entry.path.startswith(D) or entry.linked_by in links):
            yield LINK_COMMAND.at(command.location, f"{entry.name} is stripped before do_package", "do not strip it")


def _makefile_findings(simulation: Simulation) -> Iterator[tuple[str, Finding]]:
    makefile = simulation.unpacked.get(posixpath.normpath(f"{simulation.values.text('B')}/Makefile"))
    is_run = any(each.program in ("make", "oe_runmake") for each in simulation.run.commands["do_compile"])
    if not (makefile and makefile.source and is_run) or simulation.has_build_system:
        return
    statements = (statement for _, statement in simulation.recipe.statements if statement.name != "SRC_URI")
    recipe_text = " ".join(f"{statement.name} {statement.value}" for statement in statements)
    # The recipe may edit the Makefile, override its variables, or use another one.
    if simulation.has_patches or re.search(r"\bsed\b|\s-[efC]\b", recipe_text):
        return
    lines = lines_of(makefile.source)
    text = "".join(lines)
    if re.search(r"(?m)^\s*(?:-?include|if)", text):
        return
    has_ldflags = re.search("LDFLAGS|hash-style", text + recipe_text)
    for number, line in enumerate(lines, 1):
        place, assignment = Location(makefile.source, number), _MAKE_COMPILER.match(line)
        if assignment and f"{assignment['name']}=" not in recipe_text:
            message = f"this overrides the cross compiler, so {assignment['compiler']} builds for the build host"
            yield "arch", LINK_COMMAND.at(place, message, f"write {assignment['name']} ?= {assignment['compiler']}")
        elif _MAKE_LINK.match(line) and not has_ldflags:
            hint = "add $(LDFLAGS) to the command"
            yield "ldflags", LINK_COMMAND.at(place, "this command links without LDFLAGS", hint)


# OE-Core: ASNEEDED and TARGET_LDFLAGS in conf/bitbake.conf.
LINK_LIBRARY = Rule(
    "link-library",
    "The linker will not find a library, or will discard it.",
    "add the library's recipe to DEPENDS",
    explanation="""
    A recipe's sysroot has only the libraries in DEPENDS, and has pkg-config only if the recipe inherits
    pkgconfig. LDFLAGS contains --as-needed, which discards a library that comes before the files that use it.
    """,
)


@lint_check(LINK_LIBRARY, Simulation)
def link_library(simulation: Simulation, context: Context) -> Iterator[Finding]:
    if not simulation.is_complete:
        return
    for command in simulation.run.all_commands():
        if command.program == "pkg-config" and not _has_pkg_config(simulation):
            message = "pkg-config is not in the recipe's sysroot"
            yield LINK_LIBRARY.at(command.location, message, "add 'inherit pkgconfig'")
    for compilation in _cross_compilations(simulation):
        if compilation.links:
            yield from _missing_libraries(compilation, simulation)
            yield from _discarded_libraries(compilation, simulation)


def _has_pkg_config(simulation: Simulation) -> bool:
    if "pkgconfig" in simulation.classes or simulation.has_build_system:
        return True
    return simulation.values.may_hold("DEPENDS", "pkgconfig-native")


def _missing_libraries(link: Compilation, simulation: Simulation) -> Iterator[Finding]:
    """Any dependency may pull a library in, so only a recipe without dependencies is checked."""
    has_depends = any(not word.text.endswith("-native") for word in simulation.values.words("DEPENDS"))
    if has_depends or simulation.values.has("PACKAGECONFIG") or any(word.startswith("-L") for word in link.words):
        return
    for option in link.libraries:
        if recipe := runtime().library_recipes.get(f"lib{option[2:]}"):
            message = f"nothing in DEPENDS provides {option}"
            yield LINK_LIBRARY.at(link.command.location, message, f'add DEPENDS += "{recipe}"')


def _discarded_libraries(link: Compilation, simulation: Simulation) -> Iterator[Finding]:
    if not link.is_known or not link.inputs or "-shared" in link.words:
        return
    if "@LDFLAGS" not in link.words or "no-as-needed" in " ".join(link.words) or simulation.values.has("ASNEEDED"):
        return
    first_input = link.inputs[0]
    later_words = link.words[link.words.index(first_input) :]
    for option in link.libraries:
        if option not in _IMPLICIT_LIBRARIES and option not in later_words:
            message = f"{option} comes before {first_input}, so the linker discards it"
            yield LINK_LIBRARY.at(link.command.location, message, "put the libraries last", severity="warning")
