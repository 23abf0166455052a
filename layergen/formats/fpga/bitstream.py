"""Read the header of a .bit file."""

from pathlib import Path
from typing import NamedTuple

from layergen.formats.fpga.files import Unreadable, c_string, device_of, open_binary, truncated, unpack

PREAMBLE = bytes.fromhex("0009 0ff00ff00ff00ff0 00 0001")
STAND_IN_DESIGN = "layergen_stand_in"


class Bitstream(NamedTuple):
    design: str
    part: str
    tool_version: str

    @property
    def device(self) -> str:
        return device_of(self.part)

    @property
    def is_stand_in(self) -> bool:
        return self.design == STAND_IN_DESIGN


def read_bitstream(path: Path) -> Bitstream:
    with open_binary(path) as stream:
        if not PREAMBLE.startswith(stream.read(len(PREAMBLE))):
            raise Unreadable(
                "has no .bit header", "use the .bit that Vivado wrote; a converted bitstream must be named .bin"
            )
        # Each field is a tag, a length and a string: a is the design, b the part, c the date, d the time.
        # The tag e precedes the length of the configuration data.
        fields: dict[bytes, str] = {}
        while (tag := unpack(stream, "c")[0]) != b"e":
            if tag not in b"abcd" or tag in fields:
                raise Unreadable("has a damaged .bit header", "copy it again from where it was built")
            [length] = unpack(stream, ">H")
            [value] = unpack(stream, f"{length}s")
            fields[tag] = c_string(value)
        expected = unpack(stream, ">I")[0]
        present = path.stat().st_size - stream.tell()
    if present < expected:
        raise truncated(f": it has {present:,} of {expected:,} bytes")
    design, *options = fields.get(b"a", "").split(";")
    versions = [option.removeprefix("Version=") for option in options if option.startswith("Version=")]
    return Bitstream(design, fields.get(b"b", ""), versions[0] if versions else "")
