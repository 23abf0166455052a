"""Post-installation scripts that are meant for the board, but are not in pkg_postinst_ontarget."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from layergen.bitbake.recipe import Recipe
from layergen.diagnostics import Finding, Location, Rule
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import without_comment_lines
from layergen.linter.check import lint_check
from layergen.linter.context import Context

_FIRST_IF = lazy_pattern(
    r"\s*if\s+(?:\[|test)\s(?P<test>[^;\n\]]*)\]?[\s;]*then\s(?P<then>.*?)(?:\belse\s(?P<else>.*?))?\bfi\b(?P<rest>.*)",
    re.DOTALL,
)
# The tests are compared without their spaces and quotes.
_D_IS_EMPTY = lazy_pattern(r"-z\$D|(\w?)\$D==?\1")
_D_IS_SET = lazy_pattern(r"(?:-n)?\$D|(\w?)\$D!=\1")
_ONLY_FAILS = lazy_pattern(r"\s*(?:echo [^\n;|&]*[\n;]\s*)*exit [1-9]\d*[\s;]*")
_WRITES_FILE = lazy_pattern(r""">\s*"?((?:/(?:etc|home|opt|usr)|\$\{(?:sysconfdir|datadir)\})/[^\s";]+)""")

# OE-Core: failed_postinsts_abort in lib/oe/package_manager/__init__.py.
FIRST_BOOT_SCRIPT = Rule(
    "first-boot-script",
    "A pkg_postinst script leaves its work for the first boot, but only pkg_postinst_ontarget runs then.",
    "move the commands to pkg_postinst_ontarget, without the test of $D",
    explanation="""
    do_rootfs runs pkg_postinst on the build host, with $D set. If the script fails there, so does the build.
    If it succeeds, the package counts as configured, and the script does not run again on the board.
    """,
)


class _Branches(NamedTuple):
    on_host: str
    on_board: str
    rest: str


@lint_check(FIRST_BOOT_SCRIPT, Recipe)
def first_boot_script(recipe: Recipe, context: Context) -> Iterator[Finding]:
    for path, function in recipe.functions("pkg_postinst"):
        branches = _branches(function.value)
        if branches is None or function.name.startswith("pkg_postinst_ontarget"):
            continue
        if _ONLY_FAILS.fullmatch(branches.on_host):
            message = "the script exits with an error to defer itself to the first boot, which fails do_rootfs"
            yield FIRST_BOOT_SCRIPT.at(function.location(path), message)
        elif branches.on_host.strip("\t\n ;") == "exit 0":
            yield from _never_written(branches.on_board + branches.rest, function.location(path))
        elif not (branches.on_host + branches.rest).strip():
            yield from _never_written(branches.on_board, function.location(path))


def _never_written(script: str, place: Location) -> Iterator[Finding]:
    """Other commands, such as the restart of a service, are rightly left for an upgrade on the board."""
    if written := _WRITES_FILE.search(script):
        message = f"{written[1]} is not written: the script skips that in do_rootfs, and does not run at the first boot"
        yield FIRST_BOOT_SCRIPT.at(place, message, severity="warning")


def _branches(script: str) -> _Branches | None:
    """Split a script that starts with a test of $D. None if it does not, or if the branches have tests of their own."""
    found = _FIRST_IF.match(without_comment_lines(script))
    if found is None:
        return None
    test, taken, other = re.sub(r"[\s\"]", "", found["test"]), found["then"], found["else"] or ""
    if re.search(r"\b(?:el)?if\s", taken + other):
        return None
    if _D_IS_SET.fullmatch(test):
        return _Branches(taken, other, found["rest"])
    return _Branches(other, taken, found["rest"]) if _D_IS_EMPTY.fullmatch(test) else None
