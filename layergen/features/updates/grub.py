"""What only GRUB needs to boot a slot: its built-in modules, the partitions' numbers, and a merged device tree."""

from __future__ import annotations

from typing import NamedTuple

from layergen.catalog.board_schema import SlotBoot
from layergen.formats import boot_state
from layergen.layer import slots
from layergen.layer.bbappends import switch_on
from layergen.layer.image_classes import add_image_class, configure_rootfs
from layergen.layer.layer import File, Layer
from layergen.layer.template import fill
from layergen.manifest.target import Target
from layergen.project.base import RECIPES

RECIPE = "grub-efi"
# On Arm, the module linux brings the command devicetree.
MODULES = "boot configfile echo ext2 fat linux loadenv normal part_gpt probe reboot regexp sleep tar test".split()
KERNEL_SYMBOLS = ("EFI", "EFI_STUB")
"""GRUB starts the kernel as an EFI program."""
_MERGED_TREE = "slot.dtb"


class ScriptValues(NamedTuple):
    partitions: dict[str, int]
    """By its name, the number of each partition that the script reads."""
    header_sectors: tuple[int, ...]
    """Where the state partition has the tar headers of the first copy, of the gap, and of the second copy."""
    devicetree: str
    """The file in the slot's /boot. Empty for the firmware's tree."""


def is_used(target: Target) -> bool:
    return target.facts.slot_boot is not None and target.facts.slot_boot.loader == "grub"


def script_values(boot: SlotBoot, target: Target) -> ScriptValues:
    first_stage = target.facts.kickstart.boot_loader if target.facts.kickstart else ""
    boot_partition = 2 if first_stage and "--no-table" not in first_stage else 1
    names = (slots.STATE_PARTITION, *slots.SLOT_PARTITIONS.values())
    one, two = boot_state.COPY_SECTORS
    return ScriptValues(
        partitions={name: number for number, name in enumerate(names, boot_partition + 1)},
        header_sectors=(one - 1, one + 1, two - 1),
        devicetree=_MERGED_TREE if _merges_overlays(boot, target) else boot.devicetree,
    )


def render(boot: SlotBoot, target: Target, layer: Layer) -> None:
    origin, directory = target.at("updates"), f"{RECIPES}/{target.name}-grub"
    text = fill("updates/grub/grub-efi.bbappend", target, switch=switch_on(target, layer, origin), modules=MODULES)
    layer.add(f"{directory}/{RECIPE}_%.bbappend", File(text, origin))
    layer.add(f"{directory}/files/cfg", File(fill("updates/grub/built-in.cfg", target), origin))
    layer.queries.append(RECIPE)
    if _merges_overlays(boot, target):
        values = {"tree": f"/boot/{boot.devicetree}", "merged": f"/boot/{_MERGED_TREE}"}
        name = add_image_class("slot-tree", "updates/grub/slot-tree.bbclass", origin, target, layer, **values)
        configure_rootfs("IMAGE_CLASSES", "append", [name], origin, target, layer)


def _merges_overlays(boot: SlotBoot, target: Target) -> bool:
    return bool(boot.devicetree and target.facts.uenv)
