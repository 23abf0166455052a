"""`import`: each setting that differs from PetaLinux's default is carried over, or is a decision."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from layergen.api.importing import import_project
from tests.support import projects
from tests.support.cli import write, write_tree
from tests.support.projects import BSP_CONF, CONFIG, LAYER, ROOTFS

KERNEL = "COMPONENT_LINUX__KERNEL_NAME"
FLASH = "FLASH_PSU_QSPI_0_BANKLESS"


def menu(text):
    """Write `A=y | B=n` as Kconfig does. A leading `!` stands for a symbol without SUBSYSTEM_."""
    lines = []
    for setting in text.split("|"):
        symbol, _, value = setting.strip().partition("=")
        symbol = symbol[1:] if symbol.startswith("!") else f"SUBSYSTEM_{symbol}"
        lines.append(f"# CONFIG_{symbol} is not set\n" if value == "n" else f"CONFIG_{symbol}={value}\n")
    return "".join(lines)


def project_with(config="", rootfs="", files=None, release="2022.2"):
    files = {
        ".petalinux/metadata": f"PETALINUX_VER={release}\n",
        CONFIG: "CONFIG_SYSTEM_ZYNQMP=y\n" + (config and menu(config)),
        ROOTFS: rootfs,
        f"{LAYER}/conf/layer.conf": 'BBFILES += "${LAYERDIR}/recipes-*/*/*.bbappend"\n',
        **(files or {}),
    }
    return write_tree(Path("old").absolute(), files)


def imported(*arguments, to="edf", **keywords):
    """The manifest's keys, and the decisions other than those that every project gets."""
    result = import_project(project_with(*arguments, **keywords), "new", to=to, dry_run=True)
    keys = yaml.safe_load(result.text[result.text.index("# Imported from a") :])
    decisions = [f"{finding.message}; {finding.hint}" for finding in result.findings]
    return keys, [text for text in decisions if not re.search("amd-edf|System Device Tree|base image|OpenSSH", text)]


@pytest.fixture(autouse=True)
def _in_a_scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("to", ["edf", None])
def test_defaults_and_what_follows_from_the_design_are_no_decisions(to):
    config = f"""SERIAL_MANUAL_SELECT=n | SERIAL_PSU_UART_1_SELECT=y | SERIAL_PSU_UART_1_BAUDRATE_115200=y
        | SERIAL_PSU_UART_1_BAUDRATE_9600=n | MEMORY_PSU_DDR_0_BANKLESS_SIZE=0x80000000 | ROOTFS_INITRD=y | ROOTFS_NFS=n
        | ETHERNET_PSU_ETHERNET_3_MAC="ff:ff:ff:ff:ff:ff" | BOOTARGS_GENERATED="earlycon" | UBOOT_KERNEL_IMAGE="Image"
        | {FLASH}_PART0_NAME="qspi-boot" | {FLASH}_PART0_SIZE=0x100000 | {FLASH}_PART1_NAME="qspi-kernel"
        | {FLASH}_PART1_SIZE=0x1600000 | {FLASH}_PART2_NAME="qspi-bootenv" | {FLASH}_PART2_SIZE=0x40000
        | HOSTNAME="xilinx-zcu102-2022_2" | NEVER_SEEN=n | NEVER_SEEN_EITHER="" """
    inetd = (
        "# text\r\ntelnet\tstream tcp nowait root telnetd telnetd -i\r\nftp stream tcp nowait root ftpd ftpd -w \r\n"
    )
    files = {"project-spec/configs/busybox/inetd.conf": inetd, "project-spec/configs/config.old": ""}
    keys, decisions = imported(config, files=files, to=to)
    assert decisions == []
    assert not {"petalinux", "conf", "system", "devicetree"} & set(keys)


