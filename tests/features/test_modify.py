"""`modify`: the bbappends as BitBake reads them, and each check passing and failing."""

import json
import os
import subprocess
from pathlib import Path

import pytest

import layergen
from layergen.boot.image_under_test import ImageUnderTest
from layergen.features.modify import boot_checks
from layergen.layer import render
from tests.support import bitbake, projects
from tests.support.cli import manifest, write, write_tree
from tests.support.effects import assert_marked, inspect_marked, lint_marked, refusal
from tests.support.images import Link, elf
from tests.support.resolving import verified
from tests.support.tools import script

PATCH = "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n+b\n"
OPTIONS = 'PACKAGECONFIG ??= "a b"\nPACKAGECONFIG[a] = ""\nPACKAGECONFIG[b] = ""\nPACKAGECONFIG[extra] = ""\n'
MERGES = 'addtask patch\ndo_configure() {\n    merge_config.sh ${@d.getVar("SRC_URI")}\n}\n'
RECIPES = {
    "box_1.0.bb": f'PACKAGES += "box-tools"\nPROVIDES = "crate"\nrequire options.inc\n{MERGES}',
    "options.inc": OPTIONS,
    "plain.bb": 'CONFFILES = "/etc/plain.cfg"\n',  # Only a task can merge a fragment.
    "plain2_1.0.bb": "",
    "early_1.0.bb": OPTIONS + "inherit ${@bb.utils.contains('PACKAGECONFIG', 'extra', 'packagegroup', '', d)}\n",
}


@pytest.fixture
def build():
    write("a.patch", PATCH)
    write_tree("poky/meta/recipes-core/all", RECIPES)
    return projects.yocto(machine='MACHINE = "qemuarm64"')


def test_the_project_decides_names_and_options(build):
    body = """
    modify:
      boxx: {patches: a.patch}  # error(did you mean 'box')
      box-tools: {patches: a.patch}  # error(its recipe, 'box')
      crate: {patches: a.patch}  # error(provides it in this build: box)
      box-native: {patches: a.patch}  # error(host)
      plain:
        config: {A: y}  # error(does not merge)
        packageconfig: {add: a}  # error(no options at all)
      early: {packageconfig: {add: [a, extra]}}  # error(PACKAGECONFIG:pn-early)
      box:
        config: {A: y}
        packageconfig:
          add:
            - extra
            - mine
            - extre  # error(did you mean 'extra')
          remove: [c]  # error('c')
    recipes: [own]
    """
    lint_marked(body, {"own/box/box_%.bbappend": 'PACKAGECONFIG[mine] = ""\n'}, project=build)


@pytest.mark.parametrize("entry", ["a_1.0: {}", "a: {packageconfig: {add: x, remove: x}}", "a: {packageconfig: [x]}"])
def test_bad_values_are_refused(entry):
    assert [finding.location.line for finding in refusal(f"modify: {{{entry}}}")] == [5]


def bbappends(body, project=None):
    layer = render(layergen.load(manifest(body, board="qemuarm64"), project=project))
    return {path: file.content for path, file in layer.files.items() if path.endswith(".bbappend")}


def test_the_name_of_the_bbappend_matches_the_recipes_file(build):
    body = "modify: {box: {patches: a.patch}, plain: {patches: a.patch}, plain2: {}}"
    assert [Path(path).name for path in bbappends(body, build)] == ["box_%.bbappend", "plain.bbappend"]
    assert [Path(path).name for path in bbappends(body)] == ["box%.bbappend", "plain%.bbappend"]


def test_a_variant_gets_its_own_bbappend():
    body = "modify: {box: {packageconfig: {remove: a}}}\n"
    body += "variants: {lab: {modify: {box: {packageconfig: {add: a, remove: []}}}}}"
    base, variant = bbappends(body).values()
    assert ("PACKAGECONFIG:remove" in base, "PACKAGECONFIG:append" in base) == (True, False)
    assert ("PACKAGECONFIG:remove" in variant, "PACKAGECONFIG:append" in variant) == (False, True)


@pytest.mark.parametrize(
    ("recipe", "overrides", "options"),
    [("box", ":layergen-demo", ["b", "extra"]), ("box-native", ":layergen-demo", ["a", "b"]), ("box", "", ["a", "b"])],
)
def test_defaults_stay_and_only_the_targets_recipe_changes(recipe, overrides, options):
    [text] = bbappends("modify: {box: {packageconfig: {add: extra, remove: a}}}").values()
    write("classes/layergen-demo-record.bbclass")
    data = bitbake.new_data(Path.cwd(), OVERRIDES="pn-${PN}" + overrides)
    assert bitbake.words(bitbake.recipe(write(f"{recipe}_1.bb", OPTIONS + text), data), "PACKAGECONFIG") == options


