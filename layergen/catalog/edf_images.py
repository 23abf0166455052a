"""What EDF's default images install and start, compared with PetaLinux's."""

from __future__ import annotations

from collections.abc import Collection

from layergen.catalog.data import load
from layergen.catalog.releases import Release, When
from layergen.flows import Flow
from layergen.formats.section import Section


class ImageContents(Section):
    when: When = When()
    unless: When | None = None
    keeps: tuple[str, ...] = ()
    """Those of PetaLinux's default packages that the image also has."""
    servers: tuple[str, ...] = ()
    """The servers that it starts."""
    adds: tuple[str, ...] = ()
    """Its main additions, in words for a report."""


def image_contents(release: Release, flow: Flow, lineage: Collection[str]) -> list[ImageContents]:
    cases = []
    for entry in load("edf_images.yaml"):
        case = ImageContents.model_validate(entry, context={"catalog": release.catalog})
        is_excepted = case.unless is not None and case.unless.holds(release, flow, lineage)
        if case.when.holds(release, flow, lineage) and not is_excepted:
            cases.append(case)
    return cases
