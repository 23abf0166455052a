"""S, B and UNPACKDIR, for the directory into which the release unpacks sources."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from layergen.bitbake.syntax import Statement
from layergen.bitbake.variables import Setting
from layergen.diagnostics import Edit, Finding, Location, Rule
from layergen.formats.patterns import lazy_pattern
from layergen.linter.check import lint_check
from layergen.linter.context import Context
from layergen.linter.edits import delete, replace_text
from layergen.linter.rules.unpacked_files import is_rejected, work_paths
from layergen.linter.subjects import MetadataFile

if TYPE_CHECKING:
    from layergen.linter.simulation.work_paths import WorkPaths

_WORKDIR, _UNPACKDIR = "${WORKDIR}", "${UNPACKDIR}"
_CHECKOUT = "${UNPACKDIR}/${BP}"
_GIT_DIRECTORY = lazy_pattern(r"\$\{(?:WORKDIR|UNPACKDIR)\}/+git(?![^/])")

# OE-Core: the checks of S, B and UNPACKDIR in insane.bbclass.
SOURCE_FOLDER = Rule(
    "source-folder",
    "S or UNPACKDIR is written for a different Yocto series.",
    "set S as the series requires; 'layergen rules source-folder' shows how",
    explanation="""
    Up to scarthgap, sources are unpacked into WORKDIR, and UNPACKDIR does not exist. From styhead, a recipe
    with only local files sets S = "${UNPACKDIR}". From whinlatter, S is always below UNPACKDIR, and a git
    repository is unpacked into ${UNPACKDIR}/${BP}, which is the default of S.
    """,
)


@lint_check(SOURCE_FOLDER, MetadataFile)
def source_folder(source: MetadataFile, context: Context) -> Iterator[Finding]:
    series = context.release.series
    if series.unpack == "workdir":
        yield from _undefined_unpackdir(source, context)
        return
    for setting in source.settings:
        name, value = setting.name.base, setting.statement.value.rstrip("/")
        if is_rejected(name, value, series):
            is_whole = value in (_WORKDIR, f"{_WORKDIR}/git", f"{_UNPACKDIR}/git")
            message = f"{series.name} rejects {name} = {value}" if is_whole else f"{series.name} rejects WORKDIR in S"
            hint, edits = _correction(setting, source, work_paths(source, context))
            yield SOURCE_FOLDER.at(setting.location, message, hint, edits=edits)


def _correction(setting: Setting, source: MetadataFile, readers: list[WorkPaths]) -> tuple[str, tuple[Edit, ...]]:
    statement, value = setting.statement, setting.statement.value
    if setting.name.base == "UNPACKDIR":
        return "remove the line", delete(source.path, statement)
    if setting.name.base == "B" and not all(each.builds_in_workdir for each in readers):
        return 'set B to a directory of its own, such as "${WORKDIR}/build"', ()
    own = [each for reader in readers for each in reader.simulation.recipe.assignments("UNPACKDIR")]
    if own := [each for each in own if each.statement.value.rstrip("/") != _WORKDIR]:
        if any(each.path != source.path or each.statement.value != "${S}" for each in own):
            return "set S relative to UNPACKDIR, and UNPACKDIR without S", ()
        edits = replace_text(statement, value, _UNPACKDIR) + delete(source.path, own[0].statement)
        return 'write S = "${UNPACKDIR}", and remove UNPACKDIR = "${S}"', edits
    return _below_unpackdir(statement, source, readers)


def _below_unpackdir(
    statement: Statement, source: MetadataFile, readers: list[WorkPaths]
) -> tuple[str, tuple[Edit, ...]]:
    value, old, new = statement.value, _WORKDIR, _UNPACKDIR
    if git := _GIT_DIRECTORY.match(value):
        if all(each.renames_git for each in readers):
            old, new = git[0], _CHECKOUT
        elif value.rstrip("/") == git[0] or any(each.renames_git for each in readers):
            return "unpack the source into another directory than git, and set S to that below ${UNPACKDIR}", ()
    elif value.rstrip("/") == f"{_WORKDIR}/sources-unpack":
        old = value
    corrected = value.replace(old, new)
    if corrected.rstrip("/") == _CHECKOUT and all(map(_has_default_s_otherwise, readers)):
        return "remove the line", delete(source.path, statement)
    return f'write {statement.name} {statement.operator} "{corrected}"', replace_text(statement, old, new)


def _has_default_s_otherwise(reader: WorkPaths) -> bool:
    """Without the line, the value of an include or of a class, such as kernel or pypi, would apply."""
    simulation = reader.simulation
    is_whole = simulation.recipe.path.suffix == ".bb" and simulation.is_complete
    has_class_value = any(each.sets_source_directory for each in simulation.known_classes)
    return is_whole and len(reader.source_directories) == 1 and not has_class_value


def _undefined_unpackdir(source: MetadataFile, context: Context) -> Iterator[Finding]:
    users = [statement for statement in source.parsed.statements if _UNPACKDIR in statement.value]
    if not users or _defines_unpackdir(source, context):
        return
    for statement in users:
        # In another variable, such as a compiler's options, a wrong path may do no harm.
        is_used_as_path = statement.kind == "function" or statement.name in ("S", "B", "LIC_FILES_CHKSUM")
        for number, line in statement.code_lines():
            if _UNPACKDIR in line:
                place = Location(source.path, number, column=line.index(_UNPACKDIR) + 1)
                message = f"{context.release.series.name} has no UNPACKDIR"
                yield SOURCE_FOLDER.at(
                    place, message, "write ${WORKDIR}", severity="error" if is_used_as_path else "warning"
                )


def _defines_unpackdir(source: MetadataFile, context: Context) -> bool:
    """A layer for several series may define it itself, in an include, a class or a conf file."""
    settings = [setting for file in (source, *source.relatives) for setting in file.settings]
    return any(each.name.base == "UNPACKDIR" for each in settings) or "UNPACKDIR" in context.visible_names.configured
