"""The schema of an entry of `variants`."""

from typing import Any

from pydantic import SkipValidation, model_validator

from layergen.features.apps.schema import App
from layergen.features.bsp.schema import Bootloader, Kernel
from layergen.features.carrier.schema import Carrier
from layergen.features.cves.schema import Assessments
from layergen.features.directories.schema import Directories
from layergen.features.files.schema import TargetFiles
from layergen.features.models.schema import Model, ModelName
from layergen.features.modify.schema import Modifications
from layergen.features.overlays.schema import Overlay
from layergen.features.petalinux.schema import PetaLinux
from layergen.features.services.schema import Service
from layergen.features.tests.schema import Tests
from layergen.features.updates.schema import Updates
from layergen.formats.section import Many, about, invalid
from layergen.manifest.root import Configuration, Image, System, has_empty_updates
from layergen.manifest.values import BoardName, InputFile, Name

_MERGED = "Merged with the same key of the base manifest. The variant's values take priority."


class Variant(Configuration):
    board: BoardName | None = about("The board for this variant, if it differs from the base manifest's.")
    # A variant may give only part of an entry, so these are validated after they are merged with the base.
    image: SkipValidation[Image | None] = about(_MERGED)
    overlays: SkipValidation[dict[Name, Overlay]] = about(_MERGED, {})
    apps: SkipValidation[dict[Name, App]] = about(_MERGED, {})
    services: SkipValidation[dict[Name, Service]] = about(_MERGED, {})
    files: SkipValidation[TargetFiles] = about(_MERGED, {})
    directories: SkipValidation[Directories] = about(_MERGED, {})
    models: SkipValidation[dict[ModelName, Model]] = about(_MERGED, {})
    system: SkipValidation[System | None] = about(_MERGED)
    carrier: SkipValidation[Carrier | None] = about(_MERGED)
    devicetree: Many[InputFile] = about("Device tree sources to add after those of the base manifest.", ())
    kernel: Kernel | None = about(_MERGED)
    uboot: Bootloader | None = about(_MERGED)
    modify: SkipValidation[Modifications] = about(_MERGED, {})
    petalinux: PetaLinux | None = about(_MERGED)
    updates: SkipValidation[Updates | None] = about(_MERGED)
    cves: SkipValidation[Assessments] = about("CVEs to triage, besides those of the base manifest.", {})
    tests: SkipValidation[Tests] = about(_MERGED, {})

    @model_validator(mode="before")
    @classmethod
    def _updates_stay(cls, given: Any) -> Any:
        if has_empty_updates(given):
            hint = "move 'updates' from the base manifest to the variants that need it"
            raise invalid("a variant cannot switch off updates", hint)
        return given
