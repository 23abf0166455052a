"""The schema of `cache`."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from layergen.formats.section import Many, Section, about
from layergen.manifest.values import BuildPath, MirrorUrl, matching

HashServer = Annotated[str, matching(r"\S+", "an address such as host:8686")]


class Mirrors(Section):
    sstate: Many[MirrorUrl] = about("URLs or directories to add to SSTATE_MIRRORS.", ())
    downloads: Many[MirrorUrl] = about("URLs or directories to add to PREMIRRORS.", ())


def _sstate_by_default(given: Any) -> Any:
    return given if isinstance(given, dict) else {"sstate": given}


MirrorsOrList = Annotated[
    Mirrors, BeforeValidator(_sstate_by_default, json_schema_input_type=Mirrors | list[str] | str)
]


class Cache(Section):
    downloads: BuildPath | None = about("The download directory (DL_DIR).")
    sstate: BuildPath | None = about("The shared state directory (SSTATE_DIR).")
    mirrors: MirrorsOrList = Field(
        default_factory=Mirrors.model_construct, description="Read-only caches. A plain list means sstate mirrors."
    )
    hashserv: HashServer | None = about("A hash equivalence server that the build reads and writes (BB_HASHSERVE).")
    hashserv_upstream: HashServer | None = about(
        "The read-only hash equivalence server of an sstate mirror (BB_HASHSERVE_UPSTREAM)."
    )
