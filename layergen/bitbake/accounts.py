"""The commands in EXTRA_USERS_PARAMS and USERADD_PARAM."""

from __future__ import annotations

import re
from collections.abc import Iterator

ACCOUNT_VARIABLES = ("EXTRA_USERS_PARAMS", "USERADD_PARAM", "GROUPADD_PARAM")
_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|[^\s'"])+""")
_TAKES_VALUE = re.compile(
    r"-[A-Za-z]*[bcdefgGkKpPRsuZ]|--(?:base-dir|comment|home(?:-dir)?|expiredate|inactive|gid|groups|skel|key"
    r"|(?:clear-)?password|shell|uid)"
)


def created_users(variable: str, value: str) -> Iterator[str]:
    for command in value.split(";"):
        words = _WORD.findall(command)
        if variable == "EXTRA_USERS_PARAMS" and words[:1] == ["useradd"]:
            yield from _operands(words[1:])
        elif variable == "USERADD_PARAM":
            yield from _operands(words)


def created_groups(variable: str, value: str) -> Iterator[str]:
    for command in value.split(";"):
        words = _WORD.findall(command)
        is_groupadd = variable == "GROUPADD_PARAM" or (variable == "EXTRA_USERS_PARAMS" and words[:1] == ["groupadd"])
        if is_groupadd and words:
            yield words[-1].strip("'\"")


def _operands(words: list[str]) -> list[str]:
    pairs = zip(["", *words], words, strict=False)
    return [word.strip("'\"") for before, word in pairs if word[0] != "-" and not _TAKES_VALUE.fullmatch(before)][-1:]


def passwords(value: str) -> Iterator[str]:
    """The arguments of -p, with their quotes."""
    for command in value.split(";"):
        words = _WORD.findall(command)
        for word, following in zip(words, [*words[1:], ""], strict=False):
            if re.fullmatch(r"-[mMrNUo]*p|--password", word):
                yield following
            elif attached := re.match(r"(?:-p|--password=)(.+)", word):
                yield attached[1]


def is_expanded(password: str) -> bool:
    """The classes give it to a shell twice: once inside double quotes, and then as it stands."""
    if re.search(r"\$[({]|`", password):
        return False  # Meant to be expanded, or not known.
    after_first = re.sub(r"\\([$\\])", r"\1", password)
    after_second = re.sub(r"'[^']*'|\\.", "", after_first)
    return any(re.search(r"\$\w", text) for text in (re.sub(r"\\.", "", password), after_second))
