"""Hold a built image against its manifest. A module for each kind of promise."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from layergen import notices
from layergen.diagnostics import Finding, ToolFailed, count_of, short
from layergen.image.card import Card, open_card
from layergen.image.checks import (
    boot_files,
    files,
    kernel,
    network,
    overlays,
    packages,
    production,
    programs,
    services,
    storage,
    users,
)
from layergen.image.inspection import Inspection, Outputs
from layergen.image.result import BuiltImage, InitSystem
from layergen.manifest.target import Target
from layergen.render.layer import Layer

_OF_THE_ROOT = (
    files.check,
    users.check,
    services.check,
    network.check,
    storage.check,
    programs.check,
    overlays.check,
    production.check,
)


def inspect_image(
    target: Target, layer: Layer, outputs: Outputs, ignore: Collection[str] = ()
) -> tuple[BuiltImage, list[Finding]]:
    if not outputs.image.is_file():
        raise ToolFailed(f"the build left no image at {short(outputs.image)}")
    inspection = Inspection(target, layer, outputs)
    packages.check(inspection)
    data_mounts = [partition.mount for partition in target.manifest.image.wic.partitions.values()]
    with open_card(outputs.image, data_mounts) as card:
        init_system = _check_root(inspection, card) if card.system else _check_copy_of_root(inspection)
        boot_files.check(inspection, card)
        storage.check_partition_table(inspection, card)
    kernel.check(inspection)
    _name_the_rest(inspection)
    findings = [finding for finding in dict.fromkeys(inspection.findings) if not finding.is_among(ignore)]
    result = BuiltImage(
        image=outputs.image,
        root_partition=card.root_partition,
        kernel=_if_built(outputs.kernel),
        initramfs=_if_built(outputs.initramfs),
        qemuboot=_if_built(outputs.qemuboot),
        package_list=outputs.package_list,
        pkgdata=list(outputs.pkgdata),
        cves=outputs.deployed(".sbom-cve-check.yocto.json", ".json", ".cve"),
        variables=outputs.deployed(".testdata.json"),
        sbom=outputs.deployed(".spdx.json", ".spdx.tar.zst"),
        init_system=init_system,
        packages={name: inspection.packages.installed_as(name) for name in layer.installs},
        files={package: paths for package, (_, paths) in inspection.own_packages.items()},
        checked=inspection.checked,
        unchecked=inspection.unchecked,
        errors=count_of("error", findings),
    )
    return result, findings


def _check_root(inspection: Inspection, card: Card) -> InitSystem:
    assert card.system
    if not card.system.root.keeps_owners:
        inspection.skip("modes and owners", "only BitBake's work directory could be read")
    for check in _OF_THE_ROOT:
        check(inspection, card.system)
    return card.system.init_system


def _check_copy_of_root(inspection: Inspection) -> InitSystem:
    reason = f"{inspection.outputs.image.name} is not of a kind that layergen reads"
    for copy in filter(Path.exists, inspection.outputs.root_copies):
        with open_card(copy) as card:
            if card.system:
                inspection.skip("the partitions", f"{reason}, so {short(copy)} was read")
                return _check_root(inspection, card)
    inspection.skip("the root file system", f"{reason}, and the build left no .ext4 or .tar of it")
    if inspection.target.manifest.image.production:
        message = "the root file system cannot be read, so it is not known to be fit to ship"
        place = inspection.target.at("image", "production")
        inspection.report(place, notices.UNREADABLE, message, "write: conf: {append: {IMAGE_FSTYPES: tar.gz}}")
    return ""


def _name_the_rest(inspection: Inspection) -> None:
    manifest = inspection.target.manifest
    used = {
        "devicetree": manifest.devicetree,
        "kernel.cmdline": manifest.kernel.cmdline,
        "uboot": manifest.uboot.model_fields_set,
        "image.features": manifest.image.features,
    }
    if keys := [key for key, value in used.items() if value]:
        inspection.skip(f"the effect of {', '.join(keys)}", "it shows only on the running system")


def _if_built(path: Path | None) -> Path | None:
    return path if path and path.is_file() else None
