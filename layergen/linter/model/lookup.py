"""The models of a build's recipes."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from layergen.bitbake.recipe import Recipe
from layergen.catalog.packaging import packaging
from layergen.catalog.releases import Release
from layergen.linter.model.recipe import RecipeModel
from layergen.project.names import Names

_KEPT = 200


class Models:
    def __init__(self, names: Names, search_path: Sequence[Path], release: Release) -> None:
        self._names, self._search_path, self._release = names, search_path, release
        self._cores = [layer.root for layer in names.layers if "core" in layer.collections]
        self._kept: dict[Path, RecipeModel] = {}

    def of(self, recipe: Recipe) -> RecipeModel:
        """Of a bbappend, that of the recipe under it, if there is one such recipe."""
        under = self._names.recipes_under(recipe.path) if recipe.is_append else [recipe.path]
        if len(under) != 1 or not os.access(under[0], os.R_OK):
            return RecipeModel(recipe, self._release)
        appends = [*dict.fromkeys([*self._appends_to(under[0]), *[recipe.path] * recipe.is_append])]
        if appends or any(map(self._own_class, recipe.inherits)):
            recipe = self._read(under[0], appends)
        return RecipeModel(recipe, self._release)

    def at(self, path: Path) -> RecipeModel:
        if path not in self._kept:
            if len(self._kept) == _KEPT:
                self._kept.clear()
            self._kept[path] = RecipeModel(self._read(path, self._appends_to(path)), self._release)
        return self._kept[path]

    def named_like(self, package: str) -> list[RecipeModel]:
        """All versions of the recipe that a package is named after."""
        parts = package.split("-")
        stems = ("-".join(parts[:count]) for count in range(len(parts), 0, -1))
        paths = next(filter(None, map(self._names.recipes.get, stems)), [])
        return [self.at(path) for path in paths] if all(map(_is_readable, paths)) else []

    def _read(self, path: Path, appends: Sequence[Path]) -> Recipe:
        return Recipe(path, self._search_path, colons=self._release.colons, appends=appends, classes=self._own_class)

    def _appends_to(self, path: Path) -> list[Path]:
        fitting = (each for each in self._names.appends_to(path) if path.stem.startswith(each.stem.partition("%")[0]))
        return [each for each in fitting if ("%" in each.stem or each.stem == path.stem) and _is_readable(each)]

    def _own_class(self, name: str) -> Path | None:
        """The core layer's classes do most of their work in Python, so only the catalog can tell what they do."""
        path = None if name in packaging().classes else self._names.classes.get(name)
        return path if path and not any(core in path.parents for core in self._cores) else None


def _is_readable(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)
