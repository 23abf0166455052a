"""Check that GRUB can run the boot scripts and count attempts, and that the image may ship it."""

from __future__ import annotations

from collections.abc import Iterator
from fnmatch import fnmatchcase

from layergen.catalog.board_schema import SlotBoot
from layergen.diagnostics import Finding, Location
from layergen.features.updates import grub
from layergen.features.updates.rules import UPDATES
from layergen.formats import boot_state
from layergen.image.boot_partition import boot_partitions
from layergen.image.disk_image import DiskImage
from layergen.image.inspection import Inspection
from layergen.image.system import System
from layergen.layer import slots
from layergen.resolved.verification import Verification
from layergen.results import Checked, Result

_LICENSE = "GPL-3.0-only"
_EFI_DIRECTORY = "/EFI/BOOT"
# Strings of the modules loadenv, probe, regexp and tar. Another boot loader, or poky's default GRUB, lacks some.
_MODULE_STRINGS = (b"save_env", b"part-uuid", b"regexp", b"tarfs")
_TAR_MAGIC = slice(257, 262)
_OTHER_LAYOUT = "look for another layer or manifest that sets WKS_FILES or IMAGE_BOOT_FILES for this image"


def check_build(verification: Verification) -> Iterator[Result]:
    location, image = verification.target.at("updates"), verification.image
    recipe = verification.resolution.environments.get(grub.RECIPE)
    if recipe is None:
        hint = "look for another layer or manifest that masks or skips it"
        yield UPDATES.at(location, f"the image does not build {grub.RECIPE}, which chooses the slot", hint)
        return
    built_in = recipe.words("GRUB_BUILDIN")
    missing = [module for module in grub.MODULES if module not in built_in]
    if missing and "all" not in built_in:
        message = f"GRUB is built without {', '.join(missing)}, so it could not boot a slot"
        yield UPDATES.at(location, message, f"'bitbake -e {grub.RECIPE}' shows which line changes GRUB_BUILDIN")
    # BitBake compares an image's own list only with the packages in the rootfs.
    is_excluded = any(fnmatchcase(_LICENSE, pattern) for pattern in image.words("INCOMPATIBLE_LICENSE"))
    exception = f"{grub.RECIPE}:{_LICENSE}"
    if is_excluded and exception not in image.words("INCOMPATIBLE_LICENSE_EXCEPTIONS"):
        message = f"INCOMPATIBLE_LICENSE excludes {_LICENSE}, but updates put GRUB on the boot partition"
        yield UPDATES.at(location, message, f"if you may ship it, add {exception} to INCOMPATIBLE_LICENSE_EXCEPTIONS")
    yield Checked(location, "GRUB's modules and license")


def check_image(boot: SlotBoot, inspection: Inspection) -> Iterator[Result]:
    location, disk = inspection.target.at("updates"), inspection.disk
    values = grub.script_values(boot, inspection.target)
    if partitions := boot_partitions(disk):
        yield from _check_loader(System(partitions[0]), location)
        yield from _check_partitions(values, disk, location)
        yield Checked(location, "GRUB and the partitions that it reads")
    merged, system = f"/boot/{values.devicetree}", inspection.system
    if system and values.devicetree != boot.devicetree and not system.unmounted.is_file(merged):
        message = f"the slot has no {merged}, the device tree with the overlays of uEnv.txt"
        yield UPDATES.at(location, message, "look for a line that replaces IMAGE_CLASSES")


def _check_loader(files: System, location: Location) -> Iterator[Finding]:
    names = [name for name in files.names(_EFI_DIRECTORY) if fnmatchcase(name.lower(), "boot*.efi")]
    programs = [files.read(f"{_EFI_DIRECTORY}/{name}") for name in names]
    if not any(all(string in program for string in _MODULE_STRINGS) for program in programs):
        message = f"{_EFI_DIRECTORY} on the boot partition has no GRUB that can choose a slot"
        yield UPDATES.at(location, message, _OTHER_LAYOUT)
    if not files.text(f"{_EFI_DIRECTORY}/grubenv").startswith(boot_state.HEADER):
        message = f"without {_EFI_DIRECTORY}/grubenv, GRUB could not leave a failing slot while the state is damaged"
        yield UPDATES.at(location, message, _OTHER_LAYOUT)


def _check_partitions(values: grub.ScriptValues, disk: DiskImage, location: Location) -> Iterator[Finding]:
    by_name = {partition.name: partition for partition in disk.partitions}
    for name, number in values.partitions.items():
        if name in by_name and by_name[name].number != number:
            message = f"GRUB reads '{name}' from partition {number}, but it is partition {by_name[name].number}"
            yield UPDATES.at(location, message, _OTHER_LAYOUT)
            return
    if state := by_name.get(slots.STATE_PARTITION):
        size = boot_state.SECTOR_SIZE
        headers = [disk.read_at(state.start + sector * size, size) for sector in values.header_sectors]
        if any(header[_TAR_MAGIC] != b"ustar" for header in headers):
            message = f"'{state.name}' lacks the tar headers through which GRUB writes, so no attempt would be counted"
            yield UPDATES.at(location, message, _OTHER_LAYOUT)
