"""The compression formats of images and archives."""

from typing import NamedTuple


class Compression(NamedTuple):
    compress: tuple[str, ...]
    """The program and its options. wic uses the program's name for the format."""
    decompress: str
    """The program that decompresses to standard output."""
    magic: bytes
    """The first bytes of a compressed file."""


COMPRESSIONS = {
    "xz": Compression(("xz", "-T0"), "xzcat", b"\xfd7zXZ"),
    "gz": Compression(("gzip",), "zcat", b"\x1f\x8b"),
    "bz2": Compression(("bzip2",), "bzcat", b"BZh"),
    "zst": Compression(("zstd",), "zstdcat", b"\x28\xb5\x2f\xfd"),
}
"""The key is the file suffix, without the dot."""

DECOMPRESSORS = {f".{suffix}": compression.decompress for suffix, compression in COMPRESSIONS.items()}
