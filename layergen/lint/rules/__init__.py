"""The rules, a module to a subject."""

from __future__ import annotations

from typing import Any

from layergen.lint.rule import Rule
from layergen.lint.rules import overlay_files, overlay_recipes, text

RULES: dict[str, Rule[Any]] = {
    rule.id: rule
    for module in (text, overlay_recipes, overlay_files)
    for rule in vars(module).values()
    if isinstance(rule, Rule)
}
