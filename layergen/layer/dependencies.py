"""Derive a package's dependencies from its scripts and ELF files, and report those that cannot run on the target."""

from __future__ import annotations

import codecs
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from layergen import rules
from layergen.catalog.daemons import daemons
from layergen.catalog.runtime import runtime
from layergen.diagnostics import Location, Severity
from layergen.formats.elf import BUILD_HOSTS, NOT_RUN_DIRECTLY, Elf, is_firmware, machine_name
from layergen.formats.patterns import lazy_pattern
from layergen.formats.shebang import program_of_env, shebang_fault, shebang_words
from layergen.layer.facts import ExpectedFile
from layergen.layer.layer import Layer
from layergen.layer.machine import elf_machine
from layergen.layer.payload import Item
from layergen.manifest.target import Target

# These belong to base-files, base-passwd, netbase, sysvinit-inittab or init-ifupdown.
_BASE_SYSTEM_FILE = lazy_pattern(
    r"/etc/(fstab|hostname|hosts|issue|motd|profile|passwd|group|inittab|network/interfaces)"
)
# The shell and the base system's tools read these, and may take a CR or a byte-order mark as part of a word.
_UNIX_TEXT_FILE = lazy_pattern(
    rf"{_BASE_SYSTEM_FILE.pattern}|/etc/(?:crontab|sudoers|resolv\.conf|sysctl\.conf|modules|shells)"
    r"|/etc/(?:default|(?:profile|cron|sudoers|modprobe|sysctl|network/interfaces)\.d)/[^/]+"
)


@dataclass
class Dependencies:
    """Each name comes with the manifest line that causes it."""

    depends: dict[str, Location] = field(default_factory=dict)
    rdepends: dict[str, Location] = field(default_factory=dict)


def expect_files(package: str, items: Sequence[Item], target: Target, layer: Layer) -> Dependencies:
    """Add a package's files to the layer's expected files, check them, and return what they depend on."""
    scanner = _Scanner(items, target, layer)
    for item in items:
        link = item.content.link
        mode = None if link else item.mode
        expected = ExpectedFile(item.path, package, item.origin, mode, link, item.owner, item.group)
        layer.expected_files.append(expected._replace(source=item.copy_of, keeps_restrictions=item.keeps_restrictions))
        scanner.scan(item)
    return scanner.found


