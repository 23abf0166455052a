"""`report`, `run` and `test` notice an image that is not the manifest's. BitBake and QEMU are stand-ins here."""

import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

import layergen as api
from tests.support import projects
from tests.support.cli import manifest, write
from tests.support.tools import script

BODY = "files: {/etc/note: note, /opt/data: data}\n"
IMAGE = Path("build/deploy/core-image-minimal-m.rootfs.wic")


@pytest.fixture
def project(host):
    host.install(host.bin, "bitbake", "wic")
    write("note", "one")
    write("data/first")
    manifest(BODY, board="generic")
    return projects.yocto()


def target(**choices):
    return api.load("layergen.yaml", project="build", **choices)


def build(command=api.build):
    """The stand-in's image holds nothing, so the inspection's errors are waived."""
    return command(target(), ignore=["not-in-image"])


def stale(**choices):
    return " ".join(each for each in api.report(target(**choices)).unchecked if "the current manifest" in each)


def test_each_kind_of_change_is_noticed_until_it_is_undone(project):
    build()
    assert not stale()
    before = Path("note").stat()
    write("note", "two")
    os.utime("note", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "note has changed since the image was built" in stale()
    write("note", "one")
    write("data/second")
    assert "added or removed" in stale()
    Path("data/second").unlink()
    manifest(BODY + "image: {production: true}", board="generic")
    assert "the manifest has changed" in stale()
    manifest(BODY + "# A comment\ntests: {new: 'true'}", board="generic")
    assert not stale()
    write(IMAGE, "built again, by hand")
    assert "has changed since 'layergen build' inspected it" in stale()


def test_the_result_of_an_older_layergen_opens_and_is_out_of_date(project):
    build()
    (project / "layergen-demo.fingerprint").unlink()
    result = project / "layergen-demo.json"
    write(result, result.read_text().replace("{", '{"layer_digest": "0123",', 1))
    assert "no readable record" in stale()


def test_test_refuses_and_the_others_warn(layergen, host, project):
    write(project / "conf/local.conf", 'MACHINE = "qemuarm64"\n')
    write(IMAGE.with_suffix(".qemuboot.conf"), "[config_bsp]\n")
    build()
    write("note", "two")
    warning = "warning: note has changed since the image was built [stale-image]"
    layergen("report", project).expect(0, warning)
    layergen("run", project, "--dry-run").expect(0, warning)
    layergen("test", project, "--junit", write("junit.xml", "old")).expect(1, "error: note has changed")
    assert ElementTree.parse("junit.xml").getroot().get("errors") == "1"


def test_an_edit_during_the_build_is_not_taken_as_built(host, project):
    tool = (host.bin / "bitbake").rename(host.bin / "stand-in")
    script(host.bin / "bitbake", f'echo two > "{Path("note").absolute()}"; exec "{tool}" "$@"')
    build()
    assert "note has changed" in stale()


def test_package_keeps_a_stale_rootfs_stale(project):
    build()
    build(api.package)
    assert not stale()
    write("note", "two")
    api.apply(target())
    assert [each.rule for each in build(api.package).findings if each.severity == "warning"] == ["stale-image"]
    assert "note has changed" in stale()


def test_package_after_a_build_by_hand(project):
    def build_by_hand(time):
        subprocess.run(["bitbake", "core-image-minimal"], cwd=project, check=True)
        os.utime(IMAGE.with_suffix(".manifest"), (time, time))

    api.apply(target())
    applied = (project / "conf/.layergen/demo.json").stat().st_mtime
    build_by_hand(applied - 60)
    build(api.package)
    assert "a rootfs that is older than the manifest" in stale()
    build_by_hand(applied + 60)
    build(api.package)
    assert not stale()


def test_a_variant_is_stale_after_a_change_to_the_base(project):
    body = "variants: {lab: {}}\nconf: {set: {LEVEL: %s}}"
    manifest(body % "a", board="generic")
    build()
    assert not stale(variant=["lab"])
    manifest(body % "b", board="generic")
    assert "the manifest has changed" in stale(variant=["lab"])


def test_digests_are_private_and_unchanged_files_are_not_read(project, monkeypatch):
    build()
    assert (project / "layergen-demo.fingerprint").stat().st_mode & 0o077 == 0
    monkeypatch.setattr("layergen.image.freshness.digests", pytest.fail)
    assert not stale()


@pytest.mark.parametrize("name", ["conf/local.conf", "conf/site.conf", "../meta-other/recipes-a/a/files/a.patch"])
def test_a_change_to_the_project_is_noticed_until_it_is_undone(project, name):
    write("meta-other/conf/layer.conf")
    write("meta-other/recipes-a/a/files/a.patch", "one\n")
    listing = project / "conf/bblayers.conf"
    write(listing, f'{listing.read_text()}\nBBLAYERS += "{Path("meta-other").absolute()}"\n')
    build()
    path = project / name
    before = path.read_text() if path.exists() else None
    write(path, f'{before or ""}A = "1"\n')
    assert f"{'meta-other' if 'other' in name else name} has changed since the image was built" in stale()
    build(api.package)
    assert stale()
    path.unlink() if before is None else write(path, before)
    write("meta-other/results.xml")
    api.apply(target())
    assert not stale()
    write(path, f'{before or ""}A = "1"\n')
    build()
    assert not stale()


def test_an_edit_of_local_conf_during_the_build_is_not_taken_as_built(host, project):
    tool, conf = (host.bin / "bitbake").rename(host.bin / "stand-in"), (project / "conf/local.conf").absolute()
    script(host.bin / "bitbake", f'[ "$*" != core-image-minimal ] || echo \'A = "1"\' >> "{conf}"; exec "{tool}" "$@"')
    build()
    assert "local.conf has changed" in stale()


def test_a_project_that_was_moved_is_not_stale(project):
    build()
    subprocess.run("cp -a build copy && mv build old", shell=True, check=True)
    path = Path("copy/layergen-demo.json")
    path.write_text(path.read_text().replace(f"{Path('build').absolute()}/", f"{Path('copy').absolute()}/"))
    assert "the current manifest" not in " ".join(api.report(api.load("layergen.yaml", project="copy")).unchecked)


def test_petalinuxs_configuration_counts_but_not_what_its_tools_rewrite(host):
    host.install_petalinux("2022.2")
    manifest()
    root = projects.petalinux().rename("build")
    build()
    config, conf = root / "project-spec/configs/config", root / "project-spec/meta-user/conf/petalinuxbsp.conf"
    write(config, "\n".join(["# Generated", *reversed(config.read_text().splitlines()), ""]))
    write(conf, f'{conf.read_text()}\nIMAGE_BOOT_FILES:zynqmp = "Image"\n')
    assert not stale()
    write(config, f'{config.read_text()}CONFIG_SUBSYSTEM_USER_CMDLINE="quiet"\n')
    assert "configs/config has changed" in stale()
    build()
    assert not stale()
    write(root / "project-spec/hw-description/system.xsa", "another design")
    assert "hw-description has changed" in stale()
