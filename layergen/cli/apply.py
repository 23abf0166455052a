from __future__ import annotations

from pathlib import Path

import click

from layergen.apply import history
from layergen.apply.jobs import applying
from layergen.apply.precedence import clashes
from layergen.build.steps import shell_line
from layergen.cli.options import (
    PATH,
    Request,
    check_option,
    diff_option,
    force_option,
    ignore_option,
    linted_layer,
    project_argument,
    request_options,
    required_project,
)
from layergen.cli.output import say, tell_findings
from layergen.cli.plans import Mode, mode_of, settle, summary
from layergen.diagnostics import Finding, short
from layergen.lint.engine import NAMES_UNCHECKED
from layergen.manifest.target import Target
from layergen.render.layer import Layer


@click.command("apply")
@project_argument
@diff_option
@check_option
@force_option
@click.option("--commit", is_flag=True, help="Commit layergen's changes, and nothing else, to git.")
@click.option("--layer-dir", type=PATH, metavar="DIR", help="Yocto: keep the layer here, where 'remove' leaves it.")
@ignore_option
@request_options
def command(
    request: Request,
    project: Path | None,
    dry_run: bool,
    check: bool,
    force: bool,
    commit: bool,
    layer_dir: Path | None,
    ignore: tuple[str, ...],
) -> None:
    """Bring a project in line with the manifest.

    PROJECT is a PetaLinux project or a Yocto build directory. The default is $LAYERGEN_PROJECT, else
    the one that holds the current directory.

    \b
    Example:
      layergen apply ~/xilinx-kv260-starterkit-2023.2 --dry-run
    """
    if commit and (dry_run or check):
        raise click.UsageError("--commit cannot go with --dry-run or --check.")
    target = request.target(required_project(project))
    layer, mode = linted_layer(target, ignore), mode_of(dry_run, check)
    changed = apply(target, layer, mode, force=force, commit=commit, layer_dir=layer_dir)
    if changed and target.project and target.project.has_all_layers:
        message = "names of packages were not looked up in the project's layers, which takes some seconds"
        lint = shell_line("layergen", "lint", "--project", short(target.project.root))
        hint = f"'layergen build' does, and so does '{lint}'"
        tell_findings([Finding(target.at("packages"), "note", NAMES_UNCHECKED, message, hint)])


def apply(
    target: Target,
    layer: Layer,
    mode: Mode,
    *,
    force: bool = False,
    commit: bool = False,
    layer_dir: Path | None = None,
) -> bool:
    """Returns whether there was anything to change."""
    assert target.project
    jobs = applying(target, layer, target.project, layer_dir)
    tell_findings(dict.fromkeys(clashes(target, layer, target.project)))
    plans = settle(jobs, mode, force=force, before_writing=history.check_can_commit if commit else None)
    tell_findings(finding for plan in plans for finding in history.ignored_files(plan))
    say(f"{short(target.project.root)} ({target}): {summary(plans, mode)}")
    if commit:
        commits = history.commit(plans, f"Apply the layergen manifest {target.name}")
        say(f"committed as {', '.join(commits)}" if commits else "nothing to commit")
    return not all(plan.is_empty for plan in plans)
