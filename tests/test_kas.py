"""With real kas, and BitBake's parser on what kas writes."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import bitbake, projects
from tests.support.cli import manifest, write
from tests.support.mirrors import EXTRA, commit
from tests.support.tools import kas


def git(*arguments):
    subprocess.run(["git", "-c", "protocol.file.allow=always", *arguments], check=True, capture_output=True)


def kas_file(path="bsp.yml", repos=None, **more):
    if not Path("poky").exists():
        projects.yocto("unused")
        write("poky/oe-init-build-env", 'mkdir -p "$1"; cd "$1"; export BBPATH="$1"\n').chmod(0o755)
    poky = {"path": str(Path("poky").absolute()), "layers": {"meta": None}}
    return write(path, yaml.dump({"header": {"version": 14}, "repos": {"poky": poky, **(repos or {})}, **more}))


def configured():
    build = Path("build").absolute()
    listed = bitbake.read(bitbake.new_data(TOPDIR=str(build)), build / "conf/bblayers.conf")
    layers = [Path(os.path.normpath(layer)) for layer in bitbake.words(listed, "BBLAYERS")]
    return layers, bitbake.read(bitbake.new_data(*layers), build / "conf/local.conf")


@pytest.mark.parametrize("repos", [None, {"ours": {"layers": {"meta-user": None}}}, {"ours": {"path": "meta-user"}}])
def test_the_export_lists_the_layer_once_and_leaves_the_machine_to_kas(layergen, repos):
    git("init")
    kas_file(repos=repos, machine="genio-700-evk-custom")
    manifest(board="genio-700", release="scarthgap")
    layergen("generate").expect(0)
    layergen("export", "kas").expect(0)
    kas("checkout", "bsp.yml:kas/demo.yml")
    layers, data = configured()
    assert layers.count(Path("meta-user").absolute()) == 1
    assert data.getVar("MACHINE") == "genio-700-evk-custom"


def test_the_export_from_a_submodule(layergen):
    manifest(board="generic", path="origin/layergen.yaml")
    for command in (["init"], ["add", "."], ["commit", "-m", "Ours"]):
        git("-C", "origin", *command)
    git("init")
    git("submodule", "add", "./origin", "product")
    kas_file()
    for command in (["generate"], ["export", "kas"]):
        layergen(*command, "-m", "product").expect(0)
    kas("checkout", "bsp.yml:product/kas/demo.yml")
    assert Path("product/meta-user").absolute() in configured()[0]


def test_the_printed_command_works_with_the_build_outside_the_repository(layergen):
    kas_file("product/bsp.yml")
    git("init", "product")
    kas("checkout", "product/bsp.yml")
    manifest(board="generic", path="product/layergen.yaml")
    command = re.search(r"fix: run: (.*)", layergen("apply", "build", "-m", "product").expect(0).err)[1]
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    subprocess.run(command.replace("YOUR-KAS-FILE", "product/bsp"), shell=True, check=True, env=os.environ | path)
    assert Path("product/meta-user").absolute() in configured()[0]


@pytest.mark.parametrize("keeps", ["tag", "lines"])
def test_an_added_line_does_not_hide_kas(layergen, keeps):
    kas("checkout", kas_file())
    conf = Path("build/conf/bblayers.conf")
    write(conf, conf.read_text().replace("BBFILES ??=", "#" if keeps == "tag" else "BBFILES ??=") + 'A = "1"\n')
    if keeps == "lines":
        Path("build/CACHEDIR.TAG").unlink()
    manifest(board="generic")
    layergen("apply", "build").expect(0, "kas overwrites")


@pytest.mark.parametrize(
    ("key", "winner", "value"), [("base", "the manifest's", "ours"), ("site", "the project's", "x")]
)
def test_the_setting_that_wins_is_the_one_that_kas_writes_last(layergen, key, winner, value):
    kas("checkout", kas_file(local_conf_header={key: 'PREFERRED_PROVIDER_a = "x"'}))
    manifest("conf: {providers: {a: ours}}", board="generic")
    layergen("apply", "build").expect(0, f"warning: {winner} PREFERRED_PROVIDER_a")
    kas("checkout", "bsp.yml:meta-user/layergen-demo.kas.yml")
    assert configured()[1].getVar("PREFERRED_PROVIDER_a") == value


@pytest.mark.parametrize("path", ["${TOPDIR}/../work/poky/meta", "${TOPDIR}/../../repo/poky/meta", "/work/poky/meta"])
def test_the_paths_of_kas_container_are_followed_on_the_host(layergen, path):
    kas("checkout", kas_file())
    conf = Path("build/conf/bblayers.conf")
    write(conf, conf.read_text().replace("${TOPDIR}/../poky/meta", path))
    assert "names-unchecked" not in layergen("lint", "build").expect(0, "0 errors").text
    write(conf, conf.read_text().replace(path, f"{path} ${{TOPDIR}}/../repo/elsewhere"))
    layergen("lint", "build").expect(0, "0 errors", "names-unchecked")


def test_machine_and_distro_yield_to_bitbakes_fragments(layergen):
    build = projects.yocto(series="whinlatter", machine="")
    write(build / "conf/toolcfg.conf", 'OE_FRAGMENTS += "machine/qemuarm64 distro/poky"\n')
    manifest("conf: {set: {DISTRO: poky, MACHINE: qemuarm64}}", board="generic")
    layergen("apply", build).expect(0)
    assert not re.search("DISTRO|MACHINE", (build / "meta-user/conf/layergen/demo.inc").read_text())
    manifest("conf: {set: {DISTRO: ours}}", board="generic")
    layergen("apply", build).expect(2, "enable-fragment distro/ours")


def test_a_fresh_clone_builds_with_kas_alone(layergen, monkeypatch):
    extra = Path("extra").absolute()
    commit(extra, EXTRA)
    kas_file("product/bsp.yml")
    monkeypatch.chdir("product")
    commit(".", {".gitignore": "build\n"})
    kas("checkout", "bsp.yml")
    manifest(f"layers: {{extra: {{git: {extra}, branch: scarthgap}}}}", board="generic")
    layergen("setup", "--layers", "build").expect(0, "list it under 'header: includes'")
    config = yaml.safe_load(Path("bsp.yml").read_text())
    config["header"]["includes"] = ["meta-user/layergen-demo.kas.yml"]
    commit(".", {"bsp.yml": yaml.dump(config)})

    git("clone", ".", "../fresh")
    monkeypatch.chdir("../fresh")
    kas("checkout", "bsp.yml")

    layers, data = configured()
    assert [layer.name for layer in layers if (layer / "conf/layer.conf").exists()] == ["meta-user", "meta", "extra"]
    data.setVar("OVERRIDES", "pn-core-image-minimal")
    assert bitbake.words(data, "IMAGE_INSTALL") == ["packagegroup-demo"]
    layergen("apply", "build", "--check").expect(0)
    layergen("remove", "build").expect(0, "Run kas again")
    assert not Path("meta-user").exists()
