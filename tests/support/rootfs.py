"""A small rootfs for either init system, and its inspection."""

from pathlib import Path

from layergen.features import FEATURES
from layergen.image.checks import inspect_image
from layergen.image.inspection import Outputs
from layergen.layer import render
from layergen.manifest.load import read_manifest
from layergen.manifest.resolution import resolve
from layergen.manifest.target import Selection
from tests.support.cli import manifest, write
from tests.support.images import Link

UNITS = "/usr/lib/systemd/system"
INIT = {
    "systemd": {"/sbin/init": Link("/usr/lib/systemd/systemd"), "/usr/lib/systemd/systemd": "", "/etc/hostname": ""},
    "sysvinit": {"/usr/bin/sh": "", "/etc/inittab": "id:5:initdefault:\n"},
}


def started(name, init="systemd"):
    """The files with which an init system starts a service."""
    if init == "sysvinit":
        return {f"/etc/init.d/{name}": "", f"/etc/rc5.d/S01{name}": Link(f"../init.d/{name}")}
    unit = f"{UNITS}/{name}.service"
    return {unit: "", f"/etc/systemd/system/multi-user.target.wants/{name}.service": Link(unit)}


def rendered(body):
    target = resolve(read_manifest(manifest(body, board="generic")), Selection(), features=FEATURES)
    return target, render(target)


def inspected(target, layer, image, *rules):
    """The result, and the findings of these rules as 'severity: message'."""
    result, findings = inspect_image(target, layer, Outputs(Path(image), write("image.manifest")))
    return result, [f"{finding.severity}: {finding.message}" for finding in findings if finding.rule in rules]
