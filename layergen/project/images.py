"""Which images a Yocto project builds. BitBake's configuration does not say, so this reads what surrounds it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from layergen import git
from layergen.bitbake.syntax import read_text
from layergen.catalog.known_layers import known_layers
from layergen.conf_files import LOCAL_CONF
from layergen.diagnostics import BadInput
from layergen.document import read_document
from layergen.project.base import Project
from layergen.project.layer import recipe_name

_POKY_COLLECTIONS = ("core", "yocto", "yoctobsp")
_MAX_INCLUDE_DEPTH = 16


def kas_targets(project: Project, home: Path) -> dict[str, Path]:
    """The targets of the kas files that fit the build, each with its file. kas does not record which file it read."""
    local_conf = read_text(project.shared_file(LOCAL_CONF))
    # kas writes each key of local_conf_header as a comment.
    written = set(re.findall(r"(?m)^# (.+)$", local_conf))
    machine = project.machine.name if project.machine else ""
    tops = [git.work_tree_of(home / "file") or home, home, project.root.parent]
    targets: dict[str, Path] = {}
    for path in _yaml_files(tops):
        config = _merged(path, project.root.parent)
        # layergen's own include is listed before kas has run with it.
        headers = [key for key in config.get("local_conf_header", {}) if not str(key).startswith("layergen-")]
        is_generated = any(key.startswith("layergen-") for key in _kas_file(path).get("local_conf_header") or ())
        if is_generated or config.get("machine", machine) != machine or not written.issuperset(headers):
            continue
        named = config.get("target") or []
        for name in [named] if isinstance(named, str) else named:
            targets.setdefault(str(name), path)
    return targets


def _yaml_files(tops: list[Path]) -> Iterator[Path]:
    for top in dict.fromkeys(tops):
        for pattern in ("*.y*ml", "kas*/**/*.y*ml", "*/kas/**/*.y*ml"):
            # A vendor's layer that kas has cloned has kas files of its own.
            own = (path for path in sorted(top.glob(pattern)) if git.work_tree_of(path) == git.work_tree_of(top / "-"))
            yield from filter(Path.is_file, own)


def _kas_file(path: Path) -> dict[str, Any]:
    """Empty if it is none."""
    try:
        config = read_document(path).root.plain()
    except (BadInput, OSError):
        return {}
    return config if isinstance(config, dict) and isinstance(config.get("header"), dict) else {}


def _merged(path: Path, work_directory: Path, depth: int = 0) -> dict[str, Any]:
    """`machine`, `target` and `local_conf_header`, after the includes. The including file wins."""
    config = _kas_file(path) if depth < _MAX_INCLUDE_DEPTH else {}
    parts = [_merged(each, work_directory, depth + 1) for each in _includes(path, config, work_directory)]
    merged: dict[str, Any] = {"local_conf_header": {}}
    for part in (*parts, config):
        merged |= {key: part[key] for key in ("machine", "target") if part.get(key)}
        if isinstance(headers := part.get("local_conf_header"), dict):
            merged["local_conf_header"] |= headers
    return merged


def _includes(path: Path, config: dict[str, Any], work_directory: Path) -> Iterator[Path]:
    for entry in config.get("header", {}).get("includes") or ():
        if isinstance(entry, dict):
            repo = (config.get("repos") or {}).get(entry.get("repo")) or {}
            yield work_directory / repo.get("path", str(entry.get("repo"))) / str(entry.get("file"))
        else:
            from_top = (git.work_tree_of(path) or path.parent) / str(entry)
            yield from_top if from_top.is_file() else path.parent / str(entry)


def built_images(project: Project) -> list[str]:
    """Each image leaves a link IMAGE-MACHINE.manifest, or IMAGE-MACHINE.rootfs.manifest."""
    lists = sorted(project.root.glob("tmp*/deploy/images/*/*.manifest"))
    names = (path.name.rpartition(f"-{path.parent.name}")[0] for path in lists if path.is_symlink())
    return [name for name in dict.fromkeys(names) if _is_system_image(name)]


def own_images(project: Project, home: Path, *, has_vendor_layers: bool) -> list[str]:
    """The image recipes of the user's own layers.

    A board of the catalog comes with layers of its vendor, so there only the user's repository and the build
    directory count. Any other build may have its product image in any layer but the well-known ones.
    """
    well_known = {*_POKY_COLLECTIONS, *(layer.collection for layer in known_layers())}
    repository = git.work_tree_of(home / "file")
    names: list[str] = []
    for layer in project.layers:
        is_in_repository = repository is not None and git.work_tree_of(layer.conf) == repository
        # Some projects commit a copy of the vendor's layers, as sources/.
        is_own = layer.root.is_relative_to(project.root) or (is_in_repository and "sources" not in layer.root.parts)
        if well_known.isdisjoint(layer.collections) and (is_own or not has_vendor_layers):
            names += (recipe_name(path) for path in layer.recipes() if path.parent.name in ("images", "image"))
    return sorted(filter(_is_system_image, set(names)))


def _is_system_image(name: str) -> bool:
    return bool(name) and "initramfs" not in name and "initrd" not in name
