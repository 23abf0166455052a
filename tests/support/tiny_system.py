"""A system that boots in seconds: Debian's cloud kernel and static BusyBox, with a layer's files and SysV scripts.

Its root is locked, and it has no ssh server. It stands in for BitBake only: QEMU, getty and login are real.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from layergen.features import FEATURES
from layergen.image.result import BuiltImage
from layergen.layer import render
from layergen.manifest.load import read_manifest
from layergen.manifest.resolution import resolve
from layergen.manifest.target import Selection
from layergen.project import open_project
from tests.support import projects
from tests.support.built_image import record_image
from tests.support.cli import write, write_tree
from tests.support.tools import script

KERNEL = max(Path("/boot").glob("vmlinuz-*-cloud-amd64"), default=None)
MKE2FS = shutil.which("mke2fs", path="/usr/sbin:/sbin")
MODULE = "crc7"

# The cloud kernel has NVMe and ext4 built in, and so needs no initramfs.
BOARD = """\
title: A PC
extends: generic
cmdline: APPEND
qemu:
  command: [
    qemu-system-x86_64, -m, "256", -vga, none,
    -device, "nvme,drive=disk0,serial=disk0", -device, "virtio-net-pci,netdev=net0,romfile=",
  ]
  console: ttyS0
  disk: /dev/nvme0n1
"""
_START = """\
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
for directory in /tmp /var/run /var/log; do mount -t tmpfs tmpfs $directory; done
[ ! -w /etc ] || depmod
for service in /etc/init.d/*; do [ ! -x $service ] || $service start; done
"""


def _missing():
    busybox = shutil.which("busybox")
    found = {
        "qemu-system-x86": shutil.which("qemu-system-x86_64"),
        "linux-image-cloud-amd64": KERNEL and os.access(KERNEL, os.R_OK),
        "busybox-static": busybox and subprocess.run(["ldd", busybox], capture_output=True).returncode,
        "e2fsprogs": MKE2FS,
    }
    return [package for package, is_there in found.items() if not is_there]


needs_tiny_system = pytest.mark.skipif(bool(_missing()), reason=f"not installed: {', '.join(_missing())}")


def target_in(project):
    return resolve(
        read_manifest(Path("layergen.yaml").absolute()), Selection(), open_project(project), features=FEATURES
    )


def record_build(project, image, **facts):
    """As `build` would, for the manifest in the current directory."""
    target = target_in(project)
    target.project.build_directory.mkdir(exist_ok=True)
    facts.setdefault("package_list", image.with_suffix(".manifest"))
    record_image(target, BuiltImage(image=image, **facts))


def build(programs=None, installed=None):
    """A project with the image of the manifest in the current directory, whose board is pc.yaml."""
    write("pc.yaml", BOARD)
    project = projects.yocto()
    root, image = Path("root").absolute(), project / "tiny.ext4"
    _add_base(root)
    for path, file in render(target_in(project)).files.items():
        if path.endswith(".init"):
            write(root / "etc/init.d" / Path(path).stem, file.content).chmod(0o755)
    for path, body in (programs or {}).items():
        script(root / path.lstrip("/"), body)
    subprocess.run([MKE2FS, "-q", "-t", "ext4", "-d", root, image, "16M"], check=True, stdout=subprocess.DEVNULL)
    record_build(project, image, kernel=KERNEL, files=installed or {})
    return project


def _add_base(root):
    for directory in ("dev", "proc", "sys", "tmp", "var/run", "var/log"):
        (root / directory).mkdir(parents=True)
    busybox = shutil.which("busybox")
    for applet in subprocess.check_output([busybox, "--list-full"], text=True).split():
        (root / applet).parent.mkdir(parents=True, exist_ok=True)
        (root / applet).symlink_to("/busybox")
    shutil.copy(busybox, root / "busybox")
    modules = Path("lib/modules", KERNEL.name.removeprefix("vmlinuz-"))
    write(root / modules / f"{MODULE}.ko", (Path("/") / modules / f"kernel/lib/{MODULE}.ko").read_bytes())
    script(root / "etc/start", _START)
    files = {
        "etc/inittab": "::sysinit:/etc/start\nttyS0::respawn:/sbin/getty -L 115200 ttyS0\n",
        "etc/passwd": "root:x:0:0::/:/bin/sh\ncam:x:900:900::/tmp:/bin/false\n",
        "etc/shadow": "root:!:19000::::::\ncam:!:19000::::::\n",
        "etc/group": "root:x:0:\ncam:x:900:\n",
    }
    write_tree(root, files)
