"""A recipe's name, sources and licence."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from layergen.bitbake.core_variables import PLAIN_CLASSES
from layergen.bitbake.recipe import Recipe, Word
from layergen.bitbake.sources import local_name
from layergen.bitbake.syntax import lines_of
from layergen.bitbake.variables import Setting, is_literal
from layergen.catalog.licenses import common_license, licenses
from layergen.diagnostics import Location, Severity, closest
from layergen.linter.rule import Context, Hit, replacing, rule
from layergen.linter.subjects import MetadataFile
from layergen.project.names import Names

_VERSION_WORDS = ("git", "svn", "cvs", "bzr", "master", "main", "head", "dev", "latest", "trunk")


def is_plain(recipe: Recipe, *also: str) -> bool:
    """Whether all that there is to know of a recipe stands in it, so that what it lacks is really missing."""
    known = all(name in PLAIN_CLASSES or name in also for name in recipe.inherits)
    return known and recipe.complete and not recipe.is_append and not recipe.has_anonymous_python


@rule("recipe-name", Recipe, fix="use lower-case letters and hyphens, and _ only before the version")
def recipe_name(recipe: Recipe, context: Context) -> Iterator[Hit]:
    """The file's name does not give the recipe the name that it seems to.

    BitBake takes what follows an underscore for the version: my_demo.bb is the recipe "my". Overrides
    cannot hold capitals, so RDEPENDS:${PN} has no effect in Demo.bb.
    """
    place, stated = Location(recipe.path), recipe.assignments("PN") or recipe.assignments("PV")
    if recipe.is_append:
        return
    if recipe.path.stem.count("_") > 2:
        yield Hit(place, "the name has too many underscores")
    elif re.fullmatch(r"[a-z]{3}[-a-z_]*\d?", recipe.version) and recipe.version not in _VERSION_WORDS and not stated:
        yield Hit(place, f"this is the recipe '{recipe.name}', in version '{recipe.version.partition('_')[0]}'")
    elif recipe.name != recipe.name.lower() and not recipe.assignments("PN"):
        severity: Severity = "error" if context.release.series.strict_names else "warning"
        yield Hit(place, f"the name {recipe.name} has capitals", severity=severity)


@rule("recipe-not-found", Recipe, fix="move it to recipes-*/NAME/, or add a pattern to BBFILES")
def recipe_not_found(recipe: Recipe, context: Context) -> Iterator[Hit]:
    """No pattern of the layer's BBFILES matches this file.

    BitBake never reads it. Usually it lies one directory too high or too deep.
    """
    if context.layer and context.layer.knows_patterns and not context.layer.finds(recipe.path):
        yield Hit(Location(recipe.path), "BitBake never reads this file: BBFILES does not match it")


@rule("missing-source", Recipe, fix="put the file into files/ beside the recipe, or take it out of SRC_URI")
def missing_source(recipe: Recipe, context: Context) -> Iterator[Hit]:
    """A file:// source is in none of the directories that BitBake searches.

    Up to honister that is a warning at parse and an error at fetch; later it stops the parse. A bbappend
    must add its own directory to FILESEXTRAPATHS. It is a warning where the source is conditional, and a
    note where another layer may supply it. From gatesgarth on, a source cannot hold a wildcard.
    """
    if not recipe.knows_source_directories:
        return
    names = context.names_for(recipe.path)
    for word in recipe.words("SRC_URI"):
        name = local_name(word.text) or ""
        if "*" in name and not context.release.series.source_wildcards:
            yield Hit(word.location, f"BitBake expands no wildcard in {name}", "name each file, or their directory")
        is_searched = name and name[0] not in "/." and not re.search(r"[*?%]", name)
        if is_searched and not recipe.find_source(name) and not _is_elsewhere(name, recipe, context.names_in_sight):
            beside = [path for path in sorted(recipe.path.parent.iterdir()) if os.path.lexists(path / name)]
            is_certain = _is_surely_needed(word, name, recipe) and (names or _has_all_sources(word, recipe, beside))
            whose = "" if word.location.path == recipe.path else f" for {recipe.path.name}"
            message, hint = f"the source {name} is not found{whose}", _source_hint(name, recipe, beside, context)
            if _may_be_with_recipe(recipe, context) and not _has_all_sources(word, recipe, beside):
                message = f"the source {name} was not checked: it may lie beside the recipe, in another layer"
                yield Hit(word.location, message, "pass --project", "note")
            else:
                yield Hit(word.location, message, hint, "error" if is_certain else "warning")


def _may_be_with_recipe(recipe: Recipe, context: Context) -> bool:
    return recipe.is_append and context.names is None and not context.names_in_sight.recipes_under(recipe.path)


def _is_elsewhere(name: str, recipe: Recipe, names: Names) -> bool:
    """Whether a bbappend's recipe has the file, or a recipe's bbappend, or the layer of a class with sources."""
    related = names.recipes_under(recipe.path) if recipe.is_append else names.appends_to(recipe.path)
    classes = filter(_has_sources, filter(None, map(names.classes.get, recipe.inherits)))
    places = [*(other.parent for other in related), *(each.parent.parent for each in classes)]
    patterns = [f"{depth}{glob.escape(name)}" for depth in ("", "*/", "*/*/")]
    return any(any(place.glob(pattern)) for place in places for pattern in patterns)


def _has_sources(bbclass: Path) -> bool:
    return any(line.startswith("FILESEXTRAPATHS") for line in lines_of(bbclass))


def _is_surely_needed(word: Word, name: str, recipe: Recipe) -> bool:
    # Python or a class may bring a directory of its own.
    is_simple = not recipe.has_anonymous_python and ("/" not in name or is_plain(recipe))
    return is_simple and not word.conditional and not word.setting.name.overrides


def _has_all_sources(word: Word, recipe: Recipe, beside: list[Path]) -> bool:
    """Without the other layers. A bbappend may list its recipe's own sources again."""
    adds = word.setting.name.operation or word.setting.statement.operator != "="
    return not recipe.is_append or bool(adds and (beside or recipe.source_directories))


