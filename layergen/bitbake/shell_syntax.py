"""Whether shell functions parse. The judge is the host's `sh -n`, which runs nothing."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterator, Sequence

from layergen.bitbake.syntax import Fault, Statement, to_bytes
from layergen.bitbake.variables import split_inline

# Without any of these, a function is a list of plain commands.
_GRAMMAR = re.compile(r"""[(){};&|<>'"`]|^\s*(?:if|then|el(?:se|if)|fi|for|while|until|do|done|case|esac)\b""", re.M)
_REFERENCE = re.compile(r"\$\{[-\w+./~]+\}")
_COMPLAINT = re.compile(r"(\d+): *(?:[Ss]yntax error:? *)?(.*)")


def shell_faults(functions: Sequence[Statement]) -> Iterator[tuple[Statement, Fault]]:
    bodies = [(function, body) for function in functions if _GRAMMAR.search(body := _plain(function.value))]
    # One process serves all that are right. Only then is each asked for by itself.
    if bodies and _complaint([body for _, body in bodies]):
        for function, body in bodies:
            if complaint := _complaint([body]):
                line = function.line + min(int(complaint[1]), len(function.lines)) - 1
                said = complaint[2].replace('"}" unexpected', "the function ends too early")
                yield function, Fault(line, f"{function.name} is not valid shell: {said}", "")


def _plain(body: str) -> str:
    """With a word for all that BitBake expands first."""
    pieces = ("x" + "\\\n" * piece.count("\n") if piece.startswith("${@") else piece for piece in split_inline(body))
    return _REFERENCE.sub("x", _REFERENCE.sub("x", "".join(pieces)))


def _complaint(bodies: Sequence[str]) -> re.Match[str] | None:
    script = "".join(f"f() {{ :\n{body}\n}}\n" for body in bodies)
    done = subprocess.run(["/bin/sh", "-n"], input=to_bytes(script), capture_output=True, env={"LC_ALL": "C"})
    return _COMPLAINT.search(done.stderr.decode(errors="replace")) if done.returncode else None
