"""`updates`: the boot scripts under real U-Boot, and RAUC's backend under BusyBox, on the same boot state."""

import re
import subprocess
from pathlib import Path

import pytest

from layergen.formats import boot_state
from layergen.formats.boot_state import COPY_SECTORS, BootState, as_sector, parse_copy
from layergen.formats.disk.disk import partitions
from tests.support.cli import write
from tests.support.disks import write_state
from tests.support.effects import generated
from tests.support.tools import needs
from tests.support.u_boot import FIRMWARE, UBoot, compiled, slot_disk

ARGUMENTS = "quiet dyndbg=a;b*(c)"
MANIFEST = f"updates: {{version: 1, attempts: 2}}\nkernel: {{cmdline: '{ARGUMENTS}'}}"
WHOLE = as_sector(BootState("B", 2, 1).text)
DAMAGED = [
    bytes(512),
    b"\xff" * 512,
    WHOLE.replace(b"ab_b=1", b"ab_b=3"),
    WHOLE[:50].ljust(512, b"\0"),
    WHOLE.replace(b"ab_a=2", b"ab_a='\";$(")[:512],
    as_sector(BootState("B", None, None).text),
    as_sector(BootState("B", 2, 12).text),
]


def partition_with(one, two):
    start = (b"#" * COPY_SECTORS[0] * 512 + one).ljust(COPY_SECTORS[1] * 512, b"#")
    return (start + two).ljust(1 << 20, b"#")


def copies(partition):
    return [parse_copy(partition[sector * 512 :][:512]) for sector in COPY_SECTORS]


@pytest.mark.parametrize("damaged", DAMAGED, ids=range(len(DAMAGED)))
def test_the_host_reads_the_first_valid_copy(damaged):
    older = as_sector(BootState("A", 2, None).text)
    assert boot_state.parse_state(partition_with(WHOLE, older)) == ("B", 2, 1)
    assert boot_state.parse_state(partition_with(damaged, older)) == ("A", 2, None)
    assert boot_state.parse_state(partition_with(damaged, damaged)) is None


@needs("qemu-system-aarch64", "mkimage", "mcopy")
@pytest.mark.skipif(not FIRMWARE.exists(), reason="not installed: u-boot-qemu")
def test_u_boot_counts_falls_back_and_repairs_the_state():
    files = generated(MANIFEST, release="scarthgap")
    slot = {"boot/slot.scr": compiled(files["slot.cmd"].replace("booti", "printenv bootargs; echo")), "boot/Image": "x"}
    # A reset costs more time than the script, so only the last boot has one.
    scripts = {"boot.scr": files["boot.cmd"], "quick.scr": re.sub(r"(?m)^reset$", "", files["boot.cmd"])}
    disk = slot_disk({name: compiled(text) for name, text in scripts.items()}, slot, {})
    with disk.open("rb") as file:
        _, state, slot_a, _ = partitions(file)

    def boot(script="quick.scr"):
        """Return the slot that was chosen, and the state that both copies then have."""
        boot.output = u_boot.run(f"setenv boot_scripts {script}; run bootcmd_virtio0")
        one, two = copies(disk.read_bytes()[state.start :])
        assert one == two
        return re.search(r"booting slot (\w)", boot.output)[1], one

    with UBoot(disk) as u_boot:
        assert boot() == ("A", ("A", 1, 0))
        own = "ro rootfstype=ext4 rootwait rootwait=30 panic=5 init=/usr/libexec/ab-update/init"
        assert f"bootargs= root=PARTUUID={slot_a.uuid} rauc.slot=A {own} {ARGUMENTS} \n" in boot.output

        write_state(disk, BootState("B", 1, 2))
        assert [boot(), boot(), boot()] == [("B", ("B", 1, 1)), ("B", ("B", 1, 0)), ("A", ("B", 0, 0))]
        assert [boot(), boot(), boot()] == [("B", ("A", 0, 0)), ("A", ("B", 0, 0)), ("B", ("A", 0, 0))]
        write_state(disk, BootState("B", 0, None))
        assert [boot(), boot()] == [("A", ("B", 0, None))] * 2
        write_state(disk, BootState("A", None, 0))
        assert boot() == ("B", ("A", None, 0))

        for damaged in DAMAGED:
            write_state(disk, BootState("B", 1, 2))
            boot_state.write_sector(disk, COPY_SECTORS[0], damaged)
            assert boot() == ("B", ("B", 1, 1))
        boot_state.write_sector(disk, COPY_SECTORS[1], as_sector(BootState("A", 2, 2).text))
        assert boot() == ("B", ("B", 1, 0))

        boot_state.write_sector(disk, boot_state.ARGUMENTS_SECTOR, boot_state.arguments_sector("a init=/bin/sh"))
        assert boot("boot.scr") == ("A", ("B", 0, 0))
        assert f"{ARGUMENTS} a init=/bin/sh\n" in boot.output
        assert "slot A did not start\nresetting" in boot.output


@pytest.fixture
def backend():
    """It runs in slot A."""
    text = generated(MANIFEST, release="scarthgap")["boot-state.sh"]
    write("backend", text.replace("/proc/", "").replace("/dev/slots/", ""))
    write("cmdline", "ro rauc.slot=A\n")
    Path("bin").mkdir()
    for applet in ("cat", "dd", "tr"):
        Path("bin", applet).symlink_to("/bin/busybox")

    def run(command):
        line = f"sync() {{ echo $sector >>written; }}; PATH=bin; set -- {command}; . ./backend"
        done = subprocess.run(["busybox", "sh", "-c", line], capture_output=True, text=True, check=False)
        return done.stdout.strip() if done.returncode == 0 else done.stderr

    return run


def store(one, two):
    Path("boot-state").write_bytes(partition_with(one, two))


def stored():
    partition = Path("boot-state").read_bytes()
    one, two = copies(partition)
    assert one == two
    assert partition[COPY_SECTORS[0] * 512 :][:512] == as_sector(one.text)
    assert len(partition) == 1 << 20
    return one


@needs("busybox")
def test_the_backend_follows_an_install_and_a_rollback(backend):
    store(*[as_sector(BootState("A", 1, None).text)] * 2)
    assert [backend(each) for each in ("get-primary", "get-state A", "get-state B")] == ["A", "good", "bad"]
    for command, state in {
        "set-state A good": ("A", 2, None),
        "set-primary B": ("B", 2, 2),
        "set-state B bad": ("B", 2, None),
        "set-state A bad": ("B", 0, None),
    }.items():
        assert (backend(command), stored()) == ("", state)
    store(*[as_sector(BootState("B", 1, 0).text)] * 2)
    assert [backend(each) for each in ("get-primary", "get-state B", "get-current")] == ["A", "bad", "A"]
    assert "usage" in backend("set-primary C")
    Path("boot-state").unlink()
    assert "cannot read" in backend("get-primary")


@needs("busybox")
def test_the_backend_repairs_a_copy_before_it_writes_the_whole_one(backend):
    for damaged in DAMAGED:
        for one, two, order in ((damaged, WHOLE, [1, 513]), (WHOLE, damaged, [513, 1])):
            store(one, two)
            write("written")
            assert (backend("set-state B good"), stored()) == ("", ("B", 2, 2))
            assert list(map(int, Path("written").read_text().split())) == order
    store(bytes(512), bytes(512))
    assert (backend("set-state A good"), stored()) == ("", ("A", 2, None))
