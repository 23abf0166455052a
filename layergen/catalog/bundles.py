"""Bundles: names for sets of packages that differ between releases."""

from __future__ import annotations

from functools import cache

from layergen.catalog.boards import Board
from layergen.catalog.data import load
from layergen.catalog.releases import Flow, Release, When
from layergen.document import Section


class Contents(Section):
    when: When | None = None
    packages: tuple[str, ...]
    recipes: tuple[str, ...] = ()
    """Those that layergen writes itself, because no vendor layer has them."""
    unverified: str = ""


class Bundle(Section):
    summary: str
    cases: tuple[Contents, ...]

    def contents(self, board: Board, release: Release, flow: Flow) -> Contents | None:
        fitting = (c for c in reversed(self.cases) if not c.when or c.when.holds(release, flow, board.lineage))
        return next(fitting, None)


@cache
def bundles() -> dict[str, Bundle]:
    return {name: Bundle.model_validate(entry) for name, entry in load("bundles.yaml").items()}
