"""Which layout an SD image gets, and how the built one is compared with it."""

from pathlib import Path
from types import SimpleNamespace

import pytest

import layergen
from layergen.features.sd_image import build_checks, image_checks
from layergen.layer import render
from tests.support.cli import manifest, write
from tests.support.effects import refusal

DATA = "partitions: {data: {mount: /data, size: 1G}}"


def loaded(body, board="qemuarm64", **selection):
    return layergen.load(manifest(body, board=board), **selection)


@pytest.mark.parametrize(
    ("wic", "board", "layout"),
    [
        ("", "qemuarm64", (False, None, None)),
        ("boot_size: 64M", "qemuarm64", (True, 64, 4096)),
        ("root_size: 1G", "qemuarm64", (True, 2048, 1024)),
        ("compress: gz", "kv260", (False, 2048, 4096)),
        (DATA, "kv260", (True, 2048, 4096)),
        (DATA, "sk-tda4vm", (False, None, None)),
    ],
)
def test_a_kickstart_file_is_generated_only_where_the_bsps_does_not_serve(wic, board, layout):
    found = render(loaded(f"image: {{wic: {{{wic}}}}}", board)).sd_layout
    assert (bool(found.kickstart), found.boot_size, found.root_size) == layout


def test_only_labels_that_can_be_read_in_the_image_are_compared():
    lines = [
        "part /boot --fstype=vfat --label 'boot'",
        "part --fstype=ext4 --label hidden --no-table",
        "part --source rawcopy --fstype=ext4 --label raw",
        "part swap --fstype=swap --label swap",
        "part /tmp --fstype=ext4",
        "# part /old --fstype=ext4 --label old",
        "partition / --label=root --fstype ext4  # --no-table",
    ]
    assert image_checks._labels_in(write("a.wks", "\n".join(lines))) == ["boot", "root"]


def inspection(wic, partitions, image="a.wic"):
    """`partitions` has each one's label and size in MiB."""
    table = {}
    for label, size in partitions:
        table[type("Entry", (), {"size": size << 20})] = label and SimpleNamespace(label=label)
    disk, outputs = SimpleNamespace(partitions=table, system=None), SimpleNamespace(image=Path(image), boot_files=())
    results = image_checks.check(
        SimpleNamespace(target=loaded(f"image: {{wic: {{{wic}}}}}"), disk=disk, outputs=outputs)
    )
    return [getattr(result, "message", None) or (result.subject, getattr(result, "count", "")) for result in results]


def test_sizes_are_compared_by_label():
    partitions = [(None, 1), ("BOOT", 64), ("root", 100), ("root", 200), ("zzz", 512), ("aaa", 512)]
    assert inspection("boot_size: 64M, root_size: 512M", partitions) == [
        ("partition size", 1),
        "the root partition has 100 MiB, not 512 MiB",
        ("partition size", 1),
    ]
    assert inspection("root_size: 512M", partitions[:2])[0] == "a.wic has no partition 'root'"
    assert inspection("root_size: 512M", []) == []


@pytest.mark.parametrize(
    ("wanted", "image", "differs"),
    [("gz", "a.wic.gz", False), ("gz", "a.wic.xz", True), ("gz", "a.wic.bz2", True), ("none", "a.wic", False)],
)
def test_the_compression_is_compared(wanted, image, differs):
    assert len(inspection(f"compress: {wanted}", [], image)) == 1 + differs


def test_a_label_is_compared_as_far_as_fat_stores_it():
    write("a.wks", "part --fstype=vfat --label abcdefghijkl\npart --fstype=ext4 --label 0123456789a\n")
    missing, checked = inspection("wks: a.wks", [(None, 1), ("ABCDEFGHIJK", 1), ("0123456789b", 1)])
    assert "'0123456789a'" in missing and checked == ("the partition labels", None)
    write("a.wks", "part --fstype=squashfs --label root\n")
    assert inspection("wks: a.wks", [("root", 1)]) == [("the layout in a.wks", "")]


def build_messages(wic, variables, board="qemuarm64"):
    image = SimpleNamespace(
        get=lambda name: variables.get(name, ""), words=lambda name: variables.get(name, "").split()
    )
    findings = build_checks.check(SimpleNamespace(image=image, target=loaded(f"image: {{wic: {{{wic}}}}}", board)))
    return [finding.message for finding in findings]


@pytest.mark.parametrize(
    ("wic", "variables", "said"),
    [
        ("root_size: 1G", {"IMAGE_FSTYPES": "ext4 wicked zst.wic"}, []),
        ("compress: gz", {"IMAGE_FSTYPES": "ext4 wic.gz"}, ["no layer"]),
        ("root_size: 1G", {"IMAGE_FSTYPES": "wic", "WKS_FULL_PATH": "a"}, ["IMAGE_BO"]),
        ("boot_size: 1G", {"IMAGE_FSTYPES": "wic", "WKS_FULL_PATH": "a"}, ["IMAGE_BO"]),
        ("boot_size: 1G", {"IMAGE_FSTYPES": "wic", "WKS_FULL_PATH": "a", "IMAGE_BOOT_FILES": "Image"}, []),
    ],
)
def test_wics_inputs_are_checked_only_if_wic_runs(wic, variables, said):
    assert [message[:8] for message in build_messages(wic, variables)] == said


@pytest.mark.parametrize(
    ("board", "overrides", "part", "lost"),
    [
        ("generic", "kit", "--source rawcopy", "--source rawcopy"),
        ("generic", "kit", '--source bootimg-partition --sourceparams="loader=u-boot"', "loader=u-boot"),
        ("generic", "kit", "--source bootimg-partition", None),
        ("generic", "qemuall:kit", "--source rawcopy", None),
        ("kv260", "kit", "--source rawcopy", None),
        ("beaglebone-black", "kit", "--source rawcopy", None),
    ],
)
def test_a_size_must_not_cost_the_sd_image_its_boot_loader(board, overrides, part, lost):
    write("kit.wks", f"part {part}\npart / --source rootfs\n")
    variables = {"IMAGE_FSTYPES": "wic", "WKS_FULL_PATH": "a", "IMAGE_BOOT_FILES": "Image"}
    variables |= {"WKS_FILE": "kit.wks", "WKS_SEARCH_PATH": ".", "MACHINEOVERRIDES": overrides}
    found = build_messages("root_size: 1G", variables, board)
    assert [f"replaces kit.wks, and loses its '{lost}'" in message for message in found] == ([True] if lost else [])


@pytest.mark.parametrize(
    ("partitions", "is_refused"),
    [
        ("a: {mount: /srv/lib, size: 1G}", False),
        ("a: {mount: /usr/local, size: 1G}", True),
        ("a: {mount: /var/lib, size: 1G}", True),
        ("a: {mount: /var/log/a, size: 1G}", True),
        ("a: {mount: /a, size: 1G}, b: {mount: /b, size: 1G, grow: true}, c: {mount: /c, size: 1G}", True),
        ("a: {mount: /a, size: 1G}, b: {mount: /b, size: 1G}, c: {mount: /c, size: 1G, grow: true}", False),
    ],
)
def test_the_limits_of_data_partitions(partitions, is_refused):
    assert bool(refusal(f"image: {{wic: {{partitions: {{{partitions}}}}}}}")) == is_refused
