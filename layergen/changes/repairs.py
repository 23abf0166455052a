"""The repairs that the linter is certain of, as changes to the user's files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from layergen.bitbake.syntax import read_text, split_lines, to_bytes
from layergen.changes.content import editable_bytes
from layergen.changes.plan import Change
from layergen.diagnostics import Finding, Repair
from layergen.privacy import private_files
from layergen.project.base import RECIPES

_MOVES_LINES = "package-arch-order"


def repairs(findings: Iterable[Finding], roots: Sequence[Path]) -> tuple[list[Change], list[Path]]:
    """The changes below these roots, and the files that are left because they are not the user's to change here.

    layergen's own copies are left alone too: they follow their inputs.
    """
    by_path: dict[Path, list[Repair]] = {}
    for finding in sorted(dict.fromkeys(findings), key=lambda finding: finding.rule == _MOVES_LINES):
        if finding.repair and RECIPES not in finding.location.path.parts:
            by_path.setdefault(finding.location.path, []).append(finding.repair)
    changes: dict[Path, Change] = {}
    foreign = [path for path in by_path if not any(_belongs_to(root.resolve(), path.resolve()) for root in roots)]
    private = private_files(by_path)
    # A file with several names is changed once, as the findings under its own name say.
    for path in sorted(by_path.keys() - set(foreign), key=lambda path: (path.is_symlink(), path)):
        old, lines = editable_bytes(path), split_lines(read_text(path))
        for repair in by_path[path]:
            repair(lines)
        new = to_bytes("".join(lines))
        if new != old:
            changes.setdefault(path.resolve(), Change(path, old, new, is_users=True, is_private=path in private))
    return list(changes.values()), foreign


def _belongs_to(root: Path, path: Path) -> bool:
    """A repository below the root, as kas clones them, is someone else's."""
    between = (parent for parent in path.parents if root in parent.parents)
    return path.is_relative_to(root) and not any(os.path.exists(parent / ".git") for parent in between)
