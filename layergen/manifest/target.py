"""A manifest, settled for one board, release and flow."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic_core import PydanticCustomError

from layergen.catalog.boards import Board, Facts, find_board
from layergen.catalog.releases import Flow, Release, known_release, releases
from layergen.diagnostics import BadInput, Finding, Location
from layergen.document import Document, Key
from layergen.manifest import fit
from layergen.manifest.model import Manifest
from layergen.project import Project

T = TypeVar("T")


@dataclass(frozen=True)
class Choices:
    """What the command line says in the manifest's stead."""

    board: str | None = None
    release: str | None = None
    flow: Flow | None = None


@dataclass(frozen=True)
class Target:
    manifest: Manifest
    document: Document
    project: Project | None
    board: Board
    release: Release
    flow: Flow
    facts: Facts
    image: str
    machine: str
    """What the fragment sets MACHINE to; empty if that is the project's business."""
    findings: tuple[Finding, ...]

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def is_petalinux(self) -> bool:
        return self.flow == "petalinux"

    @property
    def layer_name(self) -> str:
        return "meta-user" if self.is_petalinux else self.manifest.layer.name

    def at(self, *keys: Key) -> Location:
        return self.document.at(*keys)

    def __str__(self) -> str:
        return f"{self.board.name}, {fit.FLOW_TITLES[self.flow]} {self.release.name}"


def checked_option(option: str, check: Callable[[], T]) -> T:
    """Run one of the manifest's validators on a value from the command line."""
    try:
        return check()
    except PydanticCustomError as error:
        raise BadInput(f"{option}: {error.message()}", (error.context or {}).get("hint", "")) from None


def board_option(text: str) -> Board:
    return checked_option("board", lambda: find_board(text, Path.cwd()))


def release_option(text: str) -> Release:
    return releases()[checked_option("--release", lambda: known_release(text))]


def resolve(document: Document, choices: Choices, project: Project | None = None) -> Target:
    manifest = document.validate(Manifest)
    board = board_option(choices.board) if choices.board else manifest.board
    wanted = release_option(choices.release) if choices.release else releases().get(manifest.release or "")
    findings: list[Finding] = []
    try:
        if project:
            fit.check_board(board, project)
            fit.check_machine(manifest.machine or manifest.conf.set.get("MACHINE"), project)
        flow = fit.choose_flow(board, choices.flow or manifest.flow, project)
        release = fit.choose_release(board, flow, wanted, project)
    except fit.Misfit as misfit:
        if getattr(choices, misfit.key, None):
            raise
        finding = Finding(document.at(misfit.key), "error", "fit", misfit.message, misfit.hint)
        raise document.rejected([finding]) from None
    if not wanted and not project:
        message = f"no release is given, so this is for {release.name}, the default of {board.name}"
        findings.append(Finding(document.at("board"), "note", "default-release", message, "set 'release'"))
    if project and (doubt := fit.doubt_of_board(board, project)):
        findings.append(Finding(document.at("board"), "warning", "fit", doubt, "check that this is the right project"))
    facts = board.facts(release, flow)
    if facts.unverified:
        message = f"{board.name} is unverified for {release.name}: {facts.unverified}"
        findings.append(Finding(document.at("board"), "warning", "unverified", message))

    machine = "" if flow == "petalinux" else fit.choose_machine(board, facts, manifest.machine, project)
    if project and machine:
        current = project.machine
        cause = f"{current.location} has '{current.name}'" if current else "the project names none"
        if current and current.is_default:
            cause = f"{current.location} has only a weak default, '{current.name}'"
        message = f"the fragment sets MACHINE to '{machine}'; {cause}"
        findings.append(Finding(document.at("machine"), "note", "machine", message))
    images = facts.images or ("core-image-minimal",)
    image = next((name for name in images if project and len(images) > 1 and name in project.recipes), images[0])
    image = manifest.image.base or image
    return Target(manifest, document, project, board, release, flow, facts, image, machine, tuple(findings))
