"""Options that several commands share, and what they resolve to."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import click

from layergen.catalog.releases import Flow
from layergen.cli.output import tell_findings
from layergen.diagnostics import BadInput, CheckFailed, Finding, count_of, counted, suggest
from layergen.document import Document
from layergen.lint.rendered import lint_rendered
from layergen.lint.rules import NOTICES, RULES
from layergen.manifest.load import FILE_NAME, find_manifest, read_manifest
from layergen.manifest.target import Choices, Target, resolve
from layergen.project import Project, enclosing_project, open_project
from layergen.render import render
from layergen.render.layer import Layer

PATH = click.Path(path_type=Path, readable=False)

manifest_option = click.option("-m", "--manifest", type=PATH, help=f"Default: {FILE_NAME}, here or above.")
board_option = click.option("--board", help="A board, in place of the manifest's.")
release_option = click.option("--release", help="An AMD release or a Yocto series, in place of the manifest's.")
flow_option = click.option(
    "--flow", type=click.Choice(get_args(Flow), case_sensitive=False), help="In place of the manifest's."
)
project_argument = click.argument("project", type=PATH, required=False)


def known_rule(id: str) -> str:
    if id not in RULES and id not in NOTICES:
        raise BadInput(f"there is no rule '{id}'", suggest(id, [*RULES, *NOTICES]))
    return id


def _rule_ids(ctx: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(known_rule(id.strip()) for value in values for id in value.split(","))


ignore_option = click.option(
    "--ignore", metavar="ID", multiple=True, callback=_rule_ids, help="Pass over a rule's findings."
)


@dataclass(frozen=True)
class Request:
    """The manifest to use, and what the command line says in its stead."""

    manifest: Path | None
    choices: Choices

    def document(self, project: Project | None = None) -> Document:
        path = self.manifest or find_manifest(Path.cwd(), *([project.root] if project else ()))
        if path is None:
            raise BadInput(f"no {FILE_NAME} here or above", "name one with -m, or run 'layergen init --board BOARD'")
        return read_manifest(path)

    def target(self, project: Project | None = None) -> Target:
        return resolve(self.document(project), self.choices, project)


def request_options(function: Callable[..., int | None]) -> Callable[..., int | None]:
    """Gives the command a Request as its first argument."""

    @manifest_option
    @board_option
    @release_option
    @flow_option
    @click.option("--variant", "variants", metavar="NAME", multiple=True, help="Only this variant. May be repeated.")
    @functools.wraps(function)
    def with_request(
        manifest: Path | None,
        board: str | None,
        release: str | None,
        flow: Flow | None,
        variants: tuple[str, ...],
        **rest: Any,
    ) -> int | None:
        return function(
            Request(
                manifest,
                Choices(board, release, flow, tuple(dict.fromkeys(",".join(variants).split(","))) if variants else ()),
            ),
            **rest,
        )

    return with_request


def optional_project(given: Path | None) -> Project | None:
    if folder := given or os.environ.get("LAYERGEN_PROJECT"):
        return open_project(Path(folder).expanduser())
    return enclosing_project(Path.cwd())


def required_project(given: Path | None) -> Project:
    if project := optional_project(given):
        return project
    raise BadInput("no project is named, and none holds the current directory", "name one, or set LAYERGEN_PROJECT")


def linted_layer(target: Target) -> Layer:
    layer = render(target)
    stop_at_errors(lint_rendered(target, layer))
    return layer


def stop_at_errors(findings: list[Finding]) -> None:
    if errors := count_of("error", findings):
        raise CheckFailed(f"{counted(errors, 'error')}; nothing was written", findings=findings)
    tell_findings(findings)
