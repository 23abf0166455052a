"""The files in a folder of the user's."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from layergen.project import project_at
from layergen.project.base import RECORDS

SDK_FOLDER = ".layergen-sdk"
_NEVER = {".git", "__pycache__", ".DS_Store", RECORDS, SDK_FOLDER}

OnFault = Callable[[Path, str], None]
"""Takes an entry that cannot be copied, and the end of a sentence that starts with its name."""


def files_below(
    folder: Path, on_fault: OnFault, skip: Callable[[Path], bool] | None = None, above: tuple[Path, ...] = ()
) -> Iterator[Path]:
    """In a fixed order, through links, and never into a project or a layer that layergen wrote."""
    above = (*above, folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.name in _NEVER or (skip and skip(path)):
            continue
        if os.path.isfile(path):
            yield path
        elif not os.path.isdir(path):
            on_fault(path, "is a dangling link, or no regular file")
        elif path.resolve() in above:
            on_fault(path, "links to a folder that holds it")
        elif not os.path.isdir(path / RECORDS) and not project_at(path):
            yield from files_below(path, on_fault, skip, above)
