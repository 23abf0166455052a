"""Functions that do not parse."""

from __future__ import annotations

from collections.abc import Iterator

from layergen.bitbake.overrides import split_name
from layergen.bitbake.shell_syntax import PYTHON_TASK, SHELL_TASKS, faults_as_python, shell_faults, shell_functions
from layergen.diagnostics import Location
from layergen.linter.model.recipe import RecipeModel
from layergen.linter.rule import Context, Hit, rule
from layergen.linter.subjects import MetadataFile


@rule("shell-syntax", MetadataFile, fix="correct the function")
def shell_syntax(source: MetadataFile, context: Context) -> Iterator[Hit]:
    """A shell function does not parse.

    BitBake stops with "Error during parse shell code", or the task fails. Tasks are POSIX shell, without
    bash's arrays. BitBake's own parser also lacks $(( )).
    """
    for fault in shell_faults(shell_functions(source.parsed.statements)):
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
        # A class may have the task in another language, as kernel-yocto has do_patch.
        is_image = model.classes.keys() <= {"image", "core-image", "extrausers"} and name.base == "do_rootfs"
        is_sure = (
            name.base in ("do_fetch", "do_unpack")
            or is_image
            or (model.is_whole and "kernel-yocto" not in model.classes)
        )
        if PYTHON_TASK.fullmatch(name.base) and is_sure and (fault := next(faults_as_python(function), None)):
            yield Hit(place, f"{name.base} is a Python task, and this is {fault.message}")
        elif name.base in SHELL_TASKS and function.is_python and model.is_whole and "deploy" not in name.base:
            yield Hit(place, f"{name.base} is a shell task, and this is Python")
