"""The images that a manifest adds to. Added to the wrong one, it would have no effect and draw no error."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from layergen.catalog.boards import Facts
from layergen.diagnostics import short
from layergen.manifest.sections import Manifest
from layergen.project import Project, images
from layergen.project.base import SETUP_MARK

_CORE_IMAGE = "core-image-minimal"


@dataclass(frozen=True)
class BaseImages:
    names: tuple[str, ...]
    doubt: str = ""
    """Why the project's image cannot be told. `names` is then the candidates."""


def base_images(manifest: Manifest, facts: Facts, project: Project | None, home: Path) -> BaseImages:
    """`home` is the manifest's directory."""
    if manifest.image.base:
        return BaseImages(tuple(dict.fromkeys(manifest.image.base)))
    defaults = facts.images or (_CORE_IMAGE,)
    present = [name for name in defaults if name in project.recipes] if project and len(defaults) > 1 else []
    default = (present or defaults)[0]
    if project is None or project.flow.has_menus or (project.root / SETUP_MARK).is_file():
        return BaseImages((default,))
    if project.made_by_kas and (targets := images.kas_targets(project, home)):
        return _of_kas(targets)
    own = images.own_images(project, home, has_vendor_layers=defaults != (_CORE_IMAGE,))
    if own and default not in own:
        return BaseImages(tuple(own), f"its layers have {', '.join(own)}, besides the default {default}")
    if (built := images.built_images(project)) and default not in built:
        return BaseImages(tuple(built), f"it has built {', '.join(built)}, and not the default {default}")
    return BaseImages((default,))


def _of_kas(targets: dict[str, Path]) -> BaseImages:
    """A target such as mc:NAME:IMAGE is of another configuration than the one that `build` uses."""
    names = tuple(dict.fromkeys(name.rpartition(":")[2] for name in targets))
    if len(names) == 1 and names == tuple(targets):
        return BaseImages(names)
    listed = ", ".join(f"{name} ({short(path)})" for name, path in targets.items())
    return BaseImages(names, f"its kas files have the targets {listed}")
