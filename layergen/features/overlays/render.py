"""Write a recipe for each overlay, using the overlay class of the AMD release."""

from __future__ import annotations

from pathlib import Path

from layergen.catalog.release_schema import OverlayClass
from layergen.features.overlays.inputs import INCLUDE_DIRECTORY, bitstream_name, devicetree_name, include_names
from layergen.features.overlays.schema import Overlay
from layergen.formats.text import text_of
from layergen.layer.facts import FpgaOverlay
from layergen.layer.layer import File, Layer
from layergen.layer.license import licensing
from layergen.layer.modes import require_open
from layergen.layer.overlays import firmware_directory
from layergen.layer.template import fill
from layergen.manifest.target import Target
from layergen.project.base import RECIPES


def overlay_class_of(target: Target) -> OverlayClass | None:
    """Return None if the board has no FPGA."""
    return target.release.overlay if target.facts.bitstreams else None


def render(target: Target, layer: Layer) -> None:
    overlays = target.manifest.overlays
    for name, overlay in overlays.items():
        layer.overlays[name] = FpgaOverlay(
            target.at("overlays", name),
            dpu=overlay.dpu,
            autoload=overlay.autoload,
            has_devicetree=bool(overlay.devicetree),
            has_xclbin=bool(overlay.xclbin),
            is_flat=overlay.shell_json is None or "XRT_FLAT" in text_of(overlay.shell_json),
        )
    if overlay_class := overlay_class_of(target):
        layer.depends.append(overlay_class.collection)
        for name, overlay in overlays.items():
            _add_recipe(name, overlay, overlay_class, target, layer)


def _add_recipe(name: str, overlay: Overlay, overlay_class: OverlayClass, target: Target, layer: Layer) -> None:
    directory, origin = f"{RECIPES}/{name}", target.at("overlays", name)
    sources = {}
    for path, file in _files(name, overlay, overlay_class, target).items():
        layer.add(f"{directory}/files/{path}", file)
        sources["file://" + path.partition("/")[0]] = file.origin
        if isinstance(file.content, Path):
            reason = "every user of the image can read an overlay's files"
            require_open(file.content, file.origin, layer, reason, "to keep it out of commits, have git ignore it")
    text = fill(
        "overlays/overlay.bb",
        target,
        name=name,
        overlay=overlay,
        overlay_class=overlay_class,
        sources=list(sources),
        include_directory=INCLUDE_DIRECTORY if f"file://{INCLUDE_DIRECTORY}" in sources else "",
        license=licensing(target.manifest.license, f"{directory}/files", target, layer),
    )
    layer.add(f"{directory}/{name}.bb", File(text, origin, anchors=sources))
    for installed in (f"{name}.dtbo", "shell.json"):
        layer.claim(f"{firmware_directory(name)}/{installed}", origin)
    if overlay.install:
        layer.installs[name] = origin


def _files(name: str, overlay: Overlay, overlay_class: OverlayClass, target: Target) -> dict[str, File]:
    """Return the contents of the recipe's `files` directory."""
    keys = ("overlays", name)
    files = {bitstream_name(name, overlay): File(overlay.bitstream, target.at(*keys, "bitstream"))}
    if overlay.devicetree:
        includes = include_names(overlay.devicetree, overlay.includes, overlay_class)
        main_source = devicetree_name(name, overlay.devicetree, includes, overlay_class)
        files[main_source] = File(overlay.devicetree, target.at(*keys, "devicetree"))
        for include, path in includes.items():
            files[include] = File(path, target.at(*keys, "includes"))
    if overlay.xclbin:
        files[f"{name}.xclbin"] = File(overlay.xclbin, target.at(*keys, "xclbin"))
    if overlay.shell_json or overlay_class.shell_json != "ignored":
        content = overlay.shell_json or fill("overlays/shell.json", target)
        files["shell.json"] = File(content, target.at(*keys, "shell_json"))
    return files
