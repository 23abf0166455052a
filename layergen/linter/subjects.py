"""What the checks look at, besides recipes, layers and projects."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from layergen.bitbake.core_variables import INSTALL_LISTS, PLAIN_CLASSES
from layergen.bitbake.overrides import has_old_operator, split_name
from layergen.bitbake.recipe import Recipe
from layergen.bitbake.sources import local_name
from layergen.bitbake.syntax import RECIPE_SUFFIXES, Parsed, Statement, parse_file
from layergen.bitbake.variables import Setting, find_include, split_words
from layergen.catalog import Catalog
from layergen.catalog.release_schema import OverlayClass
from layergen.catalog.releases import Release
from layergen.conf_files import USER_CONF_FILES
from layergen.diagnostics import Location
from layergen.formats.fpga.bitstream import Bitstream, read_bitstream
from layergen.formats.fpga.devicetree import TreeSource, read_source
from layergen.formats.fpga.files import TREE_SOURCE_SUFFIXES, Unreadable
from layergen.formats.text import lines_of, read_text
from layergen.linter.uses import Uses
from layergen.project.layer import DiskLayer, recipe_name


def is_self_contained(recipe: Recipe, *allowed_classes: str) -> bool:
    """Whether no class, unread include or Python code can set a variable that the recipe does not set itself."""
    has_simple_classes = all(name in PLAIN_CLASSES or name in allowed_classes for name in recipe.inherits)
    return has_simple_classes and recipe.complete and not recipe.is_append and not recipe.has_anonymous_python


class MetadataFile:
    """One file of BitBake metadata."""

    def __init__(self, path: Path, parsed: Parsed, release: Release) -> None:
        self.path = path
        self.parsed = parsed
        self.release = release

    @property
    def colons(self) -> bool:
        return self.release.colons

    @property
    def catalog(self) -> Catalog:
        return self.release.catalog

    @property
    def is_user_conf(self) -> bool:
        """Whether it is the user's configuration, which BitBake reads before the machine's and the distro's."""
        return self.path.name in USER_CONF_FILES or self.path.parent.name in ("layergen", "multiconfig")

    @cached_property
    def settings(self) -> list[Setting]:
        settings = []
        for statement in self.parsed.statements:
            if statement.kind == "assignment" and not statement.flag:
                # Read a name in the old syntax as it was intended, so that one run finds all its problems.
                colons = self.colons and not has_old_operator(statement.name)
                settings.append(Setting(self.path, statement, split_name(statement.name, colons=colons)))
        return settings

    @cached_property
    def lines(self) -> list[str]:
        return lines_of(self.path)

    @cached_property
    def by_name(self) -> dict[str, list[Statement]]:
        found: dict[str, list[Statement]] = {}
        for statement in self.parsed.statements:
            found.setdefault(statement.name, []).append(statement)
        return found

    @cached_property
    def packages(self) -> set[str]:
        packages: set[str] = set()
        for setting in self.settings:
            if setting.name.base in ("PACKAGES", "PACKAGE_BEFORE_PN"):
                packages.update(setting.statement.value.split())
        return packages

    @cached_property
    def relatives(self) -> list[MetadataFile]:
        """The files in the same layer that it includes, and the files in the same directory that include it."""
        paths = dict.fromkeys([*self._included(), *self._includers()])
        readable = [path for path in paths if path != self.path and os.access(path, os.R_OK)]
        return [MetadataFile(path, parse_file(path), self.release) for path in readable]

    def _included(self) -> Iterator[Path]:
        layer = DiskLayer.containing(self.path.parent)
        for statement in self.parsed.statements:
            for name in statement.value.split() if statement.is_include else ():
                if path := find_include(self._expand_name(name), self.path, [layer.root] if layer else []):
                    yield path

    def _includers(self) -> Iterator[Path]:
        if self.path.suffix != ".inc":
            return
        for path in sorted(self.path.parent.iterdir()):
            if path.suffix in (*RECIPE_SUFFIXES, ".inc") and os.path.isfile(path) and _may_include(path, self.path):
                yield path

    def _expand_name(self, text: str) -> str:
        return re.sub(r"\$\{B?PN\}", lambda _: recipe_name(self.path), text)

    @cached_property
    def uses(self) -> Uses:
        """The names that this file and its relatives use."""
        return Uses(statement for source in (self, *self.relatives) for statement in source.parsed.statements)

    def listed(self, variables: Sequence[str]) -> Iterator[tuple[str, Location]]:
        """Yield the literal words that it adds to these variables on every machine."""
        for setting in self.settings:
            name = setting.name
            if name.base not in variables or name.operation == "remove":
                continue
            if all(override.startswith("pn-") for override in name.overrides):
                for word in split_words(setting.statement.value):
                    if re.fullmatch(r"\w[-\w.+]*", word):
                        yield word, setting.statement.location(self.path, word)


