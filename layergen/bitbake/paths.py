"""Interpret the inline Python with which a bblayers.conf finds its own checkout. The code is never executed."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Callable

from layergen.formats.patterns import lazy_pattern

_EXPRESSION = lazy_pattern(r"\$\{@ *(os\.path\.[^{}]{1,500})\}")
_FUNCTIONS: dict[str, Callable[..., str]] = {
    "os.path.abspath": os.path.normpath,
    "os.path.normpath": os.path.normpath,
    "os.path.realpath": os.path.realpath,
    "os.path.dirname": os.path.dirname,
    "os.path.join": os.path.join,
}
Lookup = Callable[[str], str]


def with_paths(text: str, variable: Lookup) -> str:
    """Replace each os.path expression that evaluates to an absolute path. Others stay as they are."""

    def path_of(expression: re.Match[str]) -> str:
        try:
            path = _value(ast.parse(expression[1], mode="eval").body, variable)
        except (SyntaxError, ValueError, TypeError, RecursionError):
            return expression[0]
        return path if os.path.isabs(path) else expression[0]

    return _EXPRESSION.sub(path_of, text)


def _value(node: ast.expr, variable: Lookup) -> str:
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.BinOp(left, ast.Add(), right):
            return _value(left, variable) + _value(right, variable)
        case ast.Attribute(ast.Name("os"), "pardir"):
            return os.pardir
        case ast.Call(ast.Attribute(ast.Name("d"), "getVar"), [ast.Constant(str(name)), *_]):
            if (value := variable(name)) and "${" not in value:
                return value
        case ast.Call(function, arguments) if ast.unparse(function) in _FUNCTIONS:
            return _FUNCTIONS[ast.unparse(function)](*(_value(argument, variable) for argument in arguments))
    raise ValueError(node)
