"""`bitbake-setup update` makes conf/ anew from the setup's JSON configuration."""

import json
import shutil
from pathlib import Path

import pytest

from layergen.project.bitbake_setup import with_entry, without_entry
from tests.support import bitbake, projects
from tests.support.cli import manifest, write

CONFIG = """{
\t"bitbake-setup": {"configurations": [{
\t\t"name": "acme-", "bb-layers": ["poky/meta"],
\t\t"configurations": [
\t\t\t{"name": "other"},
\t\t\t{
\t\t\t\t"name": "cam",
\t\t\t\t"oe-fragments": ["core/yocto/x"]
\t\t\t}
\t\t]
\t}]}
}
"""


def make_setup(kind="local"):
    noted = {
        "type": kind,
        "path": str(write("acme.conf.json", CONFIG).absolute()),
        "bitbake-config": {"name": "acme-cam"},
    }
    write("top/config/config-upstream.json", json.dumps(noted))
    manifest(board="generic")
    return projects.yocto("top/build", series="wrynose", machine="qemuarm64", style="bitbake-setup")


def update(build):
    """As bitbake-setup does it."""
    chosen = json.loads(Path("acme.conf.json").read_text())["bitbake-setup"]["configurations"][0]["configurations"][1]
    shutil.rmtree(build / "conf")
    projects.yocto(build, series="wrynose", machine="qemuarm64", style="bitbake-setup")
    layers = " ".join(str(Path(each).absolute()) for each in chosen.get("bb-layers-file-relative", ()))
    for name, line in (
        ("bblayers", f'BBLAYERS += "{layers}"'),
        ("toolcfg", f'OE_FRAGMENTS += "{" ".join(chosen["oe-fragments"])}"'),
    ):
        with (build / f"conf/{name}.conf").open("a") as conf:
            conf.write(f"{line}\n")
    return chosen


def test_the_layer_and_its_fragment_survive_an_update(layergen):
    build = make_setup()
    layergen("apply", build).expect(0)
    assert "require conf/layergen/demo.inc" in (build / "conf/local.conf").read_text()

    chosen = update(build)

    assert chosen["bb-layers-file-relative"] == ["meta-user"]
    assert chosen["oe-fragments"] == ["core/yocto/x", "meta-user/layergen/demo"]
    data = bitbake.read(bitbake.new_data(Path("meta-user").absolute()), "meta-user/conf/fragments/layergen/demo.conf")
    data.setVar("OVERRIDES", "pn-core-image-minimal")
    assert bitbake.words(data, "IMAGE_INSTALL") == ["packagegroup-demo"] and data.getVar("BB_CONF_FRAGMENT_SUMMARY")
    layergen("apply", build, "--check").expect(0)
    layergen("remove", build).expect(0, "bitbake-setup update")
    assert Path("acme.conf.json").read_text() == CONFIG and not Path("meta-user").exists()


def test_with_a_configuration_of_the_registry_apply_restores_the_lines(layergen):
    build = make_setup("registry")
    layergen("apply", build).expect(0, "[bitbake-setup]")
    update(build)
    layergen("apply", build).expect(0)
    assert "meta-user" in (build / "conf/bblayers.conf").read_text() and Path("acme.conf.json").read_text() == CONFIG


@pytest.mark.parametrize(
    "keys", ['"name": "a"', '"k": ["x"], "name": "a"', '\r\n  "name": "a",\r\n  "z": {"k": []}\r\n']
)
def test_an_entry_comes_and_goes_without_a_trace(keys):
    text = f'{{"bitbake-setup": {{"configurations": [{{{keys}}}]}}}}'
    edited = with_entry(text, "a", "k", 'new "one"')
    assert json.loads(edited)["bitbake-setup"]["configurations"][0]["k"][-1] == 'new "one"'
    assert with_entry(edited, "a", "k", 'new "one"') == edited
    assert without_entry(edited, "a", "k", 'new "one"') == text
