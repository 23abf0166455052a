"""Choose the images that a manifest extends. With the wrong image, the manifest would silently have no effect."""

from __future__ import annotations

from pathlib import Path

from layergen.catalog.board_schema import Facts
from layergen.manifest.root import Manifest
from layergen.project import Project
from layergen.project.base import CORE_IMAGE, BaseImages, kas_include_path


def base_images(manifest: Manifest, facts: Facts, project: Project | None, home: Path) -> BaseImages:
    """`home` is the manifest's directory."""
    if manifest.image.base:
        return BaseImages(tuple(dict.fromkeys(manifest.image.base)))
    defaults = facts.images or (CORE_IMAGE,)
    default = defaults[0]
    if project and len(defaults) > 1:
        present = [name for name in defaults if name in project.recipes]
        default = present[0] if present else default
    if project is None:
        can_detect = any(home.glob(f"*/{kas_include_path(Path(), manifest.name)}"))
    else:
        can_detect = not project.flow.has_menus and not project.made_by_setup
    if not can_detect:
        return BaseImages((default,))

    from layergen.manifest import project_images  # Most runs of `generate` do not need the kas readers.

    if project is None:
        found = project_images.of_kas_repository(manifest.name, home)
    else:
        found = project_images.of_build(project, home, default, has_vendor_layers=defaults != (CORE_IMAGE,))
    return found or BaseImages((default,))
