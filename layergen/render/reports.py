"""`image.sbom` and `image.cve`: what `layergen report` reads."""

from __future__ import annotations

from layergen import notices
from layergen.catalog.history import replacement
from layergen.manifest.target import Target
from layergen.render.assignment import operation
from layergen.render.layer import Layer


def render(target: Target, layer: Layer) -> None:
    for key, bbclass in (("sbom", "create-spdx"), ("cve", "cve-check")):
        origin = target.at("image", key)
        if not getattr(target.manifest.image, key):
            continue
        if replacement(target.catalog.history.classes, bbclass, target.release) is not None:
            layer.reject(notices.MANIFEST_UNSUPPORTED, origin, f"{target.release.name} has no class {bbclass}")
        layer.configure("What 'layergen report' reads", operation("INHERIT", "append", bbclass), origin)
