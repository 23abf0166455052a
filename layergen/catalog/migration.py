"""The mechanical changes of the migration guides."""

import re
from functools import cache
from typing import NamedTuple

from layergen.catalog.data import load
from layergen.catalog.releases import Release
from layergen.diagnostics import Severity


class Rewrite(NamedTuple):
    since: str
    find: str
    """A pattern for whole words in one line."""
    write: str = ""
    """The replacement, which may use the pattern's groups."""
    advice: str = ""
    """What to do, if no replacement has the same effect. There is then no automatic fix."""
    within: str = ".*"
    """A pattern for the variable's name without overrides. Every function has the name `function`."""
    unless: str = ""
    """A pattern that shows, anywhere in the file, that the old text is intended."""
    severity: Severity = "error"

    def matches(self, line: str) -> list[re.Match[str]]:
        # The underscore in PREFERRED_PROVIDER_virtual/NAME also starts a word.
        return list(re.finditer(rf"(?:(?<![-\w./])|(?<=PROVIDER_))(?:{self.find})(?![-\w.+])", line))


class Migration(NamedTuple):
    variables: dict[str, str]
    """Each variable that BitBake rejects, with its new name or with advice."""
    rewrites: list[Rewrite]
    any_rewrite: re.Pattern[str]
    """Finds the few statements that a rewrite may apply to."""


@cache
def migration_to(release: Release) -> Migration:
    facts = load("migration.yaml")
    variables: dict[str, str] = {}
    for series, renamed in facts["variables"].items():
        if release.within(series, None):
            variables |= renamed
    rewrites = [Rewrite(**keys) for keys in facts["rewrites"] if release.within(keys["since"], None)]
    patterns = [each.find for each in rewrites if each.within in (".*", "function")]
    return Migration(variables, rewrites, re.compile("|".join(patterns) or "(?!)"))


@cache
def rewrites_within(name: str, release: Release) -> list[Rewrite]:
    """Return the rewrites that are limited to variables, and apply to this one."""
    limited = (each for each in migration_to(release).rewrites if each.within not in (".*", "function"))
    return [each for each in limited if re.fullmatch(each.within, name)]


@cache
def spdx_names() -> dict[str, str]:
    """Map each obsolete license name to its SPDX identifier."""
    return {old: new for new, names in load("migration.yaml")["licenses"].items() for old in names}
