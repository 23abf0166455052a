"""Read what an ELF file requires from the system that runs it."""

import itertools
import re
import struct
from functools import cache
from typing import BinaryIO, NamedTuple

BUILD_HOSTS = ("EM_X86_64", "EM_386")
NOT_RUN_DIRECTLY = ("EM_BPF", "EM_CUDA", "EM_AMDGPU")
"""A program on the main processor loads code for these machines into the kernel or the GPU."""
MAGIC = b"\x7fELF"
_MACHINE_NAMES = {"EM_AARCH64": "64-bit Arm", "EM_ARM": "32-bit Arm", "EM_X86_64": "x86-64", "EM_386": "32-bit x86"}
# From elf(5). For each class: the header's e_machine, e_phoff, e_phentsize and e_phnum; a segment's p_type, p_offset,
# p_vaddr and p_filesz; and a dynamic tag.
_LAYOUTS = {1: ("18xH8xI10xHH", "III4xI", "iI"), 2: ("18xH12xQ14xHH", "I4xQQ8xQ", "qQ")}
_BYTE_ORDERS = {1: "<", 2: ">"}
_PT_LOAD, _PT_DYNAMIC, _PT_INTERP = 1, 2, 3
_DT_NULL, _DT_NEEDED, _DT_STRTAB, _DT_SONAME, _DT_RPATH, _DT_RUNPATH = 0, 1, 5, 14, 15, 29
_MAX_TABLE, _MAX_STRING = 1 << 20, 1 << 14


class Elf(NamedTuple):
    machine: str
    """The name in the ELF standard, such as EM_AARCH64."""
    interpreter: str = ""
    needed: tuple[str, ...] = ()
    search_path: tuple[str, ...] = ()
    """The RUNPATH or, if there is none, the RPATH."""
    soname: str = ""


class _Segment(NamedTuple):
    kind: int
    offset: int
    address: int
    size: int


def read_elf(stream: BinaryIO) -> Elf | None:
    """Return None if the stream is not a valid ELF file. Like the loader, this reads segments and not sections.

    The parser of pyelftools needs a millisecond for each file, which would double the time to inspect an image.
    """
    stream.seek(0)
    start = stream.read(64)
    if not start.startswith(MAGIC):
        return None
    try:
        header, segment, tag = (_BYTE_ORDERS[start[5]] + layout for layout in _LAYOUTS[start[4]])
        machine, table, entry_size, count = struct.unpack_from(header, start)
        if count and entry_size < struct.calcsize(segment):
            return None
        rows = _read(stream, table, entry_size * count)
        segments = [_Segment(*struct.unpack_from(segment, rows, index * entry_size)) for index in range(count)]
        strings = _dynamic_strings(stream, segments, tag)
        interpreters = [_string(stream, each.offset) for each in segments if each.kind == _PT_INTERP and each.size]
    except (LookupError, struct.error, OverflowError, ValueError, OSError):
        return None
    directories = ":".join(strings[_DT_RUNPATH] or strings[_DT_RPATH]).split(":")
    search_path = tuple(filter(None, directories))
    needed, soname = tuple(strings[_DT_NEEDED]), "".join(strings[_DT_SONAME])
    return Elf(_standard_name(machine), "".join(interpreters[-1:]), needed, search_path, soname)


def _dynamic_strings(stream: BinaryIO, segments: list[_Segment], layout: str) -> dict[int, list[str]]:
    """Return the values of the dynamic segment's tags that name libraries and directories."""
    tags: list[tuple[int, int]] = []
    for segment in segments:
        if segment.kind == _PT_DYNAMIC:
            size = segment.size - segment.size % struct.calcsize(layout)
            rows = struct.iter_unpack(layout, _read(stream, segment.offset, size))
            tags += itertools.takewhile(lambda row: row[0] != _DT_NULL, rows)
    strings: dict[int, list[str]] = {kind: [] for kind in (_DT_NEEDED, _DT_SONAME, _DT_RPATH, _DT_RUNPATH)}
    wanted = [(kind, value) for kind, value in tags if kind in strings]
    table = _offset_of(dict(tags)[_DT_STRTAB], segments) if wanted else 0
    for kind, value in wanted:
        strings[kind].append(_string(stream, table + value))
    return strings


def _offset_of(address: int, segments: list[_Segment]) -> int:
    for segment in segments:
        if segment.kind == _PT_LOAD and 0 <= address - segment.address < segment.size:
            return address - segment.address + segment.offset
    raise ValueError("no segment has the address")


def _read(stream: BinaryIO, offset: int, size: int) -> bytes:
    stream.seek(offset)
    return stream.read(min(size, _MAX_TABLE))


def _string(stream: BinaryIO, offset: int) -> str:
    text, terminator, _ = _read(stream, offset, _MAX_STRING).partition(b"\0")
    if not terminator:
        raise ValueError("the string is truncated")
    return text.decode(errors="replace")


@cache
def _standard_name(machine: int) -> str:
    from elftools.elf.enums import ENUM_E_MACHINE

    return next((name for name, number in ENUM_E_MACHINE.items() if number == machine), str(machine))


def machine_name(machine: str) -> str:
    return _MACHINE_NAMES.get(machine, machine.removeprefix("EM_"))


def is_firmware(path: str) -> bool:
    """Return whether a path on the target is a usual place for programs that run on other processors."""
    return bool(re.search(r"/firmware/|^/boot/", path))
