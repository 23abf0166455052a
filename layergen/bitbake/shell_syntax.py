"""Check the syntax of shell functions with the host's `sh -n`, which executes nothing."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterator, Sequence

from layergen.bitbake.overrides import split_name
from layergen.bitbake.syntax import Fault, Statement, python_faults
from layergen.bitbake.variables import split_inline
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import to_bytes

PYTHON_TASK = lazy_pattern(
    r"do_(?:fetch|unpack|patch|package\w*|populate_(?:lic|sysroot)|rootfs|image)|populate_packages"
)
SHELL_TASKS = ("do_configure", "do_compile", "do_install", "do_deploy")
# Without any of these, a function is a list of plain commands.
_GRAMMAR = lazy_pattern(r"""[(){};&|<>'"`]|^\s*(?:if|then|el(?:se|if)|fi|for|while|until|do|done|case|esac)\b""", re.M)
_REFERENCE = lazy_pattern(r"\$\{[-\w+./~]+\}")
_ARITHMETIC = lazy_pattern(r"[^#'\\]*\$\(\(")
_SHELL_ERROR = lazy_pattern(r"(\d+): *(?:[Ss]yntax error:? *)?(.*)")


def faults_as_python(function: Statement) -> Iterator[Fault]:
    """Check a function as if it continued a Python function, which BitBake indents by four spaces."""
    return python_faults(["def function():", "    pass", *function.value.split("\n")], 0)


def shell_functions(statements: Sequence[Statement]) -> list[Statement]:
    """Return the shell functions. An :append or :prepend that may extend a Python function is not one."""
    functions = []
    for function in statements:
        if function.kind != "function" or function.is_python:
            continue
        name = split_name(function.name, colons=":" in function.name)
        # Any task may be Python: a recipe can replace even do_configure.
        may_be_python = name.operation and (PYTHON_TASK.fullmatch(name.base) or not any(faults_as_python(function)))
        if not may_be_python:
            functions.append(function)
    return functions


def shell_faults(functions: Sequence[Statement]) -> Iterator[Fault]:
    bodies = []
    for function in functions:
        body = _with_placeholders(function.value)
        if _GRAMMAR.search(body):
            bodies.append((function, body))
    # Check all functions in one process, and each one separately only if that fails.
    if bodies and _syntax_error([body for _, body in bodies]):
        for function, body in bodies:
            if error := _syntax_error([body]):
                line = function.line + min(int(error[1]), len(function.lines)) - 1
                cause = error[2].replace('"}" unexpected', "the function ends too early")
                yield Fault(line, f"{function.name} is not valid shell: {cause}", "")
    for function, body in bodies:
        for offset, text in enumerate(body.split("\n"), 1):
            if _ARITHMETIC.match(text) and function.name.startswith("do_") and "<<" not in body:
                yield Fault(
                    function.line + offset, "BitBake's shell parser does not support $(( ))", "write $(expr 1 + 2)"
                )


def _with_placeholders(body: str) -> str:
    """Replace everything that BitBake expands with a plain word, and keep the number of lines."""
    text = ""
    for piece in split_inline(body):
        text += "x" + "\\\n" * piece.count("\n") if piece.startswith("${@") else piece
    return _REFERENCE.sub("x", _REFERENCE.sub("x", text))  # A reference may contain another.


def _syntax_error(bodies: Sequence[str]) -> re.Match[str] | None:
    script = "".join(f"f() {{ :\n{body}\n}}\n" for body in bodies)
    done = subprocess.run(["/bin/sh", "-n"], input=to_bytes(script), capture_output=True, env={"LC_ALL": "C"})
    return _SHELL_ERROR.search(done.stderr.decode(errors="replace")) if done.returncode else None
