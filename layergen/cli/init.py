from __future__ import annotations

import os
from pathlib import Path

import click

from layergen.build.steps import shell_line
from layergen.catalog.releases import Flow
from layergen.cli.generate import generate
from layergen.cli.options import PATH, Request, board_option, release_options
from layergen.cli.output import say, tell
from layergen.convert.init import first_manifest
from layergen.diagnostics import BadInput, LayergenError, short
from layergen.manifest.load import FILE_NAME, manifest_in
from layergen.manifest.target import Choices
from layergen.project import enclosing_project


@click.command("init")
@click.argument("folder", metavar="[DIR]", type=PATH, default=".")
@board_option("'layergen boards' lists them.", required=True)
@click.option("--name", metavar="NAME", help="Default: the bitstream's name, else BOARD-image.")
@click.option("--overlay", type=PATH, metavar="DIR", help="A folder with a bitstream and its device-tree overlay.")
@release_options("the project's, else the board's")
def command(
    folder: Path, board: str, name: str | None, overlay: Path | None, release: str | None, flow: Flow | None
) -> None:
    """Write a first manifest, and generate its layer.

    Inside a project, the release and the flow are the project's, and no layer is generated.

    \b
    Example:
      layergen init --board kv260 --overlay overlay/
    """
    if existing := manifest_in(folder):
        raise BadInput(f"{short(existing)} exists already", "edit it, or name another folder")
    project, path = enclosing_project(folder), folder / FILE_NAME
    text = first_manifest(folder, Choices(board, release, flow), name, overlay, project)
    folder.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as manifest:
        manifest.write(text)
    say(f"created  {short(path)}")
    if project is None:
        try:
            target = Request(path).target()
            generate(target, None, "write")
        except LayergenError as error:
            message, hint = "the manifest is written, but not its layer", "correct it, then run 'layergen generate'"
            raise type(error)(f"{message}: {error.message.partition(';')[0]}", hint, error.findings) from None
        if target.facts.bsp:
            tell(f"\nThe BSP is {target.facts.bsp}")
    which = [] if os.path.samefile(folder, ".") else ["-m", short(path)]
    where = ["PROJECT"] if project is None else [short(project.root)] if which else []
    tell(f"\nNext: add packages to {short(path)}, then run '{shell_line('layergen', 'build', *which, *where)}'.")
    tell("Use 'apply' in place of 'build' to install the layer without building, and --dry-run to look first.")
