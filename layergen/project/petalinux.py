"""PetaLinux projects."""

from __future__ import annotations

import itertools
import os
import re
from functools import cached_property
from pathlib import Path

from layergen.bitbake.variables import Variables
from layergen.catalog.releases import Release, newer_amd_release, series_of_core_layer
from layergen.conf_files import BBLAYERS_CONF, MENU_FILES, PETALINUX_CONF, PLACES, SYSTEM_CONFIG, USER_ROOTFSCONFIG
from layergen.diagnostics import Location
from layergen.flows import PETALINUX, Flow
from layergen.formats.archives import open_zip
from layergen.formats.kconfig import Entry, read_entries
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import lines_of
from layergen.project.base import DEFAULT_IMAGES, FRAGMENTS, IMAGES_SYMBOL, Machine, Project, Version
from layergen.project.layer import DiskLayer

# Projects of 2019.2 have it in lower case.
_PROJECT_ROOT = lazy_pattern(r"\$(?:\{PROOT\}|\(PROOT\)|PROOT\b)/*", re.IGNORECASE)
_SOCS = {"SYSTEM_ZYNQMP": "zynqmp", "SYSTEM_ZYNQ": "zynq", "SYSTEM_VERSAL": "versal", "SYSTEM_MICROBLAZE": "microblaze"}


