"""The commands that start QEMU. They are data, so a dry run prints exactly what a real run executes."""

from __future__ import annotations

import configparser
import io
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from layergen.boot.firmware import firmware_arguments, slot_hardware
from layergen.boot.image_under_test import ImageUnderTest
from layergen.boot.options import QemuOptions
from layergen.builder import builder_for
from layergen.catalog.board_schema import Qemu
from layergen.diagnostics import BadInput, short
from layergen.flows import PETALINUX
from layergen.formats.compression import DECOMPRESSORS
from layergen.formats.text import read_text
from layergen.host.shell import Unquoted, shell_line
from layergen.image.result import BuiltImage
from layergen.layer.machine import elf_machine
from layergen.layer.menus import images_directory
from layergen.manifest.load import find_manifest
from layergen.manifest.target import Target

EARLY_SHELL = "init=/bin/sh"
_SPARE_MIB = 256
# The copy shares its blocks with the image if the file system supports that. Otherwise it is sparse.
_COPY = ("cp", "--dereference", "--remove-destination", "--reflink=auto", "--sparse=always")
_USER_NETWORK = re.compile(r"(?<!\S)-(?:netdev|net|nic)\s+user\S*")
_QEMU_WRAPPER = Path(__file__).parent / "scripts/qemu_wrapper.sh"
# The programs that petalinux-boot may start (QemuArchSetup in its boot_qemu.py).
_PETALINUX_QEMUS = ("qemu-system-aarch64", "qemu-system-microblaze", "qemu-system-microblazeel")


class CannotEmulate(BadInput):
    """QEMU cannot boot the images of this target."""


@dataclass(frozen=True)
class Launch:
    program: str
    lines: Sequence[str]
    """Commands for bash. The last one runs until QEMU exits."""
    files: Mapping[Path, str] = field(default_factory=dict)
    """Files to write before the launch and delete afterwards."""
    scratch: Path | None = None
    """A directory that the commands create. It is deleted afterwards."""
    kernel_args: str = ""
    """Empty if a boot loader sets them."""

    @property
    def script(self) -> list[str]:
        return [*(f"# layergen: write {path}, for this boot only" for path in self.files), *self.lines]


def launch_of(under_test: ImageUnderTest, options: QemuOptions) -> Launch:
    """If the image is not built yet, the commands use shell variables for its paths."""
    target, built = under_test.target, under_test.built
    if under_test.layer.updates:
        return _boot_loader(under_test, options)
    if options.disk:
        raise BadInput("--disk needs an image with 'updates'", "without it, QEMU discards all writes to the disk")
    if target.flow is PETALINUX:
        return _petalinux_boot(under_test, options)
    qemu = qemu_of(target)
    if qemu and qemu.replaces_runqemu:
        return _qemu_system(under_test, qemu, options)
    if built and built.qemuboot:
        return _runqemu(under_test, built, built.qemuboot, options)
    if not built and (target.facts.has_qemuboot or target.bsp_machine.startswith("qemu")):
        line = shell_line("runqemu", Unquoted('"$QEMUBOOT_CONF"'), *_runqemu_words(options, options.qemu_args))
        return Launch("runqemu", [*_environment(under_test), line])
    if qemu:
        return _qemu_system(under_test, qemu, options)
    cause = f"QEMU cannot emulate {target.board.name}"
    if target.facts.has_qemuboot:
        cause = f"the build has no qemuboot.conf, and without one {cause}"
    raise _cannot_boot(cause, target)


def _cannot_boot(cause: str, target: Target) -> CannotEmulate:
    # A separate directory keeps setup's poky clone apart from the vendor's layers.
    arguments = ["qemu/build", "--board", _emulator_for(target)]
    if find_manifest(Path.cwd()) != target.document.path.absolute():
        arguments += ["-m", short(target.document.path)]
    if target.variant:
        arguments += ["--variant", target.variant]
    commands = " && ".join(shell_line("layergen", command, *arguments) for command in ("setup", "build", "test"))
    hint = f"test on the board with 'layergen test --on USER@HOST', or build the software for QEMU: {commands}"
    return CannotEmulate(cause, hint)


