"""Archives as sources of a recipe."""

from __future__ import annotations

from layergen import rules
from layergen.diagnostics import Location
from layergen.formats.compression import COMPRESSIONS
from layergen.formats.patterns import lazy_pattern
from layergen.layer.inputs import check_downloaded
from layergen.layer.layer import File, Layer
from layergen.manifest.source import Source

ARCHIVE = lazy_pattern(rf"\.(?:tar(?:\.(?:{'|'.join(COMPRESSIONS)}))?|tgz|tbz2?|txz|zip|deb|ipk)$")
"""Matches the file extensions that BitBake unpacks."""


def archive_source(name: str, source: Source, files: str, origin: Location, layer: Layer) -> str:
    """Return the SRC_URI entry of an archive. A local one is added to the recipe's directory `files`."""
    extension = _extension(source)
    if not extension:
        message = "the source is neither a directory nor an archive that BitBake can unpack"
        layer.report(rules.MANIFEST_VALUE.at(origin, message, "to install a single file, use 'files'"))
        return ""
    if source.path:
        check_downloaded(source.path, origin, layer)
        layer.add(f"{files}/{name}{extension}", File(source.path, origin))
        return f"file://{name}{extension};subdir=${{BP}}"
    checksum = source.sha256 or ""
    if not checksum:
        layer.report(rules.MANIFEST_VALUE.at(origin, f"the source of '{name}' is not pinned", "add its 'sha256'"))
    # All recipes share DL_DIR, and many projects call their archive v1.0.tar.gz.
    return f"{source.url};downloadfilename={name}-{checksum[:12]}{extension};subdir=${{BP}}"


def _extension(source: Source) -> str:
    # A download link may name the file only in its query string.
    candidates = [source.url.partition("?")[0], source.url] if source.url else [str(source.path)]
    for candidate in candidates:
        if match := ARCHIVE.search(candidate):
            return match[0]
    return ""
