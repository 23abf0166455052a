"""Read a user's project without running any vendor tool. This package never writes to a project."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

from layergen.conf_files import BBLAYERS_CONF, PLACES
from layergen.diagnostics import BadInput, short
from layergen.project.base import Project

__all__ = ["Project", "enclosing_project", "is_yocto_build", "open_project", "project_at"]


def project_at(directory: Path) -> Project | None:
    directory = Path(os.path.abspath(directory))
    # PetaLinux's build directory looks like a Yocto one, but `petalinux-build -x mrproper` deletes it.
    root = directory.parent if directory.name == "build" and _is_petalinux(directory.parent) else directory
    # The readers are imported here, so that a command without a project does not load them.
    if _is_petalinux(root):
        from layergen.project.petalinux import PetaLinuxProject

        return PetaLinuxProject(root)
    if is_yocto_build(root):
        from layergen.project.yocto import YoctoBuild

        return YoctoBuild(root)
    return None


def is_yocto_build(directory: Path) -> bool:
    return os.path.isfile(directory / PLACES[BBLAYERS_CONF])


def _is_petalinux(directory: Path) -> bool:
    return any(os.path.isdir(directory / "project-spec" / part) for part in ("configs", "meta-user"))


def enclosing_project(start: Path, look_in: Callable[[Path], Project | None] = project_at) -> Project | None:
    start = Path(os.path.abspath(start))
    for directory in (start, *start.parents):
        if project := look_in(directory):
            return project
    return None


def open_project(directory: Path) -> Project:
    if not directory.is_dir():
        problem = "is not a directory" if directory.exists() else "does not exist"
        raise BadInput(f"the project {short(directory)} {problem}")
    if project := project_at(directory):
        return project
    near = enclosing_project(directory) or project_at(directory / "build")
    hint = "a PetaLinux project contains project-spec/, and a Yocto build directory contains conf/bblayers.conf"
    if near:
        hint = f"did you mean {short(near.root)}?"
    raise BadInput(f"{short(directory)} is neither a PetaLinux project nor a Yocto build directory", hint)
