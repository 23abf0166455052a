"""Simulate the tasks of a recipe, with its bbappends and classes."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from layergen.bitbake.evaluator import UNKNOWN, Part
from layergen.bitbake.overrides import OLD_OPERATOR
from layergen.bitbake.recipe import Recipe
from layergen.bitbake.shell import Command, commands_of
from layergen.bitbake.sources import Source
from layergen.bitbake.syntax import Statement
from layergen.bitbake.values import Values
from layergen.catalog.packaging import CoreClass, packaging
from layergen.catalog.releases import Release
from layergen.diagnostics import Location
from layergen.formats.patterns import lazy_pattern
from layergen.linter.simulation.compiler import TOOLS
from layergen.linter.simulation.effects import Effects, Failure
from layergen.linter.simulation.packages import Packages
from layergen.linter.simulation.tree import DEPLOYDIR, WORKDIR, D, Entry, Tree
from layergen.linter.simulation.unpacking import DIRECTORIES, unpacked

_TASKS = {"do_configure": WORKDIR, "do_compile": WORKDIR, "do_install": D, "do_deploy": DEPLOYDIR}
_TOUCHES_PACKAGES = lazy_pattern(r"""\$\{(?:D|PKGD|PKGDEST)\}|["'](?:D|PKGD|PKGDEST)["']""")
# OE-Core: package.bbclass runs the functions in these between do_install and the packages.
_PACKAGING_HOOKS = ("PACKAGE_PREPROCESS_FUNCS", "PACKAGESPLITFUNCS", "PACKAGEFUNCS", "PACKAGEBUILDPKGD")


@dataclass(frozen=True)
class Run:
    """The state after the last task."""

    tree: Tree
    commands: dict[str, list[Command]]
    """The commands of each task."""
    failures: list[Failure]
    stripped: list[tuple[Command, Entry]]

    def all_commands(self) -> Iterator[Command]:
        for commands in self.commands.values():
            yield from commands


class Simulation:
    def __init__(self, recipe: Recipe, release: Release) -> None:
        self.recipe, self.release = recipe, release
        self.name, self.place = recipe.name, Location(recipe.path)
        self.classes = {name: packaging().classes.get(name) for name in recipe.inherits.keys() - recipe.read_classes}

    @cached_property
    def values(self) -> Values:
        roots = {"WORKDIR": WORKDIR, "D": D, "DEPLOYDIR": DEPLOYDIR, "B": "${S}"}
        defaults = packaging().variables | TOOLS | roots | DIRECTORIES[self.release.series.unpack] | self.recipe.given
        for each in self.known_classes:
            for name, value in (each.variables or {}).items():
                defaults[name] = f"{defaults.get(name, '')} {value}".lstrip()
        if self.has_build_system:
            defaults["B"] = UNKNOWN
        return Values(self.recipe.statements, defaults, colons=self.release.colons)

    @cached_property
    def _statements(self) -> list[Statement]:
        return [statement for _, statement in self.recipe.statements]

    @property
    def known_classes(self) -> list[CoreClass]:
        return [each for each in self.classes.values() if each is not None]

    @cached_property
    def is_complete(self) -> bool:
        """Whether every file that BitBake would parse for it was read, or is a class that the catalog describes."""
        recipe = self.recipe
        if not recipe.complete or recipe.is_append or recipe.conditional_inherits or None in self.classes.values():
            return False
        # BitBake rejects the old operators, so their meaning is unknown.
        if self.release.colons and any(OLD_OPERATOR.search(statement.name) for statement in self._statements):
            return False
        return all(statement.name != "EXPORT_FUNCTIONS" for statement in self._statements)

    @property
    def has_build_system(self) -> bool:
        return any(each.builds for each in self.known_classes)

    @property
    def is_for_target(self) -> bool:
        unknown_classes = self.classes.keys() - packaging().classes.keys()
        return not any("native" in name or "cross" in name for name in (self.name, *unknown_classes))

    @cached_property
    def sources(self) -> list[tuple[Part, Source]]:
        return [(word, Source.of(word.text)) for word in self.values.words("SRC_URI") if word.is_known]

    @property
    def has_patches(self) -> bool:
        return any(source.is_patch for _, source in self.sources)

    def runs(self, task: str) -> bool:
        deleted = (statement.value.split() for statement in self._statements if statement.name == "deltask")
        is_deleted = any(task in names or task.removeprefix("do_") in names for names in deleted)
        return not is_deleted and not self.values.has(task, "noexec")

    @property
    def is_packaged(self) -> bool:
        is_off = any(each.packages == "none" for each in self.known_classes) or not self.runs("do_package")
        return not is_off and bool(self.values.words("PACKAGES"))

    def always_makes(self, package: str) -> bool:
        """Whether PACKAGES lists a package in every configuration. The name may contain variables."""
        package = self.values.expand(package)
        if package.endswith("-ptest") and "ptest" in self.classes:
            return False  # It depends on the distro feature.
        is_group = "packagegroup" in self.classes and not self.values.has("PACKAGES")
        return (
            package == self.name
            or is_group
            or any(word.certain and word.text == package for word in self.values.words("PACKAGES"))
        )

    def skips(self, check: str) -> bool:
        """Whether any package may skip this QA check."""
        for setting in self.recipe.settings:
            value = setting.statement.value
            if setting.name.base.startswith("INSANE_SKIP") and (check in value or "${" in value):
                return True
        return False

    @cached_property
    def unpacked(self) -> Tree:
        tree = unpacked(self.recipe, self.values, self.release.series)
        is_kernel_or_external = "kernel" in self.classes or self.values.has("EXTERNALSRC")
        has_extra_steps = any(map(_may_add_sources, self._statements))
        if not self.is_complete or has_extra_steps or is_kernel_or_external or not self.runs("do_unpack"):
            tree.mark_unknown(WORKDIR, self.place)
        return tree

    @cached_property
    def run(self) -> Run:
        tree, source = self.unpacked.copy(), posixpath.normpath(self.values.text("S"))
        for directory in ("recipe-sysroot", "recipe-sysroot-native", "temp"):
            tree.mark_unknown(f"{WORKDIR}/{directory}", self.place)
        if patches := [word for word, each in self.sources if each.is_patch]:
            tree.change(WORKDIR, source=None)
            tree.mark_unknown(WORKDIR, patches[0].location or self.place)
        build = posixpath.normpath(self.values.text("B"))
        for directory in (source, build, D, DEPLOYDIR):
            tree.add(Entry(directory, "directory", self.place))
        run = Run(tree, {}, [], [])
        for task, output in _TASKS.items():
            directory = UNKNOWN if self.values.has(task, "dirs") or not self.is_complete else build
            effects = Effects(tree, output)
            run.commands[task] = self._commands(task, directory, tree) if self.runs(task) else []
            for command in run.commands[task]:
                effects.apply(command)
            run.failures.extend(effects.failures)
            run.stripped.extend(effects.stripped)
        if self._has_hidden_steps:
            tree.change(D, certain=False, source=None, mode="")
            tree.mark_unknown(D, self.place)
        return run

    def _commands(self, task: str, directory: str, tree: Tree) -> list[Command]:
        commands = commands_of(task, self.values, directory, self.place) if self.values.has(task) else []
        own = [part for part in self.values.parts(task) if part.statement and part.statement.name == task]
        has_makefile = task == "do_compile" and any(
            tree.may_contain(f"{directory}/{name}") for name in ("Makefile", "makefile", "GNUmakefile")
        )
        is_opaque = any(each.packages == "unknown" for each in self.known_classes)
        if not self.is_complete or is_opaque or (not own and (self.has_build_system or has_makefile)):
            return [Command(("make",), directory, self.place, False), *commands]
        return commands

    @property
    def _has_hidden_steps(self) -> bool:
        """Whether something other than do_install may change what is packaged."""
        if any(map(self.values.has, _PACKAGING_HOOKS)) or self.values.is_written_by_python("do_install"):
            return True
        if self.values.has("do_install_ptest"):
            return True
        if self.values.has("do_install", "prefuncs") or self.values.has("do_install", "postfuncs"):
            return True
        called = " ".join(part.statement.value for part in self.values.parts("do_install") if part.statement).split()
        for statement in self._statements:
            is_simulated = statement.name.startswith(("pkg_", "do_install")) or statement.name in called
            if statement.kind == "function" and not is_simulated and _TOUCHES_PACKAGES.search(statement.value):
                return True
        return False

    @cached_property
    def packages(self) -> Packages | None:
        """None if the recipe's packaging cannot be simulated."""
        is_usual = all(each.packages == "usual" for each in self.known_classes)
        if not (self.is_complete and is_usual and self.is_packaged and self.is_for_target):
            return None
        return Packages(self.values, self.run.tree, set(self.classes))


def _may_add_sources(statement: Statement) -> bool:
    """Whether a statement adds a task or a hook, or changes a task that runs before do_configure."""
    if statement.name == "addtask":
        return "deploy" not in statement.value
    if statement.flag in ("prefuncs", "postfuncs") or "bb.build.addtask(" in statement.value:
        return True
    return statement.kind == "function" and statement.name.startswith(("do_fetch", "do_unpack", "do_patch"))