class _Scanner:
    def __init__(self, items: Sequence[Item], target: Target, layer: Layer) -> None:
        self.found = Dependencies()
        self._target = target
        self._layer = layer
        self._own_paths = {item.path for item in items}
        self._declared_paths = {file.path for file in layer.declared_files}
        self._own_libraries = {posixpath.basename(item.path) for item in items}
        self._own_libraries |= {item.content.elf.soname for item in items if item.content.elf}

    def scan(self, item: Item) -> None:
        self._check_path(item)
        self._check_windows_text(item)
        if item.is_named or item.is_executable:
            self._check_shebang(item)
            if item.content.is_script:
                self._add_interpreter(item)
        elf = item.content.elf
        if elf and not is_firmware(item.path):
            if elf_machine(self._target) in ("", elf.machine):
                self._add_libraries(item, elf)
            elif elf.machine not in NOT_RUN_DIRECTLY:
                self._report_wrong_machine(item, elf)

    def _report(self, item: Item, message: str, hint: str, *, is_error: bool = False) -> None:
        severity: Severity = "error" if is_error else "warning"
        self._layer.report(rules.MANIFEST_INPUT.at(item.origin, message, hint, severity=severity))

    def _check_path(self, item: Item) -> None:
        if not (item.path + item.content.link).isprintable():
            self._report(item, f"a package cannot contain the name {item.path!r}", "rename the file", is_error=True)
        if _BASE_SYSTEM_FILE.fullmatch(item.path) and not item.may_replace:
            message = f"a package of the base system also installs {item.path}, and the image cannot have both"
            self._report(
                item, message, "to replace that file, list it under the top-level key 'files', without 'replace: false'"
            )

    def _check_windows_text(self, item: Item) -> None:
        line = item.content.first_line
        if shebang_fault(line) or not _UNIX_TEXT_FILE.fullmatch(item.path):
            return
        if line.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            problem = "starts with a byte-order mark"
        elif line.endswith(b"\r\n"):
            problem = "has CRLF line endings"
        else:
            return
        message = f"{item.source} {problem}, so programs may misread {item.path}"
        self._report(item, message, "save it as UTF-8 without a byte-order mark, and with LF line endings")

    def _check_shebang(self, item: Item) -> None:
        if fault := shebang_fault(item.content.first_line):
            # A byte-order mark hides the shebang, so the file did not get the execute bit that it was meant to have.
            is_meant_to_run = item.is_executable or not item.content.is_script
            message = f"the script {item.source} {fault.problem}, so it cannot be executed"
            self._report(item, message, fault.fix, is_error=item.is_named and is_meant_to_run)

    def _add_interpreter(self, item: Item) -> None:
        program, *arguments = shebang_words(item.content.first_line) or ["/bin/sh"]
        if program in self._own_paths:
            return
        known = runtime().interpreters.get(posixpath.basename(program))
        if known and known.path != program:
            message = f"the script {item.source} starts with {program}, but the image has {known.path}"
            self._report(item, message, f"write #!{known.path}")
        if posixpath.basename(program) == "env":
            program = program_of_env(arguments) or "sh"
        name = posixpath.basename(program)
        if f"/usr/bin/{name}" in self._own_paths or f"/usr/bin/{name}" in self._declared_paths:
            return
        if name == "python":
            message = f"the script {item.source} starts with 'python', which the image does not have"
            self._report(
                item, message, "write python3 in its first line", is_error=item.is_named and item.is_executable
            )
        elif package := _interpreter_package(program, item):
            self.found.rdepends.setdefault(package, item.origin)

    def _add_libraries(self, item: Item, elf: Elf) -> None:
        """BitBake derives RDEPENDS from the libraries itself, if their recipes are in DEPENDS."""
        for library in elf.needed:
            stem = library.partition(".so")[0]
            if library in self._own_libraries or stem in runtime().toolchain_libraries:
                continue
            if recipe := runtime().library_recipes.get(stem):
                self.found.depends.setdefault(recipe, item.origin)
            elif not item.has_own_depends and not item.may_be_rebuilt:
                self._report(item, f"{item.source} needs {library}", "add the package that provides it to 'rdepends'")

    def _report_wrong_machine(self, item: Item, elf: Elf) -> None:
        board, wanted = self._target.board.name, machine_name(elf_machine(self._target))
        message = f"{item.source} is built for {machine_name(elf.machine)}, but {board} is {wanted}"
        if item.may_be_rebuilt:
            self._report(item, message, "if it is left over from a build on the host, delete it")
        else:
            # Only a program for the build host is certainly a mistake. A second core or a DSP may run any other.
            hint = "build it for the target; a program for a coprocessor belongs in /lib/firmware"
            self._report(item, message, hint, is_error=item.is_executable and elf.machine in BUILD_HOSTS)


def _interpreter_package(program: str, item: Item) -> str:
    """Return the package of an interpreter, which is a path or the name that `env` looks up. Empty for none."""
    directory, name = posixpath.split(program)
    is_base_program = name in daemons().base_programs
    # The QA check `file-rdeps` needs a provider for an interpreter's path, but not for a name that env looks up.
    if is_base_program and not directory:
        return ""
    stem = re.sub(r"[^a-z0-9].*", "", name)
    if known := runtime().interpreters.get(stem):
        return known.package
    if item.has_own_depends or directory not in ("", "/bin", "/usr/bin"):
        return ""
    if is_base_program:
        return "busybox"
    if not directory and not item.is_named:
        return ""
    # Most interpreters are packaged under their own name, without a version such as the 5.4 of lua5.4.
    return re.sub(r"\d+\.\d+$|[^a-z0-9].*", "", name)
