"""What the linter knows about the build that a file belongs to."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from layergen.bitbake.evaluator import Part, Value
from layergen.bitbake.recipe import Recipe
from layergen.bitbake.syntax import RECIPE_SUFFIXES
from layergen.bitbake.variables import Setting, Variables, is_literal
from layergen.catalog import Catalog
from layergen.catalog.board_schema import Facts
from layergen.catalog.boards import Board
from layergen.catalog.releases import Release
from layergen.diagnostics import Finding
from layergen.flows import Flow
from layergen.formats.patterns import lazy_pattern
from layergen.linter.discovery import metadata_below
from layergen.linter.readers import Readers
from layergen.project import Project
from layergen.project.base import RECIPES
from layergen.project.layer import VARIANT_RECIPES, DiskLayer
from layergen.project.names import Names

if TYPE_CHECKING:
    from layergen.linter.qa_levels import QALevels
    from layergen.linter.simulation.simulator import Simulator

# OE-Core: base.bbclass and features_check.bbclass.
_SKIPS = lazy_pattern(r"(?:COMPATIBLE_HOST|(?:REQUIRED|CONFLICT|ANY_OF)_\w+_FEATURES)(?:[:_].*)?")


@dataclass(frozen=True, eq=False, repr=False)
class Context:
    release: Release
    layer: DiskLayer | None = None
    project: Project | None = None
    board: Board | None = None
    names: Names | None = None
    """None unless all the build's layers are on disk."""
    base_trees: Sequence[Path] = ()
    flow: Flow | None = None
    extra_layers: Sequence[DiskLayer] = ()
    """The layers that the manifest adds. The project may not list them yet."""
    user_copies: Collection[Path] = ()
    """The files in layergen's directories that the manifest copies from the user's own."""

    @property
    def catalog(self) -> Catalog:
        return self.release.catalog

    @cached_property
    def facts(self) -> Facts | None:
        if self.board is None:
            return None
        return self.board.facts(self.release, self.flow or self.board.flows[0])

    @property
    def _linted_layer(self) -> list[DiskLayer]:
        return [self.layer] if self.layer else []

    @property
    def _project_layers(self) -> Sequence[DiskLayer]:
        return self.project.layers if self.project else ()

    @property
    def own_layers(self) -> list[DiskLayer]:
        return [*self._linted_layer, *(self.project.own_layers if self.project else ())]

    @property
    def search_path(self) -> Sequence[Path]:
        roots = [layer.root for layer in (*self._linted_layer, *self._project_layers)]
        return [*roots, self.project.root] if self.project else roots

    @cached_property
    def visible_names(self) -> Names:
        """Without all the layers, a name that is not among these may still exist."""
        return self.names or Names(self.own_layers)

    @cached_property
    def simulator(self) -> Simulator:
        # A layer with only generated recipes does not need it.
        from layergen.linter.simulation.simulator import Simulator

        return Simulator(self.visible_names, self.search_path, self.release)

    def is_before(self, series: str, bound: str | None) -> bool:
        """Whether a name in LAYERSERIES_COMPAT is known to be an older series than the bound."""
        known = self.catalog.releases.get(series)
        return not known.within(bound, None) if known else series in self.release.series.older_series

    def readers(self, path: Path) -> list[Path]:
        """Return the recipes of the layer, or else of the same directory, that read an include file or a class."""
        return (self._layer_readers if self.layer else Readers(metadata_below(path.parent).files)).of(path)

    @cached_property
    def _layer_readers(self) -> Readers:
        return Readers(metadata_below(self.layer.root).files if self.layer else ())

    @cached_property
    def collections(self) -> set[str]:
        layers = [*self._linted_layer, *self.extra_layers, *self._project_layers]
        return {name for layer in layers for name in layer.collections}

    @cached_property
    def machine_overrides(self) -> set[str]:
        """The overrides that the machine is known to have. It may have more."""
        machine, facts = self.project.machine if self.project else None, self.facts
        known = set()
        if machine and not (facts and machine.is_default):
            known |= {machine.name, machine.soc or ""}
        if facts:
            known |= {facts.soc, facts.machine}
        return known - {""}

    @cached_property
    def configuration(self) -> list[Variables]:
        """The build's conf files in BitBake's order: each layer.conf, then the user's with the machine and distro."""
        layers = {layer.root: layer for layer in (*self._project_layers, *self._linted_layer)}
        files = [layer.variables for layer in layers.values()]
        if self.project:
            variables = self.project.configuration(skip=None)
            for path in (self.machine_conf, self._find(f"conf/distro/{variables.get('DISTRO')}.conf")):
                if path:
                    variables.read(path)
            files.append(variables)
        return files

    @property
    def machine_conf(self) -> Path | None:
        machine = self.project.machine if self.project else None
        return self._find(f"conf/machine/{machine.name}.conf") if machine else None

    def _find(self, name: str) -> Path | None:
        return next(filter(os.path.isfile, (root / name for root in self.search_path)), None)

    @cached_property
    def configured(self) -> list[Setting]:
        return [setting for variables in self.configuration for setting in variables.settings]

    @cached_property
    def qa(self) -> QALevels:
        # Generated recipes fail no QA check, so they do not need it.
        from layergen.linter.qa_levels import QALevels

        # PetaLinux selects its distro in a file that it generates, so there only the catalog knows the defaults.
        is_readable = self.names is not None and self.project is not None and not self.project.flow.has_menus
        insane = self.visible_names.classes.get("insane") if is_readable else None
        return QALevels(self.release, self.configured, insane, [*self._linted_layer, *self._project_layers])

    def graded(self, finding: Finding, qa_check: str, recipe: Recipe) -> Iterator[Finding]:
        """Yield the finding of a QA check unless that is off, and as an error only if the build makes it one."""
        if level := self.qa.level(qa_check, recipe):
            yield finding if level == "error" else replace(finding, severity="warning")

    def may_have(self, variable: str, word: str) -> bool:
        """Whether a conf file of the build adds a word to a list, directly or through another variable."""
        additions = [each for each in self.configured if variable in each.name.base and each.name.operation != "remove"]
        return any(word in self.configuration[-1].expand(each.statement.value) for each in additions)

    def is_inactive(self, path: Path) -> bool:
        """Whether the file is masked, or is in a dynamic layer for a collection that the build does not have."""
        if self.project is None:
            return False
        if self.project.mask_of(path):
            return True
        return bool(self.names and self.layer and self.layer.is_dormant(path, self.project.collections))

    def names_for(self, path: Path) -> Names | None:
        """Return the build's names, unless BitBake would not parse this file in the build."""
        if self.names is None or self.project is None or self.is_inactive(path):
            return None
        if path.suffix in RECIPE_SUFFIXES and self.layer and not self.layer.finds(path, self.project.collections):
            return None
        return self.names

    def skips(self, recipe: Recipe) -> bool:
        """Whether SKIP_RECIPE is certain to keep a recipe out of the build."""
        reason = self._skip_reason(recipe)
        return bool(reason) and is_literal(reason)

    def _skip_reason(self, recipe: Recipe) -> str:
        """SKIP_RECIPE was called PNBLACKLIST up to honister."""
        value = Value()
        flags = [statement for variables in self.configuration for statement in variables.flags]
        for statement in (*flags, *(statement for _, statement in recipe.statements)):
            if statement.flag == recipe.name and statement.name in ("SKIP_RECIPE", "PNBLACKLIST"):
                value.assign(statement.operator, Part(statement.value))
        return "".join(part.text for part in value.parts())

    def builds(self, recipe: Recipe) -> bool:
        """Whether the build is certain not to skip a recipe. A skipped one may need what only other builds have."""
        if any(_SKIPS.fullmatch(each.name) or "SkipRecipe" in each.value for _, each in recipe.statements):
            return False
        if self._skip_reason(recipe):
            return False
        overrides = self.machine_overrides
        # The setting with the most overrides wins, and the last among equals.
        pattern, most = "", 0
        for setting in recipe.assignments("COMPATIBLE_MACHINE"):
            if overrides.issuperset(setting.name.overrides) and len(setting.name.overrides) >= most:
                pattern, most = setting.statement.value, len(setting.name.overrides)
        try:
            return pattern in ("", ".*") or any(re.match(pattern, override) for override in overrides)
        except re.error:
            return False

    def is_generated(self, recipe: Path) -> bool:
        """Whether a recipe is layergen's. Its tasks are not simulated: the manifest's checks know the whole image."""
        directories = recipe.parts[-4:-1]
        return (RECIPES in directories or VARIANT_RECIPES in directories) and recipe not in self.user_copies
