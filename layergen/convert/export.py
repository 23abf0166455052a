"""Exports a manifest's variants as kas files or as a CI matrix."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from layergen.catalog.known_layers import layer_of_collection
from layergen.changes.kas_include import kas_file
from layergen.conf_files import LOCAL_CONF
from layergen.diagnostics import BadInput
from layergen.flows import YOCTO
from layergen.formats.text import read_text
from layergen.layer.extra_layers import checkout_of, entry_with, kas_source
from layergen.layer.layer import File, Layer, Line
from layergen.layer.template import GENERATED_MARK
from layergen.layer.variants import multiconfig_path
from layergen.manifest.resolution import resolve
from layergen.manifest.target import Selection, Target
from layergen.project import kas


def kas_files(target: Target, layer: Layer, layer_directory: Path, output: Path) -> dict[str, File]:
    """A kas file builds one variant, so that variant becomes the main configuration and is parsed only once."""
    if target.flow.tool != YOCTO.tool:
        raise BadInput(f"kas builds with BitBake, but this manifest is for {target.flow.title}", "pass --flow yocto")
    repos = kas.repos_with_layer(target.name, layer_directory, output, target.document.path.parent)
    implied = _implied_repos(target, layer, output)
    version = kas.FORMAT_WITH_TAGS if implied else kas.OLDEST_FORMAT
    files = {}
    for build_target in target.build_targets:
        lines = list(layer.lines)
        if build_target.variant:
            lines.append(Line(LOCAL_CONF, f"require {multiconfig_path(build_target)}", target.at("variants")))
        images = list(build_target.images) if len(build_target.images) > 1 else build_target.image
        settings = {"target": images, "repos": repos | implied}
        files[f"{build_target.full_name}.yml"] = kas_file(target, lines, settings, version)
    return files


def _implied_repos(target: Target, layer: Layer, output: Path) -> dict[str, Any]:
    """Return the layers that the generated layer depends on, unless one of the user's kas files has them."""
    repos = {}
    for known in filter(None, map(layer_of_collection, layer.depends)):
        name = entry_with(known, target)
        listing = kas.files_with_repository(known.name, output, target.document.path.parent)
        if not name or any(not read_text(path).startswith(GENERATED_MARK) for path in listing):
            continue
        entry = target.manifest.layers[name]
        source = kas_source(name, target) if entry.git else {"path": str(checkout_of(name, target, output))}
        repos[name] = {key: value for key, value in source.items() if value} | {"layers": dict.fromkeys(entry.layers)}
    return repos


def matrix(target: Target) -> dict[str, Any]:
    build_targets = target.build_targets
    if target.manifest.variants and not target.flow.has_multiconfig:
        build_targets = [_resolve_variant(target, name) for name in target.manifest.variants]
    jobs = []
    for build_target in build_targets:
        nnapi = build_target.manifest.nnapi
        job = {
            "name": build_target.full_name,
            "variant": build_target.variant,
            "board": build_target.board.name,
            "image": " ".join(build_target.images),
            "hal": nnapi.hal if nnapi else "",
        }
        jobs.append(job)
    return {"include": jobs}


def _resolve_variant(target: Target, name: str) -> Target:
    """Resolve one variant separately, for a flow without multiconfig."""
    selection = Selection(None, target.release.name, target.flow.name, (name,), target.catalog.paths)
    return replace(resolve(target.document, selection, features=target.all_features), variant=name)
