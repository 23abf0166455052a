"""Put values into BitBake's quotes so that they mean what they say."""

from __future__ import annotations

import re
import shlex


def one_line(text: str) -> str:
    return " ".join(text.split())


def quoted(value: str) -> str:
    """A value whose `${...}` is BitBake's to expand, with quotes around it."""
    value = re.sub(r"\s*[\r\n]\s*", " ", value.strip("\r\n"))
    for quote in "\"'":
        if quote not in value:
            return quote + value + quote
    # BitBake has no escapes, and rejects a value with exactly one quote inside.
    return '"' + (value.replace('"', "${@chr(34)}") if value.count('"') == 1 else value) + '"'


def prose(text: str) -> str:
    """Users' text as a quoted value that no tool will run.

    BitBake expands until nothing changes, so `${` cannot be escaped, only broken. Summaries and
    names also end up in RPM spec files, where `%` starts a macro or a script, and `\\n` a new line.
    """
    return quoted(re.sub(r"(?<=\$)(?=\{)|(?<=%)(?=[({\[?!A-Za-z_])|(?<=\\)(?=n)", " ", one_line(text)))


def comment(text: str) -> str:
    """Users' text as one comment line. A final backslash would swallow the next line."""
    return "# " + one_line(text).rstrip("\\ ")


def shell_word(text: str) -> str:
    """Users' text as one word of a shell function. Closing the quotes between `$` and `{` hides it from BitBake."""
    return shlex.quote(text).replace("${", "$''{")
