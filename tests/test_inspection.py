"""An SD image that matches its manifest, and the same image with one fault at a time."""

import gzip
import json
import os
from pathlib import Path

import pytest

from layergen.features import FEATURES
from layergen.image.checks import inspect_image
from layergen.image.inspection import Outputs
from layergen.image.stamps import own_kernel_config
from layergen.layer import render
from layergen.manifest.load import read_manifest
from layergen.manifest.resolution import resolve
from layergen.manifest.target import Selection
from tests.support import fpga
from tests.support.cli import manifest, write, write_tree
from tests.support.images import ARM, LOADER, X86_64, Link, Node, card, elf, ext, fat, needs_disk_tools, program

pytestmark = needs_disk_tools

MANIFEST = """
packages: [nano]
overlays:
  accel:
    bitstream: design.bit
    devicetree: design.dtsi
apps:
  camd: {source: camd}
services:
  camera:
    command: /usr/bin/camd
    user: cam
files:
  /etc/camd.conf: {source: camd.conf, mode: 0600}
  /usr/bin/snap: snap
  /usr/bin/cam: {link: camd}
kernel:
  config:
    USB_VIDEO_CLASS: m
    DEBUG_INFO: n
image:
  wic:
    bootfiles: [Image, "system-top.dtb:system.dtb"]
"""
FIRMWARE = "/usr/lib/firmware/xilinx/accel"
UNIT = "/usr/lib/systemd/system/camera.service"
WANTED = "/etc/systemd/system/multi-user.target.wants/camera.service"
GONE = object()


def linked(*needed, **options):
    return program(elf(interpreter=LOADER, needed=needed, **options))


BASE = {
    "/bin": Link("usr/bin"),
    "/sbin": Link("usr/bin"),
    "/lib": Link("usr/lib"),
    "/boot": None,
    "/usr/bin/sh": linked("libc.so.6"),
    "/usr/bin/env": linked("libc.so.6"),
    "/usr/lib/ld-linux-aarch64.so.1": program(elf()),
    "/usr/lib/libc.so.6": program(elf()),
    "/etc/passwd": "root:x:0:0::/root:/bin/sh\ncam:x:61532:61532::/var/lib/cam:/bin/false\n",
    "/var/lib/cam": Node(None, 0o755, 61532, 61532),
    "/etc/group": "root:x:0:\nvideo:x:44:cam\ncam:x:61532:\n",
    "/etc/fstab": "/dev/mmcblk0p1 /boot vfat defaults 0 0\ntmpfs /var/volatile tmpfs defaults 0 0\n",
    "/etc/camd.conf": Node("fps=30\n", 0o600),
    "/usr/bin/snap": program("#!/bin/sh\n"),
    "/usr/bin/cam": Link("camd"),
    "/usr/bin/camd": linked("libc.so.6"),
    f"{FIRMWARE}/accel.bin": "bits",
    f"{FIRMWARE}/accel.dtbo": fpga.dtbo("accel.bin"),
    f"{FIRMWARE}/shell.json": "{}",
}
INITS = {
    "systemd": {
        "/usr/bin/init": Link("../lib/systemd/systemd"),
        "/usr/lib/systemd/systemd": linked(),
        UNIT: "[Service]\nUser=cam\nExecStart=/usr/bin/camd\n",
        WANTED: Link(UNIT),
    },
    "sysvinit": {
        "/usr/bin/init": linked(),
        "/etc/inittab": "id:5:initdefault:\n",
        "/etc/init.d/camera": program("#!/bin/sh\n"),
        "/etc/rc5.d/S99camera": Link("../init.d/camera"),
    },
}
PACKAGES = {
    "packagegroup-demo": [],
    "nano": [],
    "accel": [],
    "camd": ["/usr/bin/camd"],
    "camera": [],
    "demo-files": ["/etc/camd.conf", "/usr/bin/snap", "/usr/bin/cam"],
}
CONFIG = "CONFIG_USB_VIDEO_CLASS=m\n# CONFIG_DEBUG_INFO is not set\nCONFIG_USB=y\n"


