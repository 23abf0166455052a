"""A board: its file, combined with those of the boards that it extends."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from layergen.catalog.board_schema import BoardFile, Facts, Proof
from layergen.catalog.data import deep_merge
from layergen.catalog.releases import Release
from layergen.flows import FLOWS, Flow

if TYPE_CHECKING:
    from layergen.catalog import Catalog


class Board:
    def __init__(self, name: str, file: BoardFile, parent: Board | None, catalog: Catalog) -> None:
        self.name = name
        self.file = file
        self.parent = parent
        self.catalog = catalog

    def __repr__(self) -> str:
        return f"Board({self.name!r})"

    @property
    def chain(self) -> list[Board]:
        """The ancestors, starting with the most general one, and then this board."""
        return [*self.parent.chain, self] if self.parent else [self]

    @property
    def lineage(self) -> list[str]:
        return [board.name for board in self.chain]

    def has_machine(self, machine: str) -> bool:
        """An ancestor's default machine does not count, because it may be that of a sibling."""
        is_default = any(facts.machine == machine for facts in (self.file, *self.file.cases))
        return is_default or any(machine in board.file.machines for board in self.chain)

    @property
    def soc(self) -> str:
        return self._inherited("soc") or ""

    @property
    def is_amd(self) -> bool:
        return bool(self._inherited("releases") == "amd")

    @property
    def flows(self) -> tuple[Flow, ...]:
        return tuple(FLOWS[name] for name in self._inherited("flows") or ["yocto"])

    @property
    def releases(self) -> list[Release]:
        since, until, is_amd = self._inherited("since"), self._inherited("until"), self.is_amd
        supported = []
        for release in self.catalog.releases.values():
            if (release.amd is not None) == is_amd and not release.lint_only and release.within(since, until):
                supported.append(release)
        return supported

    def releases_under(self, flow: Flow) -> list[Release]:
        return [release for release in self.releases if not release.amd or flow.name in release.amd.flows]

    def default_release(self, flow: Flow) -> Release:
        supported = self.releases_under(flow)
        for release in supported:
            if release.name == self._inherited("default_release"):
                return release
        return supported[-1]

    def proof(self, release: Release, flow: Flow) -> Proof | None:
        for proof in reversed(self.file.proofs):
            if proof.when.holds(release, flow, self.lineage):
                return proof
        return None

    def facts(self, release: Release, flow: Flow, machine: str = "") -> Facts:
        merged: dict[str, Any] = {}
        for board in self.chain:
            cases = [case for case in board.file.cases if case.when.holds(release, flow, self.lineage)]
            for facts in (board.file, *(case for case in cases if case.applies_to(machine))):
                given = facts.model_fields_set & Facts.model_fields.keys()
                merged = deep_merge(merged, {key: getattr(facts, key) for key in given})
        return Facts.model_construct(**merged)

    def _inherited(self, key: str) -> Any:
        """Return the value of a key in the nearest board file that sets it."""
        for board in reversed(self.chain):
            if value := getattr(board.file, key):
                return value
        return None