def _source_hint(name: str, recipe: Recipe, beside: list[Path], context: Context) -> str:
    if beside and not (beside[0] / name).exists():
        return "it is a link to nothing"
    if beside:
        separator = ":" if context.release.colons else "_"
        return f'add FILESEXTRAPATHS{separator}prepend := "${{THISDIR}}/{beside[0].name}:"'
    present = [
        entry for directory in recipe.source_directories if directory.is_dir() for entry in os.listdir(directory)
    ]
    return f"did you mean {near[0]}?" if (near := closest(name, present)) else ""


@rule("source-folder", MetadataFile, fix="see the explanation for the form that each series wants")
def source_directory(source: MetadataFile, context: Context) -> Iterator[Hit]:
    """S or UNPACKDIR is written for another series.

    Up to scarthgap sources unpack into WORKDIR, and UNPACKDIR does not exist. In styhead and walnascar a
    recipe with only local files sets S = "${WORKDIR}/sources" and UNPACKDIR = "${S}". From whinlatter it
    sets S = "${UNPACKDIR}", and a git recipe leaves S alone.
    """
    series, regime = context.release.series.name, context.release.series.unpack
    local = 'S = "${UNPACKDIR}"' if regime == "sources" else 'S = "${WORKDIR}/sources" and UNPACKDIR = "${S}"'
    defined = any(setting.name.base == "UNPACKDIR" for setting in source.settings)
    for setting in source.settings:
        name, value = setting.statement.name, setting.statement.value.rstrip("/")
        if regime == "workdir":
            continue
        if name in ("S", "B", "UNPACKDIR") and value == "${WORKDIR}":
            yield Hit(setting.location, f"{series} refuses {name} = ${{WORKDIR}}", f"write {local}")
        elif regime == "sources" and name == "S" and value in ("${WORKDIR}/git", "${UNPACKDIR}/git"):
            yield Hit(setting.location, f"{series} refuses S = {value}", "remove the line")
        elif regime == "sources" and name == "S" and "${WORKDIR}" in value:
            yield Hit(setting.location, f"{series} refuses WORKDIR in S", "use ${UNPACKDIR} in its place")
    if regime != "workdir" or defined:
        return
    for statement in source.parsed.statements:
        for offset, line in enumerate(statement.lines):
            if "${UNPACKDIR}" in line and not line.lstrip().startswith("#"):
                yield Hit(
                    Location(source.path, statement.line + offset), f"{series} has no UNPACKDIR", "write ${WORKDIR}"
                )


