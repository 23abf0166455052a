"""The conf files and layers that a build reads, and whether their content has changed."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
from collections.abc import Collection, Iterator, Mapping
from operator import attrgetter
from pathlib import Path

from pydantic import BaseModel

from layergen.bitbake.environment import Environment
from layergen.changes.content import digest_on_disk
from layergen.conf_files import BUILD_CONF_FILES, MENU_FILES, PETALINUX_CONF, PLACES
from layergen.manifest.target import Target
from layergen.project import open_project
from layergen.project.record import files_of

# Output directories. They may be inside a layer, and they change in every build.
_OUTPUT_VARIABLES = ("TOPDIR", "TMPDIR", "DL_DIR", "SSTATE_DIR", "DEPLOY_DIR")
_PASSED_VARIABLES = ("BB_ENV_PASSTHROUGH_ADDITIONS", "BB_ENV_PASSTHROUGH", "BB_ENV_EXTRAWHITE")
_SKIPPED_DIRECTORIES = (".git", ".layergen", "__pycache__")
# A directory with one of these files is a build directory, of BitBake or of an app.
_BUILD_MARKS = {"bitbake-cookerdaemon.log", "CMakeCache.txt"}
_METADATA_SUFFIXES = (".bb", ".bbappend", ".bbclass", ".inc", ".conf", ".patch")
# petalinux-package --wic replaces this line in every run (libs/package_wic.py).
_PACKAGING_LINE = re.compile(rb"IMAGE_BOOT_FILES[:_][-\w]+ *=")


class Inputs(BaseModel):
    """Everything that BitBake's results depend on, as BitBake reports it."""

    files: set[str] = set()
    """The included files, and those that BitBake looked for but did not find."""
    layers: set[str] = set()
    outputs: set[str] = set()
    shell_variables: set[str] = set()

    def add(self, environment: Environment) -> None:
        self.files.update(environment.words("BBINCLUDED"))
        self.layers.update(map(os.path.normpath, environment.words("BBLAYERS")))
        self.outputs.update(os.path.normpath(environment.get(name)) for name in _OUTPUT_VARIABLES)
        self.shell_variables.update(word for name in _PASSED_VARIABLES for word in environment.words(name))


class Digest(BaseModel):
    status: str
    """A digest of the files' sizes and times. The files are read again only when it changes."""
    content: str


class ProjectState(BaseModel):
    """Digests of a project's inputs, without the files that belong to the manifest.

    Paths inside the project are relative, so that the project can be moved.
    """

    files: dict[str, Digest] = {}
    directories: dict[str, Digest] = {}
    outputs: list[str] = []
    changed_at: int = 0
    """The modification time of the newest file, in nanoseconds."""


def files_below(top: str, skipped: Collection[str]) -> Iterator[str]:
    directories = [top]
    for directory in directories:
        with contextlib.suppress(OSError), os.scandir(directory) as scan:
            entries = sorted(scan, key=attrgetter("name"))
            if directory != top and not _BUILD_MARKS.isdisjoint(entry.name for entry in entries):
                continue
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    yield entry.path
                elif entry.name not in _SKIPPED_DIRECTORIES and entry.path not in skipped:
                    directories.append(entry.path)


def project_state(build_target: Target, reported: Inputs, previous: ProjectState) -> ProjectState:
    """Read the inputs that BitBake has reported, and those that the project's own files name.

    Both are needed, because BitBake's report is not available under PetaLinux or from a container.
    """
    assert build_target.project
    project = open_project(build_target.project.root)  # The tools may have added layers.
    layers = {*reported.layers, *(str(layer.root) for layer in project.layers)}
    directories = sorted([*filter(os.path.isdir, layers), *map(str, project.hardware_directories)])
    files = {*reported.files, *(str(setting.path) for setting in project.configuration().settings)}
    files.update(str(project.shared_file(name)) for name in project.shared_names)
    files.update(str(project.build_directory / "conf" / name) for name in BUILD_CONF_FILES)
    below = tuple(f"{directory}/" for directory in directories)
    loose = sorted(path for path in set(map(os.path.normpath, files)) if not path.startswith(below))
    outputs = [*reported.outputs, str(project.build_directory)]
    return _Reader(build_target, directories, outputs).state(loose, previous)


def changed_paths(build_target: Target, recorded: ProjectState) -> list[Path]:
    """Return the inputs that differ from the recorded state.

    Directories that do not exist on this host are skipped, because an image may be tested without its sources.
    """
    assert build_target.project
    root = build_target.project.root
    directories = [str(root / key) for key in recorded.directories if (root / key).is_dir()]
    files = [str(root / key) for key in recorded.files if (root / key).parent.is_dir()]
    outputs = [str(root / key) for key in recorded.outputs]
    present = _Reader(build_target, directories, outputs).state(files, recorded)
    before = recorded.files | recorded.directories
    now = present.files | present.directories
    return [root / key for key, digest in now.items() if key in before and digest.content != before[key].content]


class _Reader:
    def __init__(self, build_target: Target, directories: list[str], outputs: list[str]) -> None:
        assert build_target.project
        self._root, self._directories, self._outputs = build_target.project.root, directories, outputs
        generated = files_of(build_target.name, build_target.project)
        self._manifest_files = set(map(str, (*generated, *build_target.manifest_files)))
        self._changed_at = 0

    def state(self, files: list[str], previous: ProjectState) -> ProjectState:
        state = ProjectState(outputs=sorted(map(self._key, self._outputs)))
        for path in files:
            if path not in self._manifest_files:
                state.files[self._key(path)] = self._digest(path, [path], previous.files)
        for top in self._directories:
            state.directories[self._key(top)] = self._digest(top, list(self._files_of(top)), previous.directories)
        state.changed_at = self._changed_at
        return state

    def _key(self, path: str) -> str:
        return path.removeprefix(f"{self._root}/")

    def _files_of(self, top: str) -> Iterator[str]:
        """Skip hidden files, and the notes, logs and test results at the top of a layer that is a repository."""
        is_layer = os.path.isfile(f"{top}/conf/layer.conf")
        for path in files_below(top, {*self._outputs, *self._directories}):
            name = path[len(top) + 1 :]
            is_unrelated = name.startswith(".") or ("/" not in name and not name.endswith(_METADATA_SUFFIXES))
            if path not in self._manifest_files and not (is_layer and is_unrelated):
                yield path

    def _digest(self, top: str, paths: list[str], previous: Mapping[str, Digest]) -> Digest:
        found = {}
        for path in paths:
            with contextlib.suppress(OSError):
                status = os.stat(path)
                found[path] = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
                self._changed_at = max(self._changed_at, status.st_mtime_ns)
        summary, known = digest_of(found), previous.get(self._key(top))
        if known and known.status == summary:
            return known
        return Digest(status=summary, content=digest_of({path[len(top) :]: _content(path) for path in found}))


def _content(path: str) -> object:
    """Return what matters in a file. PetaLinux's tools rewrite three files without changing their meaning."""
    try:
        if path.endswith(tuple(PLACES[name] for name in MENU_FILES)):
            return sorted(line for line in Path(path).read_bytes().splitlines() if b"CONFIG_" in line)
        if path.endswith(PLACES[PETALINUX_CONF]):
            return [line for line in Path(path).read_bytes().splitlines() if line and not _PACKAGING_LINE.match(line)]
        return digest_on_disk(Path(os.path.realpath(path) if os.path.islink(path) else path))
    except OSError:
        return None


def digest_of(value: object) -> str:
    """Return a digest of a value that is made of strings, numbers, sections and ordered containers."""
    return hashlib.sha256(repr(value).encode()).hexdigest()
