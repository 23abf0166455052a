"""OE-Core's QA checks that look only at a recipe and its patches. See insane.bbclass and lib/oe/qa.py."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from layergen.bitbake.evaluator import UNKNOWN
from layergen.diagnostics import Finding, Rule
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import read_text
from layergen.linter.check import did_you_mean, lint_check
from layergen.linter.context import Context
from layergen.linter.simulation.recipe import Simulation

_STATUSES = ("Pending", "Submitted", "Backport", "Denied", "Inactive-Upstream", "Inappropriate")
_UPSTREAM_STATUS = lazy_pattern(rf"(?m)^Upstream-Status: (?:{'|'.join(_STATUSES)})(?: .+)?$")
_GENERATED_ARCHIVE = lazy_pattern(r"git(?:hub|lab)\.com/.+/.+/archive/.")
_FEATURE_CONDITION = lazy_pattern(r"(?:ANY_OF|REQUIRED|CONFLICT)_(?:DISTRO|MACHINE|COMBINED)_FEATURES")

RECIPE_QA = Rule(
    "recipe-qa",
    "The recipe fails one of the release's own QA checks.",
    "correct the recipe, or remove the check from ERROR_QA and WARN_QA",
    explanation="""
    The checks are patch-status, src-uri-bad, invalid-packageconfig, virtual-slash, recipe-naming,
    pn-overrides, unhandled-features-check and unlisted-pkg-lics. Each is an error, a warning or off, as
    ERROR_QA and WARN_QA have it for this recipe. Most became errors in styhead.
    """,
)


def _patch_status(simulation: Simulation, context: Context) -> Iterator[Finding]:
    patches = [each for each in simulation.sources if each[1].scheme == "file" and each[1].is_patch]
    # Ask first, because most builds do not need the patches to be read.
    if not (patches and simulation.runs("do_patch") and context.qa.level("patch-status", simulation.recipe)):
        return
    for word, source in patches:
        paths = [path for path in simulation.recipe.find_sources(source.path) if path.is_file()]
        if not paths or source.is_unpacked or any(_UPSTREAM_STATUS.search(read_text(p, normalize=True)) for p in paths):
            continue
        hint = f"add a line such as 'Upstream-Status: Pending' to its header; the values are {', '.join(_STATUSES)}"
        message = f"{source.file_name} has no valid Upstream-Status"
        yield RECIPE_QA.at(
            word.location or simulation.place, message, hint, severity=None if word.certain else "warning"
        )


def _src_uri_bad(simulation: Simulation, context: Context) -> Iterator[Finding]:
    if simulation.skips("src-uri-bad"):
        return
    for part in simulation.values.parts("SRC_URI"):
        is_unexpanded = part.statement is not None and part.statement.operator != ":="
        if part.certain and part.location and is_unexpanded and "${PN}" in part.text:
            yield RECIPE_QA.at(part.location, "SRC_URI uses PN", "write ${BPN}")
    for word, _ in simulation.sources:
        if word.certain and word.location and _GENERATED_ARCHIVE.search(word.text):
            message = "the host generates this archive, so its checksum can change"
            yield RECIPE_QA.at(word.location, message, "fetch the commit with git://")


def _invalid_packageconfig(simulation: Simulation, context: Context) -> Iterator[Finding]:
    if not simulation.values.has("PACKAGECONFIG") or not simulation.is_complete or not simulation.runs("do_configure"):
        return
    options = {each.flag for _, each in simulation.recipe.statements if each.name == "PACKAGECONFIG" and each.flag}
    for word in simulation.values.words("PACKAGECONFIG"):
        if word.certain and word.is_known and word.location and word.text not in options:
            hint = did_you_mean(word.text, options) or f"remove it, or define PACKAGECONFIG[{word.text}]"
            yield RECIPE_QA.at(word.location, f"{simulation.name} has no PACKAGECONFIG option {word.text}", hint)


def _virtual_slash(simulation: Simulation, context: Context) -> Iterator[Finding]:
    if not any("virtual/" in each.statement.value for each in simulation.recipe.settings):
        return
    for variable in ("RDEPENDS", "RPROVIDES"):
        for word in simulation.values.words(variable, simulation.name):
            if word.certain and word.location and word.text.startswith("virtual/"):
                message = f"{word.text} is a build target, but {variable} lists packages"
                yield RECIPE_QA.at(word.location, message, "name a package, or use a VIRTUAL-RUNTIME variable")


def _recipe_naming(simulation: Simulation, context: Context) -> Iterator[Finding]:
    name = simulation.name
    bbclass = "native" if name.endswith("-native") else "nativesdk" if name.startswith("nativesdk-") else ""
    # A recipe that inherits one of the two is never complete, because the catalog does not describe them.
    if bbclass and simulation.is_complete and not simulation.values.has("PN"):
        message = f"{name} is named like a {bbclass} recipe, but is built for the target"
        yield RECIPE_QA.at(simulation.place, message, f"add 'inherit {bbclass}', or rename it")


def _pn_overrides(simulation: Simulation, context: Context) -> Iterator[Finding]:
    machine = context.project.machine if context.project else None
    if machine and not machine.is_default and simulation.name == machine.name and not simulation.values.has("PN"):
        yield RECIPE_QA.at(simulation.place, "the recipe has the machine's name, which is an override", "rename it")


def _unhandled_features_check(simulation: Simulation, context: Context) -> Iterator[Finding]:
    settings = [each for each in simulation.recipe.settings if _FEATURE_CONDITION.fullmatch(each.name.base)]
    is_handled = any(name.endswith("features_check") for name in simulation.classes)
    if settings and not is_handled and simulation.is_complete and simulation.is_packaged:
        message = f"{settings[0].name.base} has no effect without the class features_check"
        yield RECIPE_QA.at(settings[0].location, message, "add 'inherit features_check'")


def _unlisted_pkg_lics(simulation: Simulation, context: Context) -> Iterator[Finding]:
    values = simulation.values
    if not simulation.is_complete or simulation.skips("unlisted-pkg-lics"):
        return
    for package, place, statement in values.packages_of("LICENSE"):
        # Values reads a package's LICENSE as an override, so the recipe's own is taken from its statements.
        settings = [each for each in simulation.recipe.assignments("LICENSE") if not each.name.overrides]
        listed = values.expand(" ".join(each.statement.value for each in settings))
        if not listed or UNKNOWN in listed or not (simulation.is_packaged and simulation.always_makes(package)):
            continue
        for name in sorted(_license_names(values.expand(statement.value)) - _license_names(listed)):
            yield RECIPE_QA.at(place, f"{package} has the license {name}, but LICENSE does not list it", "add it there")


def _license_names(expression: str) -> set[str]:
    return {name for name in re.findall(r"[^\s&|()]+", expression) if UNKNOWN not in name}


_CHECKS: dict[str, Callable[[Simulation, Context], Iterator[Finding]]] = {
    "patch-status": _patch_status,
    "src-uri-bad": _src_uri_bad,
    "invalid-packageconfig": _invalid_packageconfig,
    "virtual-slash": _virtual_slash,
    "recipe-naming": _recipe_naming,
    "pn-overrides": _pn_overrides,
    "unhandled-features-check": _unhandled_features_check,
    "unlisted-pkg-lics": _unlisted_pkg_lics,
}


@lint_check(RECIPE_QA, Simulation)
def recipe_qa(simulation: Simulation, context: Context) -> Iterator[Finding]:
    recipe = simulation.recipe
    for name, failures in _CHECKS.items():
        for finding in failures(simulation, context):
            # A file that was not read may turn the check off.
            severity = finding.severity if recipe.complete and not recipe.is_append else "warning"
            named = replace(finding, message=f"{finding.message} (QA check {name})", severity=severity)
            yield from context.graded(named, name, recipe)
