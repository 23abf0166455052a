"""`carrier.devicetree`: the generated functions run on a small BSP, and each check passes and fails."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import layergen
from layergen.features.carrier.tree import mark_of
from tests.support import bitbake
from tests.support.cli import manifest, write, write_tree
from tests.support.effects import boot_outcomes, inspect_marked, lint_marked
from tests.support.resolving import verified

CARRIER = "machine: kit\ncarrier:\n  machine: acme-cam\n  devicetree: acme.dts"
KIT = '/dts-v1/;\n/ { model = "Kit"; cpus { }; leds: leds { }; usb: usb { }; };\n'
ACME = '#include "{}"\n#include "own/pins.dtsi"\n/ {{ model = "Acme"; }};\n/delete-node/ &leds;\n'.format
SOURCES = {"own/pins.dtsi": "/ { pins: pins { }; };\n", "more.dtsi": "&pins { more; };\n/delete-node/ &usb;\n"}
needs_dtc = pytest.mark.skipif(not (shutil.which("dtc") and shutil.which("cpp")), reason="needs dtc and cpp")


def compiled(source, output="dts", options=""):
    command = f"cpp -nostdinc -undef -x assembler-with-cpp {options} {source} | dtc -q -@ -O {output}"
    return subprocess.run(command, shell=True, check=True, capture_output=True).stdout


def parsed(body, text, *appends, machine="acme-cam", **keys):
    """A recipe with the generated classes and bbappends, and with their files unpacked."""
    layergen.generate(layergen.load(manifest(body, **keys)))
    for files in Path("meta-user").glob("recipes-*/*/files"):
        shutil.copytree(files, "work", dirs_exist_ok=True)
    variables = {"MACHINE": machine, "MACHINEOVERRIDES": machine, "WORKDIR": os.path.abspath("work")}
    data = bitbake.read(bitbake.new_data(Path("meta-user").absolute(), **variables), "meta-user/conf/layergen/demo.inc")
    data.setVar("MACHINE", machine)
    # The opposite of the usual order, which a variant can cause.
    bitbake.read(data, *(f"meta-user/classes/{name}.bbclass" for name in reversed(bitbake.words(data, "INHERIT"))))
    data.setVar("__BBAPPEND", " ".join(os.path.abspath(f"meta-user/recipes-layergen/{name}") for name in appends))
    return bitbake.recipe(write("vendor_1.bb", f"{text}\ndo_configure() {{\n:\n}}\n"), data)


def kernel(trees, body=CARRIER, **keys):
    text = f'PROVIDES = "virtual/kernel"\nS = "{os.getcwd()}"\nARCH = "arm64"\nKERNEL_DEVICETREE = "{trees}"'
    return parsed(body, text, board="generic", **keys)


@needs_dtc
def test_each_tree_of_the_machine_becomes_the_carriers_and_no_other_does():
    write_tree(".", SOURCES | {"acme.dts": ACME("kit.dts")})
    panel = '#include "kit.dts"\n&leds { panel; };\n'
    vendor = {"kit.dts": KIT, "kit-panel.dts": panel, "unlisted.dts": panel, "old-overlay.dts": "/plugin/;\n"}
    directory = write_tree("arch/arm64/boot/dts/v", vendor | {"Makefile": "merged-dtbs := kit.dtb a.dtbo\n"})
    trees = "v/kit.dtb v/kit-panel.dtb v/merged.dtb v/a.dtbo overlays/overlay_map.dtb"
    assert bitbake.configure_twice(kernel(trees, f"{CARRIER}\ndevicetree: more.dtsi")).returncode == 0

    for name in ("kit", "kit-panel", "merged"):
        tree = compiled(directory / f"{name}.dts").decode()
        assert '"Acme"' in tree and "more;" in tree and mark_of(Path("acme.dts")).value in tree
        assert "leds" not in tree and "usb" not in tree
    unlisted = compiled(directory / "unlisted.dts").decode()
    assert '"Kit"' in unlisted and "panel;" in unlisted
    assert (directory / "Makefile").read_text().count("\nmerged-dtbs :=\nDTC_FLAGS_merged += -@\n") == 1


@pytest.mark.parametrize(
    ("trees", "files", "said"),
    [
        ("v/overlay.dtb v/a.dtbo", {"overlay.dts": "/plugin/;\n"}, "no tree to replace"),
        ("v/kit.dtb", {"kit.dts": KIT, "own/pins.dtsi": "the vendor's"}, "another file named own/pins.dtsi"),
    ],
)
def test_the_kernel_task_fails_rather_than_keep_or_overwrite_the_vendors_files(trees, files, said):
    write_tree(".", SOURCES | {"acme.dts": ACME("kit.dts")})
    write_tree("arch/arm64/boot/dts/v", files)
    result = bitbake.configure_twice(kernel(trees))
    assert result.returncode == 1 and said in result.stdout


def test_another_machine_keeps_its_trees():
    write_tree(".", SOURCES | {"acme.dts": ACME("kit.dts")})
    assert not kernel("v/kit.dtb", machine="kit").getVarFlag("do_configure", "postfuncs")


@needs_dtc
@pytest.mark.parametrize(("system", "model"), [("linux", '"Acme"'), ("elf", '"Kit"')])
def test_under_amd_the_carrier_includes_the_designs_tree(system, model):
    write_tree(".", SOURCES | {"acme.dts": ACME("system-top.dts"), "work/cortexa53-linux.dts": KIT})
    text = f'TARGET_OS = "{system}"\nDT_FILES_PATH = "${{WORKDIR}}"\nBASE_DTS = "cortexa53-linux"'
    appends = ("demo-devicetree/device-tree.bbappend", "demo-carrier/device-tree.bbappend")
    recipe = parsed(f"{CARRIER}\ndevicetree: more.dtsi\nflow: yocto", text, *appends, board="zynqmp", release="2024.2")
    assert bitbake.configure_twice(recipe).returncode == 0
    options = " ".join(f"-I{path}" for path in bitbake.words(recipe, "DT_INCLUDE"))
    tree = compiled("work/cortexa53-linux.dts", options=options).decode()
    assert model in tree and ("leds" in tree) == ("more;" not in tree) == (system != "linux")


@pytest.mark.parametrize(
    ("board", "source", "mark"),
    [
        ("generic", '#include "kit.dts"\n', ""),
        ("generic", "#include <arm64/v/chip.dtsi>\n", ""),
        ("generic", KIT, ""),
        ("generic", '#include "own/pins.dtsi"\n&usb { };\n', "error(not a whole device tree)"),
        ("generic", "", "error(is empty)"),
        ("qemuarm64", KIT, "error(does not boot with a device tree)"),
    ],
)
def test_the_source_must_be_a_whole_tree(board, source, mark):
    lint_marked(f"{CARRIER}  # {mark}", SOURCES | {"acme.dts": source}, board=board)


@pytest.mark.parametrize(
    ("source", "said"),
    [("/dts-v1/;\n/plugin/;\n", "is an overlay"), ('#include "kit.dts"\n#include "mroe.dtsi"\n', "mean more.dtsi")],
)
def test_a_fault_in_the_source_is_reported_at_its_line(source, said):
    findings = lint_marked(CARRIER, SOURCES | {"acme.dts": source}, board="generic")
    [finding] = [each for each in findings if str(each.location) == "acme.dts:2"]
    assert said in f"{finding.message} {finding.hint}"


@pytest.mark.parametrize(
    ("distro", "trees", "said"),
    [
        ("", "v/kit.dtb", None),
        ("", "${@''}", None),
        ("", "overlays/overlay_map.dtb v/${MACHINE}.dtbo", "builds no device tree"),
        ('MACHINE = "kit"', "v/kit.dtb", "for the machine kit"),
        ('CARRIER_BASE_MACHINE = ""', "v/kit.dtb", "another conf/machine/acme-cam.conf"),
        ('MACHINEOVERRIDES = "${MACHINE}"', "v/kit.dtb", "override kit is not active"),
        ('MACHINEOVERRIDES .= ":acme-cam"', "v/kit.dtb", "already an override"),
    ],
)
def test_bitbake_must_resolve_the_machine_and_a_tree(distro, trees, said):
    write("acme.dts", KIT)
    manifest(f"{CARRIER}\nimage: {{base: vendor-image}}", board="generic")
    recipe = f'PROVIDES = "virtual/kernel"\nSRC_URI = ""\ninherit kernel-devicetree\nKERNEL_DEVICETREE = "{trees}"\n'
    vendor = {"linux-yocto_6.6.bb": recipe, "classes/kernel-devicetree.bbclass": "", "conf/machine/kit.conf": ""}
    machine = "require conf/machine/acme-cam.conf"
    verification = verified(vendor, core='MACHINEOVERRIDES = "${MACHINE}"\n', distro=f"{machine}\n{distro}\n")
    messages = [finding.message for finding in verification.findings]
    assert any(said in message for message in messages) if said else messages == []
    assert any("still empty" in each for each in verification.unchecked) == ("@" in trees)


def inspect_built(body, rootfs, deployed=(), board="generic", **variables):
    variables = {
        "MACHINE": "acme-cam",
        "CARRIER_BASE_MACHINE": "kit",
        "KERNEL_DEVICETREE": "v/a.dtb v/b.dtb",
    } | variables
    files = {"image.testdata.json": json.dumps(variables), **dict(deployed)}
    return inspect_marked(body, rootfs, files, outputs={"deployed_as": Path("image")}, board=board)[0]


def test_each_tree_in_the_image_must_be_this_builds():
    ours = f"{mark_of(write('acme.dts', KIT)).value}\0"
    assert "2 device trees" in inspect_built(CARRIER, {"/boot/a.dtb": ours, "/boot/dtb/v/b.dtb": ours}).checked
    inspect_built(f"{CARRIER}  # error(/boot/b.dtb)", {"/boot/a.dtb": ours, "/boot/b.dtb": "the kit's"})
    inspect_built(f"{CARRIER}  # error(fitImage)", {"/boot/a.dtb": ours, "/boot/fitImage": "the kit's"})
    assert "nor the deploy directory" in inspect_built(CARRIER, {}).summary
    assert "2 device trees" in inspect_built(CARRIER, {}, {"a.dtb": ours, "b.dtb": ours}).checked
    write("acme.dts", f"{KIT}/ {{ changed; }};\n")
    inspect_built(f"{CARRIER}  # error(a.dtb and 1 more)", {}, {"a.dtb": ours, "b.dtb": ours})


def test_the_image_must_be_built_for_the_carrier():
    inspect_built("machine: kit\ncarrier: {machine: acme-cam}  # error(the machine kit)", {}, MACHINE="kit")
    inspect_built("machine: other  # error(not other)\ncarrier: {machine: acme-cam}", {})


@pytest.mark.parametrize(("content", "mark"), [(None, ""), ("the kit's", "  # error(acme-cam/system.dtb)")])
def test_under_edf_the_firmwares_tree_is_inspected(monkeypatch, content, mark):
    monkeypatch.chdir(write("images/common/acme.dts", KIT).parent)
    write("../acme-cam/system.dtb", content or f"{mark_of(Path('acme.dts')).value}\0")
    body = f"flow: edf\nhardware: {{machine: design}}\ncarrier:\n  machine: acme-cam\n  devicetree: acme.dts{mark}"
    assert "1 device tree" in inspect_marked(body, {}, board="zynqmp", release="2025.2")[0].checked


@needs_dtc
@pytest.mark.parametrize(("label", "mark"), [("usb", ""), ("gpu", "  # error(applies gpu.dtbo)")])
def test_the_overlays_of_the_boot_loader_must_find_their_labels(label, mark):
    value = mark_of(write("acme.dts", KIT)).value
    tree = compiled(write("built.dts", f'{KIT}/ {{ mark = "{value}"; }};'), "dtb")
    overlay = compiled(write("gpu.dts", f"/dts-v1/;\n/plugin/;\n&{label} {{ a; }};"), "dtb")
    deployed = {"a.dtb": tree, "devicetree/gpu.dtbo": overlay}
    inspect_built(CARRIER + mark, {}, deployed, "genio-350-evk", KERNEL_DEVICETREE_OVERLAYS_AUTOLOAD="gpu.dtbo")


def test_an_absent_or_unreadable_overlay_does_not_stop_the_inspection():
    ours = f"{mark_of(write('acme.dts', KIT)).value}\0"
    deployed = {"a.dtb": ours, "devicetree/gpu.dtbo": "no blob"}
    listed = {"KERNEL_DEVICETREE_OVERLAYS_AUTOLOAD": "absent.dtbo gpu.dtbo"}
    assert "1 device tree" in inspect_built(CARRIER, {}, deployed, "genio-350-evk", **listed).checked


@pytest.mark.parametrize(("running", "outcome"), [(True, "passed"), (False, "failed")])
def test_the_board_must_run_the_tree(monkeypatch, running, outcome):
    mark = mark_of(write("acme.dts", KIT))
    files = {f"/proc/device-tree/chosen/{mark.name}": f"{mark.value}\0"} if running else {}
    assert boot_outcomes(monkeypatch, CARRIER, files, board="generic")[8] == outcome
