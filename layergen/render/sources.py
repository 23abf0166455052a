"""The user's folders: which files go into the layer, and what builds them."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomli

from layergen.diagnostics import BadInput, Location, short
from layergen.manifest.software import Build, Source
from layergen.project.walk import files_below
from layergen.render.layer import File, Layer

ARCHIVE = re.compile(r"\.(?:tar(?:\.(?:gz|bz2|xz|zst))?|tgz|tbz2?|txz|zip|deb|ipk)$")
GDB_SCRIPT = "layergen.gdb"
# These serve builds outside BitBake, and hold paths of this machine.
_OF_THE_EDITOR = {".vscode", "CMakePresets.json", "CMakeUserPresets.json", "compile_commands.json", GDB_SCRIPT}
_OUTPUT = re.compile(
    r".*\.(?:ko|lo|mod|mod\.c|pyc|egg-info)|\..*\.cmd|Module\.symvers|modules\.order|CMakeCache\.txt|CMakeFiles"
    r"|autom4te\.cache|config\.(?:status|log)|\.deps|\.libs|\.tmp_versions|\.cache|\.tox|\.\w+_cache"
)
_MARKS_OUTPUT = ("CMakeCache.txt", "meson-private", "config.status", "pyvenv.cfg")
_BUILD_FILES: dict[str, Build] = {
    "CMakeLists.txt": "cmake",
    "meson.build": "meson",
    "configure.ac": "autotools",
    "configure.in": "autotools",
    "pyproject.toml": "python",
    "setup.py": "python",
    "Kbuild": "module",
    "Makefile": "make",
    "makefile": "make",
    "GNUmakefile": "make",
}
_BESIDE_AN_OBJECT = {".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".s", ".asm", ".f", ".f90", ".l", ".y", ".rs", ".ko"}


def is_executable(path: Path) -> bool:
    return bool(path.stat().st_mode & 0o100)


def first_line(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.readline(256)


def text_of(path: Path) -> str:
    """Empty if there is no such file."""
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""


def pyproject_of(folder: Path) -> dict[str, Any]:
    """Empty if there is none."""
    path = folder / "pyproject.toml"
    try:
        return tomli.loads(text_of(path))
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{short(path)} is no valid TOML: {error}") from None


def files_in(folder: Path, origin: Location, layer: Layer, skip: Callable[[Path], bool] | None = None) -> list[Path]:
    def reject(path: Path, fault: str) -> None:
        layer.reject(origin, f"{short(path)} {fault}", "mend or remove it")

    return list(files_below(folder, reject, skip))


def app_files(folder: Path, origin: Location, layer: Layer, *, prebuilt: bool) -> list[Path]:
    """Without what a build on the host has left: make would take it for up to date."""

    compiled = {path.name.partition(".")[0] for path in folder.rglob("*") if path.suffix.lower() in _BESIDE_AN_OBJECT}

    def is_output(path: Path) -> bool:
        if path.suffix == ".o":
            # Without a source it is a vendor's. Objects may have a folder of their own, and Automake's a prefix.
            stem = path.name.partition(".")[0]
            return (
                not stem
                or stem in compiled
                or (stem.partition("-")[2] in compiled and (path.parent / ".deps").is_dir())
            )
        if _OUTPUT.fullmatch(path.name) or path.name in _OF_THE_EDITOR:
            return True
        if os.path.isdir(path):
            is_pythons = path.name in ("build", "dist") and path.parent == folder and recognise(folder) == "python"
            return is_pythons or any(os.path.exists(path / mark) for mark in _MARKS_OUTPUT)
        # A library may be a vendor's, to link against. A program is the host's.
        return os.path.isfile(path) and "." not in path.name and first_line(path).startswith(b"\x7fELF")

    files = files_in(folder, origin, layer, None if prebuilt else is_output)
    if not files:
        layer.reject(origin, f"{short(folder)} is empty")
    return files


def recognise(folder: Path) -> Build | None:
    name = next((name for name in _BUILD_FILES if _is_build_file(folder / name)), None)
    if (
        name
        and _BUILD_FILES[name] == "make"
        and re.search(rb"^\s*obj-(m|\$)", (folder / name).read_bytes(), re.MULTILINE)
    ):
        return "module"
    return _BUILD_FILES[name] if name else None


def _is_build_file(path: Path) -> bool:
    if path.name == "pyproject.toml":
        # It may hold only the settings of a formatter.
        return bool(pyproject_of(path.parent).keys() & {"build-system", "project"})
    return path.is_file()


def archive_source(name: str, source: Source, files: str, origin: Location, layer: Layer) -> str:
    """Its entry in SRC_URI. A download link may name the file only in its query."""
    place = source.url or str(source.path)
    ending = ARCHIVE.search(place.partition("?")[0] if source.url else place) or ARCHIVE.search(place)
    if ending is None:
        layer.reject(origin, "this is no folder, and no archive that BitBake unpacks", "for a single file use 'files'")
        return ""
    if source.path:
        layer.add(f"{files}/{name}{ending[0]}", File(source.path, origin))
        return f"file://{name}{ending[0]};subdir=${{BP}}"
    if not source.sha256:
        layer.reject(origin, f"the source of '{name}' is not pinned", "add its 'sha256'")
    # Many projects' archives are all called v1.0.tar.gz, and DL_DIR is one folder.
    return f"{source.url};downloadfilename={name}-{(source.sha256 or '')[:12]}{ending[0]};subdir=${{BP}}"
