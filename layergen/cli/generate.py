from __future__ import annotations

from pathlib import Path

import click

from layergen.apply.jobs import generating
from layergen.cli.options import PATH, Request, linted_layer, request_options
from layergen.cli.output import say
from layergen.cli.plans import Mode, settle, summary
from layergen.diagnostics import short
from layergen.manifest.target import Target


@click.command("generate")
@click.option("-o", "--output", type=PATH, metavar="LAYER_DIR", help="Default: meta-user, beside the manifest.")
@click.option("--check", is_flag=True, help="Write nothing; exit with 1 if the layer is out of date.")
@click.option("--force", is_flag=True, help="Replace files that are in the way, and keep a copy of them.")
@request_options
def command(request: Request, output: Path | None, check: bool, force: bool) -> None:
    """Write a complete, linted, stand-alone layer.

    \b
    Example:
      layergen generate --release 2024.2 -o /tmp/meta-user
    """
    generate(request.target(), output, "check" if check else "write", force=force)


def generate(target: Target, output: Path | None, mode: Mode, *, force: bool = False) -> None:
    folder = output or target.document.path.with_name(target.layer_name)
    plans = settle([generating(target, linted_layer(target), folder)], mode, force=force)
    say(f"{short(folder)} ({target}): {summary(plans, mode)}")
