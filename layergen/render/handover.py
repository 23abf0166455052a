"""What the project's own appends do already, as they do where the manifest was imported from.

A patch cannot be applied twice, nor a node be deleted twice. So the manifest's copy waits until the user
has taken the project's out.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from layergen.bitbake.recipe import Recipe, local_name
from layergen.bitbake.syntax import read_text
from layergen.catalog.petalinux import without_stock_lines
from layergen.diagnostics import Finding, Location, short
from layergen.manifest.target import Target
from layergen.project.base import RECIPES
from layergen.project.layer import recipe_name
from layergen.render.layer import Layer

_LISTS_SOURCES = ("SRC_URI", "FILESEXTRAPATHS")


def not_in_project(paths: Sequence[Path], recipe: str, target: Target, layer: Layer) -> list[Path]:
    """Those of these sources that the project does not add to the recipe itself."""
    theirs = {
        source: word.location
        for append in (_appends_to(recipe, target, layer) if paths else ())
        for word in append.words("SRC_URI")
        if not word.conditional and not word.setting.name.overrides
        if (name := local_name(word.text)) and (source := append.find_source(name)) and source.is_file()
    }
    remaining = []
    for path in paths:
        ours = _meaning(path)
        twin = next((source for source in theirs if source.suffix == path.suffix and _meaning(source) == ours), None)
        if twin and ours:
            _tell(path, twin, theirs[twin], layer)
            continue
        remaining.append(path)
        for source in theirs if path.suffix == ".patch" else ():
            if source.name == path.name:
                message = f"this applies a patch of the same name as {short(path)}, which would come on top of it"
                layer.findings.append(Finding(theirs[source], "warning", "hand-over", message, "keep one of the two"))
    return remaining


def _tell(ours: Path, twin: Path, listed: Location, layer: Layer) -> None:
    # PetaLinux's own lines need the file to stay.
    is_needed = without_stock_lines(read_text(twin)) != read_text(twin) or twin.name == "bsp.cfg"
    step = f"take those lines out of {short(twin)}" if is_needed else f"take {twin.name} out of this SRC_URI"
    message = f"the project has {short(ours)} already, and keeps its own"
    layer.findings.append(Finding(listed, "note", "hand-over", message, f"to hand it over to the manifest, {step}"))


def render(target: Target, layer: Layer) -> None:
    """Hold back the user's appends that say nothing but what one of the project's says."""
    for name, file in list(layer.files.items()):
        if name.endswith(".bbappend") and isinstance(file.content, Path):
            ours = Recipe(file.content, [], colons=target.release.colons)
            for theirs in _appends_to(ours.name, target, layer):
                if theirs.version == ours.version and set() < _deeds(ours) <= _deeds(theirs):
                    message = f"the project has {short(ours.path)} already, and keeps its own"
                    hint = "to hand it over to the manifest, take those lines out of this file"
                    layer.findings.append(Finding(Location(theirs.path), "note", "hand-over", message, hint))
                    del layer.files[name]
                    break


def _appends_to(recipe: str, target: Target, layer: Layer) -> Iterator[Recipe]:
    """Other than those that this manifest brings."""
    for path in target.project.appends if target.project else ():
        is_ours = RECIPES in path.parts or "/".join(path.parts[-3:]) in layer.files
        if recipe_name(path) == recipe and not is_ours and path.is_file():
            yield Recipe(path, [], colons=target.release.colons)


def _deeds(append: Recipe) -> set[object]:
    statements = (statement for _, statement in append.statements if not statement.name.startswith(_LISTS_SOURCES))
    return {*(statement.lines for statement in statements), *(word.text for word in append.words("SRC_URI"))}


def _meaning(path: Path) -> list[str]:
    return [line for line in without_stock_lines(read_text(path)).splitlines() if line.strip()]
