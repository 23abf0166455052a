"""Findings that the user has waived in a comment."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from layergen.diagnostics import Finding
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import read_text, split_lines

_WAIVER = lazy_pattern(r"(?:#|//|/\*)\s*layergen:\s*ignore(?P<file>-file)?[\s:=\[]+(?P<rules>[-\w, ]+)")
_MAX_BYTES = 16 << 20
_WHOLE_FILE = 0


def unwaived(findings: Iterable[Finding]) -> Iterator[Finding]:
    waivers_of = lru_cache(maxsize=4)(_waivers)
    for finding in findings:
        by_line = waivers_of(finding.location.path)
        lines = (_WHOLE_FILE, finding.location.line) if finding.location.line else by_line
        waived = {id for line in lines for id in by_line.get(line, ())}
        if not finding.is_among(waived):
            yield _with_waiver_hint(finding, waived)


def _with_waiver_hint(finding: Finding, waived: set[str]) -> Finding:
    """Say why a waiver that has only the first word of the id, such as `manifest`, does not apply."""
    if finding.rule.partition("-")[0] not in waived:
        return finding
    advice = f"a waiver needs the full id: # layergen: ignore {finding.rule}"
    return replace(finding, hint=f"{finding.hint}; {advice}" if finding.hint else advice)


def _waivers(path: Path) -> dict[int, frozenset[str]]:
    """Return the waived ids by line. BitBake allows no comment after a value, so a waiver covers the next statement."""
    readable = os.path.isfile(path) and os.access(path, os.R_OK) and path.stat().st_size < _MAX_BYTES
    text = read_text(path) if readable else ""
    if "layergen:" not in text:
        return {}
    by_line, in_force = {_WHOLE_FILE: frozenset[str]()}, frozenset[str]()
    for number, line in enumerate(split_lines(text), 1):
        if waiver := _WAIVER.search(line):
            rules = re.split(r"[,\s]+", waiver["rules"])
            in_force = in_force.union(rules)
            by_line[_WHOLE_FILE] |= frozenset(rules if waiver["file"] else ())
        by_line[number] = in_force
        if not (line.lstrip().startswith(("#", "//", "/*")) or line.rstrip().endswith("\\")):
            in_force = frozenset()
    return by_line
