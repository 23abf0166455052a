"""Tasks that depend on something that the recipe never does or sets."""

from __future__ import annotations

import re
from collections.abc import Iterator

from layergen.catalog.packaging import packaging
from layergen.diagnostics import Finding, Location, Rule
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import read_text
from layergen.linter.check import did_you_mean, lint_check
from layergen.linter.context import Context
from layergen.linter.rules.sources import UNMERGED_FRAGMENT
from layergen.linter.simulation.recipe import Simulation

# OE-Core's directories have lower-case names. A recipe's own variable may be optional.
_DESTINATION = lazy_pattern(r"\$\{D\}/?\$\{([a-z]\w*)\}")
_MAKE_SYNTAX = lazy_pattern(r"^\s*(?:install|cp|mkdir|ln)\s[^'\\]*?\$\((D|S|B|WORKDIR|UNPACKDIR|[a-z_]{3,}dir)\)")
# A file that has none of these installs nothing.
_MAY_INSTALL = {
    "cmake": ("CMakeLists.txt", r"(?i)install|include\s*\(|subdir|find_package|fetchcontent"),
    "meson": ("meson.build", r"install|subdir|subproject|import"),
}
_FRAGMENT_LIKE = lazy_pattern(r"\.(?:conf|config|frag|fragment|txt)$")
_DEFAULT_PACKAGE = lazy_pattern(r"(.+)-(?:src|dbg|dev|doc|staticdev|locale)")

UNSET_VARIABLE = Rule(
    "unset-variable",
    "A task's path has a variable that nothing sets.",
    "correct the name, or set the variable",
    severity="warning",
    explanation="The shell replaces the variable with nothing, so the files are installed in the wrong directory.",
)


@lint_check(UNSET_VARIABLE, Simulation)
def unset_variable(simulation: Simulation, context: Context) -> Iterator[Finding]:
    for path, function in simulation.recipe.functions("do_install"):
        for number, line in function.code_lines():
            place = Location(path, number)
            if found := _MAKE_SYNTAX.match(line):
                message = f"$({found[1]}) runs a command; it is a variable only in a Makefile"
                yield UNSET_VARIABLE.at(place, message, f"write ${{{found[1]}}}")
            for name in _DESTINATION.findall(line):
                if _is_unset(name, simulation, context):
                    directories = [each for each in context.visible_names.configured if each.endswith("dir")]
                    yield UNSET_VARIABLE.at(place, f"nothing sets {name}", did_you_mean(name, directories))


def _is_unset(name: str, simulation: Simulation, context: Context) -> bool:
    if name in packaging().variables or name in simulation.recipe.given or context.names is None:
        return False
    if simulation.values.has(name) or not simulation.is_complete:
        return False
    # The shell or Python code may set it.
    bare = re.compile(rf"(?<![\w{{$]){name}\b")
    is_local = any(bare.search(statement.value) for _, statement in simulation.recipe.statements)
    return not is_local and "bindir" in context.names.configured and name not in context.names.configured


NEVER_UNPACKED = Rule(
    "never-unpacked",
    "A task uses a source, but the recipe does not run do_unpack.",
    "add the file to the recipe that fetches for this one, or to a recipe of its own",
    severity="warning",
    explanation="Images, and recipes that share another recipe's sources, ignore their SRC_URI.",
)


@lint_check(NEVER_UNPACKED, Simulation)
def never_unpacked(simulation: Simulation, context: Context) -> Iterator[Finding]:
    statements = [statement for _, statement in simulation.recipe.statements]
    # OE-Core: image.bbclass marks do_fetch and do_unpack as noexec.
    is_image = not {"image", "core-image"}.isdisjoint(simulation.recipe.inherits)
    if simulation.runs("do_unpack") and not is_image:
        return
    if any(re.search(r"unpack|addtask", statement.value) for statement in statements if statement.name != "deltask"):
        return  # It may restore the task, or unpack in another.
    code = "\n".join(statement.value for statement in statements if statement.kind == "function")
    for word, source in simulation.sources:
        if word.location and any(f"${{{top}}}/{source.path}" in code for top in ("WORKDIR", "UNPACKDIR")):
            message = f"{simulation.name} does not run do_unpack, so {source.path} never reaches the work directory"
            yield NEVER_UNPACKED.at(word.location, message)


@lint_check(UNMERGED_FRAGMENT, Simulation)
def misnamed_fragment(simulation: Simulation, context: Context) -> Iterator[Finding]:
    recipe = simulation.recipe
    for word, source in simulation.sources if "kernel-yocto" in recipe.inherits else ():
        is_named = sum(statement.value.count(source.path) for _, statement in recipe.statements) > 1
        is_candidate = source.scheme == "file" and _FRAGMENT_LIKE.search(source.path) and not is_named
        file = recipe.find_source(source.path) if is_candidate else None
        if word.location and file and file.is_file() and re.search(r"(?m)^CONFIG_\w+=", read_text(file)):
            message = f"{source.path} is not merged, because its name does not end in .cfg"
            yield UNMERGED_FRAGMENT.at(word.location, message, "rename it", severity="warning")


NOTHING_INSTALLED = Rule(
    "nothing-installed",
    "A recipe builds its sources, but installs nothing.",
    "write a do_install, or add an install rule to the build system",
    severity="warning",
    explanation="""
    The default do_install does nothing, even if the Makefile has an install target. The recipe builds, but its
    package is empty and is not created.
    """,
)


@lint_check(NOTHING_INSTALLED, Simulation)
def nothing_installed(simulation: Simulation, context: Context) -> Iterator[Finding]:
    recipe = simulation.recipe
    if recipe.functions("do_install") or not simulation.sources or simulation.has_patches:
        return
    has_other_purpose = "deploy" in simulation.classes or any(each.name == "addtask" for _, each in recipe.statements)
    if has_other_purpose or recipe.assignments("ALLOW_EMPTY") or simulation.packages is None:
        return
    for bbclass, (name, may_install) in _MAY_INSTALL.items():
        file = recipe.find_source(name) if bbclass in simulation.classes else None
        if file and file.is_file() and not re.search(may_install, read_text(file)):
            yield NOTHING_INSTALLED.at(
                simulation.place, f"{name} has no install rule, and the recipe has no do_install"
            )
    if not simulation.has_build_system and (recipe.functions("do_compile") or recipe.find_source("Makefile")):
        yield NOTHING_INSTALLED.at(simulation.place, "the recipe compiles, but has no do_install", "write a do_install")


# OE-Core: PACKAGES in conf/bitbake.conf.
PACKAGE_CLASH = Rule(
    "package-clash",
    "A recipe has the name of a package that another recipe creates.",
    "rename the recipe",
    severity="warning",
    explanation="Every recipe NAME creates NAME-src, NAME-dev and others. If both are built, do_packagedata fails.",
)


@lint_check(PACKAGE_CLASH, Simulation)
def package_clash(simulation: Simulation, context: Context) -> Iterator[Finding]:
    name = simulation.name
    found = _DEFAULT_PACKAGE.fullmatch(name)
    for path in context.visible_names.recipes.get(found[1], ()) if found else ():
        pair = [simulation, context.simulator.at(path)] if context.simulator.can_read(path) else []
        if pair and all(each.packages and name in each.packages.certain_names for each in pair):
            yield PACKAGE_CLASH.at(simulation.place, f"{path.name} also creates a package {name}")
            return
