"""Check that each bundle exists for the target, and that none is listed as a package."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from layergen import rules
from layergen.diagnostics import Finding, Location
from layergen.layer.layer import Layer
from layergen.manifest.root import Manifest
from layergen.manifest.target import Target

if TYPE_CHECKING:
    from layergen.features.packages.schema import Packagegroup


def validate(target: Target, layer: Layer) -> Iterator[Finding]:
    yield from _check_section(target.manifest, (), target, layer)
    for key, group in target.manifest.packagegroups.items():
        yield from _check_section(group, ("packagegroups", key), target, layer)


def _check_section(
    section: Manifest | Packagegroup, keys: Sequence[str], target: Target, layer: Layer
) -> Iterator[Finding]:
    for name in dict.fromkeys(section.bundles):
        yield from _check_bundle(name, target.at(*keys, "bundles", name), target, layer)
    for package in section.packages:
        bundle = target.catalog.bundles.get(package)
        # Some bundles are named after one of their packages.
        if bundle and not any(package in case.packages for case in bundle.cases):
            location, message = target.at(*keys, "packages", package), f"'{package}' is the name of a bundle"
            yield rules.MANIFEST_VALUE.at(location, message, "move it to 'bundles'", severity="warning")


def _check_bundle(name: str, location: Location, target: Target, layer: Layer) -> Iterator[Finding]:
    contents = target.catalog.bundles[name].contents(target.board, target.release, target.flow)
    if contents is None:
        message = f"the bundle '{name}' does not exist for {target}"
        yield rules.MANIFEST_UNSUPPORTED.at(location, message, _alternatives(name, target))
        return
    if contents.unverified:
        message = f"the bundle '{name}' is unverified for {target.release.name}: {contents.unverified}"
        yield rules.UNVERIFIED.at(location, message)
    for package in contents.packages:
        if overlay := layer.overlays.get(package):
            message = f"this overlay would replace the package {package} of the bundle '{name}'"
            yield rules.MANIFEST_CLASH.at(overlay.origin, message, "choose another name")


def _alternatives(name: str, target: Target) -> str:
    """Return the hint for a bundle that the target does not have."""
    board, release, flow = target.board, target.release, target.flow
    bundles = target.catalog.bundles
    hints = []
    if alternative := bundles[name].alternative(board, release, flow):
        hints.append(alternative)
    if elsewhere := bundles[name].availability(board):
        hints.append(f"{name} exists under {' and '.join(elsewhere)}")
    available = [other for other, bundle in bundles.items() if bundle.contents(board, release, flow)]
    hints.append(f"the bundles available here are {', '.join(available)}")
    return "; ".join(hints)
