"""Split a command line into arguments. Quotes work as in a shell, and nothing is expanded."""

from __future__ import annotations

import re
import shlex

from layergen.formats.patterns import lazy_pattern
from layergen.formats.section import invalid

_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*\""""
_WORD = lazy_pattern(rf"""(?:{_QUOTED}|\\.|[^ \t\r\n'"\\])+""", re.DOTALL)
_QUOTED_OR_ESCAPED = lazy_pattern(rf"{_QUOTED}|\\(.)", re.DOTALL)
# Text that is copied from a web page often has no-break spaces.
_OTHER_SPACE = lazy_pattern(r"[^\S \t\r\n]")
_NEEDS_ESCAPE = " \t\r\n'\"\\"
_SPECIAL_IN_A_SHELL = "$;&|<>()*?[]{}#~!`"


def split_arguments(line: str) -> list[str]:
    r"""Unlike in a shell, a backslash that escapes nothing is kept, so that `\d+` stays a regular expression."""
    if space := _OTHER_SPACE.search(re.sub(_QUOTED, "", line)):
        raise invalid(
            f"the character U+{ord(space[0]):04X} looks like a space, but does not separate arguments",
            "retype it, or put the argument in quotes",
        )
    escaped = _QUOTED_OR_ESCAPED.sub(_keep_backslash, line)
    try:
        return shlex.split(escaped)
    except ValueError as error:
        raise invalid(f"cannot be split into arguments: {error}") from None


def words_as_typed(line: str) -> list[str]:
    """Return the same words as `split_arguments`, but with their quotes."""
    return _WORD.findall(line)


def _keep_backslash(piece: re.Match[str]) -> str:
    escaped = piece[1]
    if escaped is None or escaped in _NEEDS_ESCAPE:
        return piece[0]
    if escaped in _SPECIAL_IN_A_SHELL:
        raise invalid(
            f"\\{escaped} is ambiguous: a shell would drop the backslash, and a regular expression needs it",
            "put the argument in single quotes, exactly as the program must receive it",
        )
    return "\\" + piece[0]
