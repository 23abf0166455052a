"""Bundles: named sets of packages, whose members differ between releases."""

from __future__ import annotations

from layergen.catalog.boards import Board
from layergen.catalog.releases import Release, When
from layergen.flows import Flow
from layergen.formats.section import Section


class Contents(Section):
    when: When | None = None
    packages: tuple[str, ...]
    recipes: tuple[str, ...] = ()
    """The recipes that layergen generates, because no vendor layer has them."""
    unverified: str = ""


class Alternative(Section):
    when: When
    advice: str


class Bundle(Section):
    summary: str
    cases: tuple[Contents, ...]
    instead: tuple[Alternative, ...] = ()
    """What to use where the bundle does not exist."""

    def contents(self, board: Board, release: Release, flow: Flow) -> Contents | None:
        """Return the last case that matches."""
        for case in reversed(self.cases):
            if case.when is None or case.when.holds(release, flow, board.lineage):
                return case
        return None

    def alternative(self, board: Board, release: Release, flow: Flow) -> str:
        return next((each.advice for each in self.instead if each.when.holds(release, flow, board.lineage)), "")

    def availability(self, board: Board) -> list[str]:
        """Describe the flows and the range of releases in which a board has this bundle."""
        found = []
        for flow in board.flows:
            names = [release.name for release in board.releases_under(flow) if self.contents(board, release, flow)]
            if len(names) == 1:
                found.append(f"{flow.title} {names[0]}")
            elif names:
                found.append(f"{flow.title} {names[0]} to {names[-1]}")
        return found
