"""What BitBake would build for one target, and which packages that installs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from layergen.bitbake.environment import Environment
from layergen.bitbake.parse_cache import ParsedRecipe
from layergen.bitbake.task_graph import ChosenRecipe


@dataclass
class Resolution:
    recipes: dict[str, ChosenRecipe] = field(default_factory=dict)
    """By name. Those of the BSP's other multiconfigs, such as a boot loader for another processor, are left out."""
    parsed: dict[str, ParsedRecipe] = field(default_factory=dict)
    """By name, as far as BitBake's cache has them."""
    environments: dict[str, Environment] = field(default_factory=dict)
    """By name, for the recipes that BitBake was asked about."""

    @cached_property
    def _recipe_of_package(self) -> dict[str, ParsedRecipe]:
        return {package: recipe for recipe in self.parsed.values() for package in recipe.packages}

    @cached_property
    def _providers(self) -> dict[str, list[str]]:
        providers: dict[str, list[str]] = {}
        for recipe in self.parsed.values():
            for package, names in recipe.rprovides.items():
                for name in names:
                    providers.setdefault(name, []).append(package)
        return providers

    def package_for(self, name: str) -> str:
        """Where several packages provide a name, the package manager chooses, so the name stands for itself."""
        providers = self._providers.get(name, [])
        return providers[0] if name not in self._recipe_of_package and len(providers) == 1 else name

    def dependencies_of(self, package: str) -> Iterator[tuple[str, str]]:
        """Each with the variable that names it."""
        if recipe := self._recipe_of_package.get(package):
            yield from (("RDEPENDS", name) for name in recipe.rdepends.get(package, ()))
            yield from (("RRECOMMENDS", name) for name in recipe.rrecommends.get(package, ()))


@dataclass(frozen=True)
class Need:
    """Why a package is installed."""

    package: str
    variable: str
    by: Need | None = None
    """None if the image names it itself."""

    @property
    def chain(self) -> list[Need]:
        return [*self.by.chain, self] if self.by else [self]


def installed_packages(
    resolution: Resolution, image: Environment, cut: Iterable[tuple[str, str]] = ()
) -> dict[str, Need]:
    """Each with its shortest chain. `cut` has dependencies to leave out, as pairs of packages; "" is the image.

    The libraries that programs are linked to are added when they are packaged, and so are not among these.
    """
    left_out = set(cut)
    unwanted = {*image.words("BAD_RECOMMENDATIONS"), *image.words("PACKAGE_EXCLUDE")}
    takes_recommendations = image.get("NO_RECOMMENDATIONS") != "1"
    # A name may be followed by a version in brackets.
    listed = re.sub(r"\([^)]*\)", "", image.get("PACKAGE_INSTALL")).split()
    queue = [Need(name, "PACKAGE_INSTALL") for name in listed if ("", name) not in left_out]
    installed: dict[str, Need] = {}
    for need in queue:
        if installed.setdefault(need.package, need) is not need:
            continue
        package = resolution.package_for(need.package)
        if package != need.package:
            queue.append(Need(package, "RPROVIDES", need))
            continue
        for variable, name in resolution.dependencies_of(package):
            is_declined = variable == "RRECOMMENDS" and (name in unwanted or not takes_recommendations)
            if not is_declined and (package, name) not in left_out:
                queue.append(Need(name, variable, need))
    return installed
