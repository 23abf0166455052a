"""Classify the files of a directory or an archive: scripts, ELF files, links and private keys."""

import posixpath
import shutil
import stat
import tempfile
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple

from layergen.formats.archives import Member, archive_errors, open_archive
from layergen.formats.elf import MAGIC, Elf, read_elf
from layergen.formats.private_keys import holds_private_key
from layergen.formats.shebang import has_shebang

_MAX_FIRST_LINE = 256


class Content(NamedTuple):
    mode: int | None
    """The mode after do_unpack. None if it is unknown."""
    first_line: bytes = b""
    elf: Elf | None = None
    link: str = ""
    is_directory: bool = False
    is_key: bool = False
    """Whether the file contains a private key."""
    doubt: str = ""
    """Why a restricted mode may be accidental. Empty if it is deliberate."""

    @property
    def is_script(self) -> bool:
        return has_shebang(self.first_line)

    @property
    def is_elf(self) -> bool:
        return self.first_line.startswith(MAGIC)

    @property
    def is_program(self) -> bool:
        """Whether it is a script or an ELF file. Shared libraries count."""
        return self.is_script or self.is_elf


Tree = dict[str, Content]
"""Files, directories and links, by their relative paths."""


def content_of(path: Path) -> Content:
    """Classify a file. Its mode is the one that git would store: 0755 or 0644."""
    with path.open("rb") as stream:
        mode = 0o755 if path.stat().st_mode & stat.S_IXUSR else 0o644
        return Content(mode, stream.readline(_MAX_FIRST_LINE), read_elf(stream))


def archive_tree(path: Path) -> Tree | None:
    """List a zip or tar archive. Return None for one that Python cannot read, since BitBake may still unpack it."""
    status = path.stat()
    return _read_archive(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=16)
def _read_archive(path: Path, _changed: int, _size: int) -> Tree | None:
    """The unused arguments are part of the cache's key."""
    tree: Tree = {}
    try:
        with open_archive(path) as members:
            for member in members:
                if member.kind != "special":
                    tree[member.path] = _classify_member(member, tree)
    except archive_errors():
        return None
    return tree


def _classify_member(member: Member, earlier: Tree) -> Content:
    # BitBake unpacks as an ordinary user, with the umask 022. A zip archive from Windows has no modes.
    mode = member.mode & 0o755 or None
    if member.kind == "symlink":
        return Content(None, link=member.link)
    if member.kind == "hardlink":
        return earlier.get(posixpath.normpath(member.link).lstrip("/"), Content(None))
    if member.kind == "directory":
        return Content(mode, is_directory=True)
    with member.open() as stream:
        return _classify_stream(member.name, stream, mode)


def _classify_stream(name: str, stream: IO[bytes], mode: int | None) -> Content:
    start = stream.readline(_MAX_FIRST_LINE)
    if not start.startswith(MAGIC):
        is_key = holds_private_key(posixpath.basename(name), stream, start)
        return Content(mode, start, is_key=is_key)
    # The ELF reader seeks, and each backward seek in a compressed stream would decompress it from the start.
    with tempfile.TemporaryFile() as copy:
        copy.write(start)
        shutil.copyfileobj(stream, copy)
        return Content(mode, start, read_elf(copy))


def below(tree: Tree, directory: str) -> Tree:
    """Return the subtree of a directory. The directory itself is `.` in it."""
    prefix = "" if directory == "." else f"{directory}/"
    subtree = {name.removeprefix(prefix): content for name, content in tree.items() if name.startswith(prefix)}
    if directory in tree and tree[directory].is_directory:
        subtree["."] = tree[directory]
    return subtree


def top_directory(tree: Tree) -> str:
    """Return the directory that contains everything except hidden files. Empty if there is no such directory."""
    tops = {name.partition("/")[0] for name in tree if not name.startswith(".")}
    if len(tops) != 1:
        return ""
    top = tops.pop()
    return top if top not in tree or tree[top].is_directory else ""
