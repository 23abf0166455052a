"""The well-known layers, for saying where a recipe is that a build lacks."""

from __future__ import annotations

from functools import cache

from layergen.catalog.data import load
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


def layer_with(name: str) -> KnownLayer | None:
    """Of a recipe, or of a package that is named after its recipe, as most are."""
    parts = name.removeprefix("nativesdk-").split("-")
    stems = ("-".join(parts[:count]) for count in range(len(parts), 0, -1))
    return next(filter(None, map(_by_recipe().get, stems)), None)


@cache
def dropped() -> frozenset[str]:
    """What PetaLinux had, and no layer has any more."""
    return frozenset(load("known-layers.yaml")["dropped"].split())
