"""The interpreters and libraries that users' files may need."""

from functools import cache
from typing import Annotated

from pydantic import BeforeValidator

from layergen.catalog.data import load
from layergen.formats.section import Section


class Interpreter(Section):
    path: str
    package: str = ""
    is_in_core: bool = False
    """Whether oe-core has this package in every release."""


class Runtime(Section):
    interpreters: dict[str, Interpreter]
    toolchain_libraries: Annotated[frozenset[str], BeforeValidator(str.split)]
    library_recipes: dict[str, str]
    renamed_packages: Annotated[frozenset[str], BeforeValidator(str.split)]
    script_runners: tuple[str, ...]

    def core_package(self, name: str) -> str:
        """Return the package of an interpreter, if every build can install it."""
        known = self.interpreters.get(name)
        return known.package if known and known.is_in_core else ""


@cache
def runtime() -> Runtime:
    return Runtime.model_validate(load("runtime.yaml"))
