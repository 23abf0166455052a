"""Choose the names of an overlay's files.

AMD's overlay classes identify the files in SRC_URI by counting their suffixes: see dfx_user_dts.bbclass in
meta-xilinx-core.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

from layergen.catalog.release_schema import OverlayClass
from layergen.features.overlays.schema import Overlay
from layergen.formats.fpga.devicetree import read_blob
from layergen.formats.fpga.files import Unreadable

INCLUDE_DIRECTORY = "include"
_PLAIN_NAME = re.compile(r"\w[-\w.+]*", re.ASCII)


def bitstream_name(name: str, overlay: Overlay) -> str:
    """A compiled .dtbo is installed unchanged, so the bitstream gets the name in its firmware-name property."""
    suffix = overlay.bitstream.suffix.lower()
    if overlay.devicetree and _is_compiled(overlay.devicetree):
        try:
            firmware_name = read_blob(overlay.devicetree).firmware_name or ""
        except Unreadable:
            firmware_name = ""  # The linter reports the damaged file.
        if firmware_name.endswith(suffix) and _PLAIN_NAME.fullmatch(firmware_name):
            return firmware_name
    return name + suffix


def devicetree_name(name: str, devicetree: Path, includes: dict[str, Path], overlay_class: OverlayClass) -> str:
    """The suffix must let the class tell the main source from the .dtsi files next to it."""
    if _is_compiled(devicetree):
        return f"{name}.dtbo"
    neighbors = [include for include in includes if "/" not in include]
    if not neighbors:
        return f"{name}.dtsi"
    if len(neighbors) == 1 and overlay_class.prefers_dtsi:
        return f"{name}.dtso"
    return f"{name}.dts"


def include_names(devicetree: Path, includes: tuple[Path, ...], overlay_class: OverlayClass) -> dict[str, Path]:
    """Put included files into a directory, where the class neither counts nor compiles them.

    If the class accepts several sources, a .dtsi from the main source's directory stays next to it. The class has
    to see such a file, because it may contain the firmware-name property.
    """
    names = {}
    for path in includes:
        relative = os.path.relpath(path, devicetree.parent)
        if overlay_class.several_sources and relative.endswith(".dtsi") and _PLAIN_NAME.fullmatch(relative):
            names[relative] = path
        elif relative.startswith("../"):
            names[f"{INCLUDE_DIRECTORY}/{path.name}"] = path
        else:
            names[f"{INCLUDE_DIRECTORY}/{relative}"] = path
    return names


def _is_compiled(devicetree: Path) -> bool:
    return devicetree.suffix.lower() == ".dtbo"
