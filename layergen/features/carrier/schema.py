"""The schema of `carrier`."""

from typing import Annotated

from layergen.formats.section import Section, about
from layergen.manifest.values import InputFile, matching

# A machine's name is an override, and BitBake takes only these characters in one (lib/bb/data_smart.py).
_MachineName = Annotated[
    str, matching(r"[a-z0-9][-a-z0-9]{0,63}", "a machine name of at most 64 lowercase letters, digits and -")
]


class Carrier(Section):
    machine: _MachineName = about("The name of the new machine.", ...)
    devicetree: InputFile | None = about("The source of the whole device tree. Default: the vendor's tree.")
