"""Stands in for PetaLinux's commands, bitbake and wic, and records how it was called.

It takes only arguments that the real tool takes (for PetaLinux: as its public source has them), and leaves
the files that the real tool would. STAND_IN_* variables make it misbehave.
"""

import argparse
import bz2
import gzip
import json
import lzma
import os
import re
import signal
import sys
import time
from pathlib import Path

tool, *arguments = sys.argv[1:]
parser = argparse.ArgumentParser(tool)
packages = "".join(f"{name} arch 1.0\n" for name in os.environ.get("STAND_IN_PACKAGES", "").split())
IMAGES = Path("images/linux")
LAYER = Path("meta-user").absolute()


def leave(path, text="built"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    opener = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}.get(Path(path).suffix, open)
    with opener(path, "wt") as file:
        file.write(text)


def fail(message):
    print(message)
    sys.exit(255)


def accept(*options, **settings):
    """Each option is given with all of its spellings, as in "-c --component"."""
    for spellings in options:
        parser.add_argument(*spellings.split(), **settings)


def make_trouble(trouble):
    if trouble == "prompt":
        input('Please input "y/Y" to continue.')
    elif trouble == "hang":
        signal.signal(signal.SIGINT, lambda *_: os.killpg(0, signal.SIGKILL))  # as PetaLinux does
        leave("running.pid", str(os.getpid()))
        time.sleep(60)
    fail(trouble)


def petalinux_config():
    accept("-p --project", "-c --component", "--get-hw-description")
    accept("-D --debug", "--silentconfig", action="store_true")
    if not parser.parse_args(arguments).silentconfig:
        fail("[ERROR] The menu needs a terminal")


def petalinux_build():
    accept("-p --project", "-c --component", "-x --execute")
    accept("-D --debug", "-f --force", "-s --sdk", "-e --esdk", "-a --archiver", action="store_true")
    given = parser.parse_args(arguments)
    print("NOTE: Running task 1 of 2 (a.bb:do_fetch)")
    if given.component or given.execute or given.sdk or given.esdk:
        return
    for name in (
        "Image",
        "uImage",
        "boot.scr",
        "system.dtb",
        "ramdisk.cpio.gz.u-boot",
        "rootfs.tar.gz",
        "system-zynqmp-sck-kv-g-revB.dtb",
    ):
        leave(IMAGES / name)
    leave(IMAGES / "rootfs.manifest", packages)


def petalinux_package():
    accept("-p --project")
    accept("-D --debug", "--force", action="store_true")
    {"--boot": package_boot, "--wic": package_wic}[arguments[0]]()


def package_boot():
    accept("-f --fpga", "--tfa --atf", "--dtb", "--fsbl", "--pmufw", "--psmfw", "--plm", nargs="?")
    accept("--boot-script", "-u --u-boot --uboot", "--kernel", "--qemu-rootfs", "--format", nargs="?")
    accept("-o --output", "--add", "--add-cdo", "--bif", "--mmi", "--flash-size", "--flash-intf", "--boot-device")
    accept("--cpu", "--offset", "--load", "--file-attribute", "--bif-attribute", "--bif-attribute-value")
    accept("--fsblconfig", "--bootgen-extra-args", "--updatemem-extra-args")
    given = parser.parse_args(arguments[1:])
    output = Path(given.output or IMAGES / "BOOT.BIN")
    if output.exists() and not given.force:
        fail(f"[ERROR] {output} exists, and --force was not given")
    leave(output)


def package_wic():
    accept("-w --wks", "-o --outdir", "-i --images-dir", "-c --rootfs-file", "-b --bootfiles", "-e --extra-bootfiles")
    accept("-s --size", "--wic-extra-args")
    if os.environ["PETALINUX_VER"] < "2023.2":
        accept("--disk-name")
    given = parser.parse_args(arguments[1:])
    for path in filter(None, (given.rootfs_file or IMAGES / "rootfs.tar.gz", given.wks)):
        if not os.path.isfile(path):
            fail(f"[ERROR] {path} does not exist")
    # wic names its output after the kickstart file, and 2024.1 looks for it under this name only.
    if given.wks and Path(given.wks).stem != "rootfs" and os.environ["PETALINUX_VER"] <= "2024.1":
        fail("[ERROR] list index out of range")
    conf = Path("project-spec/meta-user/conf/petalinuxbsp.conf")
    variable = "IMAGE_BOOT_FILES:zynqmp" if os.environ["PETALINUX_VER"] >= "2022.1" else "IMAGE_BOOT_FILES_zynqmp"
    others = [line for line in conf.read_text().splitlines() if not line.startswith(variable)]
    leave(conf, "\n".join([*others, f'{variable} = "{given.bootfiles}"\n']))
    leave(Path(given.outdir or IMAGES, "petalinux-sdimage.wic"))


def split_target(target):
    """Its multiconfig and its name."""
    return target.split(":")[1:] if target.startswith("mc:") else ("", target)


