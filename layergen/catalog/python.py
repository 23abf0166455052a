"""The Python build tools of each Yocto series, and the versions that pyproject.toml features require."""

from __future__ import annotations

from functools import cache

from layergen.catalog.data import load
from layergen.formats.section import Section


class PythonFacts(Section):
    tools: dict[str, dict[str, str]]
    """For each series, the version of each tool."""
    syntax: dict[str, dict[str, str]]
    """For each pyproject.toml feature, the version requirement of each backend that added it later."""
    classifiers: dict[str, str]
    core_recipes: str
    target_only: str
    """The core recipes that have no -native variant in some series."""
    module_recipes: dict[str, str]
    """For a module whose recipe has another name, the NAME in python3-NAME."""


@cache
def python_facts() -> PythonFacts:
    return PythonFacts(**load("python.yaml"))