@pytest.mark.parametrize(
    ("config", "phrase"),
    [
        ('NEVER_SEEN="a b"', 'NEVER_SEEN="a b"; look the symbol up'),
        ('RFS_FORMATS="ext4 wic"', "{IMAGE_FSTYPES: wic}"),
        ("UBOOT_APPEND_BASEADDR=n", "UBOOT_APPEND_BASEADDR=n"),
        ('UBOOT_KERNEL_IMAGE="uImage"', "boot script"),
        ("SERIAL_PSU_UART_0_SELECT=n | SERIAL_PSU_UART_1_SELECT=y", "SERIAL_PSU_UART_1_SELECT=y; check the console"),
        ("MEMORY_PSU_DDR_0_BANKLESS_SIZE=0x60000000", "memory node"),
        ('ETHERNET_PSU_ETHERNET_3_MAC="13:00:00:00:00:01"', "unicast"),
        (
            f'{FLASH}_PART0_NAME="boot" | {FLASH}_PART0_SIZE=0x200000 | {FLASH}_PART1_NAME="data"'
            f"| {FLASH}_PART1_SIZE=0x40000",
            'partition@200000 { label = "data"; reg = <0x200000 0x40000>; };',
        ),
        (f'{KERNEL}_EXT__LOCAL__SRC=y | {KERNEL}_EXT_LOCAL_SRC_PATH="/gone"', 'EXTERNALSRC:pn-linux-xlnx: "/gone"'),
        (f'{KERNEL}_REMOTE=y | {KERNEL}_REMOTE_DOWNLOAD_PATH="git://example.org/k"', "names no commit"),
        ('EXTRA_DT_FILES="${PROOT}/project-spec/trees/a.dts"', "trees/a.dts; list those"),
        ('BOOTARGS_AUTO=n | USER_CMDLINE="root=/dev/mmcblk1p2 ro rootwait"', "imported: root=/dev/mmcblk1p2 ro;"),
    ],
)
def test_a_change_is_one_decision_or_stays_in_the_menu(config, phrase):
    [decision] = imported(config)[1]
    assert phrase in decision
    keys, decisions = imported(config, to=None)
    changed = {line.partition("=")[0] for line in menu(config).replace("CONFIG_", "").splitlines() if "=" in line}
    assert decisions == [] and changed <= set(keys["petalinux"]["config"])


def test_a_kept_choice_replaces_the_default_in_a_new_project(layergen):
    others = "FSBL_SERIAL_PSU_UART_0_SELECT=y | COMPONENT_U__BOOT_NAME_U__BOOT__XLNX=y"
    choices = (
        f"SERIAL_PSU_UART_0_SELECT=%s | SERIAL_PSU_UART_1_SELECT=%s | {KERNEL}_LINUX__XLNX=%s | {KERNEL}_REMOTE=%s"
    )
    layergen("import", project_with(f"{choices % tuple('nyny')} | {others}")).expect(0)
    new = projects.petalinux("fresh", "2022.2")
    write(new / CONFIG, "CONFIG_SYSTEM_ZYNQMP=y\n" + menu(f"{choices % tuple('ynyn')} | {others}"))
    layergen("apply", new).expect(0)
    assert set(menu(f"{choices % tuple('nyny')} | {others}").splitlines()) <= set(
        (new / CONFIG).read_text().splitlines()
    )


def test_a_default_is_that_of_the_projects_release():
    assert imported('UBOOT_CONFIG_TARGET="xilinx_zynqmp_zcu102_revB_defconfig"', release="2019.1")[1] == []
    assert len(imported('UBOOT_CONFIG_TARGET="xilinx_zynqmp_zcu102_revB_defconfig"', release="2022.2")[1]) == 1


def test_a_mirrors_password_is_not_shown():
    [decision] = imported('!PRE_MIRROR_URL="https://ann:secret@example.org/d"')[1]
    assert "old build host" in decision and "example.org/d" in decision and "secret" not in decision


