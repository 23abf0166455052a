"""A manifest's variants, for kas and for a CI system."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from layergen import kas
from layergen.changes.kas_include import kas_file
from layergen.conf_files import LOCAL_CONF
from layergen.diagnostics import BadInput
from layergen.flows import YOCTO
from layergen.manifest.target import Choices, Target, resolve
from layergen.render.layer import File, Layer, Line
from layergen.render.variants import multiconfig_path


def kas_files(target: Target, layer: Layer, layer_directory: Path, output: Path) -> dict[str, File]:
    """A kas build is one variant, so it becomes the main configuration and is parsed only once."""
    if target.flow.tool != YOCTO.tool:
        raise BadInput(f"kas builds with BitBake, and this manifest is for {target.flow.title}", "pass --flow yocto")
    repos = kas.repos_with_layer(target.name, layer_directory, output, target.document.path.parent)
    files = {}
    for goal in target.goals:
        lines = list(layer.lines)
        if goal.variant:
            lines.append(Line(LOCAL_CONF, f"require {multiconfig_path(goal)}", target.at("variants")))
        images = list(goal.images) if len(goal.images) > 1 else goal.image
        files[f"{goal.full_name}.yml"] = kas_file(target, lines, {"target": images, "repos": repos})
    return files


def matrix(target: Target) -> dict[str, Any]:
    goals = target.goals
    if target.manifest.variants and not target.flow.has_multiconfig:
        goals = [
            replace(
                resolve(
                    target.document, Choices(None, target.release.name, target.flow.name, (name,), target.catalog.paths)
                ),
                variant=name,
            )
            for name in target.manifest.variants
        ]
    return {
        "include": [
            {
                "name": goal.full_name,
                "variant": goal.variant,
                "board": goal.board.name,
                "image": " ".join(goal.images),
                "hal": goal.manifest.nnapi.hal if goal.manifest.nnapi else "",
            }
            for goal in goals
        ]
    }
