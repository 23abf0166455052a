"""`recipes`: the user's own folders, carried as they are."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from layergen.diagnostics import Location, short
from layergen.manifest.target import Target
from layergen.manifest.values import slug
from layergen.project.base import RECIPES, RECORDS
from layergen.render.layer import File, Layer

_NOT_CARRIED = {".git", "__pycache__", ".DS_Store"}
# When the folder is a whole layer, these would take the place of the project's own.
_OF_THE_LAYER_ITSELF = re.compile(r"[^/]+|conf/(?:layer\.conf|petalinuxbsp\.conf|user-rootfsconfig)")


def render(target: Target, layer: Layer) -> None:
    for index, folder in enumerate(target.manifest.recipes):
        origin = target.at("recipes", index)
        if (folder / RECORDS).is_dir() or (target.project and folder == target.project.layer_folder(target.layer_name)):
            layer.reject(origin, f"{short(folder)} is a layer that layergen writes to", "keep your recipes outside it")
            continue
        paths = list(files_below(folder, origin, layer))
        recipes = [path.relative_to(folder) for path in paths if path.suffix in (".bb", ".bbappend")]
        if not recipes:
            layer.reject(origin, f"{short(folder)} holds no .bb or .bbappend file")
            continue
        home = _home(folder, recipes)
        for path in paths:
            inside = (home / path.relative_to(folder)).as_posix()
            if not _OF_THE_LAYER_ITSELF.fullmatch(inside):
                layer.add(inside, File(path, origin, executable=is_executable(path)))


def _home(folder: Path, recipes: list[Path]) -> Path:
    """Where a folder must go for its recipes to lie at recipes-*/*/*.bb."""
    depth = min(len(recipe.parts) for recipe in recipes)
    if depth > 2:
        return Path()
    # A `recipes-` folder keeps its name, which a `require` may spell out.
    group = folder.parent if depth == 1 else folder
    return Path(slug(group.name) if group.name.startswith("recipes-") else RECIPES, slug(folder.name) * (depth == 1))


def is_executable(path: Path) -> bool:
    return bool(path.stat().st_mode & 0o100)


def files_below(folder: Path, origin: Location, layer: Layer, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """In a fixed order, through links, and never into a layer that layergen wrote."""
    above = (*above, folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.name in _NOT_CARRIED or path.name == RECORDS or os.path.isdir(path / RECORDS):
            continue
        if os.path.isfile(path):
            yield path
        elif not os.path.isdir(path):
            layer.reject(origin, f"{short(path)} is a dangling link, or no regular file", "mend or remove it")
        elif path.resolve() in above:
            layer.reject(origin, f"{short(path)} links to a folder that holds it", "remove the link")
        else:
            yield from files_below(path, origin, layer, above)