def bitbake():
    accept("-c --cmd", "-R --postread")
    accept("-r --read", type=Path)
    accept("-e --environment", "-g --graphviz", action="store_true")
    accept("targets", nargs="*")
    given = parser.parse_args(arguments)
    switched = f"{given.read.parent.name}-{given.read.stem}" if given.read else ""
    if given.environment:
        multiconfig, recipe = split_target("".join(given.targets))
        print_environment(switched or multiconfig, recipe)
    elif given.graphviz:
        write_graph(given.targets)
    elif not given.cmd:
        for multiconfig, image in map(split_target, given.targets):
            here = Path(switched or multiconfig).absolute()
            leave(f"{here}/sysroots/m/imgdata/{image}.env")
            for suffix in ("wic", "wic.bmap", "wic.img", "tegraflash.tar.gz", "tar.gz", "manifest"):
                leave(f"{here}/deploy/{image}-m.rootfs.{suffix}", packages)


def write_graph(targets):
    """Each target needs every recipe that the layer has, or appends to."""
    recipes = {name: f"/vendor/{name}.bb" for name in os.environ.get("STAND_IN_RECIPES", "base-files").split()}
    for path in LAYER.glob("recipes-*/*/*.bb*"):
        name = path.stem.partition("_")[0]
        recipes[name] = path if path.suffix == ".bb" else f"/vendor/{name}.bb"
    lines = []
    for target in targets:
        prefix, image = target.rpartition(":")[0] and f"{target.rpartition(':')[0]}:", split_target(target)[1]
        for name, path in (recipes | {image: f"/vendor/{image}.bb"}).items():
            lines.append(f'"{prefix}{name}.do_build" [label="{name} do_build\\n:1.0-r0\\n{prefix}{path}"]')
            lines.append(f'"{target}.do_build" -> "{prefix}{name}.do_build"')
    leave("task-depends.dot", "\n".join(lines))


def print_environment(configuration, recipe):
    """Every line of the manifest's takes effect, whatever its overrides. tests/test_check.py has the real evaluator."""
    here, machine = Path(configuration).absolute(), os.environ.get("HELD") or os.environ.get("MACHINE", "")
    values = {
        "DEPLOY_DIR_IMAGE": f"{here}/deploy" if recipe or not machine else f"{here}/{machine}",
        "IMAGE_LINK_NAME": f"{recipe}-m.rootfs",
        "IMAGE_BASENAME": recipe,
        "IMAGE_FSTYPES": os.environ.get("STAND_IN_TYPES", "wic"),
        "IMAGE_ROOTFS": f"{here}/deploy",
        "STAGING_DIR": f"{here}/sysroots",
        "PKGDATA_DIR": f"{here}/pkgdata/m",
        "WKS_FULL_PATH": os.environ.get("STAND_IN_WKS", "/a layer/card.wks"),
        "OVERRIDES": f"pn-{recipe}:forcevariable",
        "TOPDIR": Path.cwd(),
        "BBLAYERS": LAYER,
        "BBINCLUDED": " ".join(map(str, [Path("conf/local.conf").absolute(), *LAYER.glob("classes/*")])),
        "BB_ENV_PASSTHROUGH_ADDITIONS": "MACHINE",
    }
    for path in (*LAYER.glob("conf/layergen/*.inc"), *LAYER.glob(f"conf/multiconfig/{configuration}.conf")):
        for name, suffix, value in re.findall(r'(?m)^([^\s:#]+)(\S*) = "(.*)"$', path.read_text()):
            if "remove" not in suffix:
                values[name] = f"{values.get(name, '')}{value}" if "append" in suffix else value
    values["PACKAGE_INSTALL"] = values.get("IMAGE_INSTALL", "")
    print("\n".join(f'{name}="{value}"' for name, value in values.items()))
    print(os.environ.get("STAND_IN_SAYS", ""))


def wic():
    accept("command", choices=["create"])
    accept("wks_file", "-e --image-name", "-v --vars", "-o --outdir")
    accept("-m --bmap", action="store_true")
    accept("-c --compress-with", choices=["gzip", "bzip2", "xz"])
    given = parser.parse_args(arguments)
    card = f"{given.outdir}/card-202601010000-sda.direct"
    leave(card + {None: "", "gzip": ".gz", "bzip2": ".bz2", "xz": ".xz"}[given.compress_with])
    if given.bmap:
        leave(f"{card}.bmap")


with open(os.environ["STAND_IN_CALLS"], "a") as calls:
    calls.write(json.dumps([tool, *arguments]) + "\n")
is_troubled = tool == os.environ.get("STAND_IN_TROUBLE_IN") and "-e" not in arguments
if is_troubled and os.environ["STAND_IN_TROUBLE_WITH"] in " ".join(arguments):
    make_trouble(os.environ["STAND_IN_TROUBLE"])
TOOLS = {
    "petalinux-config": petalinux_config,
    "petalinux-build": petalinux_build,
    "petalinux-package": petalinux_package,
    "bitbake": bitbake,
    "wic": wic,
}
if tool in TOOLS:  # Of any other tool only the call is recorded.
    TOOLS[tool]()
