"""Mark the files of a layer that come from private sources, and add the class that guards them in a build."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePath

from layergen import rules
from layergen.bitbake.syntax import RECIPE_SUFFIXES
from layergen.conf_files import MENU_FILES
from layergen.diagnostics import LayergenError, Location, short
from layergen.formats.kconfig import parse_entries
from layergen.layer.assignment import Assignment
from layergen.layer.fragment import conf_file, fragment_path
from layergen.layer.inputs import listed_names
from layergen.layer.layer import File, Layer, Line
from layergen.layer.template import fill
from layergen.manifest.private import without_private_values
from layergen.manifest.resolution import resolve
from layergen.manifest.target import Target
from layergen.project.layer import recipe_name
from layergen.project.privacy import private_files


def mark_private(target: Target, layer: Layer, render: Callable[[Target], Layer]) -> None:
    """A generated file is public only if it is the same when the private manifest files are left out."""
    sources = (file.source for file in layer.files.values() if file.source)
    reasons = private_files(sources, target.document.path.parent)
    public = _public_layer(target, render) if target.document.private else layer
    private = []
    for name, file in layer.files.items():
        is_generated = isinstance(file.content, str) and not file.shared
        is_public = name in public.files and public.files[name].content == file.content
        if file.is_private or file.source in reasons or (is_generated and not is_public):
            layer.files[name] = replace(file, is_private=True)
            private.append(name)
    if private:
        _add_guard(sorted(private), target, layer)
    public_lines = {line.text for line in public.lines}
    for index, line in enumerate(layer.lines):
        if line.text not in public_lines and _holds_value(line):
            layer.lines[index] = line._replace(is_private=True)
    _add_notes({**target.document.private, **reasons}, layer)


def _holds_value(line: Line) -> bool:
    """Only the text values of PetaLinux's menus can be secret. Other lines name packages, symbols and layers."""
    entries = parse_entries(line.text, line.origin.path) if line.file in MENU_FILES else []
    return any(entry.is_text and entry.value and not entry.symbol.startswith("USER_LAYER_") for entry in entries)


def _add_notes(reasons: dict[Path, str], layer: Layer) -> None:
    by_reason: dict[str, list[Path]] = {}
    for path, reason in reasons.items():
        by_reason.setdefault(reason, []).append(path)
    for reason, (first, *others) in by_reason.items():
        message = f"this file is private ({reason}), so its contents are kept out of git and diffs"
        if others:
            message += f"; the same applies to {listed_names(map(short, others))}"
        hint = "copy it to each clone yourself; if it is not secret, run 'chmod a+r' and 'git add' on it"
        layer.findings.append(rules.PRIVATE_INPUT.at(Location(first), message, hint, severity="note"))


def _public_layer(target: Target, render: Callable[[Target], Layer]) -> Layer:
    document = without_private_values(target.document)
    try:
        return render(resolve(document, target.selection, target.project, features=target.all_features))
    except LayergenError:
        return Layer()  # Without its private files, the manifest is not valid.


def _add_guard(names: list[str], target: Target, layer: Layer) -> None:
    """BitBake would not notice a missing bbappend, or a file that is missing from a source directory."""
    guard, origin = f"layergen-{target.name}-private", target.at("name")
    values = {"function": re.sub(r"\W", "_", guard), "recipes": ascii(_recipes_using(names, layer))}
    text = fill("layer/private.bbclass", target, names=map(ascii, names), **values)
    layer.add(f"classes/{guard}.bbclass", File(text, origin))
    layer.configure("Stop the build if a private file is missing", Assignment("INHERIT", guard, "+="), origin)
    fragment = fragment_path(target.name)
    layer.files[fragment] = replace(conf_file(layer.conf, target), is_private=fragment in names)


def _recipes_using(names: list[str], layer: Layer) -> list[str]:
    """Patterns for the recipes that may use these files: those of the nearest directory above each that has any."""
    below: dict[PurePath, set[str]] = {}
    for name in layer.files:
        if name.endswith(RECIPE_SUFFIXES):
            for directory in PurePath(name).parents[:-1]:
                below.setdefault(directory, set()).add(recipe_name(name).replace("%", "*"))
    recipes: set[str] = set()
    for name in names:
        owners = [directory for directory in PurePath(name).parents if directory in below]
        if owners:
            recipes |= below[owners[0]]
    return sorted(recipes)
