"""From a Target to the layer that it wants. One module per manifest section. Nothing here writes."""

from __future__ import annotations

from layergen.diagnostics import has_errors
from layergen.manifest.target import Target
from layergen.render import conf, fragment, image, overlays, packagegroups, recipes, scaffold
from layergen.render.layer import Layer

# Later ones build on what earlier ones added.
_SECTIONS = (overlays, recipes, packagegroups, conf, image, fragment, scaffold)


def render(target: Target) -> Layer:
    layer = Layer(findings=list(target.findings))
    for section in _SECTIONS:
        section.render(target, layer)
    if has_errors(layer.findings):
        raise target.document.rejected([finding for finding in layer.findings if finding.severity == "error"])
    return layer
