import json
import os
import shutil
from pathlib import Path

import pytest
import yaml

from tests.support import bitbake, projects
from tests.support.cli import OVERLAY, manifest, snapshot, write
from tests.support.projects import BSP_CONF, DECLARED, ROOTFS
from tests.support.tools import kas

LAYER = "project-spec/meta-user"
RECIPE = f"{LAYER}/recipes-layergen/accel/accel.bb"
RECORD = f"{LAYER}/.layergen/demo.json"


@pytest.fixture
def project():
    manifest(OVERLAY)
    return projects.petalinux()


def test_what_lands_in_a_petalinux_project_and_leaves_it_again(layergen, project):
    original = snapshot(project)
    layergen("apply", project).expect(0)

    changed = {name: entry[0] for name, entry in snapshot(project).items() if original.get(name, entry) != entry}
    assert changed == {
        BSP_CONF: original[BSP_CONF][0] + b"\nrequire conf/layergen/demo.inc\n",
        DECLARED: original[DECLARED][0] + b"CONFIG_packagegroup-demo\n",
        ROOTFS: original[ROOTFS][0] + b"CONFIG_packagegroup-demo=y\n",
    }
    assert (project / RECIPE).is_file()
    assert str(project) not in (project / RECORD).read_text()
    Path("layergen.yaml").unlink()
    layergen("remove", project, "--name", "demo").expect(0)
    assert snapshot(project) == original
    layergen("remove", project, "--name", "demo").expect(0, "holds nothing of 'demo'")


def test_looking_changes_nothing_and_neither_does_a_second_apply(layergen, project):
    original = snapshot(project, times=True)
    layergen("apply", project, "--dry-run").expect(
        0, f"+++ b/{ROOTFS}", "\n+CONFIG_packagegroup-demo=y\n", "Binary files"
    )
    layergen("apply", project, "--check").expect(1, "would edit")
    assert snapshot(project, times=True) == original

    layergen("apply", project).expect(0)
    applied = snapshot(project, times=True)
    layergen("apply", project).expect(0, "up to date")
    layergen("apply", project, "--check").expect(0)
    layergen("remove", project, "--dry-run").expect(0, "\n-CONFIG_packagegroup-demo=y\n")
    assert snapshot(project, times=True) == applied


def test_the_diff_is_coloured_in_a_terminal(layergen, project, monkeypatch):
    monkeypatch.setattr("click.utils.should_strip_ansi", lambda *_: False)
    layergen("apply", project, "--dry-run").expect(0, "\x1b[32m\x1b[22m+CONFIG_packagegroup-demo=y")


def test_what_leaves_the_manifest_leaves_the_project(layergen, project):
    layergen("apply", project).expect(0)
    manifest()
    layergen("apply", project).expect(0)
    assert not (project / RECIPE).parent.exists()


def test_check_says_when_another_version_is_the_cause(layergen, project):
    layergen("apply", project).expect(0)
    record = json.loads((project / RECORD).read_text())
    write(project / RECORD, json.dumps(record | {"layergen": "0.0.1"}))
    layergen("apply", project, "--check").expect(0)
    manifest()
    layergen("apply", project, "--check").expect(1, "written by layergen 0.0.1")


@pytest.mark.parametrize("first_out", ["one", "two"])
def test_manifests_share_a_project(layergen, first_out):
    project = projects.yocto(amd="2024.2")
    original = snapshot(project)
    for name in ("one", "two"):
        manifest(f"bundles: [ar1335-camera]\ndescription: {name}", name=name, path=f"{name}.yaml")
        layergen("apply", project, "-m", f"{name}.yaml").expect(0)
    [last_out] = {"one", "two"} - {first_out}

    layergen("remove", project, "--name", first_out).expect(0)
    layergen("apply", project, "-m", f"{last_out}.yaml", "--check").expect(0)
    layergen("remove", project, "--name", last_out).expect(0)
    assert snapshot(project) == original


def test_two_manifests_cannot_own_one_file_even_by_force(layergen, project):
    layergen("apply", project).expect(0)
    manifest(OVERLAY, name="other")
    layergen("apply", project, "--force").expect(1, "belongs to the manifest 'demo'")


