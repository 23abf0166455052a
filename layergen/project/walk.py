"""List the contents of a user's input directory."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from layergen.project import project_at
from layergen.project.base import RECORDS
from layergen.project.layer import DiskLayer

SDK_DIRECTORY = ".layergen-sdk"
_BOOKKEEPING = {".git", RECORDS}
_NEVER_INPUT = {"__pycache__", ".DS_Store", SDK_DIRECTORY}


class Link(NamedTuple):
    """A symlink, used as the content of a file to write."""

    target: str


class Listing:
    """The contents of a directory, in sorted order. Symlinks are not followed."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: list[Path] = []
        self.links: dict[Path, Link] = {}
        self.empty_directories: list[Path] = []
        self.left_out: list[Path] = []
        self.irregular: list[Path] = []
        """Devices, sockets and pipes."""

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def leads_out(self, link: Path) -> bool:
        """Return whether a symlink points outside the directory, so that it would be broken in a copy."""
        target = self.links[link].target
        end = os.path.normpath(os.path.join(os.path.dirname(self.name(link)), target))
        return os.path.isabs(target) or end.split("/")[0] == ".."


def is_generated(directory: Path) -> bool:
    """Return whether a directory is a project, or a layer that layergen generated."""
    return bool(project_at(directory)) or (os.path.isdir(directory / RECORDS) and DiskLayer(directory).exists)


def list_directory(root: Path, skip: Callable[[Path], bool] | None = None) -> Listing:
    listing, pending = Listing(root), [root]
    while pending:
        path = pending.pop()
        if path != root and path.is_symlink():
            listing.links[path] = Link(os.readlink(path))
        elif path.is_file():
            listing.files.append(path)
        elif not path.is_dir():
            listing.irregular.append(path)
        elif kept := _kept_entries(path, skip, listing):
            pending += reversed(kept)
        elif path != root:
            listing.empty_directories.append(path)
    return listing


def _kept_entries(directory: Path, skip: Callable[[Path], bool] | None, listing: Listing) -> list[Path]:
    kept = []
    for path in sorted(directory.iterdir()):
        if path.name in _BOOKKEEPING:
            continue
        is_directory = path.is_dir() and not path.is_symlink()
        if path.name in _NEVER_INPUT or (is_directory and is_generated(path)) or (skip and skip(path)):
            listing.left_out.append(path)
        else:
            kept.append(path)
    return kept
