"""A manifest's variants, for kas and for a CI system."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from layergen import git
from layergen.diagnostics import BadInput
from layergen.manifest.target import Choices, Target, resolve
from layergen.render.kas import kas_include
from layergen.render.layer import File, Layer, Line
from layergen.render.variants import multiconfig_path


def kas_files(target: Target, layer: Layer, layer_folder: Path) -> dict[str, File]:
    """A kas build is one variant, so it becomes the main configuration and is parsed only once."""
    if target.is_petalinux:
        raise BadInput("kas builds with BitBake, and this manifest is for PetaLinux", "pass --flow yocto")
    # A repository without a URL is the one that holds the kas file, wherever that is checked out.
    top = git.work_tree_of(layer_folder)
    repo = {"layers": {str(layer_folder.resolve().relative_to(top)): None}} if top else {"path": str(layer_folder)}
    files = {}
    for goal in target.goals:
        lines = list(layer.lines)
        if goal.variant:
            lines.append(Line("local.conf", f"require {multiconfig_path(goal)}", target.at("variants")))
        text = kas_include(target, lines, {"target": goal.image, "repos": {f"layergen-{target.name}": repo}})
        files[f"{goal.full_name}.yml"] = File(text, target.at("variants"))
    return files


def matrix(target: Target) -> dict[str, Any]:
    goals = target.goals
    if target.is_petalinux and target.manifest.variants:
        goals = [
            replace(resolve(target.document, Choices(None, target.release.name, target.flow, (name,))), variant=name)
            for name in target.manifest.variants
        ]
    return {
        "include": [
            {
                "name": goal.full_name,
                "variant": goal.variant,
                "board": goal.board.name,
                "image": goal.image,
                "hal": goal.manifest.nnapi.hal if goal.manifest.nnapi else "",
            }
            for goal in goals
        ]
    }
