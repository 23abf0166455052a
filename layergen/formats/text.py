"""Read text files, and convert between text and bytes."""

from __future__ import annotations

import codecs
import errno
import os
import re
from pathlib import Path

BOM = "\N{ZERO WIDTH NO-BREAK SPACE}"
"""The byte-order mark, as it appears in decoded text."""

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def read_text(path: Path, *, normalize: bool = False) -> str:
    """Read a UTF-8 file.

    By default nothing is lost: `to_bytes` gives back the file's bytes. `normalize` is for text that is only parsed or
    searched. It drops a byte-order mark, converts line endings to LF, and replaces bytes that are not UTF-8.
    """
    if path.is_fifo() or path.is_char_device():
        raise OSError(errno.EINVAL, "it is not a regular file", path)  # Reading it might never end.
    return path.read_text("utf-8-sig", "replace") if normalize else to_text(path.read_bytes())


def displayed_lines(path: Path) -> list[str]:
    """Return a file's lines as an editor shows them. A YAML file may be UTF-16, with a byte-order mark."""
    text = read_text(path)
    if (data := to_bytes(text)).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", "replace")
    return split_lines(without_bom(text))


def text_of(path: Path) -> str:
    """Return the normalized text of a file. A missing file is empty."""
    return read_text(path, normalize=True) if path.is_file() else ""


def lines_of(path: Path) -> list[str]:
    """Return the exact lines of a file, with their line endings. A missing file has none."""
    return split_lines(read_text(path)) if os.path.isfile(path) else []


def split_lines(text: str) -> list[str]:
    """Split text into lines, and keep the line endings. Unlike in str.splitlines, a form feed does not end a line."""
    return _LINE.findall(text)


def without_comment_lines(text: str) -> str:
    """Remove the lines that start with #, also after blanks."""
    return "\n".join(line for line in text.split("\n") if not line.lstrip().startswith("#"))


def without_bom(text: str) -> str:
    return text.removeprefix(BOM)


def to_text(data: bytes) -> str:
    """Decode UTF-8. Invalid bytes become surrogates, which `to_bytes` converts back."""
    return data.decode("utf-8", "surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def escaped(text: str, with_backslash: str, doubled: str) -> str:
    """Put a backslash before each character of `with_backslash`, and write each one of `doubled` twice."""
    replacements = {ord(character): f"\\{character}" for character in with_backslash}
    replacements |= {ord(character): character * 2 for character in doubled}
    return text.translate(replacements)
