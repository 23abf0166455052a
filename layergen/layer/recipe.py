"""Add a generated recipe to the layer, with its source files and its license."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from layergen.catalog.history import replacement
from layergen.diagnostics import Location
from layergen.layer.facts import ExpectedFile
from layergen.layer.layer import File, Layer
from layergen.layer.license import licensing
from layergen.layer.template import fill
from layergen.manifest.license import License
from layergen.manifest.target import Target
from layergen.project.base import RECIPES

_SOURCE_TREE = "file://${BP}"


class Recipe:
    """Collects the sources of one recipe, and then writes it.

    All sources unpack to ${BP}, which is the default S in every Yocto series.
    """

    def __init__(self, name: str, origin: Location, target: Target, layer: Layer, version: str = "1.0") -> None:
        self.name = name
        self.origin = origin
        self.target = target
        self.layer = layer
        self.version = version
        self.sources: list[str] = []
        """The entries of SRC_URI."""

    @property
    def files_directory(self) -> str:
        return f"{RECIPES}/{self.name}/files"

    @property
    def tree_directory(self) -> str:
        """The directory that `file://${BP}` fetches."""
        return f"{self.files_directory}/{self.name}-{self.version}"

    def add_source(self, name: str, file: File) -> None:
        """Add ${S}/NAME, with its own entry in SRC_URI."""
        self.layer.add(f"{self.files_directory}/{name}", file)
        self.sources.append(f"file://{name};subdir=${{BP}}")

    def add_to_tree(self, name: str, file: File) -> None:
        """Add ${S}/NAME. One entry in SRC_URI covers all files that are added this way."""
        self.layer.add(f"{self.tree_directory}/{name}", file)
        if _SOURCE_TREE not in self.sources:
            self.sources.append(_SOURCE_TREE)

    def expect(self, path: str, mode: int, origin: Location | None = None) -> None:
        """Declare that the recipe installs this file. No other key may use the path, and the image must have it."""
        self.layer.claim(path, origin or self.origin)
        self.layer.expected_files.append(ExpectedFile(path, self.name, origin or self.origin, mode))

    def write(
        self,
        template: str,
        /,
        *,
        license: License | None = None,
        anchors: Mapping[str, Location] | None = None,
        install: bool = True,
        **values: Any,
    ) -> None:
        """Write the .bb file and, with `install`, add its package to the image.

        The template gets `sources` and `license` besides `values`. The default license is the manifest's.
        """
        terms = licensing(
            license or self.target.manifest.license, self.files_directory, self.target, self.layer, ".license"
        )
        text = fill(template, self.target, sources=self.sources, license=terms, **values)
        self.layer.add(f"{RECIPES}/{self.name}/{self.name}_{self.version}.bb", File(text, self.origin, anchors or {}))
        if install:
            self.layer.installs[self.name] = self.origin


def features_check(target: Target) -> str:
    """Return the class that enforces REQUIRED_DISTRO_FEATURES in the target's release."""
    return replacement(target.catalog.history.classes, "features_check", target.release) or "features_check"
