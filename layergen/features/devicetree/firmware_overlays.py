"""Put overlays on the boot partition, and name them in the firmware's configuration file, as on the Raspberry Pi."""

from __future__ import annotations

from layergen import rules
from layergen.catalog.board_schema import BootOverlays
from layergen.layer.bbappends import switch_on
from layergen.layer.image_classes import add_image_class, for_image
from layergen.layer.layer import File, Layer
from layergen.layer.template import fill
from layergen.manifest.target import Target
from layergen.project.base import RECIPES

# meta-raspberrypi does not support longer lines in config.txt (recipes-bsp/bootfiles/rpi-config_git.bb).
_MAX_LINE = 80


def uses_firmware_overlays(target: Target) -> bool:
    support = target.facts.boot_overlays
    return bool(target.manifest.devicetree and support and support.config_file)


def config_line(overlay: str) -> str:
    return f"dtoverlay={overlay}"


def boot_file(overlay: str, support: BootOverlays) -> str:
    """Return the overlay's entry of IMAGE_BOOT_FILES."""
    return f"{overlay}.dtbo;{support.directory}/{overlay}.dtbo"


def register(overlays: list[str], recipe: str, support: BootOverlays, target: Target, layer: Layer) -> None:
    """`recipe` deploys the overlays."""
    origin, lines = target.at("devicetree"), list(map(config_line, overlays))
    for line in lines:
        if len(line) > _MAX_LINE:
            message = f"'{line}' is too long for {support.config_file}, which allows {_MAX_LINE} characters in a line"
            layer.report(rules.MANIFEST_INPUT.at(origin, message, "give the source file a shorter name"))
    switch = switch_on(target, layer, origin)
    text = fill("devicetree/firmware-config.bbappend", target, switch=switch, variable=support.variable, lines=lines)
    layer.add(f"{RECIPES}/{target.name}-firmware-config/{support.config_recipe}_%.bbappend", File(text, origin))
    boot_files = [boot_file(overlay, support) for overlay in overlays]
    name = add_image_class(
        "overlays", "devicetree/boot-files.bbclass", origin, target, layer, recipe=recipe, boot_files=boot_files
    )
    layer.configure("Device tree overlays", for_image(target.image, "IMAGE_CLASSES", "append", [name]), origin)
