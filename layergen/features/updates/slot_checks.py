"""Check that the boot loader can choose a slot and start its kernel, in the resolved build and in the image."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from layergen.catalog.board_schema import SlotBoot
from layergen.diagnostics import Finding, Location
from layergen.features.updates.boot import BOOT_ARGUMENTS, LOADERS, kernel_arguments
from layergen.features.updates.rules import UPDATES
from layergen.formats import boot_state
from layergen.formats.disk import hybrid_mbr
from layergen.formats.disk.disk import Partition
from layergen.formats.disk.ext import Ext
from layergen.image.boot_partition import boot_partitions
from layergen.image.devices import parse_device
from layergen.image.disk_image import DiskImage, FstabEntry, fstab_of
from layergen.image.inspection import Inspection
from layergen.image.kernel_config import built_configuration
from layergen.image.system import System
from layergen.layer import slots
from layergen.layer.facts import UpdateScheme
from layergen.layer.providers import BOOTLOADER, KERNEL
from layergen.resolved.verification import Verification
from layergen.results import Checked, NotChecked, Result

# U-Boot looks for these in this order, and then for an EFI loader (its include/config_distro_bootcmd.h).
_U_BOOT_FILES = ("extlinux/extlinux.conf", "boot/extlinux/extlinux.conf", "boot.scr.uimg", "boot.scr")
# Its EFI boot manager comes before all of them.
_EFI_LOADERS = ("EFI/BOOT/bootaa64.efi", "EFI/BOOT/bootarm.efi")
# Of the features that a reader of ext4 must know, those in boot.EXT4_FEATURES: filetype, extent, 64bit and flex_bg.
_READABLE_FEATURES = 0x2 | 0x40 | 0x80 | 0x200
_OTHER_LAYOUT = "look for another layer or manifest that sets WKS_FILES for this image"
_OTHER_LAYER = "look for another layer or manifest that replaces or removes it"


def check_build(boot: SlotBoot, verification: Verification) -> Iterator[Result]:
    scheme, environments = verification.layer.updates, verification.resolution.environments
    assert scheme
    entries = verification.target.manifest.image.wic.bootfiles
    if not verification.target.flow.packages_sd_image:
        entries = tuple(verification.image.words("IMAGE_BOOT_FILES"))
    taken = {path.lower() for path in (*LOADERS[boot.loader].boot_files.values(), *_read_first(boot))}
    for entry in entries:
        if _destination(entry).lower() in taken and entry not in scheme.boot_files:
            message = f"the boot file {entry} would take the place of the script that chooses the slot"
            yield UPDATES.at(scheme.origin, message, "remove it from image.wic.bootfiles or from IMAGE_BOOT_FILES")
    types = environments[KERNEL].words("KERNEL_IMAGETYPES") if KERNEL in environments else []
    if types and boot.kernel not in types:
        message = f"a slot boots /boot/{boot.kernel}, but the kernel is built as {' and '.join(types)}"
        yield UPDATES.at(scheme.origin, message, f"add {boot.kernel} to KERNEL_IMAGETYPES")
    if boot.oldest_uboot:
        yield from _check_uboot_version(boot.oldest_uboot, scheme.origin, verification)
    if verification.target.facts.cmdline_in_script:
        yield from _check_lost_arguments(boot, scheme.origin, verification)
    yield Checked(scheme.origin, "the slots' boot files")


def _check_lost_arguments(boot: SlotBoot, location: Location, verification: Verification) -> Iterator[Finding]:
    """The BSP's boot script no longer runs, so the arguments that the project gives it would be lost."""
    facts = verification.target.facts
    script = verification.resolution.environments.get(facts.cmdline_recipe, verification.image)
    own = kernel_arguments(boot, verification.target).split()
    names = {"root", "rw", *(word.partition("=")[0] for word in own)}
    if lost := " ".join(word for word in script.words(facts.cmdline) if word.partition("=")[0] not in names):
        message = f"{facts.cmdline} has '{lost}' for the BSP's boot script, which the slots do not use"
        yield UPDATES.at(location, message, "add these arguments to kernel.cmdline")


def _read_first(boot: SlotBoot) -> list[str]:
    """Return the files that U-Boot would boot instead of the loader's script."""
    if boot.loader == "u-boot":
        return [path for path in (*_U_BOOT_FILES, *_EFI_LOADERS) if path != "boot.scr"]
    return list(_U_BOOT_FILES)


def _destination(entry: str) -> str:
    source, _, destination = entry.partition(";")
    if not destination or destination.endswith("/"):
        return destination + (posixpath.basename(source) if destination or "*" in source else source)
    return destination


def _check_uboot_version(oldest: str, location: Location, verification: Verification) -> Iterator[Result]:
    recipe = verification.resolution.environments.get(BOOTLOADER)
    version = re.search(r"20\d\d\.\d\d", recipe.get("PV")) if recipe else None
    if not version:
        yield NotChecked(location, f"that U-Boot is {oldest} or later", "its recipe has no such version number")
    elif version[0] < oldest:
        message = f"{verification.target.board.name} needs U-Boot {oldest} or later, but the build has {version[0]}"
        hint = "use a later release, or add a layer with a newer U-Boot, such as meta-lts-mixins"
        yield UPDATES.at(location, message, hint)