class Build:
    """What a build of MANIFEST leaves. A test changes a part, and inspects it."""

    def __init__(self):
        write_tree(".", {"camd/Makefile": "all:\ninstall:\n", "camd.conf": "fps=30\n", "snap": "#!/bin/sh\n"})
        self.text, self.packages, self.config, self.kernel = MANIFEST, dict(PACKAGES), CONFIG, b"kernel"
        self.boot = {"Image": "", "system.dtb": ""}

    def inspect(self, changes=(), init="systemd", ignore=(), **outputs):
        changes = dict(changes)
        target = resolve(
            read_manifest(manifest(self.text, board="zynqmp", release="2024.2")),
            Selection(flow="yocto"),
            features=FEATURES,
        )
        files = {path: node for path, node in (BASE | INITS[init] | changes).items() if node is not GONE}
        self.packages["camd"] = [*PACKAGES["camd"], *(path for path in changes if "/camd/" in path)]
        for name, paths in self.packages.items():
            write(f"pkgdata/{name}", f"PACKAGES: {name} {name}-doc\n")
            write(f"pkgdata/runtime/{name}", f"FILES_INFO:{name}: {json.dumps(dict.fromkeys(paths, 1))}\n")
        made = {
            "image": card("card.wic", fat("boot.img", self.boot), ext("root.img", files, size="2M")),
            "package_list": write("image.manifest", "".join(f"{name} arm 1.0\n" for name in self.packages)),
            "pkgdata": [Path("pkgdata")],
            "boot_files": target.manifest.image.wic.bootfiles,
            "kernel": write("Image", self.kernel),
            "kernel_config": write(".config", self.config),
        }
        self.result, findings = inspect_image(target, render(target), Outputs(**made | outputs), ignore)
        return findings

    def finds(self, findings, rule, line, phrase, severity="error"):
        """`line` is a part of the manifest's line."""
        assert [(finding.rule, finding.severity) for finding in findings] == [(rule, severity)], findings
        assert phrase in f"{findings[0].message}; {findings[0].hint}"
        assert line in Path("layergen.yaml").read_text().splitlines()[findings[0].location.line - 1]
        assert self.result.errors == (severity == "error")


@pytest.fixture
def build():
    return Build()


@pytest.mark.parametrize("init", INITS)
def test_a_good_image_has_no_finding_and_the_summary_says_what_was_checked(build, init):
    assert build.inspect(init=init) == []
    assert (build.result.init_system, build.result.root_partition) == (init, 2)
    assert build.result.summary == (
        "Checked in the image: 6 packages, 3 files, 1 link, 2 executables, 1 overlay, 1 service, 2 kernel symbols, "
        "2 boot files. Not checked: that it boots and its services run ('layergen test' does that)."
    )


