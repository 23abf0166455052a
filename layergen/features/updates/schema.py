"""The schema of `updates`."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from layergen.formats.section import Many, Section, about, invalid
from layergen.manifest.values import InputFile, Mebibytes, Merge, OneLine, PlainPath, Seconds, Words, matching

SETTLE_SECONDS = 10
"""How long the services must run without a restart."""
_MIN_HEALTH_SECONDS = 30

# What RAUC compares for min-bundle-version: a semantic version whose minor and patch numbers are optional.
_NUMBER = r"(?:0|[1-9][0-9]{0,8})"
# It compares other fields as ASCII text, so it would put rc10 before rc9, and RC before beta.
_FIELD = r"(?:[a-z]+|0|[1-9][0-9]{0,17})"
_VERSION = rf"{_NUMBER}(?:\.{_NUMBER}){{0,2}}(?:-{_FIELD}(?:\.{_FIELD})*)?"
_Compatible = Annotated[str, matching(r"\w(?:[-\w.+ ]{0,98}[\w.+])?", "a name of letters, digits, spaces and - _ . +")]
_Units = Annotated[tuple[Annotated[str, matching(r"\w[-\w.+@:]*", "a unit name")], ...], Words, Merge.WHOLE]


def _not_below_zero(version: str) -> str:
    """RAUC validates min-bundle-version by comparing it with 0 (its src/config_file.c)."""
    if re.match(r"[0.]+-", version):
        raise invalid(f"RAUC would not start, because {version} comes before 0.0.0", "start at 0.0.1 or 0.1.0")
    return version


_Version = Annotated[
    str,
    matching(_VERSION, "a version such as 1.4.0 or 1.5.0-rc.1 (not rc1), in lower case and without leading zeros"),
    AfterValidator(_not_below_zero),
]


def _enough_to_boot(seconds: int) -> int:
    if seconds < _MIN_HEALTH_SECONDS:
        message = f"{seconds} s is too short: the system must boot, and its services must run for {SETTLE_SECONDS} s"
        raise invalid(message, f"write {_MIN_HEALTH_SECONDS}s or more")
    return seconds


class Health(Section):
    services: _Units = about("The services and other units that must run. Default: all services of the manifest.", ())
    command: OneLine | None = about("A shell command that must exit with 0. It runs as root, and is repeated.")
    within: Annotated[Seconds, AfterValidator(_enough_to_boot)] = about(
        "The time for this, from the start of systemd. Default: 120s.", 120
    )


class Updates(Section):
    version: _Version = about("The version of this image and of its bundle, such as 1.4.0.", ...)
    keyring: Annotated[Many[InputFile], Merge.WHOLE] = about(
        "The CA certificates that the device trusts, in PEM files. Default: a development key.", ()
    )
    slot_size: Mebibytes = about(
        "The size of each slot. It is fixed once a device has shipped. Default: 2G, or the board's.", 2048
    )
    attempts: Annotated[int, Field(ge=1, le=9)] = about("How many boots a slot has to become healthy.", 3)
    healthy: Health = Field(default_factory=Health.model_construct, description="When a slot is marked good.")
    keep: Many[PlainPath] = about("Directories that are writable, and keep their files through an update.", ())
    compatible: _Compatible | None = about("The name that a bundle and a device must share. Default: NAME-MACHINE.")
    allow_downgrade: bool = about("Accept a bundle with a lower version than the running one.", False)
