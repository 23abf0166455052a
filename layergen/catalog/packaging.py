"""What the core layer gives every recipe, and what its classes add."""

from __future__ import annotations

from functools import cache
from typing import Any, Literal, NamedTuple

from layergen.catalog.data import load


class CoreClass(NamedTuple):
    builds: bool = False
    """It compiles and installs by a build system, unless the recipe has those tasks itself."""
    needs: str = ""
    """The build system's own file."""
    needs_in: str = ""
    """The variable that moves that file out of S."""
    packages: Literal["usual", "unknown", "none"] = "usual"
    variables: dict[str, str] | None = None


class Packaging(NamedTuple):
    variables: dict[str, str]
    empty_directories: list[str]
    classes: dict[str, CoreClass]


@cache
def packaging() -> Packaging:
    facts: dict[str, Any] = load("packaging.yaml")
    directories = {name: path.rstrip("/") for path, names in facts["directories"].items() for name in names}
    classes = {name: CoreClass(**keys) for name, keys in facts["classes"].items()}
    return Packaging(directories | facts["variables"], facts["empty_directories"], classes)
