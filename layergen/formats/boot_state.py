"""The boot state of a disk with two slots. The boot loader and RAUC's backend read and write the same text.

A copy is one sector in the format of GRUB's environment block, which U-Boot's `env import -t` can read too:

    ab_first=B          the slot that is tried first
    ab_a=3              the attempts that a slot has left, or "bad" if it is not completely written
    ab_b=0
    ab_check=B-3-0      the three values again, because GRUB's script cannot compute a checksum

The first valid copy counts. A writer starts with the copy that it did not read, so one of them is always whole.
Shipped devices depend on this format, so never change it.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import BinaryIO, NamedTuple

from layergen.diagnostics import BadInput, short
from layergen.formats.disk.disk import partitions

PARTITION = "boot-state"
SECTOR_SIZE = 512
COPY_SECTORS = (1, 513)
"""GRUB writes only to files. For it, tar headers before these sectors make them the files of an archive."""
ARGUMENTS_SECTOR = 768
"""If it sets ab_arguments, the boot loader appends that to the kernel command line. Only the host writes it."""
HEADER = "# GRUB Environment Block"
BAD = "bad"


class BootState(NamedTuple):
    first: str
    """A or B."""
    a: int | None
    b: int | None
    """The attempts left. None for a slot that is not completely written, and is therefore never booted."""

    @property
    def attempts_left(self) -> dict[str, int | None]:
        """By slot, in the order in which the boot loader tries them."""
        return {"A": self.a, "B": self.b} if self.first == "A" else {"B": self.b, "A": self.a}

    @property
    def text(self) -> str:
        a, b = (BAD if left is None else str(left) for left in (self.a, self.b))
        return f"{HEADER}\nab_first={self.first}\nab_a={a}\nab_b={b}\nab_check={self.first}-{a}-{b}\n"


def parse_copy(sector: bytes) -> BootState | None:
    """Return None if the sector is blank or damaged."""
    values = dict(re.findall(r"(?m)^ab_(\w+)=(.*)$", sector.partition(b"\0")[0].decode("latin-1")))
    first, a, b = (values.get(name, "") for name in ("first", "a", "b"))
    check = f"{first}-{a}-{b}"
    if values.get("check") != check or not re.fullmatch(rf"[AB](-([0-9]|{BAD})){{2}}", check) or a == b == BAD:
        return None
    return BootState(first, None if a == BAD else int(a), None if b == BAD else int(b))


def parse_state(partition: bytes) -> BootState | None:
    """Return None if no copy is valid."""
    for sector in COPY_SECTORS:
        if state := parse_copy(partition[sector * SECTOR_SIZE :][:SECTOR_SIZE]):
            return state
    return None


def as_sector(text: str) -> bytes:
    if len(text.encode()) > SECTOR_SIZE:
        raise ValueError(f"more than {SECTOR_SIZE} bytes: {text}")
    return text.encode().ljust(SECTOR_SIZE, b"#")


def arguments_sector(arguments: str) -> bytes:
    return as_sector(f"{HEADER}\nab_arguments={arguments}\n")


def read_state(disk: Path) -> BootState | None:
    """`disk` is a raw disk image, as in the functions below."""
    with disk.open("rb") as file:
        file.seek(_partition_start(file, disk))
        return parse_state(file.read((COPY_SECTORS[-1] + 1) * SECTOR_SIZE))


def write_sector(disk: Path, sector: int, content: bytes) -> None:
    """`sector` counts from the start of the state partition."""
    with disk.open("r+b") as file:
        file.seek(_partition_start(file, disk) + sector * SECTOR_SIZE)
        file.write(content)


def _partition_start(file: BinaryIO, path: Path) -> int:
    for partition in partitions(file):
        if partition.name == PARTITION:
            return partition.start
    raise BadInput(f"{short(path)} has no partition '{PARTITION}'", "use an image that was built with 'updates'")
