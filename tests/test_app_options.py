import pytest

from tests.support import bitbake
from tests.support.cli import manifest, write


def app_with(options):
    write("app/CMakeLists.txt", "project(a)\ninstall(TARGETS a)\n")
    manifest(f"apps: {{a: {{source: app, options: {options}}}}}", board="generic")


@pytest.mark.parametrize("value", ["[a, b]", "{a: b}", ""])
def test_an_option_has_a_single_value(layergen, value):
    app_with(f"{{L: {value} }}")
    layergen("generate").expect(2, "layergen.yaml:5: error: ", "'L' must have a single value")


def test_scalars_are_passed_as_typed(layergen):
    app_with("{A: ON, B: 1.10, E: ''}")
    layergen("generate").expect(0)
    recipe = bitbake.recipe("meta-user/recipes-layergen/a/a_1.0.bb", BP="a-1.0")
    assert bitbake.words(recipe, "EXTRA_OECMAKE") == ["-DA=ON", "-DB=1.10", "-DE="]
