"""The schema of `pypi`."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from layergen.formats.section import Many, Section, about, invalid
from layergen.manifest.license import LicenseOrId
from layergen.manifest.source import Sha256
from layergen.manifest.values import Packages, matching, shorthand


def _requirement(text: str) -> str:
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        Requirement(text)
    except InvalidRequirement:
        raise invalid(f"{text!r} is not a requirement", "write it like 'flit-core>=3.2,<4', in quotes") from None
    return text


class PypiPackage(Section):
    version: Annotated[str, matching(r"\d[\w.+]*", "a version")] | None = about(
        "The version to build. `NAME: VERSION` is short for this key."
    )
    archive: Annotated[str, matching(r"\w[-\w.]*", "a package name")] | None = about(
        "The package's name as the source archive's file name spells it, if that differs (PYPI_PACKAGE)."
    )
    sha256: Sha256 | None = about("The SHA-256 checksum of the source archive.")
    license: LicenseOrId | None = about("The package's license.")
    backend: Literal["setup.py", "setuptools", "flit_core", "poetry", "hatchling"] = about(
        "The package's build backend.", "setup.py"
    )
    requires: Many[Annotated[str, AfterValidator(_requirement)]] | None = about(
        "The versions of Python and of the build tools that the package needs, such as `setuptools>=77`."
    )
    depends: Packages = about("Recipes that the package needs at build time (DEPENDS).", ())
    rdepends: Packages = about("Packages that it needs at run time (RDEPENDS).", ())


PypiName = Annotated[str, matching(r"[A-Za-z0-9](?:[-\w.]{0,80}[A-Za-z0-9])?", "the name of a Python package")]
PypiPackages = dict[PypiName, Annotated[PypiPackage, shorthand("version", PypiPackage)]]
