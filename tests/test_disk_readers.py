"""Our readers against what the real tools write."""

import os
import random
import subprocess
import tarfile
from pathlib import Path

import pytest

from layergen.diagnostics import ToolFailed
from layergen.formats.disk.base import Entry
from layergen.formats.disk.fat import Fat
from layergen.image.disk_image import open_disk_image
from tests.support.disks import open_system
from tests.support.images import Link, Node, card, ext, fat, lay_out, needs_disk_tools, tool
from tests.support.tools import needs

pytestmark = needs_disk_tools

LARGE = random.Random(1).randbytes(700_000)
# Enough holes for an extent tree of two levels.
HOLES = b"".join(bytes([number]) * 4096 + bytes(8192) for number in range(1, 40))
ROOT = {
    "/etc/hostname": "box\n",
    "/usr/bin/su": Node(b"su", 0o4750, 70_000, 12),
    "/usr/share/large": LARGE,
    "/usr/share/holes": HOLES,
    "/usr/share/empty": "",
    "/usr/share/größe mit Leerzeichen": "x",
    "/bin": Link("usr/bin"),
    "/long": Link("/usr/" + "./" * 60 + "share"),
    "/loop": Link("loop"),
    "/boot": None,
    **{f"/usr/many/file-{number:04}": str(number) for number in range(400)},
}
SMALL = {"/etc/hostname": "box\n", "/usr": None, "/boot": None, "/data": None}


def assert_is_the_root(system):
    assert system.read("/long/large") == LARGE
    assert system.read("/usr/share/holes") == HOLES
    assert system.read("/usr/share/größe mit Leerzeichen") == b"x"
    assert system.is_file("/usr/share/empty") and system.read("/usr/share/empty") == b""
    assert system.stat("/bin/../bin/su")[:2] == ("file", 0o4750)
    assert system.stat("/bin").link == "usr/bin"
    assert system.names("/usr/many") == [f"file-{number:04}" for number in range(400)]
    assert system.text("/usr/many/file-0399") == "399"
    assert [system.find(path).entry for path in ("/absent", "/etc/hostname/below", "/loop")] == [None] * 3


@pytest.mark.parametrize(
    "options",
    ["-t ext2 -b 1024", "-t ext3 -b 4096", "-t ext4 -b 1024 -g 1024 -N 512", "-t ext4 -b 4096 -O ^64bit -I 128"],
)
def test_ext(options):
    image = ext("root.img", ROOT, *options.split())
    subprocess.run(["e2fsck", "-fyD", image], capture_output=True, env={"PATH": "/usr/sbin:/sbin"})  # as Yocto does
    with open_system(image) as system:
        assert_is_the_root(system)
        assert system.stat("/bin/su") == Entry("file", 0o4750, 70_000, 12)


@pytest.mark.parametrize(("bits", "kib"), [(12, 2048), (16, 20_000), (32, 40_000)])
def test_fat(bits, kib):
    many = {f"overlays/a-rather-long-name-{number}.dtbo": str(number) for number in range(40)}
    image = fat("boot.img", {"Image": LARGE, "BOOT.BIN": "", **many}, "-F", bits, "-n", "boot", kib=kib)
    with image.open("rb") as disk:
        assert Fat.is_at(disk, 0)
        files = Fat(disk, 0)
        assert sorted(files.names("/")) == ["BOOT.BIN", "Image", "overlays"]
        assert sorted(files.names("/overlays")) == sorted(Path(name).name for name in many)
        assert files.open("/image").read() == LARGE
        assert files.open("/overlays/a-rather-long-name-39.dtbo").read() == b"39"
        assert (files.label, files.entry("/absent")) == ("boot", None)


def test_a_tar_archive_and_a_directory():
    directory = lay_out("root", ROOT)
    with tarfile.open("root.tar.gz", "w:gz") as archive:
        archive.add(directory, ".")
    for image in (directory, Path("root.tar.gz")):
        with open_system(image) as system:
            assert_is_the_root(system)
            assert system.root.keeps_owners == image.is_file()


@pytest.mark.parametrize(
    ("table", "device"),
    [
        ("dos", "/dev/mmcblk1p1"),
        ("dos", "/dev/sda1"),
        ("dos", "LABEL=boot"),
        ("dos", "UUID=1234-ABCD"),
        ("gpt", "PARTLABEL=boot.img"),
        ("gpt", "/dev/disk/by-label/boot"),
    ],
)
def test_partitions_are_mounted_as_the_fstab_says(table, device):
    boot = fat("boot.img", {"Image": "kernel"}, "-n", "boot", "-i", "1234abcd")
    fstab = f"/dev/root / auto defaults 1 1\n{device} /boot vfat defaults 0 0\n/dev/sdb9 /data auto noauto 0 0\n"
    root = ext("root.img", SMALL | {"/etc/fstab": fstab, "/boot/hidden": "x", "/data/seen": "y"})
    with open_disk_image(card("card.wic", boot, root, table=table)) as opened:
        assert opened.root_partition == 2
        assert opened.system.names("/boot") == ["Image"]
        assert opened.system.unmounted.names("/boot") == ["hidden"]
        assert opened.system.text("/data/seen") == "y"


def test_the_root_may_be_a_logical_partition():
    others = [fat(f"{number}.img", {}) for number in range(4)]
    with open_disk_image(card("card.wic", *others, ext("root.img", SMALL))) as opened:
        assert [partition.number for partition in opened.partitions] == [1, 2, 3, 5, 6]
        assert (opened.root_partition, opened.system.text("/etc/hostname")) == (6, "box\n")


@pytest.mark.parametrize(
    ("compressor", "suffix"),
    [pytest.param(name, suffix, marks=needs(name)) for name, suffix in (("gzip", ".gz"), ("xz", ".xz"))],
)
def test_a_compressed_card_is_read_and_leaves_nothing_behind(compressor, suffix):
    Path("out").mkdir()
    tool(compressor, "-1", card("out/card.wic", ext("root.img", SMALL)))
    with open_system(Path(f"out/card.wic{suffix}")) as system:
        assert system.text("/etc/hostname") == "box\n"
    assert os.listdir("out") == [f"card.wic{suffix}"]


@needs("img2simg")
def test_an_android_sparse_image():
    tool("img2simg", card("card.wic", ext("root.img", ROOT), table="gpt"), "card.wic.img")
    assert Path("card.wic.img").stat().st_size < Path("card.wic").stat().st_size / 2
    with open_system(Path("card.wic.img")) as system:
        assert_is_the_root(system)


def test_a_card_that_is_cut_short_is_named_as_damaged():
    os.truncate(card("card.wic", ext("root.img", SMALL)), (1 << 20) + 4096)
    with pytest.raises(ToolFailed, match=r"card\.wic is damaged: it is truncated"), open_disk_image(Path("card.wic")):
        pass


@pytest.mark.parametrize("content", [b"", b"hsqs" + bytes(5000)])
def test_another_format_has_no_system(content):
    Path("image").write_bytes(content)
    with open_disk_image(Path("image")) as opened:
        assert opened.system is None