def test_shared_files_keep_every_other_byte(layergen, project):
    target = write("elsewhere/bsp.conf", b'# caf\xe9 \x0c\r\nA = "1"')
    target.chmod(0o640)
    (project / BSP_CONF).unlink()
    (project / BSP_CONF).symlink_to(target.absolute())
    write(project / ROOTFS, "A=y\r\n# CONFIG_packagegroup-demo is not set\r\nB=y")
    original = snapshot(".")

    layergen("apply", project).expect(0)
    assert (project / BSP_CONF).is_symlink()
    assert snapshot("elsewhere")["bsp.conf"][:2] == (
        b'# caf\xe9 \x0c\r\nA = "1"\r\nrequire conf/layergen/demo.inc\r\n',
        0o640,
    )
    assert (project / ROOTFS).read_bytes() == b"A=y\r\nCONFIG_packagegroup-demo=y\r\nB=y"
    layergen("remove", project).expect(0)
    assert snapshot(".") == original


def test_entries_are_known_again_after_the_vendors_tools_rewrote_the_files(layergen, project):
    layergen("apply", project).expect(0)
    write(project / ROOTFS, "CONFIG_packagegroup-demo=y\nCONFIG_nano=y\n")
    write(project / BSP_CONF, (project / BSP_CONF).read_text() + 'IMAGE_BOOT_FILES:zynqmp = "Image"\n')

    layergen("apply", project, "--check").expect(0)
    layergen("remove", project).expect(0)
    assert (project / ROOTFS).read_text() == "CONFIG_nano=y\n"
    assert (project / BSP_CONF).read_text().endswith('= "1"\nIMAGE_BOOT_FILES:zynqmp = "Image"\n')


def test_an_entry_that_the_user_had_before_stays(layergen, project):
    write(project / DECLARED, "CONFIG_packagegroup-demo\n")
    write(project / ROOTFS, "CONFIG_packagegroup-demo=y\n")
    original = snapshot(project)
    layergen("apply", project).expect(0)
    layergen("remove", project).expect(0)
    assert snapshot(project) == original


def test_switching_the_entry_off_is_drift_and_is_named(layergen, project):
    layergen("apply", project).expect(0)
    write(project / ROOTFS, "\n# CONFIG_packagegroup-demo is not set\n")
    layergen("apply", project, "--check").expect(1, "rootfs_config:2: warning", "layergen.yaml:2")


@pytest.mark.parametrize(
    ("theirs", "after_ours", "ours", "winner"),
    [
        ('X = "theirs"', False, "set: {X: ours}", "ours"),
        ('X:zynqmp = "theirs"', True, "set: {X: ours}", "ours"),
        ('X:forcevariable = "theirs"', True, "set: {X: ours}", "theirs"),
        ('X:forcevariable = "theirs"', False, "set: {X: ours}", "ours"),
        ('X = "theirs"', True, "default: {X: ours}", "theirs"),
        ('X ?= "theirs"', False, "default: {X: ours}", "theirs"),
        ('X ?= "theirs"', True, "default: {X: ours}", "ours"),
        ('X = "theirs"\nX:remove = "ours"', False, "append: {X: ours}", "theirs"),
        ('X = "ours theirs"', False, "remove: {X: theirs}", "ours"),
        ('X = "theirs"', False, "raw: X = 'ours'", "ours"),
        ('X = "theirs"', True, "raw: X = 'ours'", "theirs"),
        ('X:zynqmp = "theirs"', False, "raw: X = 'ours'", "theirs"),
    ],
)
def test_a_clash_of_settings_names_both_places_and_the_real_winner(layergen, project, theirs, after_ours, ours, winner):
    manifest(f"conf:\n  {ours}")
    write(project / BSP_CONF, ("require conf/layergen/demo.inc\n" if after_ours else "\n") + theirs + "\n")

    [warning] = [line for line in layergen("apply", project).expect(0).err.splitlines() if "[overridden]" in line]

    assert bitbake.words(bitbake.read(bitbake.new_data(project / LAYER), project / BSP_CONF), "X") == [winner]
    assert ("the manifest's" if winner == "ours" else "the project's") in warning
    assert "layergen.yaml:6" in warning and "petalinuxbsp.conf:" in warning


