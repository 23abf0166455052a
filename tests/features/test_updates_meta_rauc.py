"""`updates` brings meta-rauc into the build exactly once."""

from pathlib import Path

import pytest
import yaml

import layergen as api
from layergen.catalog.known_layers import layer_of_collection
from layergen.features.updates import meta_rauc
from tests.support import projects
from tests.support.cli import manifest, write, write_tree
from tests.support.mirrors import commit, layer, make_mirror

UPDATES = "updates: {version: 1.4.0}\n"
QEMU = {"board": "qemuarm64", "release": "scarthgap"}
KNOWN = layer_of_collection("rauc")
META_RAUC = {**layer("", "rauc"), "classes/bundle.bbclass": ""}


def layers(body=UPDATES, project=None, **keys):
    return api.load(manifest(body, **keys), project=project).manifest.layers


@pytest.mark.parametrize("body", [UPDATES, "variants: {plain: {}, field: {updates: {version: 1.4.0}}}"])
def test_the_commit_is_that_of_the_series(body):
    entry = layers(body, board="qemuarm64", release="kirkstone")["meta-rauc"]
    assert (entry.git, entry.branch, entry.rev) == (KNOWN.git, "kirkstone", KNOWN.commits["kirkstone"])


@pytest.mark.parametrize(
    ("flow", "release", "expected"),
    [
        ("edf", "2025.1", ["meta-rauc"]),
        ("edf", "2025.2", []),
        ("edf", "2026.1", ["meta-rauc"]),
        ("petalinux", "2024.2", []),
    ],
)
def test_some_of_amds_releases_have_their_own(flow, release, expected):
    assert list(layers(f"{UPDATES}flow: {flow}", board="zcu104", release=release)) == expected


def test_a_petalinux_release_that_drops_it_gets_the_catalogs():
    write("catalog/amd.yaml", "- {name: 2031.1, petalinux_layers: []}\n")
    assert list(layers(f"{UPDATES}flow: petalinux\ncatalog: catalog", board="zcu104", release="2031.1")) == [
        "meta-rauc"
    ]


@pytest.mark.parametrize("entry", ["ours", "{git: 'https://example.com/forks/meta-rauc.git', branch: next}"])
def test_the_manifest_may_supply_it_under_any_name(entry):
    write_tree(Path("ours"), META_RAUC)
    assert list(layers(f"{UPDATES}layers: {{updater: {entry}}}", **QEMU)) == ["updater"]


def test_the_project_may_supply_it_even_from_the_place_of_the_clone():
    project = projects.yocto(machine='MACHINE = "qemuarm64"')
    own = write_tree(Path("sources/meta-rauc").absolute(), META_RAUC)
    with (project / "conf/bblayers.conf").open("a") as file:
        file.write(f'BBLAYERS += "{own}"\n')
    assert not layers(project=project, **QEMU)


def test_a_configured_petalinux_project_without_it_gets_a_user_layer_and_keeps_it():
    project = projects.petalinux(release="2024.2")
    projects.yocto(project / "build")
    assert list(layers(project=project)) == ["meta-rauc"]
    write_tree(project / "sources/meta-rauc", META_RAUC)
    config = project / projects.CONFIG
    config.write_text(config.read_text().replace('LAYER_0=""', 'LAYER_0="${PROOT}/sources/meta-rauc"'))
    (project / "build/conf/bblayers.conf").unlink()
    assert list(layers(project=project)) == ["meta-rauc"]


def test_a_project_that_lacks_it_gets_one_error_whose_command_fixes_it(layergen, host, monkeypatch):
    monkeypatch.setitem(KNOWN.commits, "scarthgap", commit(make_mirror(host) / "rauc/meta-rauc", META_RAUC))
    project = projects.yocto(machine='MACHINE = "qemuarm64"')
    text = manifest(UPDATES, **QEMU).read_text()
    refused = layergen("apply", project).expect(2, "needs the layer 'meta-rauc'", "layergen setup --layers build")
    assert refused.text.count("error:") == 2  # The finding, and the line that rejects the manifest.

    layergen("setup", "--layers", project).expect(0)

    assert (project / "conf/bblayers.conf").read_text().count("sources/meta-rauc") == 1
    layergen("apply", "--check", project).expect(0)
    layergen("pin", "--update").expect(0)
    assert Path("layergen.yaml").read_text() == text


def test_the_kas_export_has_it_unless_a_kas_file_of_the_users_does(layergen):
    def exported():
        layergen("export", "kas").expect(0)
        return yaml.safe_load(Path("kas/demo.yml").read_text())["repos"].get("meta-rauc")

    manifest(UPDATES, **QEMU)
    pinned = {"url": KNOWN.git, "branch": "scarthgap", "commit": KNOWN.commits["scarthgap"], "layers": {".": None}}
    assert exported() == exported() == pinned
    write("bsp.yml", "header: {version: 14}\nrepos: {updater: {url: 'https://example.com/meta-rauc.git'}}\n")
    assert exported() is None


def test_a_series_that_is_newer_than_the_catalog_needs_an_entry():
    [finding] = meta_rauc.validate(api.load(manifest(UPDATES, board="qemuarm64", release="blacksail")))
    assert "layers: {meta-rauc: {git: " in finding.hint


IN_A_VARIANT = "variants: {field: {updates: {version: 1}}}"


@pytest.mark.parametrize(
    ("first", "second", "is_refused"),
    [
        ("updates: {version: 1}", "updates: {version: 1}", True),
        ("updates: {version: 1}", IN_A_VARIANT, True),
        (IN_A_VARIANT, "updates: {version: 1}", True),
        (IN_A_VARIANT, IN_A_VARIANT, False),
    ],
)
def test_one_configuration_has_the_updates_of_only_one_manifest(layergen, first, second, is_refused):
    project = projects.yocto(machine='MACHINE = "qemuarm64"')
    write("meta-rauc/conf/layer.conf", projects.layer_conf("rauc", "scarthgap"))
    write(project / "conf/bblayers.conf", 'BBLAYERS = "${TOPDIR}/../poky/meta ${TOPDIR}/../meta-rauc"\n')
    manifest(f"image: {{base: core-image-minimal}}\n{first}", name="one", board="qemuarm64")
    layergen("apply", project).expect(0)
    manifest(f"image: {{base: core-image-base}}\n{second}", name="two", board="qemuarm64")
    if is_refused:
        assert "--ignore" not in layergen("apply", project).expect(2, "'one' also has updates", "image.base").text
        layergen("remove", project, "--name", "one").expect(0)
        layergen("apply", project).expect(0)
    else:
        layergen("apply", project, "--ignore", "other-manifest").expect(0)
