"""The rules, a module to a subject."""

from __future__ import annotations

from typing import Any

from layergen.linter.rule import Rule
from layergen.linter.rules import (
    boot_chain,
    configuration,
    empty_packages,
    functions,
    image_settings,
    installing,
    layers,
    linking,
    names,
    overlay_files,
    overlay_recipes,
    overlay_trees,
    overrides,
    packaging,
    petalinux,
    promises,
    recipes,
    sources,
    text,
)

_SUBJECTS = (
    text,
    overrides,
    configuration,
    layers,
    recipes,
    functions,
    sources,
    linking,
    installing,
    promises,
    packaging,
    names,
    empty_packages,
    boot_chain,
    image_settings,
    petalinux,
    overlay_recipes,
    overlay_files,
    overlay_trees,
)

RULES: dict[str, Rule[Any]] = {
    rule.id: rule for module in _SUBJECTS for rule in vars(module).values() if isinstance(rule, Rule)
}
