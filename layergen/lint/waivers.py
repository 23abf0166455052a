"""Findings that the user has waived in a comment."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from layergen.bitbake.syntax import read_text, split_lines
from layergen.diagnostics import Finding

_WAIVER = re.compile(r"(?:#|//|/\*)\s*layergen:\s*ignore(?P<file>-file)?[\s:=\[]+(?P<rules>[-\w, ]+)")
_MAX_BYTES = 16 << 20


def unwaived(findings: Iterable[Finding]) -> Iterator[Finding]:
    @lru_cache(maxsize=4)
    def waiving_lines(path: Path) -> list[str]:
        readable = os.path.isfile(path) and os.access(path, os.R_OK) and path.stat().st_size < _MAX_BYTES
        text = read_text(path) if readable else ""
        return split_lines(text) if "layergen:" in text else []

    return (finding for finding in findings if not _is_waived(finding, waiving_lines(finding.location.path)))


def _is_waived(finding: Finding, lines: list[str]) -> bool:
    """BitBake allows no comment after a value, so a waiver also holds for the statement below it."""
    last = finding.location.line or len(lines)
    first = last - 1 if finding.location.line else 0
    while 0 < first <= len(lines) and re.match(r"\s*(#|//|/\*)|.*\\\s*$", lines[first - 1]):
        first -= 1
    waivers = ((index, waiver) for index, line in enumerate(lines) if (waiver := _WAIVER.search(line)))
    return any(
        (waiver["file"] or first <= index < last) and finding.rule in re.split(r"[,\s]+", waiver["rules"])
        for index, waiver in waivers
    )