@pytest.mark.parametrize(
    ("changes", "rule", "line", "phrase"),
    [
        ({"/etc/camd.conf": GONE}, "not-in-image", "/etc/camd.conf:", "is not in the image"),
        ({"/etc/camd.conf": Node("", 0o644)}, "file-mode", "/etc/camd.conf:", "has mode 0644, not 0600"),
        ({"/etc/camd.conf": Node("", 0o600, 1000, 1000)}, "file-mode", "/etc/camd.conf:", "1000:1000, not to root"),
        ({"/usr/bin/cam": Link("sh")}, "not-in-image", "/usr/bin/cam:", "should point to camd, but points to sh"),
        ({"/usr/bin/snap": program("#!/bin/bash\n")}, "missing-interpreter", "snap", "starts with /bin/bash"),
        ({"/usr/bin/snap": program("#!/usr/bin/env -S python3 -u\n")}, "missing-interpreter", "snap", "python3,"),
        ({"/usr/bin/snap": program("#!/bin/sh\r\n")}, "missing-interpreter", "snap", "CRLF"),
        ({"/usr/bin/snap": program(elf(X86_64))}, "wrong-machine", "snap", "is for x86-64, not 64-bit Arm"),
        ({"/usr/bin/snap": linked("libz.so.1")}, "missing-library", "snap", "needs libz.so.1"),
        ({"/usr/bin/snap": program(elf(interpreter="/lib/ld-musl.so"))}, "missing-interpreter", "snap", "ld-musl"),
        ({"/opt/camd/plugin.so": elf(ARM)}, "wrong-machine", "camd: {", "is for 32-bit Arm"),
        ({"/opt/camd/current": Link("v2")}, "dangling-link", "camd: {", "points to v2, which is not in the image"),
        ({"/boot/camd/logo": "x"}, "hidden-by-mount", "camd: {", "mounted on /boot; install it elsewhere"),
        ({"/var/volatile/camd/state": "x"}, "hidden-by-mount", "camd: {", "mounted on /var/volatile"),
        ({"/tmp/camd/state": "x"}, "hidden-by-mount", "camd: {", "mounted on /tmp"),
        ({WANTED: GONE}, "service-disabled", "camera:", "is not started at boot"),
        ({"/etc/systemd/system/camera.service": Link("/dev/null")}, "service-disabled", "camera:", "mask"),
        ({UNIT: GONE}, "not-in-image", "camera:", "no unit or init script for 'camera'"),
        ({f"{UNIT}.d/user.conf": "[Service]\nUser=kam\n"}, "service-user", "user: cam", "runs as kam"),
        ({UNIT: "[Service]\nExecStart=/usr/sbin/snap\n"}, "service-program", "command:", "image has /usr/bin/snap"),
        ({"/usr/bin/camd": Node(elf(), 0o744)}, "service-program", "command:", "cam cannot execute"),
        ({f"{FIRMWARE}/accel.bin": GONE}, "overlay-in-image", "bitstream:", "has no .bit or .pdi or .bin file"),
        ({f"{FIRMWARE}/accel.dtbo": fpga.dtbo("old.bin")}, "overlay-in-image", "devicetree:", "old.bin, which is not"),
        ({f"{FIRMWARE}/accel.dtbo": fpga.dtb(["a"])}, "overlay-in-image", "devicetree:", "names no bitstream"),
    ],
)
def test_a_fault_is_reported_at_its_manifest_line(build, changes, rule, line, phrase):
    build.finds(build.inspect(changes), rule, line, phrase)


@pytest.mark.parametrize(
    "changes",
    [
        {"/usr/lib/firmware/camd/r5.elf": elf(ARM)},
        {"/opt/camd/log": Link("/var/volatile/log/camd")},
        {"/opt/camd/template": "#!/usr/bin/perl\n"},
        {"/opt/camd/bin/tool": linked("libq.so", runpath="$ORIGIN/../lib"), "/opt/camd/lib/libq.so": elf()},
        {
            "/usr/bin/snap": linked("libq.so"),
            "/opt/q/libq.so": elf(),
            "/etc/ld.so.conf": "include /etc/ld.so.conf.d/*.conf\n",
            "/etc/ld.so.conf.d/q.conf": "/opt/q # ours\n",
        },
        {"/usr/bin/camd": Node(elf(), 0o750, 0, 44)},
    ],
)
def test_what_works_draws_no_finding(build, changes):
    assert build.inspect(changes) == []


def test_an_own_library_outside_the_search_path_is_a_warning(build):
    findings = build.inspect({"/opt/camd/tool": linked("libq.so"), "/opt/camd/lib/libq.so": elf()})
    build.finds(findings, "missing-library", "camd: {", "does not look in /opt/camd/lib", "warning")


def test_a_sysv_service_without_its_link_is_disabled(build):
    build.finds(build.inspect({"/etc/rc5.d/S99camera": GONE}, "sysvinit"), "service-disabled", "camera:", "at boot")


def test_the_script_of_an_interpreter_must_be_there(build):
    build.text = MANIFEST.replace("command: /usr/bin/camd", "command: sh -x /opt/run.sh")
    build.finds(build.inspect(init="sysvinit"), "service-program", "command:", "script /opt/run.sh is not")


