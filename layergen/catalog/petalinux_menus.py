"""The defaults of PetaLinux's menus, and the variables that replace its settings in a Yocto build."""

from __future__ import annotations

from functools import cache

from layergen.catalog import Catalog
from layergen.catalog.data import load
from layergen.catalog.releases import When
from layergen.formats.section import Section


class Defaults(Section):
    when: When = When()
    config: dict[str, str] = {}
    """The default values of symbols. A symbol that no case has is off or empty by default."""
    rootfs: tuple[str, ...] = ()
    """The symbols of rootfs_config that are on by default."""
    flash: tuple[str, ...] = ()
    """The default partition tables, each as names and sizes."""


class StockFile(Section):
    path: str
    reason: str
    texts: tuple[str, ...] = ()
    """If the user may edit the file: its default texts, without comments, and with single spaces between words."""
    advice: str = ""
    """What replaces an edited file."""


class SourceVariables(Section):
    url: str
    revision: str
    branch: str


class Component(Section):
    """A part of the system whose source the menu can replace."""

    when: When = When()
    symbol: str
    title: str
    recipe: str
    variables: SourceVariables
    url_name: str = ""
    also: dict[str, str] = {}
    """Other variables that the recipe needs to build another source."""
    defconfig: tuple[str, str] | None = None
    """The symbol that names the defconfig, and its variable."""


class Menus(Section):
    derived: tuple[str, ...]
    """The symbols whose values are not the user's choice."""
    device_choices: str
    """The symbols that choose one of the design's devices. The groups are the choice and the device."""
    preset_devices: tuple[str, ...]
    """The devices that a new project chooses if the design has them. Otherwise it chooses the first."""
    build_host: str
    """The symbols that describe the build host and do not affect the image."""
    defaults: tuple[Defaults, ...]
    files: tuple[StockFile, ...]
    sources: tuple[Component, ...]
    variables: dict[str, str]
    """The symbols that each set one variable."""


@cache
def menus() -> Menus:
    return Menus.model_validate(load("petalinux_menus.yaml"), context={"catalog": Catalog()})


def short_symbol(symbol: str) -> str:
    """Return a symbol as this catalog writes it."""
    return symbol.removeprefix("SUBSYSTEM_")
