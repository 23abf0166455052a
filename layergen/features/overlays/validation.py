"""Check that the board can load the overlays, and that they do not conflict."""

from __future__ import annotations

from collections.abc import Iterator

from layergen import rules
from layergen.catalog.release_schema import OverlayClass
from layergen.diagnostics import Finding
from layergen.features.overlays.inputs import include_names
from layergen.features.overlays.render import overlay_class_of
from layergen.manifest.target import Target


def validate(target: Target) -> Iterator[Finding]:
    location, overlay_class = target.at("overlays"), overlay_class_of(target)
    if overlay_class is None:
        message = f"{target.board.name} has no FPGA to load an overlay into"
        yield rules.MANIFEST_UNSUPPORTED.at(location, message, "name an AMD board, or a family such as zynqmp")
        return
    if overlay_class.unverified:
        yield rules.UNVERIFIED.at(
            location, f"overlays are unverified for {target.release.name}: {overlay_class.unverified}"
        )
    yield from _check_includes(overlay_class, target)
    yield from _check_autoload(target)


def _check_includes(overlay_class: OverlayClass, target: Target) -> Iterator[Finding]:
    for name, overlay in target.manifest.overlays.items():
        if overlay.devicetree is None:
            continue
        if len(include_names(overlay.devicetree, overlay.includes, overlay_class)) < len(set(overlay.includes)):
            location = target.at("overlays", name, "includes")
            yield rules.MANIFEST_CLASH.at(location, "two of these files have the same name", "rename one of them")


def _check_autoload(target: Target) -> Iterator[Finding]:
    autoloaded = [name for name, overlay in target.manifest.overlays.items() if overlay.autoload]
    for name in autoloaded:
        location = target.at("overlays", name, "autoload")
        if not target.facts.loader:
            message = f"{target} has no dfx-mgr to load an overlay at boot"
            yield rules.MANIFEST_UNSUPPORTED.at(location, message, "load it with fpgautil")
        elif name != autoloaded[0]:
            message = "only one overlay can be loaded at boot"
            yield rules.MANIFEST_CLASH.at(location, message, "remove 'autoload' from the others")