def test_the_program_that_env_starts_must_be_there(build):
    env = {"/usr/bin/env": program(elf())}
    build.text = MANIFEST.replace("command: /usr/bin/camd", "command: /usr/bin/env A=b gone")
    build.finds(build.inspect(env), "service-program", "command:", "program gone is not")
    build.text = build.text.replace("A=b gone", "A=b gone\n    environment: {PATH: /opt}")
    assert build.inspect(env) == []


def test_a_package_that_the_image_lacks_is_reported_once(build):
    del build.packages["demo-files"]
    findings = build.inspect(dict.fromkeys(PACKAGES["demo-files"], GONE))
    build.finds(findings, "not-in-image", "files:", "'demo-files' is not in the image")


def test_a_file_that_went_into_another_package_names_it(build):
    build.packages["demo-files"] = []
    write("pkgdata/runtime/demo-files-doc", 'FILES_INFO:demo-files-doc: {"/etc/camd.conf": 1}\n')
    build.finds(build.inspect({"/etc/camd.conf": GONE}), "not-in-image", "camd.conf", "add demo-files-doc to")


def test_a_missing_boot_file(build):
    del build.boot["system.dtb"]
    build.finds(build.inspect(), "boot-file", "bootfiles:", "the boot partition has no system.dtb")


@pytest.mark.parametrize(
    ("old", "new", "line", "phrase", "severity"),
    [
        ("CONFIG_USB_VIDEO_CLASS=m\n", "", "USB_VIDEO", "absent in the built kernel, not m", "error"),
        ("CLASS=m", "CLASS=y", "USB_VIDEO", "is y in the built kernel", "warning"),
        ("# CONFIG_DEBUG_INFO is not set", "CONFIG_DEBUG_INFO=y", "DEBUG_INFO", "selects it", "error"),
    ],
)
def test_a_kernel_symbol_that_took_no_effect(build, old, new, line, phrase, severity):
    build.config = CONFIG.replace(old, new)
    build.finds(build.inspect(), "kernel-config", line, phrase, severity)


@pytest.mark.parametrize(
    ("stamp", "age", "is_own"),
    [("do_deploy.1a", 0, True), ("do_deploy.1a", 60, False), ("do_deploy_setscene.1a", 0, False)],
)
def test_a_config_counts_only_if_the_deployed_kernel_was_compiled_with_it(stamp, age, is_own):
    config = write("tmp/work-shared/my-board/kernel-build-artifacts/.config", CONFIG).absolute()
    stamps = Path("tmp/stamps/my_board-poky-linux")
    write_tree(
        stamps, {"u-boot/1.do_deploy.2b": "", "linux/6.do_deploy.sigdata.0c": "", "linux/6.do_shared_workdir.3d": ""}
    )
    time = config.stat().st_mtime + 1 - age
    os.utime(write(stamps / f"linux/6.{stamp}"), (time, time))
    assert own_kernel_config(config) == (config if is_own else None)


def test_the_configuration_inside_the_kernel_wins_over_an_old_one_on_disk(build):
    build.kernel, build.config = b"code" + b"IKCFG_ST" + gzip.compress(CONFIG.encode()) + b"IKCFG_ED", "CONFIG_USB=y\n"
    assert build.inspect() == []


def test_what_cannot_be_read_is_listed_as_not_checked(build):
    build.config = ""
    assert build.inspect(image=write("flash.bin", bytes(4096))) == []
    assert build.result.checked == ["6 packages"]
    for subject in (
        "the rootfs (layergen cannot read the format of flash.bin",
        "the boot files (",
        "the kernel's configuration (",
    ):
        assert subject in build.result.summary.partition("Not checked")[2]


def test_a_copy_of_the_rootfs_is_read_if_the_image_cannot_be(build):
    other = {"image": write("flash.bin", bytes(4096)), "root_copies": [Path("absent.tar"), Path("root.img.d")]}
    build.finds(build.inspect({WANTED: GONE}, **other), "service-disabled", "camera:", "at boot")
    assert "modes and owners (only BitBake's work directory could be read)" in build.result.unchecked


def test_an_ignored_rule_is_no_error(build):
    assert build.inspect({WANTED: GONE}, ignore=["service-disabled"]) == []
    assert build.result.errors == 0
