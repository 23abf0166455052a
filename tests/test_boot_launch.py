"""How `run` and `test` start QEMU. runqemu and petalinux-boot are stand-ins here."""

import configparser
import gzip
import itertools
import os
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from layergen.boot.check import Check
from layergen.boot.junit import junit_xml
from layergen.boot.runner import Result
from layergen.diagnostics import Location
from tests.support import projects
from tests.support.board import WITHOUT_HEALTH
from tests.support.cli import EXAMPLES, OVERLAY, manifest, snapshot, write
from tests.support.tiny_system import record_build
from tests.support.tools import needs, script

# As shadow's login asks a user whose empty password has expired.
FIRST_LOGIN = r"""
printf 'U-Boot\nHit any key to stop autoboot: 0\nkit login: '; read -r user
[ "$user" = petalinux ] || exit 1
printf 'You are required to change your password immediately.\nNew password: '; read -r first
printf 'Retype new password: '; read -r second
[ "$first" = "$second" ] && [ "${#first}" -ge 8 ] || exit 1
PASSWORD=$first USER_ID=1000 PS1='kit:~$ ' exec bash --norc -i
"""
SUDO = """printf 'Password: '; read -r given; [ "$given" = "$PASSWORD" ] && USER_ID=0 PS1='# ' exec "$@" """


@pytest.fixture
def install(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path('bin').absolute()}:{os.environ['PATH']}")
    monkeypatch.setenv("HERE", str(Path.cwd()))
    monkeypatch.setenv("HOME", str(Path.cwd()))
    return lambda name, body: script(f"bin/{name}", body)


def run(*arguments):
    """In a process of its own, since the console takes over its input and output."""
    command = [sys.executable, "-m", "layergen", "run", *map(str, arguments)]
    return subprocess.run(command, input="typed\n", capture_output=True, text=True)


def yocto_build(conf="", image="image.wic", content=b"card"):
    manifest(board="qemuarm64")
    project = projects.yocto(machine='MACHINE = "qemuarm64"')
    deploy = project / "de,ploy"
    qemuboot = write(deploy / "image.qemuboot.conf", f"[config_bsp]\n{conf}\n") if conf else None
    kernel, initramfs = write(deploy / "Image"), write(deploy / "initramfs.cpio")
    card = write(deploy / image, content)
    record_build(project, card, root_partition=2, kernel=kernel, initramfs=initramfs, qemuboot=qemuboot)
    return project


def test_a_dry_run_needs_no_build(layergen):
    manifest(OVERLAY + "services: {cam: {command: /bin/true, overlay: accel}}\ntests: {mine: 'true'}")
    layergen("run", "--dry-run").expect(0, "petalinux-boot --qemu --kernel --qemu-no-gdb '--qemu-args=-snapshot")
    layergen("run", "--dry-run", "--board", "qemuarm64").expect(0, 'runqemu "$QEMUBOOT_CONF" nographic slirp snapshot')
    layergen("test", "--dry-run").expect(0, "service cam runs (skipped: it needs the overlay accel)\n", "test mine\n")
    layergen("test", "--dry-run", "--on", "root@kit").expect(0, "service cam runs\n", "overlay accel loads\n")


def test_without_a_conf_qemu_is_started_from_the_boards_facts(layergen):
    project = yocto_build()
    words = shlex.split(layergen("run", project, "--dry-run", "--forward", "2222:22").expect(0).out)
    options = dict(itertools.pairwise(words))
    assert words[0] == "qemu-system-aarch64"
    assert options["-drive"] == f"id=disk0,if=none,format=raw,snapshot=on,file={project}/de,,ploy/image.wic"
    assert options["-netdev"] == "user,id=net0,restrict=on,hostfwd=tcp:127.0.0.1:2222-:22"
    assert options["-append"] == "root=/dev/vda2 rw rootwait console=ttyAMA0"
    assert options["-initrd"] == f"{project}/de,ploy/initramfs.cpio"


def test_runqemu_gets_a_conf_of_its_own_and_leaves_the_build_as_it_was(install):
    conf = "qb_slirp_opt = -netdev user,id=net0,hostfwd=tcp::2222-:22\nqb_rootfs_opt = -drive if=sd,file=@ROOTFS@"
    project = yocto_build(conf, "image.wic.gz", gzip.compress(b"a card"))
    before = snapshot(project)
    copy_inputs = """cp "$1" "$HERE/conf"; cp "$(sed -n 's/^rootfs = //p' "$1")" "$HERE/disk" """
    install("runqemu", f'{copy_inputs}; shift; read -r line; echo "$line to $*"')

    done = run(project, "--online")

    assert done.returncode == 0, done.stderr
    assert "typed to wic nographic slirp snapshot qemuparams=-no-reboot -initrd" in done.stdout
    given = configparser.ConfigParser()
    given.read("conf")
    assert given["config_bsp"]["qb_slirp_opt"] == "-netdev user,id=net0,restrict=off"
    assert given["config_bsp"]["qb_kernel_root"] == "/dev/vda2"
    assert Path("disk").read_bytes() == b"a card\0\0"
    assert snapshot(project) == before


