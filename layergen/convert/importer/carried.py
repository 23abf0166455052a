"""The layer's files: which are in question at all, and which go under `recipes` once the other steps are done."""

from __future__ import annotations

import fnmatch
import os
from pathlib import Path

from layergen.apply.record import read_records
from layergen.apply.site import Site
from layergen.bitbake.recipe import Recipe, local_name
from layergen.catalog.petalinux import stock
from layergen.convert.importer.draft import Draft
from layergen.diagnostics import Location
from layergen.lint.engine import RECIPE_SUFFIXES
from layergen.manifest.values import slug
from layergen.project.layer import recipe_name
from layergen.project.walk import files_below

FOLDER = "recipes"
# Where recipes go that a plain layer would not find, or that would take the place of a new project's own.
_MOVED = "recipes-imported"


def begin(draft: Draft) -> None:
    layer, project = draft.origin.layer, draft.origin.project

    def on_fault(path: Path, fault: str) -> None:
        draft.warn(Location(path), f"this {fault}, and is left out", "put the file itself beside the manifest")

    draft.open_files = dict.fromkeys(files_below(layer.root, on_fault) if layer.root.is_dir() else ())
    site = Site.of_project(project) if project else Site.of_layer(layer.root)
    for name, record in read_records(site).items():
        for path in map(site.path, record.files):
            draft.leave(path, f"layergen wrote it, from the manifest '{name}'; keep using that")
    for path in [path for path in draft.open_files if path.suffix in RECIPE_SUFFIXES]:
        if layer.knows_patterns and not layer.finds(path):
            draft.leave(path, "BitBake never reads it, since BBFILES does not match it")


def finish(draft: Draft) -> None:
    _leave_demos(draft)
    root, recipes = draft.origin.layer.root, draft.open_recipes()
    # A file that went into the manifest may serve another recipe as well.
    shared = (path for recipe in recipes if recipe.path not in draft.rewritten for path in _sources(recipe))
    draft.open_files |= dict.fromkeys(path for path in shared if path.is_relative_to(root))
    used = {Path(os.path.normpath(folder)) for r in recipes for folder in (r.path.parent, *r.source_folders)}
    used |= {path.parent for path in draft.open_files if path.suffix == ".inc"}
    moved = _moved_folders(recipes, draft)
    for path in list(draft.open_files):
        inside = path.relative_to(root)
        if len(inside.parts) == 1 or inside.parts[0].startswith("."):
            draft.leave(
                root / inside.parts[0], "lies at the layer's top, where layergen writes its own README and conf"
            )
        elif "recipes-" in str(inside.parent) and used.isdisjoint(path.parents):
            draft.leave(path, "no recipe or append that remains uses it")
        else:
            home = next((folder for folder in path.parents if folder in moved), None)
            place = moved[home] / path.relative_to(home) if home else inside
            draft.add_input(f"{FOLDER}/{place}", draft.rewritten.get(path, path))
            draft.take(path, FOLDER)
            if not path.resolve().is_relative_to(draft.origin.root.resolve()):
                draft.warn(
                    Location(path), f"this leads to {path.resolve()}, which was copied", "check that it is meant"
                )
    if any(name.startswith(f"{FOLDER}/") for name in draft.inputs):
        draft.keys[FOLDER] = FOLDER


def _leave_demos(draft: Draft) -> None:
    groups = [draft.keys, *draft.section("packagegroups").values()]
    wanted = {name for group in groups for key in ("packages", "recommends") for name in group.get(key, ())}
    wanted |= {word.text for recipe in draft.open_recipes() for word in recipe.words("RDEPENDS")}
    for path in [path for path in draft.open_files if path.suffix == ".bb" and draft.origin.is_petalinuxs]:
        if recipe_name(path) == path.parent.name and path.parent.name in set(stock().demos) - wanted:
            draft.leave(path.parent, "a demo of PetaLinux's that is not enabled")


def _sources(recipe: Recipe) -> list[Path]:
    names = filter(None, (local_name(word.text) for word in recipe.words("SRC_URI")))
    found = (recipe.find_source(name) for name in names)
    return [Path(os.path.normpath(path)) for path in found if path and path.is_file()]


def _moved_folders(recipes: list[Recipe], draft: Draft) -> dict[Path, Path]:
    layer, moved = draft.origin.layer, dict[Path, Path]()
    for recipe in recipes:
        folder = recipe.path.parent
        inside = folder.relative_to(layer.root)
        is_usual = len(inside.parts) == 2 and fnmatch.fnmatchcase(inside.parts[0], "recipes-*")
        if folder not in moved and (not is_usual or (recipe.path in draft.rewritten and draft.origin.is_petalinuxs)):
            place = Path(_MOVED, slug(folder.name))
            moved[folder] = Path(_MOVED, slug(str(inside))) if place in moved.values() else place
        if layer.exists and not layer.finds(recipe.path, ()):
            message = "BitBake read this only beside a certain layer, and now always will"
            draft.warn(Location(recipe.path), message, "delete its copy if the new build lacks that layer")
    return moved
