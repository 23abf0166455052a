"""The stock content of a new PetaLinux project, used to tell it apart from the user's changes."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from layergen.catalog.data import load
from layergen.formats.text import without_bom

Patterns = list[str]


class Stock(NamedTuple):
    packages: list[str]
    """The packages that are enabled in a new project."""
    demos: list[str]
    features: dict[str, str]
    """Packages that a manifest should list as an image feature instead."""
    menu_options: str
    """The symbols in rootfs_config that are not packages."""
    menu_defaults: Patterns
    """The default settings, as SYMBOL=value."""
    init_managers: dict[str, str]
    """The default init manager of each SoC."""
    settings: Patterns
    """The statements in petalinuxbsp.conf, in the colon override syntax."""
    appends: list[str]
    """The recipes for which meta-user has a stock bbappend."""
    append_lines: Patterns
    sources: list[str]
    """The files that only the stock lines of those bbappends use."""
    source_lines: Patterns
    """The lines in device trees and Kconfig fragments that refer to those files."""
    header_lines: Patterns
    """The stock lines of platform-top.h."""
    needs_tool: str
    """A pattern for metadata that works only under PetaLinux."""
    own_variables: str
    """A pattern for the variables that have no effect outside PetaLinux."""
    recipes: dict[str, str]
    """Maps a PetaLinux-only or obsolete recipe to the one that its bbappends move to, or to nothing."""
    under_yocto: dict[str, str]
    """Maps a pattern of menu symbols to advice on what replaces them under Yocto."""

    def advice(self, symbol: str) -> str:
        return next((advice for pattern, advice in self.under_yocto.items() if re.fullmatch(pattern, symbol)), "")


@cache
def stock() -> Stock:
    return Stock(**load("petalinux.yaml"))


def is_one_of(patterns: Iterable[str], line: str) -> bool:
    text = " ".join(without_bom(line).split())
    return any(re.fullmatch(pattern, text) for pattern in patterns)


def without_stock_lines(text: str) -> str:
    return "".join(line for line in text.splitlines(keepends=True) if not is_one_of(stock().source_lines, line))