def test_own_sources_and_firmware_flags_become_variables():
    config = f"""{KERNEL}_REMOTE=y | {KERNEL}_REMOTE_DOWNLOAD_PATH="https://example.org/k.git;branch=ours"
        | {KERNEL}_REMOTE_REFERENCE="abc123" | LINUX_CONFIG_TARGET="our_defconfig"
        | COMPONENT_U__BOOT_NAME_EXT__LOCAL__SRC=y | COMPONENT_U__BOOT_NAME_EXT_LOCAL_SRC_PATH="${{TOPDIR}}/../u-boot"
        | ATF_DEBUG=y | FSBL_COMPILER_EXTRA_FLAGS="-DA FSBL_DEBUG_INFO" """
    append = {f"{LAYER}/recipes-bsp/pmu/pmu-firmware_%.bbappend": 'YAML_COMPILER_FLAGS:append = " -DENABLE_EM"\n'}
    keys, decisions = imported(config, files={"u-boot/Makefile": "", **append})
    assert keys["conf"]["set"] == {
        "KERNELURI:pn-linux-xlnx": "git://example.org/k.git;protocol=https;name=machine",
        "SRCREV:pn-linux-xlnx": "abc123",
        "KBRANCH:pn-linux-xlnx": "ours",
        "KBUILD_DEFCONFIG:pn-linux-xlnx": "our_defconfig",
        "KERNEL_VERSION_SANITY_SKIP:pn-linux-xlnx": "1",
        "EXTERNALSRC:pn-u-boot-xlnx": os.path.abspath("old/u-boot"),
        "DEBUG_ATF": "1",
    }
    assert keys["conf"]["append"] == {
        "INHERIT": "externalsrc",
        "XLNX_CMAKE_BSP_VARS:pn-fsbl-firmware": "-DA -DFSBL_DEBUG_INFO",
        "XLNX_CMAKE_BSP_VARS:pn-pmu-firmware": "-DENABLE_EM",
    }
    assert ["made for 2022.2" in decision for decision in decisions] == [True, False, True]


@pytest.mark.parametrize(("symbol", "recipe"), [(KERNEL, "linux-xlnx"), ("COMPONENT_U__BOOT_NAME", "u-boot-xlnx")])
def test_the_report_names_the_absolute_path_of_a_local_source(symbol, recipe):
    config = f'{symbol}_EXT__LOCAL__SRC=y | {symbol}_EXT_LOCAL_SRC_PATH="${{TOPDIR}}/../own"'
    import_project(project_with(config, files={"own/Makefile": ""}), "new", to="edf")
    report = Path("new/import-report.md").read_text()
    assert f"absolute path {os.path.abspath('old/own')}" in report and f"EXTERNALSRC:pn-{recipe}" in report


def test_a_mac_address_goes_into_the_device_tree():
    import_project(project_with('ETHERNET_PSU_ETHERNET_3_MAC="02:00:00:00:00:01"'), "new", to="edf")
    [tree] = yaml.safe_load(Path("new/layergen.yaml").read_text())["devicetree"]
    assert Path("new", tree).read_text() == "&gem3 {\n\tlocal-mac-address = [02 00 00 00 00 01];\n};\n"


def test_edited_and_unknown_files_are_decisions():
    names = ("configs/init-ifupdown/interfaces", "configs/linux-xlnx/ours.cfg", "carriers/a.dts")
    edited, unknown = imported(files={f"project-spec/{name}": "auto can0\n" for name in names})[1]
    assert "system.network" in edited
    assert "carriers/, configs/linux-xlnx/ours.cfg;" in unknown


def test_defaults_that_are_turned_off_stay_off():
    rootfs = menu("!tcf-agent=n | !imagefeature-ssh-server-dropbear=n | !vim=n")
    keys, [decision] = imported(rootfs=rootfs)
    assert keys["conf"] == {"remove": {"IMAGE_FEATURES": "ssh-server-dropbear"}} and "exclude: [tcf-agent]" in decision
    assert set(imported(rootfs=rootfs, to=None)[0]["petalinux"]["rootfs"]) == {
        "tcf-agent",
        "imagefeature-ssh-server-dropbear",
    }


