"""The user's patches, in the form in which BitBake's checks take them."""

from __future__ import annotations

import re
from pathlib import Path

from layergen.bitbake.syntax import read_text

_STATUS = re.compile(
    r"^Upstream-Status: (?:Pending|Submitted|Denied|Inappropriate|Backport|Inactive-Upstream)(?: .+)?\r?$", re.MULTILINE
)
_END_OF_DESCRIPTION = re.compile(r"^(?:---(?: |\r?$)|diff -|Index: |\*\*\* \S+\t)", re.MULTILINE)


def with_status(patch: Path) -> str | Path:
    """From styhead on, do_patch fails without the line. It ends the description, so a mail stays one for `git am`."""
    text = read_text(patch)
    end = _END_OF_DESCRIPTION.search(text)
    if end is None or _STATUS.search(text):
        return patch
    return f"{text[: end.start()]}Upstream-Status: Pending\n\n{text[end.start() :]}"
