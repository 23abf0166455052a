"""The configuration that wic sees when it builds an SD image."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from layergen.bitbake.evaluator import Part
from layergen.bitbake.recipe import Recipe
from layergen.bitbake.syntax import RECIPE_SUFFIXES, Statement
from layergen.bitbake.values import Values
from layergen.conf_files import BUILD_CONF_FILES
from layergen.diagnostics import Location
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import lines_of
from layergen.linter.context import Context
from layergen.linter.subjects import MetadataFile
from layergen.project.layer import recipe_name
from layergen.project.names import Names
from layergen.project.yocto import YoctoBuild

_WIC_VARIABLES = lazy_pattern(r"WKS_FILES?|IMAGE_BOOT_FILES|IMAGE_FSTYPES")
# OE-Core: WKS_SEARCH_PATH in image_types_wic.bbclass.
_KICKSTART_DIRECTORIES = ("wic", "files/wic", "scripts/lib/wic/canned-wks", "../scripts/lib/wic/canned-wks")


@dataclass(frozen=True)
class Partition:
    location: Location
    options: dict[str, str]

    @property
    def plugin(self) -> str:
        """Plugin names are spelled with hyphens or underscores, depending on the release."""
        return self.options.get("source", "").replace("_", "-")

    @property
    def parameters(self) -> dict[str, str]:
        pairs = (pair.partition("=") for pair in self.options.get("sourceparams", "").split(","))
        return {key: value for key, _, value in pairs}


def _configures_wic(source: MetadataFile) -> bool:
    return any(_WIC_VARIABLES.match(setting.name.base) for setting in source.settings)


@dataclass(frozen=True)
class BootChain:
    path: Path
    """The file that is linted: the build's configuration, a machine or an image."""
    statements: list[tuple[Path, Statement]]
    values: Values
    names: Names

    @classmethod
    def of(cls, source: MetadataFile, recipe: Recipe | None, context: Context) -> BootChain | None:
        path, project, colons = source.path, context.project, context.release.colons
        if not (isinstance(project, YoctoBuild) and _configures_wic(source) and (names := context.names_for(path))):
            return None
        if path.parent.name == "machine" and path.suffix == ".conf":
            machine, machine_conf = path.stem, path
        elif recipe or source.is_user_conf:
            machine = project.machine.name if project.machine else ""
            if (found := project.machine_conf(machine)) is None:
                return None
            machine_conf = found
        else:
            return None
        statements = []
        for name in BUILD_CONF_FILES:
            if os.path.isfile(conf := project.root / "conf" / name):
                statements += Recipe(conf, names.search_path, colons=colons).statements
        of_machine = Recipe(machine_conf, names.search_path, colons=colons)
        statements += of_machine.statements + (recipe.statements if recipe else [])
        if not of_machine.complete or all(each != path for each, _ in statements):
            return None
        values = Values(statements, {"MACHINE": machine}, colons=colons, overrides=[machine])
        return cls(path, statements, values, names)

    @cached_property
    def other_files(self) -> dict[Path, dict[str, list[str]]]:
        """The assignments in the classes, images and distros that may also apply. Other machines cannot."""
        read = {path for path, _ in self.statements}
        return {
            path: assigned
            for path, assigned in self.names.configuring.items()
            if path not in read and "machine" not in path.parts[-5:-1] and path.stem != "image_types_wic"
        }

    def is_set_elsewhere(self, variable: str) -> bool:
        for assignments in self.other_files.values():
            if any(name.startswith(variable) and "[" not in name for name in assignments):
                return True
        return False

    @property
    def builds_wic(self) -> bool:
        return self.wic_location is not None

    @property
    def wic_location(self) -> Location | None:
        """Where IMAGE_FSTYPES gets a wic type in every configuration."""
        for word in self.values.words("IMAGE_FSTYPES"):
            if word.certain and word.text.partition(".")[0] == "wic":
                return word.location
        return None

    @property
    def is_recipe(self) -> bool:
        return self.path.suffix in RECIPE_SUFFIXES

    @property
    def may_get_kickstart_elsewhere(self) -> bool:
        """An image gets no setting from another image, but a machine may be meant for the images that have one."""
        for path, assignments in self.other_files.items():
            is_other_image = path.suffix in RECIPE_SUFFIXES and recipe_name(path) != recipe_name(self.path)
            if not (self.is_recipe and is_other_image) and assignments.keys() & {"WKS_FILE", "WKS_FILES"}:
                return True
        return False

    @property
    def kickstart_names(self) -> list[Part]:
        return self.values.words("WKS_FILES") or self.values.words("WKS_FILE")

    @cached_property
    def kickstart_directories(self) -> list[Path]:
        images = {path.parent: None for path in self.names.configuring if path.suffix in (".bb", ".bbappend")}
        return [
            *(root / name for root in self.names.search_path for name in _KICKSTART_DIRECTORIES),
            *images,
            self.path.parent,
        ]

    def find_kickstart(self, name: str) -> Path | None:
        for directory in self.kickstart_directories:
            if os.path.isfile(directory / name):
                return Path(os.path.normpath(directory / name))
        return None

    @cached_property
    def kickstart(self) -> Path | None:
        """The kickstart file, if it is the same in every configuration."""
        for word in self.kickstart_names:
            if not (word.certain and word.is_known):
                return None
            if found := self.find_kickstart(word.text):
                return found
        return None

    @property
    def partitions(self) -> Iterator[Partition]:
        path = self.kickstart
        if path is None:
            return
        for number, line in enumerate(lines_of(path), 1):
            if re.match(r"\s*part(?:ition)?\s", line):
                text = self.values.expand(line) if path.suffix == ".in" else line
                options = re.findall(r"""--([-\w]+)[= ]+(?:"([^"]*)"|([^-\s]\S*))""", text)
                yield Partition(Location(path, number), {name: quoted or plain for name, quoted, plain in options})
