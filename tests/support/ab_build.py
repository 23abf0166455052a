"""A build with A/B updates, made without BitBake. Its disk layout and signature are real, but nothing boots."""

import subprocess
from pathlib import Path

from layergen.builder.development_key import CERTIFICATE_FILE, KEY_FILE, create_if_missing
from layergen.formats import boot_state
from tests.support import images, projects
from tests.support.cli import manifest, write
from tests.support.disks import write_state
from tests.support.tiny_system import record_build

PAYLOAD = b"hsqs".ljust(8192, b"\0")
PASSWD = "root:x:0:0::/root:/bin/sh\ncam:x:900:900::/home/cam:/bin/false\n"
MANIFEST = """\
[update]
compatible=kit
version={version}

[bundle]
format=verity

[image.rootfs]
size=65536
"""


def key(name="key"):
    create_if_missing(Path(name).absolute())
    return Path(name)


def disk(path, *, compatible="kit", lowest="1.4", trusts="key", passwd=PASSWD, group="cam:x:900:\n", **sizes):
    """`sizes` has partitions in KiB, with _ for -. None leaves one out."""
    conf = f"[system]\ncompatible={compatible}\nmin-bundle-version={lowest}\n[keyring]\npath=ca.cert.pem\n"
    files = {"/etc/rauc/system.conf": conf, "/etc/rauc/ca.cert.pem": (key(trusts) / CERTIFICATE_FILE).read_text()}
    files |= {"/etc/passwd": passwd, "/etc/group": group, "/usr": None}
    parts = [write("parts/boot-state", bytes(1 << 20)), images.ext("parts/slot-a", files, "-t", "ext2", size="1M")]
    for name, size in {"slot_b": 1024, "data": 1024, **sizes}.items():
        if size:
            parts.append(write(f"parts/{name.replace('_', '-')}", bytes(size << 10)))
    images.card(path, *parts, table="gpt")
    write_state(Path(path), boot_state.BootState("A", 3, None))
    return Path(path)


def bundle(path, version):
    signer = ["-signer", key() / CERTIFICATE_FILE, "-inkey", key() / KEY_FILE]
    sign = ["openssl", "cms", "-sign", "-binary", "-nodetach", "-outform", "DER", *signer]
    signature = subprocess.check_output(sign, input=MANIFEST.format(version=version).encode())
    return write(path, PAYLOAD + signature + len(signature).to_bytes(8, "big"))


def build(board="qemuarm64", machine="qemuarm64", **image):
    """Return a project whose last build has the version 1.4."""
    manifest("services: {camd: {command: /bin/true}}\nupdates: {version: 1.4}", board=board)
    project = projects.yocto(machine=f'MACHINE = "{machine}"')
    layer = write("meta-rauc/conf/layer.conf", projects.layer_conf("rauc", "scarthgap")).absolute().parents[1]
    with (project / "conf/bblayers.conf").open("a") as layers:
        layers.write(f'BBLAYERS += "{layer}"\n')
    write(project / "deploy/u-boot.bin")
    card = disk(project / "deploy/image.wic", **image)
    record_build(project, card, bundle=bundle(project / "deploy/update.raucb", "1.4"))
    return project
