"""Include the sources in the BSP's or the kernel's device tree, or build them as overlays for the bootloader."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from layergen.catalog.board_schema import BootOverlays
from layergen.features.devicetree import firmware_overlays, kernel_trees
from layergen.formats.fpga.devicetree import PLUGIN_TAG, for_overlay, included_by, is_readable, read_source
from layergen.layer.assignment import operation
from layergen.layer.bbappends import add_append, extend_uenv
from layergen.layer.existing_appends import not_in_project
from layergen.layer.facts import ExpectedFile
from layergen.layer.layer import File, Layer
from layergen.layer.template import fill
from layergen.layer.tree_sources import with_includes
from layergen.manifest.target import Target
from layergen.manifest.values import slug
from layergen.project.base import RECIPES

_COMMENT = "Device tree overlays"


def render(target: Target, layer: Layer) -> None:
    facts = target.facts
    sources = list(filter(is_readable, target.manifest.devicetree))
    if facts.devicetree:
        if new_sources := not_in_project(sources, facts.devicetree, target, layer):
            _extend_base_tree(new_sources, target, layer)
    elif facts.boot_overlays:
        _add_boot_overlays(sources, facts.boot_overlays, target, layer)
    elif facts.kernel_trees and len(sources) == len(target.manifest.devicetree):
        _extend_kernel_trees(sources, target, layer)


def _extend_base_tree(sources: Sequence[Path], target: Target, layer: Layer) -> None:
    """The bbappend includes one generated file in the BSP's tree, and that file includes the user's."""
    directory = f"{target.name}-devicetree"
    roots = {f"{directory}/{name}.dtsi": path for name, path in _numbered_roots(sources).items()}
    files = with_includes(roots, target.at("devicetree"), layer)
    top = f"{directory}.dtsi"
    files[top] = File("".join(f'#include "{name}"\n' for name in roots), target.at("devicetree"))
    add_append("devicetree", target.facts.devicetree, "devicetree/base-tree.bbappend", files, target, layer, top=top)


def _extend_kernel_trees(sources: Sequence[Path], target: Target, layer: Layer) -> None:
    directory = f"{target.name}-devicetree"
    roots = {f"{directory}/{target.name}-{name}.dtsi": path for name, path in _numbered_roots(sources).items()}
    kernel_trees.add_class(directory, list(roots), with_includes(roots, target.at("devicetree"), layer), target, layer)


def overlay_sources(sources: Sequence[Path], target: Target) -> dict[str, Path]:
    """Return the name of each overlay, with the source that it is compiled from."""
    return {f"{target.name}-{name}": path for name, path in _numbered_roots(sources).items()}


def _add_boot_overlays(sources: Sequence[Path], support: BootOverlays, target: Target, layer: Layer) -> None:
    roots = overlay_sources(sources, target)
    names = list(roots)
    files: dict[str, File] = {}
    for name, root in roots.items():
        files |= _overlay_files(name, root, target, layer)
    if support.recipe:
        add_append(
            "devicetree", support.recipe, "devicetree/boot-overlays.bbappend", files, target, layer, overlays=names
        )
    else:
        _add_overlay_recipe(names, files, support, target, layer)

    if layer.updates and support.config_file:
        return  # An update does not change the boot partition, so the slot's script applies them.
    origin, blobs = target.at("devicetree"), " ".join(f"{name}.dtbo" for name in names)
    if support.config_file:
        firmware_overlays.register(names, f"{target.name}-devicetree", support, target, layer)
    elif support.variable:
        layer.configure(_COMMENT, operation(support.variable, "append", blobs), origin)
    else:
        extend_uenv("devicetree", "name_overlays", blobs, origin, target, layer)


def _numbered_roots(sources: Sequence[Path]) -> dict[str, Path]:
    """Return the sources that are not headers and that no other source includes, under names such as 1-camera."""
    included = set()
    for source in sources:
        included.update(included_by(source))
    roots = [source for source in sources if source not in included and source.suffix != ".h"]
    return {f"{number}-{slug(root.stem)}": root for number, root in enumerate(roots, 1)}


def _overlay_files(name: str, root: Path, target: Target, layer: Layer) -> dict[str, File]:
    """Return NAME.dts and the user's files, which it includes.

    Those go into a subdirectory, because OE-Core's devicetree.bbclass compiles every .dts at the top.
    """
    root_name = f"{name}/{name}.dtsi"
    files = with_includes({root_name: root}, target.at("devicetree"), layer)
    if not read_source(root).first_line(PLUGIN_TAG):
        files = {path: _in_overlay_syntax(file) for path, file in files.items()}
    wrapper = f'/dts-v1/;\n/plugin/;\n\n#include "{root_name}"\n'
    if firmware_overlays.uses_firmware_overlays(target) and all(map(is_readable, target.manifest.devicetree)):
        wrapper += fill("devicetree/overlay-mark.dtsi", target, overlay=name, mark=kernel_trees.mark_of(target))
    return {f"{name}.dts": File(wrapper, target.at("devicetree")), **files}


def _in_overlay_syntax(file: File) -> File:
    text = file.content.read_text("utf-8", "surrogateescape") if isinstance(file.content, Path) else file.content
    if isinstance(text, str) and (converted := for_overlay(text)) != text:
        return replace(file, content=converted)
    return file


def _add_overlay_recipe(
    names: list[str], files: dict[str, File], support: BootOverlays, target: Target, layer: Layer
) -> None:
    recipe, origin = f"{target.name}-devicetree", target.at("devicetree")
    is_in_rootfs = not support.variable or bool(layer.updates and support.config_file)
    for path, file in files.items():
        layer.add(f"{RECIPES}/{recipe}/files/{path}", file)
    text = fill("devicetree/boot-overlays.bb", target, overlays=names, is_installed=is_in_rootfs)
    layer.add(f"{RECIPES}/{recipe}/{recipe}.bb", File(text, origin))
    for variable in support.task_lists:
        layer.configure(_COMMENT, operation(variable, "append", f"{recipe}:do_deploy"), origin)
    if is_in_rootfs:
        layer.installs[recipe] = origin
        for name in names:
            layer.expected_files.append(ExpectedFile(f"/boot/dtb/{name}.dtbo", recipe, origin, is_for_bootloader=True))
