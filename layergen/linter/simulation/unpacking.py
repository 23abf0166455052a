"""Where do_unpack puts each entry of SRC_URI."""

from __future__ import annotations

import itertools
import posixpath
from pathlib import Path

from layergen.bitbake.evaluator import UNKNOWN, Part
from layergen.bitbake.recipe import Recipe
from layergen.bitbake.sources import Source
from layergen.bitbake.values import Values
from layergen.catalog.release_schema import Series
from layergen.diagnostics import Location
from layergen.formats.archives import archive_errors, open_tar
from layergen.linter.simulation.tree import WORKDIR, Entry, Tree

# OE-Core: the defaults in conf/bitbake.conf, by the series' `unpack` layout.
DIRECTORIES = {
    "workdir": {"S": "${WORKDIR}/${BP}"},
    "sources-unpack": {"S": "${WORKDIR}/${BP}", "UNPACKDIR": "${WORKDIR}/sources-unpack"},
    "sources": {"S": "${UNPACKDIR}/${BP}", "UNPACKDIR": "${WORKDIR}/sources"},
}
_MAX_FILES = 2000
_MAX_ARCHIVE = 2 << 20


def unpacked(recipe: Recipe, values: Values, series: Series) -> Tree:
    tree, top = Tree(), WORKDIR if series.unpack == "workdir" else posixpath.normpath(values.text("UNPACKDIR"))
    tree.add(Entry(top, "directory", Location(recipe.path)))
    for word in values.words("SRC_URI"):
        source = Source.of(word.text)
        below = posixpath.normpath(posixpath.join(top, source.parameters.get("subdir", "")))
        place = word.location or Location(recipe.path)
        has_unknown_type = UNKNOWN in source.scheme or word.text.startswith(UNKNOWN)
        has_unknown_parameters = UNKNOWN in word.text.partition(";")[2]
        if has_unknown_type or has_unknown_parameters or not top.startswith("/@"):
            tree.mark_unknown(WORKDIR, place)
        elif source.is_git:
            default = values.text("BB_GIT_DEFAULT_DESTSUFFIX") or values.text("BP")
            name = checkout_name(source, default if series.unpack == "sources" else "git")
            tree.mark_unknown(posixpath.normpath(posixpath.join(below, name)) if word.is_known else top, place)
        elif source.scheme == "file":
            _local(tree, recipe, word, source, below)
        elif source.is_download and not source.is_unpacked and word.is_known:
            tree.add(Entry(f"{below}/{source.file_name}", "file", place, word.certain))
        else:
            tree.mark_unknown(below, place)
    if series.unpack == "sources-unpack":
        _move_to_workdir(tree, top, posixpath.normpath(values.text("S")), Location(recipe.path))
    return tree


def checkout_name(source: Source, default: str) -> str:
    """Follow `unpack` in BitBake's lib/bb/fetch2/git.py."""
    if "destsuffix" in source.parameters:
        return source.parameters["destsuffix"]
    if name := posixpath.basename(source.parameters.get("subpath", "").rstrip("/")):
        return name
    return "" if "subdir" in source.parameters else default


def _local(tree: Tree, recipe: Recipe, word: Part, source: Source, below: str) -> None:
    place = word.location or Location(recipe.path)
    is_plain = word.is_known and source.path[:1] not in ("", "/", ".") and "*" not in source.path
    found = recipe.find_source(source.path) if is_plain else None
    path = posixpath.normpath(f"{below}/{source.path}")
    if found is None:
        tree.mark_unknown(below if source.is_unpacked or not is_plain else path, place)
        return
    is_only = recipe.has_one_source(source.path)
    if source.is_unpacked and found.is_file():
        for top in top_level_names(found) if is_only else [UNKNOWN]:
            tree.add(Entry(f"{below}/{top}", "file", place, word.certain))
    elif found.is_dir():
        inside = list(itertools.islice(found.rglob("*"), _MAX_FILES))
        tree.add(Entry(path, "directory", place, word.certain))
        if len(inside) == _MAX_FILES or not is_only or any(map(Path.is_symlink, inside)):
            tree.mark_unknown(path, place)
        for each in inside if is_only else ():
            name = f"{path}/{each.relative_to(found)}"
            tree.add(Entry(name, "directory" if each.is_dir() else "file", place, word.certain, each))
    else:
        tree.add(Entry(path, "file", place, word.certain, found if is_only else None))


def top_level_names(archive: Path) -> set[str]:
    """Return the archive's top-level names. A directory's name ends in /UNKNOWN."""
    try:
        if archive.stat().st_size > _MAX_ARCHIVE:
            return {UNKNOWN}
        with open_tar(archive) as listing:
            members = list(itertools.islice(listing, _MAX_FILES))
    except archive_errors():
        return {UNKNOWN}
    if len(members) == _MAX_FILES:
        return {UNKNOWN}
    names = set()
    for member in members:
        top, _, below = member.path.partition("/")
        if top not in (".", ".."):
            names.add(top if member.kind == "file" and not below else f"{top}/{UNKNOWN}")
    return names


def _move_to_workdir(tree: Tree, top: str, source_directory: str, place: Location) -> None:
    """In these series, do_unpack moves the first directory of S from UNPACKDIR to WORKDIR."""
    first = source_directory.removeprefix(f"{WORKDIR}/").partition("/")[0]
    if UNKNOWN in first or (not source_directory.startswith(top) and tree.may_contain(f"{top}/{first}")):
        tree.mark_unknown(f"{WORKDIR}/{first}", place)
