"""Apply the commands of a task to the simulated file tree."""

from __future__ import annotations

import getopt
import posixpath
import re
from dataclasses import dataclass, replace
from typing import Literal

from layergen.bitbake.evaluator import UNKNOWN
from layergen.bitbake.shell import Command
from layergen.formats.patterns import lazy_pattern
from layergen.linter.simulation.compiler import Compilation
from layergen.linter.simulation.tree import GLOB, WORKDIR, Entry, Tree

_HARMLESS = frozenset(
    ": [ basename bbdebug bberror bbfatal bbnote bbplain bbwarn cat chgrp chown cut dirname echo export expr false grep"
    " head ls pkg-config printf pwd readlink set tail test tr true".split()
)
# These commands add files, but do not remove or rename any.
_BUILDERS = frozenset("make oe_runmake oe_runconf oe_libinstall oe_soinstall cmake ninja tar unzip".split())
# The short and long options of each file command, in getopt's notation.
_OPTIONS = {
    "install": ("CDTcdpsvg:m:o:t:", "directory mode= owner= group= strip target-directory="),
    "cp": ("HLPRTadfprvt:", "archive recursive no-dereference preserve= no-preserve= target-directory="),
    "mv": ("Tfvt:", "force target-directory="),
    "ln": ("Tfnrsvt:", "symbolic relative force target-directory="),
    "mkdir": ("pvm:", "parents mode="),
    "rm": ("Rdfrv", "force recursive"),
    "rmdir": ("pv", "parents ignore-fail-on-non-empty"),
    "touch": ("", ""),
}
_SHORT = {"--directory": "-d", "--mode": "-m", "--strip": "-s", "--target-directory": "-t", "--symbolic": "-s"}
_HOST = lazy_pattern(r"/(?:etc|lib|opt|s?bin|usr|var)(?:/|$)")


@dataclass(frozen=True)
class Failure:
    """A command that cannot succeed."""

    kind: Literal["no-source", "no-directory", "outside"]
    command: Command
    path: str


