"""The files of a project, for the cases of the lint rules."""

from typing import NamedTuple

from tests.support import fpga, projects
from tests.support.catalog import CATALOG
from tests.support.cli import write_tree
from tests.support.projects import BSP_CONF, CONFIG, DECLARED, LAYER, ROOTFS


class Case(NamedTuple):
    rule: str
    release: str
    wrong: dict
    right: dict
    """The nearest project that draws no finding at all."""
    finding: str
    """FILE:LINE: SEVERITY: a phrase of the message."""
    fix: str
    """A phrase of the hint."""


DIRECTORY = f"{LAYER}/recipes-apps/demo"
RECIPE, APPEND, LAYER_CONF = f"{DIRECTORY}/demo.bb", f"{DIRECTORY}/nano_%.bbappend", f"{LAYER}/conf/layer.conf"
CLOSED = 'LICENSE = "CLOSED"\n'
GROUP = "inherit packagegroup\n"
ARCH = 'PACKAGE_ARCH = "${MACHINE_ARCH}"\n'
MIT = 'LICENSE = "MIT"\nSRC_URI = "git://example.com/a;branch=main;rev=v1"\n'
MIT_TEXT = 'LIC_FILES_CHKSUM = "file://${COMMON_LICENSE_DIR}/MIT;md5=0835ade698e0bcf8506ecda2f7b4f302"\n'
VENDOR = {
    "core/conf/layer.conf": projects.layer_conf("core", "honister langdale"),
    "core/classes/packagegroup.bbclass": "",
    "core/classes/cmake.bbclass": "",
    "core/recipes-a/nano/nano_7.2.bb": 'inherit cmake\nPACKAGES += "${PN}-syntax"\nALLOW_EMPTY:${PN}-syntax = "1"\n',
    "core/recipes-a/nano/common.inc": "",
    "build/conf/bblayers.conf": 'BBLAYERS = "${TOPDIR}/../core"\n',
}


def recipe(text, files=None):
    return {RECIPE: CLOSED + text} | {f"{DIRECTORY}/files/{name}": content for name, content in (files or {}).items()}


def installs(name, content, where="${bindir}", extra=""):
    text = f'SRC_URI = "file://{name}"\ndo_install() {{\n    install -D ${{WORKDIR}}/{name} ${{D}}{where}/{name}\n}}\n'
    return recipe(text + extra, {name: content})


def overlay(changes=None, bbclass="fpgamanager_custom", text="", name="demo"):
    files = {"a.bit": fpga.bitstream(), "a.dtsi": fpga.DTSI, "shell.json": '{"shell_type": "XRT_FLAT"}'} | (
        changes or {}
    )
    files = {file: content for file, content in files.items() if content is not None}
    sources = " ".join(f"file://{file}" for file in files)
    tree = recipe(f'inherit {bbclass}\nSRC_URI = "{sources}"\n{text}', files)
    return {path.replace("demo.bb", f"{name}.bb"): content for path, content in tree.items()}


def conf(text):
    return {BSP_CONF: text + "\n"}


def selected(name, declared=None):
    return {DECLARED: f"CONFIG_{declared or name}\n", ROOTFS: f"CONFIG_{name}=y\n"}


def dtsi(extra):
    return overlay({"a.dtsi": fpga.DTSI + extra})


def base_tree(*labels):
    return {"images/linux/system.dtb": fpga.dtb(labels)}


OFF = {CONFIG: 'CONFIG_SYSTEM_ZYNQMP=y\nCONFIG_YOCTO_MACHINE_NAME="zynqmp-generic"\n'}
KV_ONLY = 'COMPATIBLE_MACHINE = "^$"\nCOMPATIBLE_MACHINE{} = ".*"\n'
TREE_FILES = f"{LAYER}/recipes-bsp/device-tree/files"
HAL = 'PREFERRED_PROVIDER_virtual/libvendor-nn-hal = "{}"\n'


OPEN = 'COMPATIBLE_MACHINE = ".*"\n'
BIN = {"a.bit": None, "demo.bin": "x"}
GPL_TEXT = 'LIC_FILES_CHKSUM = "file://${{COMMON_LICENSE_DIR}}/{};md5=801f80980d171dd6425610833a22dbe6"\n'


def modern(changes=None, name="demo"):
    """An overlay for 2023.2 and later."""
    return overlay(changes, "dfx_user_dts", OPEN, name)


def with_layer(collection):
    return {
        "ours/conf/layer.conf": projects.layer_conf(collection, "honister"),
        CONFIG: 'CONFIG_USER_LAYER_0="${PROOT}/ours"\n',
    }


def project_with(files, release, root):
    """A series stands for a project of the newest AMD release whose layer is moved to that series."""
    project = projects.petalinux(root, release if release[0].isdigit() else "2025.2")
    return write_tree(
        project, {LAYER_CONF: projects.layer_conf("meta-user", CATALOG.releases[release].series.name)} | files
    )
