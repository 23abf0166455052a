from __future__ import annotations

from pathlib import Path

import click

from layergen.apply.content import diff
from layergen.apply.plan import Change
from layergen.apply.transaction import write_files
from layergen.cli.options import Request, diff_option, manifest_option
from layergen.cli.output import say, show_diff
from layergen.convert.pin import pins, with_pin
from layergen.diagnostics import BadInput, short
from layergen.manifest.model import Manifest


@click.command("pin")
@manifest_option
@click.option("--update", is_flag=True, help="Also resolve pinned branches and tags again.")
@diff_option
def command(manifest: Path | None, update: bool, dry_run: bool) -> None:
    """Resolve the git branches and tags of apps to commits.

    It asks each repository, so it needs the network unless they are local.

    \b
    Example:
      layergen pin --update
    """
    document = Request(manifest).document()
    old = document.path.read_bytes()
    found = list(pins(document.validate(Manifest), update=update))
    if not found:
        say("nothing to pin")
        return
    try:
        text = old.decode()
    except UnicodeDecodeError:
        raise BadInput(f"{short(document.path)} must be UTF-8 to be edited") from None
    for pin in found:
        text = with_pin(text, pin)
    if dry_run:
        show_diff(diff(document.path.name, old, text.encode()))
        return
    write_files([Change(document.path, old, text.encode(), is_users=True)])
    for pin in found:
        say(f"{pin.app}: {pin.reference} is {pin.commit}")
