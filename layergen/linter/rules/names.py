"""Names that nothing provides."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from layergen.bitbake.core_variables import INSTALL_LISTS
from layergen.bitbake.recipe import Recipe
from layergen.bitbake.syntax import RECIPE_SUFFIXES
from layergen.bitbake.variables import find_include, is_literal, split_words
from layergen.catalog.history import main_package, package_advice, replacement
from layergen.catalog.known_layers import known_layers, known_recipe_of, layer_with
from layergen.diagnostics import Location, Severity, closest
from layergen.linter.model.recipe import RecipeModel
from layergen.linter.rule import Context, Hit, replacing, rule
from layergen.linter.subjects import MetadataFile
from layergen.project.missing_layers import how_to_add
from layergen.project.names import Names


def _nearest(name: str, known: Iterable[str]) -> str:
    # difflib is slow on tens of thousands of names, and a typo keeps the length and the start or the end.
    alike = (k for k in known if abs(len(k) - len(name)) < 4 and (k[:2] == name[:2] or k[-3:] == name[-3:]))
    near = closest(name, alike, 3)
    return f"did you mean {' or '.join(near)}?" if near else ""


def _absent(name: str, kind: str, place: Location, advice: str | None, known: Iterable[str], context: Context) -> Hit:
    message, layer = f"nothing provides the {kind} '{name}'", layer_with(name)
    recommended = [
        each for each in (context.layer.recommends if context.layer else ()) if each not in context.collections
    ]
    # With the recipe at hand, the name of its package is misspelt, and no layer is missing.
    if layer and known_recipe_of(name) in context.names_in_sight.recipes:
        layer = None
    if layer and layer.collection not in context.collections and not advice:
        adding = how_to_add(layer, context.release.series.name, context.project, context.collections)
        advice = f"it is in {layer.name}; {adding}"
        recommended = [layer.name] * (layer.collection in recommended)
    else:
        recommended = [each for each in recommended if all(each != layer.collection for layer in known_layers())]
    if recommended:
        message += f"; the build lacks {' and '.join(recommended)}, which LAYERRECOMMENDS names"
    return Hit(place, message, advice or _nearest(name, known), "warning" if recommended else None, missing=name)


def check_package(name: str, place: Location, names: Names | None, context: Context) -> Iterator[Hit]:
    if not re.fullmatch(r"[A-Za-z][-\w.+]*", name):
        return
    advice = package_advice(name, context.release)
    if names and not names.has_package(name):
        yield _absent(name, "package", place, advice, names.packages, context)
    # The index takes any name that Python might make, so the catalog may know better.
    elif advice and main_package(name) not in context.names_in_sight.recipes:
        yield Hit(place, f"AMD's layers of {context.release.name} have no {name}", advice, "warning")


@rule("unknown-package", Recipe, fix="correct the name, or add the layer that has it")
def unknown_package(recipe: Recipe, context: Context) -> Iterator[Hit]:
    """No layer of the build provides this package or recipe.

    BitBake finds that only after it has parsed every recipe: "Nothing RPROVIDES". RDEPENDS and
    IMAGE_INSTALL take the names of packages, DEPENDS those of recipes. Names that the catalog knows
    to be gone are reported without the layers too, as warnings.
    """
    hits = list(_unknown_dependencies(recipe, context))
    if hits and _is_built(model := context.models.of(recipe), context):
        yield from (hit for package, hit in hits if not package or model.surely_makes(package))


def _unknown_dependencies(recipe: Recipe, context: Context) -> Iterator[tuple[str, Hit]]:
    """Each with the package that has it, if it is one of RDEPENDS."""
    names = context.names_for(recipe.path)
    for variable in ("RDEPENDS", *INSTALL_LISTS, "DEPENDS"):
        for word in recipe.words(variable):
            overrides = word.setting.name.overrides
            if word.conditional or len(overrides) > (variable == "RDEPENDS") or "-ptest" in "".join(overrides):
                continue
            if variable != "DEPENDS":
                yield from (
                    ("".join(overrides), hit) for hit in check_package(word.text, word.location, names, context)
                )
            elif names and re.fullmatch(r"[A-Za-z][-\w.+]*", word.text) and not names.has_target(word.text):
                advice = "that is a package; name its recipe" if names.has_package(word.text) else None
                yield "", _absent(word.text, "recipe", word.location, advice, names.recipes, context)


def _is_built(model: RecipeModel, context: Context) -> bool:
    """A recipe that is meant for other machines or distros may name what only they have."""
    recipe = model.recipe
    limits = ("REQUIRED_DISTRO_FEATURES", "REQUIRED_MACHINE_FEATURES", "SKIP_RECIPE", "COMPATIBLE_HOST")
    if any(map(recipe.assignments, limits)) or any("SkipRecipe" in s.value for _, s in recipe.statements):
        return False
    overrides = context.machine_overrides
    in_force = [s for s in recipe.assignments("COMPATIBLE_MACHINE") if overrides >= {*s.name.overrides}]
    pattern = max(reversed(in_force), key=lambda s: len(s.name.overrides)).statement.value if in_force else ""
    try:
        return not pattern or any(re.match(pattern, override) for override in overrides) or pattern == ".*"
    except re.error:
        return False


@rule("unknown-in-image", MetadataFile, fix="correct the name, or add the layer that has it")
def unknown_in_image(source: MetadataFile, context: Context) -> Iterator[Hit]:
    """The configuration adds a package to the image that no layer provides.

    The build stops with "Nothing RPROVIDES" once every recipe is parsed.
    """
    for word, place in source.listed(INSTALL_LISTS) if source.is_read_first else ():
        yield from check_package(word, place, context.names_for(source.path), context)


def _other_class(name: str, context: Context) -> str | None:
    """As `replacement`, but for the classes that only some flows have."""
    classes, overlay = context.catalog.history.classes, context.release.overlay
    instead = replacement(classes, name, context.release)
    span = classes.get(instead or name)
    if span and overlay and context.flow and context.flow.name in span.not_under:
        return f"{overlay.bbclass}, with a bitstream and its device tree as sources"
    return instead


@rule("unknown-class", Recipe, fix="correct the name, or add the layer that has it")
def unknown_class(recipe: Recipe, context: Context) -> Iterator[Hit]:
    """The recipe inherits a class that the build does not have.

    The parse stops with "Could not inherit file". Classes come and go with releases: AMD's overlay class
    is fpgamanager_custom up to 2023.1 and dfx_user_dts from 2023.2.
    """
    names = context.names_for(recipe.path)
    for name, place in recipe.inherits.items():
        instead = _other_class(name, context)
        if name in recipe.conditional_inherits or not re.fullmatch(r"[-\w.+]+", name) or name.endswith(".bbclass"):
            continue
        # AMD's overlay class has only changed its name.
        is_renamed = instead and {name, instead} <= context.catalog.overlay_classes
        repair = replacing(recipe.statement_at(place), name, instead) if instead and is_renamed else None
        if names and name not in names.classes:
            hint = f"inherit {instead}" if instead else _nearest(name, names.classes)
            yield Hit(place, f"no layer has the class {name}", hint, repair=repair, missing=f"the class {name}")
        elif instead is not None and not names and name not in context.names_in_sight.classes:
            # A layer that is not in sight may carry one of the core's old classes on.
            severity: Severity = "error" if name.startswith(("fpga", "dfx")) else "warning"
            hint = f"inherit {instead}" if instead else ""
            yield Hit(place, f"{context.release.name} has no class {name}", hint, severity, repair)


@rule("unknown-include", MetadataFile, fix="correct the path, or add the layer that has the file")
def unknown_include(source: MetadataFile, context: Context) -> Iterator[Hit]:
    """A required file does not exist.

    The parse stops with "Could not include required file". A path is looked for beside the file, then in
    every layer. Without the layers, only a plain file name is checked.
    """
    names = context.names_for(source.path) if source.is_read_first or source.path.suffix in RECIPE_SUFFIXES else None
    for statement in source.parsed.statements:
        required = split_words(statement.value) if (statement.kind, statement.name) == ("directive", "require") else []
        for name in filter(is_literal, required):
            found = find_include(name, source.path, context.search_path)
            if found is None and (names or "/" not in name or name.startswith("conf/layergen/")):
                beside = (path.name for path in source.path.parent.iterdir())
                yield Hit(
                    source.at(statement),
                    f"the required file {name} is not found",
                    _nearest(name, beside),
                    missing=name * ("/" in name),
                )
            elif found and found.resolve() == source.path.resolve():
                yield Hit(source.at(statement), "the file requires itself", "remove the line")


@rule("dangling-append", Recipe, fix="correct the file's name, or add the layer that has the recipe")
def dangling_append(recipe: Recipe, context: Context) -> Iterator[Hit]:
    """A bbappend has no recipe.

    BitBake stops with "No recipes available for". PetaLinux makes that a warning, and the bbappend then has
    no effect.
    """
    names = context.names_for(recipe.path)
    if names and recipe.is_append and not names.recipes_under(recipe.path):
        others = [path.name for path in names.recipes.get(recipe.name, ())]
        hint = f"the layers have {', '.join(others)}" if others else _nearest(recipe.name, names.recipes)
        if not others and (layer := layer_with(recipe.name)) and layer.collection not in context.collections:
            adding = how_to_add(layer, context.release.series.name, context.project, context.collections)
            hint = f"{recipe.name} is in {layer.name}; move this file below BBFILES_DYNAMIC, or {adding}"
        yield Hit(Location(recipe.path), "no recipe matches this bbappend", hint, missing="" if others else recipe.name)
