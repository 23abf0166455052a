"""Terminal output. Results go to stdout, and everything else to stderr."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from layergen.diagnostics import BadInput, Finding, LayergenError, ToolFailed, short
from layergen.formats.patterns import lazy_pattern

_PASSWORD = r"""(\b(?:pass(?:word|wd)?|pwd?)(?:[-_]?hash)?["']? *:).*"""
_COLORS = {"error": "red", "warning": "yellow", "note": "cyan"}
_DIFF_COLORS = {"+": "green", "-": "red", "@": "cyan"}
_UNPRINTABLE = lazy_pattern("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: object) -> str:
    """Escape control characters, so that file contents and names cannot control the terminal."""
    shown = str(text)
    return shown if shown.isprintable() else _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], shown)


def print_result(text: object = "") -> None:
    click.echo(printable(text))


def print_message(text: object) -> None:
    click.echo(printable(text), err=True)


def print_finding(finding: Finding, *, err: bool, source_line: str = "") -> None:
    severity = click.style(f"{finding.severity}:", fg=_COLORS[finding.severity], bold=True)
    place = click.style(f"{printable(finding.location)}:", bold=True)
    click.echo(f"{place} {severity} {printable(finding.message)} [{finding.rule}]", err=err)
    if source_line:
        shown = re.sub(_PASSWORD, r"\1 ...", source_line, flags=re.IGNORECASE)
        click.echo(click.style(f"    | {printable(shown)}", dim=True), err=err)
    if finding.origin:
        click.echo(f"    from: {printable(finding.origin)}", err=err)
    if finding.hint:
        click.echo(f"    fix: {printable(finding.hint)}", err=err)
    print_diff(finding.diff, err=err)


def print_findings(findings: Iterable[Finding]) -> None:
    for finding in findings:
        print_finding(finding, err=True)


def print_diff(lines: Iterable[str], *, err: bool = False) -> None:
    for line in lines:
        is_header = line.startswith(("--- a/", "+++ b/", "--- /dev/null", "+++ /dev/null"))
        color = None if is_header else _DIFF_COLORS.get(line[:1])
        click.echo(click.style(printable(line), fg=color, bold=is_header), err=err)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    # Cells hold paths and commands, which must not be truncated.
    table = Table(*(Column(title, overflow="fold") for title in header), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    # When the output is piped, keep each row on one line.
    (console if console.is_terminal else Console(width=1000)).print(table)


def report_failure(error: Exception) -> int:
    """Print an error and return its exit code. Any other exception is a bug, and keeps its traceback."""
    if isinstance(error, MemoryError):
        error = ToolFailed("out of memory", "free some memory, or raise the limit (ulimit -v, or the container's)")
    if isinstance(error, OSError):
        place = f"{short(Path(error.filename))}: " if isinstance(error.filename, str | Path) else ""
        error = BadInput(f"{place}{error.strerror or error}")
    if isinstance(error, click.ClickException):
        command = error.ctx.command_path if isinstance(error, click.UsageError) and error.ctx else "layergen"
        error = BadInput(error.format_message(), f"see '{command} --help'")
    if not isinstance(error, LayergenError):
        raise error
    print_findings(error.findings)
    click.echo(f"{click.style('error:', fg='red', bold=True)} {printable(error.message)}", err=True)
    if error.hint:
        click.echo(f"    fix: {printable(error.hint)}", err=True)
    return error.exit_code
