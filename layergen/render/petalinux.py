"""`petalinux`, and what else goes through PetaLinux's two menus."""

from __future__ import annotations

import contextlib
import re

from layergen.catalog.petalinux import stock
from layergen.diagnostics import Finding, Location, closest
from layergen.fpga.devicetree import read_source
from layergen.fpga.files import Unreadable
from layergen.manifest.target import Target
from layergen.project import PetaLinuxProject
from layergen.project.kconfig import Entry, config_line, read_entries, rootfs_symbol, symbol_of
from layergen.render.layer import Layer, Line

# Of each of these only one can be on, and Kconfig would keep whichever comes last.
_CHOICES = (
    re.compile(r"SUBSYSTEM_ROOTFS_(INITRAMFS|INITRD|JFFS2|UBIFS|NFS|EXT4?|SD|OTHER)"),
    re.compile(r"Init-manager-\w+"),
)
_AUTOMATIC, _EXTRA, _WHOLE = "SUBSYSTEM_BOOTARGS_AUTO", "SUBSYSTEM_EXTRA_BOOTARGS", "SUBSYSTEM_USER_CMDLINE"


def render(target: Target, layer: Layer) -> None:
    menus = target.manifest.petalinux
    if not target.is_petalinux:
        for key, symbols in (("config", menus.config), ("rootfs", menus.rootfs)):
            for symbol in symbols:
                message = f"a Yocto build has no PetaLinux menus, and so no {symbol}"
                hint = stock().advice(symbol) or "use 'conf' and 'packages'"
                layer.reject(target.at("petalinux", key, symbol), message, hint)
        return
    present = {file: _entries(target, file) for file in ("config", "rootfs_config")}
    for key, file, symbols in (("config", "config", menus.config), ("rootfs", "rootfs_config", menus.rootfs)):
        for symbol, value in symbols.items():
            _set(file, symbol, value, target.at("petalinux", key, symbol), present[file], layer)
    for package in target.manifest.image.exclude:
        if not target.project or rootfs_symbol(package) in present["rootfs_config"]:
            _set("rootfs_config", package, "n", target.at("image", "exclude", package), {}, layer)
    if target.manifest.kernel.cmdline:
        _extend_cmdline(target, present["config"], layer)


def _entries(target: Target, file: str) -> dict[str, Entry]:
    return {entry.symbol: entry for entry in read_entries(target.project.shared_file(file))} if target.project else {}


def _set(file: str, symbol: str, value: str, origin: Location, present: dict[str, Entry], layer: Layer) -> None:
    symbol = rootfs_symbol(symbol)
    if present and symbol not in present:
        near = closest(symbol, present)
        hint = f"did you mean {near[0]}?" if near else ""
        message = f"the project's {file} has no {symbol}; Kconfig drops what its menu lacks"
        layer.findings.append(Finding(origin, "warning", "manifest", message, hint))
    text = config_line(symbol, value, is_text=symbol in present and present[symbol].is_text)
    _put(Line(file, text, origin), layer)
    for choice in _CHOICES if text.endswith("=y") else ():
        for other in filter(choice.fullmatch, present) if choice.fullmatch(symbol) else ():
            if other != symbol:
                _put(Line(file, config_line(other, "n"), origin), layer)


def _put(line: Line, layer: Layer) -> None:
    earlier = next((e for e in layer.lines if e.file == line.file and symbol_of(e.text) == symbol_of(line.text)), None)
    if earlier is None:
        layer.lines.append(line)
    elif earlier.text != line.text:
        layer.reject(line.origin, f"CONFIG_{symbol_of(line.text)} also follows from line {earlier.origin.line}")


def _extend_cmdline(target: Target, present: dict[str, Entry], layer: Layer) -> None:
    place, project = target.at("kernel", "cmdline"), target.project
    off = config_line(_AUTOMATIC, "n")
    manual = any(line.text == off for line in layer.lines) or (
        _AUTOMATIC in present and present[_AUTOMATIC].value == "n"
    )
    if not manual and not target.facts.has_extra_bootargs and _EXTRA not in present:
        hint = f"give the whole line: petalinux: {{config: {{{_AUTOMATIC}: n, {_WHOLE}: ...}}}}"
        layer.reject(place, f"{target} cannot add to the command line that it generates", hint)
    text = config_line(_WHOLE if manual else _EXTRA, target.manifest.kernel.cmdline, is_text=True)
    _put(Line("config", text, place, extends=True), layer)
    trees = [*target.manifest.devicetree]
    if isinstance(project, PetaLinuxProject):
        trees += sorted(project.meta_user.root.glob("recipes-bsp/device-tree/files/*.dtsi"))
    for path in trees:
        with contextlib.suppress(Unreadable, FileNotFoundError):
            if line := read_source(path).first_line(r"(?<![-\w,])bootargs\s*="):
                message = f"these bootargs take the place of PetaLinux's, and so of kernel.cmdline at {place}"
                layer.findings.append(
                    Finding(Location(path, line), "warning", "overridden", message, "drop one of the two")
                )