def _emulator_for(target: Target) -> str:
    """Prefer an emulator with the board's processor, so that the manifest's prebuilt programs run on it."""
    for board in target.catalog.boards:
        if board.file.is_emulator and board.file.elf_machine == elf_machine(target):
            return board.name
    return "qemuarm64"


def qemu_of(target: Target) -> Qemu | None:
    """If the manifest names only a board family, the machine determines the QEMU settings."""
    board = target.catalog.board_of_machine(target.bsp_machine)
    return target.facts.qemu or (board.facts(target.release, target.flow).qemu if board else None)


def _environment(under_test: ImageUnderTest) -> list[str]:
    return builder_for(under_test.target, under_test.layer, under_test.executor.environment).setup


def scratch_of(target: Target) -> Path:
    """The directory is in the project, because /tmp is often too small for an SD image."""
    return (target.project.build_directory if target.project else Path("build")) / f".layergen-boot-{os.getpid()}"


def _uncompressed_name(image: Path) -> str:
    return image.stem if image.suffix in DECOMPRESSORS else image.name


def _copy_line(image: Path, copy: Path) -> str:
    if image.suffix in DECOMPRESSORS:
        unpack = shell_line(DECOMPRESSORS[image.suffix], Unquoted("<"), image)
        return f"{unpack} | {shell_line('cp', '--sparse=always', '/dev/stdin', copy)}"
    return shell_line(*_COPY, image, copy)


def _enlarge_lines(under_test: ImageUnderTest, copy: Path) -> list[str]:
    """Add enough space for a partition to more than double, so that a check can detect that it grew."""
    for partition in under_test.layer.partitions.values():
        if partition.grow:
            return [shell_line("truncate", "-s", f"+{partition.size + _SPARE_MIB}M", copy)]
    return []


def copy_lines(under_test: ImageUnderTest, image: Path, copy: Path) -> list[str]:
    return [_copy_line(image, copy), *_enlarge_lines(under_test, copy)]


def _disk(
    under_test: ImageUnderTest, image: Path, scratch: Path, *, is_sd_card: bool = False
) -> tuple[Path, list[str]]:
    """Return a file that QEMU can use as a disk, and the commands that create it."""
    copy = scratch / _uncompressed_name(image)
    enlarge = _enlarge_lines(under_test, copy)
    if image.suffix not in DECOMPRESSORS and not is_sd_card and not enlarge:
        return image, []
    lines = [shell_line("mkdir", "-p", scratch), _copy_line(image, copy), *enlarge]
    if is_sd_card:
        # QEMU requires the size of an SD card to be a power of two (sd_realize in its hw/sd/sd.c).
        round_up = f"size=1; while ((size < $({shell_line('stat', '-c', '%s', copy)}))); do ((size *= 2)); done"
        lines.append(f"{{ {round_up}; {shell_line('truncate', '-s', Unquoted('$size'), copy)}; }}")
    return copy, lines


def _netdev(options: QemuOptions) -> str:
    return f"user,id=net0,{_slirp_options(options)}"


def _slirp_options(options: QemuOptions) -> str:
    forwards = [f"hostfwd=tcp:127.0.0.1:{host}-:{guest}" for host, guest in options.forwards]
    return ",".join([f"restrict={'off' if options.online else 'on'}", *forwards])


def _root_device(disk: str, partition: int) -> str:
    if not partition:
        return disk
    return f"{disk}p{partition}" if disk[-1].isdigit() else f"{disk}{partition}"


