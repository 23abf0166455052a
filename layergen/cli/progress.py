"""Show progress events. A build shows a progress bar in a terminal, and occasional lines in a log."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from layergen.api.reporter import Reporter
from layergen.cli.output import print_diff, print_findings, print_message, print_result, print_table, printable
from layergen.diagnostics import Finding, counted, short

if TYPE_CHECKING:
    from rich.progress import Progress

    from layergen.api.building import BuildResult
    from layergen.api.plans import Plan
    from layergen.boot.runner import Result
    from layergen.changes.plan import DestinationPlan

_SECONDS_BETWEEN_LINES = 30
_SHOWN_LINES = 30
_PAST = {"create": "created", "update": "updated", "edit": "edited", "delete": "deleted"}
_LABELS = {"passed": ("pass", "green"), "failed": ("FAIL", "red"), "skipped": ("skip", "yellow")}


class Terminal(Reporter):
    def __init__(self, *, lists_only: bool = False, findings_last: bool = False) -> None:
        """With `lists_only` (--check), a plan is listed without its diff, and fails unless it is empty."""
        self._held: list[Finding] | None = [] if findings_last else None
        self._lists_only = lists_only
        self._bar: Progress | None = None
        self._last_line_at = 0.0

    def __enter__(self) -> Terminal:
        return self

    def __exit__(self, *error: object) -> None:
        self._end_step()
        print_findings(sorted(self._held or (), key=lambda finding: finding.severity != "note"))

    def findings(self, findings: Sequence[Finding]) -> None:
        self._end_step()
        if self._held is None:
            print_findings(findings)
        else:
            self._held += findings

    def step(self, title: str) -> None:
        self._end_step()
        print_message(f"==> {title}")
        self._last_line_at, self._bar = time.monotonic(), _started_bar()

    def output(self, line: str, tasks: tuple[int, int] | None = None) -> None:
        if self._bar is None:
            print_message(line)
            return
        done, total = tasks or (None, None)
        self._bar.update(self._bar.task_ids[0], description=printable(line), completed=done, total=total)
        if self._bar.disable and time.monotonic() - self._last_line_at > _SECONDS_BETWEEN_LINES:
            self._last_line_at = time.monotonic()
            print_message(f"    {line}")

    def command(self, line: str) -> None:
        print_result(line)

    def message(self, text: str) -> None:
        print_message(text)

    def waiting(self, directory: Path) -> None:
        print_message(f"waiting for another layergen process in {short(directory)}")

    def planned(self, plan: Plan) -> None:
        if plan.conflicts:
            return
        for destination in plan.destinations:
            if plan.is_executed:
                _print_written(destination)
            elif self._lists_only:
                _print_list(destination)
            else:
                _print_diff(destination)
        if plan.title and (plan.is_empty or not self._lists_only):
            print_result(_summary(plan))

    def checked(self, result: Result) -> None:
        label, color = _LABELS[result.outcome]
        note = f" ({result.reason})" if result.reason and result.outcome != "failed" else ""
        click.echo(f"{click.style(label, fg=color, bold=True)}  {printable(result.check.name + note)}")
        if result.outcome == "failed":
            print_result(f"      {result.check.origin}: {result.reason}")
            for line in result.output.splitlines()[-_SHOWN_LINES:]:
                print_result(f"      | {line}")

    def ask_password(self, prompt: str) -> str:
        self._end_step()
        return str(click.prompt(prompt, hide_input=True, err=True))

    def conclude(self, plan: Plan) -> None:
        """Fail a dry run if the real run would fail."""
        plan.require_no_conflicts()
        if self._lists_only:
            plan.require_empty()

    def print_images(self, result: BuildResult) -> None:
        if result.log is None:
            return
        first = result.artifacts[0]
        if first.label:
            rows = ((each.label, each.hal, _sized(each.path), each.flash) for each in result.artifacts)
            print_table(("Variant" if first.variant else "Image", "HAL", "Artifact", "Flash"), rows)
        else:
            print_result(f"Image: {_sized(first.path)}\nFlash: {first.flash}")
        for each in result.artifacts:
            if each.result.bundle:
                print_result(f"Bundle{f' of {each.label}' if each.label else ''}: {_sized(each.result.bundle)}")
        if firmware := result.firmware:
            print_result(f"Boot firmware: {_sized(firmware.path)}\nFlash: {firmware.flash}")
        print_message(f"The log is {short(result.log)}.")
        for each in result.artifacts:
            print_message(f"{each.label}: {each.result.summary}" if each.label else each.result.summary)

    def _end_step(self) -> None:
        if self._bar and not self._bar.disable:
            self._bar.stop()
        self._bar = None


def _started_bar() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
    from rich.table import Column

    console = Console(stderr=True)
    text = TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
    columns = (SpinnerColumn(), TimeElapsedColumn(), BarColumn(bar_width=20), text)
    bar = Progress(*columns, console=console, transient=True, expand=True, disable=not console.is_terminal)
    bar.add_task("", total=None)
    bar.start()
    return bar


def _sized(path: Path) -> str:
    return f"{short(path)} ({path.stat().st_size / (1 << 20):,.1f} MiB)"


def _summary(plan: Plan) -> str:
    if not any(destination.recorded or destination.keeps_record for destination in plan.destinations):
        return plan.title
    changed = f"{counted(len(plan.changes), 'file')} {'changed' if plan.is_executed else 'would change'}"
    return f"{plan.title}: {'up to date' if plan.is_empty else changed}"


def _print_written(plan: DestinationPlan) -> None:
    for move in plan.backups:
        print_result(f"kept     {short(move.source)} as {short(move.destination)}")
    created = [change.path for change in plan.changes if change.verb == "create" and not change.is_users]
    is_long = len(created) > _SHOWN_LINES and not click.get_current_context().meta.get("verbose")
    if is_long:
        print_result(f"created  {len(created)} files in {short(Path(os.path.commonpath(created)))}/")
    for change in plan.changes:
        if not (is_long and change.verb == "create" and not change.is_users):
            print_result(f"{_PAST[change.verb]:8} {short(change.path)}")
    for directory in plan.new_directories:
        print_result(f"created  {short(directory)}/")
    for move in plan.restores:
        print_result(f"restored {short(move.destination)}")


def _print_list(plan: DestinationPlan) -> None:
    for change in plan.changes:
        print_result(f"would {change.verb} {short(change.path)}")
    for directory in plan.new_directories:
        print_result(f"would create {short(directory)}/")
    for move in plan.restores:
        print_result(f"would restore {short(move.destination)}")


def _print_diff(plan: DestinationPlan) -> None:
    for move in (*plan.backups, *plan.restores):
        print_result(f"would move {short(move.source)} to {short(move.destination)}")
    for change in plan.changes:
        print_diff(plan.diff(change))
