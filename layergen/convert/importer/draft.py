"""The manifest under construction, with a record of what was imported and what was skipped."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from layergen import rules
from layergen.bitbake.recipe import Recipe
from layergen.bitbake.syntax import RECIPE_SUFFIXES
from layergen.convert.importer.source import ImportSource
from layergen.diagnostics import Finding, Location
from layergen.formats.kconfig import Entry
from layergen.formats.section import Section
from layergen.formats.text import read_text
from layergen.project.walk import Link, Listing

FROM_PETALINUX = "PetaLinux boilerplate, which a new project provides and a Yocto build does not need"
DECLARATIONS = "layergen declares the manifest's packages itself"


@dataclass
class Draft:
    source: ImportSource
    directory: Path
    """The directory that the manifest will be written to."""
    name: str
    keys: dict[str, Any] = field(default_factory=dict)
    """The manifest's keys, starting at `description`."""
    incomplete_overlays: dict[str, dict[str, Any]] = field(default_factory=dict)
    listing: Listing = field(default_factory=lambda: Listing(Path()))
    """The contents of the layer."""
    directories: list[str] = field(default_factory=list)
    """The empty directories to create next to the manifest."""
    inputs: dict[str, Path | str | Link] = field(default_factory=dict)
    """The files to copy, or their text, by path relative to the manifest."""
    enabled: list[str] = field(default_factory=list)
    """The packages that the project installs in its image."""
    requested: set[str] = field(default_factory=set)
    """Those of them that a line of the project adds, rather than the menu."""
    dropped_defaults: list[str] = field(default_factory=list)
    """Those of them that are PetaLinux's defaults, and that a move to another flow leaves out."""
    pending_files: dict[Path, None] = field(default_factory=dict)
    """The layer's files that no step has handled yet."""
    pending_settings: dict[str, Entry] = field(default_factory=dict)
    """The settings of PetaLinux's system menu that differ from the default, and that no step has handled yet."""
    decided_paths: set[Path] = field(default_factory=set)
    """The paths outside the layer that a decision already names."""
    rewritten: dict[Path, str] = field(default_factory=dict)
    """The remaining text of partly converted bbappends."""
    copied_recipes: list[Recipe] = field(default_factory=list)
    """The originals of the recipes that are copied under `recipes`."""
    converted: dict[Path, list[tuple[str, str]]] = field(default_factory=dict)
    """The manifest's entries for each recipe or bbappend that became apps, services, files or `modify`."""
    kept: dict[Path, str] = field(default_factory=dict)
    """Why a recipe or a bbappend is not converted. One that is listed from the start is left as it is."""
    imported: dict[str, list[str]] = field(default_factory=dict)
    """What was imported, by manifest key."""
    skipped: dict[str, list[str]] = field(default_factory=dict)
    """What was skipped, by reason."""
    imported_files: set[Path] = field(default_factory=set)
    """The files that were imported, either as copies or into the manifest's text."""
    warnings: list[Finding] = field(default_factory=list)
    _recipes: dict[Path, Recipe] = field(default_factory=dict)

    def section(self, *keys: str) -> dict[str, Any]:
        section = self.keys
        for key in keys:
            section = section.setdefault(key, {})
        return section

    def extend(self, key: str, items: Iterable[str]) -> None:
        """Append items to the list at a dotted key."""
        *parents, last = key.split(".")
        for item in items:
            self.section(*parents).setdefault(last, []).append(item)

    def add_input(self, name: str, content: Path | str | Link) -> str:
        """Return the input's path: `name`, numbered if another file has it. An outside file is linked, not copied."""
        if isinstance(content, Path) and not self.source.contains(content):
            message = f"this points to {content.resolve()}, so it stays a symlink"
            self.warn(Location(content), message, "check that this is intended")
            content = Link(str(content.resolve()))
        path, number = Path(name), 1
        while self.inputs.setdefault(name, content) != content:
            number += 1
            name = str(path.with_stem(f"{path.stem}-{number}"))
        return name

    def mark_imported(self, what: Path | Location | str, key: str) -> None:
        if not isinstance(what, str):
            self.imported_files.add(what.path if isinstance(what, Location) else what)
        self.imported.setdefault(key, []).append(self._mark_handled(what))

    def unmark_imported(self, *names: str) -> None:
        """Record that a later step took these packages or image features out of the manifest again."""
        for key in ("packages", "image.features"):
            self.imported[key] = [name for name in self.imported.get(key, ()) if name not in names]
            if not self.imported[key]:
                del self.imported[key]

    def skip(self, what: Path | Location | str, reason: str) -> None:
        self.skipped.setdefault(reason, []).append(self._mark_handled(what))

    def warn(self, location: Location, message: str, hint: str) -> None:
        self.warnings.append(rules.IMPORT.at(location, message, hint))

    def append_words(self, variable: str, words: Iterable[str], kind: str = "append") -> None:
        """Add the words that are new to a variable under `conf.append` or `conf.remove`."""
        section = self.section("conf", kind)
        section[variable] = " ".join(dict.fromkeys([*section.get(variable, "").split(), *words]))

    def settings_like(self, pattern: str) -> list[Entry]:
        return [entry for symbol, entry in self.pending_settings.items() if re.fullmatch(pattern, symbol)]

    def claim(self, key: str, *symbols: str) -> None:
        """Record that a manifest key has these menu settings."""
        for symbol in symbols:
            self.pending_settings.pop(symbol, None)
            self.mark_imported(symbol, key)

    def dismiss(self, reason: str, *symbols: str) -> None:
        """Record that the new build does not need these menu settings."""
        for symbol in symbols:
            self.pending_settings.pop(symbol, None)
            self.skip(symbol, reason)

    def decide(self, settings: Sequence[Entry], message: str, hint: str) -> None:
        """Leave these menu settings to the user, as one decision."""
        for entry in settings:
            self.pending_settings.pop(entry.symbol, None)
        # The URL of a mirror or a repository may have a password.
        message, hint = (re.sub(r"(://[^/@:\s]+):[^/@\s]+@", r"\1:***@", text) for text in (message, hint))
        self.warn(settings[0].location, message, hint)

    def shown(self, location: Location) -> str:
        path, line = location.path, f":{location.line}" if location.line else ""
        if path.is_relative_to(self.directory) and not path.is_relative_to(self.source.root):
            return f"./{path.relative_to(self.directory)}{line}"
        base = self.source.layer.root if self.source.layer.root in path.parents else self.source.root
        return os.path.relpath(path, base) + line

    def text_of_input(self, name: str) -> str:
        """A link has no text of its own."""
        content = self.inputs[name]
        if isinstance(content, Path):
            return read_text(content)
        return content if isinstance(content, str) else ""

    def pending_recipes(self) -> list[Recipe]:
        paths = [path for path in self.pending_files if path.suffix in RECIPE_SUFFIXES and path.is_file()]
        for path in paths:
            if path not in self._recipes:
                self._recipes[path] = Recipe(path, [self.source.layer.root], colons=self.source.original_release.colons)
        return [self._recipes[path] for path in paths]

    def _mark_handled(self, what: Path | Location | str) -> str:
        """Remove a file or a directory's files from the pending ones, and return the name for the report."""
        if isinstance(what, str):
            return what
        if isinstance(what, Location):
            return self.shown(what)
        is_directory = os.path.isdir(what) and not os.path.islink(what)
        if is_directory and what not in self.pending_files:
            handled = [path for path in self.pending_files if what in path.parents]
        else:
            handled = [what]
        for path in handled:
            self.pending_files.pop(path, None)
        return self.shown(Location(what)) + ("/" if is_directory else "")


def is_valid(section: type[Section], **keys: Any) -> bool:
    """Return whether a section of the manifest accepts these keys."""
    try:
        section.model_validate(keys)
    except ValidationError:
        return False
    return True
