"""Small FPGA files with valid headers."""

import struct

K26 = "xck26-sfvc784-2LV-c"

DTSI = """\
/dts-v1/;
/plugin/;

&fpga_full {
    firmware-name = "old.bit.bin";
};
"""


def bitstream(part=K26, design="design_1_wrapper", size=1024):
    def field(tag, text):
        return tag + struct.pack(">H", len(text) + 1) + text.encode() + b"\0"

    start = b"\xff" * 64 + bytes.fromhex("000000bb 11220044 ffffffff ffffffff aa995566")
    payload = start + bytes.fromhex("20000000") * ((size - len(start)) // 4)
    return b"".join(
        [
            bytes.fromhex("0009 0ff00ff00ff00ff0 00 0001"),
            field(b"a", f"{design};UserID=0XFFFFFFFF;Version=2020.2"),
            field(b"b", part),
            field(b"c", "2021/01/01"),
            field(b"d", "00:00:00"),
            b"e" + struct.pack(">I", len(payload)) + payload,
        ]
    )


def xclbin(device="xck26"):
    xml = f'<project name="stand-in"><device fpgaDevice="zynquplus:{device}:sfvc784:-2LV:c"/></project>'.encode()
    header = struct.pack("<8si292xQ136xI4x", b"xclbin2\0", -1, 496 + len(xml), 1)
    return header + struct.pack("<I20xQQ", 2, 496, len(xml)) + xml


def dtbo(firmware_name):
    return _tree("region", {"firmware-name": firmware_name})


def dtb(labels):
    return _tree("__symbols__", dict.fromkeys(labels, "/"))


def _tree(node, properties):
    def padded(text):
        return text.encode() + b"\0" * (4 - len(text) % 4)

    structure, strings = struct.pack(">I4xI", 1, 1) + padded(node), b""
    for name, value in properties.items():
        structure += struct.pack(">III", 3, len(value) + 1, len(strings)) + padded(value)
        strings += name.encode() + b"\0"
    structure += struct.pack(">III", 2, 2, 9)
    offsets = (56 + len(structure) + len(strings), 56, 56 + len(structure), 40)
    return struct.pack(">10I16x", 0xD00DFEED, *offsets, 17, 16, 0, len(strings), len(structure)) + structure + strings
