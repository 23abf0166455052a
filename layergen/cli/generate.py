from __future__ import annotations

from pathlib import Path

import click

from layergen.apply.jobs import generating
from layergen.cli.options import (
    PATH,
    Request,
    check_option,
    diff_option,
    force_option,
    ignore_option,
    linted_layer,
    request_options,
)
from layergen.cli.output import say
from layergen.cli.plans import Mode, mode_of, settle, summary
from layergen.diagnostics import short
from layergen.manifest.target import Target


@click.command("generate")
@click.option("-o", "--output", type=PATH, metavar="LAYER_DIR", help="Default: meta-user, beside the manifest.")
@diff_option
@check_option
@force_option
@ignore_option
@request_options
def command(
    request: Request, output: Path | None, dry_run: bool, check: bool, force: bool, ignore: tuple[str, ...]
) -> None:
    """Write a complete, linted, stand-alone layer.

    \b
    Example:
      layergen generate --release 2024.2 -o /tmp/meta-user
    """
    generate(request.target(), output, mode_of(dry_run, check), force=force, ignore=ignore)


def generate(
    target: Target, output: Path | None, mode: Mode, *, force: bool = False, ignore: tuple[str, ...] = ()
) -> None:
    folder = output or target.document.path.with_name(target.layer_name)
    plans = settle([generating(target, linted_layer(target, ignore), folder)], mode, force=force)
    say(f"{short(folder)} ({target}): {summary(plans, mode)}")
