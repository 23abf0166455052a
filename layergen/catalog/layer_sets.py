"""The repositories that make a build for a board and a release."""

from __future__ import annotations

from layergen.catalog.releases import When
from layergen.document import Many, Section


class Repository(Section):
    """{series} and {release} are filled in."""

    url: str
    branch: str = "{series}"
    commit: str = ""
    layers: Many[str] = (".",)


class LayerSet(Section):
    when: When
    distro: str
    repos: dict[str, Repository]
    conf: dict[str, str] = {}
    """What the vendor's local.conf sets."""
    unverified: str = ""

    def has(self, layer: str) -> bool:
        return any(
            layer == (name if each == "." else each) for name, repo in self.repos.items() for each in repo.layers
        )
