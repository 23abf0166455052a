"""What a DPU's fingerprint says. The runtime compares all 64 bits, whatever the DPUs are called."""

from __future__ import annotations

import re
from dataclasses import dataclass

from layergen.fpga.dpu import is_fingerprint

_FAMILIES = {1: "DPUCZDX8G", 6: "DPUCVDX8G", 9: "DPUCV2DX8G"}
# By the lowest four bits: the size, and its channel parallelism.
_SIZES = (
    ("B512", 8),
    ("B800", 10),
    ("B1024", 8),
    ("B1152", 12),
    ("B1600", 10),
    ("B2304", 12),
    ("B3136", 14),
    ("B4096", 16),
)
_VITIS_AI = {(1, 0): "1.3 to 2.0", (6, 0): "1.3", (6, 1): "1.4", (6, 2): "2.0"}
_NEWEST_ISA = {(1, 1), (6, 3)}
_ARGMAX = 1 << 30
"""The feature that Vitis AI 3.0 turned on in its stock configurations."""


@dataclass(frozen=True)
class Fingerprint:
    bits: int

    @property
    def family(self) -> int:
        return self.bits >> 56

    @property
    def isa(self) -> int:
        return self.bits >> 48 & 0xFF

    @property
    def is_zynqs(self) -> bool:
        return self.family == 1 and self.bits & 0xF < len(_SIZES)

    @property
    def channel_parallelism(self) -> int:
        return _SIZES[self.bits & 0xF if self.is_zynqs else -1][1]

    def __str__(self) -> str:
        words = [_FAMILIES.get(self.family, f"DPU family {self.family}"), f"ISA{self.isa}"]
        if self.is_zynqs:
            words.insert(1, _SIZES[self.bits & 0xF][0])
        version = _VITIS_AI.get((self.family, self.isa))
        if (self.family, self.isa) in _NEWEST_ISA:
            version = "3.0 or 3.5" if self.bits & _ARGMAX else "2.5"
        return f"{self.bits:#x} ({' '.join(words)}{f', as in Vitis AI {version}' if version else ''})"


KV260_B4096 = Fingerprint(0x101000056010407)


def nearest(dpu: str | None) -> Fingerprint:
    """For the operator rules. Of a DPU that is given by name, only the size and the ISA are known."""
    if dpu and is_fingerprint(dpu):
        return Fingerprint(int(dpu, 16))
    named = re.match(r"DPUCZDX8G_ISA([01])_(B\d+)", dpu or "")
    sizes = [size for size, _ in _SIZES]
    if not named or named[2] not in sizes:
        return KV260_B4096
    return Fingerprint(1 << 56 | int(named[1]) << 48 | sizes.index(named[2]))
