"""What QEMU needs besides the board's own arguments, to boot an image with A/B updates through its boot loader."""

from __future__ import annotations

from pathlib import Path

from layergen.boot.options import QemuOptions
from layergen.catalog.board_schema import Qemu
from layergen.diagnostics import BadInput, short
from layergen.host.shell import Unquoted
from layergen.image.result import BuiltImage

# The build for a real PC has no firmware. Linux distributions install OVMF here.
_HOST_DIRECTORIES = ("/usr/share/ovmf", "/usr/share/qemu")
_PC_FIRMWARE = "OVMF.fd"


def firmware_arguments(name: str, built: BuiltImage | None, options: QemuOptions) -> list[str | Path]:
    if any(word == "-bios" or "if=pflash" in word for word in options.qemu_args):
        return []
    if built is None:
        return ["-bios", Unquoted('"$FIRMWARE"')]
    is_from_host = name == _PC_FIRMWARE
    for directory in (built.package_list.parent, *(_HOST_DIRECTORIES if is_from_host else ())):
        if (path := Path(directory, name)).is_file():
            # OE-Core's ovmf recipe deploys the contents of a flash chip, to which the firmware writes its variables.
            flash = f"if=pflash,format=qcow2,snapshot=on,file={str(path).replace(',', ',,')}"
            return ["-drive", flash] if path.suffix == ".qcow2" else ["-bios", path]
    if is_from_host:
        hint = "install your distribution's package ovmf, or pass --qemu-args '-bios FILE'"
        raise BadInput(f"QEMU needs the UEFI firmware {name}, which is not installed", hint)
    raise BadInput(f"{short(built.package_list.parent)} has no {name} for QEMU to start", "run 'layergen build'")


def slot_hardware(qemu: Qemu, options: QemuOptions) -> list[str]:
    """Return a watchdog, and a device for disk1 that is of the same kind as that of disk0."""
    words = ["-device", "i6300esb"]
    if options.second_disk:
        device = next((word for word in qemu.command if "drive=disk0" in word), "virtio-blk-pci,drive=disk0")
        # Each port of an AHCI controller is a bus of its own.
        words += ["-device", device.replace("disk0", "disk1") + (",bus=ide.1" if device.startswith("ide-hd") else "")]
    return words
