"""`lint --style` and .oelint.cfg."""

import pytest

from tests.support import projects
from tests.support.cli import snapshot, write, write_tree

SETTINGS = """\
[oelint]
fix = True
output = findings.txt
outputformat = junit
rulefile = rules.json
suppress =
    oelint.vars.spacesassignment
    oelint.vars.homepageprefix
"""


@pytest.fixture
def layer():
    recipe = 'LICENSE = "CLOSED"\nSUMMARY="a"\nHOMEPAGE = "x"\n'
    return write_tree("layer", {"conf/layer.conf": projects.layer_conf("a", "scarthgap"), "recipes-a/a/a.bb": recipe})


@pytest.mark.parametrize("directory", [".", "layer"])
def test_the_rules_are_those_of_the_configuration_and_nothing_is_written(layergen, layer, directory):
    rules = '{"oelint.vars.spacesassignment": "", "oelint.var.mandatoryvar": "info"}'
    write_tree(directory, {".oelint.cfg": SETTINGS, "rules.json": rules})
    before = snapshot(".")
    found = [line for line in layergen("lint", layer, "--style").expect(0).out.splitlines() if "[oelint." in line]
    assert found and all(": note: " in line and "[oelint.var.mandatoryvar" in line for line in found)
    assert snapshot(".") == before


def test_a_broken_configuration_is_named(layergen, layer):
    write(".oelint.cfg", "suppress = a\n")
    layergen("lint", layer, "--style").expect(2, ".oelint.cfg is not valid")