def test_a_failure_that_runqemu_only_prints_is_a_failure(install):
    install("runqemu", "echo 'runqemu - ERROR - Failed to run qemu: no such machine'")
    assert run(yocto_build("machine = qemuarm64")).returncode == 3


@needs("pgrep")
def test_petalinux_boots_a_copy_and_the_stock_user_logs_in(layergen, install):
    manifest("tests: {as root: {command: id -u, expect: '0'}}")
    project = projects.petalinux()
    card = write(project / "images/linux/petalinux-sdimage.wic", "card")
    write(project / "images/linux/rootfs.ext4", "root")
    record_build(project, card)
    before = snapshot(project / "images")
    grow = "for disk in rootfs.ext4 petalinux-sdimage.wic; do echo grown >>images/linux/$disk; done"
    second_qemu = """(trap '' HUP; exec sh -c 'sleep 300; :' "$HERE/pmu") &"""
    install("petalinux-boot", f"test -d .petalinux -a -d project-spec || exit\n{grow}\n{second_qemu}\n{FIRST_LOGIN}")
    install("sudo", SUDO)
    install("id", 'echo "$USER_ID"')
    install("dmesg", "")

    layergen("test", project, *WITHOUT_HEALTH).expect(0, "pass  test as root")

    assert snapshot(project / "images") == before
    assert sorted(os.listdir(project / "build")) == [
        "layergen-console.log",
        "layergen-demo.fingerprint",
        "layergen-demo.json",
    ]
    assert not subprocess.run(["pgrep", "-f", f"{Path.cwd()}/pmu"], capture_output=True).stdout


def test_a_refused_login_says_how_to_name_an_account(layergen, install, monkeypatch):
    refusing = """while printf 'kit login: '; read -r user; do printf 'Password: '; read -r word
        echo "$user:$word" >>"$HERE/tried"; echo Login incorrect; done"""
    install("runqemu", refusing)
    project = yocto_build("qb_default_kernel = none")
    layergen("test", project).expect(3, "no root shell could be opened as root", "--user", "$LAYERGEN_PASSWORD")
    monkeypatch.setenv("LAYERGEN_PASSWORD", "it's $secret")
    layergen("test", project, "--user", "op").expect(3, "no root shell could be opened as op")
    assert Path("tried").read_text() == "root:\nop:it's $secret\n"


@pytest.mark.parametrize(
    ("printed", "phrase"),
    [
        ("Kernel panic - not syncing: VFS: Unable to mount root fs", "the kernel panicked"),
        ("You are in emergency mode. After logging in", "entered emergency mode"),
    ],
)
def test_a_boot_that_cannot_go_on_ends_at_once(layergen, install, printed, phrase):
    install("runqemu", f"echo '{printed}'; head -n 1")
    layergen("test", yocto_build("machine = qemuarm64")).expect(3, phrase, f"| {printed}", "layergen-console.log")


@pytest.mark.parametrize("command", ["run", "test"])
def test_a_board_that_qemu_lacks_is_pointed_to_qemuarm64(layergen, command):
    manifest(board="genio-700")
    layergen(command, "--dry-run").expect(2, "QEMU cannot emulate genio-700", "--board qemuarm64", "--on USER@HOST")
    layergen(command, "--dry-run", "--board", "qemuarm64").expect(0)


@pytest.mark.parametrize("command", ["run", "test"])
def test_a_build_that_names_no_qemu_machine_is_refused(layergen, install, command):
    install("runqemu", 'touch "$HERE/started"')
    project = yocto_build("machine = amd-cortexa53-mali-common\nqb_machine =\nqb_dtb =\nqb_mem =")
    layergen(command, project).expect(2, "amd-cortexa53-mali-common has no QEMU machine", "--board qemuarm64")
    assert not Path("started").exists()


def test_the_commands_of_the_hint_are_accepted(layergen):
    manifest("variants: {a: {}, b: {}}", board="genio-700", path="other.yaml")
    hint = layergen("test", "--dry-run", "-m", "other.yaml", "--variant", "b").expect(2).err
    setup, *others = (shlex.split(line)[1:] for line in hint.partition("for QEMU: ")[2].split(" && "))
    layergen(*setup, "--dry-run").expect(0)
    projects.yocto("qemu/build", machine='MACHINE = "qemuarm64"')
    assert [layergen(*words, "--dry-run").code for words in others] == [0, 0]


