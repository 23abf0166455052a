"""Read PetaLinux's two menus, `config` and `rootfs_config`, as they will be once the manifest is applied."""

from __future__ import annotations

import os
import re

from layergen.conf_files import SYSTEM_CONFIG
from layergen.formats.kconfig import Entry, config_line, parse_entries, read_entries
from layergen.formats.patterns import lazy_pattern
from layergen.manifest.target import Target
from layergen.project.base import DEFAULT_IMAGES, IMAGES_SYMBOL

# Kconfig choices: only one symbol of each can be enabled, and Kconfig keeps whichever comes last in the file.
# The symbols of one choice have the same named groups.
_CHOICES = (
    lazy_pattern(r"SUBSYSTEM_ROOTFS_(INITRAMFS|INITRD|JFFS2|UBIFS|NFS|EXT4?|SD|OTHER)"),
    lazy_pattern(r"Init-manager-\w+"),
    lazy_pattern(r"SUBSYSTEM_(?P<device>([-A-Z]+_)?SERIAL|ETHERNET|FLASH|MEMORY|PRIMARY_SD)_\w+_SELECT"),
    lazy_pattern(r"SUBSYSTEM_SERIAL_(?P<port>\w+)_BAUDRATE_\d+"),
    lazy_pattern(r"SUBSYSTEM_IMAGES_ADVANCED_AUTOCONFIG_(?P<image>[A-Z0-9]+)_MEDIA_[A-Z]+_SELECT"),
    lazy_pattern(r"SUBSYSTEM_COMPONENT_(?P<part>\w+)_NAME_(REMOTE|EXT__LOCAL__SRC|\w+__XLNX|\w*__FIRMWARE\w*|PLM)"),
)


def project_entries(target: Target, file: str) -> dict[str, Entry]:
    """Return the entries that the project's file has now, by symbol."""
    if target.project is None:
        return {}
    return {entry.symbol: entry for entry in read_entries(target.project.shared_file(file))}


def are_alternatives(symbol: str, other: str) -> bool:
    """Whether enabling one of the two symbols disables the other."""
    for choice in _CHOICES:
        if symbol != other and (one := choice.fullmatch(symbol)) and (two := choice.fullmatch(other)):
            return one.groupdict() == two.groupdict()
    return False


def menu_value(target: Target, file: str, symbol: str) -> str | None:
    """Return a symbol's value, or None if neither the manifest nor the project has the symbol."""
    values = _manifest_values(target, file)
    if symbol in values:
        return values[symbol]
    if any(value == "y" and are_alternatives(symbol, other) for other, value in values.items()):
        return "n"
    entry = project_entries(target, file).get(symbol)
    return entry.value if entry else None


def images_directory(target: Target) -> str:
    """Return where petalinux-build puts its output. The path is relative to the project, unless it is outside it."""
    configured = menu_value(target, SYSTEM_CONFIG, IMAGES_SYMBOL) or DEFAULT_IMAGES
    return os.path.normpath(re.sub(r"\$\{?PROOT\}?/?", "", configured).replace("${TOPDIR}", "build"))


def _manifest_values(target: Target, file: str) -> dict[str, str | None]:
    """Return the values in Kconfig's spelling, so that `true` is `y`."""
    symbols = target.manifest.petalinux.config if file == SYSTEM_CONFIG else target.manifest.petalinux.rootfs
    text = "\n".join(config_line(symbol, value) for symbol, value in symbols.items())
    return {entry.symbol: entry.value for entry in parse_entries(text, target.document.path)}
