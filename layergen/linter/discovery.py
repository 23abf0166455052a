"""Find the BitBake metadata below a directory."""

import os
from pathlib import Path
from typing import NamedTuple

from layergen import rules
from layergen.bitbake.syntax import RECIPE_SUFFIXES
from layergen.diagnostics import Finding, Location
from layergen.project import project_at
from layergen.project.layer import DiskLayer

# At the top of a layer or of poky, these directories contain no metadata.
_NO_METADATA = ("bitbake", "files", "lib", "scripts", "wic")
# These have the suffix of metadata, but are for ccache and wic.
_NOT_FOR_BITBAKE = ("ccache.conf", ".wks.inc")


class Metadata(NamedTuple):
    files: list[Path]
    findings: list[Finding]
    """About the directories that were not read."""


def metadata_below(top: Path) -> Metadata:
    """Return the files that BitBake may parse, without sources, scripts and test data that only look like them."""
    found, is_layer = Metadata([], []), DiskLayer(top).exists
    pending, links, seen = [top], list[Path](), set[Path]()
    # Links come last, so that a directory is reported under its real name.
    while pending or links:
        here = (pending or links).pop()
        if here.resolve() in seen:
            continue
        seen.add(here.resolve())
        if is_layer and here != top and (os.path.exists(here / ".git") or project_at(here)):
            message = "this directory is a separate repository or build inside the layer, and was not linted"
            found.findings.append(rules.LAYERS_UNLINTED.at(Location(here), message, "pass its path to lint it"))
            continue
        try:
            files, directories = _entries(here)
        except OSError as error:
            found.findings.append(rules.UNREADABLE.at(Location(here), f"cannot be read: {error.strerror}"))
            continue
        found.files.extend(files)
        for directory in reversed(directories):
            (links if directory.is_symlink() else pending).append(directory)
    return found


def _entries(directory: Path) -> tuple[list[Path], list[Path]]:
    """Return the metadata in a directory, and the subdirectories that may contain more."""
    file_names, directory_names = list[str](), list[str]()
    with os.scandir(directory) as entries:
        for entry in entries:
            (directory_names if os.path.isdir(entry) else file_names).append(entry.name)

    suffixes = (*RECIPE_SUFFIXES, ".bbclass", ".inc", *([".conf"] if _is_conf_directory(directory) else []))
    metadata = [name for name in file_names if name.endswith(suffixes) and not name.endswith(_NOT_FOR_BITBAKE)]

    is_top = DiskLayer(directory).exists or "oe-init-build-env" in file_names
    has_recipes = any(name.endswith(RECIPE_SUFFIXES) for name in file_names)
    subdirectories = []
    for name in sorted(directory_names):
        if name.startswith(".") or (is_top and name in _NO_METADATA):
            continue
        if not (has_recipes and _holds_sources(directory / name)):
            subdirectories.append(directory / name)
    return [directory / name for name in sorted(metadata)], subdirectories


def _is_conf_directory(directory: Path) -> bool:
    return "conf" in directory.parts[-4:] and not any(part.startswith("recipes-") for part in directory.parts)


def _holds_sources(directory: Path) -> bool:
    """A directory next to a recipe contains that recipe's sources, unless it contains recipes itself."""
    if directory.name.startswith(("recipes-", "conf", "classes")) or not os.access(directory, os.R_OK):
        return False
    return not any(name.endswith(RECIPE_SUFFIXES) for name in os.listdir(directory))
