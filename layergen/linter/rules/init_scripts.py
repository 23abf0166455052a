"""SysV init scripts that systemd does not start."""

from __future__ import annotations

import re
from collections.abc import Iterator

from layergen.bitbake.evaluator import UNKNOWN
from layergen.bitbake.values import Values
from layergen.diagnostics import Finding, Location, Rule, Severity
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import text_of
from layergen.linter.check import lint_check
from layergen.linter.context import Context
from layergen.linter.init_system import has_only_systemd
from layergen.linter.simulation.recipe import Simulation

# A recipe with any of these has a unit, or has decided what happens under systemd.
_KNOWS_SYSTEMD = lazy_pattern(
    r"\.(?:service|socket|timer)\b|SYSTEMD_SERVICE|systemd_\w*unitdir|/systemd\b|systemctl|INHIBIT_UPDATERCD"
    r"|sysvinit|DISTRO_FEATURES.*systemd|INIT_MANAGER|init_manager"
)
_START_LINK = lazy_pattern(r"/rc(?P<level>[S1-5])\.d/S\d\d(?P<name>[^/]*)$")
_SEVERITIES: dict[str, Severity] = {"yes": "error", "likely": "warning", "unknown": "note"}

# OE-Core: PACKAGESPLITFUNCS in update-rc.d.bbclass, and PACKAGECONFIG in the recipe systemd.
SYSV_SCRIPT = Rule(
    "sysv-script",
    "A recipe starts a SysV init script, but the build runs systemd without the distro feature sysvinit.",
    "install a systemd unit, inherit systemd, and name the unit in SYSTEMD_SERVICE",
    explanation="""
    Without that feature, update-rc.d.bbclass creates no links, so the script is installed and never runs. Up to
    scarthgap, systemd still runs a script that the recipe itself links into rc1.d to rc5.d, but none in rcS.d.
    From styhead, it runs neither. This is a warning if systemd is only the likely default, if a build system
    may install a unit, and for a manifest's recipes. It is a note if nothing is known about the init system.
    """,
)


@lint_check(SYSV_SCRIPT, Simulation)
def sysv_script(simulation: Simulation, context: Context) -> Iterator[Finding]:
    recipe = simulation.recipe
    is_core = context.layer is not None and "core" in context.layer.collections
    if recipe.is_append or is_core or not simulation.is_for_target:
        return
    dead = list(_never_started(simulation, context))
    if not dead or any(_KNOWS_SYSTEMD.search(f"{each.name} {each.value}") for _, each in recipe.statements):
        return
    certainty = has_only_systemd(context)
    if certainty == "no":
        return
    severity = _SEVERITIES[certainty]
    is_whole = simulation.is_complete and not simulation.has_build_system and context.builds(recipe)
    # A manifest's image may not have the recipe. If it does, the inspection of the image reports an error.
    if severity == "error" and (not is_whole or recipe.path in context.user_copies):
        severity = "warning"
    for name, place, cause in dead:
        if not _has_unit(name, context):
            condition = "" if certainty == "yes" else " if the build runs only systemd"
            yield SYSV_SCRIPT.at(place, f"{name} never starts{condition}: {cause}", severity=severity)


def _never_started(simulation: Simulation, context: Context) -> Iterator[tuple[str, Location, str]]:
    """Yield each script's name, the place that means to start it, and why that fails."""
    links = list(_start_links(simulation))
    has_generator = context.release.series.sysv_generator
    started = {name for name, level, _ in links if has_generator and level != "S"}
    for name, place in {name: place for name, _, place in reversed(links) if name not in started}.items():
        yield name, place, "systemd does not read " + ("rcS.d" if has_generator else "the links in rc*.d")
    values, inherited_at = simulation.values, simulation.recipe.inherits.get("update-rc.d")
    if not inherited_at or "update-rc.d" in simulation.recipe.conditional_inherits or links:
        return
    for package in values.text("INITSCRIPT_PACKAGES").split() or [simulation.name]:
        name, parameters = (_value_for(package, each, values) for each in ("INITSCRIPT_NAME", "INITSCRIPT_PARAMS"))
        if name and re.search(r"^$|defaults|start", parameters):
            yield _shown(name), inherited_at, "update-rc.d.bbclass needs sysvinit in DISTRO_FEATURES"


def _value_for(package: str, variable: str, values: Values) -> str:
    """The class reads a variable with the package as an override, so a value without one is the default."""
    written = {each: statement for each, _, statement in values.packages_of(variable)}
    if package in written:
        return values.expand(written[package].value)
    plain = [part for part in values.parts(variable) if part.statement and part.statement.name == variable]
    return values.expand("".join(part.text for part in plain))


def _start_links(simulation: Simulation) -> Iterator[tuple[str, str, Location]]:
    """Yield the script, the runlevel and the place of each start link that do_install makes."""
    if not any(re.search(r"rc.\.d|update-rc\.d ", each.value) for _, each in simulation.recipe.statements):
        return
    for command in simulation.run.commands["do_install"]:
        words = command.words
        if command.program == "ln" and (link := _START_LINK.search(words[-1])):
            is_script = "init.d/" in words[-2]
            yield _shown(words[-2].rpartition("/")[2] if is_script else link["name"]), link["level"], command.location
        elif command.program == "update-rc.d" and (
            call := re.search(r"(\S+) (defaults|start \d+[^.]*)", " ".join(words))
        ):
            for level in ["5"] if call[2] == "defaults" else call[2].split()[2:]:
                if level in "S12345":
                    yield _shown(call[1]), level, command.location


def _shown(name: str) -> str:
    return "the init script" if UNKNOWN in name or not name else name


def _has_unit(script: str, context: Context) -> bool:
    """Whether another recipe in the user's layers has a unit that replaces the script, or runs it."""
    for layer in context.own_layers:
        for unit in layer.root.glob("recipes*/**/*.service"):
            if unit.stem == script.removesuffix(".sh") or f"init.d/{script}" in text_of(unit):
                return True
    return False
