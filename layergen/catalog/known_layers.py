"""The well-known layers, for saying where a recipe is that a build lacks."""

from __future__ import annotations

import re
from functools import cache

from layergen.catalog.data import load
from layergen.catalog.runtime import runtime
from layergen.document import Section


class KnownLayer(Section):
    name: str
    git: str
    directory: str = ""
    collection: str
    recipes: str

    @property
    def entry(self) -> str:
        """What adds it under a manifest's `layers`."""
        inside = f", layers: {self.directory}" if self.directory else ""
        return f"{{{self.name}: {{git: {self.git}{inside}}}}}"


@cache
def known_layers() -> list[KnownLayer]:
    return [KnownLayer(name=name, **keys) for name, keys in load("known-layers.yaml")["layers"].items()]


@cache
def _by_recipe() -> dict[str, KnownLayer]:
    return {recipe: layer for layer in known_layers() for recipe in layer.recipes.split()}


def known_recipe_of(name: str) -> str:
    """Of a recipe, or of a package that is named after its recipe, as most are."""
    parts = name.removeprefix("nativesdk-").split("-")
    stems = ("-".join(parts[:count]) for count in range(len(parts), 0, -1))
    return next((stem for stem in stems if stem in _by_recipe()), "")


def layer_with(name: str) -> KnownLayer | None:
    return _by_recipe().get(known_recipe_of(name))


@cache
def dropped() -> frozenset[str]:
    """What PetaLinux had, and no layer has any more."""
    return frozenset(load("known-layers.yaml")["dropped"].split())


def recipe_of_library(name: str) -> str:
    """By its name as a linker, CMake or pkg-config spells it, or by its header. Empty if none is known."""
    stem = re.sub(r"/.*|\.h\w*$", "", name).lower()
    core = {recipe for group in load("core.yaml") for recipe in group["names"].split()}
    for each in (stem, re.sub(r"-?[\d.]+$", "", stem)):
        for spelling in (f"lib{each.removeprefix('lib')}", each, each.removeprefix("lib")):
            if recipe := runtime().library_recipes.get(spelling):
                return recipe
            if spelling in core or spelling in _by_recipe():
                return spelling if spelling in core else f"{spelling} (of {_by_recipe()[spelling].name})"
    return ""
