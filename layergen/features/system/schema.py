"""The values of `system.timezone`."""

from __future__ import annotations

from typing import Annotated

from pydantic import AfterValidator

from layergen.diagnostics import closest
from layergen.formats.section import invalid


def _time_zone(text: str) -> str:
    import zoneinfo

    known = zoneinfo.available_timezones() - {"localtime"}
    if text in known:
        return text
    same_city = [zone for zone in sorted(known) if zone.lower().endswith(text.lower())]
    near = same_city or closest(text, known)
    raise invalid(f"unknown time zone {text!r}", f"did you mean '{near[0]}'?" if near else "write it like Asia/Tokyo")


TimeZone = Annotated[str, AfterValidator(_time_zone)]
