"""Functions that do not parse."""

from __future__ import annotations

import re
from collections.abc import Iterator

from layergen.bitbake.overrides import split_name
from layergen.bitbake.shell_syntax import shell_faults
from layergen.bitbake.syntax import Statement, python_faults
from layergen.diagnostics import Location
from layergen.linter.model.recipe import RecipeModel
from layergen.linter.rule import Context, Hit, rule
from layergen.linter.subjects import MetadataFile

_IN_PYTHON = re.compile(r"do_(?:fetch|unpack|patch|package\w*|populate_(?:lic|sysroot)|rootfs|image)|populate_packages")
_IN_SHELL = ("do_configure", "do_compile", "do_install", "do_deploy")


def _continues_python(function: Statement) -> Iterator[str]:
    """The faults that it has as the rest of a Python function, which BitBake indents by four spaces."""
    lines = ["def function():", "    pass", *function.value.split("\n")]
    return (fault.message for fault in python_faults(lines, 0))


@rule("shell-syntax", MetadataFile, fix="correct the function")
def shell_syntax(source: MetadataFile, context: Context) -> Iterator[Hit]:
    """A shell function does not parse.

    BitBake stops with "Error during parse shell code", or the task fails. Tasks are POSIX shell, without
    bash's arrays. BitBake's own parser also lacks $(( )).
    """
    functions = []
    for function in (each for each in source.parsed.statements if each.kind == "function" and not each.is_python):
        name = split_name(function.name, colons=":" in function.name)
        may_be_python = name.operation and name.base not in _IN_SHELL
        if not may_be_python or (not _IN_PYTHON.fullmatch(name.base) and any(_continues_python(function))):
            functions.append(function)
    for _, fault in shell_faults(functions):
        yield Hit(Location(source.path, fault.line), fault.message, fault.hint)


@rule("task-language", RecipeModel, fix="put it into a function of its own, and name that in the task's [postfuncs]")
def task_language(model: RecipeModel, context: Context) -> Iterator[Hit]:
    """Shell is added to a Python task, or Python to a shell task.

    An append becomes part of the task's text, whatever its header says. do_fetch, do_unpack, do_patch,
    do_package and do_rootfs are Python, indented by four spaces.
    """
    functions = [(path, s) for path, s in model.recipe.statements if s.kind == "function"]
    named = [(path, s, split_name(s.name, colons=context.release.colons)) for path, s in functions]
    redefined = {name.base for _, _, name in named if not name.operation}
    for path, function, name in named:
        if not name.operation or name.base in redefined:
            continue
        place = Location(path, function.line)
        # kernel-yocto, for one, has a do_patch in shell.
        is_sure = name.base != "do_patch" or (model.is_whole and "kernel-yocto" not in model.classes)
        if _IN_PYTHON.fullmatch(name.base) and is_sure and (fault := next(_continues_python(function), "")):
            yield Hit(place, f"{name.base} is a Python task, and this is {fault}")
        elif name.base in _IN_SHELL and function.is_python and model.is_whole and "deploy" not in name.base:
            yield Hit(place, f"{name.base} is a shell task, and this is Python")
