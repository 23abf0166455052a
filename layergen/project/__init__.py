"""Users' projects, read without running any vendor tool. Nothing here writes."""

from __future__ import annotations

import os
from pathlib import Path

from layergen.diagnostics import BadInput, short
from layergen.project.base import Project
from layergen.project.petalinux import PetaLinuxProject
from layergen.project.yocto import YoctoBuild

__all__ = ["PetaLinuxProject", "Project", "YoctoBuild", "enclosing_project", "open_project", "project_at"]


def project_at(folder: Path) -> Project | None:
    folder = Path(os.path.abspath(folder))
    # PetaLinux's build folder looks like a Yocto one, but is thrown away at will.
    root = folder.parent if folder.name == "build" and PetaLinuxProject.is_at(folder.parent) else folder
    if PetaLinuxProject.is_at(root):
        return PetaLinuxProject(root)
    return YoctoBuild(root) if YoctoBuild.is_at(root) else None


def enclosing_project(start: Path) -> Project | None:
    start = Path(os.path.abspath(start))
    return next((project for folder in (start, *start.parents) if (project := project_at(folder))), None)


def open_project(folder: Path) -> Project:
    if not folder.is_dir():
        raise BadInput(f"the project {short(folder)} " + ("is no folder" if folder.exists() else "does not exist"))
    if project := project_at(folder):
        return project
    near = enclosing_project(folder) or project_at(folder / "build")
    raise BadInput(
        f"{short(folder)} is neither a PetaLinux project nor a Yocto build directory",
        f"did you mean {short(near.root)}?" if near else "one holds project-spec/, the other conf/bblayers.conf",
    )
