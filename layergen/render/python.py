"""Python apps: the class that builds one, and what its pyproject.toml asks for."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from layergen.catalog.history import history, replacement
from layergen.catalog.releases import Release
from layergen.diagnostics import Finding, Location
from layergen.manifest.software import App
from layergen.render.layer import Layer
from layergen.render.sources import pyproject_of, text_of

_SETUPTOOLS = "python_setuptools_build_meta"
_BACKENDS = {
    "setuptools": _SETUPTOOLS,
    "flit_core": "python_flit_core",
    "poetry": "python_poetry_core",
    "hatchling": "python_hatchling",
}


def python_class(app: App, release: Release, origin: Location, layer: Layer) -> str:
    folder = app.source.path
    if folder is None or not folder.is_dir():
        return _SETUPTOOLS if release.within("kirkstone", None) else "setuptools3"
    settings, series = pyproject_of(folder), release.series.name
    named, project = str(_entry(settings, "build-system", "build-backend") or ""), settings.get("project")
    backend = re.split(r"[.:]", named)[0] or "setuptools"
    chosen = _BACKENDS.get(backend, _SETUPTOOLS)
    if (
        backend == "setuptools"
        and (folder / "setup.py").is_file()
        and not (named and release.within("kirkstone", None))
    ):
        chosen = "setuptools3"
    if backend not in _BACKENDS:
        hint = f"use one of {', '.join(_BACKENDS)}, or write a recipe under 'recipes'"
        layer.reject(origin, f"the build backend '{backend}' is not supported", hint)
    elif replacement(history().classes, chosen, release):
        layer.reject(origin, f"{series} has no class {chosen} to build this", "add a setup.py")
    elif backend == "setuptools" and project and release.within(None, "kirkstone") and not _describes_itself(folder):
        layer.reject(
            origin,
            f"the setuptools of {series} does not read [project], and would build an empty package",
            "give the name and the packages in a setup.cfg or a setup.py, or use the flit_core backend",
        )
    for requirement in _requirements(settings):
        package = "python3-" + re.sub(r"^python-|-python$", "", re.sub(r"[-_.]+", "-", requirement.lower()))
        if not {package, f"python3-{requirement.lower()}"}.intersection(app.rdepends):
            message = f"pyproject.toml depends on {requirement}, which 'rdepends' does not name"
            layer.findings.append(Finding(origin, "warning", "manifest", message, f"add its package, likely {package}"))
    return chosen


def _describes_itself(folder: Path) -> bool:
    """Apart from pyproject.toml. A bare setup() does not."""
    return bool(
        re.search(r"^\[metadata\]", text_of(folder / "setup.cfg"), re.MULTILINE)
        or re.search(r"setup\(\s*[^\s)]", text_of(folder / "setup.py"))
    )


def _entry(settings: dict[str, Any], table: str, key: str) -> object:
    return settings[table].get(key) if isinstance(settings.get(table), dict) else None


def _requirements(settings: dict[str, Any]) -> list[str]:
    """Without those that have a marker, which may not hold on the target."""
    listed = _entry(settings, "project", "dependencies")
    items = map(str, listed) if isinstance(listed, list) else ()
    return [name[1] for item in items if ";" not in item and (name := re.match(r"\s*([-\w.]+)", item))]
