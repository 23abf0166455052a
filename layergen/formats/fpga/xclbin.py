"""Read the header of an .xclbin file. The layout is `struct axlf` in XRT's xclbin.h."""

import re
from pathlib import Path
from typing import NamedTuple

from layergen.formats.fpga.files import Unreadable, device_of, open_binary, truncated, unpack

MAGIC = b"xclbin2\0"
_EMBEDDED_METADATA = 2
_MAX_SECTIONS = 0x10000
_METADATA_HEAD = 1 << 16


class Xclbin(NamedTuple):
    device: str
    """Empty if the file does not name its device."""


def read_xclbin(path: Path) -> Xclbin:
    size = path.stat().st_size
    with open_binary(path) as stream:
        if not MAGIC.startswith(stream.read(len(MAGIC))):
            raise Unreadable("has no xclbin header", "use the .xclbin that the Vitis linker wrote")
        expected, sections = unpack(stream, "<296xQ136xI4x")
        if size < expected:
            raise truncated(f": it has {size:,} of {expected:,} bytes")
        for _ in range(min(sections, _MAX_SECTIONS)):
            kind, offset, length = unpack(stream, "<I20xQQ")
            if kind == _EMBEDDED_METADATA and offset < size:
                stream.seek(offset)
                part = re.search(rb'fpgaDevice="\w*:(\w+)', stream.read(min(length, _METADATA_HEAD)))
                return Xclbin(device_of(part[1].decode()) if part else "")
    return Xclbin("")
