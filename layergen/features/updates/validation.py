"""Reject the settings that contradict what `updates` implies."""

from __future__ import annotations

import re
from collections.abc import Iterator

from layergen.diagnostics import Finding, Location
from layergen.features.updates import grub
from layergen.features.updates.device import ROLLBACK_UNIT
from layergen.features.updates.implied import BOOT_SYMBOLS, BUNDLE_SYMBOLS
from layergen.features.updates.rules import UPDATES
from layergen.layer import slots
from layergen.layer.layer import Layer
from layergen.manifest.target import Target

ETC_OVERLAY = "overlayfs-etc"
_REMOVE = "remove this key"
_UNITS = ("rauc.service", "emergency.service", slots.MARK_GOOD_UNIT, slots.HEALTH_UNIT, ROLLBACK_UNIT)
_PACKAGES = ("rauc", "rauc-conf", "rauc-service", "rauc-mark-good")
_RAUC_FILE = re.compile(r"/(?:etc|usr/lib)/rauc/(?:system\.conf|ca\.cert\.pem)")


def validate(target: Target, layer: Layer) -> Iterator[Finding]:
    manifest = target.manifest
    if manifest.system.init != "systemd":
        message = "updates need systemd, which runs the health check and starts RAUC's service"
        yield UPDATES.at(target.at("system", "init"), message, _REMOVE)
    if not manifest.image.read_only:
        message = "updates need a read-only rootfs, because an update replaces all of it"
        hint = "remove this key, and list writable directories under updates.keep"
        yield UPDATES.at(target.at("image", "read_only"), message, hint)
    if ETC_OVERLAY in manifest.image.features:
        yield etc_overlay_at(target.at("image", "features", ETC_OVERLAY))
    yield from _check_kernel(target, layer)
    yield from _check_own_parts(target, layer)
    yield from _check_other_manifests(target)


def etc_overlay_at(location: Location) -> Finding:
    message = f"with {ETC_OVERLAY}, a changed file would hide the accounts or the keyring of every later image"
    return UPDATES.at(location, message, "remove this image feature, and list writable directories under updates.keep")


def _check_kernel(target: Target, layer: Layer) -> Iterator[Finding]:
    for symbol, setting in layer.kconfig.get("kernel", {}).items():
        if symbol in BOOT_SYMBOLS and setting.value != "y":
            message = f"a slot boots without an initramfs, so {symbol} must be built into the kernel"
            yield UPDATES.at(setting.origin, message, _REMOVE)
        elif symbol in grub.KERNEL_SYMBOLS and grub.is_used(target) and setting.value != "y":
            yield UPDATES.at(setting.origin, f"GRUB needs {symbol}=y to start the kernel of a slot", _REMOVE)
        elif symbol in BUNDLE_SYMBOLS and setting.value != "y":
            yield UPDATES.at(setting.origin, f"RAUC needs {symbol}=y to mount a bundle", _REMOVE)


def _check_own_parts(target: Target, layer: Layer) -> Iterator[Finding]:
    for name, service in layer.services.items():
        if f"{name}.service" in _UNITS or name in _PACKAGES:
            yield UPDATES.at(service.origin, f"updates need the name '{name}' themselves", "choose another name")
    for name, app in layer.apps.items():
        if name in _PACKAGES:
            yield UPDATES.at(app.origin, f"updates need the name '{name}' themselves", "choose another name")
    for package in target.manifest.image.exclude:
        if package in _PACKAGES:
            location = target.at("image", "exclude", package)
            yield UPDATES.at(location, f"updates need the package '{package}'", "remove it from this list")
    for file in layer.expected_files:
        if _RAUC_FILE.fullmatch(file.path):
            message = f"{file.path} would take the place of the one that updates generate"
            yield UPDATES.at(file.origin, message, "remove this entry; list certificates under updates.keyring")


def _check_other_manifests(target: Target) -> Iterator[Finding]:
    """Each manifest's class changes RAUC's one configuration, so all images would get the keyring of one of them."""
    if not target.project:
        return
    from layergen.project.record import files_of, manifest_names

    for other in manifest_names(target.project):
        # A variant is a configuration of its own, which the other manifest's variants are not part of.
        bbclass = f"classes/layergen-{other if target.variant else '*'}-updates.bbclass"
        if other != target.name and any(path.match(bbclass) for path in files_of(other, target.project)):
            message = f"the manifest '{other}' also has updates, and all images of a build share RAUC's configuration"
            hint = (
                "keep updates in one manifest, and list its images under image.base, or use two projects; "
                f"if '{other}' is this manifest's old name, run: layergen remove PROJECT --name {other}"
            )
            yield UPDATES.at(target.at("updates"), message, hint)
