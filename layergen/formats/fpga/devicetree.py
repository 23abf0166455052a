"""Read the parts of a device tree, source or compiled, that decide whether an overlay builds and loads."""

import io
import os
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from layergen.formats.fpga.files import Unreadable, c_string, open_binary, truncated, unpack
from layergen.formats.text import to_text, without_bom

MAX_BYTES = 16 << 20
PLUGIN_TAG = r"(?:^|;)[ \t]*/plugin/"
"""Marks a source as an overlay."""
# The Devicetree Specification, chapter 5, "Flattened Devicetree (DTB) Format".
_FDT_MAGIC = 0xD00DFEED
_BEGIN_NODE, _END_NODE, _PROPERTY, _END = 1, 2, 3, 9
_COMMENT_OR_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)


class TreeSource(NamedTuple):
    path: Path
    code: str
    """The text with its comments replaced by spaces, so that offsets and line numbers are unchanged."""

    def find(self, pattern: str) -> Iterator[tuple[int, re.Match[str]]]:
        """Yield each match of a pattern with its line number."""
        line, counted_to = 1, 0
        for match in re.finditer(pattern, self.code, re.MULTILINE):
            line += self.code.count("\n", counted_to, match.start())
            counted_to = match.start()
            yield line, match

    def first_line(self, pattern: str) -> int | None:
        return next((line for line, _ in self.find(pattern)), None)

    def includes(self) -> Iterator[tuple[int, str]]:
        """Yield the files that are included in quotes. Those in angle brackets come from the kernel."""
        for line, match in self.find(r'^[ \t]*(?:#[ \t]*include|/include/)[ \t]*"([^"]+)"'):
            yield line, match[1]


def without_comments(text: str) -> str:
    """Replace comments with spaces. Strings are matched too, because they may contain `//` or `/*`."""

    def blank(found: re.Match[str]) -> str:
        is_string = found[0].startswith('"')
        return found[0] if is_string else re.sub(".", " ", found[0])

    return _COMMENT_OR_STRING.sub(blank, text)


def for_overlay(text: str) -> str:
    """Replace `/ {` with `&{/} {`. In an overlay, nodes under its own root never reach the base tree."""
    for root in reversed(list(re.finditer(r"(?:^|;)\s*(/)\s*\{", without_comments(text), re.MULTILINE))):
        text = text[: root.start(1)] + "&{/}" + text[root.end(1) :]
    return text


def read_source(path: Path) -> TreeSource:
    return TreeSource(path, without_comments(without_bom(to_text(_read_whole(path)))))


def is_readable(source: Path) -> bool:
    try:
        read_source(source)
    except Unreadable:
        return False
    return True


def included_by(source: Path) -> list[Path]:
    """Return the existing files that a source includes, directly or indirectly."""
    found, seen = [source], {source}
    for path in found:
        try:
            names = [name for _, name in read_source(path).includes()]
        except Unreadable:
            continue
        for name in dict.fromkeys(names):
            included = Path(os.path.normpath(path.parent / name))
            if included not in seen and os.path.isfile(included):
                found.append(included)
                seen.add(included)
    return found[1:]


class TreeBlob(NamedTuple):
    firmware_name: str | None
    labels: frozenset[str]
    """The labels that overlays can refer to."""
    needs: frozenset[str]
    """The labels that the base tree must have."""


def read_blob(path: Path) -> TreeBlob:
    return parse_blob(_read_whole(path))


def parse_blob(data: bytes) -> TreeBlob:
    magic, size, structure, strings = unpack(io.BytesIO(data), ">4I")
    if magic != _FDT_MAGIC:
        raise Unreadable("is not a compiled device tree", "a source must be named .dtsi or .dts")
    if len(data) < size:
        raise truncated(f": it has {len(data):,} of {size:,} bytes")
    try:
        properties = list(_properties(data, structure, strings))
    except (struct.error, ValueError, IndexError):
        raise Unreadable("is a damaged device tree", "compile it again") from None
    return TreeBlob(
        next((c_string(value) for _, name, value in properties if name == "firmware-name"), None),
        frozenset(name for node, name, _ in properties if node == "__symbols__"),
        frozenset(name for node, name, _ in properties if node == "__fixups__"),
    )


def _read_whole(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise Unreadable("is larger than the limit of 16 MiB for a device tree", "check that it is the right file")
    with open_binary(path) as stream:
        return stream.read()


def _properties(data: bytes, offset: int, strings: int) -> Iterator[tuple[str, str, bytes]]:
    """Yield the node, the name and the value of each property."""

    def text_at(start: int) -> str:
        return c_string(data[start : data.index(b"\0", start)])

    nodes: list[str] = []
    while (token := struct.unpack_from(">I", data, offset)[0]) != _END:
        offset += 4
        if token == _BEGIN_NODE:
            nodes.append(text_at(offset))
            offset += len(nodes[-1]) + 1
        elif token == _END_NODE:
            nodes.pop()
        elif token == _PROPERTY:
            length, name = struct.unpack_from(">II", data, offset)
            yield nodes[-1], text_at(strings + name), data[offset + 8 : offset + 8 + length]
            offset += 8 + length
        offset += -offset % 4  # Tokens are aligned to four bytes.