def check_image(boot: SlotBoot, inspection: Inspection) -> Iterator[Result]:
    scheme, disk = inspection.layer.updates, inspection.disk
    assert scheme
    if disk.partitions:
        yield from _check_layout(scheme, disk)
        yield from _check_boot_partition(boot, scheme.origin, disk)
        yield Checked(scheme.origin, "the slots and the boot state")
    else:
        yield NotChecked(scheme.origin, "the slots and the boot state", "the image has no partition table")
    if inspection.system:
        yield from _check_slot(boot, scheme.origin, inspection, inspection.system.unmounted)
        for entry in fstab_of(inspection.system):
            if fault := _fstab_fault(entry, disk):
                message = f"the image's /etc/fstab mounts {entry.device} on {entry.directory}, {fault}"
                yield UPDATES.at(scheme.origin, message, "remove the line; declare data under image.wic.partitions")


def _check_layout(scheme: UpdateScheme, disk: DiskImage) -> Iterator[Finding]:
    by_name = {partition.name: partition for partition in disk.partitions}
    sizes = {slots.STATE_PARTITION: 1} | dict.fromkeys(slots.SLOT_PARTITIONS.values(), scheme.slot_size)
    for name, mebibytes in sizes.items():
        if name not in by_name or by_name[name].size != mebibytes << 20:
            yield UPDATES.at(scheme.origin, f"the image has no partition '{name}' of {mebibytes} MiB", _OTHER_LAYOUT)
            return
    first = by_name[slots.SLOT_PARTITIONS["A"]]
    files = disk.partitions[first]
    if disk.root_partition != first.number or not isinstance(files, Ext):
        yield UPDATES.at(scheme.origin, f"the partition '{first.name}' has no ext4 rootfs", _OTHER_LAYOUT)
    elif unknown := files.incompatible_features & ~_READABLE_FEATURES:
        message = f"the rootfs has ext4 features ({unknown:#x}) that the boot loader of a shipped device may not read"
        yield UPDATES.at(scheme.origin, message, "look for a line that adds -O to EXTRA_IMAGECMD:ext4")
    state = by_name[slots.STATE_PARTITION]
    if boot_state.parse_state(disk.read_at(state.start, state.size)) != ("A", scheme.attempts, None):
        yield UPDATES.at(scheme.origin, f"'{state.name}' does not have the first boot state", _OTHER_LAYOUT)


def _check_boot_partition(boot: SlotBoot, location: Location, disk: DiskImage) -> Iterator[Finding]:
    partitions = boot_partitions(disk)
    paths = [path for path in LOADERS[boot.loader].boot_files.values() if not path.endswith("/")]
    files = System(partitions[0]) if partitions else None
    if not files or not any("ab_check" in files.text(f"/{path}") for path in paths):
        message = "the boot partition does not have the script that chooses the slot"
        yield UPDATES.at(location, message, f"look for another entry of IMAGE_BOOT_FILES named {' or '.join(paths)}")
        return
    mbr = disk.read_at(0, boot_state.SECTOR_SIZE)
    if boot.needs_mbr and not hybrid_mbr.starts_with(mbr, next(iter(disk.partitions))):
        yield UPDATES.at(location, "the MBR does not list the boot partition, so the ROM cannot find it", _OTHER_LAYOUT)
    for path in _read_first(boot):
        if files.is_file(f"/{path}"):
            message = f"U-Boot would read {path} on the boot partition, and never choose a slot"
            yield UPDATES.at(location, message, "remove it from IMAGE_BOOT_FILES")


def _check_slot(boot: SlotBoot, location: Location, inspection: Inspection, slot: System) -> Iterator[Finding]:
    for name in filter(None, (boot.kernel, boot.devicetree)):
        if not slot.is_file(f"/boot/{name}"):
            yield UPDATES.at(location, f"the slot has no /boot/{name} for the boot loader to load", _OTHER_LAYER)
    built = built_configuration(inspection.outputs)
    for symbol in ("CMDLINE_FORCE", "CMDLINE_OVERRIDE"):  # x86 has the second name.
        if built.get(symbol) == "y":
            message = f"with CONFIG_{symbol}, the kernel ignores the slot that the boot loader chose"
            yield UPDATES.at(location, message, f"write: kernel: {{config: {{{symbol}: n}}}}")
    path = slots.SLOT_SCRIPTS[boot.loader]
    script = slot.text(path)
    if missing := [word for word in BOOT_ARGUMENTS.split() if word not in script]:
        yield UPDATES.at(location, f"the slot's {path} does not give the kernel '{missing[0]}'", _OTHER_LAYER)


def _fstab_fault(entry: FstabEntry, disk: DiskImage) -> str:
    """Return why the line would be wrong in the other slot, or on a device that an earlier build was written to."""
    if entry.directory == "/boot":
        return "which hides the slot's kernel"
    device = parse_device(entry.device)
    if device is None:
        return ""
    if entry.directory == "/":
        return "but the root is whichever slot booted"
    if device.kind == "number" and {"nofail", "noauto"} & set(entry.options):
        return ""  # It may be on another disk, such as a USB stick.
    matching = [partition for partition, files in disk.partitions.items() if device.matches(partition, files)]
    if any(map(_belongs_to_updates, matching)):
        return f"but that is the partition '{matching[0].name}', which RAUC writes"
    if matching and device.kind in ("uuid", "partuuid"):
        return "but a device keeps the identifiers of the build that was first written to it"
    return ""


def _belongs_to_updates(partition: Partition) -> bool:
    return partition.name in (slots.STATE_PARTITION, *slots.SLOT_PARTITIONS.values())
