"""Read, hash and diff the content of the files that layergen manages."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterator
from pathlib import Path

from layergen.diagnostics import BadInput, short
from layergen.formats.shebang import has_shebang
from layergen.formats.text import split_lines
from layergen.project.digests import Content, digest, is_binary, opened
from layergen.project.walk import Link

_MAX_DIFFED = 1 << 20


def on_disk(path: Path) -> Content:
    """Return the content of a file or a symlink."""
    return Link(os.readlink(path)) if path.is_symlink() else path


def digest_on_disk(path: Path) -> str | None:
    """Return None if the path does not exist, and an empty string if it is neither a regular file nor a symlink."""
    if os.path.islink(path) or os.path.isfile(path):
        return digest(on_disk(path))
    return "" if os.path.lexists(path) else None


def is_script(content: Content) -> bool:
    with opened(content) as stream:
        return has_shebang(stream.read(2))


def editable_bytes(path: Path) -> bytes | None:
    """Read a user's file that is about to be edited as text. Return None if it does not exist."""
    if not os.path.lexists(path):
        return None
    if not os.path.isfile(path):
        raise BadInput(f"{short(path)} is a dangling symlink, or is not a regular file")
    data = path.read_bytes()
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or is_binary(data):
        raise BadInput(f"{short(path)} is UTF-16, UTF-32 or binary", "save it as UTF-8; nothing was changed")
    return data


def diff(label: str, old: Content | None, new: Content | None, *, context: int = 3) -> Iterator[str]:
    """Yield the lines of a unified diff, without line endings."""
    names = ("/dev/null" if old is None else f"a/{label}", "/dev/null" if new is None else f"b/{label}")
    sides = []
    for content in (old, new):
        shown = os.fsencode(f"link to {content.target}\n") if isinstance(content, Link) else content
        with opened(shown or b"") as stream:
            sides.append(stream.read(_MAX_DIFFED + 1))
    if any(is_binary(side) or len(side) > _MAX_DIFFED for side in sides):
        yield f"Binary files {names[0]} and {names[1]} differ"
        return
    import difflib

    before, after = (split_lines(side.decode(errors="replace").replace("\r\n", "\n")) for side in sides)
    for line in difflib.unified_diff(before, after, *names, n=context):
        yield line.rstrip("\r\n")
        if not line.endswith(("\n", "\r")):
            yield "\\ No newline at end of file"
