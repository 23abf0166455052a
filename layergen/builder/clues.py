"""Narrows down a known failure, with the names in the log and the files that are on this machine."""

from __future__ import annotations

import glob
import posixpath
import re
import shutil
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Literal

from layergen.builder.task_files import TaskFiles, UnsetUse
from layergen.catalog.known_layers import is_known_recipe
from layergen.diagnostics import closest
from layergen.formats.text import read_text
from layergen.project.base import Project
from layergen.project.names import Names

Clue = Literal[
    "task",
    "joined-names",
    "built-provider",
    "similar-name",
    "elsewhere",
    "never-unpacked",
    "starts-at-root",
    "unset-variable",
    "no-unpackdir",
    "other-version",
    "not-parsed",
    "masked",
    "other-override",
    "similar-type",
]
Facts = dict[str, str]

_HOST_DIRECTORIES = "bin boot dev etc home lib lib64 media mnt opt proc root run sbin srv sys tmp usr var".split()
# Nothing continues these names without a hyphen. The package names end the default IMAGE_INSTALL.
_COMPLETE_NAME = re.compile(r".-native|packagegroup-(?:base-extended|core-boot)|kernel-modules")
_SHORTEST_NAME = 3
_LONGEST_NAME = 200


@dataclass
class Evidence:
    facts: Mapping[str, str]
    lines: list[str]
    """The error and its details."""
    recipe: str
    task_log: str
    project: Project | None

    @cached_property
    def names(self) -> Names:
        return Names(self.project.layers if self.project else [])

    @property
    def recipes(self) -> Mapping[str, list[Path]]:
        """The recipes of the project's layers."""
        return self.names.recipes

    @cached_property
    def files(self) -> TaskFiles:
        return TaskFiles(self.task_log)


def _task(evidence: Evidence) -> Facts | None:
    """The failure is in a build, not on the board."""
    in_work_directory = any("/work/" in line for line in evidence.lines)
    return {} if evidence.recipe or evidence.task_log or in_work_directory else None


def _joined_names(evidence: Evidence) -> Facts | None:
    name = evidence.facts.get("name", "")[:_LONGEST_NAME]
    # BitBake lists its close matches one to a line.
    close_matches = {line.strip() for line in evidence.lines}
    if is_known_recipe(name) or name in evidence.recipes:
        return None
    for cut in range(len(name) - _SHORTEST_NAME, _SHORTEST_NAME - 1, -1):
        first, second = name[:cut], name[cut:]
        if not (first[-1].isalnum() and second[0].isalpha()) or second.startswith("sdk"):
            continue
        both_exist = all(_exists(part, close_matches, evidence.recipes) for part in (first, second))
        if both_exist or any(end.end() == cut for end in _COMPLETE_NAME.finditer(name)):
            return {"first": first, "second": second}
    return None


def _exists(name: str, close_matches: Container[str], recipes: Container[str]) -> bool:
    recipe = re.sub(r"-(?:native|dev)$", "", name)
    return name in close_matches or recipe in recipes or is_known_recipe(recipe)


def _missing_path(evidence: Evidence) -> str:
    return evidence.facts.get("file") or evidence.facts.get("other", "")


def _starts_at_root(evidence: Evidence) -> Facts | None:
    path = PurePosixPath(_missing_path(evidence))
    if not path.is_absolute() or len(path.parts) < 2 or path.parts[1] in _HOST_DIRECTORIES:
        return None
    # The build may be in any other top directory. Only its own paths tell which.
    build = PurePosixPath(evidence.task_log).parts[1:2]
    is_elsewhere = bool(build) and path.parts[1] != build[0] and not Path(*path.parts[:2]).exists()
    return {} if len(path.parts) == 2 or is_elsewhere else None


def _unset_variable(evidence: Evidence) -> Facts | None:
    for use in evidence.files.unset_uses():
        if _led_to_failure(use, evidence):
            word = use.word.replace(f"{evidence.files.work}/image", "${D}")
            return {"variable": use.variable, "place": word if use.result else f"the arguments of {use.program}"}
    return None


def _led_to_failure(use: UnsetUse, evidence: Evidence) -> bool:
    """Whether the failure is about the path that lost the variable or, if it names no path, about the same program."""
    path = _missing_path(evidence)
    if not path:
        # A cross tool may report its name with another prefix.
        return bool(use.program) and any(f"{use.program.rpartition('-')[2]}: " in line for line in evidence.lines)
    if not use.result:
        return False
    result = use.result.removeprefix(f"{evidence.files.work}/image").rstrip("/")
    return result in (path.rstrip("/"), posixpath.dirname(path).rstrip("/")) or (
        result != use.result and bool(result) and path.startswith(f"{result}/")
    )


def _no_unpackdir(evidence: Evidence) -> Facts | None:
    found = _unset_variable(evidence)
    return found if found and found["variable"] == "UNPACKDIR" else None


def _wanted_name(evidence: Evidence) -> str:
    """The name of the file that the task did not find."""
    facts = evidence.facts
    return facts.get("library") or facts.get("unit") or facts.get("tool") or posixpath.basename(_missing_path(evidence))


def _in_recipe_terms(path: str) -> str:
    return "${D}/" + path.removeprefix("image/") if path.startswith("image/") else "${WORKDIR}/" + path


