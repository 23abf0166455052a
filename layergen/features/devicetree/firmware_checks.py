"""Check that the firmware gets each overlay from the boot partition, and that the running board has applied it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from layergen import rules
from layergen.boot.check import Check
from layergen.boot.device_tree import check_mark
from layergen.catalog.board_schema import BootOverlays
from layergen.features.devicetree.firmware_overlays import boot_file, config_line
from layergen.features.devicetree.kernel_trees import mark_of
from layergen.features.devicetree.render import overlay_sources
from layergen.image.boot_files import read_boot_files
from layergen.image.inspection import Inspection
from layergen.layer import slots
from layergen.layer.tree_sources import Mark
from layergen.manifest.target import Target
from layergen.resolved.verification import Verification
from layergen.results import Checked, NotChecked, Result


def _support(target: Target) -> BootOverlays:
    assert target.facts.boot_overlays
    return target.facts.boot_overlays


def check_build(verification: Verification) -> Iterator[Result]:
    target, image = verification.target, verification.image
    origin, support = target.at("devicetree"), _support(target)
    if not image.get("USING_WIC"):
        message = "only a wic image gets the overlays on its boot partition, and IMAGE_FSTYPES has none"
        yield rules.NO_EFFECT.at(origin, message, "add one: image: {wic: {compress: bz2}}")
        return
    for overlay in overlay_sources(target.manifest.devicetree, target):
        if boot_file(overlay, support) not in image.words("IMAGE_BOOT_FILES"):
            message = f"IMAGE_BOOT_FILES lacks {overlay}.dtbo"
            yield rules.NO_EFFECT.at(origin, message, "look for a line that removes it")
        yield Checked(origin, "boot file", 1)


def check_image(inspection: Inspection) -> Iterator[Result]:
    target = inspection.target
    origin, support = target.at("devicetree"), _support(target)
    if not inspection.disk.partitions:
        yield NotChecked(origin, "the overlays", "the image has no boot partition")
        return
    files = {}
    for path, content in read_boot_files(inspection.disk, None, [support.config_file, f"{target.name}-*.dtbo"]):
        files[path.lower()] = content
    lines = _lines_for_every_model(files.get(f"/{support.config_file}", b"").decode("latin-1"))
    mark = mark_of(target).value.encode()
    for overlay in overlay_sources(target.manifest.devicetree, target):
        path = f"/{support.directory}/{overlay}.dtbo"
        if mark not in files.get(path.lower(), b""):
            message = f"the boot partition has no {path} that was built from the manifest's sources"
            hint = "check that the kickstart file fills the partition with --source bootimg-partition"
            yield rules.BOOT_FILE.at(origin, message, hint)
        if config_line(overlay) not in lines:
            message = f"{support.config_file} has no line '{config_line(overlay)}' that applies to every model"
            yield rules.NO_EFFECT.at(origin, message, f"look for a bbappend to {support.config_recipe} that edits it")
        yield Checked(origin, "device tree overlay", 1)


def check_slot(inspection: Inspection) -> Iterator[Result]:
    """With updates, U-Boot applies the overlays from the slot. A missing file is reported like any expected one."""
    if not inspection.system:
        return
    origin, mark = inspection.target.at("devicetree"), mark_of(inspection.target).value
    for path in inspection.layer.boot_overlays:
        if inspection.system.is_file(path) and mark not in inspection.system.text(path):
            message = f"{path} was not built from the manifest's sources"
            yield rules.NO_EFFECT.at(origin, message, "look for a recipe that replaces it")
        if path not in inspection.system.text(slots.SLOT_SCRIPTS["u-boot"]):
            message = f"the slot's boot script does not apply {path}"
            yield rules.NO_EFFECT.at(origin, message, "look for a recipe that replaces the script")
        yield Checked(origin, "device tree overlay", 1)


def _lines_for_every_model(config: str) -> list[str]:
    """A filter such as [pi5] lasts until the next [all]."""
    lines, is_filtered = [], False
    for line in map(str.strip, config.splitlines()):
        if re.fullmatch(r"\[.*\]", line):
            is_filtered = line != "[all]"
        elif not is_filtered:
            lines.append(line)
    return lines


def check_boot(target: Target) -> Iterator[Check]:
    """The firmware boots without an overlay that it cannot apply, for example because of an unknown label."""
    mark = mark_of(target).value
    for overlay in overlay_sources(target.manifest.devicetree, target):
        name = f"the firmware applied the overlay {overlay}"
        yield check_mark(Mark(f"layergen-{overlay}", mark), name, target.at("devicetree"))
