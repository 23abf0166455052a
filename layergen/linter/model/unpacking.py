"""Where do_unpack puts each entry of SRC_URI."""

from __future__ import annotations

import itertools
import posixpath
import tarfile
from pathlib import Path

from layergen.bitbake.recipe import Recipe
from layergen.bitbake.sources import Source
from layergen.bitbake.values import UNKNOWN, Part, Values
from layergen.catalog.releases import Series
from layergen.diagnostics import Location
from layergen.linter.model.tree import WORKDIR, Entry, Tree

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
        if (
            UNKNOWN in source.scheme + word.text[:1]
            or UNKNOWN in word.text.partition(";")[2]
            or not top.startswith("/@")
        ):
            tree.open(WORKDIR, place)
        elif source.is_git:
            usual = values.text("BP") if series.unpack == "sources" else "git"
            name = posixpath.basename(source.parameters.get("subpath", "").rstrip("/"))
            name = source.parameters.get("destsuffix", name or ("" if "subdir" in source.parameters else usual))
            tree.open(posixpath.normpath(posixpath.join(below, name)) if word.is_known else top, place)
        elif source.scheme == "file":
            _local(tree, recipe, word, source, below)
        elif source.is_download and not source.is_unpacked and word.is_known:
            tree.add(Entry(f"{below}/{source.file_name}", "file", place, word.certain))
        else:
            tree.open(below, place)
    if series.unpack == "sources-unpack":
        _move_to_workdir(tree, top, posixpath.normpath(values.text("S")), Location(recipe.path))
    return tree


def _local(tree: Tree, recipe: Recipe, word: Part, source: Source, below: str) -> None:
    place = word.location or Location(recipe.path)
    is_plain = word.is_known and source.path[:1] not in ("", "/", ".") and "*" not in source.path
    found = recipe.find_source(source.path) if is_plain else None
    path = posixpath.normpath(f"{below}/{source.path}")
    if found is None:
        tree.open(below if source.is_unpacked or not is_plain else path, place)
        return
    is_only = recipe.has_one_source(source.path)
    if source.is_unpacked and found.is_file():
        for top in _tops(found) if is_only else [UNKNOWN]:
            tree.add(Entry(f"{below}/{top}", "file", place, word.certain))
    elif found.is_dir():
        inside = list(itertools.islice(found.rglob("*"), _MAX_FILES))
        tree.add(Entry(path, "directory", place, word.certain))
        if len(inside) == _MAX_FILES or not is_only or any(map(Path.is_symlink, inside)):
            tree.open(path, place)
        for each in inside if is_only else ():
            name = f"{path}/{each.relative_to(found)}"
            tree.add(Entry(name, "directory" if each.is_dir() else "file", place, word.certain, each))
    else:
        tree.add(Entry(path, "file", place, word.certain, found if is_only else None))


def _tops(archive: Path) -> set[str]:
    """A directory at its top ends in UNKNOWN."""
    try:
        if archive.stat().st_size > _MAX_ARCHIVE:
            return {UNKNOWN}
        with tarfile.open(archive) as opened:
            members = list(itertools.islice(opened, _MAX_FILES))
    except (tarfile.TarError, OSError, EOFError):
        return {UNKNOWN}
    names = ((posixpath.normpath(member.name).lstrip("/"), member.isfile()) for member in members)
    tops = {name if is_file and "/" not in name else f"{name.partition('/')[0]}/{UNKNOWN}" for name, is_file in names}
    return {UNKNOWN} if len(members) == _MAX_FILES else {top for top in tops if not top.startswith(("./", "../"))}


def _move_to_workdir(tree: Tree, top: str, source_directory: str, place: Location) -> None:
    """In these series do_unpack moves the directory that S starts with."""
    first = source_directory.removeprefix(f"{WORKDIR}/").partition("/")[0]
    if UNKNOWN in first or (not source_directory.startswith(top) and tree.may_hold(f"{top}/{first}")):
        tree.open(f"{WORKDIR}/{first}", place)
