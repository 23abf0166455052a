"""Parse the commands in EXTRA_USERS_PARAMS, USERADD_PARAM and GROUPADD_PARAM."""

from __future__ import annotations

import re
from collections.abc import Iterator

from layergen.formats.patterns import lazy_pattern

ACCOUNT_VARIABLES = ("EXTRA_USERS_PARAMS", "USERADD_PARAM", "GROUPADD_PARAM")
_WORD = lazy_pattern(r"""(?:'[^']*'|"[^"]*"|[^\s'"])+""")
# The options of useradd(8) that take a value.
_TAKES_VALUE = lazy_pattern(
    r"-[A-Za-z]*[bcdefgGkKpPRsuZ]|--(?:base-dir|comment|home(?:-dir)?|expiredate|inactive|gid|groups|skel|key"
    r"|(?:clear-)?password|shell|uid)"
)


def created_users(variable: str, value: str) -> Iterator[str]:
    for command in value.split(";"):
        words = _WORD.findall(command)
        if variable == "EXTRA_USERS_PARAMS" and words[:1] == ["useradd"]:
            yield from _user_name(words[1:])
        elif variable == "USERADD_PARAM":
            yield from _user_name(words)


def created_groups(variable: str, value: str) -> Iterator[str]:
    for command in value.split(";"):
        words = _WORD.findall(command)
        is_groupadd = variable == "GROUPADD_PARAM" or (variable == "EXTRA_USERS_PARAMS" and words[:1] == ["groupadd"])
        if is_groupadd and words:
            yield words[-1].strip("'\"")


def _user_name(words: list[str]) -> list[str]:
    """Return the last word that is neither an option nor an option's value, if there is one."""
    operands, previous = [], ""
    for word in words:
        if not word.startswith("-") and not _TAKES_VALUE.fullmatch(previous):
            operands.append(word.strip("'\""))
        previous = word
    return operands[-1:]


def passwords(value: str) -> Iterator[str]:
    """Yield the arguments of -p, with their quotes."""
    for command in value.split(";"):
        words = _WORD.findall(command)
        for word, following in zip(words, [*words[1:], ""], strict=False):
            if re.fullmatch(r"-[mMrNUo]*p|--password", word):
                yield following
            elif attached := re.match(r"(?:-p|--password=)(.+)", word):
                yield attached[1]


def is_expanded(password: str) -> bool:
    """Return whether a shell would expand a `$` in this password.

    The commands pass through a shell twice: inside double quotes, and then with `eval` (oe-core, useradd_base.bbclass).
    """
    if re.search(r"\$[({]|`", password):
        return False  # The expansion is intended, or its result is unknown.
    after_first = re.sub(r"\\([$\\])", r"\1", password)
    unescaped_in_second = re.sub(r"'[^']*'|\\.", "", after_first)
    unescaped_in_first = re.sub(r"\\.", "", password)
    return any(re.search(r"\$\w", text) for text in (unescaped_in_first, unescaped_in_second))
