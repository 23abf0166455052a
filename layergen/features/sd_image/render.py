"""Write the kickstart file of the SD image, and the settings that make wic use it."""

from __future__ import annotations

import hashlib
import posixpath
import re
from pathlib import Path

from layergen import rules
from layergen.catalog.board_schema import Kickstart
from layergen.diagnostics import short
from layergen.formats.text import text_of
from layergen.layer.assignment import forced
from layergen.layer.facts import SdLayout
from layergen.layer.image_classes import for_image
from layergen.layer.inputs import text_file
from layergen.layer.layer import File, Layer
from layergen.layer.template import fill
from layergen.manifest.target import Target
from layergen.project.base import FRAGMENTS

# In MiB. This and Kickstart.boot_size are the defaults of petalinux-package (its libs/package_wic.py).
_ROOT_SIZE = 4096
# The GPT type "Linux reserved", which no desktop mounts or offers to format.
_RAW_PARTITION = "8DA63339-0007-60C0-C436-083AC8230908"
_EFI_SYSTEM_PARTITION = "C12A7328-F81F-11D2-BA4B-00A0C93EC93B"


def board_kickstart(target: Target) -> Kickstart:
    return target.facts.kickstart or Kickstart.model_construct()


def layout_of(target: Target, layer: Layer) -> SdLayout:
    wic = target.manifest.image.wic
    if layer.updates and (boot := target.facts.slot_boot):
        boot_size = wic.boot_size or boot.boot_size
        # wic expands only a few variables itself. A plain file is better, because `package` then uses its changes.
        has_variables = "${" in board_kickstart(target).boot_loader + boot.boot or target.rootfs_image != target.image
        suffix = ".in" if has_variables else ""
        return SdLayout(_kickstart_path(target) + suffix, boot_size=boot_size, root_size=layer.updates.slot_size)
    if wic.wks:
        return SdLayout(_kickstart_path(target), source=wic.wks)
    board = board_kickstart(target)
    boot_size, root_size = wic.boot_size or board.boot_size, wic.root_size or _ROOT_SIZE
    if _needs_generated_kickstart(target, layer):
        # BitBake expands variables only in a kickstart template.
        suffix = ".in" if "${" in board.boot_loader + board.boot else ""
        return SdLayout(_kickstart_path(target) + suffix, boot_size=boot_size, root_size=root_size)
    if target.flow.packages_sd_image:
        return SdLayout(boot_size=boot_size, root_size=root_size)
    return SdLayout()


def _needs_generated_kickstart(target: Target, layer: Layer) -> bool:
    wic = target.manifest.image.wic
    if wic.boot_size or wic.root_size:
        return True
    if target.facts.wic_optional and wic.model_fields_set:
        return True  # The BSP builds no SD image by default, so it has no layout.
    # petalinux-package has no kickstart file to which data partitions could be added.
    return target.flow.packages_sd_image and bool(layer.partitions)


def _kickstart_path(target: Target) -> str:
    if target.flow.packages_sd_image:
        return f"{FRAGMENTS}{target.name}/rootfs.wks"  # petalinux-package expects this file name.
    return f"{target.release.series.wks_directory}/{target.full_name}.wks"


def render(target: Target, layer: Layer) -> None:
    if "wic" not in target.manifest.image.model_fields_set or target.facts.artifact:
        return  # The project or the BSP decides which image types are built.
    layout = layer.sd_layout
    if layout.source:
        _add_own_kickstart(layout.source, target, layer)
    elif layout.kickstart:
        layer.add(layout.kickstart, File(_kickstart_text(target, layer), target.at("image", "wic")))
    if not target.flow.packages_sd_image:  # petalinux-package gets these settings as arguments.
        _configure_wic(target, layer)


