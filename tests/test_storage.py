"""`image.wic.partitions` and `image.read_only`. tests/vendor/test_camera.py boots them."""

import subprocess
from pathlib import Path

import pytest

from tests.support import bitbake, projects
from tests.support.cli import manifest, write
from tests.support.tools import needs

DATA = "partitions: {logs: {mount: /var/logs, size: 64M}, data: {mount: /data, size: 2G, grow: true}}"
RECIPE = Path("meta-user/recipes-layergen/demo-storage/demo-storage_1.0.bb")
PARTS = [
    "part --fstype=ext4 --label logs --align 4096 --fixed-size 64M",
    "part --fstype=ext4 --label data --align 4096 --fixed-size 2048M",
]


def parts(text):
    return [line for line in text.splitlines() if line.startswith("part")]


@pytest.mark.parametrize(("board", "image"), [("genio-700", "rity-demo-image"), ("sk-tda4vm", "tisdk-edgeai-image")])
def test_partitions_are_added_to_the_bsps_own_layout(layergen, board, image):
    manifest(f"image: {{base: {image}, wic: {{{DATA}}}}}", board=board)
    layergen("generate").expect(0)
    write("bsp.wks.in", "part / --size ${ROOT}\n")
    write("bsp.inc", 'WKS_FILES ?= "bsp.wks.in"\nROOT = "7"\ndef wks_search(files, path):\n    return files[0]\n')
    data = bitbake.read(bitbake.new_data(PN=image), "meta-user/conf/layergen/demo.inc", "bsp.inc")
    ours = Path("meta-user/wic", bitbake.words(data, "WKS_FILES")[0])
    assert parts(data.expand(ours.read_text())) == ["part / --size 7", *PARTS]


def test_petalinux_gets_a_whole_layout(layergen):
    manifest(f"image: {{wic: {{{DATA}}}}}")
    project = projects.petalinux()
    layergen("build", project, "--dry-run").expect(0, "--wks project-spec/meta-user/conf/layergen/demo/rootfs.wks")
    layergen("apply", project).expect(0)
    assert parts(next(project.rglob("rootfs.wks")).read_text())[2:] == PARTS


def test_the_fstab_gets_each_line_once(layergen):
    manifest(f"image: {{wic: {{{DATA}}}}}", board="qemuarm64")
    layergen("generate").expect(0)
    fstab, data = write("root/etc/fstab", "/dev/root / auto defaults 1 1\n"), bitbake.recipe(RECIPE, sysconfdir="/etc")
    script = data.getVar("pkg_postinst:${PN}") or data.getVar("pkg_postinst:demo-storage")
    subprocess.run(["sh", "-ec", f"D=root\n{script}\n{script}"], check=True)
    assert [line.split()[:2] for line in fstab.read_text().splitlines()[1:]] == [
        ["LABEL=data", "/data"],
        ["LABEL=logs", "/var/logs"],
    ]


@needs("shellcheck")
def test_a_read_only_root_keeps_host_keys_and_homes(layergen):
    people = "services: {a: {command: /bin/true, user: cam}}\nsystem: {users: {op: {}, root: {locked: true}}}"
    manifest(f"image: {{read_only: true, wic: {{{DATA}}}}}\n{people}", board="qemuarm64")
    assert "warning" not in layergen("generate").expect(0).text
    script = RECIPE.parent / "files/demo-storage.sh"
    subprocess.run(["shellcheck", script], check=True)
    kept = [line.split()[1] for line in script.read_text().splitlines() if line.startswith(("keep ", "keep_home "))]
    assert kept == ["/var/lib/dropbear", "/var/run/ssh", "~op", "~cam"]
    layergen("test", "--dry-run").expect(0, "the root is read-only", "/data has grown", "the home of cam is writable")


@pytest.mark.parametrize(
    ("image", "code", "said"),
    [
        ("{read_only: true}", 0, "lost at each boot"),
        ("{wic: {partitions: {a: {mount: /etc/a, size: 1G}}}}", 2, "would hide what the system needs"),
        ("{wic: {partitions: {a: {mount: /var/log, size: 1G}}}}", 2, "would hide what the system needs"),
        ("{wic: {partitions: {a: {mount: '/a b', size: 1G}}}}", 2, "not a plain absolute path"),
        ("{wic: {partitions: {root: {mount: /a, size: 1G}}}}", 2, "may have a partition 'root' too"),
        ("{wic: {partitions: {a: {mount: /a, size: 1G, grow: true}, b: {mount: /b, size: 1G}}}}", 2, "only the last"),
        ("{wic: {partitions: {a: {mount: /a, size: 1G}, b: {mount: /a, size: 1G}}}}", 2, "the same mount point"),
        ("{wic: {wks: a.wks, partitions: {a: {mount: /a, size: 1G}}}}", 2, "no effect beside 'wks'"),
        ("{wic: {partitions: {a: {mount: /srv, size: 1G}}}}", 2, "starts empty, and hides /srv/a"),
    ],
)
def test_faults(layergen, image, code, said):
    write("a.wks", "part /")
    manifest(f"image: {image}\nfiles: {{/srv/a: a.wks}}")
    layergen("generate").expect(code, said)


def test_a_bsp_without_wic_takes_no_partition(layergen):
    manifest(f"image: {{wic: {{{DATA}}}}}", board="jetson-orin-nano")
    layergen("generate").expect(2, "lays out its own")