def test_a_machines_own_network_is_closed_too(install):
    project = yocto_build("qb_net = none\nqb_opt_append = -net nic -netdev user,id=eth0,tftp=/t -nic user")
    install("runqemu", 'cat "$1"; echo "$@"')
    shown = run(project).stdout
    assert "-net nic -netdev user,id=eth0,tftp=/t,restrict=on -nic user,restrict=on\n" in shown
    assert "qemuparams=-no-reboot -nic none" in shown


# As petalinux-boot 2024.1 and 2025.2 write them, and with none.
@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("-net nic,netdev=eth3 -netdev user,id=eth3,", "-net nic,netdev=eth3 -netdev user,id=eth3,{}"),
        ("-netdev user,id=eth,tftp=/t -netdev hubport,id=h0", "-netdev user,id=eth,tftp=/t,{} -netdev hubport,id=h0"),
        ("", "-nic user,{}"),
    ],
)
@pytest.mark.parametrize(
    ("options", "added"),
    [("", "restrict=on"), ("--online --forward 2222:22", "restrict=off,hostfwd=tcp:127.0.0.1:2222-:22")],
)
def test_the_network_under_petalinux(layergen, install, given, expected, options, added):
    manifest()
    project = projects.petalinux()
    record_build(project, write(project / "images/linux/petalinux-sdimage.wic", "card"))
    install("petalinux-boot", f"qemu-system-aarch64 ${{4#--qemu-args=}} {given}")
    install("qemu-system-aarch64", 'echo "$*" > "$HERE/arguments"')
    layergen("test", project, *options.split()).expect(3, "petalinux-boot exited unexpectedly")
    assert Path("arguments").read_text() == f"-snapshot -no-reboot {expected.format(added)}\n"


def test_junit_has_only_what_jenkins_allows():
    check = Check("files", "file /a is there", Location(Path("layergen.yaml"), 7), "")
    results = [Result(check, outcome, "why", "text") for outcome in ("passed", "failed", "skipped", "error")]
    for case in ElementTree.fromstring(junit_xml("demo", results)).iter("testcase"):
        assert case.attrib.keys() == {"classname", "name", "time"}
        assert case.find("system-out").text.startswith("Defined at layergen.yaml:7\n")


def test_an_image_that_is_old_or_absent_is_named(layergen):
    project = yocto_build()
    manifest("packages: [nano]", board="qemuarm64")
    layergen("test", project, "--dry-run").expect(0, "the manifest has changed since the image was built")
    (project / "de,ploy/image.wic").unlink()
    layergen("test", project).expect(2, "image.wic no longer exists", "layergen build")
    (project / "layergen-demo.json").unlink()
    layergen("run", project).expect(2, "no image of 'demo' has been built", "layergen build")


def test_one_variant_is_tested_at_a_time(layergen):
    manifest("variants: {small: {packages: [nano]}, large: {packages: [vim]}}", board="qemuarm64")
    layergen("test", "--dry-run").expect(2, "--variant: small, large")
    assert "nano" not in layergen("test", "--dry-run", "--variant", "large").expect(0, "package vim").out


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("run --forward 0.0.0.0:2222:22", "is not two port numbers"),
        ("run --forward 70000:22", "is not two port numbers"),
        ("test --port 22", "--port has no effect without --on"),
        ("test --on kit --online", "--online has no effect with --on"),
        ("test --on=-oProxyCommand=x", "not a valid ssh address"),
        ("test --skip 'package xrtt is installed'", "did you mean 'package xrt is installed'?"),
    ],
)
def test_bad_options(layergen, arguments, phrase):
    layergen(*shlex.split(arguments), "--dry-run", "-m", EXAMPLES / "kv260/layergen.yaml").expect(2, phrase)


@needs("shellcheck")
def test_the_scripts_are_plain_sh():
    scripts = sorted(Path(__file__).parents[1].glob("layergen/**/*.sh"))
    # SC2154: their variables are set by lines that are put before them.
    subprocess.run(["shellcheck", "-s", "sh", "-e", "SC2154", *scripts], check=True)


def test_without_a_manifest_the_deployed_image_is_booted(layergen, install):
    project = projects.yocto(machine='MACHINE = "qemuarm64"')
    layergen("test", project).expect(2, "only the health checks run", "found no built image")
    stem = project / "tmp/deploy/images/qemuarm64/my-image-qemuarm64"
    write(f"{stem}.manifest")
    write(f"{stem}.tar")
    layergen("test", project).expect(2, "has no disk image that QEMU can boot", "IMAGE_FSTYPES")
    write(f"{stem}.ext4", "disk")
    write(f"{stem}.qemuboot.conf", "[config_bsp]\n")
    install("runqemu", 'cp "$1" "$HERE/used.conf"')
    layergen("test", project).expect(3, "runqemu exited unexpectedly")
    assert f"rootfs = {stem}.ext4\n" in Path("used.conf").read_text()
    layergen("test", project, "--variant", "dev").expect(2, "no layergen.yaml")
