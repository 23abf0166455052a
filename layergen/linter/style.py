"""oelint-adv's findings on style, as ours."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from layergen import notices
from layergen.diagnostics import Finding, Location, Severity, ToolFailed

_FORMAT = "{severity}\t{id}\t{line}\t{path}\t{msg}"
_FINDING = re.compile(r"(error|warning|info)\t(\S+)\t(\d+)\t([^\t]+)\t(.*?)(?: \[[^\]]*\])?")
_NEEDS_NETWORK = "oelint.vars.homepageping"


def style_findings(series_of: Mapping[Path, str]) -> Iterator[Finding]:
    """None is an error, since style does not fail a build."""
    # It may be in layergen's own environment, which need not be on PATH.
    program = shutil.which("oelint-adv", path=sysconfig.get_path("scripts")) or shutil.which("oelint-adv")
    if program is None:
        message = "style was not checked: oelint-adv is not installed"
        yield Finding(Location(Path.cwd()), "note", notices.STYLE_UNCHECKED, message, "pip install oelint-adv")
        return
    for series in dict.fromkeys(series_of.values()):
        yield from _run(program, [path for path in series_of if series_of[path] == series], series)


def _run(program: str, files: Sequence[Path], series: str) -> Iterator[Finding]:
    options = ["--quiet", "--exit-zero", "--release", series, "--suppress", _NEEDS_NETWORK, "--messageformat", _FORMAT]
    done = subprocess.run(
        [program, *options, *files],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="surrogateescape",
        # Its configuration file could make it rewrite the recipes.
        env={**os.environ, "OELINT_SKIP_CONFIG": "1"},
    )
    lines = done.stderr.splitlines()
    if done.returncode:
        raise ToolFailed(f"oelint-adv failed: {''.join(lines[-1:])}", "update it, or lint without --style")
    for found in filter(None, map(_FINDING.fullmatch, lines)):
        level, rule, line, path, message = found.groups()
        severity: Severity = "note" if level == "info" else "warning"
        yield Finding(Location(Path(path), int(line) or None), severity, rule, message)