def test_settings_that_agree_or_add_up_are_no_clash(layergen, project):
    manifest("conf: {set: {SAME: a, WEAK: b}, append: {LIST: b}}")
    write(project / BSP_CONF, 'SAME = "a"\nWEAK ?= "a"\nLIST = "a"\nLIST:append = " c"\n')
    assert layergen("apply", project).expect(0).err == ""


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        (RECIPE, "does not own this file"),
        (f"{RECIPE}/in-a-folder", "does not own this file"),
        (f"{LAYER}/recipes-layergen", "a folder is needed here"),
        (f"{LAYER}/recipes-apps/by-hand/accel_1.0.bb", "the recipe 'accel' is also made by layergen.yaml:6"),
    ],
)
def test_a_conflict_stops_everything_and_force_keeps_a_copy(layergen, project, path, cause):
    write(project / path, "# mine\n")
    untouched, original = snapshot(project, times=True), snapshot(project)
    layergen("apply", project).expect(1, cause)
    assert snapshot(project, times=True) == untouched

    kept = Path(layergen("apply", project, "--force").expect(0).out.split(" as ")[1].splitlines()[0])
    assert kept.suffix == ".orig" and (kept if kept.is_file() else kept / "in-a-folder").read_text() == "# mine\n"
    layergen("apply", project, "--check").expect(0)
    layergen("remove", project).expect(0, "restored")
    assert snapshot(project) == original


@pytest.mark.parametrize("command", ["apply", "remove"])
def test_a_hand_edit_is_shown_and_never_lost(layergen, project, command):
    layergen("apply", project).expect(0)
    edited = write(project / RECIPE, (project / RECIPE).read_text() + 'MINE = "1"\n').read_text()
    before = snapshot(project)
    layergen(command, project).expect(1, "edited by hand", '\n+MINE = "1"\n' * (command == "apply"))
    assert snapshot(project) == before

    layergen(command, project, "--force").expect(0)
    assert [path.read_text() for path in project.rglob("*.orig")] == [edited]


def test_line_ends_changed_by_git_are_no_edit(layergen, project):
    original = snapshot(project)
    layergen("apply", project).expect(0)
    for name, (content, *_) in snapshot(project).items():
        if name not in original and content and b"\0" not in content:
            write(project / name, content.replace(b"\n", b"\r\n"))
    layergen("apply", project, "--check").expect(0)
    layergen("remove", project).expect(0)
    assert snapshot(project) == original


def test_a_script_that_the_user_cured_of_crlf_is_copied_again(layergen, project):
    write("mine/tool.bb", 'LICENSE = "CLOSED"\n')
    manifest("recipes: mine")
    for content in (b"#!/bin/sh\r\n", b"#!/bin/sh\n"):
        write("mine/files/run", content)
        layergen("apply", project).expect(0)
    assert (project / LAYER / "recipes-layergen/mine/files/run").read_bytes() == b"#!/bin/sh\n"


def test_the_projects_own_camera_firmware_recipe_is_used(layergen, project):
    write(project / LAYER / "recipes-firmware/ap1302/ap1302-ar1335-single-firmware.bb", 'LICENSE = "CLOSED"\n')
    manifest("bundles: [ar1335-camera]")
    layergen("apply", project).expect(0)
    assert len(list(project.rglob("ap1302*.bb"))) == 1


def layers_and_data(build):
    data = bitbake.read(bitbake.new_data(TOPDIR=str(build)), build / "conf/bblayers.conf")
    layers = [Path(os.path.normpath(layer)) for layer in bitbake.words(data, "BBLAYERS")]
    return layers, bitbake.read(bitbake.new_data(*layers, PN="core-image-minimal"), build / "conf/local.conf")


