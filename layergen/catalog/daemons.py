"""Well-known programs, accounts and ssh key options that a manifest may refer to."""

from __future__ import annotations

from functools import cache
from typing import Annotated

from pydantic import BeforeValidator

from layergen.catalog.data import load
from layergen.formats.section import Section

_Names = Annotated[frozenset[str], BeforeValidator(str.split)]


class Daemons(Section):
    base_programs: _Names
    foreground_options: dict[str, tuple[str, ...]]
    background_options: dict[str, tuple[str, ...]]
    base_users: _Names
    base_groups: _Names
    vendor_users: _Names
    key_options: _Names
    dropbear_key_options: _Names


@cache
def daemons() -> Daemons:
    return Daemons.model_validate(load("daemons.yaml"))
