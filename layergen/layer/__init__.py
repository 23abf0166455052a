"""Render a target to a layer in memory. The features supply its contents.

Like the features, the steps that few manifests need are imported on use.
"""

from __future__ import annotations

from collections.abc import Iterable

from layergen.diagnostics import Finding
from layergen.layer import extra_layers, fragment, image_classes, scaffold
from layergen.layer.layer import Layer
from layergen.layer.private import mark_private
from layergen.layer.shadowing import check_shadowing
from layergen.manifest.target import Target


def render(target: Target) -> Layer:
    """Rendering continues after an error, so that one run reports them all. `reject_faulty` raises them."""
    layer = _render_with_variants(target)
    mark_private(target, layer, _render_with_variants)
    layer.findings += check_shadowing(target, layer)
    return layer


def reject_faulty(target: Target, layer: Layer, others: Iterable[Finding] = ()) -> None:
    errors = [finding for finding in layer.findings if finding.severity == "error"]
    if errors:
        # A rejected entry leaves a broken recipe, and the linter's findings on that would only repeat the error.
        rejected = {error.location for error in errors}
        unrelated = [other for other in others if other.location not in rejected]
        raise target.document.rejected([*errors, *unrelated])


def _render_with_variants(target: Target) -> Layer:
    layer = _render_images(target)
    layer.variants = {name: _render_images(variant) for name, variant in target.variants.items()}
    layer.findings += extra_layers.validate(target)
    if layer.variants:
        from layergen.layer import variants

        variants.render(target, layer)
    fragment.render(target, layer)
    scaffold.render(target, layer)
    return layer


def _render_images(target: Target) -> Layer:
    """One layer serves all the images of `image.base`."""
    layer = _render_image(target.for_image(target.images[0]))
    for image in target.images[1:]:
        other = _render_image(target.for_image(image))
        layer.files = other.files | layer.files
        layer.findings += [finding for finding in other.findings if finding not in layer.findings]
        for comment, lines in other.conf.items():
            present = layer.conf.setdefault(comment, [])
            present += [line for line in lines if line not in present]
    return layer


def _render_image(target: Target) -> Layer:
    layer = Layer()
    layer.findings += target.findings
    for feature in target.features.values():
        feature.declare(target, layer)
    for feature in target.features.values():
        feature.render(target, layer)
    if layer.config_files:
        from layergen.layer import config_files

        config_files.render(target, layer)
    if target.project:
        from layergen.layer import existing_appends, other_manifests

        existing_appends.render(target, layer)
        layer.findings += other_manifests.find_conflicts(target, layer)
    image_classes.render(target, layer)
    for feature in target.features.values():
        layer.findings += feature.validate(target, layer)
    return layer