def test_bitbake_sees_the_layer_and_the_fragment_in_a_yocto_build(layergen):
    build = projects.yocto()
    original = snapshot(build)
    manifest(board="generic")
    layergen("apply", build).expect(0)

    layers, data = layers_and_data(build)
    assert layers == [build.parent / "poky/meta", build / "meta-user"]
    assert bitbake.words(data, "IMAGE_INSTALL") == ["packagegroup-demo"]
    manifest("layer: {name: meta-renamed}", board="generic")
    layergen("apply", build).expect(0)
    assert layers_and_data(build)[0][1:] == [build / "meta-renamed"] and not (build / "meta-user").exists()
    layergen("remove", build).expect(0)
    assert snapshot(build) == original


def test_a_layer_dir_is_remembered_and_survives_remove(layergen):
    build = projects.yocto()
    original = snapshot(build)
    manifest(board="generic")
    layergen("apply", build).expect(0)
    layergen("apply", build, "--layer-dir", "layers/meta-user").expect(0)
    assert layers_and_data(build)[0][1:] == [build.parent / "layers/meta-user"]
    layergen("apply", build, "--check").expect(0)

    layergen("remove", build).expect(0)
    assert snapshot(build) == original
    assert Path("layers/meta-user/conf/layergen/demo.inc").is_file()


def test_a_layer_of_the_same_name_is_refused_or_used(layergen):
    build = projects.yocto()
    theirs = write("sources/meta-user/conf/layer.conf", projects.layer_conf("meta-user", "scarthgap")).parents[1]
    listing = write(
        build / "conf/bblayers.conf",
        (build / "conf/bblayers.conf").read_text() + f'BBLAYERS += "{theirs.absolute()}"\n',
    ).read_text()
    manifest(board="generic")
    layergen("apply", build).expect(2, "already has a layer called meta-user", "--layer-dir sources/meta-user")
    layergen("apply", build, "--layer-dir", theirs).expect(0)
    assert (build / "conf/bblayers.conf").read_text() == listing


def test_in_a_kas_build_the_lines_go_through_kas(layergen):
    projects.yocto("unused")
    write("poky/oe-init-build-env", 'mkdir -p "$1"; cd "$1"; export BBPATH="$1"\n').chmod(0o755)
    write(
        "bsp.yml", yaml.dump({"header": {"version": 14}, "repos": {"poky": {"path": "poky", "layers": {"meta": None}}}})
    )
    kas("checkout", "bsp.yml")
    build, conf = Path("build").absolute(), snapshot("build/conf")
    manifest(board="generic")

    layergen("apply", build).expect(0, "kas checkout YOUR-KAS-FILE.yml:build/layergen-demo.kas.yml")
    assert conf.items() <= snapshot("build/conf").items()
    kas("checkout", "bsp.yml:build/layergen-demo.kas.yml")

    layers, data = layers_and_data(build)
    assert layers[-1] == build / "meta-user"
    assert bitbake.words(data, "IMAGE_INSTALL") == ["packagegroup-demo"]
    layergen("apply", build, "--check").expect(0)


@pytest.mark.parametrize(
    ("folder", "code", "cause"),
    [
        (f"{LAYER}/recipes-apps/tool", 2, "both an input of the manifest and a file that layergen writes"),
        (f"{LAYER}/others/tool", 1, "it is an input of the manifest"),
        (LAYER, 2, "a layer that layergen writes to"),
    ],
)
def test_an_input_inside_the_layer_is_never_moved_or_claimed(layergen, project, folder, code, cause):
    write(
        project / LAYER / "conf/layer.conf",
        projects.layer_conf("u", "honister", 'BBFILES += "${LAYERDIR}/others/*/*.bb"'),
    )
    write(project / folder / "tool.bb", 'LICENSE = "CLOSED"\n')
    manifest(f"recipes: project/{folder}")
    before = snapshot(project)
    layergen("apply", project, "--force").expect(code, cause)
    assert snapshot(project) == before


def test_force_takes_nothing_from_outside_the_project(layergen, project):
    theirs = write("team/accel/accel.bb", "# the team's\n")
    (project / LAYER / "recipes-apps").symlink_to(Path("team").absolute())
    layergen("apply", project, "--force").expect(1, "lies outside the project")
    assert theirs.is_file()