def _kickstart_text(target: Target, layer: Layer) -> str:
    values = {"board": board_kickstart(target), "layout": layer.sd_layout, "partitions": layer.partitions}
    if layer.updates and (boot := target.facts.slot_boot):
        from layergen.layer import slots

        values |= {"scheme": layer.updates, "boot": boot, "slots": slots, "raw_type": _RAW_PARTITION}
        values |= {"first_slot": _first_slot(target), "efi_type": _EFI_SYSTEM_PARTITION}
        # petalinux-package may take a file that wic leaves for gpt-hybrid for the image, so `build` adds the MBR.
        values["is_hybrid"] = boot.needs_mbr and not target.flow.packages_sd_image
        return fill("sd_image/slots.wks", target, **values)
    return fill("sd_image/sd-image.wks", target, read_only=layer.is_read_only, **values)


def _first_slot(target: Target) -> str:
    """Return the path of the rootfs's ext4 image. wic looks for a relative path among the boot files."""
    if target.flow.packages_sd_image:
        return "rootfs.ext4"
    if target.rootfs_image != target.image:
        return f"{target.rootfs_image}${{IMAGE_MACHINE_SUFFIX}}${{IMAGE_NAME_SUFFIX}}.ext4"
    return "${IMGDEPLOYDIR}/${IMAGE_LINK_NAME}.ext4"


def _configure_wic(target: Target, layer: Layer) -> None:
    wic = target.manifest.image.wic
    image_type = "wic" if wic.compress == "none" else f"wic.{wic.compress}"
    settings = [for_image(target.image, "IMAGE_FSTYPES", "append", [image_type, "wic.bmap"])]
    if layer.sd_layout.kickstart:
        settings.append(forced(f"WKS_FILES:pn-{target.image}", posixpath.basename(layer.sd_layout.kickstart)))
    default_boot_files = target.facts.bootfiles if target.facts.wic_optional and not layer.updates else ()
    if boot_files := wic.bootfiles or default_boot_files:
        variable = "IMAGE_BOOT_FILES" if layer.updates else board_kickstart(target).files_variable
        settings.append(forced(f"{variable}:pn-{target.image}", " ".join(boot_files)))
    for setting in settings:
        layer.configure("SD image", setting, target.at("image", "wic"))


def _add_own_kickstart(source: Path, target: Target, layer: Layer) -> None:
    """Copy the user's kickstart file, and append the data partitions to it."""
    origin = target.at("image", "wic", "wks")
    kickstart = text_file(source, origin, layer, _kickstart_fault)
    appended = fill("common/partitions", target, partitions=layer.partitions) if layer.partitions else ""
    if included := _add_included_files(source, target, layer):
        digest = hashlib.sha256("\0".join(text_of(path) for path in included).encode()).hexdigest()
        appended += f"# BitBake checksums only this file. SHA-256 of the files that it includes: {digest}\n"
    if appended:
        kickstart = File(f"{text_of(source).rstrip()}\n{appended}", origin, made_from=source)
    layer.add(layer.sd_layout.kickstart, kickstart)


def _kickstart_fault(text: str) -> str:
    return "" if re.search(r"(?m)^[ \t]*(?:part|partition|include)\s", text) else "has no 'part' line"


def _add_included_files(source: Path, target: Target, layer: Layer) -> list[Path]:
    """Copy the files that a kickstart file includes into its directory, where wic looks first. Return their paths."""
    origin, directory = target.at("image", "wic", "wks"), posixpath.dirname(layer.sd_layout.kickstart)
    paths = [source]
    for path in paths:  # The list grows, so nested includes are read too.
        for name in re.findall(r"(?m)^[ \t]*include[ \t]+(\S+)", text_of(path)):
            is_plain_name = re.fullmatch(r"\w[-\w.+]*", name)
            included = source.parent / name
            if not (is_plain_name and included.is_file()):
                message = f"{short(path)} includes {name}, which is not in the same directory"
                hint = "put it there, unless a layer of the build has it in its wic directory"
                layer.report(rules.KICKSTART.at(origin, message, hint, severity="warning"))
            elif included not in paths:
                paths.append(included)
                layer.add(f"{directory}/{name}", text_file(included, origin, layer))
    return paths[1:]
