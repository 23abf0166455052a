from pathlib import Path

import pytest

from tests.support import bitbake, projects
from tests.support.cli import manifest, write

FOLDER = Path("meta-user/recipes-layergen/a")


def test_well_known_targets_need_no_suffix(layergen):
    manifest("services: {a: {command: a, after: [network-online, dbus, b.mount, sound]}, sound: {command: b}}")
    layergen("generate").expect(0)
    units = "network-online.target dbus.service b.mount sound.service"
    assert f"Wants={units}\nAfter={units}\n" in (FOLDER / "files/a.service").read_text()


@pytest.mark.parametrize("word", [">/var/log/x", "2>&1", "</dev/null", ">>log", "&>log", "|", "&&"])
def test_shell_operators_are_refused(layergen, word):
    manifest(f"services: {{a: {{command: 'a {word}'}}}}")
    layergen("generate").expect(2, "layergen.yaml:5: error: ", f"'{word}' would be an argument")


@pytest.mark.parametrize(
    ("command", "warns"),
    [
        ("a --port $PORT", True),
        ("a -c ${PORT}", True),
        ("a $PORTS --to=a>b", False),
        ("sh -c 'a --port $PORT >log 2>&1'", False),
        ("/bin/bash -ec '>log a $PORT'", False),
    ],
)
def test_a_variable_that_nothing_would_expand(layergen, command, warns):
    manifest(f"services:\n  a:\n    command: {command}\n    environment: {{PORT: 80}}")
    said = layergen("generate").expect(0).text
    assert ("layergen.yaml:7: warning: no shell reads the command, so $PORT" in said) == warns


def test_the_users_group_may_exist_already(layergen):
    manifest("services: {a: {command: a, user: video}}", board="generic")
    layergen("generate").expect(0)
    recipe = bitbake.recipe(FOLDER / "a_1.0.bb", BP="a-1.0")
    assert recipe.getVar("GROUPADD_PARAM:a") == "--system video"
    assert recipe.getVar("USERADD_PARAM:a") == "--system --no-create-home -g video video"


def test_a_service_never_takes_the_place_of_a_projects_recipe(layergen):
    write("poky/meta/recipes-core/dropbear/dropbear_2020.81.bb")
    manifest("services: {dropbear: {command: dropbear}}", board="generic")
    layergen("apply", projects.yocto()).expect(2, "would take the place of", "dropbear_2020.81.bb")
