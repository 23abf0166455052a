"""Read and write Kconfig .config files: PetaLinux's menus, and kernel and U-Boot configurations."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from layergen.diagnostics import Location
from layergen.formats.text import read_text, split_lines, without_bom

# PetaLinux's symbols for kernel arguments. The user and the manifest can both add words to them.
COMMAND_LINES = ("SUBSYSTEM_EXTRA_BOOTARGS", "SUBSYSTEM_USER_CMDLINE")
_ENTRY = re.compile(r"\s*(?:CONFIG_(?P<symbol>[^\s=]+)\s*(?:=(?P<value>.*))?|# CONFIG_(?P<off>\S+) is not set)")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_SWITCHES = {
    **dict.fromkeys(("y", "yes", "true", "on"), "y"),
    "m": "m",
    **dict.fromkeys(("n", "no", "false", "off"), "n"),
}


class Entry(NamedTuple):
    symbol: str
    value: str | None
    """The value without quotes. It is `n` for "is not set", and None for a symbol that is only declared."""
    location: Location
    is_text: bool = False
    """Whether the value is a quoted string."""

    @property
    def text(self) -> str:
        """The value as it was typed in the menu, without Kconfig's escapes."""
        return re.sub(r"\\(.)", r"\1", self.value or "") if self.is_text else self.value or ""


def symbol_of(line: str) -> str | None:
    entry = _ENTRY.match(without_bom(line))
    return entry and (entry["symbol"] or entry["off"])


def read_entries(path: Path) -> list[Entry]:
    return parse_entries(read_text(path), path) if os.path.isfile(path) else []


def parse_entries(text: str, path: Path) -> list[Entry]:
    entries = []
    for number, line in enumerate(split_lines(text), 1):
        found = _ENTRY.match(without_bom(line).rstrip())
        if found is None:
            continue
        location, value = Location(path, number), found["value"]
        if found["off"]:
            entries.append(Entry(found["off"], "n", location))
        elif value is None:
            entries.append(Entry(found["symbol"], None, location))
        else:
            value = value.strip()
            bare = value[1:-1] if _STRING.fullmatch(value) else value.strip('"')
            entries.append(Entry(found["symbol"], bare, location, is_text='"' in value))
    return entries


def rootfs_symbol(package: str) -> str:
    """Return a package's symbol in PetaLinux's rootfs_config (gen-machine-conf, lib/rootfs_config.py)."""
    return package.replace("+", "PLUS")


def rootfs_package(symbol: str) -> str:
    """Return the package that PetaLinux installs for a symbol. It cuts the name at the first underscore."""
    return symbol.partition("_")[0].replace("PLUS", "+")


def config_line(symbol: str, value: str, *, is_text: bool = False) -> str:
    """Return the line that sets a symbol. Unless `is_text` is set, the type is inferred from the value."""
    if not is_text:
        value = _SWITCHES.get(value.lower(), value)
        if value == "n":
            return f"# CONFIG_{symbol} is not set"
        if re.fullmatch(r"[ym]|-?\d+|0[xX][0-9a-fA-F]+", value):
            return f"CONFIG_{symbol}={value}"
    if _STRING.fullmatch(value):
        return f"CONFIG_{symbol}={value}"
    escaped = re.sub(r'["\\]', r"\\\g<0>", value)
    return f'CONFIG_{symbol}="{escaped}"'