def test_bitbakes_result_is_checked():
    body = """
    image: {base: vendor-image}
    packages: [box]
    modify:
      box:
        config: {A: y}
        patches: [a.patch]
        packageconfig:
          add:
            - extra
            - b  # error(distro.conf:1 removes it)
            - c  # error(no PACKAGECONFIG option)
          remove: a
      plain:
        config: {A: y}  # error(does not merge)
        patches: [a.patch]  # error(do_patch)
      early: {config: {A: y}}  # error(does not fetch)
      plain2: {config: {A: y}}  # error(BBMASK)
      box-tools: {config: {A: y}}  # error('box')
      crate: {config: {A: y}}  # error('box')
      absent: {config: {A: y}}  # error(not built)
    """
    write("a.patch", PATCH)
    manifest(body, board="qemuarm64", release="scarthgap")
    distro = 'PACKAGECONFIG:remove = "b"\nSRC_URI:remove = "file://demo-early.cfg"\n'
    verification = verified(RECIPES, distro=distro, masked="plain2")
    assert_marked(verification.findings)
    assert "3 modified recipes" in verification.checked
    assert [each for each in verification.unchecked if "that box " in each] == []
    assert any("that plain is in the image" in each for each in verification.unchecked)


def pkgdata(recipe, files, **record):
    write(f"pkgdata/{recipe}", f"PACKAGES: {recipe}\n")
    write(f"pkgdata/runtime/{recipe}", f"FILES_INFO: {json.dumps(dict.fromkeys(files, 1))}\n")
    if record:
        defaults = {"packageconfig": [], "patches": [], "config": "", "deploys": False}
        write(f"pkgdata/layergen/{recipe}.json", json.dumps(defaults | record))


def test_the_image_and_the_running_system_are_checked():
    body = """
    modify:
      busybox:
        config:
          TFTP: y
          CONFIG_TFTPD: y  # error(CONFIG_TFTPD is n)
          HTTPDD: y  # error(has HTTPD)
          HTTPD: y  # error(no /bin/httpd)
          REV: n
          TYPO: n  # warning(changes nothing)
        packageconfig:
          add:
            - a
            - b  # error(without the option)
          remove: c  # error(with the option)
        patches:
          - a.patch
          - b.patch  # error(without this patch)
      stale: {patches: a.patch}  # error(without its bbappend)
      unused: {packageconfig: {add: a}}  # error(none of its packages)
      headers: {packageconfig: {add: a}}  # warning(none of its packages)
      loader: {config: {A: y}}
    """
    config = "CONFIG_TFTP=y\n# CONFIG_TFTPD is not set\nCONFIG_HTTPD=y\n# CONFIG_REV is not set\n"
    record = {"config": config, "packageconfig": ["a", "c"], "patches": ["demo-busybox-0001.patch"]}
    pkgdata("busybox", ["/bin/busybox"], applets={"TFTP": "tftp", "HTTPD": "httpd", "REV": "rev"}, **record)
    pkgdata("stale", ["/a"])
    pkgdata("unused", ["/a"], packageconfig=["a"])
    pkgdata("headers", ["/usr/include/a.h"], packageconfig=["a"])
    pkgdata("loader", ["/boot/a"], deploys=True)
    rootfs = {"/bin/busybox": elf(), "/bin/tftp": Link("busybox"), "/etc/busybox.links": "/bin/tftp\n/bin/httpd\n"}
    files, outputs = {"a.patch": PATCH, "b.patch": PATCH}, {"pkgdata": [Path("pkgdata")]}
    built, _ = inspect_marked(body, rootfs, files, also=["busybox"], outputs=outputs)
    assert any("the configuration of loader" in each for each in built.unchecked)

    target = layergen.load()
    checks = {
        check.name: check.script for check in boot_checks.checks(ImageUnderTest(target, render(target), built, None))
    }
    assert built.contents["/bin/busybox"].sha256 in checks["busybox is the modified build"]
    assert len(checks) == 4
    script("bin/tftp", "")

    def passes(name, applets):
        script("bin/busybox", f"printf '%s\\n' {applets}")
        environment = {"PATH": f"{Path('bin').absolute()}:{os.environ['PATH']}"}
        return not subprocess.run(["sh", "-c", checks[name]], env=environment, capture_output=True).returncode

    assert passes("BusyBox has the applet tftp", "ls tftp") and not passes("BusyBox has the applet tftp", "tftpd")
    assert passes("BusyBox has no applet rev", "ls") and not passes("BusyBox has no applet rev", "ls rev")


def test_a_patch_cannot_be_listed_twice():
    write("a.patch", PATCH)
    assert_marked(refusal("modify: {box: {patches: [a.patch, ./a.patch]}}  # error(twice)"))
