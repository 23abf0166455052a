"""From a Target to the layer that it wants. One module per manifest section. Nothing here writes."""

from __future__ import annotations

from layergen.diagnostics import has_errors, short
from layergen.manifest.target import Target
from layergen.render import (
    appends,
    apps,
    cache,
    conf,
    files,
    fragment,
    image,
    models,
    nnapi,
    overlays,
    packagegroups,
    petalinux,
    recipes,
    scaffold,
    services,
    variants,
)
from layergen.render.layer import Layer

# Later ones build on what earlier ones added.
_CONTENTS = (
    overlays,
    recipes,
    apps,
    services,
    files,
    models,
    nnapi,
    packagegroups,
    conf,
    cache,
    appends,
    image,
    petalinux,
)
_FRAME = (variants, fragment, scaffold)


def _contents(target: Target) -> Layer:
    layer = Layer(findings=list(target.findings))
    for section in _CONTENTS:
        section.render(target, layer)
    return layer


def render(target: Target) -> Layer:
    layer = _contents(target)
    layer.variants = {name: _contents(variant) for name, variant in target.variants.items()}
    for section in _FRAME:
        section.render(target, layer)
    _reject_shadowing(target, layer)
    if has_errors(layer.findings):
        raise target.document.rejected([finding for finding in layer.findings if finding.severity == "error"])
    return layer


def _reject_shadowing(target: Target, layer: Layer) -> None:
    """BitBake would silently prefer our recipe to a vendor's. One in our own layer is a conflict for `apply`."""
    if target.project is None:
        return
    own_layers = [own.root for own in target.project.own_layers]
    for name, (path, *_) in layer.recipes.items():
        theirs, file = target.project.recipes.get(name), layer.files[path]
        if theirs and isinstance(file.content, str) and not any(map(theirs.is_relative_to, own_layers)):
            layer.reject(file.origin, f"this would take the place of {short(theirs)}", "choose another name")
