from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from layergen.feature import Feature
from layergen.layer.assignment import Assignment, operation
from layergen.layer.layer import File, Layer
from layergen.layer.template import fill

if TYPE_CHECKING:
    from layergen.features.cache.schema import Cache, Mirrors
    from layergen.manifest.target import Target

_COMMENT = "Download and sstate caches"
_MIRRORED_SCHEMES = ("git", "gitsm", "ftp", "http", "https")


class CacheFeature(Feature):
    """Its lines are optional: they do not change the image, and a site.conf may override them."""

    not_in_image = ("cache",)

    def render(self, target: Target, layer: Layer) -> None:
        cache = target.manifest.cache
        assert cache  # The feature is loaded only for a manifest that has the key.
        for key, setting in _settings(cache):
            layer.configure(_COMMENT, setting, target.at("cache", key), is_optional=True)
        if cache.hashserv or cache.hashserv_upstream or cache.mirrors.sstate:
            _add_fallback_class(target, layer)


def _settings(cache: Cache) -> Iterator[tuple[str, Assignment]]:
    """Yield each assignment with its manifest key. A plain `=` wins, because distros only set defaults for these."""
    if cache.downloads:
        yield "downloads", Assignment("DL_DIR", cache.downloads)
    if cache.sstate:
        yield "sstate", Assignment("SSTATE_DIR", cache.sstate)
    for setting in _mirror_settings(cache.mirrors):
        yield "mirrors", setting
    if cache.hashserv:
        yield "hashserv", Assignment("BB_HASHSERVE", cache.hashserv)
    if cache.hashserv_upstream:
        yield "hashserv_upstream", Assignment("BB_HASHSERVE_UPSTREAM", cache.hashserv_upstream)
        if not cache.hashserv:
            # Only the server that BitBake starts itself queries an upstream: bitbake, lib/bb/cooker.py.
            yield "hashserv_upstream", Assignment("BB_HASHSERVE", "auto")
    if cache.hashserv or cache.hashserv_upstream:
        yield "hashserv" if cache.hashserv else "hashserv_upstream", Assignment("BB_SIGNATURE_HANDLER", "OEEquivHash")


def _mirror_settings(mirrors: Mirrors) -> Iterator[Assignment]:
    r"""The literal \n after each entry is only a convention.

    Since 1.34, BitBake treats it as a space: mirror_from_string in lib/bb/fetch2/__init__.py.
    """
    if mirrors.sstate:
        entries = [rf"file://.* {url}/PATH;downloadfilename=PATH \n " for url in mirrors.sstate]
        yield Assignment("SSTATE_MIRRORS:prepend", "".join(entries))
    if mirrors.downloads:
        entries = []
        for url in mirrors.downloads:
            entries += [rf"{scheme}://.*/.* {url}/ \n " for scheme in _MIRRORED_SCHEMES]
        yield Assignment("PREMIRRORS:prepend", "".join(entries))


def _add_fallback_class(target: Target, layer: Layer) -> None:
    """Add the class that lets the build continue if a server is unreachable."""
    name, origin = f"layergen-{target.name}-caches", target.at("cache")
    text = fill("cache/caches.bbclass", target, function=re.sub(r"\W", "_", name))
    layer.add(f"classes/{name}.bbclass", File(text, origin))
    layer.configure(_COMMENT, operation("INHERIT", "append", name), origin, is_optional=True)


FEATURE = CacheFeature()
