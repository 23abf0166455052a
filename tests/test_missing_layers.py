"""What layergen says when a package needs another layer, or a bundle does not exist."""

import re
from pathlib import Path

import yaml

from tests.support import projects
from tests.support.cli import manifest, write

REPOSITORY = "https://git.openembedded.org/meta-openembedded"


def line_to_paste(text):
    return re.search(r"add this line to the manifest: (layers: .*)", text)[1]


def test_lint_gives_the_layer_with_its_dependencies_and_branch(layergen):
    manifest("packages: [mosquitto]", board="qemuarm64")
    build = projects.yocto()
    line = line_to_paste(layergen("lint", "--project", build).expect(1).text)
    layers = ["meta-networking", "meta-python", "meta-oe"]
    assert yaml.safe_load(line)["layers"] == {layers[0]: {"git": REPOSITORY, "branch": "scarthgap", "layers": layers}}
    manifest(f"packages: [mosquitto]\n{line}", board="qemuarm64")
    assert "run 'layergen setup --layers" in layergen("lint", "--project", build).text


def test_a_layer_that_is_on_disk_beside_one_of_the_project_is_used(layergen):
    build = projects.yocto()
    for name, collection in (("meta-oe", "openembedded-layer"), ("meta-python", "meta-python")):
        write(f"oe/{name}/conf/layer.conf", projects.layer_conf(collection, "scarthgap"))
    write("oe/meta-python/recipes-a/a/python3-flask_3.0.bb")
    listed = build / "conf/bblayers.conf"
    write(listed, f'{listed.read_text()}BBLAYERS += "{Path("oe/meta-oe").absolute()}"\n')
    manifest("packages: [python3-flask]", board="qemuarm64")
    line = line_to_paste(layergen("lint", "--project", build).expect(1).text)
    assert list(yaml.safe_load(line)["layers"]) == ["meta-python"]
    manifest(f"packages: [python3-flask]\n{line}", board="qemuarm64")
    assert "python3-flask" not in layergen("lint", "--project", build).text


def test_explain_gives_the_line_too(layergen):
    manifest("packages: [v4l-utils]", board="qemuarm64", release="kirkstone")
    for error in ("Nothing RPROVIDES 'v4l-utils'", "Layer 'a' depends on layer 'openembedded-layer', but this layer"):
        line = line_to_paste(layergen("explain", write("a.log", f"ERROR: {error}\n")).expect(1).text)
        assert line == f"layers: {{meta-oe: {{git: {REPOSITORY}, branch: kirkstone, layers: [meta-oe]}}}}"


def test_a_bundle_that_does_not_exist_comes_with_what_does(layergen):
    manifest("flow: edf\nbundles: [vitis-ai]", release="2025.2")
    layergen("generate").expect(2, "packagegroup-vitis-aiml", "exists under PetaLinux 2020.2.2 to", "here are opencv, ")
