"""What rules look at, besides recipes, layers and projects."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from layergen.bitbake.overrides import has_old_operator, split_name
from layergen.bitbake.recipe import Recipe, local_name
from layergen.bitbake.syntax import Parsed, Statement
from layergen.bitbake.variables import Setting
from layergen.catalog.releases import OverlayClass, amd_releases
from layergen.diagnostics import Location
from layergen.fpga.bitstream import Bitstream, read_bitstream
from layergen.fpga.devicetree import TreeSource, read_source
from layergen.fpga.files import Unreadable

SOURCE_SUFFIXES = (".dtsi", ".dts", ".dtso")
_USERS_CONF = ("local.conf", "site.conf", "auto.conf", "petalinuxbsp.conf")


@dataclass(frozen=True)
class Source:
    """One file of BitBake metadata."""

    path: Path
    parsed: Parsed
    colons: bool

    @property
    def is_read_first(self) -> bool:
        """Whether it is the user's configuration, which BitBake reads before the machine's and the distro's."""
        return self.path.name in _USERS_CONF or self.path.parent.name in ("layergen", "multiconfig")

    @cached_property
    def settings(self) -> list[Setting]:
        assignments = (s for s in self.parsed.statements if s.kind == "assignment" and not s.flag)
        # A name in the wrong syntax is taken as it was meant, so that one run finds all that is wrong with it.
        return [
            Setting(self.path, s, split_name(s.name, colons=self.colons and not has_old_operator(s.name)))
            for s in assignments
        ]

    def at(self, statement: Statement) -> Location:
        return Location(self.path, statement.line)


def overlay_classes() -> set[str]:
    return {release.overlay.bbclass for release in amd_releases() if release.overlay}


@dataclass(frozen=True)
class Input:
    name: str
    """As SRC_URI has it."""
    location: Location
    path: Path | None

    @property
    def shown(self) -> str:
        """The user's own name for it: a layer that is not written yet links to its inputs."""
        return Path(os.readlink(self.path)).name if self.path and self.path.is_symlink() else self.name


@dataclass(frozen=True)
class OverlayRecipe:
    """A recipe that builds an FPGA overlay from local files."""

    recipe: Recipe
    bbclass: OverlayClass
    inherited_at: Location

    @classmethod
    def of(cls, recipe: Recipe, bbclass: OverlayClass | None) -> OverlayRecipe | None:
        inherited = next((place for name, place in recipe.inherits.items() if name in overlay_classes()), None)
        urls = [setting.statement.value for setting in recipe.assignments("SRC_URI")]
        # The class checks nothing once a source is remote, and here nothing could be read either.
        local = recipe.complete and not any("git://" in url or "https://" in url for url in urls)
        known = all(
            word.startswith("file://") and "${" not in word for url in urls for word in recipe.expand(url).split()
        )
        return (
            cls(recipe, bbclass, inherited)
            if inherited and bbclass and local and known and not recipe.is_append
            else None
        )

    @cached_property
    def inputs(self) -> list[Input]:
        names = ((local_name(word.text), word.location) for word in self.recipe.words("SRC_URI"))
        return [Input(name, location, self.recipe.find_source(name)) for name, location in names if name]

    def ending(self, *suffixes: str) -> list[Input]:
        return [entry for entry in self.inputs if entry.name.endswith(suffixes)]

    def files(self, *suffixes: str) -> list[tuple[Input, Path]]:
        return [(entry, entry.path) for entry in self.ending(*suffixes) if entry.path and entry.path.is_file()]

    @cached_property
    def bitstreams(self) -> list[tuple[Input, Bitstream]]:
        """Those that can be read."""
        found = []
        for entry, path in self.files(".bit"):
            try:
                found.append((entry, read_bitstream(path)))
            except Unreadable:
                continue
        return found

    @cached_property
    def sources(self) -> list[TreeSource]:
        """The device-tree sources, the one that gets built first; none if one of them cannot be read."""
        try:
            found = [read_source(path) for _, path in self.files(*SOURCE_SUFFIXES)]
        except Unreadable:
            return []
        return sorted(found, key=lambda source: source.path.suffix == ".dtsi")

    @cached_property
    def include_folders(self) -> list[Path]:
        """Where the compiler will find what a source includes."""
        return [entry.path for entry in self.inputs if entry.path and entry.path.is_dir()]
