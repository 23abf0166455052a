"""The entries of SRC_URI."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from layergen.bitbake.library import url_parts
from layergen.formats.patterns import lazy_pattern

_PATCH = lazy_pattern(r"\.(?:patch|diff)(?:\.(?:gz|bz2|xz|zst|Z))?$")
_ARCHIVE = lazy_pattern(r"\.(?:tar(?:\.\w+)?|tgz|tbz2?|txz|tzst|zip|jar|7z|s?rpm|deb|ipk|lz|lzma|gz|bz2|xz|zst|Z)$")
_YES = ("1", "y", "yes", "true")


class Source(NamedTuple):
    scheme: str
    path: str
    parameters: Mapping[str, str]

    @classmethod
    def of(cls, url: str) -> Source:
        name = local_name(url)
        if name is not None and ";" not in url:
            return cls("file", name, {})
        scheme, path, parameters = url_parts(url)
        # oelint-parser treats a local name as a host, and cuts it at ? and #.
        return cls(scheme, path if name is None else name, parameters)

    @property
    def file_name(self) -> str:
        return self.parameters.get("downloadfilename") or self.path.rstrip("/").rpartition("/")[2]

    @property
    def is_git(self) -> bool:
        return self.scheme in ("git", "gitsm")

    @property
    def is_download(self) -> bool:
        return self.scheme in ("http", "https", "ftp", "ftps")

    @property
    def is_patch(self) -> bool:
        """Whether do_patch applies it (oe-core, meta/lib/oe/patch.py)."""
        if "apply" in self.parameters:
            return self.parameters["apply"].lower() in _YES
        return _PATCH.search(self.file_name) is not None

    @property
    def is_unpacked(self) -> bool:
        """Whether do_unpack extracts it, so that only its content is in the work directory."""
        return _ARCHIVE.search(self.file_name) is not None and self.parameters.get("unpack", "1").lower() in _YES


def is_patch(url: str) -> bool:
    return Source.of(url).is_patch


def local_name(url: str) -> str | None:
    """Return the file of a `file://` entry of SRC_URI, or None for any other entry."""
    return url.removeprefix("file://").partition(";")[0] if url.startswith("file://") else None
