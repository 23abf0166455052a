"""Yocto series, AMD releases, and conditions on them."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, ValidationInfo

from layergen.catalog.release_schema import AmdRelease, OverlayClass, Series
from layergen.diagnostics import suggest
from layergen.flows import Flow, FlowName
from layergen.formats.section import Many, Section, about, invalid

if TYPE_CHECKING:
    from layergen.catalog import Catalog


@dataclass(frozen=True)
class Release:
    """A Yocto series, and optionally the AMD release that is based on it."""

    series: Series
    amd: AmdRelease | None
    catalog: Catalog = field(compare=False, repr=False)

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def name(self) -> str:
        return (self.amd or self.series).name

    @property
    def known(self) -> Release:
        """The catalog's entry. For a release that is newer than the catalog, this is the newest entry."""
        return self.catalog.releases.get(self.name) or self.catalog.newest(amd=self.amd is not None)

    @property
    def is_newer_than_catalog(self) -> bool:
        return self.name not in self.catalog.releases

    @property
    def lint_only(self) -> bool:
        return (self.amd or self.series).lint_only

    @property
    def colons(self) -> bool:
        return self.series.colon_syntax == "required"

    @property
    def overlay(self) -> OverlayClass | None:
        return self.amd.overlay if self.amd else None

    def matches_version(self, version: str) -> bool:
        """Return whether a project that states this version has this release."""
        return version == self.name or (self.amd is not None and version in self.amd.calls_itself)

    def within(self, since: str | None, until: str | None) -> bool:
        """The bounds are inclusive. A plain Yocto series is outside any bound that is an AMD release."""
        order = self.catalog.release_order

        def distance(bound: str) -> int | None:
            is_amd = self.catalog.releases[bound].amd is not None
            own = self.amd if is_amd else self.series
            if own is None:
                return None
            name = own.name if own.name in order else self.catalog.newest(amd=is_amd).name
            return order[name] - order[bound]

        after = distance(since) if since else 0
        before = distance(until) if until else 0
        return after is not None and before is not None and after >= 0 >= before


def series_of_core_layer(name: str, catalog: Catalog) -> Release | None:
    """Return the series that a core layer declares, or None if it is older than the catalog.

    The name comes from a real layer, so an unknown one is a newer series and not a typo.
    """
    if name in catalog.releases:
        return catalog.releases[name]
    newest = catalog.newest(amd=False).series
    if name in newest.older_series or not re.fullmatch(r"[a-z][a-z0-9-]*", name):
        return None
    return Release(newest.model_copy(update={"name": name}), None, catalog)


def newer_amd_release(version: str, catalog: Catalog, base: Release | None = None) -> Release | None:
    """Return an AMD release that is newer than the catalog, on the series of `base` if that is given."""
    newest = catalog.newest(amd=True)
    # AMD has two releases a year, and sometimes an update such as 2020.2.2.
    if not re.fullmatch(r"20\d\d\.[12](\.\d)?", version) or version_key(version) <= version_key(newest.name):
        return None
    assert newest.amd
    amd = newest.amd.model_copy(update={"name": version, "calls_itself": ()})
    return Release((base or newest).series, amd, catalog)


def version_key(name: str) -> tuple[int, ...]:
    """Return the sort key of an AMD release. All series get the same key, so they keep their order."""
    return tuple(map(int, re.findall(r"\d{1,9}", name))) if name[:1].isdigit() else ()


def find_release(text: str, catalog: Catalog, *, allow_newer: bool = True) -> Release:
    """Find a release in any usual spelling, such as `Kirkstone`, `v2022.2` or `2022_2`."""
    name = text.strip().lower().replace("_", ".")
    found = catalog.releases.get(name) or catalog.releases.get(name.removeprefix("v"))
    if not found and allow_newer:
        if name in (*catalog.newest(amd=False).series.announced_series, *catalog.series_in_use):
            found = series_of_core_layer(name, catalog)
        else:
            found = newer_amd_release(name.removeprefix("v"), catalog)
    if found:
        return found
    supported = [release.name for release in catalog.releases.values() if not release.lint_only]
    raise invalid(f"unknown release '{text}'", suggest(text, supported))


def catalog_of(info: ValidationInfo) -> Catalog:
    """Return the catalog that a document is being validated against."""
    assert info.context is not None
    catalog: Catalog = info.context["catalog"]
    return catalog


ReleaseName = Annotated[
    str, AfterValidator(lambda text, info: find_release(text, catalog_of(info), allow_newer=False).name)
]
"""A release that has an entry in the catalog."""
AnyReleaseName = Annotated[str, AfterValidator(lambda text, info: catalog_of(info).release(text).name)]
"""A release that is in the catalog, or newer than it."""


class When(Section):
    since: ReleaseName | None = about("The first release that matches.")
    until: ReleaseName | None = about("The last release that matches.")
    flows: Many[FlowName] = about("The flows that match. Default: all.", ())
    boards: Many[str] = about("The boards or families that match, with all that extend them. Default: all.", ())

    def holds(self, release: Release, flow: Flow, lineage: Collection[str]) -> bool:
        return (
            release.within(self.since, self.until)
            and (not self.flows or flow.name in self.flows)
            and (not self.boards or any(board in lineage for board in self.boards))
        )
