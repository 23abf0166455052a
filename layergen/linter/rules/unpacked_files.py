"""Paths that lead to where an older series unpacked a source."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from layergen.bitbake.recipe import Recipe
from layergen.bitbake.syntax import RECIPE_SUFFIXES, Statement
from layergen.catalog.release_schema import Series
from layergen.diagnostics import Edit, Finding, Location, Rule
from layergen.formats.patterns import lazy_pattern
from layergen.linter.check import lint_check
from layergen.linter.context import Context
from layergen.linter.subjects import MetadataFile

if TYPE_CHECKING:
    from layergen.linter.simulation.work_paths import WorkPaths

_WORKDIR, _UNPACKDIR = "${WORKDIR}", "${UNPACKDIR}"
_GIT_PARAMETER = lazy_pattern(r";(?:destsuffix|subdir)=(git)(?![-\w.$])")
_RELATIVE_GIT = lazy_pattern(r"(?P<from_s>\$\{S\}/|file://|patchdir=)?(?:\.\./)+(?P<name>git)(?![-\w.$])")
# Reading the whole recipe is slow, so first look for a path that is not one of BitBake's own.
_MAY_NAME_SOURCE = lazy_pattern(
    r"""WORKDIR(?:\}"?/+(?!temp\b|recipe-sysroot|deploy-|pseudo|pkgdata|$)|["'](?:, *True)?\) *[,+] *["'])"""
    r"""|(?:\b(?:cd|find) +|-(?:[CIL]|isystem|iquote|idirafter) *|patchdir=|\b(?:cp|mv|install) .* )"""
    r"""["']?\$\{WORKDIR\}"""
    r"|(?:UNPACKDIR\}/|\.\./|destsuffix=|subdir=)git\b"
)
# WORKDIR itself, as the place where a command runs or searches.
_AS_DIRECTORY = lazy_pattern(r"""(?:\bcd\s+|\s-C\s*|-[IL]\s*|\b(?:cp|mv|install)\s.*\s|(?P<patch>patchdir=))["']?$""")
# A compiler's search path. With a space, -L is usually an option of find or cp.
_SEARCH_PATH = lazy_pattern(
    r"""(?<![-\w])(?P<option>-L|-(?:I|isystem|iquote|idirafter) *)["']?"""
    r"""(?P<variable>\$\{(?:WORKDIR|UNPACKDIR)\})/?(?![^\s"'])"""
)
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".inc", ".dtsi")
_LIBRARIES = (".a", ".so")
_SEARCH = lazy_pattern(r"""\bfind\s+"?\$\{WORKDIR\}/?"?\s.*?-name\s+["']?([^\s"']+)""")
_RENAMED = "a git repository is unpacked into ${BP}, and not into git"
_NOT_THERE = "the sources are not unpacked into WORKDIR"
_MAX_READERS = 20

UNPACKED_FILE = Rule(
    "unpacked-file",
    "A recipe looks for a source in WORKDIR, or for a git checkout in git/.",
    "use ${UNPACKDIR} instead of ${WORKDIR}",
    since="styhead",
    explanation="""
    From styhead, sources are unpacked into UNPACKDIR, so the task fails with "cannot stat". From whinlatter,
    a git repository is unpacked into ${BP} instead of git. A file that the recipe creates stays in WORKDIR.
    This is a warning if the file may come from an archive, or from a recipe or bbappend that layergen cannot see.
    """,
)


class _Move(NamedTuple):
    message: str
    edit: Edit
    is_certain: bool = True


def is_rejected(name: str, value: str, series: Series) -> bool:
    """Whether the series refuses this value of S, B or UNPACKDIR."""
    value = value.rstrip("/")
    if series.unpack == "workdir" or name not in ("S", "B", "UNPACKDIR"):
        return False
    is_old_place = _WORKDIR in value or value == f"{_UNPACKDIR}/git"
    return value == _WORKDIR or (name == "S" and series.unpack == "sources" and is_old_place)


def work_paths(source: MetadataFile, context: Context) -> list[WorkPaths]:
    """Look at the file as a part of each recipe that reads it, or alone if there is none."""
    from layergen.linter.simulation.work_paths import WorkPaths

    def read(path: Path) -> Recipe:
        return Recipe(path, context.search_path, colons=source.colons)

    if source.path.suffix in RECIPE_SUFFIXES:
        return [WorkPaths(context.simulator.of(read(source.path)))]
    is_read = source.path.suffix != ".bbclass" or context.simulator.own_class(source.path.stem) == source.path
    paths = context.readers(source.path)[:_MAX_READERS] if is_read else []
    simulations = [context.simulator.of(read(path)) for path in paths]
    simulations = [each for each in simulations if any(path == source.path for path, _ in each.recipe.statements)]
    return [WorkPaths(each) for each in simulations or [context.simulator.alone(read(source.path))]]


