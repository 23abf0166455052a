"""What boots a slot: the boot loader's scripts, the boot state with RAUC's backend, and the slot's file system."""

from __future__ import annotations

from typing import Any, NamedTuple

from layergen.catalog.board_schema import SlotBoot
from layergen.features.updates import grub
from layergen.formats import boot_state
from layergen.layer import slots
from layergen.layer.assignment import forced
from layergen.layer.image_classes import add_image_class, for_image
from layergen.layer.layer import File, Layer
from layergen.layer.providers import BOOTLOADER, KERNEL
from layergen.layer.recipe import Recipe
from layergen.layer.template import fill
from layergen.manifest.target import Target

# The defaults of e2fsprogs 1.46. Version 1.47 adds orphan_file and metadata_csum_seed, which GRUB 2.06 refuses.
EXT4_FEATURES = (
    *("has_journal", "ext_attr", "resize_inode", "dir_index", "filetype", "extent", "64bit", "flex_bg"),
    *("sparse_super", "large_file", "huge_file", "dir_nlink", "extra_isize", "metadata_csum"),
)
# Linux 6.5 and later give up after rootwait=SECONDS. Older kernels know only the plain word, and wait for ever.
BOOT_ARGUMENTS = f"ro rootfstype=ext4 rootwait rootwait=30 panic=5 init={slots.INIT}"
_COMMENT = "The slots and their boot loader"


class Loader(NamedTuple):
    """Its templates are in updates/NAME/: the scripts, and boot.bb, which installs and deploys them."""

    scripts: tuple[str, ...]
    boot_files: dict[str, str]
    """Maps each file that the recipe deploys to its path on the boot partition."""


LOADERS = {
    "u-boot": Loader(("boot.cmd", "slot.cmd"), {"boot.scr": "boot.scr"}),
    "grub": Loader(
        ("grub.cfg", "slot.cfg"),
        {"boot*.efi": "EFI/BOOT/", "grub.cfg": "EFI/BOOT/grub.cfg", "grubenv": "EFI/BOOT/grubenv"},
    ),
}


def render(boot: SlotBoot, target: Target, layer: Layer) -> None:
    _add_recipe(boot, target, layer)
    _configure_image(boot, target, layer)
    if boot.loader == "grub":
        grub.render(boot, target, layer)


def kernel_arguments(boot: SlotBoot, target: Target) -> str:
    """Return the arguments that the slot's script adds to `root` and `rauc.slot`."""
    return " ".join(filter(None, (BOOT_ARGUMENTS, boot.arguments, target.manifest.kernel.cmdline)))


def _add_recipe(boot: SlotBoot, target: Target, layer: Layer) -> None:
    scheme, loader = layer.updates, LOADERS[boot.loader]
    assert scheme
    values: dict[str, Any] = {
        "scheme": scheme,
        "boot": boot,
        "slots": slots,
        "format": boot_state,
        "overlays": layer.boot_overlays,
        "slot_script": slots.SLOT_SCRIPTS[boot.loader],
        "arguments": kernel_arguments(boot, target),
        "grub": grub.script_values(boot, target) if boot.loader == "grub" else None,
    }
    recipe = Recipe(scheme.boot_recipe, scheme.origin, target, layer)
    recipe.add_source("boot-state.sh", File(fill("updates/boot-state", target, **values), scheme.origin))
    recipe.add_source("factory-state.txt", File(boot_state.BootState("A", scheme.attempts, None).text, scheme.origin))
    recipe.add_source("no-automount.txt", File(fill("updates/no-automount", target, **values), scheme.origin))
    for name in loader.scripts:
        recipe.add_source(name, File(fill(f"updates/{boot.loader}/{name}", target, **values), scheme.origin))
    recipe.expect(slots.BOOT_STATE_BACKEND, 0o755)
    recipe.expect(slots.SLOT_SCRIPTS[boot.loader], 0o644)
    recipe.write(f"updates/{boot.loader}/boot.bb", **values)
    layer.queries += [KERNEL, BOOTLOADER] if boot.oldest_uboot else [KERNEL]
    if target.facts.cmdline_in_script:
        layer.queries.append(target.facts.cmdline_recipe)
    for package in boot.packages:
        layer.installs[package] = scheme.origin


def boot_files(boot: SlotBoot, recipe: str) -> tuple[str, ...]:
    return tuple(f"{recipe}/{file};{path}" for file, path in LOADERS[boot.loader].boot_files.items())


def _configure_image(boot: SlotBoot, target: Target, layer: Layer) -> None:
    scheme = layer.updates
    assert scheme
    recipes = [scheme.boot_recipe, *boot.recipes]
    values = {"scheme": scheme, "slots": slots, "ext4_features": EXT4_FEATURES, "recipes": recipes}
    name = add_image_class("slots", "updates/slots.bbclass", scheme.origin, target, layer, **values)
    settings = [
        *(forced(variable, value) for variable, value in boot.conf.items()),
        for_image(target.rootfs_image, "IMAGE_CLASSES", "append", [name]),
        for_image(target.rootfs_image, "IMAGE_FSTYPES", "append", ["ext4"]),
    ]
    if target.image != target.rootfs_image:
        name = add_image_class("slot-disk", "updates/slot-disk.bbclass", scheme.origin, target, layer, **values)
        settings.append(for_image(target.image, "IMAGE_CLASSES", "append", [name]))
    if not target.flow.packages_sd_image:  # petalinux-package gets the boot files as an argument.
        settings.append(for_image(target.image, "IMAGE_BOOT_FILES", "append", scheme.boot_files))
        if boot.replaced_files:
            settings.append(for_image(target.image, "IMAGE_BOOT_FILES", "remove", boot.replaced_files))
    for setting in settings:
        layer.configure(_COMMENT, setting, scheme.origin)
