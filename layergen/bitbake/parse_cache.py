"""What BitBake learned from parsing each recipe, read from bb_cache.dat.

No command prints which package depends on which: `bitbake -g` stops at recipes, and `bitbake -e` takes seconds for
each one. The cache is a row of pickles, a key and a CoreRecipeInfo in turn (Cache.sync in BitBake's cache.py).
It is no public format, so a caller must cope with a recipe that cannot be read from it.
"""

from __future__ import annotations

import contextlib
import pickle
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class ParsedRecipe:
    provides: list[str]
    packages: list[str]
    rprovides: Mapping[str, list[str]]
    rdepends: Mapping[str, list[str]]
    rrecommends: Mapping[str, list[str]]
    appends: list[str]
    local_sources: list[str]
    """The files and directories that its file:// URLs were found at."""


class _Record:
    """Takes the place of every class that the cache names, so that reading it imports and runs nothing."""

    def __init__(self, *arguments: object) -> None:
        pass


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        return _Record


def cache_link(directory: Path, multiconfig: str = "") -> Path:
    """Each configuration has a file of its own. Every run of BitBake points this link at the one that it uses."""
    return directory / (f"bb_cache.dat.{multiconfig}" if multiconfig else "bb_cache.dat")


def read_parse_cache(path: Path, keys: Collection[str]) -> dict[str, ParsedRecipe]:
    """BitBake leaves out the recipes that it parses at every run, such as those with AUTOREV."""
    recipes: dict[str, ParsedRecipe] = {}
    unreadable = (OSError, EOFError, pickle.UnpicklingError, AttributeError, KeyError, TypeError, ValueError)
    with contextlib.suppress(*unreadable), path.open("rb") as stream:
        pickles = _Unpickler(stream)
        pickles.load()  # The cache's version.
        pickles.load()  # BitBake's version.
        while len(recipes) < len(keys):
            key, record = pickles.load(), pickles.load()
            if key in keys:
                recipes[key] = _recipe(record)
    return recipes


def _recipe(record: Any) -> ParsedRecipe:
    searched = (record.file_checksums.get("do_fetch") or "").split()
    return ParsedRecipe(
        provides=record.provides,
        packages=record.packages,
        rprovides=record.rprovides_pkg,
        rdepends=record.rdepends_pkg,
        rrecommends=record.rrecommends_pkg,
        appends=record.appends,
        local_sources=[entry.removesuffix(":True") for entry in searched if entry.endswith(":True")],
    )
