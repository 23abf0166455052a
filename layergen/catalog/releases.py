"""Yocto series, AMD releases, and conditions on them."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import AfterValidator, ValidationInfo

from layergen.diagnostics import suggest
from layergen.document import Many, Section, invalid
from layergen.flows import Flow, FlowName

if TYPE_CHECKING:
    from layergen.catalog import Catalog


class Series(Section):
    name: str
    lint_only: bool
    colon_syntax: Literal["absent", "backported", "required"]
    unpack: Literal["workdir", "sources-unpack", "sources"]
    """Where sources land: in WORKDIR itself, or in this directory below it."""
    spdx_licenses: bool
    wks_directory: str
    wic_script: bool
    """Whether the core layer puts wic on PATH."""
    source_wildcards: bool
    """Whether a file:// source may be a pattern."""
    strict_names: bool
    """Whether capitals in a recipe's name, and the old names of licences, are errors."""
    defers_packagegroup: bool
    """Whether PACKAGE_ARCH may follow the inherit of packagegroup."""
    setuptools: Literal["setup.py", "pep517", "pep621"]
    """What its setuptools can build from: pep517 is pyproject.toml's build-system, and pep621 its [project] too."""
    multiconfig_recipes: bool = True
    """Whether a multiconfig may have its own BBFILES and BBMASK."""
    go_proxy: bool = False
    """Whether the go class gives GOPROXY a default."""
    compilers: dict[str, str] = {}
    """The versions of `rust` and `go` in the core layer, where they are known."""


class OverlayClass(Section):
    bbclass: str
    collection: str
    inputs: tuple[str, ...]
    """The pairs of bitstream and device tree that it takes."""
    installed_suffix: str
    shell_json: Literal["ignored", "required", "optional"]
    switches: dict[str, str] = {}
    opens_machines: bool
    """Whether it sets COMPATIBLE_MACHINE itself."""
    several_sources: bool
    prefers_dtsi: bool = False
    """Whether it takes a single .dtsi, and not the .dts that includes it, for the overlay. A .dtso beats both."""
    matches_substrings: bool
    """Whether it tells inputs apart by looking for `.bit` and the like anywhere in SRC_URI."""
    needs_machine_feature: bool
    unverified: str = ""


class AmdRelease(Section):
    name: str
    series: str
    lint_only: bool
    calls_itself: tuple[str, ...] = ()
    flows: tuple[FlowName, ...]
    builds_several_components: bool = False
    """Whether petalinux-build takes several recipes in one -c."""
    board_variant: Literal["used", "deprecated", "fatal"]
    """What becomes of BOARD and BOARD_VARIANT."""
    reserved_overlay_prefix: str = ""
    """dfx-mgr takes a name that starts with it for firmware of the real-time cores."""
    overlay: OverlayClass | None = None
    load_option: str = "-load"
    """How dfx-mgr-client is told to load an overlay by its name."""
    unload_option: str = "-remove"
    """And to unload the present design."""
    vitis_ai: str = ""
    """The version of the runtime in its meta-vitis, which is not always the one that AMD's manual pairs it with."""


@dataclass(frozen=True)
class Release:
    """A Yocto series, with AMD's release on top of it where there is one."""

    series: Series
    amd: AmdRelease | None
    catalog: Catalog = field(compare=False, repr=False)

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def name(self) -> str:
        return (self.amd or self.series).name

    @property
    def lint_only(self) -> bool:
        return (self.amd or self.series).lint_only

    @property
    def colons(self) -> bool:
        return self.series.colon_syntax == "required"

    @property
    def overlay(self) -> OverlayClass | None:
        return self.amd.overlay if self.amd else None

    def answers_to(self, version: str) -> bool:
        return version == self.name or (self.amd is not None and version in self.amd.calls_itself)

    def within(self, since: str | None, until: str | None) -> bool:
        """Bounds are inclusive. A plain series lies within no bound that is an AMD release."""
        order = self.catalog.release_order

        def distance(bound: str) -> int | None:
            own = self.series if self.catalog.releases[bound].amd is None else self.amd
            return None if own is None else order[own.name] - order[bound]

        after = distance(since) if since else 0
        before = distance(until) if until else 0
        return after is not None and before is not None and after >= 0 >= before


def find_release(text: str, catalog: Catalog) -> Release:
    """However it was spelt: `Kirkstone`, `v2022.2`, `2022_2`."""
    name = text.strip().lower().replace("_", ".")
    if found := catalog.releases.get(name) or catalog.releases.get(name.removeprefix("v")):
        return found
    supported = [release.name for release in catalog.releases.values() if not release.lint_only]
    raise invalid(f"unknown release '{text}'", suggest(text, supported))


def catalog_of(info: ValidationInfo) -> Catalog:
    """The one that a document is validated against."""
    assert info.context is not None
    catalog: Catalog = info.context["catalog"]
    return catalog


ReleaseName = Annotated[str, AfterValidator(lambda text, info: catalog_of(info).release(text).name)]


class When(Section):
    since: ReleaseName | None = None
    until: ReleaseName | None = None
    flows: Many[FlowName] = ()
    boards: Many[str] = ()
    """Boards or families, each with all that extends it."""

    def holds(self, release: Release, flow: Flow, lineage: Collection[str]) -> bool:
        return (
            release.within(self.since, self.until)
            and (not self.flows or flow.name in self.flows)
            and (not self.boards or any(board in lineage for board in self.boards))
        )