def test_values_of_the_old_release_are_not_carried_over():
    lines = (
        'PACKAGE_FEED_URIS = "http://example.org/rpm"\nPREFERRED_VERSION_gcc = "11.%"\nA = "/opt/2022.2/x"\nB = "1"\n'
    )
    config = 'BOOTARGS_AUTO=y | EXTRA_BOOTARGS="console=ttyPS0, 115200 root=/dev/mmcblk0p2 rw cma=80M"'
    keys, decisions = imported(config, files={BSP_CONF: lines})
    assert (keys["conf"], keys["kernel"]) == ({"set": {"B": "1"}}, {"cmdline": "cma=80M"})
    assert [decision.split()[0] for decision in decisions] == ["PACKAGE_FEED_URIS", "PREFERRED_VERSION_gcc", "A"]


def test_a_line_that_edf_would_ignore_is_a_decision():
    lines = 'A:pn-petalinux-image-minimal = "1"\nYAML_MAIN_MEMORY_CONFIG = "a"\n'
    keys, decisions = imported(files={BSP_CONF: lines + 'IMAGE_INSTALL:append:pn-petalinux-image-minimal = " vim"\n'})
    assert "conf" not in keys and keys["packages"] == ["vim"]
    assert [decision.split()[0] for decision in decisions] == [
        "A:pn-petalinux-image-minimal",
        "YAML_MAIN_MEMORY_CONFIG",
    ]


def test_fix_does_not_write_a_package_that_edf_lacks(layergen):
    text = "version: 1\nname: a\nboard: kv260\nflow: edf\npackages: [packagegroup-petalinux-vitisai]\n"
    write(Path("layergen.yaml"), text)
    assert "a layer of your own for Vitis AI" in layergen("lint", "--fix").text
    assert Path("layergen.yaml").read_text() == text


@pytest.mark.parametrize(("written", "typed"), [(r"pa\"ss", 'pa"ss'), (r"a\\b\"", 'a\\b"'), ("a:b;c", "a:b;c")])
def test_a_password_is_hashed_as_it_was_typed(written, typed):
    keys, _ = imported(rootfs=f'CONFIG_ROOTFS_ROOT_PASSWD="{written}"\n', release="2021.2")
    hashed = keys["system"]["users"]["root"]["password_hash"]
    again = subprocess.check_output(["openssl", "passwd", "-6", "-salt", hashed.split("$")[2], typed], text=True)
    assert hashed == again.strip()


def test_a_first_password_still_expires_and_root_stays_locked():
    keys, _ = imported(rootfs='CONFIG_ADD_EXTRA_USERS="root:root;op:first:passwd-expire;"\n')
    assert list(keys["system"]["users"]) == ["op"] and keys["system"]["users"]["op"]["expire_password"] is True


def test_new_groups_are_declared_and_a_user_without_a_password_is_a_decision():
    rootfs = 'CONFIG_CREATE_NEW_GROUPS="spi;i2c;"\nCONFIG_ADD_USERS_TO_GROUPS="petalinux:video,spi;"\n'
    keys, [decision] = imported(rootfs=rootfs)
    assert keys["system"]["groups"] == {"spi": {}, "i2c": {}}
    assert "no password was imported for 'petalinux'" in decision


def test_passwords_of_a_private_menu_stay_private():
    project = project_with('!PRE_MIRROR_URL="https://example.org/secret"', 'CONFIG_ADD_EXTRA_USERS="op:secret;"\n')
    (project / ROOTFS).chmod(0o600)
    import_project(project, "new")
    (project / CONFIG).chmod(0o600)
    said = str(import_project(project, "other", dry_run=True).findings)
    assert "PRE_MIRROR_URL" in said and "/secret" not in said
    assert "op:secret" in Path("new/layergen.yaml").read_text()
    assert Path("new/layergen.yaml").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("start", ["..", "${PROOT}", "${proot}", "$PROOT", "${TOPDIR}/.."])
def test_a_user_layer_is_relative_to_the_build_directory(start):
    layer = {"project-spec/meta-x/conf/layer.conf": 'BBFILE_COLLECTIONS += "x"\nLAYERSERIES_COMPAT_x = "scarthgap"\n'}
    keys, decisions = imported(f'!USER_LAYER_0="{start}/project-spec/meta-x"', files=layer)
    assert (keys["layers"], decisions) == ({"meta-x": "../old/project-spec/meta-x"}, [])
