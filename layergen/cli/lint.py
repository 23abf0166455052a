from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click

from layergen.cli.options import PATH, Request, optional_project, request_options
from layergen.cli.output import show_finding, tell
from layergen.diagnostics import Finding, counted
from layergen.lint.engine import in_order
from layergen.lint.paths import Linter
from layergen.lint.rendered import lint_rendered
from layergen.manifest.load import find_manifest, manifest_in
from layergen.manifest.target import board_option, release_option
from layergen.project import enclosing_project, project_at
from layergen.render import render


@click.command("lint")
@click.argument("paths", metavar="[PATH]...", type=PATH, nargs=-1)
@click.option("--strict", is_flag=True, help="Exit with 1 on warnings too.")
@request_options
def command(request: Request, paths: tuple[Path, ...], strict: bool) -> int:
    """Find what would fail in the build or on the board.

    A PATH is a manifest, a file of BitBake metadata, a layer or a project. The default is the manifest,
    else the project, else the current directory.

    \b
    Example:
      layergen lint project-spec/meta-user --release 2022.2
    """
    choices = request.choices
    linter = Linter(
        release_option(choices.release) if choices.release else None,
        board_option(choices.board) if choices.board else None,
    )
    findings = in_order(finding for path in _paths(request, paths) for finding in _lint(path, request, linter))
    for finding in findings:
        show_finding(finding, err=False)
    errors, warnings = (sum(finding.severity == severity for finding in findings) for severity in ("error", "warning"))
    tell(f"{counted(errors, 'error')}, {counted(warnings, 'warning')}")
    return int(bool(errors or (strict and warnings)))


def _paths(request: Request, given: tuple[Path, ...]) -> list[Path]:
    if given or request.manifest:
        return [*filter(None, [request.manifest]), *given]
    project = optional_project(None)
    return [find_manifest(Path.cwd()) or (project.root if project else Path.cwd())]


def _lint(path: Path, request: Request, linter: Linter) -> Iterator[Finding]:
    manifest = path if path == request.manifest or path.suffix.lower() in (".yaml", ".yml") else manifest_in(path)
    if manifest:
        target = replace(request, manifest=manifest).target(enclosing_project(manifest))
        yield from lint_rendered(target, render(target))
    if not manifest or project_at(path):
        yield from linter.lint(path)
