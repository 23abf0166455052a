"""The schema of `packagegroups`."""

from layergen.formats.section import Section, about
from layergen.manifest.values import Bundles, Packages


class Packagegroup(Section):
    packages: Packages = about("The packages that the group depends on (RDEPENDS).", ())
    bundles: Bundles = about("Bundles whose packages the group depends on.", ())
    recommends: Packages = about("Packages that are installed only if they exist (RRECOMMENDS).", ())
    description: str | None = about("A one-line description of the group.")
    install: bool = about("Install the group in the image.", True)