def _elsewhere(evidence: Evidence) -> Facts | None:
    name, files = _wanted_name(evidence), evidence.files
    found = files.named(name) if name else []
    if "tool" in evidence.facts:
        found = [path for path in found if shutil.which(files.work / path)]
    if "library" in evidence.facts:
        for directory in ("include/*", "lib*/*/include"):
            found += files.matching(f"recipe-sysroot/usr/{directory}/{glob.escape(name)}")
    if not found:
        return None
    # A unit that was installed in the wrong place says more than its source does.
    installed = [path for path in found if path.startswith("image/") and "unit" in evidence.facts]
    path = _in_recipe_terms((installed or found)[0])
    return {"found": path, "directory": path[: -len(name) - 1]}


def _similar_name(evidence: Evidence) -> Facts | None:
    name = _wanted_name(evidence)
    by_name = {}
    for path in evidence.files.paths if name else ():
        is_candidate = path.startswith("image/") or "unit" not in evidence.facts
        if is_candidate and posixpath.splitext(path)[1] == posixpath.splitext(name)[1]:
            by_name[posixpath.basename(path)] = path
    similar = closest(name, by_name)
    return {"found": _in_recipe_terms(by_name[similar[0]])} if similar else None


def _never_unpacked(evidence: Evidence) -> Facts | None:
    files, path = evidence.files, _missing_path(evidence)
    is_source = path.startswith(f"{files.work}/") and not re.search("/(?:image|rootfs|recipe-sysroot[^/]*)/", path)
    return (
        {}
        if files.exist and is_source and files.ran("do_prepare_recipe_sysroot") and not files.ran("do_unpack")
        else None
    )


def _built_provider(evidence: Evidence) -> Facts | None:
    """Another recipe of this build has the header, the library or the tool."""
    name = glob.escape(evidence.facts.get("library") or evidence.facts.get("tool", ""))
    places = ["bin/{}"] if "tool" in evidence.facts else ["include/{}", "lib*/lib{}.so", "*/pkgconfig/{}.pc"]
    for place in places if name else ():
        recipe = evidence.files.recipe_with(f"usr/{place.format(name)}")
        if recipe and recipe.endswith("-native") == ("tool" in evidence.facts):
            return {"provider": recipe}
    return None


def _other_version(evidence: Evidence) -> Facts | None:
    recipes = evidence.recipes.get(evidence.facts.get("name", ""))
    if not recipes:
        return None
    stem, has_version, _ = recipes[0].stem.partition("_")
    append = f"{stem}_%.bbappend" if has_version else f"{stem}.bbappend"
    return {"existing": " and ".join(sorted({path.name for path in recipes})), "append": append}


def _recipes_of_bbappend(evidence: Evidence) -> list[Path]:
    bbappend = evidence.facts.get("bbappend")
    return evidence.names.recipes_under(Path(bbappend)) if bbappend else []


def _not_parsed(evidence: Evidence) -> Facts | None:
    """A layer has the recipe that BitBake says it lacks."""
    recipes = _recipes_of_bbappend(evidence)
    return {"existing": recipes[0].name} if recipes else None


def _masked(evidence: Evidence) -> Facts | None:
    for recipe in _recipes_of_bbappend(evidence):
        if evidence.project and (mask := evidence.project.mask_of(recipe)):
            return {"existing": recipe.name, "mask": mask}
    return None


def _other_override(evidence: Evidence) -> Facts | None:
    """The source is one level below a directory that BitBake searched. The log lists the paths that it tried."""
    name = _missing_path(evidence)
    tried = [line.strip() for line in evidence.lines if line.strip().startswith("/")]
    directories = set()
    for searched in (path.removesuffix(name) for path in tried if path.endswith(f"/{name}")):
        for found in glob.glob(f"*/{glob.escape(name)}", root_dir=searched):
            directories.add(f"{Path(searched).name}/{found.removesuffix(name)}")
    return {"directories": ", ".join(sorted(directories))} if directories else None


def _similar_type(evidence: Evidence) -> Facts | None:
    """A class of the project creates an image type whose name is similar, or has a vendor's prefix."""
    wanted, classes = evidence.facts.get("type", ""), dict[str, str]()
    for name, path in evidence.names.classes.items():
        classes |= dict.fromkeys(re.findall(r"(?m)^IMAGE_CMD[:_]([-\w.]+)", read_text(path)), name)
    similar = [each for each in classes if each == wanted or each.endswith(f"-{wanted}")] or closest(wanted, classes)
    if not similar or wanted in similar:
        return None
    return {"similar": similar[0], "bbclass": classes[similar[0]]}


CLUES: dict[Clue, Callable[[Evidence], Facts | None]] = {
    "task": _task,
    "joined-names": _joined_names,
    "built-provider": _built_provider,
    "similar-name": _similar_name,
    "elsewhere": _elsewhere,
    "never-unpacked": _never_unpacked,
    "starts-at-root": _starts_at_root,
    "unset-variable": _unset_variable,
    "no-unpackdir": _no_unpackdir,
    "other-version": _other_version,
    "not-parsed": _not_parsed,
    "masked": _masked,
    "other-override": _other_override,
    "similar-type": _similar_type,
}
"""Each returns the facts that it adds, or None if it does not apply. A later one overrides an earlier one."""
