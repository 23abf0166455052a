"""Layer sets: the repositories that a build needs for a board and a release."""

from __future__ import annotations

from layergen.catalog.releases import When
from layergen.formats.section import Many, Section


class Repository(Section):
    """A git repository. Its values may contain the placeholders {series} and {release}."""

    url: str
    branch: str = "{series}"
    commit: str = ""
    submodules: bool = False
    layers: Many[str] | None = None
    """The layers to add after the template's. Without a template, the default is the top directory."""


class LayerSet(Section):
    when: When
    repos: dict[str, Repository]
    template: Many[str] = ()
    """The vendor's TEMPLATECONF, as REPOSITORY/DIRECTORY. The first one that exists is used."""
    distro: str = ""
    """The value of DISTRO. By default, the template sets it."""
    conf: dict[str, str] = {}
    """Settings for local.conf. They replace the template's settings of the same name."""
    common_layers: Many[str] = ()
    """The layers of known-layers.yaml that the template lists. `import` needs this: it clones nothing."""
    unverified: str = ""

    @property
    def listed_layers(self) -> list[tuple[str, str]]:
        """The layers that the catalog itself lists, as (repository, directory)."""
        default = () if self.template else (".",)
        listed = []
        for name, repo in self.repos.items():
            directories = default if repo.layers is None else repo.layers
            listed += [(name, directory) for directory in directories]
        return listed

    def has(self, layer: str) -> bool:
        names = [name if directory == "." else directory for name, directory in self.listed_layers]
        return layer in (*names, *self.common_layers)
