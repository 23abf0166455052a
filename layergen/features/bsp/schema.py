"""The schema of `kernel`, `uboot` and `hardware`."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, model_validator

from layergen.formats.section import Many, Section, about, invalid
from layergen.manifest.values import Directory, Identifier, InputFile, KconfigValues, Value

# Kernel arguments pass through BitBake, a shell, sed and the bootloader's shell, and BSPs do not quote them.
_UNSAFE_CHARACTER = re.compile(r"[^-\w .,:=/@+%\[\]();!*?^~]", re.ASCII)


def _kernel_arguments(text: str) -> str:
    text = " ".join(text.split())
    if character := _UNSAFE_CHARACTER.search(text):
        raise invalid(
            f"the character {character[0]!r} would not reach the kernel through the BSP's boot scripts",
            "build this argument into the kernel with CONFIG_CMDLINE, or set it in your own boot script",
        )
    return text


class Bootloader(Section):
    config: KconfigValues = about("Kconfig symbols and their values: y, m, n, a number or a string.", {})
    fragments: Many[InputFile] = about("Configuration fragments (.cfg files).", ())
    patches: Many[InputFile] = about("Patches to apply in this order, after those of the BSP.", ())


class Kernel(Bootloader):
    cmdline: Annotated[Value, AfterValidator(_kernel_arguments)] = about(
        "Arguments to append to the BSP's kernel command line.", ""
    )


class Hardware(Section):
    sdt: Directory | None = about("A System Device Tree directory.")
    xsa: InputFile | None = about("A hardware design exported from Vivado (.xsa).")
    machine: Identifier | None = about(
        "The machine for which EDF builds the boot firmware. Default: a new one for sdt or xsa, else the board's."
    )
    firmware: Literal["xilinx-bootbin", "kria-qspi"] = about(
        "The recipe that builds the boot firmware.", "xilinx-bootbin"
    )

    @property
    def design(self) -> Path | None:
        return self.sdt or self.xsa

    @model_validator(mode="after")
    def _has_one_design(self) -> "Hardware":
        if self.sdt and self.xsa:
            raise invalid("give either 'sdt' or 'xsa'")
        return self
