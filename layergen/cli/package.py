from __future__ import annotations

from pathlib import Path

import click

from layergen.build import builder_for
from layergen.cli.build import run, tool_options
from layergen.cli.options import Request, optional_project, required_project
from layergen.render import render


@click.command("package")
@tool_options
def command(request: Request, project: Path | None, dry_run: bool, wrap: list[str]) -> None:
    """Make the SD image of a project that is already built, and check it.

    \b
    Example:
      layergen package ~/xilinx-kv260-starterkit-2023.2
    """
    target = request.target((optional_project if dry_run else required_project)(project))
    builder = builder_for(target, render(target), wrap)
    run(builder, builder.package(), dry_run)
