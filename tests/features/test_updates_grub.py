"""`updates` with GRUB: its recipe, its part of the backend, and its checks. tests/vendor/test_grub.py runs GRUB."""

import re
import subprocess
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest

import layergen
from layergen.diagnostics import Finding
from layergen.features.updates import grub_checks
from layergen.formats.boot_state import BootState, as_sector
from layergen.image.disk_image import open_disk_image
from layergen.layer import render
from tests.support.cli import manifest, write
from tests.support.effects import generated, lint_marked
from tests.support.grub import run_boot_recipe
from tests.support.images import card, ext, fat, tool
from tests.support.resolving import verified
from tests.support.tools import needs

UPDATES = "updates: {version: 1}\n"
PC = {"board": "genericx86-64", "release": "scarthgap"}
TI = {"board": "sk-am62", "release": "scarthgap"}
GRUB = "save_env part-uuid regexp tarfs"
LED = {"led.dtsi": '&gpio { status = "okay"; };\n'}


def messages(results):
    return [each.message for each in results if isinstance(each, Finding)]


def deployed(files):
    write("grub-efi-bootx64.efi", GRUB)
    return run_boot_recipe(files, "bootx64.efi")


def copies_in(path):
    with tarfile.open(path) as archive:
        return [archive.extractfile(name).read() for name in ("1", "513")]


@needs("busybox")
def test_the_state_is_a_tar_archive_that_the_backend_repairs():
    files = generated(UPDATES, **PC)
    state = deployed(files) / "boot-state.img"
    assert copies_in(state) == [as_sector(BootState("A", 3, None).text)] * 2
    state.write_bytes(bytes(1 << 20))
    write("cmdline", "rauc.slot=B\n")
    script = files["boot-state.sh"].replace("/proc/", "").replace("/usr/libexec/", "D/usr/libexec/")
    write("backend", script.replace("/dev/slots/boot-state", str(state)))
    tool("busybox", "sh", "-c", "sync() { :; }; set -- set-state B good; . ./backend")
    assert copies_in(state) == [as_sector(BootState("B", None, 3).text)] * 2


def test_the_boot_partition_suits_the_firmware():
    def kickstart(**keys):
        return generated(UPDATES, **keys)["demo.wks"]

    assert re.search(r"--part-type C12A7328.* --active --align .*--ptable gpt\n", kickstart(**PC), re.S)
    assert re.search(r'"-S 512 -a".* --active --mbr .*--ptable gpt-hybrid\n', kickstart(**TI), re.S)
    manifest(UPDATES, board="sk-am62", release="kirkstone")
    assert [each for each in messages(render(layergen.load()).findings) if "its ROM needs an MBR" in each]


def test_a_pc_takes_further_boot_files_in_the_variable_that_the_slots_use():
    fragment = generated(UPDATES + "image: {wic: {bootfiles: [notes.txt]}}", **PC)["demo.inc"]
    assert re.search(r'(?m)^IMAGE_BOOT_FILES\S* = "notes.txt"', fragment)


def test_the_kernel_must_be_an_efi_program():
    lint_marked(UPDATES + "kernel:\n  config:\n    EFI_STUB: n  # error(GRUB needs EFI_STUB=y)\n", **PC)


@needs("dtc", "fdtoverlay", "fdtget")
def test_the_slots_tree_has_the_overlays_of_the_bsp_and_of_the_manifest():
    files = generated(UPDATES + "devicetree: [led.dtsi]", LED, **TI)
    assert 'devicetree "$ab_partition/boot/slot.dtb"' in files["slot.cfg"]
    sources = {
        "ti/k3-am625-sk.dtb": '/dts-v1/; / { gpio: gpio { status = "disabled"; }; };',
        "ti/bsp.dtbo": '/dts-v1/; /plugin/; &gpio { label = "bsp"; };',
        "demo-1-led.dtbo": f"/dts-v1/; /plugin/; {LED['led.dtsi']}",
    }
    Path("boot/dtb/ti").mkdir(parents=True)
    for name, text in sources.items():
        tool("dtc", "-@", "-O", "dtb", "-o", f"boot/dtb/{name}", write("tree.dts", text))
    Path("uEnv.txt").write_bytes(b"name_overlays=old.dtbo\r\nname_overlays=ti/bsp.dtbo\r\n")
    script = "IMAGE_ROOTFS=. DEPLOYDIR=. DEPLOY_DIR_IMAGE=. layergen_demo_slot_tree_uenv=uEnv.txt\n"
    for name in ("tisdk-uenv.bbappend", "layergen-demo-slot-tree.bbclass"):
        script += re.search(r"(?ms)\(\) {\n(.*?)^}", files[name])[1]
    subprocess.run(["sh", "-ec", script], check=True)
    assert subprocess.check_output("fdtget boot/slot.dtb /gpio status /gpio label".split()) == b"okay\nbsp\n"


