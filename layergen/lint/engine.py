"""Run the rules over files, layers and projects."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from layergen.bitbake.recipe import Recipe
from layergen.bitbake.syntax import parse_file
from layergen.diagnostics import Finding, Location
from layergen.lint.rule import Context
from layergen.lint.rules import RULES
from layergen.lint.subjects import OverlayRecipe, Source

RECIPE_SUFFIXES = (".bb", ".bbappend")


def check(subject: object, context: Context) -> list[Finding]:
    return [finding for rule in RULES.values() for finding in rule.findings(subject, context)]


def certain(contexts: Sequence[Context], run: Callable[[Context], list[Finding]]) -> list[Finding]:
    """Where several releases are possible, only what holds in all of them is reported."""
    findings = run(contexts[-1])
    for context in contexts[:-1]:
        if findings:
            also = {(finding.rule, finding.location) for finding in run(context)}
            findings = [finding for finding in findings if (finding.rule, finding.location) in also]
    return findings


def lint_file(path: Path, context: Context) -> list[Finding]:
    """One bad file never stops the run."""
    try:
        return [finding for subject in _subjects(path, context) for finding in check(subject, context)]
    except OSError as error:
        place = Location(Path(error.filename or path))
        dangling = os.path.islink(place.path) and not os.path.exists(place.path)
        reason = "it is a link to nothing" if dangling else error.strerror
        return [Finding(place, "error", "unreadable", f"cannot be read: {reason}")]


def _subjects(path: Path, context: Context) -> Iterator[object]:
    yield Source(path, parse_file(path))
    if path.suffix in RECIPE_SUFFIXES:
        recipe = Recipe(path, context.search_path, colons=context.release.colons)
        yield recipe
        if overlay := OverlayRecipe.of(recipe, context.release.overlay):
            yield overlay


def metadata_below(folder: Path) -> Iterator[Path]:
    """The files that BitBake may parse. Sources that merely look like them are left out."""
    for parent, folders, names in os.walk(folder):
        here = Path(parent)
        has_recipes = any(name.endswith(RECIPE_SUFFIXES) for name in names)
        folders[:] = sorted(
            name for name in folders if not name.startswith(".") and not (has_recipes and _holds_sources(here / name))
        )
        inside = here.relative_to(folder).parts
        in_conf = "conf" in (folder.name, *inside[:1]) or (here.name == "conf" and "layer.conf" in names)
        for name in sorted(names):
            if name.endswith((*RECIPE_SUFFIXES, ".bbclass", ".inc")) or (name.endswith(".conf") and in_conf):
                yield here / name


def _holds_sources(folder: Path) -> bool:
    """A folder beside a recipe holds that recipe's sources, unless it holds recipes itself."""
    return not any(name.endswith(RECIPE_SUFFIXES) for name in os.listdir(folder)) and not folder.name.startswith(
        ("recipes-", "conf", "classes")
    )


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(dict.fromkeys(findings), key=lambda finding: (finding.location.path, finding.location.line or 0))