def _may_include(path: Path, included: Path) -> bool:
    text = read_text(path) if os.access(path, os.R_OK) else ""
    return included.name in text or ("PN}.inc" in text and included.stem == recipe_name(path))


class PackageUses(NamedTuple):
    """The packages that a file requests unconditionally."""

    path: Path
    uses: list[tuple[str, Location]]
    recipe: Recipe | None

    @classmethod
    def of(cls, source: MetadataFile, recipe: Recipe | None) -> PackageUses:
        if recipe is None:
            return cls(source.path, list(source.listed(INSTALL_LISTS)) if source.is_user_conf else [], None)
        uses = []
        for variable in ("RDEPENDS", *INSTALL_LISTS):
            # The first override of RDEPENDS is the package. Any other override is a condition.
            expected_overrides = 1 if variable == "RDEPENDS" else 0
            for word in recipe.words(variable):
                if not word.conditional and len(word.setting.name.overrides) == expected_overrides:
                    uses.append((word.text, word.location))
        return cls(source.path, uses, recipe)


class Input(NamedTuple):
    name: str
    """As it is written in SRC_URI."""
    location: Location
    path: Path | None

    @property
    def shown(self) -> str:
        """The name of the user's file. A layer that is not written yet contains links to its inputs."""
        return Path(os.readlink(self.path)).name if self.path and self.path.is_symlink() else self.name


class OverlayRecipe:
    """A recipe that builds an FPGA overlay from local files."""

    def __init__(self, recipe: Recipe, bbclass: OverlayClass, inherited_at: Location) -> None:
        self.recipe = recipe
        self.bbclass = bbclass
        self.inherited_at = inherited_at

    @classmethod
    def of(cls, recipe: Recipe, release: Release) -> OverlayRecipe | None:
        places = [place for name, place in recipe.inherits.items() if name in release.catalog.overlay_classes]
        if not places or not release.overlay or recipe.is_append or not recipe.complete:
            return None
        for setting in recipe.assignments("SRC_URI"):
            value = setting.statement.value
            # dfx_user_dts.bbclass skips its checks if a source is remote, and the linter cannot read one.
            if "git://" in value or "https://" in value:
                return None
            if not all(word.startswith("file://") and "${" not in word for word in recipe.expand(value).split()):
                return None
        return cls(recipe, release.overlay, places[0])

    @cached_property
    def inputs(self) -> list[Input]:
        inputs = []
        for word in self.recipe.words("SRC_URI"):
            if name := local_name(word.text):
                inputs.append(Input(name, word.location, self.recipe.find_source(name)))
        return inputs

    def inputs_with(self, *suffixes: str) -> list[Input]:
        return [entry for entry in self.inputs if entry.name.endswith(suffixes)]

    def files(self, *suffixes: str) -> list[tuple[Input, Path]]:
        return [(entry, entry.path) for entry in self.inputs_with(*suffixes) if entry.path and entry.path.is_file()]

    @cached_property
    def bitstreams(self) -> list[tuple[Input, Bitstream]]:
        """The .bit files that can be read."""
        found = []
        for entry, path in self.files(".bit"):
            try:
                found.append((entry, read_bitstream(path)))
            except Unreadable:
                continue
        return found

    @cached_property
    def sources(self) -> list[TreeSource]:
        """The device tree sources, with the main one first. Empty if one of them cannot be read."""
        try:
            found = [read_source(path) for _, path in self.files(*TREE_SOURCE_SUFFIXES)]
        except Unreadable:
            return []
        return sorted(found, key=lambda source: source.path.suffix == ".dtsi")

    @property
    def has_plugin_line(self) -> bool:
        """Whether the class will compile the source as an overlay."""
        return any(source.first_line(r"^/plugin/;") for source in self.sources)

    @cached_property
    def include_directories(self) -> list[Path]:
        """The directories in which the compiler looks for included files."""
        return [entry.path for entry in self.inputs if entry.path and entry.path.is_dir()]