def _qemu_system(under_test: ImageUnderTest, qemu: Qemu, options: QemuOptions) -> Launch:
    built, scratch = under_test.built, scratch_of(under_test.target)
    root = _root_device(qemu.disk, built.root_partition if built else 0)
    words = [f"root={root} rw rootwait console={qemu.console}"]
    if under_test.layer.kernel_arguments:
        words.append(under_test.layer.kernel_arguments.text)
    if options.early_shell:
        words.append(EARLY_SHELL)
    kernel_args = " ".join(words)
    drive = "id=disk0,if=none,format=raw,snapshot=on,file="
    lines: list[str] = []
    files: list[str | Path] = ["-kernel", Unquoted('"$KERNEL"'), "-drive", Unquoted(f'{drive}"$IMAGE"')]
    if built:
        if built.kernel is None:
            raise BadInput("the build did not deploy a kernel for QEMU to boot", "run 'layergen build'")
        disk, lines = _disk(under_test, built.image, scratch)
        files = ["-kernel", built.kernel, "-drive", drive + str(disk).replace(",", ",,")]
        if built.initramfs:
            files += ["-initrd", built.initramfs]
    console = ("-display", "none", "-serial", "mon:stdio", *options.reboot_args)
    line = shell_line(
        *qemu.command, *console, "-netdev", _netdev(options), *files, "-append", kernel_args, *options.qemu_args
    )
    return Launch(qemu.command[0], [*lines, line], scratch=scratch, kernel_args=kernel_args)


def _boot_loader(under_test: ImageUnderTest, options: QemuOptions) -> Launch:
    """Start the firmware, and not the kernel, with a writable copy of the whole disk."""
    target, built = under_test.target, under_test.built
    qemu, slot_boot = qemu_of(target), target.facts.slot_boot
    if not (qemu and slot_boot and slot_boot.qemu_firmware):
        raise _cannot_boot(f"QEMU cannot run the boot loader of {target.board.name}", target)
    scratch = None if options.disk else scratch_of(target)
    disk = (options.disk or scratch_of(target) / "disk.img").absolute()
    lines = []
    if built and disk.exists() and built.image.exists() and disk.samefile(built.image):
        raise BadInput(f"--disk: {short(disk)} is the built image, which must not change", "name a new file")
    if not disk.exists():
        # An interrupted copy must not pass for a disk.
        partial = disk.with_name(f"{disk.name}.part")
        copy = copy_lines(under_test, built.image, partial) if built else [f'cp "$IMAGE" {shell_line(partial)}']
        lines = [shell_line("mkdir", "-p", disk.parent), *copy, shell_line("mv", partial, disk)]
    words = [*qemu.command, "-display", "none", "-serial", "mon:stdio", *options.reboot_args]
    words += ["-netdev", _netdev(options), "-drive", _drive("disk0", disk), *slot_hardware(qemu, options)]
    if options.second_disk:
        words += ["-drive", _drive("disk1", options.second_disk) + ",snapshot=on"]
    firmware = firmware_arguments(slot_boot.qemu_firmware, built, options)
    return Launch(qemu.command[0], [*lines, shell_line(*words, *firmware, *options.qemu_args)], scratch=scratch)


def _drive(name: str, file: Path) -> str:
    return f"id={name},if=none,format=raw,file={str(file.absolute()).replace(',', ',,')}"


def _runqemu_words(options: QemuOptions, qemu_args: Sequence[str]) -> list[str]:
    words = ["nographic", "slirp", "snapshot", f"qemuparams={shlex.join([*options.reboot_args, *qemu_args])}"]
    return [*words, f"bootparams={EARLY_SHELL}"] if options.early_shell else words


