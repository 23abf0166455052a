"""A manifest, resolved for one board, release and flow."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from layergen.catalog import Catalog
from layergen.catalog.board_schema import Facts
from layergen.catalog.boards import Board
from layergen.catalog.releases import Release
from layergen.diagnostics import BadInput, Finding, Location, suggest
from layergen.feature import Feature, FeatureEntry
from layergen.flows import Flow, FlowName
from layergen.formats.document import Document, Key
from layergen.manifest.root import Manifest
from layergen.project import Project


class Selection(NamedTuple):
    """The command-line options that override the manifest's keys."""

    board: str | None = None
    release: str | None = None
    flow: FlowName | None = None
    variants: tuple[str, ...] = ()
    catalog: tuple[Path, ...] = ()
    """Catalog directories that come before the manifest's own."""
    image: str | None = None
    """One of the images in `image.base`."""


@dataclass(frozen=True)
class Target:
    manifest: Manifest
    document: Document
    project: Project | None
    board: Board
    release: Release
    flow: Flow
    facts: Facts
    images: tuple[str, ...]
    """All the images that the manifest extends."""
    image: str
    """The image that this target is for: the first of `images`, unless `for_image` chose another."""
    machine: str
    """The MACHINE that the conf fragment sets. Empty if the project sets it."""
    findings: tuple[Finding, ...] = ()
    variant: str = ""
    """The variant's name, if this target is one of several multiconfigs of a Yocto build."""
    variants: Mapping[str, Target] = field(default_factory=dict)
    chosen: tuple[str, ...] = ()
    selection: Selection = field(default_factory=Selection)
    siblings: tuple[Target, ...] = field(default=(), repr=False)
    """For `Feature.lint`: all targets of the same build, including this one."""
    all_features: Sequence[FeatureEntry] = ()
    included_machine: str = ""
    """If the image is built for the manifest's carrier, the vendor's machine that the carrier includes."""

    @cached_property
    def features(self) -> dict[FeatureEntry, Feature]:
        """The features that the manifest uses, in order."""
        return {entry: entry.load() for entry in self.all_features if entry.is_needed_by(self.manifest)}

    @property
    def full_name(self) -> str:
        return f"{self.name}-{self.variant}" if self.variant else self.name

    @property
    def build_targets(self) -> list[Target]:
        """The targets to build: the selected variants, or else all variants, or else the base."""
        return [self.variants[name] for name in self.chosen or self.variants] or [self]

    def for_image(self, name: str) -> Target:
        return replace(self, image=name)

    @property
    def image_targets(self) -> list[Target]:
        """The build targets, once for each of their images."""
        every: list[Target] = []
        for build_target in self.build_targets:
            every += map(build_target.for_image, build_target.images)
        chosen = [build_target for build_target in every if self.selection.image in (None, build_target.image)]
        if not chosen:
            hint = suggest(self.selection.image or "", dict.fromkeys(build_target.image for build_target in every))
            raise BadInput(f"the manifest does not add to the image '{self.selection.image}'", hint)
        return chosen

    @property
    def label(self) -> str:
        """The name that distinguishes this target from the others of a build. Empty if there is only one."""
        return "/".join(filter(None, (self.variant, self.image if len(self.images) > 1 else "")))

    @cached_property
    def has_own_multiconfigs(self) -> bool:
        """Whether the BSP defines multiconfigs of its own."""
        every = [self, *self.variants.values()]
        if any(target.facts.has_own_multiconfigs for target in every):
            return True
        return self.project is not None and any(self.project.multiconfigs(target.bsp_machine) for target in every)

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def rootfs_image(self) -> str:
        """The recipe that installs the packages."""
        return self.facts.rootfs_images.get(self.image, self.image)

    @property
    def bsp_machine(self) -> str:
        """The machine that configures the image, not counting a carrier. Empty if it is unknown."""
        in_project = self.project.machine if self.project else None
        return self.included_machine or self.machine or (in_project.name if in_project else "")

    @property
    def changes_firmware(self) -> bool:
        """Whether the manifest changes the boot firmware, which takes a second build."""
        manifest = self.manifest
        has_changes = manifest.devicetree or manifest.uboot.model_fields_set or manifest.hardware.model_fields_set
        return bool((has_changes or manifest.carrier) and self.facts.firmware_flash)

    @property
    def firmware_machine(self) -> str:
        """Empty if no firmware is to be built, or its machine is not known."""
        carrier = self.manifest.carrier
        return carrier.machine if carrier and self.design_machine else self.design_machine

    @property
    def design_machine(self) -> str:
        """The machine that configures the boot firmware, not counting a carrier."""
        if not self.changes_firmware:
            return ""
        hardware = self.manifest.hardware
        return hardware.machine or (f"{self.name}-hw" if hardware.design else self.facts.firmware_machine)

    @property
    def manifest_files(self) -> tuple[Path, ...]:
        return self.document.path, *self.manifest.include

    @property
    def catalog(self) -> Catalog:
        return self.release.catalog

    @property
    def layer_name(self) -> str:
        return self.flow.layer_name or self.manifest.layer.name

    def at(self, *keys: Key) -> Location:
        return self.document.at(*keys)

    def at_symbol(self, *keys: Key) -> Location:
        """The last key is a Kconfig symbol, with or without CONFIG_. The absent spelling gives the line of its map."""
        *parents, symbol = keys
        return max(self.at(*keys), self.at(*parents, f"CONFIG_{symbol}"), key=lambda location: location.line or 0)

    @property
    def machine_origin(self) -> Location:
        return self.at("carrier", "machine") if self.included_machine else self.at("machine")

    def __str__(self) -> str:
        return f"{self.board.name}, {self.flow.title} {self.release.name}"
