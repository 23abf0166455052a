"""The ways in which boot loaders take kernel arguments."""

from __future__ import annotations

from functools import cache

from layergen.catalog.data import load
from layergen.formats.section import Section


class CmdlineVariable(Section):
    """A BitBake variable, and the conditions under which it reaches the kernel."""

    name: str
    title: str
    """What the arguments end up in."""
    since: str | None = None
    layer: str = ""
    """The collection that defines it. Empty for OE-Core."""
    recipe: str = ""
    """The recipe that reads it, or a name that the recipe provides. Empty for the image."""
    task: str = ""
    """A task that the recipe must run."""
    needs: dict[str, str] = {}
    """Variables of the recipe, each with a word that it must have."""
    needs_wic_menu: bool = False
    doubles: str = ""
    """The characters that must be written twice."""


class BootScript(Section):
    files: str
    line: str
    is_command: bool = False
    """Whether a shell reads the line. The arguments are then one quoted word, since U-Boot limits their number."""


class CmdlineWays(Section):
    variables: tuple[CmdlineVariable, ...]
    script_recipes: str
    scripts: tuple[BootScript, ...]
    wic_menus: tuple[str, ...]
    boot_files: tuple[str, ...]


@cache
def cmdline_ways() -> CmdlineWays:
    return CmdlineWays.model_validate(load("cmdline.yaml"))