@lint_check(UNPACKED_FILE, MetadataFile)
def unpacked_file(source: MetadataFile, context: Context) -> Iterator[Finding]:
    series = context.release.series
    statements = [
        statement
        for statement in source.parsed.statements
        if ("WORKDIR" in statement.value or "git" in statement.value)
        and _MAY_NAME_SOURCE.search(statement.value.replace("\t", " "))
        and (statement.name, statement.value) != ("B", "${WORKDIR}/build")
        and not is_rejected(statement.name.partition(":")[0], statement.value, series)
    ]
    if not statements or source.path.suffix == ".conf":
        return
    readers = work_paths(source, context)
    for statement in statements:
        for number, line in statement.code_lines():
            git_moves = list(_git_moves(statement, number, line, readers)) if series.unpack == "sources" else []
            renamed = {move.edit.column for move in git_moves}
            others = _workdir_moves(statement, number, line, readers, series)
            moves = git_moves + [move for move in others if move.edit.column not in renamed]
            if moves:
                yield _finding(source.path, line, moves)


def _finding(path: Path, line: str, moves: list[_Move]) -> Finding:
    """All paths in a line are one finding, with one fix."""
    certain = [move for move in moves if move.is_certain]
    message, edit, _ = (certain or moves)[0]
    place = Location(path, edit.line, column=edit.column)
    hint = f"use {edit.text} instead of {line[edit.column - 1 : edit.end_column - 1]}"
    if not certain:
        return UNPACKED_FILE.at(place, message, f"if this is for a source, {hint}", severity="warning")
    return UNPACKED_FILE.at(place, message, hint, edits=tuple(move.edit for move in certain))


def _git_moves(statement: Statement, number: int, line: str, readers: list[WorkPaths]) -> Iterator[_Move]:
    from layergen.linter.simulation.work_paths import PYTHON_PATH, SHELL_PATH

    if not all(each.renames_git and not each.keeps_git_directory for each in readers):
        return
    has_checkout = any(each.has_checkout for each in readers)
    for path in SHELL_PATH.finditer(line):
        if path["name"] == "git" and (has_checkout or (path["variable"] == _WORKDIR and not statement.is_python)):
            new = path[0].replace(_WORKDIR, _UNPACKDIR).removesuffix("git") + "${BP}"
            yield _Move(_RENAMED, Edit.in_line(number, *path.span(), new))
    if not has_checkout:
        return
    for parameter in _GIT_PARAMETER.finditer(line):
        yield _Move(_RENAMED, Edit.in_line(number, *parameter.span(1), "${BB_GIT_DEFAULT_DESTSUFFIX}"))
    for path in _RELATIVE_GIT.finditer(line):
        new = "../${BP}" if path["from_s"] else "${UNPACKDIR}/${BP}"
        yield _Move(_RENAMED, Edit.in_line(number, path.start("name") - 3, path.end(), new), bool(path["from_s"]))
    for path in PYTHON_PATH.finditer(line):
        if path["name"] == "git":
            yield _Move(_RENAMED, Edit.in_line(number, *path.span("variable"), "UNPACKDIR and BP"), False)


def _workdir_moves(
    statement: Statement, number: int, line: str, readers: list[WorkPaths], series: Series
) -> Iterator[_Move]:
    from layergen.linter.simulation.work_paths import PYTHON_PATH, SHELL_PATH

    paths = [path for path in SHELL_PATH.finditer(line) if path["variable"] == _WORKDIR]
    for path in (*paths, *PYTHON_PATH.finditer(line)):
        edit = Edit.in_line(number, *path.span("variable"), path["variable"].replace("WORKDIR", "UNPACKDIR"))
        search = _SEARCH.search(line)
        name = path["name"] or (search[1] if search else "")
        if not name:
            yield from _directory_move(line, edit, statement, readers)
        # In these series, do_unpack moves the first directory of S back into WORKDIR.
        elif series.unpack != "sources-unpack" or not any(each.holds_s(name, statement) for each in readers):
            origins = {each.origin(name, statement) for each in readers}
            if origins <= {"source", "beside-sources"} or ("source" in origins and "recipe" not in origins):
                yield _Move(f"{name} is not unpacked into WORKDIR", edit)
            elif origins == {"unknown"} and all(each.only_reads(name) for each in readers):
                yield _Move(f"nothing is known to create {name} in WORKDIR", edit, False)


def _directory_move(line: str, edit: Edit, statement: Statement, readers: list[WorkPaths]) -> Iterator[_Move]:
    """Look at WORKDIR without a name after it."""
    use = _AS_DIRECTORY.search(line[: edit.column - 1])
    if use and (use["patch"] or all(each.builds_in_workdir for each in readers)):
        yield _Move(_NOT_THERE, edit)
    elif use and use[0].startswith("cd") and any(each.names_source(statement) for each in readers):
        yield _Move(_NOT_THERE, edit, False)
    else:
        yield from _search_path_move(line, edit, readers)


def _search_path_move(line: str, edit: Edit, readers: list[WorkPaths]) -> Iterator[_Move]:
    """Look at an option such as -I${WORKDIR}, which may be for sources, for created files, or for both."""
    options = list(_SEARCH_PATH.finditer(line))
    option = next((each["option"] for each in options if each.start("variable") == edit.column - 1), None)
    if not option or any(each.group("option", "variable") == (option, _UNPACKDIR) for each in options):
        return
    suffixes = _LIBRARIES if option == "-L" else _HEADERS
    is_unpacked = any(each.unpacks_any(suffixes) for each in readers)
    is_created = any(each.may_create_any(suffixes) for each in readers)
    if is_unpacked or not is_created:
        yield _Move(_NOT_THERE, edit, is_unpacked and not is_created)