@rule("unpacked-file", Recipe, fix="write ${UNPACKDIR} in place of ${WORKDIR}", since="styhead")
def unpacked_file(recipe: Recipe, context: Context) -> Iterator[Hit]:
    """A task looks for a local source in WORKDIR.

    From styhead on it is in UNPACKDIR, and the task fails with "cannot stat".
    """
    sources = {local_name(word.text) for word in recipe.words("SRC_URI") if ";" not in word.text}
    for path, function in recipe.functions("do_(?:install|compile|configure|deploy)"):
        for offset, line in enumerate(function.lines):
            first = re.match(r"\s*(?:install|cp)\s(?:\s*(?:-\w+|\d+)\s)*\s*\"?\$\{WORKDIR\}/([^\s\"]+)", line)
            if (
                first
                and recipe.expand(first[1]) in sources
                and not re.search(rf">\s*\S*{re.escape(first[1])}", function.value)
            ):
                yield Hit(Location(path, function.line + offset), f"{first[1]} is not unpacked into WORKDIR")


@rule("git-branch", Recipe, fix="add ;branch=NAME, or ;nobranch=1", since="walnascar")
def git_branch(recipe: Recipe, context: Context) -> Iterator[Hit]:
    """A git source names no branch.

    It was a warning from kirkstone on, and is an error from walnascar.
    """
    for word in recipe.words("SRC_URI"):
        if re.match(r"git(sm)?://", word.text) and not re.search(r";(no)?branch=|;usehead=", word.text):
            yield Hit(word.location, "the git URL has no branch")


@rule("license", Recipe, fix='add LIC_FILES_CHKSUM, or set LICENSE = "CLOSED"')
def license(recipe: Recipe, context: Context) -> Iterator[Hit]:
    """The licence or its checksum is missing or wrong.

    A wrong checksum fails only late in the build, in do_populate_lic. The GPL texts were renamed in
    hardknott, and from styhead the old licence names are errors.
    """
    stated = [s for s in recipe.assignments("LICENSE") if s.statement.name == "LICENSE"]
    if is_plain(recipe) and not stated:
        yield Hit(Location(recipe.path), "the recipe states no LICENSE", 'add one, such as LICENSE = "CLOSED"')
    elif is_plain(recipe) and recipe.words("SRC_URI") and not recipe.assignments("LIC_FILES_CHKSUM"):
        last = stated[-1].statement.value
        if is_literal(last) and last != "CLOSED":
            yield Hit(stated[-1].location, "the recipe has sources, but no LIC_FILES_CHKSUM")
    yield from _wrong_checksums(recipe, context)
    if context.release.series.strict_names:
        yield from _old_license_names(stated)


def _wrong_checksums(recipe: Recipe, context: Context) -> Iterator[Hit]:
    texts = {
        common.text: common.md5 for name in licenses() for common in [common_license(name, context.release.series)]
    }
    old_texts = {entry["old_text"] for entry in licenses().values() if "old_text" in entry}
    for setting in recipe.assignments("LIC_FILES_CHKSUM"):
        for text, md5 in re.findall(r"\$\{COMMON_LICENSE_DIR\}/([-\w.]+);md5=(\w*)(?=\s|$)", setting.statement.value):
            if text in texts and md5 != texts[text]:
                yield Hit(setting.location, f"that is not the checksum of {text}", f"write md5={texts[text]}")
            elif text in old_texts and text not in texts:
                repair = replacing(setting.statement, text, f"{text}-only") if md5 == texts[f"{text}-only"] else None
                message = f"the core layer has no text {text} any more"
                yield Hit(setting.location, message, f"write {text}-only", repair=repair)


def _old_license_names(stated: list[Setting]) -> Iterator[Hit]:
    new_names = {entry["old_name"]: name for name, entry in licenses().items() if "old_name" in entry}
    for setting in stated:
        for name in filter(new_names.__contains__, re.findall(r"[-\w.+]+", setting.statement.value)):
            yield Hit(setting.location, f"the licence name {name} is obsolete", f"write {new_names[name]}")
