"""The configuration that wic sees when it makes an image's card."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from layergen.bitbake.recipe import Recipe
from layergen.bitbake.syntax import Statement, lines_of
from layergen.bitbake.values import Part, Values
from layergen.catalog.releases import Release
from layergen.conf_files import BUILD_CONF_FILES
from layergen.diagnostics import Location
from layergen.linter.subjects import MetadataFile
from layergen.project import Project, YoctoBuild
from layergen.project.names import Names

_OF_THE_CARD = re.compile(r"WKS_FILES?|IMAGE_BOOT_FILES|IMAGE_FSTYPES")
_KICKSTART_DIRECTORIES = ("wic", "files/wic", "scripts/lib/wic/canned-wks", "../scripts/lib/wic/canned-wks")


@dataclass(frozen=True)
class Partition:
    location: Location
    options: dict[str, str]

    @property
    def parameters(self) -> dict[str, str]:
        pairs = (pair.partition("=") for pair in self.options.get("sourceparams", "").split(","))
        return {key: value for key, _, value in pairs}


def _is_about_the_card(source: MetadataFile) -> bool:
    return any(_OF_THE_CARD.match(setting.name.base) for setting in source.settings)


@dataclass(frozen=True)
class BootChain:
    path: Path
    """The file that is linted: the build's configuration, a machine or an image."""
    statements: list[tuple[Path, Statement]]
    values: Values
    names: Names

    @classmethod
    def of(
        cls, source: MetadataFile, recipe: Recipe | None, names: Names | None, project: Project | None, release: Release
    ) -> BootChain | None:
        path = source.path
        if not (names and isinstance(project, YoctoBuild) and _is_about_the_card(source)):
            return None
        is_machine = path.parent.name == "machine" and path.suffix == ".conf"
        machine = path.stem if is_machine else project.machine.name if project.machine else ""
        conf = path if is_machine else project.machine_conf(machine)
        if conf is None or not (is_machine or recipe or source.is_read_first):
            return None
        own = [each for name in BUILD_CONF_FILES if os.path.isfile(each := project.root / "conf" / name)]
        files = [Recipe(each, names.search_path, colons=release.colons) for each in (*own, conf)]
        statements = [statement for each in (*files, *filter(None, [recipe])) for statement in each.statements]
        if not files[-1].complete or all(each != path for each, _ in statements):
            return None
        values = Values(statements, {"MACHINE": machine}, colons=release.colons, overrides=[machine])
        return cls(path, statements, values, names)

    @cached_property
    def others(self) -> dict[Path, dict[str, list[str]]]:
        """The classes, images and distros, any of which may have a say. Other machines have none."""
        read = {path for path, _ in self.statements}
        return {
            path: assigned
            for path, assigned in self.names.configuring.items()
            if path not in read and "machine" not in path.parts[-5:-1] and path.stem != "image_types_wic"
        }

    def is_set_elsewhere(self, variable: str) -> bool:
        return any(
            name.startswith(variable) and "[" not in name for assigned in self.others.values() for name in assigned
        )

    @property
    def makes_card(self) -> bool:
        return any(word.certain and word.text.partition(".")[0] == "wic" for word in self.values.words("IMAGE_FSTYPES"))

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
        paths = (directory / name for directory in self.kickstart_directories)
        return next((Path(os.path.normpath(path)) for path in paths if os.path.isfile(path)), None)

    @cached_property
    def kickstart(self) -> Path | None:
        """If it is the same in every configuration."""
        for word in self.kickstart_names:
            if not (word.certain and word.is_known):
                return None
            if found := self.find_kickstart(word.text):
                return found
        return None

    @property
    def partitions(self) -> Iterator[Partition]:
        path = self.kickstart
        for number, line in enumerate(lines_of(path) if path else (), 1):
            if path and re.match(r"\s*part(?:ition)?\s", line):
                text = self.values.expand(line) if path.suffix == ".in" else line
                options = re.findall(r"""--([-\w]+)[= ]+(?:"([^"]*)"|([^-\s]\S*))""", text)
                yield Partition(Location(path, number), {name: quoted or plain for name, quoted, plain in options})
