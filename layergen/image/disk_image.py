"""Open a disk image: find its rootfs, and the partitions that its fstab mounts."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tarfile import TarError
from typing import BinaryIO, NamedTuple

from layergen.diagnostics import short
from layergen.formats.archives import TAR_MAGIC, TAR_MAGIC_OFFSET, open_tar
from layergen.formats.disk.base import Damaged, FileSystem, has_at, read_at
from layergen.formats.disk.disk import Partition, expanded, partitions
from layergen.formats.disk.ext import Ext
from layergen.formats.disk.fat import Fat
from layergen.formats.disk.trees import Directory, Tar
from layergen.image.devices import parse_device
from layergen.image.initramfs import cpio_archives, extracted
from layergen.image.system import System
from layergen.image.unpack import DamagedImage, unpacked

# Every init system mounts these, whatever the fstab says.
_MAX_START_BYTES = 64 << 20
_ALWAYS_MOUNTED = ("/dev", "/proc", "/run", "/sys")
# These types do not hide the files of the rootfs.
_TRANSPARENT_TYPES = ("overlay", "swap")
# The "newc" format, and the header that U-Boot's mkimage puts before it (include/image.h).
_CPIO_STARTS = (b"07070", b"\x27\x05\x19\x56")


class FstabEntry(NamedTuple):
    device: str
    directory: str
    kind: str
    options: list[str]
    line: int

    @property
    def is_writable(self) -> bool:
        modes = [option for option in self.options if option in ("ro", "rw")]
        return modes[-1:] != ["ro"]


@dataclass(frozen=True)
class DiskImage:
    partitions: Mapping[Partition, FileSystem | None] = field(default_factory=dict)
    """Each partition with its file system, or None if layergen cannot read that type."""
    system: System | None = None
    root_partition: int = 0
    read_start: Callable[[], bytes] = bytes
    """Reads what precedes the first partition, where some boards keep their boot loader."""
    read_at: Callable[[int, int], bytes] = lambda offset, size: b""
    """Reads a number of bytes at an offset of a partitioned disk."""


@contextmanager
def open_disk_image(image: Path, also_mounted: Collection[str] = (), *, with_cpio: bool = False) -> Iterator[DiskImage]:
    """Open a partitioned image, a bare file system, a tar archive or a directory. A file may be compressed.

    `also_mounted` lists the directories that a script mounts at boot, although the fstab says `noauto`. A cpio archive
    is read only `with_cpio`, because its owners are lost and other formats are better.
    """
    if image.is_dir():
        yield _with_mounts(Directory(image), {}, also_mounted)
        return
    try:
        with unpacked(image) as plain, plain.open("rb") as stream:
            disk = expanded(stream)
            if has_at(disk, TAR_MAGIC_OFFSET, TAR_MAGIC):
                disk.seek(0)
                with open_tar(disk) as members:
                    yield _with_mounts(Tar(members), {}, also_mounted)
            elif with_cpio and (archive := _cpio_archive(disk)):
                with extracted(archive, image.parent) as system:
                    yield _with_mounts(system.root, {}, also_mounted)
            else:
                yield _read(disk, also_mounted)
    except (Damaged, TarError) as error:
        hint = "check that the disk is not full, and build again"
        raise DamagedImage(f"{short(image)} is damaged: {error}", hint) from None


def _cpio_archive(disk: BinaryIO) -> bytes:
    """Return the largest archive, because a small one with microcode may come before the rootfs."""
    if not any(has_at(disk, 0, magic) for magic in _CPIO_STARTS):
        return b""
    disk.seek(0)
    return max(cpio_archives(disk.read()), key=len, default=b"")


def _read(disk: BinaryIO, also_mounted: Collection[str]) -> DiskImage:
    if bare := _file_system(disk, 0):
        return _with_mounts(bare, {}, also_mounted)
    found = {partition: _file_system(disk, partition.start) for partition in partitions(disk)}
    root = next(filter(_is_root, found.values()), None)

    def read_start() -> bytes:
        disk.seek(0)
        return disk.read(min(_MAX_START_BYTES, *(partition.start for partition in found))) if found else b""

    return replace(_with_mounts(root, found, also_mounted), read_start=read_start, read_at=partial(read_at, disk))


def _file_system(disk: BinaryIO, start: int) -> FileSystem | None:
    for reader in (Ext, Fat):
        if reader.is_at(disk, start):
            return reader(disk, start)
    return None


def _is_root(files: FileSystem | None) -> bool:
    return files is not None and bool(files.entry("/etc") and (files.entry("/bin") or files.entry("/usr")))


def _with_mounts(
    root: FileSystem | None, found: Mapping[Partition, FileSystem | None], also_mounted: Collection[str]
) -> DiskImage:
    if root is None or not _is_root(root):
        return DiskImage(found)
    unmounted = System(root)
    mounts: dict[str, FileSystem | None] = dict.fromkeys(_ALWAYS_MOUNTED)
    if unmounted.init_system == "systemd":
        mounts["/tmp"] = None
    for entry in fstab_of(unmounted):
        path = unmounted.find(entry.directory).path
        if path == "/" or entry.kind in _TRANSPARENT_TYPES:
            continue
        if "noauto" not in entry.options or entry.directory in also_mounted:
            device = parse_device(entry.device)
            matching = (files for partition, files in found.items() if device and device.matches(partition, files))
            mounts[path] = next(matching, None)
    number = next((partition.number for partition, files in found.items() if files is root), 0)
    return DiskImage(found, System(root, mounts), number)


def fstab_of(system: System) -> Iterator[FstabEntry]:
    for number, line in enumerate(system.text("/etc/fstab").splitlines(), 1):
        device, directory, kind, options, *_ = [*line.split(), "", "", "", ""]
        if directory.startswith("/") and not device.startswith("#"):
            path = posixpath.normpath(directory.replace(r"\040", " "))
            yield FstabEntry(device, path, kind, options.split(","), number)
