"""What BitBake's file checksums miss must show in a text that it does hash. tests/vendor/test_signatures.py asks it."""

from pathlib import Path

from tests.support.cli import manifest, write


def generated(layergen, path):
    layergen("generate").expect(0)
    return Path("meta-user", path).read_text()


def test_an_execute_bit_in_an_app_changes_its_recipe(layergen):
    helper, recipe = write("tree/opt/tool/helper", "text\n"), "recipes-layergen/tool/tool_1.0.bb"
    manifest("apps: {tool: {source: tree, build: none}}", board="generic")
    before = generated(layergen, recipe)
    helper.chmod(0o755)
    assert generated(layergen, recipe) != before


def test_an_included_kickstart_file_changes_the_main_one(layergen):
    write("a.wks", "include b.inc\n")
    write("b.inc", "include c.inc\n")
    write("c.inc", "part / --size 1\n")
    manifest("image: {wic: {wks: a.wks}}", board="generic")
    before = generated(layergen, "wic/demo.wks")
    write("c.inc", "part / --size 2\n")
    assert generated(layergen, "wic/demo.wks") != before
