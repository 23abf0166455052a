"""The license variables of a generated recipe."""

import hashlib
from typing import NamedTuple

from layergen.catalog.licenses import CLOSED, common_license
from layergen.layer.inputs import check_downloaded
from layergen.layer.layer import File, Layer
from layergen.manifest.license import License
from layergen.manifest.target import Target


class Licensing(NamedTuple):
    name: str
    """The value of LICENSE."""
    checksum: str = ""
    """The value of LIC_FILES_CHKSUM."""
    own_text: str = ""
    """The path of the user's license text, relative to S. Empty for a common license."""
    source: str = ""
    """The SRC_URI entry of that text."""


def licensing(given: License, files: str, target: Target, layer: Layer, subdirectory: str = "") -> Licensing:
    """Return the variables for a license.

    The user's own license text is added to the recipe's directory `files`, and unpacks into `subdirectory` of S.
    """
    if given.file is None:
        return _without_own_text(given.name, target)
    origin = target.at("license")
    check_downloaded(given.file, origin, layer)
    layer.add(f"{files}/LICENSE", File(given.file, origin))
    path, source = "LICENSE", "file://LICENSE"
    if subdirectory:
        path = f"{subdirectory}/LICENSE"
        source += f";subdir=${{BP}}/{subdirectory}"
    md5 = hashlib.md5(given.file.read_bytes(), usedforsecurity=False).hexdigest()
    return Licensing(given.name, f"file://{path};md5={md5}", path, source)


def _without_own_text(name: str, target: Target) -> Licensing:
    if name == CLOSED:
        return Licensing(CLOSED)
    common = common_license(name, target.release.series)
    return Licensing(common.name, f"file://${{COMMON_LICENSE_DIR}}/{common.text};md5={common.md5}")