class PetaLinuxProject(Project):
    title = "PetaLinux project"
    shared_names = (PETALINUX_CONF, USER_ROOTFSCONFIG, *MENU_FILES)

    @property
    def flow(self) -> Flow:
        return PETALINUX

    @cached_property
    def meta_user(self) -> DiskLayer:
        return DiskLayer(self.root / "project-spec/meta-user")

    @property
    def record_home(self) -> Path:
        return self.meta_user.root

    @property
    def build_directory(self) -> Path:
        return self.root / "build"

    def layer_directory(self, name: str) -> Path:
        return self.meta_user.root

    @cached_property
    def config(self) -> dict[str, Entry]:
        return {entry.symbol: entry for entry in read_entries(self.shared_file(SYSTEM_CONFIG))}

    def option_path(self, symbol: str) -> Path:
        return self.path_of(self.option(symbol))

    def path_of(self, value: str) -> Path:
        return self.root / _PROJECT_ROOT.sub("", value)

    def path_in_build(self, value: str) -> Path:
        """Resolve a path that BitBake gets. It runs in build/, so a relative path starts there."""
        value = re.sub(r"^\$\{?(TOPDIR|BUILDDIR)\b\}?/*", "", value)
        base = self.root if _PROJECT_ROOT.match(value) else self.build_directory
        # build/ may not exist yet, so `..` is resolved without the file system.
        return Path(os.path.normpath(base / _PROJECT_ROOT.sub("", value)))

    @property
    def hardware_directories(self) -> list[Path]:
        return [self.root / "project-spec/hw-description"]

    @property
    def has_bitstream(self) -> bool:
        """False only if the hardware description shows that the design has no bitstream."""
        from zipfile import is_zipfile

        [hardware] = self.hardware_directories
        names = [path.name for path in hardware.glob("*")]
        has_description = "system-top.dts" in names
        for xsa in filter(is_zipfile, hardware.glob("*.xsa")):
            has_description = True
            with open_zip(xsa) as members:
                names += [member.name for member in members]
        return not has_description or any(name.endswith(".bit") for name in names)

    @cached_property
    def version(self) -> Version:
        # A git checkout of a project may have this file under the second name, or not at all.
        for path in (self.root / ".petalinux/metadata", self.root / ".petalinux/metadata.original"):
            for number, line in enumerate(lines_of(path), 1):
                if found := re.match(r"\W*PETALINUX_VER\s*=\W*(\d{4}\.\d+(?:\.\d+)?)", line):
                    stated = found[1]
                    matching = tuple(
                        release for release in self.catalog.amd_releases() if release.matches_version(stated)
                    )
                    return Version(stated, Location(path, number), matching or self._newer_release(stated))
        series = self.meta_user.series
        candidates = tuple(self.catalog.amd_releases(series))
        # The product name or the host name often contains the release, such as 2022_2.
        labels = re.sub(r"[-_]", ".", f"{self.option('SUBSYSTEM_PRODUCT')} {self.option('SUBSYSTEM_HOSTNAME')}")
        guesses = [release.name for release in candidates if release.name in labels]
        return Version(" ".join(series), Location(self.meta_user.conf), candidates, guesses[-1] if guesses else "")

    def _newer_release(self, version: str) -> tuple[Release, ...]:
        series = self.meta_user.series
        base = series_of_core_layer(series[-1], self.catalog) if series else None
        newer = newer_amd_release(version, self.catalog, base)
        return (newer,) if newer else ()

    @cached_property
    def machine(self) -> Machine | None:
        soc = next((symbol for symbol in _SOCS if self.option(symbol) == "y"), None)
        entry = self.config.get("YOCTO_MACHINE_NAME") or self.config.get(soc or "")
        if entry is None:
            return None
        name, tree = self.option("YOCTO_MACHINE_NAME"), self.option("SUBSYSTEM_MACHINE_NAME")
        return Machine(name, entry.location, False, _SOCS.get(soc or ""), "petalinux-config", tree)

    @property
    def enables_overlays(self) -> bool:
        return self.option("SUBSYSTEM_FPGA_MANAGER") == "y" or super().enables_overlays

    @cached_property
    def user_layers(self) -> dict[str, list[DiskLayer]]:
        """The layers of each USER_LAYER_n symbol.

        PetaLinux stops reading at the first empty one (gen-machine-conf, lib/update_buildconf.py).
        """
        found: dict[str, list[DiskLayer]] = {}
        while value := self.option(symbol := f"USER_LAYER_{len(found)}"):
            found[symbol] = [DiskLayer(self.path_in_build(word)) for word in value.split()]
        return found

    @cached_property
    def layers(self) -> list[DiskLayer]:
        # The vendor's layers exist only after petalinux-config has run.
        known = {"TOPDIR": str(self.root / "build"), "PROOT": str(self.root)}
        listed = Variables(known).read(self.build_directory / PLACES[BBLAYERS_CONF]).words("BBLAYERS")
        return _unique([*(DiskLayer(Path(word)) for word in listed), *self.own_layers])

    @property
    def own_layers(self) -> list[DiskLayer]:
        return _unique([self.meta_user, *itertools.chain(*self.user_layers.values())])

    @property
    def required_layers(self) -> list[DiskLayer]:
        return self.own_layers

    @property
    def own_directories(self) -> list[Path]:
        return [layer.root for layer in self.own_layers]

    @property
    def missing_layers_hint(self) -> str:
        return "run petalinux-config, which unpacks the layers"

    def listed_at(self, layer: DiskLayer) -> Location:
        for symbol, listed in self.user_layers.items():
            if any(each.root == layer.root for each in listed):
                return self.config[symbol].location
        return Location(layer.conf)

    @property
    def ignored_layer_entries(self) -> list[Location]:
        """The USER_LAYER_n entries that follow the first empty one."""
        slots = (entry for symbol, entry in self.config.items() if re.fullmatch(r"USER_LAYER_\d+", symbol))
        return [slot.location for slot in slots if slot.value not in ("", "n") and slot.symbol not in self.user_layers]

    @cached_property
    def base_trees(self) -> list[Path]:
        return sorted(self.path_of(self.option(IMAGES_SYMBOL) or DEFAULT_IMAGES).glob("system*.dtb"))

    def configuration(self, skip: str | None = FRAGMENTS) -> Variables:
        return Variables({}, [self.meta_user.root], skip).read(self.shared_file(PETALINUX_CONF))


def _unique(layers: list[DiskLayer]) -> list[DiskLayer]:
    by_root = {layer.root: layer for layer in layers}
    return list(by_root.values())
