"""Add arguments to the kernel command line. The catalog says where each BSP takes them."""

from __future__ import annotations

import re

from layergen.catalog.board_schema import Facts
from layergen.formats.text import escaped
from layergen.layer.assignment import operation
from layergen.layer.bbappends import extend_uenv, switch_on
from layergen.layer.facts import KernelArguments
from layergen.layer.layer import File, Layer
from layergen.layer.template import fill
from layergen.manifest.target import Target
from layergen.project.base import RECIPES


def render(target: Target, layer: Layer) -> None:
    text, origin = target.manifest.kernel.cmdline, target.at("kernel", "cmdline")
    if not text:
        return
    layer.kernel_arguments = KernelArguments(text, origin)
    if layer.updates:
        return  # The script in the slot has the arguments.
    facts = target.facts
    way = way_of(target)
    if way == "variable":
        setting = operation(facts.cmdline, "append", _quote_for_variable(text, facts))
        layer.configure("Kernel command line", setting, origin)
    elif way == "uboot":
        from layergen.features.bsp import cmdline_uboot

        cmdline_uboot.render(layer.kernel_arguments, target, layer)
    elif way == "detect":
        from layergen.features.bsp import cmdline_detect

        cmdline_detect.render(layer.kernel_arguments, target, layer)
    if facts.uenv:
        extend_uenv("cmdline", "extra_bootargs", text, origin, target, layer)
    for recipe, scripts in facts.cmdline_scripts.items():
        _edit_boot_scripts(recipe, scripts, layer.kernel_arguments, target, layer)


def way_of(target: Target) -> str:
    """Return how the arguments reach the kernel, or "" if the BSP has no way."""
    facts = target.facts
    if facts.uenv or facts.cmdline_scripts:
        return "files"
    if target.flow.has_menus:
        return "menu"  # The `petalinux` feature sets a symbol.
    if facts.cmdline:
        return "variable"
    if facts.cmdline_uboot:
        return "uboot"
    return "detect" if facts.detects_cmdline else ""


def _edit_boot_scripts(recipe: str, scripts: str, arguments: KernelArguments, target: Target, layer: Layer) -> None:
    """Add a bbappend that appends the arguments to the recipe's files that match the pattern `scripts`."""
    # A systemd-boot entry is not a script: its `options` line reaches the kernel unchanged.
    is_boot_entry = scripts.endswith(".conf")
    text = fill(
        "bsp/boot-script.bbappend",
        target,
        switch=switch_on(target, layer, arguments.origin),
        scripts=scripts,
        commands="options" if is_boot_entry else "setenv bootargs|linux",
        arguments=arguments.text,
        quoted=arguments.text if is_boot_entry else _quote_for_boot_script(arguments.text),
    )
    layer.add(f"{RECIPES}/{target.name}-cmdline/{recipe}_%.bbappend", File(text, arguments.origin))


def _quote_for_boot_script(arguments: str) -> str:
    """In U-Boot's and GRUB's shells `;` ends a command, and GRUB may expand patterns. Both remove double quotes."""
    return " ".join(f'"{word}"' if re.search(r"[;*?]", word) else word for word in arguments.split())


def _quote_for_variable(arguments: str, facts: Facts) -> str:
    """Escape the characters that are special to the recipe that reads the variable, for example in a sed command."""
    if facts.cmdline_in_script:
        arguments = _quote_for_boot_script(arguments)
    return escaped(arguments, facts.cmdline_escapes, facts.cmdline_doubles)
