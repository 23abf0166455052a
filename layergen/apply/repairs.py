"""The repairs that the linter is certain of, as changes to the user's files."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from layergen.apply.plan import Change
from layergen.bitbake.syntax import read_text, split_lines, to_bytes
from layergen.diagnostics import Finding
from layergen.project.base import RECIPES

_MOVES_LINES = "package-arch-order"


def repairs(findings: Iterable[Finding]) -> list[Change]:
    """layergen's own copies are left alone: they follow their inputs."""
    lines: dict[Path, list[str]] = {}
    for finding in sorted(dict.fromkeys(findings), key=lambda finding: finding.rule == _MOVES_LINES):
        path = finding.location.path
        if finding.repair and RECIPES not in path.parts:
            if path not in lines:
                lines[path] = split_lines(read_text(path))
            finding.repair(lines[path])
    return [Change(path, path.read_bytes(), to_bytes("".join(new)), is_users=True) for path, new in lines.items()]
