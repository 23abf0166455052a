"""`layergen init`: creates a new manifest."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from pathlib import Path

import yaml

from layergen.catalog import Catalog
from layergen.catalog.board_schema import BOARD_FILES
from layergen.catalog.boards import Board
from layergen.catalog.options import board_named, checked_option, release_named
from layergen.catalog.releases import Release
from layergen.changes.gitignore import ignoring
from layergen.changes.plan import Change
from layergen.diagnostics import BadInput, short
from layergen.flows import Flow
from layergen.formats.fpga.devicetree import included_by
from layergen.formats.fpga.files import BITSTREAM_SUFFIXES, TREE_SOURCE_SUFFIXES, TREE_SUFFIXES
from layergen.formats.jinja import jinja_environment
from layergen.manifest import fit
from layergen.manifest.root import LayerSettings
from layergen.manifest.schema import json_schema
from layergen.manifest.target import Selection
from layergen.manifest.values import slug, valid_name
from layergen.project import Project
from layergen.project.destination import Destination
from layergen.project.record import read_records

# The file name endings to try for each overlay key, in order of preference.
_OVERLAY_FILES = {
    "bitstream": BITSTREAM_SUFFIXES,
    "devicetree": TREE_SUFFIXES,
    "xclbin": (".xclbin",),
    "shell_json": ("shell.json",),
    "dpu": ("arch.json",),
}
_SCHEMA_FILE = "layergen.schema.json"
_CACHE_VARIABLES = ("SSTATE_MIRRORS", "BB_HASHSERVE", "BB_HASHSERVE_UPSTREAM", "BB_SIGNATURE_HANDLER")


def first_manifest(
    directory: Path, selection: Selection, name: str | None, overlay: Path | None, project: Project | None
) -> str:
    assert selection.board
    catalog = Catalog(selection.catalog)
    board, project = board_named(selection.board, catalog), project and project.with_catalog(catalog)
    wanted = release_named(selection.release, catalog) if selection.release else None
    if project:
        fit.check_board(board, project)
    flow = fit.choose_flow(board, selection.flow, project)
    release = fit.choose_release(board, flow, wanted, project)
    files = _find_overlay_files(overlay) if overlay else {}
    if name is None:
        name = slug(files["bitstream"][0].name.partition(".")[0]) if files else _name_for(directory, board)

    overlay_keys: dict[str, str | list[str]] = {}
    for key, paths in files.items():
        relative = [os.path.relpath(path, directory) for path in paths]
        overlay_keys[key] = relative if key == "includes" else relative[0]

    environment = jinja_environment(__package__, {"scalar": _one_line_of_yaml})
    return environment.get_template("manifest.yaml.j2").render(
        name=checked_option("--name", lambda: valid_name(name)),
        board_text=board_text(selection.board, board, directory),
        release=release,
        release_is_known=bool(wanted or project),
        flow=flow.name if selection.flow or project else None,
        facts=board.facts(release, flow),
        board=board,
        schema_file=_SCHEMA_FILE,
        public_cache=release.series.public_cache if _is_plain_poky(board, release, flow, project) else None,
        overlay=overlay_keys,
        bundles=[key for key, bundle in catalog.bundles.items() if bundle.contents(board, release, flow)],
    )


def companions(directory: Path, selection: Selection, project: Project | None) -> list[Change]:
    """Return the files that accompany a new manifest: its schema for editors and, without a project, a .gitignore."""
    changes = []
    if not os.path.lexists(directory / _SCHEMA_FILE):
        schema = json.dumps(json_schema(Catalog(selection.catalog)), indent=2)
        changes.append(Change(directory / _SCHEMA_FILE, None, f"{schema}\n".encode()))
    if project is None:
        # An existing directory with one of these names belongs to the user.
        absent = [f"/{name}/" for name in ("build", "sources") if not os.path.lexists(directory / name)]
        changes += ignoring(directory, [*absent, "/*-setup.log"])
    return changes


def has_finished_layer(directory: Path) -> bool:
    records = read_records(Destination.of_layer(directory / LayerSettings().name))
    return any(record.complete for record in records.values())


def _is_plain_poky(board: Board, release: Release, flow: Flow, project: Project | None) -> bool:
    """Whether the build uses the poky distro and has no sstate or hash server settings of its own."""
    if project is None:
        layer_set = board.catalog.layer_set(board, release, flow)
        return layer_set is not None and layer_set.distro == "poky"
    settings = project.configuration()
    distro = project.fragment_for("DISTRO") or settings.get("DISTRO")
    names = {setting.name.base for setting in settings.settings}
    has_caches = "sstate-mirror" in settings.get("OE_FRAGMENTS") or not names.isdisjoint(_CACHE_VARIABLES)
    return distro == "poky" and not has_caches


def _name_for(directory: Path, board: Board) -> str:
    try:
        return valid_name(slug(Path(os.path.abspath(directory)).name))
    except ValueError:
        return f"{board.name}-image"


def board_text(given: str, board: Board, directory: Path) -> str:
    """Return the `board` value that a manifest in this directory needs for a command-line argument."""
    return os.path.relpath(given, directory) if given.endswith(BOARD_FILES) else board.name


def _one_line_of_yaml(value: str | list[str]) -> str:
    style = '"' if not "".join(value).isprintable() else None
    dumped = yaml.safe_dump([value], default_flow_style=True, default_style=style, allow_unicode=True, width=1 << 30)
    return dumped.strip()[1:-1]


def _find_overlay_files(directory: Path) -> dict[str, list[Path]]:
    if not directory.is_dir():
        raise BadInput(f"--overlay: {short(directory)} is not a directory")
    candidates = _candidates(directory)
    found = {}
    for key, endings in _OVERLAY_FILES.items():
        paths = _with_first_ending(candidates, endings)
        if len(paths) > 1:
            names = ", ".join(path.name for path in paths)
            hint = "use a directory with one design, or omit --overlay and list the files in the manifest"
            raise BadInput(f"--overlay: {short(directory)} contains more than one {key}: {names}", hint)
        if paths:
            found[key] = paths
    if "bitstream" not in found:
        raise BadInput(f"--overlay: {short(directory)} contains no .bit, .bin or .pdi file")
    if "devicetree" in found and (includes := _includes_of(found["devicetree"][0])):
        found["includes"] = includes
    return found


def _with_first_ending(paths: list[Path], endings: Iterable[str]) -> list[Path]:
    """Return the paths that have the first of the endings that any path has."""
    for ending in endings:
        if matches := [path for path in paths if path.name.lower().endswith(ending)]:
            return matches
    return []


def _includes_of(path: Path) -> list[Path]:
    return included_by(path) if path.suffix.lower() in TREE_SOURCE_SUFFIXES else []


def _candidates(directory: Path) -> list[Path]:
    """Return the directory's files, except device tree sources that are only included by another."""
    present = sorted(path for path in directory.iterdir() if path.is_file() and not path.name.startswith("."))
    sources = {path for path in present if path.suffix.lower() in TREE_SOURCE_SUFFIXES}
    helpers: set[Path] = set()
    for path in sources:
        helpers.update(included_by(path))
    # Vivado exports pl-custom.dtsi next to the overlay. Only the overlay has /plugin/.
    if marked := {path for path in sources if b"/plugin/" in path.read_bytes()}:
        helpers |= sources - marked
    return [path for path in present if path not in helpers]
