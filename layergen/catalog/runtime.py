"""The interpreters and libraries that users' files may need."""

from functools import cache
from typing import NamedTuple

from layergen.catalog.data import load


class Interpreter(NamedTuple):
    path: str
    package: str
    is_in_core: bool
    """Whether oe-core has this package in every release."""


class Runtime(NamedTuple):
    interpreters: dict[str, Interpreter]
    toolchain_libraries: frozenset[str]
    library_recipes: dict[str, str]
    renamed_packages: frozenset[str]
    script_runners: tuple[str, ...]

    def core_package(self, name: str) -> str:
        """Return the package of an interpreter, if every build can install it."""
        known = self.interpreters.get(name)
        return known.package if known and known.is_in_core else ""


@cache
def runtime() -> Runtime:
    facts, interpreters = load("runtime.yaml"), {}
    for name, keys in facts["interpreters"].items():
        interpreters[name] = Interpreter(keys["path"], keys.get("package", ""), keys.get("is_in_core") == "true")
    return Runtime(
        interpreters,
        frozenset(facts["toolchain_libraries"].split()),
        facts["library_recipes"],
        frozenset(facts["renamed_packages"].split()),
        tuple(facts["script_runners"]),
    )
