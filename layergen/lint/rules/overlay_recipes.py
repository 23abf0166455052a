"""What AMD's overlay classes demand of a recipe."""

from __future__ import annotations

import re
from collections.abc import Iterator

from layergen.diagnostics import Location, Severity
from layergen.lint.rule import Context, Hit, rule
from layergen.lint.subjects import SOURCE_SUFFIXES, OverlayRecipe

MAX_APP_NAME = 63
_BITSTREAMS = (".bit", ".bin", ".pdi")
_TREES = {"source": "a device-tree source", "dtbo": "a .dtbo", "none": "no device tree"}


@rule("overlay-inputs", OverlayRecipe, fix="give it one bitstream and one device tree", since="2020.2")
def overlay_inputs(overlay: OverlayRecipe, context: Context) -> Iterator[Hit]:
    """The release's class cannot build an overlay from these files.

    Up to 2022.2 it takes one .bit and one .dtsi. 2023.1 adds .pdi and .dtbo, 2023.2 several sources
    under one .dts, and 2024.1 a .bin with a source. Given anything else the recipe is skipped, which
    shows as "Nothing RPROVIDES", or its tasks fail with a Python traceback.
    """
    bitstreams, sources, blobs = (
        overlay.ending(*_BITSTREAMS),
        overlay.ending(*SOURCE_SUFFIXES),
        overlay.ending(".dtbo"),
    )
    release, facts = context.release.name, context.facts
    if len(bitstreams) != 1:
        place = bitstreams[1].location if bitstreams else overlay.inherited_at
        yield Hit(place, f"an overlay needs one bitstream, and this one has {len(bitstreams)}")
        return
    kind = bitstreams[0].name.rpartition(".")[2]
    tree = "source" if sources else "dtbo" if blobs else "none"
    tops = [entry for entry in sources if not entry.name.endswith(".dtsi")] or sources
    if context.board and facts and facts.bitstreams and kind not in facts.bitstreams:
        hint = f"use the design's .{facts.bitstreams[0]} file"
        yield Hit(bitstreams[0].location, f"{context.board.name} is not programmed with a .{kind} file", hint)
    elif f"{kind}+{tree}" not in overlay.bbclass.inputs:
        pairs = (pair.split("+") for pair in overlay.bbclass.inputs)
        hint = "it takes " + ", or ".join(f"a .{first} with {_TREES[second]}" for first, second in pairs)
        yield Hit(bitstreams[0].location, f"{release} cannot build an overlay from a .{kind} with {_TREES[tree]}", hint)
    elif len(tops) + len(blobs) > 1:
        yield Hit([*tops, *blobs][1].location, "the class cannot tell which of several device trees to build")
    elif not overlay.bbclass.several_sources and sources and [entry.name[-5:] for entry in sources] != [".dtsi"]:
        yield Hit(
            sources[0].location, f"{release} takes exactly one source, named .dtsi", "rename it, or merge the sources"
        )
    elif kind == "bin" and tree == "source" and bitstreams[0].name != f"{overlay.recipe.name}.bin":
        message = f"the overlay will ask for {overlay.recipe.name}.bin, but the file keeps its own name"
        yield Hit(bitstreams[0].location, message, f"rename it to {overlay.recipe.name}.bin")


@rule("overlay-file-name", OverlayRecipe, fix="keep the inputs side by side, under plain names", since="2020.2")
def overlay_file_name(overlay: OverlayRecipe, context: Context) -> Iterator[Hit]:
    """A file's name or folder misleads the overlay class.

    Up to 2023.2 the class looks for ".bit", ".dtsi" and the like anywhere in SRC_URI, and joins
    folder names without a slash. Later it strips the letters f, i, l and e from a folder's start.
    """
    by_substring = overlay.bbclass.matches_substrings
    for entry in overlay.ending(*_BITSTREAMS, *SOURCE_SUFFIXES, ".dtbo", ".xclbin", ".json"):
        stem = re.sub(r"(\.bit)?\.bin$|\.\w+$", "", entry.name)
        if by_substring and (inner := re.search(r"\.(bit|bin|pdi|dts|dtbo|xclbin)", stem)):
            yield Hit(entry.location, f"the class would take {entry.name} for a {inner[0]} file", "choose another name")
        elif "/" in entry.name and (
            entry.name[0] in "file" or (by_substring and entry.name.endswith((".bit", ".dtsi")))
        ):
            yield Hit(entry.location, f"the class will not find {entry.name} in its folder")


@rule("overlay-name", OverlayRecipe, fix="choose another name", since="2020.2")
def overlay_name(overlay: OverlayRecipe, context: Context) -> Iterator[Hit]:
    """dfx-mgr cannot load an overlay of this name.

    The recipe's name is the name that xmutil loads. dfx-mgr keeps it in 64 bytes and, from 2025.1,
    takes a name that starts with "rpu" for firmware of the real-time cores.
    """
    name, place = overlay.recipe.name, Location(overlay.recipe.path)
    if len(name) > MAX_APP_NAME:
        yield Hit(place, f"the name has {len(name)} characters, and dfx-mgr keeps only {MAX_APP_NAME}")
    if name.startswith("rpu") and context.release.within("2025.1", None):
        yield Hit(place, f"dfx-mgr takes '{name}' for firmware of the real-time cores")


@rule("overlay-switch", OverlayRecipe, fix="set it in the recipe", since="2020.2", until="2020.2.2")
def overlay_switch(overlay: OverlayRecipe, context: Context) -> Iterator[Hit]:
    """FPGA_MNGR_RECONFIG_ENABLE is not set.

    The recipe parses, and do_configure fails, unless the project has the FPGA manager switched on.
    """
    for name, value in overlay.bbclass.switches.items():
        if not overlay.recipe.assignments(name) and not (context.project and context.project.enables_overlays):
            severity: Severity = "error" if context.project else "warning"
            yield Hit(overlay.inherited_at, f"the class needs {name}", f'add {name} = "{value}"', severity)


@rule("overlay-machine", OverlayRecipe, fix='add COMPATIBLE_MACHINE:zynqmp = ".*", for your chip', since="2023.1")
def overlay_machine(overlay: OverlayRecipe, context: Context) -> Iterator[Hit]:
    """The recipe is compatible with no machine.

    From 2023.1 the class no longer opens COMPATIBLE_MACHINE, so a recipe that worked before is skipped.
    """
    if not overlay.bbclass.opens_machines and not overlay.recipe.assignments("COMPATIBLE_MACHINE"):
        yield Hit(overlay.inherited_at, "without COMPATIBLE_MACHINE the recipe is skipped on every machine")
