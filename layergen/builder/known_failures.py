"""The failures that `layergen explain` knows. They are in failures/, and the first whose pattern matches is taken."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from pydantic import Field

from layergen.builder.origins import Case
from layergen.catalog.known_layers import layer_with, recipe_of_library
from layergen.document import Many, Section, read_document

_FILES = ("host", "parsing", "fetching", "packaging", "image", "building", "board", "general")


class Advice(Section):
    cause: str = ""
    fix: str


class Failure(Section):
    id: str
    pattern: str
    """Its named groups fill the cause and the fix; `library_2` is another spelling of `library`.

    `name` is the package or recipe at fault. `rival` and `needer` are others that may lead to a manifest line.
    """
    starts: Many[str] = ()
    """Texts of a message that no ERROR line announces."""
    cause: str
    fix: str
    cases: dict[Case, Advice] = Field(default_factory=dict)
    """Where the manifest shows more than the log."""


@cache
def failures() -> list[Failure]:
    documents = (read_document(Path(__file__).with_name("failures") / f"{name}.yaml") for name in _FILES)
    return [Failure.model_validate(entry) for document in documents for entry in document.root.plain()]


def recognise(text: str) -> tuple[Failure, re.Match[str]] | None:
    return next(((each, found) for each in failures() if (found := re.search(each.pattern, text))), None)


def facts_of(found: re.Match[str]) -> dict[str, str]:
    return {re.sub(r"_\d$", "", key): value for key, value in found.groupdict().items() if value}


def filled(text: str, facts: Mapping[str, str]) -> str:
    """`provider` is the recipe of the library, and `home` the layer of the name."""
    known = defaultdict(str, {"name": "what was asked for", **facts})
    if "{provider}" in text:
        known["provider"] = recipe_of_library(known["library"]) or "the recipe that has it"
    if "{home}" in text and (layer := layer_with(known["name"])):
        known["home"] = f", which is {layer.name}"
    return re.sub("  +", " ", text.format_map(known)).strip()
