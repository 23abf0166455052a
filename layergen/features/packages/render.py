"""Write the main packagegroup, and one for each entry of `packagegroups`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from layergen import rules
from layergen.diagnostics import Location
from layergen.layer.layer import File, Layer
from layergen.layer.packagegroups import group_name
from layergen.layer.recipe import features_check
from layergen.layer.template import fill
from layergen.manifest.root import Manifest
from layergen.manifest.target import Target
from layergen.project.base import RECIPES

if TYPE_CHECKING:
    from layergen.features.packages.schema import Packagegroup


class _Group(NamedTuple):
    name: str
    origin: Location
    description: str | None
    packages: dict[str, Location]
    recommends: dict[str, Location]


def render(target: Target, layer: Layer) -> None:
    manifest = target.manifest
    if manifest.packages or manifest.bundles or manifest.packagegroups:
        layer.has_unlisted_files = True
    members = _members(manifest, (), target, layer) | layer.installs
    for key, section in manifest.packagegroups.items():
        keys = ("packagegroups", key)
        packages = _members(section, keys, target, layer)
        recommends = {package: target.at(*keys, "recommends", package) for package in section.recommends}
        group = _Group(group_name(key), target.at(*keys), section.description, packages, recommends)
        _add_group(group, target, layer)
        if section.install:
            members.setdefault(group.name, group.origin)
        if group.name in members:
            layer.installs |= packages
    if target.variants and not members:
        return  # A build without a variant then produces the vendor's image unchanged.
    main = _Group(group_name(target.full_name), target.at("name"), manifest.description, members, recommends={})
    _add_group(main, target, layer)
    layer.installs |= {main.name: main.origin} | members


def _members(
    section: Manifest | Packagegroup, keys: Sequence[str], target: Target, layer: Layer
) -> dict[str, Location]:
    """Return the packages that a section lists, directly or through bundles, and add the bundles' own recipes."""
    members = {}
    for name in section.bundles:
        contents = target.catalog.bundles[name].contents(target.board, target.release, target.flow)
        if contents is None:
            continue
        origin = target.at(*keys, "bundles", name)
        for package in contents.packages:
            if package not in target.manifest.image.exclude:
                members[package] = origin
        for recipe in contents.recipes:
            _add_bundle_recipe(recipe, origin, target, layer)
    for package in section.packages:
        members[package] = target.at(*keys, "packages", package)
    return members


def _add_bundle_recipe(name: str, origin: Location, target: Target, layer: Layer) -> None:
    """Supply a recipe that the vendor's layers lack, unless the manifest or the project already has it."""
    if name in layer.recipes or (target.project and name in target.project.recipes):
        return
    layer.add(f"{RECIPES}/{name}/{name}.bb", File(fill(f"packages/{name}.bb", target), origin, shared=True))


def _add_group(group: _Group, target: Target, layer: Layer) -> None:
    if group.name in group.packages:
        message = f"{group.name} would depend on itself, and hide any other packagegroup of that name"
        layer.report(rules.MANIFEST_CLASH.at(group.origin, message, "choose another name"))
    needs_systemd = not layer.systemd_only.isdisjoint(group.packages)
    if needs_systemd:
        layer.systemd_only.add(group.name)
    text = fill(
        "packages/packagegroup.bb",
        target,
        summary=f"Packages for {group.name.removeprefix('packagegroup-')}",
        description=group.description,
        packages=group.packages,
        recommends=group.recommends,
        features_check=features_check(target) if needs_systemd else "",
    )
    anchors = group.packages | group.recommends
    layer.add(f"{RECIPES}/packagegroups/{group.name}.bb", File(text, group.origin, anchors))