@pytest.mark.parametrize(
    ("distro", "said"),
    [
        ('INCOMPATIBLE_LICENSE = "GPL-3.0*"\nINCOMPATIBLE_LICENSE_EXCEPTIONS = "grub-efi:GPL-3.0-only"', None),
        ('INCOMPATIBLE_LICENSE = "LGPL-3.0* GPL-3.0*"', "excludes GPL-3.0-only"),
        ('GRUB_BUILDIN:remove = "tar"', "built without tar"),
        ('GRUB_BUILDIN = "all"\nGRUB_BUILDIN:remove = "tar"', None),
    ],
)
def test_the_resolved_build_has_a_grub_that_may_ship(distro, said):
    manifest(UPDATES + "image: {base: vendor-image}", **PC)
    recipes = {"grub-efi_2.12.bb": 'GRUB_BUILDIN ?= "boot"\n', "classes/bundle.bbclass": "", "conf/image-uefi.conf": ""}
    verification = verified(recipes, distro=f"{distro}\n")
    found = [message for message in messages(verification.findings) if "GRUB" in message]
    assert [said in message for message in found] == ([True] if said else [])
    assert "GRUB's modules and license" in verification.checked


@pytest.mark.parametrize(("board", "missing"), [("genericx86-64", ["rauc", "grub-efi"]), ("qemuarm64", ["rauc"])])
def test_only_a_board_that_boots_with_grub_must_build_it(board, missing):
    manifest(UPDATES + "image: {base: vendor-image}", board=board, release="scarthgap")
    verification = verified({"classes/bundle.bbclass": "", "conf/image-uefi.conf": ""})
    assert re.findall(r"does not build ([-\w]+)", " ".join(messages(verification.findings))) == missing
    assert "the slots' boot files" in verification.checked


@needs("mke2fs", "mcopy")
def test_each_part_that_grub_misses_is_reported():
    directory = deployed(generated(UPDATES, **TI))
    target = layergen.load()
    layer = render(target)
    Path("slot-b").write_bytes(bytes(1 << 20))

    def findings(boot, state, tree="slot.dtb", order=("boot-state", "slot-a", "slot-b")):
        Path("boot-state").write_bytes(state)
        ext("slot-a", {"bin": None, "etc/fstab": "", f"boot/{tree}": "x"}, size="2M")
        first = fat("boot", {f"EFI/BOOT/{name}": content for name, content in boot.items()})
        with open_disk_image(card("disk", first, *map(Path, order), table="gpt")) as disk:
            inspection = SimpleNamespace(target=target, layer=layer, disk=disk, system=disk.system)
            return messages(grub_checks.check_image(target.facts.slot_boot, inspection))

    boot = {"bootaa64.efi": GRUB, "grubenv": (directory / "grubenv").read_bytes()}
    state = (directory / "boot-state.img").read_bytes()
    assert findings(boot, state) == []
    found = findings({"bootaa64.efi": "save_env"}, bytes(512) + state[512:], "other.dtb")
    found += findings(boot, state, order=("boot-state", "slot-b", "slot-a"))
    said = ["has no GRUB", "grubenv", "tar headers", "no /boot/slot.dtb", "'slot-a' from partition 3"]
    assert all(part in message for part, message in zip(said, found, strict=True)), found


def test_amds_images_are_made_by_the_wic_of_the_core_layer():
    text = generated(f"flow: edf\n{UPDATES}", board="kv260", release="2026.1")["layergen-demo-slots.bbclass"]
    command = re.search(r"(?ms)^IMAGE_CMD:wic:prepend\(\) {\n(.*?)^}", text)[1]
    for layer in ("core", "xilinx"):
        write(f"{layer}/scripts/wic", f"echo {layer}").chmod(0o755)
    assert subprocess.check_output(["sh", "-c", f"COREBASE=core PATH=xilinx/scripts\n{command}wic"]) == b"core\n"
