"""Layers, and a project's list of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from layergen.catalog.known_layers import known_layers, layer_of_collection, layer_with
from layergen.diagnostics import Finding, Location, short
from layergen.linter.rule import Context, Hit, rule
from layergen.project import Project
from layergen.project.layer import DiskLayer
from layergen.project.missing_layers import how_to_add

_SHOWN = 12


@rule("layer-series", DiskLayer, fix="add the series to LAYERSERIES_COMPAT, once the layer is fit for it")
def layer_series(layer: DiskLayer, context: Context) -> Iterator[Hit]:
    """The layer does not declare itself compatible with the build's series.

    BitBake refuses to start: "is not compatible with the core layer".
    """
    series = context.release.series.name
    for collection in layer.collections:
        variable = f"LAYERSERIES_COMPAT_{collection}"
        declared, setting = layer.variables.words(variable), layer.variables.deciding(variable)
        if setting and series not in declared and "$" not in "".join(declared):
            yield Hit(setting.location, f"the layer is for {' '.join(declared)}, and the build is {series}")


@rule("layer-dependency", DiskLayer, fix="add the layer that has this collection to the build")
def layer_dependency(layer: DiskLayer, context: Context) -> Iterator[Hit]:
    """The layer depends on a collection that the build does not have.

    BitBake refuses to start: "depends on layer".
    """
    if not context.project or not context.project.has_all_layers:
        return
    for name in (name for name in layer.depends if name not in context.collections and name not in layer.collections):
        places = layer.variables.mentions(f"LAYERDEPENDS_{layer.collections[0]}", name)
        hint = ""
        if known := layer_of_collection(name):
            adding = how_to_add(known, context.release.series.name, context.project, context.collections)
            hint = f"it is {known.name}; {adding}"
        message = f"the build has no layer with the collection '{name}'"
        yield Hit(next(places, Location(layer.conf)), message, hint, missing=name)


def under_missing_layers(findings: Iterable[Finding], context: Context) -> list[Finding]:
    """The names that a layer misses are told with the layer that it depends on and the build lacks, not one by one."""
    findings, layer = list(findings), context.layer
    inside = [each for each in findings if each.missing and layer and layer.root in each.location.path.parents]
    lacking = {each.missing: each for each in layer_dependency.findings(layer, context)} if inside else {}
    if not lacking:
        return findings
    names: dict[str, dict[str, None]] = {collection: {} for collection in lacking}
    # What no known layer has is most likely in one that the catalog does not know.
    likeliest = min(lacking, key=lambda collection: any(each.collection == collection for each in known_layers()))
    for finding in (each for each in inside if each.rule != layer_dependency.id):
        home = layer_with(finding.missing)
        names[home.collection if home and home.collection in lacking else likeliest][finding.missing] = None
    told = set(inside)
    kept = [each for each in findings if each not in told]
    return kept + [_with_names(finding, [*names[collection]]) for collection, finding in lacking.items()]


def _with_names(finding: Finding, names: list[str]) -> Finding:
    more = f" and {len(names) - _SHOWN} more" if len(names) > _SHOWN else ""
    return (
        replace(finding, message=f"{finding.message}; also missing: {', '.join(names[:_SHOWN])}{more}")
        if names
        else finding
    )


@rule("layer-list", Project, fix="correct the list of layers")
def layer_list(project: Project, context: Context) -> Iterator[Hit]:
    """A listed layer is absent, or two layers have the same collection.

    BitBake refuses to start. PetaLinux ignores a missing layer in silence, and reads no slot after
    the first empty one.
    """
    seen: dict[str, DiskLayer] = {}
    for layer in project.required_layers:
        if not layer.exists and "$" not in str(layer.root):
            empty = layer.root.is_dir() and not any(layer.root.iterdir())
            hint = "if it is a submodule, run 'git submodule update --init'" if empty else ""
            yield Hit(project.listed_at(layer), f"{short(layer.root)} has no conf/layer.conf", hint)
        for name in layer.collections:
            if seen.setdefault(name, layer).root.resolve() != layer.root.resolve():
                yield Hit(project.listed_at(layer), f"{short(seen[name].root)} has the collection '{name}' too")
    for place in project.ignored_layer_entries:
        yield Hit(place, "this layer is not read, because an earlier slot is empty", "number the slots from 0")


@rule("project-path", Project, fix="move or rename the directory")
def project_path(project: Project, context: Context) -> Iterator[Hit]:
    """The project's path holds a space.

    PetaLinux refuses it, and under Yocto it splits BBLAYERS.
    """
    if re.search(r"\s", str(project.root.resolve())):
        yield Hit(Location(project.root), "the path holds a space")
