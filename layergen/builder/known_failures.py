"""The failures that `layergen explain` recognizes. They are listed in failures/, and the first match wins."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from pydantic import Field

from layergen.builder.clues import Clue
from layergen.builder.origins import Case
from layergen.builder.python_modules import native_recipe_of, package_of
from layergen.catalog.known_layers import (
    KnownLayer,
    layer_of_collection,
    layer_with,
    recipe_of_library,
    with_dependencies,
)
from layergen.formats.document import read_document
from layergen.formats.section import Many, Section
from layergen.manifest.target import Target
from layergen.project.agreements import how_to_accept_flag
from layergen.project.base import Project
from layergen.project.missing_layers import how_to_add

_FILES = (
    "host",
    "parsing",
    "fetching",
    "classes",
    "packaging",
    "image",
    "kernel",
    "build_systems",
    "building",
    "board",
    "general",
)


class Advice(Section):
    cause: str = ""
    fix: str


class Failure(Section):
    id: str
    pattern: str
    """Its named groups are substituted in the cause and the fix. `library_2` is an alternative for `library`.

    `name` is the package or recipe at fault. `conflicting` and `dependent` are others that can lead to a manifest line.
    """
    starts: Many[str] = ()
    """Strings that identify the message if it has no ERROR prefix."""
    cause: str
    fix: str
    """In BitBake's terms, because the user may have no manifest."""
    vague: bool = False
    """Whether the message only says which step failed. A tool's own error then takes precedence."""
    as_warning: bool = False
    """Whether it also matters if BitBake only warns about it. All QA issues do."""
    causes_errors: bool = False
    """Whether, as a warning, it can be the reason for a later error that seems unrelated."""
    cases: dict[Case | Clue, Advice] = Field(default_factory=dict)
    """More specific advice, for when the manifest or a clue adds to what the pattern shows."""


ANY_FAILURE: dict[Case | Clue, Advice] = {
    "unset-variable": Advice(
        cause="{variable} is not set, so it is empty in {place}",
        fix="correct its name, or set it; it may belong to another release, or to a class that is not inherited",
    ),
    "no-unpackdir": Advice(
        cause="UNPACKDIR exists only since styhead, so it is empty in {place}",
        fix='use ${{WORKDIR}}, or add UNPACKDIR ??= "${{WORKDIR}}" to the recipe',
    ),
}
"""The cases that also apply to an unknown failure."""

Recognized = tuple[Failure, re.Match[str]]


@cache
def failures() -> list[Failure]:
    known = []
    for name in _FILES:
        document = read_document(Path(__file__).with_name("failures") / f"{name}.yaml")
        known += [Failure.model_validate(entry) for entry in document.root.plain()]
    return known


def recognize(text: str) -> Recognized | None:
    for failure in failures():
        if match := re.search(failure.pattern, text):
            return failure, match
    return None


def facts_of(found: re.Match[str]) -> dict[str, str]:
    return {re.sub(r"_\d$", "", key): value for key, value in found.groupdict().items() if value}


def fill_in(text: str, facts: Mapping[str, str], target: Target | None, project: Project | None) -> str:
    """Substitute the facts, and the names that are looked up from them. No recipe name is ever guessed."""
    known = defaultdict(str, {"name": "the requested target", **facts})
    if "{provider}" in text and "provider" not in facts:
        known["provider"] = recipe_of_library(known["library"]) or "the recipe that provides it"
    if "{python_native}" in text:
        known["python_native"] = native_recipe_of(known["module"], project)
    if "{python_package}" in text:
        known["python_package"] = package_of(known["module"], project)
    # OE-Core: legitimize_package_name in lib/oe/package.py.
    known["module_package"] = f"kernel-module-{known['module'].lower().replace('_', '-')}"
    if "{accept_flag}" in text:
        known["accept_flag"] = how_to_accept_flag(known["flag"], known["name"], project)
    if "{missing_layer}" in text:
        layer = layer_of_collection(known["needed"]) or layer_with(known["name"])
        known["missing_layer"] = _missing_layer(layer, target, project)
    return re.sub("  +", " ", text.format_map(known)).strip()


def _missing_layer(layer: KnownLayer | None, target: Target | None, project: Project | None) -> str:
    present = project.collections if project else {}
    if layer is None or layer.collection in present:
        return ""
    if target:
        return f", which is {layer.name}; {how_to_add(layer, target.release.series.name, project)}"
    missing = with_dependencies(layer, lambda each: each.collection in present)
    return f", which is {layer.name} in {layer.git}; add {' and '.join(each.name for each in missing)} to BBLAYERS"
