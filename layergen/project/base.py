"""The common interface of PetaLinux projects and Yocto build directories."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from layergen.bitbake.variables import Variables
from layergen.catalog import Catalog
from layergen.catalog.releases import Release
from layergen.conf_files import PLACES
from layergen.diagnostics import Location
from layergen.flows import Flow
from layergen.formats.kconfig import Entry
from layergen.formats.patterns import lazy_pattern
from layergen.project.layer import DiskLayer, recipe_name

FRAGMENTS = "conf/layergen/"
RECIPES = "recipes-layergen"
SETUP_MARK = ".layergen-setup"
RECORDS = ".layergen"
_OVERLAY_SWITCH = lazy_pattern("fpga-overlay|fpga-manager|FPGA_MNGR_RECONFIG_ENABLE")
# The default image. kas also builds it if its configuration has no target (kas/config.py).
CORE_IMAGE = "core-image-minimal"
PETALINUX_IMAGE = "petalinux-image-minimal"
IMAGES_SYMBOL, DEFAULT_IMAGES = "PLNX_IMAGES_LOCATION", "images/linux"


class BaseImages(NamedTuple):
    """The images that a manifest extends."""

    names: tuple[str, ...]
    doubt: str = ""
    """Why the project's image cannot be detected. If set, `names` lists the candidates."""


class Version(NamedTuple):
    """The release that a project's files state."""

    text: str
    """The release as the files write it. Empty if they state none."""
    location: Location
    candidates: tuple[Release, ...] = ()
    """The catalog's releases that match. Empty if the catalog does not know this release."""
    guess: str = ""
    """A release that appears in free text, such as the host name."""


class Machine(NamedTuple):
    name: str
    location: Location
    is_default: bool
    soc: str | None
    """None if the SoC is unknown. Empty if the machine has no SoC, such as a QEMU machine."""
    owner: str = ""
    """The tool that manages MACHINE, if it must not be set in a conf file."""
    device_tree: str = ""


class Project(ABC):
    title: str
    shared_names: tuple[str, ...]
    """The user's files that layergen adds lines to."""

    def __init__(self, root: Path, catalog: Catalog | None = None) -> None:
        self.root = root
        self.catalog = catalog or Catalog()

    def with_catalog(self, catalog: Catalog) -> Project:
        return type(self)(self.root, catalog)

    @property
    @abstractmethod
    def flow(self) -> Flow: ...

    @property
    @abstractmethod
    def version(self) -> Version: ...

    @property
    @abstractmethod
    def machine(self) -> Machine | None: ...

    @property
    @abstractmethod
    def layers(self) -> list[DiskLayer]:
        """The layers that the project lists, whether or not they are on disk."""

    @property
    @abstractmethod
    def own_layers(self) -> list[DiskLayer]:
        """The layers that the user maintains, as opposed to the vendor's."""

    @property
    @abstractmethod
    def record_home(self) -> Path:
        """The directory that contains .layergen/."""

    @property
    def build_directory(self) -> Path:
        """BitBake's TOPDIR."""
        return self.root

    @abstractmethod
    def layer_directory(self, name: str) -> Path:
        """Return the directory of the generated layer."""

    def shared_file(self, name: str) -> Path:
        return self.root / PLACES[name]

    @property
    def bblayers(self) -> Variables | None:
        """None if the tool writes bblayers.conf itself."""
        return None

    @property
    def made_by_kas(self) -> bool:
        return False

    @property
    def made_by_setup(self) -> bool:
        return (self.root / SETUP_MARK).is_file()

    @property
    def required_layers(self) -> list[DiskLayer]:
        """The layers that must be on disk before the first build."""
        return self.layers

    @abstractmethod
    def listed_at(self, layer: DiskLayer) -> Location: ...

    @property
    def ignored_layer_entries(self) -> list[Location]:
        return []

    @property
    @abstractmethod
    def own_directories(self) -> list[Path]:
        """All directories that contain the user's own metadata."""

    @property
    def hardware_directories(self) -> list[Path]:
        """The directories outside the layers from which a build reads the hardware design."""
        return []

    def fragment_for(self, variable: str) -> str:
        """Return the value that one of BitBake's built-in configuration fragments gives MACHINE or DISTRO."""
        return ""

    def multiconfigs(self, machine: str) -> list[str]:
        """Return the multiconfigs that the configuration or the machine enables.

        An empty `machine` means the build's own.
        """
        return []

    @cached_property
    def config(self) -> dict[str, Entry]:
        """The entries of PetaLinux's system configuration, by symbol. Other projects have none."""
        return {}

    def option(self, symbol: str) -> str:
        return (self.config[symbol].value or "") if symbol in self.config else ""

    @abstractmethod
    def configuration(self, skip: str | None = FRAGMENTS) -> Variables:
        """Read the user's BitBake configuration, without the includes whose names start with `skip`."""

    @property
    def enables_overlays(self) -> bool:
        """Whether the user's own configuration enables the FPGA manager."""
        for setting in self.configuration().settings:
            if _OVERLAY_SWITCH.search(f"{setting.statement.name} {setting.statement.value}"):
                return True
        return False

    def lists(self, layer: DiskLayer) -> bool:
        return any(listed.root.resolve() == layer.root.resolve() for listed in self.layers)

    @property
    def search_path(self) -> list[Path]:
        """BBPATH, as far as the list of layers determines it."""
        return [self.build_directory, *(layer.root for layer in self.layers)]

    @property
    @abstractmethod
    def missing_layers_hint(self) -> str: ...

    @property
    def has_all_layers(self) -> bool:
        """Whether every layer of the build is on disk. Only then can a name be reported as unknown."""
        return "core" in self.collections and all(layer.exists for layer in self.layers)

    @property
    @abstractmethod
    def base_trees(self) -> list[Path]:
        """The device trees that the project has built."""

    @cached_property
    def masks(self) -> list[str]:
        masks = self.configuration().words("BBMASK")
        for layer in self.layers:
            masks += layer.variables.words("BBMASK")
        return masks

    def mask_of(self, path: Path) -> str:
        """Return the pattern in BBMASK that hides a file, or an empty string."""
        return next((mask for mask in self.masks if _is_masked(path, mask)), "")

    @cached_property
    def collections(self) -> dict[str, DiskLayer]:
        return {name: layer for layer in self.layers for name in layer.collections}

    @cached_property
    def appends(self) -> list[Path]:
        return [path for layer in self.layers for path in layer.recipes(".bbappend")]

    @cached_property
    def recipes(self) -> dict[str, Path]:
        """The recipes by name, without those that layergen generated."""
        recipes = {}
        for layer in self.layers:
            for path in layer.recipes():
                if path.parent.parent.name != RECIPES:
                    recipes[recipe_name(path)] = path
        return recipes


def kas_include_path(directory: Path, name: str) -> Path:
    """Return the path of the kas include file that adds a manifest to a kas build."""
    return directory / f"layergen-{name}.kas.yml"


def _is_masked(path: Path, mask: str) -> bool:
    try:
        return re.search(mask.rpartition("LAYERDIR")[2].lstrip("}"), str(path)) is not None
    except re.error:
        return False
