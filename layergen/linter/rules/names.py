"""Packages, classes, includes and recipes that no layer provides."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from layergen.bitbake.core_variables import INSTALL_LISTS
from layergen.bitbake.recipe import Recipe, Word
from layergen.bitbake.syntax import RECIPE_SUFFIXES
from layergen.bitbake.variables import find_include, is_literal, split_words
from layergen.catalog.history import main_package, package_advice, replacement, successors
from layergen.catalog.known_layers import known_layers, known_recipe_of, layer_with
from layergen.diagnostics import Finding, Location, Rule, Severity, closest
from layergen.formats.patterns import lazy_pattern
from layergen.linter.check import lint_check
from layergen.linter.context import Context
from layergen.linter.edits import replace_word
from layergen.linter.subjects import MetadataFile
from layergen.project.missing_layers import how_to_add
from layergen.project.names import Names

_PLAIN_NAME = lazy_pattern(r"[A-Za-z][-\w.+]*")
_CORRECT_OR_ADD = "correct the name, or add the layer that provides it"


def _nearest(name: str, known: Iterable[str]) -> str:
    # difflib is slow on tens of thousands of names. A typo keeps about the length, and the start or the end.
    candidates = []
    for other in known:
        if abs(len(other) - len(name)) < 4 and (other[:2] == name[:2] or other[-3:] == name[-3:]):
            candidates.append(other)
    near = closest(name, candidates, 3)
    return f"did you mean {' or '.join(near)}?" if near else ""


def _explained(finding: Finding, known: Iterable[str], context: Context) -> Finding:
    """Add the layer that has the missing name, or a similar name. A missing optional layer makes it a warning."""
    name, hint = finding.missing, finding.hint
    recommends = context.layer.recommends if context.layer else []
    absent = [collection for collection in recommends if collection not in context.collections]
    layer = layer_with(name)
    # If the recipe is present, the package name is misspelled and no layer is missing.
    if layer and known_recipe_of(name) in context.visible_names.recipes:
        layer = None
    if layer and layer.collection not in context.collections and not hint:
        adding = how_to_add(layer, context.release.series.name, context.project, context.collections)
        hint = f"it is in {layer.name}; {adding}"
        candidates = [layer.name] if layer.collection in absent else []
    else:
        described = {each.collection for each in known_layers()}
        candidates = [collection for collection in absent if collection not in described]
    finding = replace(finding, hint=hint or _nearest(name, known))
    if not candidates:
        return finding
    message = f"{finding.message}; the build does not have {' and '.join(candidates)}, which LAYERRECOMMENDS lists"
    return replace(finding, message=message, severity="warning")


def check_package(rule: Rule, name: str, place: Location, names: Names | None, context: Context) -> Iterator[Finding]:
    if not _PLAIN_NAME.fullmatch(name):
        return
    advice = package_advice(name, context.release, context.flow) or ""
    if names and not names.has_package(name):
        finding = rule.at(place, f"nothing provides the package '{name}'", advice, missing=name)
        yield _explained(finding, names.packages, context)
    # The index accepts any name that Python code might generate, so the catalog may know better.
    elif advice and main_package(name) not in context.visible_names.recipes:
        yield rule.at(place, f"AMD's layers of {context.release.name} have no {name}", advice, severity="warning")


# BitBake: NoProvider in lib/bb/event.py.
UNKNOWN_PACKAGE = Rule(
    "unknown-package",
    "No layer in the build provides this package or recipe.",
    _CORRECT_OR_ADD,
    explanation="""
    BitBake reports "Nothing RPROVIDES" only after it has parsed every recipe. RDEPENDS and IMAGE_INSTALL
    take package names, and DEPENDS takes recipe names. If the layers are not on disk, layergen still warns
    about packages that it knows were removed from the release.
    """,
)


@lint_check(UNKNOWN_PACKAGE, Recipe)
def unknown_package(recipe: Recipe, context: Context) -> Iterator[Finding]:
    unknown = list(_unknown_dependencies(recipe, context))
    if not unknown:
        return
    simulation = context.simulator.of(recipe)
    if context.builds(simulation.recipe):
        for package, finding in unknown:
            if not package or simulation.always_makes(package):
                yield finding


def _unknown_dependencies(recipe: Recipe, context: Context) -> Iterator[tuple[str, Finding]]:
    """Yield each finding with the package whose RDEPENDS it is about, if any."""
    names = context.names_for(recipe.path)
    for variable in ("RDEPENDS", *INSTALL_LISTS, "DEPENDS"):
        # The first override of RDEPENDS is the package. Any other override is a condition.
        allowed_overrides = 1 if variable == "RDEPENDS" else 0
        for word in recipe.words(variable):
            overrides = word.setting.name.overrides
            package = "".join(overrides)
            if word.conditional or len(overrides) > allowed_overrides or "-ptest" in package:
                continue
            if variable != "DEPENDS":
                for finding in check_package(UNKNOWN_PACKAGE, word.text, word.location, names, context):
                    yield package, _with_successors(finding, word, context)
            elif names and _PLAIN_NAME.fullmatch(word.text) and not names.has_target(word.text):
                message = f"nothing provides the recipe '{word.text}'"
                hint = "that is a package; name its recipe" if names.has_package(word.text) else ""
                finding = UNKNOWN_PACKAGE.at(word.location, message, hint, missing=word.text)
                yield "", _explained(finding, names.recipes, context)


def _with_successors(finding: Finding, word: Word, context: Context) -> Finding:
    new = " ".join(successors(word.text, context.release, context.flow))
    is_written = word.text in word.setting.statement.value.split() and word.text not in word.setting.statement.name
    return (
        replace(finding, edits=replace_word(word.setting.statement, word.text, new)) if new and is_written else finding
    )


UNKNOWN_IN_IMAGE = Rule(
    "unknown-in-image",
    "A conf file adds a package to the image, but no layer provides it.",
    _CORRECT_OR_ADD,
    explanation='The build stops with "Nothing RPROVIDES" after BitBake has parsed every recipe.',
)


@lint_check(UNKNOWN_IN_IMAGE, MetadataFile)
def unknown_in_image(source: MetadataFile, context: Context) -> Iterator[Finding]:
    if source.is_user_conf:
        for word, place in source.listed(INSTALL_LISTS):
            yield from check_package(UNKNOWN_IN_IMAGE, word, place, context.names_for(source.path), context)


# BitBake: inherit in lib/bb/parse/parse_py/BBHandler.py.
UNKNOWN_CLASS = Rule(
    "unknown-class",
    "The recipe inherits a class that is not in the build.",
    _CORRECT_OR_ADD,
    explanation="""
    Parsing stops with "Could not inherit file". Classes change between releases. For example, AMD's overlay
    class is fpgamanager_custom up to 2023.1, and dfx_user_dts from 2023.2.
    """,
)


@lint_check(UNKNOWN_CLASS, Recipe)
def unknown_class(recipe: Recipe, context: Context) -> Iterator[Finding]:
    names = context.names_for(recipe.path)
    for name, place in recipe.inherits.items():
        if name in recipe.conditional_inherits or not re.fullmatch(r"[-\w.+]+", name) or name.endswith(".bbclass"):
            continue
        successor = _class_successor(name, context)
        hint = f"inherit {successor}" if successor else ""
        # AMD's overlay class was only renamed, so the new name is a safe fix.
        is_renamed = {name, successor} <= context.catalog.overlay_classes
        edits = replace_word(recipe.statement_at(place), name, successor) if successor and is_renamed else ()
        if names and name not in names.classes:
            message, hint = f"no layer has the class {name}", hint or _nearest(name, names.classes)
            yield UNKNOWN_CLASS.at(place, message, hint, edits=edits, missing=f"the class {name}")
        elif successor is not None and not names and name not in context.visible_names.classes:
            # A layer that is not on disk may keep a copy of a class that OE-Core removed.
            severity: Severity = "error" if name.startswith(("fpga", "dfx")) else "warning"
            message = f"{context.release.name} has no class {name}"
            yield UNKNOWN_CLASS.at(place, message, hint, severity=severity, edits=edits)


def _class_successor(name: str, context: Context) -> str | None:
    """Like `replacement`, but also for classes that only some flows have."""
    classes, overlay = context.catalog.history.classes, context.release.overlay
    successor = replacement(classes, name, context.release)
    span = classes.get(successor or name)
    if span and overlay and context.flow and context.flow.name in span.not_under:
        return f"{overlay.bbclass}, with a bitstream and its device tree as sources"
    return successor


# BitBake: include_single_file in lib/bb/parse/parse_py/ConfHandler.py.
UNKNOWN_INCLUDE = Rule(
    "unknown-include",
    "A required file does not exist.",
    "correct the path, or add the layer that provides the file",
    explanation="""
    Parsing stops with "Could not include required file". BitBake searches the including file's directory,
    then every layer. If the layers are not on disk, layergen checks only names without a directory.
    """,
)


@lint_check(UNKNOWN_INCLUDE, MetadataFile)
def unknown_include(source: MetadataFile, context: Context) -> Iterator[Finding]:
    is_parsed = source.is_user_conf or source.path.suffix in RECIPE_SUFFIXES
    # PetaLinux generates some of a machine's includes when it configures the project.
    if source.path.parent.name == "machine" and context.project and not context.project.flow.has_menus:
        is_parsed = source.path == context.machine_conf
    names = context.names_for(source.path) if is_parsed else None
    for statement in source.parsed.statements:
        if statement.kind != "directive" or statement.name != "require":
            continue
        place = statement.location(source.path)
        for name in filter(is_literal, split_words(statement.value)):
            found = find_include(name, source.path, context.search_path)
            if found is None and (names or "/" not in name or name.startswith("conf/layergen/")):
                message = f"the required file {name} is not found"
                hint = _nearest(name, (path.name for path in source.path.parent.iterdir()))
                yield UNKNOWN_INCLUDE.at(place, message, hint, missing=name if "/" in name else "")
            elif found and found.resolve() == source.path.resolve():
                yield UNKNOWN_INCLUDE.at(place, "the file requires itself", "remove the line")


DANGLING_APPEND = Rule(
    "dangling-append",
    "A bbappend matches no recipe.",
    "correct the file name, or add the layer that provides the recipe",
    explanation="""
    BitBake stops and lists the bbappends that have no recipe. PetaLinux turns this error into a warning,
    and the bbappend then has no effect.
    """,
)


@lint_check(DANGLING_APPEND, Recipe)
def dangling_append(recipe: Recipe, context: Context) -> Iterator[Finding]:
    names = context.names_for(recipe.path)
    if not (names and recipe.is_append) or names.recipes_under(recipe.path):
        return
    other_versions = [path.name for path in names.recipes.get(recipe.name, ())]
    if other_versions:
        hint = f"the layers have {', '.join(other_versions)}"
    elif (layer := layer_with(recipe.name)) and layer.collection not in context.collections:
        adding = how_to_add(layer, context.release.series.name, context.project, context.collections)
        hint = f"{recipe.name} is in {layer.name}; list this file in BBFILES_DYNAMIC, or {adding}"
    else:
        hint = _nearest(recipe.name, names.recipes)
    missing = "" if other_versions else recipe.name
    yield DANGLING_APPEND.at(Location(recipe.path), "no recipe matches this bbappend", hint, missing=missing)
