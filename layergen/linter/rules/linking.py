"""Compile and link commands that a recipe, or its own Makefile, spells out."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from layergen.bitbake.shell import Command
from layergen.bitbake.syntax import lines_of
from layergen.catalog.runtime import runtime
from layergen.diagnostics import Location
from layergen.linter.model.compiler import Compilation
from layergen.linter.model.recipe import RecipeModel
from layergen.linter.model.tree import D, Entry, shown
from layergen.linter.rule import Context, Hit, rule

_HOST_DIRECTORY = re.compile(r"-[IL]/(?:usr/(?:local/)?(?:include|lib)|lib)\b.*")
_MAKE_LINK = re.compile(r"\t[-@]*\s*\$[({](?:CC|CXX)[)}](?!.*\s-[cES]\b)(?!.*\s-static\b).*\s-o\b")
_MAKE_COMPILER = re.compile(r"(?P<name>CC|CXX)\s*:?=\s*(?P<compiler>g?cc|g\+\+)\s*$")


def _compilations(model: RecipeModel) -> list[Compilation]:
    commands = (command for task in model.run.commands.values() for command in task)
    return [*filter(None, map(Compilation.of, commands))] if model.is_for_target else []


def _link_faults(link: Compilation, name: str, model: RecipeModel) -> Iterator[tuple[str, str, str]]:
    """Each with the QA check that it fails, and its fix."""
    words = link.words
    if link.is_for_host:
        yield "arch", f"{name} is built for the build host, and installed", "compile it with ${CC} or ${CXX}"
    elif "allarch" in model.classes:
        yield "arch", f"{name} is a program, and the recipe inherits allarch", "take allarch out"
    elif link.is_known and not {"@LDFLAGS", "-static", "-nostdlib"} & {*words} and "style=gnu" not in " ".join(words):
        yield "ldflags", f"{name} is linked without LDFLAGS", "add ${LDFLAGS} to the command"
    if {"-s", "-Wl,-s", "-Wl,--strip-all"} & {*words} and not model.values.has("INHIBIT_PACKAGE_STRIP"):
        yield "already-stripped", f"{name} is stripped, which is packaging's job", "take -s out"
    if path := re.search(r"-Wl,-rpath[,=](/@\S*)", " ".join(words)):
        yield "rpaths", f"{name} gets {shown(path[1])} as its RPATH", "use -rpath-link, or a path on the target"


def _stripped(installed: list[Entry], model: RecipeModel) -> Iterator[Hit]:
    links = {entry.linked_by for entry in installed}
    for command, entry in model.run.stripped:
        if command.certain and (entry.path.startswith(D) or (entry.linked_by and entry.linked_by in links)):
            yield Hit(command.location, f"{entry.name} is stripped, which is packaging's job", "do not strip it")


@rule("link-command", RecipeModel, fix="build with ${CC}, ${CFLAGS} and ${LDFLAGS}")
def link_command(model: RecipeModel, context: Context) -> Iterator[Hit]:
    """An installed program is built in a way that the QA checks refuse.

    They want the cross compiler, LDFLAGS on the link command, no stripping, and no path of the build
    host. They run last, in do_package and do_package_qa.
    """
    if not model.is_whole or not model.is_for_target or not model.is_packaged:
        return
    installed = [entry for entry in model.run.tree.below(D) if entry.certain]
    for entry in (entry for entry in installed if entry.linked_by):
        assert entry.linked_by
        for check, message, hint in _link_faults(Compilation(entry.linked_by), entry.name, model):
            if not model.skips(check):
                yield Hit(entry.linked_by.location, message, hint)
    if not (model.skips("already-stripped") or model.values.has("INHIBIT_PACKAGE_STRIP")):
        yield from _stripped(installed, model)
    for compilation in (each for each in _compilations(model) if not each.is_for_host and each.command.certain):
        for word in filter(_HOST_DIRECTORY.fullmatch, compilation.words):
            hint = "name the library's recipe in DEPENDS; its files are then in ${STAGING_INCDIR} and ${STAGING_LIBDIR}"
            yield Hit(compilation.command.location, f"{word} is a directory of the build host", hint)
    yield from _makefile_faults(model)


def _makefile_faults(model: RecipeModel) -> Iterator[Hit]:
    makefile = model.unpacked.get(posixpath.normpath(f"{model.values.text('B')}/Makefile"))
    said = " ".join(f"{s.name} {s.value}" for _, s in model.recipe.statements if s.name != "SRC_URI")
    is_run = any(each.program in ("make", "oe_runmake") for each in model.run.commands["do_compile"])
    is_changed = any(source.is_patch for _, source in model.sources) or re.search(r"\bsed\b|\s-[efC]\b", said)
    if not (makefile and makefile.source and is_run) or is_changed or model.has_build_system:
        return
    lines = lines_of(makefile.source)
    text = "".join(lines)
    if re.search(r"(?m)^\s*(?:-?include|if)", text):
        return
    for number, line in enumerate(lines, 1):
        place, compiler = Location(makefile.source, number), _MAKE_COMPILER.match(line)
        if compiler and f"{compiler['name']}=" not in said and not model.skips("arch"):
            message = f"this wins over the cross compiler, so {compiler['compiler']} builds for the build host"
            yield Hit(place, message, f"write {compiler['name']} ?= {compiler['compiler']}")
        elif _MAKE_LINK.match(line) and not re.search("LDFLAGS|hash-style", text + said) and not model.skips("ldflags"):
            yield Hit(place, "this links without LDFLAGS", "add $(LDFLAGS) to the command")


def _needs_pkg_config(command: Command, model: RecipeModel) -> bool:
    return command.program == "pkg-config" and "pkgconfig" not in model.classes and not model.has_build_system


def _library_faults(link: Compilation, model: RecipeModel, *, is_alone: bool) -> Iterator[Hit]:
    libraries = [word for word in link.words if re.fullmatch(r"-l[-\w.+]+", word)]
    for word in libraries if is_alone and not any(word.startswith("-L") for word in link.words) else ():
        if recipe := runtime().library_recipes.get(f"lib{word[2:]}"):
            yield Hit(link.command.location, f"nothing in DEPENDS has {word}", f'add DEPENDS += "{recipe}"')
    early = [word for word in libraries if word[2:] not in ("pthread", "rt", "dl", "c", "stdc++")]
    is_as_needed = "@LDFLAGS" in link.words and "no-as-needed" not in " ".join(link.words) and link.is_known
    is_as_needed &= not model.values.has("ASNEEDED")
    for word in early if is_as_needed and link.inputs and "-shared" not in link.words else ():
        if word not in link.words[link.words.index(link.inputs[0]) :]:
            message = f"{word} comes before {link.inputs[0]}, so the linker drops it"
            yield Hit(link.command.location, message, "name the libraries last", "warning")


@rule("link-library", RecipeModel, fix="add the library's recipe to DEPENDS")
def link_library(model: RecipeModel, context: Context) -> Iterator[Hit]:
    """The linker will not find a library, or will drop it.

    A recipe sees only the libraries of its DEPENDS, and pkg-config only if it inherits pkgconfig. LDFLAGS
    has --as-needed, which drops a library that is named before the files that use it.
    """
    if not model.is_whole:
        return
    depends = [word.text for word in model.values.words("DEPENDS") if not word.text.endswith("-native")]
    is_alone = not depends and not model.values.has("PACKAGECONFIG")
    for command in (command for task in model.run.commands.values() for command in task):
        if _needs_pkg_config(command, model) and not model.values.may_hold("DEPENDS", "pkgconfig-native"):
            yield Hit(command.location, "pkg-config is not among the recipe's tools", "add 'inherit pkgconfig'")
    for link in (each for each in _compilations(model) if each.links and not each.is_for_host and each.command.certain):
        yield from _library_faults(link, model, is_alone=is_alone)
