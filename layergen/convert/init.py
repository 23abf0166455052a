"""A first manifest."""

from __future__ import annotations

import os
from pathlib import Path

import jinja2
import yaml

from layergen.catalog.boards import BOARD_FILES, Board
from layergen.catalog.bundles import bundles
from layergen.catalog.releases import Flow
from layergen.diagnostics import BadInput, short
from layergen.fpga.devicetree import included_by
from layergen.manifest import fit
from layergen.manifest.target import Choices, board_named, checked_option, release_named
from layergen.manifest.values import slug, valid_name
from layergen.project import Project

# For each key, the patterns to try, best first.
_OVERLAY_FILES = {
    "bitstream": (".bit", ".pdi", ".bin"),
    "devicetree": (".dts", ".dtso", ".dtsi", ".dtbo"),
    "xclbin": (".xclbin",),
    "shell_json": ("shell.json",),
    "dpu": ("arch.json",),
}


def first_manifest(
    folder: Path, choices: Choices, name: str | None, overlay: Path | None, project: Project | None
) -> str:
    assert choices.board
    board = board_named(choices.board)
    wanted = release_named(choices.release) if choices.release else None
    if project:
        fit.check_board(board, project)
    flow: Flow = fit.choose_flow(board, choices.flow, project)
    release = fit.choose_release(board, flow, wanted, project)
    files = _find_overlay_files(overlay) if overlay else {}
    if name is None:
        name = slug(files["bitstream"][0].name.partition(".")[0]) if files else f"{board.name}-image"

    def relative(path: Path) -> str:
        return os.path.relpath(path, folder)

    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
    environment.filters["scalar"] = _one_line_of_yaml
    return environment.from_string((Path(__file__).parent / "manifest.yaml.j2").read_text()).render(
        name=checked_option("--name", lambda: valid_name(name)),
        board_text=board_text(choices.board, board, folder),
        release=release,
        release_is_known=bool(wanted or project),
        flow=flow if choices.flow or project else None,
        facts=board.facts(release, flow),
        overlay={
            key: [*map(relative, paths)] if key == "includes" else relative(paths[0]) for key, paths in files.items()
        },
        bundles=[key for key, bundle in bundles().items() if bundle.contents(board, release, flow)],
    )


def board_text(given: str, board: Board, folder: Path) -> str:
    """How a manifest in this folder names a board from the command line."""
    return os.path.relpath(given, folder) if given.endswith(BOARD_FILES) else board.name


def _one_line_of_yaml(value: str | list[str]) -> str:
    style = '"' if not "".join(value).isprintable() else None
    dumped = yaml.safe_dump([value], default_flow_style=True, default_style=style, allow_unicode=True, width=1 << 30)
    return dumped.strip()[1:-1]


def _find_overlay_files(folder: Path) -> dict[str, list[Path]]:
    if not folder.is_dir():
        raise BadInput(f"--overlay: {short(folder)} is no folder")
    present = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    includes = {path: included_by(path) for path in present if path.suffix.lower() in (".dts", ".dtso", ".dtsi")}
    candidates = [path for path in present if not any(path in included for included in includes.values())]
    # Vivado's export puts pl-custom.dtsi beside the overlay.
    marked = [path for path in includes if b"/plugin/" in path.read_bytes()]
    candidates = [path for path in candidates if path in marked or path not in includes or not marked]
    found = {}
    for key, endings in _OVERLAY_FILES.items():
        matches = ([path for path in candidates if path.name.lower().endswith(ending)] for ending in endings)
        if paths := next(filter(None, matches), None):
            if len(paths) > 1:
                message = f"--overlay: {short(folder)} holds more than one {key}: {', '.join(p.name for p in paths)}"
                raise BadInput(
                    message, "use a folder with one design, or leave --overlay out and name the files in the manifest"
                )
            found[key] = paths
    if "bitstream" not in found:
        raise BadInput(f"--overlay: {short(folder)} holds no .bit, .bin or .pdi file")
    if "devicetree" in found and includes.get(found["devicetree"][0]):
        found["includes"] = includes[found["devicetree"][0]]
    return found
