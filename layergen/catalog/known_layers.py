"""Well-known layers, used to tell the user which layer has a missing recipe."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from layergen.catalog.data import load
from layergen.catalog.releases import Release


class KnownLayer(NamedTuple):
    name: str
    git: str
    collection: str
    recipes: str
    directory: str = ""
    depends: Sequence[str] = ()
    commits: dict[str, str] = {}
    """For a layer that a key implies: the commit to clone, by series."""


@cache
def known_layers() -> list[KnownLayer]:
    return [KnownLayer(name=name, **keys) for name, keys in load("known-layers.yaml")["layers"].items()]


def layer_of_collection(collection: str) -> KnownLayer | None:
    return next((layer for layer in known_layers() if layer.collection == collection), None)


def with_dependencies(layer: KnownLayer, is_present: Callable[[KnownLayer], bool]) -> list[KnownLayer]:
    """Return the layer, followed by those of its dependencies that are not present."""
    by_name, needed = {each.name: each for each in known_layers()}, [layer]
    for each in needed:
        needed += [by_name[name] for name in each.depends if by_name[name] not in needed]
    return [layer, *(each for each in needed[1:] if not is_present(each))]


def layers_entry(layers: Sequence[KnownLayer], series: str) -> str:
    """Return a value for the manifest's `layers`, with one entry for each repository.

    An entry is named after a layer, because the project may already have a clone with the repository's name.
    """
    repositories: dict[str, list[KnownLayer]] = {}
    for layer in layers:
        repositories.setdefault(layer.git, []).append(layer)
    entries = []
    for git, inside in repositories.items():
        directories = [layer.directory or "." for layer in inside]
        listed = "" if directories == ["."] else f", layers: [{', '.join(directories)}]"
        entries.append(f"{inside[0].name}: {{git: {git}, branch: {series}{listed}}}")
    return f"{{{', '.join(entries)}}}"


@cache
def _by_recipe() -> dict[str, KnownLayer]:
    return {recipe: layer for layer in known_layers() for recipe in layer.recipes.split()}


def known_recipe_of(name: str) -> str:
    """Return the known recipe for a recipe or package name. Most package names start with their recipe's name."""
    stem = name.removeprefix("nativesdk-")
    while stem and stem not in _by_recipe():
        stem = stem.rpartition("-")[0]
    return stem


@cache
def _core_recipes() -> frozenset[str]:
    return frozenset(recipe for group in load("core.yaml") for recipe in group["names"].split())


def is_known_recipe(name: str) -> bool:
    """Whether oe-core or a well-known layer has a recipe of exactly this name, in any series."""
    return name in _core_recipes() or name in _by_recipe()


def layer_with(name: str) -> KnownLayer | None:
    return _by_recipe().get(known_recipe_of(name))


@cache
def dropped() -> frozenset[str]:
    """Return the recipes that PetaLinux had, and that no layer has any more."""
    return frozenset(load("known-layers.yaml")["dropped"].split())


@cache
def amd_recipes() -> frozenset[str]:
    return frozenset(load("known-layers.yaml")["amd"].split())


def is_dropped(recipe: str, release: Release) -> bool:
    return release.within("scarthgap", None) and recipe in dropped()


def recipe_of_library(name: str) -> str:
    """Return the recipe of a library, or nothing if it is unknown.

    `name` is a header, or the library's name for the linker, CMake or pkg-config.
    """
    from layergen.catalog.runtime import runtime

    stem = re.sub(r"/.*|\.h\w*$", "", name).lower()
    without_version = re.sub(r"-?[\d.]+$", "", stem)
    for each in (stem, without_version):
        for spelling in (f"lib{each.removeprefix('lib')}", each, each.removeprefix("lib")):
            if recipe := runtime().library_recipes.get(spelling):
                return recipe
            if spelling in _core_recipes():
                return spelling
            if layer := _by_recipe().get(spelling):
                return f"{spelling} (from {layer.name})"
    return ""