def test_a_displaced_file_returns_once_it_is_out_of_the_way(layergen, project):
    mine = write(project / LAYER / "recipes-apps/accel/accel.bb", "# mine\n")
    layergen("apply", project, "--force").expect(0)
    manifest()
    layergen("apply", project).expect(0, "restored")
    assert mine.read_text() == "# mine\n"


def test_a_backup_stays_if_its_place_is_taken(layergen, project):
    write(project / LAYER / "recipes-layergen", "mine")
    layergen("apply", project, "--force").expect(0)
    write(project / LAYER / "recipes-layergen/stray~")
    layergen("remove", project).expect(0, "your file stays at")
    assert [path.read_text() for path in project.rglob("*.orig")] == ["mine"]


def test_a_carried_file_follows_its_input_in_every_way(layergen, project):
    write("mine/tool.bb", 'LICENSE = "CLOSED"\n')
    manifest("recipes: mine")
    original = snapshot(project)

    def follows():
        layergen("apply", project).expect(0)
        assert snapshot(project / LAYER / "recipes-layergen/mine") == snapshot("mine")

    for content, mode in ((b"a\n", 0o644), (b"a\r\n", 0o644), (b"a\n", 0o755), (b"a\n", 0o644)):
        write("mine/files/data", content).chmod(mode)
        follows()
    Path("mine/files/data").unlink()
    write("mine/files/data/deep/inside")
    follows()
    shutil.rmtree("mine/files/data")
    write("mine/files/data", "a file again")
    follows()
    layergen("remove", project).expect(0)
    assert snapshot(project) == original


def test_a_renamed_manifest_is_told_of_its_old_self(layergen, project):
    layergen("generate").expect(0)
    layergen("apply", project).expect(0)
    manifest(OVERLAY, name="renamed")
    layergen("generate").expect(1, "layergen remove meta-user --name demo")
    layergen("remove", "meta-user", "--name", "demo").expect(0)
    layergen("generate").expect(0)
    manifest(name="renamed")
    layergen("apply", project).expect(0, "layergen remove project --name demo")


def test_a_lost_record_is_noticed(layergen, project):
    layergen("apply", project).expect(0)
    (project / RECORD).unlink()
    layergen("apply", project).expect(0, "there is no record of this and 5 other files")


@pytest.mark.parametrize("line", ['IMAGE_INSTALL:remove = "packagegroup-demo"', 'PACKAGE_EXCLUDE = "x accel"'])
def test_a_setting_that_keeps_a_package_out_is_named(layergen, project, line):
    write(project / BSP_CONF, line)
    layergen("apply", project).expect(0, "petalinuxbsp.conf:1: warning: this keeps '", "and layergen.yaml:")


def test_a_layer_has_one_keeper(layergen):
    build = projects.yocto()
    manifest(board="generic")
    layergen("apply", build).expect(0)
    layergen("apply", build, "--layer-dir", "build/meta-user").expect(2, "keeps for itself")
    layergen("generate", "-o", "build/meta-user").expect(2, "keeps for itself")
    layergen("remove", build).expect(0)

    layergen("generate", "-o", "build/meta-user").expect(0)
    manifest("packages: [nano]", board="generic")
    layergen("apply", build).expect(0, "updated")
    layergen("generate", "-o", "build/meta-user", "--check").expect(0)


def test_a_layer_dir_is_reached_from_where_a_linked_build_really_is(layergen):
    real = projects.yocto("disk/big/build")
    Path("build").symlink_to(real)
    manifest(board="generic")
    layergen("apply", "build", "--layer-dir", "meta-mine").expect(0)
    assert layers_and_data(real)[0][-1] == Path("meta-mine").absolute()
    layergen("apply", "build", "--check").expect(0)


def test_a_generated_recipe_never_hides_a_vendors(layergen):
    build = projects.yocto()
    write("poky/meta/recipes-core/packagegroups/packagegroup-base.bb")
    manifest(board="generic", name="base")
    layergen("apply", build).expect(2, "would take the place of poky/meta/recipes-core")
