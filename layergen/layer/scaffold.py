"""The files that every layer has, and the extra files of a stand-alone layer."""

from __future__ import annotations

import posixpath
from dataclasses import replace

from layergen.conf_files import PLACES
from layergen.layer.layer import File, Layer
from layergen.layer.template import fill
from layergen.manifest.target import Target
from layergen.project.base import FRAGMENTS

SCAFFOLD_MARK = "# Written by layergen."


def render(target: Target, layer: Layer) -> None:
    depends = list(dict.fromkeys(["core", *layer.depends, *target.manifest.layer.depends]))
    destinations = {line.file: PLACES[line.file] for line in layer.lines}
    # Other manifests share these files, so they cannot be private.
    hidden = {key: "" for key in ("description", "maintainer") if target.at(key).path in target.document.private}
    target = replace(target, manifest=target.manifest.model_copy(update=hidden))
    for path in ("conf/layer.conf", "README.md", "SECURITY.md"):
        if path not in layer.files:
            template = f"layer/{posixpath.basename(path)}"
            text = fill(template, target, mark=SCAFFOLD_MARK, depends=depends, destinations=destinations)
            layer.add(path, File(text, target.at("layer"), shared=True))


def stand_alone(layer: Layer, target: Target) -> Layer:
    """Write the lines for the user's conf files beside the fragment. Whole files would overwrite a BSP's own."""
    files = {}
    for name in dict.fromkeys(line.file for line in layer.lines):
        lines = [line for line in layer.lines if line.file == name]
        text = "".join(f"{line.text}\n" for line in lines)
        is_private = any(line.is_private for line in lines)
        files[f"{FRAGMENTS}{target.name}.{name}.lines"] = File(text, target.at("name"), is_private=is_private)
    standalone = layer.with_files(files)
    standalone.lines = []
    return standalone
