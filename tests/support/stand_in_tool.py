"""Stands in for PetaLinux's commands, bitbake and wic, and records how it was called.

It takes only arguments that the real tool takes (for PetaLinux: as its public source has them), and leaves
the files that the real tool would. STAND_IN_* variables make it misbehave.
"""

import argparse
import json
import os
import signal
import sys
import time
from pathlib import Path

tool, *arguments = sys.argv[1:]
with open(os.environ["STAND_IN_CALLS"], "a") as calls:
    calls.write(json.dumps([tool, *arguments]) + "\n")
parser = argparse.ArgumentParser(tool, allow_abbrev=False)
packages = "".join(f"{name} arch 1.0\n" for name in os.environ.get("STAND_IN_PACKAGES", "").split())


def leave(path, text="built"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def work_folder(target):
    _, configuration, image = [*target.split(":"), ""][:3] if target.startswith("mc:") else ("", "", target)
    if "-r" in arguments:
        switch = Path(arguments[arguments.index("-r") + 1])
        configuration = f"{switch.parent.name}-{switch.stem}"
    return Path(configuration).absolute(), image


if tool == os.environ.get("STAND_IN_TROUBLE_IN") and "-e" not in arguments:
    trouble = os.environ["STAND_IN_TROUBLE"]
    if trouble == "prompt":
        input('Please input "y/Y" to continue.')
    elif trouble == "hang":
        signal.signal(signal.SIGINT, lambda *_: os.killpg(0, signal.SIGKILL))  # as PetaLinux does
        leave("running.pid", str(os.getpid()))
        time.sleep(60)
    print(trouble)
    sys.exit(255)

if tool == "petalinux-config":
    parser.add_argument("--silentconfig", action="store_true", required=True)
    parser.parse_args(arguments)
elif tool == "petalinux-build":
    parser.add_argument("--sdk", action="store_true")
    parser.parse_args(arguments)
    print("NOTE: Running task 1 of 2 (a.bb:do_fetch)")
    for name in (
        "Image",
        "uImage",
        "boot.scr",
        "system.dtb",
        "ramdisk.cpio.gz.u-boot",
        "system-zynqmp-sck-kv-g-revB.dtb",
    ):
        leave(f"images/linux/{name}")
    leave("images/linux/rootfs.manifest", packages)
elif tool == "petalinux-package" and arguments[0] == "--boot":
    for option in ("--u-boot", "--fsbl", "--fpga", "--dtb"):
        parser.add_argument(option, nargs="?")
    parser.add_argument("--force", action="store_true")
    parser.parse_args(arguments[1:])
    leave("images/linux/BOOT.BIN")
elif tool == "petalinux-package":
    parser.add_argument("--wic", action="store_true", required=True)
    parser.add_argument("--bootfiles")
    parser.add_argument("--wks", type=argparse.FileType())
    if os.environ["PETALINUX_VER"] < "2023.2":
        parser.add_argument("--disk-name")
    parser.parse_args(arguments)
    leave("images/linux/petalinux-sdimage.wic")
elif tool == "bitbake" and "-e" in arguments:
    here, image = work_folder(arguments[-1])
    chosen = [path.read_text() for path in Path("meta-user/conf/multiconfig").glob(f"{here.name}.conf")]
    print(
        *(
            line
            for line in [*"".join(chosen).replace(" = ", "=").splitlines(), os.environ.get("STAND_IN_SAYS", "")]
            if "PROVIDER" in line
        ),
        sep="\n",
    )
    print(f'DEPLOY_DIR_IMAGE="{here}/deploy"\nIMAGE_LINK_NAME="{image}-m.rootfs"\nunset MACHINE')
    print(f'IMAGE_BASENAME="{image}"\nIMAGE_ROOTFS="{here}/deploy"\nSTAGING_DIR="{here}/sysroots"')
    print(f'PKGDATA_DIR="{here}/pkgdata/m"\nWKS_FULL_PATH="{os.environ.get("STAND_IN_WKS", "/a layer/card.wks")}"')
elif tool == "bitbake":
    for here, image in map(work_folder, (word for word in arguments if word[0] != "-" and not word.endswith(".conf"))):
        leave(f"{here}/sysroots/m/imgdata/{image}.env")
        for suffix in ("wic", "wic.bmap", "wic.img", "tegraflash.tar.gz", "manifest"):
            leave(f"{here}/deploy/{image}-m.rootfs.{suffix}", packages)
elif tool == "wic":
    for suffix in ("direct", "direct.bmap"):
        leave(f"{arguments[arguments.index('-o') + 1]}/card-202601010000-sda.{suffix}")
