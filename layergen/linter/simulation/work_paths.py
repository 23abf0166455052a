"""Tell the unpacked sources in a recipe's work directory from what the recipe creates there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Literal

from layergen.bitbake.evaluator import UNKNOWN
from layergen.bitbake.sources import Source
from layergen.bitbake.syntax import Statement
from layergen.bitbake.variables import REFERENCE
from layergen.formats.patterns import lazy_pattern
from layergen.formats.rootfs import is_within
from layergen.linter.simulation.recipe import Simulation
from layergen.linter.simulation.tree import WORKDIR
from layergen.linter.simulation.unpacking import checkout_name, top_level_names

Origin = Literal["source", "beside-sources", "recipe", "unknown"]
"""`beside-sources` is any other file of a recipe that is built in WORKDIR itself."""

_NAME = r"(?:\$\{[^{}]*\}|\$\w+|[-\w.+@*?%~\[\]]|\{[-\w.,]+\})+"
SHELL_PATH = lazy_pattern(rf'(?P<variable>\$\{{(?:WORKDIR|UNPACKDIR)\}})(?:"?/+"?(?P<name>{_NAME}))?')
PYTHON_PATH = lazy_pattern(rf"""getVar\(["'](?P<variable>WORKDIR)["'](?:, *True)?\) *[,+] *["']/?(?P<name>{_NAME})""")
_PATH = lazy_pattern(rf'\$\{{WORKDIR\}}"?/+"?(?P<name>{_NAME})(?P<below>/[^\s;]+)?')
_WORKDIR_ITSELF = lazy_pattern(r"""\$\{WORKDIR\}["'/]*(?![^\s;)&|])""")
# A compiler's search paths and prefix maps.
_ONLY_NAMES = lazy_pattern(r"-(?:I|L|isystem|iquote|idirafter|f\w+-prefix-map=)\s*\S+")
_URL = lazy_pattern(r"""\b[a-z]+://(?:\$\{[^{}]*\}|[^\s"'\\])+""")
_LOOP = lazy_pattern(r"\bfor\s+(\w+)\s+in\s+([^;\n]+)")
_COMMAND_END = lazy_pattern(r"[;\n|]|&&")
_WRITES_NEXT = lazy_pattern(r"""(?:(?<!>)>|\s-o|\bof=|--output[= ])\s*["']?$""")
_WRITES_ALL = lazy_pattern(r"\b(?:mkdir|touch|tee|install\s+(?:\S+\s+)*?-d)\s")
_WRITES_LAST = lazy_pattern(r"\b(?:cp|mv|ln|install|rsync)\s")
_EXTENSION = lazy_pattern(r"(?:\.tar)?\.\w+$")
# OE-Core: the directories that conf/bitbake.conf and the classes make in WORKDIR.
_BITBAKES_OWN = lazy_pattern(
    r"\.\.?|temp|image|build|pseudo|rootfs|package|packages-split|pkgdata.*|recipe-sysroot.*|sysroot-destdir"
    r"|license-destdir|deploy-.*|sources-unpack|toolchain.*\.cmake|meson\..*|cargo_home"
)


def top_of(path: str) -> str:
    return re.split(r"/(?![^{]*\})", path.removeprefix("./"))[0]


class WorkPaths:
    """Sources under every override and condition count, because one line serves all of them."""

    def __init__(self, simulation: Simulation) -> None:
        self.simulation, self._values = simulation, simulation.values
        self._statements = [statement for _, statement in simulation.recipe.statements]
        self._text = "\n".join(statement.code for statement in self._statements)
        self.source_directories = [each.statement.value.rstrip("/") for each in simulation.recipe.assignments("S")]
        self.builds_in_workdir = self.source_directories[-1:] == ["${WORKDIR}"]

    def origin(self, name: str, statement: Statement) -> Origin:
        """Say what makes the file that a statement calls ${WORKDIR}/name."""
        names = self._spellings(name, statement)
        if names & self._source_directory_names:
            return "source"
        is_created = any(_matches(each, self._created) for each in names)
        if any(_matches(each, self._unpacked) for each in names) or self._replaces_source(names):
            return "recipe" if is_created and self._is_own_copy(name) else "source"
        if any(map(_BITBAKES_OWN.fullmatch, names)) or names & self._build_directory_names:
            return "recipe"
        if self.builds_in_workdir and (not is_created or self._may_be_read_from_s(name)):
            return "beside-sources"
        return "recipe" if is_created else "unknown"

    def only_reads(self, name: str) -> bool:
        """Whether the recipe does nothing with a file in WORKDIR but to test for it and to copy it."""
        if self.simulation.recipe.path.suffix == ".bbclass":
            return False  # Classes hand files to each other in WORKDIR.
        path = f"${{WORKDIR}}/{name}"
        commands = [each for each in _COMMAND_END.split(self._text) if path in each]
        return bool(commands) and all(
            re.match(r"\s*(?:(?:el)?if |then )?(?:install|cp|test|\[) ", each) for each in commands
        )

    def names_source(self, statement: Statement) -> bool:
        """Whether a statement has a relative path that starts with the name of a source."""
        return any(top_of(word.strip("\"'")) in self._unpacked for word in statement.code.split())

    def unpacks_any(self, suffixes: tuple[str, ...]) -> bool:
        """Whether a source is a file with one of these suffixes, or a local directory that has one."""
        for source in self._sources:
            local = self.simulation.recipe.find_source(source.path) if source.scheme == "file" else None
            names = [path.name for path in local.rglob("*")] if local and local.is_dir() else [source.file_name]
            if any(name.endswith(suffixes) for name in names):
                return True
        return False

    def may_create_any(self, suffixes: tuple[str, ...]) -> bool:
        """Whether the recipe writes a file with one of these suffixes to WORKDIR, or what may be a directory.

        A command that is given WORKDIR itself, or that runs there, may write anything.
        """
        for statement in self._statements:
            if statement.name != "S" and _WORKDIR_ITSELF.search(_ONLY_NAMES.sub("", statement.code)):
                return True
        return any(name.endswith(suffixes) or "." not in name for name in self._created)

    @property
    def has_checkout(self) -> bool:
        """Whether a source or S shows that git/ is the place of a repository."""
        is_in_s = any(re.match(r"\$\{(?:WORKDIR|UNPACKDIR)\}/git\b", each) for each in self.source_directories)
        return self._has_default_checkout or is_in_s

    def holds_s(self, name: str, statement: Statement) -> bool:
        """Whether S is in the directory ${WORKDIR}/name."""
        default = set() if self.source_directories else self._spellings("${BP}", statement)
        is_unknown = name == "git" and not self.source_directories and not self.simulation.is_complete
        return is_unknown or bool(self._spellings(name, statement) & (self._source_directory_names | default))

    @cached_property
    def _has_default_checkout(self) -> bool:
        return any(map(_is_default_checkout, self._sources))

    @cached_property
    def _checkout_replaces_archive(self) -> bool:
        """Whether a repository and an archive would both be unpacked into ${BP}. The fetcher clears it first."""
        words = [word for word in self._values.words("SRC_URI") if word.certain]
        sources = [Source.of(word.text) for word in words if "://" in word.text]
        archives = {name for each in sources if each.is_unpacked for name in self._names_of(each)}
        return self._values.text("BP") in archives and any(map(_is_default_checkout, sources))

    @cached_property
    def renames_git(self) -> bool:
        """Whether what was unpacked into git/ belongs in the directory that the release uses for checkouts."""
        if self._values.has("BB_GIT_DEFAULT_DESTSUFFIX") or "git" in self._created - self._unpacked:
            return False
        if self._has_default_checkout:
            return not self._checkout_replaces_archive
        if "git" in self._unpacked:
            is_explicit = any(top_of(each) == "git" for source in self._sources for each in source.parameters.values())
            return is_explicit and not {"${WORKDIR}/git", "${UNPACKDIR}/git"}.isdisjoint(self.source_directories)
        recipe, words = self.simulation.recipe, self._values.words("SRC_URI")
        has_unknown_type = any(UNKNOWN in word.text.partition("://")[0] for word in words)
        return has_unknown_type or not recipe.complete or recipe.path.suffix != ".bb" or not self._has_download

    @property
    def _has_download(self) -> bool:
        return any(source.is_download or source.is_unpacked for source in self._sources)

    @cached_property
    def keeps_git_directory(self) -> bool:
        """Whether the recipe means ${UNPACKDIR}/git as a directory of its own, next to the default checkout."""
        is_ported = not any(re.match(r"\$\{WORKDIR\}|\$\{UNPACKDIR\}/git$", each) for each in self.source_directories)
        return is_ported and "git" in self._placed and "${UNPACKDIR}/git" in self._text

    @cached_property
    def _sources(self) -> list[Source]:
        written = (_URL.findall(each.value) for each in self._statements if each.name.startswith("SRC_URI"))
        urls = [url for found in written for url in found]
        urls += (word.text for word in self._values.words("SRC_URI") if "://" in word.text)
        return [Source.of(url) for url in dict.fromkeys(urls)]

    @cached_property
    def _placed(self) -> set[str]:
        """The directories that the parameters of sources name."""
        keys = ("subdir", "destsuffix")
        return {top_of(each.parameters[key]) for each in self._sources for key in keys if key in each.parameters}

    @cached_property
    def _unpacked(self) -> set[str]:
        names = {top_of(name) for source in self._sources for name in self._names_of(source)}
        if not self.source_directories and self.simulation.recipe.path.suffix == ".bb":
            names.add("${BP}")
        names |= {self._values.expand(name) for name in names}
        return {name for name in names if name and UNKNOWN not in name}

    def _names_of(self, source: Source) -> Iterator[str]:
        if subdir := source.parameters.get("subdir"):
            yield subdir
        elif source.is_git:
            yield checkout_name(source, "git")
        elif source.is_unpacked:
            yield _EXTENSION.sub("", source.file_name)
            if archive := source.scheme == "file" and self.simulation.recipe.find_source(source.path):
                yield from top_level_names(archive) if archive.is_file() else ()
        elif source.scheme == "file":
            yield source.file_name if source.path.startswith(("/", "${THISDIR}")) else source.path
        else:
            yield source.parameters.get("module") or source.file_name

    def _replaces_source(self, names: set[str]) -> bool:
        """A bbappend can bring its own version of a file that only the recipe lists."""
        recipe = self.simulation.recipe
        return recipe.is_append and any(recipe.find_source(name) for name in names if name.strip("."))

    @cached_property
    def _source_directory_names(self) -> set[str]:
        names, unpackdir = self._names_in("S"), self._values.text("UNPACKDIR")
        # S may get its first directory from another variable.
        for directory in map(self._values.expand, self.source_directories):
            if directory.startswith(f"{WORKDIR}/") and not is_within(directory, unpackdir):
                names.add(top_of(directory.removeprefix(f"{WORKDIR}/")))
        for value in self.source_directories:
            if reference := REFERENCE.match(value):
                names |= self._names_in(reference[1]) if reference[1] != "UNPACKDIR" else set()
        return {name for name in names if UNKNOWN not in name}

    @cached_property
    def _build_directory_names(self) -> set[str]:
        return self._names_in("B")

    def _names_in(self, variable: str) -> set[str]:
        names: set[str] = set()
        for setting in self.simulation.recipe.assignments(variable):
            if path := _PATH.match(setting.statement.value):
                names |= self._spellings(path["name"], setting.statement)
        return {name for name in names if UNKNOWN not in name}

    def _spellings(self, name: str, statement: Statement) -> set[str]:
        """Return a name as it is written, and with each value that its variables can have."""
        names = {name}
        for variable, words in _LOOP.findall(statement.code) if "$" in name else ():
            reference = re.compile(rf"\$\{{{variable}\}}|\${variable}\b")
            if reference.search(name):
                for word in [*words.split(), *self._values.expand(words).split()]:
                    names.add(word.strip("\"'").join(reference.split(name)))
        for each in list(names):
            if reference_only := REFERENCE.fullmatch(each):
                names.update(word.text for word in self._values.words(reference_only[1]))
            if braces := re.search(r"(?<!\$)\{([^{}]*)\}", each):
                names.update(each.replace(braces[0], word) for word in braces[1].split(","))
        names |= {re.sub(r"\$\w+", UNKNOWN, self._values.expand(each)) for each in names}
        return {top_of(each) for each in names} - {""}

    @cached_property
    def _created(self) -> set[str]:
        names: set[str] = set()
        for statement in self._statements:
            for command in _COMMAND_END.split(statement.code) if "WORKDIR" in statement.value else ():
                for path in _PATH.finditer(command):
                    if statement.flag in ("dirs", "cleandirs") or _is_written(path, command):
                        names |= self._spellings(path["name"], statement)
        return {name for name in names if UNKNOWN not in name}

    def _is_own_copy(self, name: str) -> bool:
        """The recipe writes a file with the name of a source. Before UNPACKDIR, the two were the same file."""
        if "${UNPACKDIR}" in self._text or re.search(r"[*?]", name):
            return True
        before = self._text.partition(f"${{WORKDIR}}/{name}")[0]
        return _WRITES_NEXT.search(before[-20:]) is not None and not re.search(r"\b(?:if|case)\s", before)

    def _may_be_read_from_s(self, name: str) -> bool:
        """Whether a build tool, or a command that runs in S, may use a file that the recipe writes to WORKDIR."""
        has_makefile = any(each.lower().endswith("makefile") for each in self._unpacked)
        is_compiled = self.simulation.has_build_system or has_makefile or re.search(r"make\b|\$\{C(C|XX)\}", self._text)
        return bool(is_compiled or re.search(rf"""(?:[\s"']|\$\{{[SB]\}}/|\./){re.escape(name)}""", self._text))


def _is_default_checkout(source: Source) -> bool:
    return source.is_git and checkout_name(source, UNKNOWN) == UNKNOWN


def _is_written(path: re.Match[str], command: str) -> bool:
    before, is_last = command[: path.start()], not command[path.end() :].strip("\"'/ \t")
    if path["below"]:
        return False
    return bool(_WRITES_NEXT.search(before) or _WRITES_ALL.search(before) or (is_last and _WRITES_LAST.search(before)))


def _matches(name: str, known: set[str]) -> bool:
    """A pattern, or a name with an unknown part, must have enough text to tell files apart."""
    if name in known:
        return True
    pattern = name.replace(UNKNOWN, "*")
    is_pattern = re.search(r"[*?\[]", pattern) and len(pattern.replace("*", "")) > 1
    return bool(is_pattern) and any(fnmatchcase(each, pattern) for each in known)
