"""License terms that the user must accept before BitBake builds certain recipes."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Iterable

from pydantic import model_validator

from layergen.catalog.board_schema import Word
from layergen.catalog.releases import When
from layergen.formats.section import Many, Section, invalid

FLAGS_VARIABLE = "LICENSE_FLAGS_ACCEPTED"
# OE-Core's variable under its present and its former name, and the usual names of vendors' variables.
_ACCEPTING = re.compile(r"LICENSE_FLAGS_(?:ACCEPTED|WHITELIST)(?:_\w+)?|.*EULA.*")


class Agreement(Section):
    title: str
    text: str
    """Where the terms are: a file in `layer`, or else any text, such as a URL."""
    layer: Word = ""
    """The name of the vendor's layer in BBFILE_COLLECTIONS."""
    variable: str = ""
    """The variable that accepts the terms if it is 1. It may contain the placeholder {machine}."""
    flag: Word = ""
    """The entry of LICENSE_FLAGS_ACCEPTED that accepts them."""
    classes: Many[Word] = ()
    recipes: Many[Word] = ()
    """These recipes, and those that inherit one of `classes`, fail to build without `variable`."""
    required_for: When | None = None
    """The boards whose default image cannot be built without it."""

    @model_validator(mode="after")
    def _has_one_way(self) -> Agreement:
        if bool(self.variable) == bool(self.flag):
            raise invalid("an agreement needs either 'variable' or 'flag'")
        return self

    def variable_for(self, machine: str) -> str:
        return self.variable.replace("{machine}", machine) or FLAGS_VARIABLE

    def line(self, machine: str) -> str:
        """Return the line that accepts the terms."""
        return flag_line(self.flag) if self.flag else f'{self.variable_for(machine)} = "1"'

    def is_accepted_by(self, value: str) -> bool:
        if self.flag:
            # An entry may name one recipe, as FLAG_RECIPE (check_license_flags in OE-Core).
            return any(word.partition("_")[0] == self.flag for word in value.split())
        return value not in ("", "0")


def flag_line(flag: str) -> str:
    """It uses :append, because some distros assign the variable after local.conf is read."""
    return f'{FLAGS_VARIABLE}:append = " {flag}"'


def accepts_terms(variable: str, agreements: Iterable[Agreement]) -> bool:
    """Whether setting this variable, which may have overrides, accepts someone's license terms."""
    name = variable.partition(":")[0]
    is_known = any(fnmatch.fnmatchcase(name, agreement.variable_for("*")) for agreement in agreements)
    return is_known or _ACCEPTING.fullmatch(name) is not None
