from __future__ import annotations

from pathlib import Path

import click

from layergen.apply.jobs import Job, kas_include_path
from layergen.apply.plan import Wanted
from layergen.cli.options import Request, diff_option, manifest_option, project_argument, required_project
from layergen.cli.output import say, tell
from layergen.cli.plans import mode_of, settle, summary
from layergen.diagnostics import BadInput, short
from layergen.manifest.target import checked_option
from layergen.manifest.values import valid_name
from layergen.project.base import RECORDS
from layergen.project.layer import DiskLayer
from layergen.project.record import read_records
from layergen.project.site import Site


@click.command("remove")
@project_argument
@manifest_option
@click.option("--name", metavar="NAME", help="The manifest's name. With this, the manifest itself is not needed.")
@diff_option
@click.option("--force", is_flag=True, help="Also remove files that were edited by hand, and keep a copy of them.")
def command(project: Path | None, manifest: Path | None, name: str | None, dry_run: bool, force: bool) -> None:
    """Take a manifest out of a project again.

    PROJECT may also be a stand-alone layer.

    \b
    Example:
      layergen remove ~/xilinx-kv260-starterkit-2023.2 --name kv260-ml-accel
    """
    is_layer = project is not None and (project / RECORDS).is_dir() and DiskLayer(project).exists
    opened = None if is_layer else required_project(project)
    site = Site.of_project(opened) if opened else Site.of_layer(project or Path())
    if name is None:
        # Only the name is read: the manifest's inputs may be long gone.
        document = Request(manifest).document(opened)
        node = document.root.child("name")
        if node is None or not isinstance(node.value, str):
            raise BadInput(f"{short(document.path)} has no name", "pass --name")
        name = node.value
    checked_option("--name", lambda: valid_name(name))
    mode = mode_of(dry_run)
    had_kas_include = kas_include_path(site.root, name).exists()
    plans = settle([Job(site, Wanted(name))], mode, force=force)
    if plans[0].recorded:
        say(f"{short(site.root)}: {summary(plans, mode)}")
    else:
        others = ", ".join(read_records(site))
        say(f"{short(site.root)} holds nothing of '{name}'" + (f"; it holds: {others}" if others else ""))
    if had_kas_include:
        tell("Run kas again without layergen's include, so that it takes the lines out of the conf files.")