def _runqemu(under_test: ImageUnderTest, built: BuiltImage, qemuboot: Path, options: QemuOptions) -> Launch:
    """Run with a copy of qemuboot.conf. Only that can change runqemu's port forwards, which older releases expose.

    The QB_* variables are described in OE-Core's qemuboot.bbclass.
    """
    parser, scratch = _read_qemuboot(qemuboot), scratch_of(under_test.target)
    conf = parser["config_bsp"]
    # EDF's common machines clear QB_MACHINE. Those that rely on QEMU's default, like qemux86, have no such key.
    if conf.get("qb_machine") == "":
        machine = conf.get("machine") or under_test.target.bsp_machine
        cause = f"QEMU cannot boot this image: {machine} has no QEMU machine (QB_MACHINE is empty)"
        raise _cannot_boot(cause, under_test.target)
    if not options.online:
        # A machine can add its own user-mode networking, for example in QB_OPT_APPEND.
        for key, value in conf.items():
            conf[key] = _USER_NETWORK.sub(lambda found: f"{found[0].rstrip(',')},restrict=on", value)
    disk, lines = _disk(under_test, built.image, scratch, is_sd_card="if=sd" in conf.get("qb_rootfs_opt", ""))
    conf["rootfs"] = str(disk)
    conf["qb_slirp_opt"] = f"-netdev {_netdev(options)}"
    # An SD image has no boot loader for QEMU's own machines, so the kernel is passed as for a bare file system.
    conf["qb_fsinfo"] = "wic:no-kernel-in-fs"
    if re.fullmatch(r"/dev/[shv]d[a-z]", root := conf.get("qb_kernel_root", "/dev/vda")):
        conf["qb_kernel_root"] = _root_device(root, built.root_partition)

    qemu_args, kernel_args = list(options.qemu_args), ""
    if conf.get("qb_net") == "none" and not options.online:
        # kirkstone's runqemu then passes no networking option, and QEMU's default is unrestricted.
        qemu_args += ["-nic", "none"]
    if conf.get("qb_default_kernel") != "none":
        kernel_args = f"{conf.get('qb_kernel_cmdline_append', '')} {EARLY_SHELL if options.early_shell else ''}"
        if built.initramfs and "-initrd" not in conf.get("qb_opt_append", ""):
            qemu_args += ["-initrd", str(built.initramfs)]

    # runqemu looks for the kernel next to its configuration file.
    own_conf, text = qemuboot.with_name(f"{scratch.name}.qemuboot.conf"), io.StringIO()
    parser.write(text)
    line = shell_line("runqemu", own_conf, disk.suffix[1:], *_runqemu_words(options, qemu_args))
    return Launch(
        "runqemu", [*_environment(under_test), *lines, line], {own_conf: text.getvalue()}, scratch, kernel_args
    )


def _read_qemuboot(path: Path) -> configparser.ConfigParser:
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(read_text(path, normalize=True))
        parser.options("config_bsp")
    except (configparser.Error, FileNotFoundError):
        raise BadInput(f"{short(path)} is missing or corrupt", "run 'layergen build'") from None
    return parser


def _petalinux_boot(under_test: ImageUnderTest, options: QemuOptions) -> Launch:
    """petalinux-boot resizes the disk in place, so it runs in a project of symlinks with a copy of the SD image."""
    # Only the wrapper accepts -layergen-network. If petalinux-boot bypasses it, QEMU fails instead of going online.
    qemu_args = ["-snapshot", *options.reboot_args, "-layergen-network", _slirp_options(options), *options.qemu_args]
    # The path is relative to the project, which the environment's last command enters.
    scratch = Path("build", scratch_of(under_test.target).name)
    images, sd_image = scratch / "images/linux", "petalinux-sdimage.wic"
    built_into = images_directory(under_test.target)
    image = under_test.built.image if under_test.built else Path(built_into, sd_image)
    lines = [
        *_environment(under_test),
        shell_line("mkdir", "-p", images, scratch / "build", scratch / "bin"),
        *(shell_line("install", "-m", "755", _QEMU_WRAPPER, scratch / "bin" / name) for name in _PETALINUX_QEMUS),
        shell_line("cp", "-r", ".petalinux", scratch),
        shell_line("ln", "-s", Unquoted('"$PWD"/{project-spec,components}'), scratch),
        shell_line("ln", "-s", Unquoted(f'"$(realpath {shell_line(built_into)})"/*'), images),
        shell_line("rm", "-f", images / sd_image, images / "rootfs.ext4", images / "system.dts"),
        _copy_line(image, images / sd_image),
        *_enlarge_lines(under_test, images / sd_image),
        # With an initramfs, petalinux-boot attaches this file as the SD card of most machines.
        shell_line("ln", "-s", sd_image, images / "rootfs.ext4"),
        shell_line("cd", scratch),
        # petalinux-boot searches EXTERNAL_TOOLS_PATH before PATH.
        'export PATH="$PWD/bin:$PATH" EXTERNAL_TOOLS_PATH="$PWD/bin:${EXTERNAL_TOOLS_PATH:-}"',
        shell_line(
            "petalinux-boot",
            "--qemu",
            "--kernel",
            "--qemu-no-gdb",
            f"--qemu-args={shlex.join(qemu_args)}",
        ),
    ]
    return Launch("petalinux-boot", lines, scratch=scratch_of(under_test.target))
