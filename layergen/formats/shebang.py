"""The first line of a script."""

import codecs
from typing import NamedTuple


class ShebangFault(NamedTuple):
    problem: str
    """Continues a sentence whose subject is the script."""
    fix: str


_BYTE_ORDER_MARK = ShebangFault("starts with a byte-order mark", "save it as UTF-8 without a byte-order mark")
_UTF16 = ShebangFault("is UTF-16", "save it as UTF-8")
_CRLF = ShebangFault("has CRLF line endings", "save it with LF line endings")


def has_shebang(start: bytes) -> bool:
    return start.startswith(b"#!")


def shebang_words(start: bytes) -> list[str]:
    """Return the interpreter and its arguments. Empty if the file has no shebang, or an empty one."""
    if not has_shebang(start):
        return []
    return start[2:].partition(b"\n")[0].decode(errors="replace").split()


def program_of_env(arguments: list[str]) -> str:
    """Return the program that `env` runs when it has these arguments. Empty if there is none."""
    for word in arguments:
        if not word.startswith("-") and "=" not in word:
            return word
    return ""


def shebang_fault(start: bytes) -> ShebangFault | None:
    """Return why Linux cannot execute a script that starts with these bytes."""
    if start.startswith(codecs.BOM_UTF8 + b"#!"):
        return _BYTE_ORDER_MARK
    if start.startswith((codecs.BOM_UTF16_LE + b"#\0!", codecs.BOM_UTF16_BE + b"\0#\0!")):
        return _UTF16
    if has_shebang(start) and start.partition(b"\n")[0].endswith(b"\r"):
        return _CRLF
    return None
