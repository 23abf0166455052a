"""The schema of `tests`."""

from typing import Annotated

from pydantic import Field

from layergen.formats.section import Section, about
from layergen.manifest.values import matching, shorthand


class Test(Section):
    command: Annotated[str, Field(min_length=1)] = about(
        "A command for sh on the target. It must exit with status 0.", ...
    )
    expect: str = about("Text that the command's output must contain.", "")
    timeout: Annotated[int, Field(ge=1, le=86400)] = about("The time limit, in seconds.", 30)
    hardware: bool = about("Whether the test needs the real board. If so, it is skipped in QEMU.", False)
    reboot: bool = about("Whether to reboot the system before the test. QEMU only.", False)


TestName = Annotated[str, matching(r"\w[-\w.+ ]{0,99}", "a name of letters, digits, spaces and - _ . +")]
Tests = dict[TestName, Annotated[Test, shorthand("command", Test)]]
