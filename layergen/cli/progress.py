"""A build's progress: a bar in a terminal, and a line now and then in a log."""

from __future__ import annotations

import time
from collections.abc import Sequence
from types import TracebackType

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Column

from layergen.cli.output import printable, tell, tell_findings
from layergen.diagnostics import Finding

_SECONDS_BETWEEN_LINES = 30


class BuildProgress:
    def __init__(self) -> None:
        console = Console(stderr=True)
        self._bar = Progress(
            SpinnerColumn(),
            TimeElapsedColumn(),
            BarColumn(bar_width=20),
            TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1)),
            console=console,
            transient=True,
            expand=True,
            disable=not console.is_terminal,
        )
        self._last_line_at = 0.0

    def __enter__(self) -> BuildProgress:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._stop()

    def begin(self, title: str) -> None:
        self._stop()
        tell(f"==> {title}")
        self._last_line_at = time.monotonic()
        self._bar.add_task("", total=None)
        self._bar.start()

    def output(self, line: str, tasks: tuple[int, int] | None) -> None:
        done, total = tasks or (None, None)
        self._bar.update(self._bar.task_ids[0], description=printable(line), completed=done, total=total)
        if self._bar.disable and time.monotonic() - self._last_line_at > _SECONDS_BETWEEN_LINES:
            self._last_line_at = time.monotonic()
            tell(f"    {line}")

    def report(self, findings: Sequence[Finding]) -> None:
        self._stop()
        tell_findings(findings)

    def _stop(self) -> None:
        for task in self._bar.task_ids:
            if not self._bar.disable:
                self._bar.stop()
            self._bar.remove_task(task)