class Effects:
    def __init__(self, tree: Tree, output: str) -> None:
        """`output` is the directory that the task fills."""
        self.tree, self.output = tree, output
        self.failures: list[Failure] = []
        self.stripped: list[tuple[Command, Entry]] = []

    def apply(self, command: Command) -> None:
        program = command.program
        if program in _OPTIONS:
            self._file_command(command)
        elif compilation := Compilation.of(command):
            self._compile(compilation)
        elif program == ">":
            self._write(command, command.path(command.words[1]), Entry("", "file", command.location))
        elif program in ("sed", "chmod", "@STRIP"):
            self._edit(command)
        elif program == "@AR" and len(command.words) > 2:
            self._write(command, command.path(command.words[2]), Entry("", "file", command.location))
        elif program not in _HARMLESS:
            self.unknown(command)

    def unknown(self, command: Command) -> None:
        for directory in (WORKDIR, self.output):
            if command.program not in _BUILDERS:
                self.tree.change(directory, certain=False, source=None, mode="")
            self.tree.mark_unknown(directory, command.location)

    def _file_command(self, command: Command) -> None:
        short, long = _OPTIONS[command.program]
        words = [word for word in command.words[1:] if word != "--preserve"]
        try:
            given, operands = getopt.gnu_getopt(words, short, long.split())
        except getopt.GetoptError:
            self.unknown(command)
            return
        options, paths = {_SHORT.get(name, name): value for name, value in given}, [*map(command.path, operands)]
        if any(word.startswith(UNKNOWN) for word in operands):
            command = command._replace(certain=False)  # It may be an option, or several words.
        if command.program in ("rm", "rmdir"):
            for path in paths:
                self._remove(command, path, with_parents=command.program == "rmdir")
        elif command.program == "mkdir" or (command.program == "install" and "-d" in options):
            for path in paths:
                self._write(command, path, Entry("", "directory", command.location), has_directory=True)
        elif command.program == "touch":
            for path in paths:
                if not self.tree.matching(path):
                    self._write(command, path, Entry("", "file", command.location))
        elif "-t" in options:
            self._copy(command, options, paths, command.path(options["-t"]), into=True)
        elif len(paths) > 1:
            self._copy(command, options, paths[:-1], paths[-1], into=len(paths) > 2 or operands[-1].endswith("/"))
        else:
            self.unknown(command)

    def _remove(self, command: Command, path: str, *, with_parents: bool) -> None:
        if with_parents:
            while len(path) > 1 and (entry := self.tree.get(path)) and entry.kind == "directory":
                if any(each.certain and each.kind != "directory" for each in self.tree.below(path)):
                    return
                self.tree.change(path, certain=False)
                path = posixpath.dirname(path)
        if command.certain and UNKNOWN not in path and not with_parents:
            self.tree.remove(path)
        elif len(path) > 1 or UNKNOWN in path:
            self.tree.change(path, certain=False)

    def _copy(self, command: Command, options: dict[str, str], sources: list[str], target: str, *, into: bool) -> None:
        existing = self.tree.get(target)
        into |= existing is not None and existing.kind == "directory" and "-T" not in options
        may_be_directory = not into and (
            self.tree.is_unknown_at(target) or (existing is not None and existing.kind == "link")
        )
        if may_be_directory and not re.search(r"\.\w+$|^$", posixpath.basename(target)):
            into = any(map(GLOB.search, sources))
        contents = _contents_named(command)
        for source in sources:
            for original in self._originals(command, source):
                name = original.name if original.is_known else UNKNOWN
                path = f"{target}/{name}" if into and source not in contents else target
                if may_be_directory and not into and name != posixpath.basename(target):
                    self.tree.add(Entry(f"{target}/{name}", "file", command.location, False))
                self._place(command, options, original, path, may_be_directory and not into)
            if command.program == "mv" and self.tree.get(source) is not self.tree.get(target):
                self._remove(command, source, with_parents=False)

    def _originals(self, command: Command, source: str) -> list[Entry]:
        if command.program == "ln":
            return [Entry(_without_glob(source), "link", command.location)]
        found = self.tree.matching(source)
        if not found and not self.tree.is_unknown_at(source):
            self._fail("no-source", command, source)
        if not found or (GLOB.search(source) and self.tree.is_unknown_at(source)):
            found.append(Entry(_without_glob(source), "file", command.location))
            if command.program != "install":
                # It may also be a directory or a link.
                found[-1] = replace(found[-1], kind="directory", mode=UNKNOWN)
        return found

    def _place(self, command: Command, options: dict[str, str], original: Entry, path: str, is_doubtful: bool) -> None:
        is_install = command.program == "install"
        made = replace(original, location=command.location, certain=original.certain or is_install)
        if is_install:
            made = replace(made, kind="file", mode=options.get("-m", "755"))
        if is_doubtful and original.name != posixpath.basename(path) and not self.tree.get(posixpath.dirname(path)):
            made = replace(made, certain=False)
        inside = [*self.tree.below(original.path)] if made.kind == "directory" else []
        self._write(command, path, made, has_directory="-D" in options)
        for entry in inside:
            moved = path + entry.path.removeprefix(original.path)
            self.tree.add(
                replace(entry, path=moved, location=command.location, certain=entry.certain and command.certain)
            )
        if made.kind == "directory" and (made.mode == UNKNOWN or self.tree.is_unknown_at(f"{original.path}/*")):
            self.tree.mark_unknown(path, command.location)
        if is_install and "-s" in options:
            self.stripped.append((command, replace(made, path=path)))

    def _write(self, command: Command, path: str, entry: Entry, *, has_directory: bool = False) -> None:
        if path.startswith(UNKNOWN):
            for directory in (WORKDIR, self.output):
                self.tree.mark_unknown(directory, command.location)
        elif _HOST.match(path):
            self._fail("outside", command, path)
        elif path.startswith("/@"):
            directory = posixpath.dirname(path.partition(UNKNOWN)[0])
            if not has_directory and not self.tree.may_contain(directory):
                self._fail("no-directory", command, directory)
            path = _without_glob(path)
            self.tree.add(replace(entry, path=path, certain=entry.certain and command.certain))

    def _compile(self, compilation: Compilation) -> None:
        command = compilation.command
        for source in compilation.inputs:
            if not self.tree.may_contain(command.path(source)):
                self._fail("no-source", command, command.path(source))
        made = Entry("", "file", command.location, linked_by=command if compilation.links else None)
        if compilation.output:
            self._write(command, command.path(compilation.output), made)
        if not compilation.output or not compilation.is_known:
            self.tree.mark_unknown(
                command.directory if command.directory.startswith("/@") else WORKDIR, command.location
            )

    def _edit(self, command: Command) -> None:
        for path in (command.path(word) for word in command.words[1:] if not word.startswith("-")):
            if command.program == "@STRIP":
                self.stripped += ((command, entry) for entry in self.tree.matching(path))
            elif command.program == "chmod":
                self.tree.change(path, mode="")
            elif any(re.match(r"-\w*i|--in-place", word) for word in command.words):
                self.tree.change(path, source=None)

    def _fail(self, kind: Literal["no-source", "no-directory", "outside"], command: Command, path: str) -> None:
        if command.certain:
            self.failures.append(Failure(kind, command, path))


def _without_glob(path: str) -> str:
    """Treat everything from the first wildcard on as unknown."""
    return re.sub(rf"{GLOB.pattern}.*", UNKNOWN, path)


def _contents_named(command: Command) -> set[str]:
    """Return the directories that are written as `directory/.`, which copies their content."""
    return {command.path(word) for word in command.words[1:] if word.endswith("/.") and not word.startswith("-")}
