"""Check that a manifest fits a project, and take from the project what the manifest leaves open."""

from __future__ import annotations

from collections.abc import Iterable

from layergen.catalog.board_schema import Facts
from layergen.catalog.boards import Board
from layergen.catalog.releases import Release, newer_amd_release, series_of_core_layer
from layergen.diagnostics import BadInput
from layergen.flows import FLOWS, Flow, FlowName
from layergen.project import Project
from layergen.project.base import Machine


class Mismatch(BadInput):
    def __init__(self, key: str, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.key = key


def _names(releases: Iterable[Release]) -> str:
    return ", ".join(release.name for release in releases)


def _conflict(board: Board, machine: Machine) -> str:
    """Most projects do not name their board, so only a different SoC or a known different board is a conflict."""
    if board.soc and machine.soc is not None and board.soc not in machine.soc.split(":"):
        return f"a {machine.soc} machine" if machine.soc else "not a machine with that SoC"
    if board.has_machine(machine.name):
        return ""  # The catalog may have another board for the same machine.
    other = board.catalog.board_of_machine(machine.name)
    return f"the machine of {other.name}" if other and _is_another(other, board) else ""


def _is_another(other: Board, board: Board) -> bool:
    is_related = other.name in board.lineage or board.name in other.lineage
    return bool(board.soc or board.file.machines) and not is_related


def device_tree_warning(board: Board, project: Project) -> str:
    """This is only a warning, because custom boards often reuse the device tree of an evaluation kit."""
    tree = project.machine.device_tree if project.machine else ""
    if tree:
        for other in board.catalog.boards:
            if tree.startswith(other.file.device_trees) and _is_another(other, board):
                return f"the board is {board.name}, but the project's device tree is {other.name}'s, '{tree}'"
    return ""


def check_machine(wanted: str | None, project: Project) -> None:
    current = project.machine
    if wanted and current and current.owner and current.name != wanted:
        message = f"the machine is '{wanted}', but {current.location} has '{current.name}', which cannot be overridden"
        raise Mismatch("machine", message, f"remove it, or change the project's machine with {current.owner}")


def check_board(board: Board, project: Project) -> None:
    machine = project.machine
    if machine and not machine.is_default and (conflict := _conflict(board, machine)):
        raise Mismatch(
            "board",
            f"the board is {board.name} ({board.soc}), but {machine.location} has '{machine.name}', {conflict}",
            "correct 'board', or apply the manifest to another project",
        )


def choose_flow(board: Board, name: FlowName | None, project: Project | None) -> Flow:
    wanted = FLOWS[name] if name else None
    if wanted and project and wanted.tool != project.flow.tool:
        message = f"the flow is {wanted.name}, but {project.root} is a {project.title}"
        raise Mismatch("flow", message, f"remove 'flow', or pass --flow {project.flow.name}")
    flow = wanted or (project.flow if project else board.flows[0])
    if flow in board.flows:
        return flow
    # An EDF build is a Yocto build, so it can build any board that the Yocto flow can.
    if not wanted and (same_tool := [other for other in board.flows if other.tool == flow.tool]):
        return same_tool[0]
    supported = ", ".join(other.name for other in board.flows)
    hint = f"it supports {supported}; for an AMD SoC, use its family, such as zynqmp"
    raise Mismatch("flow" if wanted else "board", f"{board.name} cannot be built with {flow.title}", hint)


def choose_release(board: Board, flow: Flow, wanted: Release | None, project: Project | None) -> Release:
    supported = board.releases_under(flow)
    if not supported:
        raise Mismatch("flow", f"no release of {board.name} supports {flow.title}")
    if project and project.version.text:
        return _release_of_project(board, supported, wanted, project)
    if wanted and wanted.known not in supported:
        on_series = [release for release in board.catalog.amd_releases([wanted.name]) if release in supported]
        raise Mismatch(
            "release",
            f"{board.name} has no release {wanted.name} with {flow.title}",
            f"choose from: {_names(on_series or supported)}",
        )
    if project and not wanted:
        message = f"cannot detect the project's release from {project.version.location}"
        raise BadInput(message, "pass --release, or set 'release' in the manifest")
    return wanted or board.default_release(flow)


def _release_of_project(board: Board, supported: list[Release], wanted: Release | None, project: Project) -> Release:
    version = project.version
    stated = f"{version.text} ({version.location})"
    fitting = [release for release in version.candidates if release.known in supported]
    if wanted and wanted.amd and wanted.known in supported and (newer := _on_series_of_project(wanted, project)):
        return newer
    if not fitting:
        old = version.candidates and all(release.lint_only for release in version.candidates)
        reason = "older than layergen's catalog" if old else f"not a release that layergen knows for {board.name}"
        raise BadInput(f"the project is {stated}, which is {reason}", f"{board.name} has: {_names(supported)}")
    if wanted and wanted.name not in (release.name for release in fitting):
        raise Mismatch(
            "release",
            f"the release is {wanted.name}, but the project is {stated}",
            f"layergen never upgrades a project: remove 'release', or pass --release {fitting[-1].name}",
        )
    name = wanted.name if wanted else version.text
    fitting = [release for release in fitting if release.name == name] or fitting
    if len(fitting) > 1:
        guess = f"; its host name suggests {version.guess}" if version.guess else ""
        raise BadInput(
            f"cannot detect the AMD release, only the Yocto series {stated}",
            f"pass --release, or set 'release', with one of {_names(fitting)}{guess}",
        )
    return fitting[0]


def _on_series_of_project(wanted: Release, project: Project) -> Release | None:
    """An AMD release that is newer than the catalog fits a project whose Yocto series is recent enough."""
    series = series_of_core_layer(project.version.text, wanted.catalog)
    if series is None or series.amd or not series.within(wanted.series.name, None):
        return None
    return newer_amd_release(wanted.name, wanted.catalog, series)


def choose_machine(board: Board, facts: Facts, wanted: str | None, project: Project | None) -> str:
    """Return the MACHINE that the conf fragment must set, or an empty string."""
    current = project.machine if project else None
    if wanted:
        return "" if current and current.name == wanted else wanted
    if current is None:
        return facts.machine
    if not current.is_default or current.name in (facts.machine, *board.file.machines):
        return ""
    # With a board family, the user has a custom machine, which may well be the project's default.
    return "" if board.file.kind == "family" and not _conflict(board, current) else facts.machine
