"""Files that a package installs unchanged, and the modes that they get."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass
from pathlib import Path

from layergen import rules
from layergen.bitbake.install_paths import destination
from layergen.diagnostics import Location
from layergen.formats.patterns import lazy_pattern
from layergen.formats.rootfs import is_standard_directory
from layergen.layer.content import Content
from layergen.layer.facts import ExpectedDirectory
from layergen.layer.layer import Layer
from layergen.layer.modes import SET_MODE, directory_mode, has_restricted_mode, own_mode, report_once, with_execute
from layergen.project.privacy import is_restricted

# do_package gives every file in these directories mode 0644 (oe-core, meta/files/fs-perms.txt).
_FIXED_MODE = lazy_pattern(r"/usr/(?:include|src/debug|share/(?:doc|man|info|gtk-doc|locale))/")
_ROOT_HOMES = ("/root", "/home/root")


@dataclass(frozen=True)
class Item:
    """A file, a link or a directory on the target."""

    path: str
    origin: Location
    mode: int | None
    content: Content
    source: str = ""
    """The name of the user's file, for messages."""
    has_own_depends: bool = False
    """Whether the manifest lists its dependencies, so that they are not guessed."""
    is_named: bool = True
    """False for a file in a prebuilt tree, which may contain broken scripts that nothing runs."""
    may_be_rebuilt: bool = False
    """Whether the recipe's build may replace it."""
    is_directory: bool = False
    owner: str = "root"
    group: str = "root"
    """Empty for the owner's primary group."""
    copy_of: Path | None = None
    may_replace: bool = False
    """Whether it takes the place of another package's file, if there is one."""
    keeps_restrictions: bool = False

    @property
    def is_executable(self) -> bool:
        return bool((self.mode or 0) & 0o111)


def mode_for(path: str, given: str | None, content: Content, origin: Location, layer: Layer) -> int | None:
    """Return the mode of a file: the manifest's, or else its own. Programs and scripts become executable."""
    if given:
        return _given_mode(path, given, content, origin, layer)
    mode = kept_mode(path, content, origin, layer)
    if not content.is_program or _FIXED_MODE.match(path):
        return mode
    return with_execute(mode) if mode and is_restricted(mode) else 0o755


def _given_mode(path: str, given: str, content: Content, origin: Location, layer: Layer) -> int:
    mode = int(given, 8)
    if _FIXED_MODE.match(path):
        if mode != 0o644:
            message = f"BitBake sets every file in {posixpath.dirname(path)} to mode 0644, not {given}"
            layer.report(rules.MANIFEST_INPUT.at(origin, message, "install it elsewhere", severity="warning"))
        return 0o644
    if content.is_key and not is_restricted(mode):
        message = f"{path} is a private key, and mode {given} lets every user read it"
        hint = "give it its own entry with 'mode: 0600'"
        report_once(rules.FILE_MODE.at(origin, message, hint, severity="warning"), layer)
    return mode


def kept_mode(path: str, content: Content, origin: Location, layer: Layer) -> int | None:
    """Return the source's own mode, unless packaging overrides it."""
    if not _FIXED_MODE.match(path):
        return own_mode(path, content, origin, layer)
    if has_restricted_mode(content):
        message = f"the source of {path} is private, but BitBake makes every file in that directory world-readable"
        hint = "install it elsewhere, or set 'mode: 0644' (for an app, in its 'files')"
        report_once(rules.FILE_MODE.at(origin, message, hint), layer)
    return 0o755 if content.is_directory else 0o644


def directory_item(path: str, given: str | None, content: Content, origin: Location, layer: Layer) -> list[Item]:
    """Return one item if the directory needs a restricted mode, otherwise none. `given` is the mode of its files."""
    is_shared = path == "/" or is_standard_directory(path)
    if given:
        mode = directory_mode(given)
        if is_shared or not is_restricted(mode):
            return []
        return [Item(path, origin, mode, content, is_directory=True)]
    if not has_restricted_mode(content) or path in _ROOT_HOMES:
        return []
    if is_shared:
        message = f"the source of {path} has mode {content.mode:04o}, but the whole system uses {path}"
        hint = f"{SET_MODE} or, if everyone may read the source, run 'chmod a+rx' on it"
        report_once(rules.FILE_MODE.at(origin, message, hint), layer)
        return []
    return [Item(path, origin, kept_mode(path, content, origin, layer), content, is_directory=True)]


def restricted_modes(package: str, items: list[Item], layer: Layer) -> list[tuple[int, str]]:
    """Return the arguments of the recipe's chmod commands, and add the directories to the layer's expected ones."""
    modes = []
    for item in items:
        if not (item.mode and is_restricted(item.mode)):
            continue
        if item.is_directory:
            layer.expected_directories.append(ExpectedDirectory(item.path, item.origin, item.mode, package=package))
        if item.is_directory or has_restricted_mode(item.content):
            modes.append((item.mode, destination(item.path)))
    return modes
