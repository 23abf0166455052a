"""The licenses whose text is in oe-core's meta/files/common-licenses."""

from functools import cache
from typing import NamedTuple

from layergen.catalog.data import load
from layergen.catalog.release_schema import Series

CLOSED = "CLOSED"


class CommonLicense(NamedTuple):
    name: str
    text: str
    md5: str


@cache
def licenses() -> dict[str, dict[str, str]]:
    return dict(load("licenses.yaml"))


def common_license(spdx_id: str, series: Series) -> CommonLicense:
    entry = licenses()[spdx_id]
    if series.spdx_licenses or "old_name" not in entry:
        return CommonLicense(spdx_id, spdx_id, entry["md5"])
    text = entry["old_text"]
    return CommonLicense(entry["old_name"], text, licenses()[f"{text}-only"]["md5"])
