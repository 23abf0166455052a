"""BitBake's assignment operators, as its manual describes them under "Syntax and Operators".

This is the only place that applies them. Three views are built on it, which differ in the overrides that count:

- `Variables` has the value in one known configuration.
- `Values` has what a value may be in any configuration, and which parts of it are certain.
- `Recipe.words` has the words under all overrides together, each with its source.
"""

from collections.abc import Iterable
from typing import NamedTuple

from layergen.bitbake.syntax import Statement
from layergen.diagnostics import Location

UNKNOWN = "…"
"""A placeholder for any text: it may be empty, several words or several directories."""
DEFAULT_OPERATORS = ("?=", "??=")


class Part(NamedTuple):
    """A piece of a value: the text of one assignment, or one word."""

    text: str
    certain: bool = True
    """Whether every configuration has it."""
    location: Location | None = None
    """None for a built-in default."""
    statement: Statement | None = None

    @property
    def is_known(self) -> bool:
        return UNKNOWN not in self.text


class Value:
    """The unexpanded value of one variable or function. Apply its statements in the order that BitBake reads them."""

    def __init__(self, initial: str | None = None) -> None:
        self.assigned = [] if initial is None else [Part(initial)]
        """The result of the assignments, without :append and :prepend."""
        self.is_set = initial is not None
        """False while it has at most a weak default."""
        self.removals: list[Part] = []
        self._prepends: list[Part] = []
        self._appends: list[Part] = []

    def assign(self, operator: str, part: Part) -> bool:
        """Apply an assignment, and return whether it had an effect. The operand of `:=` must already be expanded."""
        if operator in DEFAULT_OPERATORS and self.is_set:
            return False
        is_addition = operator in ("+=", ".=", "=+", "=.")
        # An addition also discards a weak default (noweakdefault in BitBake's lib/bb/parse/ast.py).
        if not (is_addition and self.is_set):
            self.assigned = [] if part.certain else uncertain(self.assigned)
        if operator == "+=":
            self.assigned.append(part._replace(text=f" {part.text}"))
        elif operator == "=+":
            self.assigned.insert(0, part._replace(text=f"{part.text} "))
        elif operator == "=.":
            self.assigned.insert(0, part)
        else:
            self.assigned.append(part)
        self.is_set = operator != "??="
        return True

    def defer(self, operation: str, part: Part) -> None:
        """Add an :append, :prepend or :remove. These take effect after all assignments."""
        if operation == "append":
            self._appends.append(part)
        elif operation == "prepend":
            self._prepends.insert(0, part)
        else:
            self.removals.append(part)

    def parts(self, override: list[Part] | None = None) -> list[Part]:
        """Return the parts in order. The value of an active `override` replaces only the assigned ones."""
        return [*self._prepends, *(override or self.assigned), *self._appends]


def uncertain(parts: Iterable[Part]) -> list[Part]:
    return [part._replace(certain=False) for part in parts]


def without_removed(words: Iterable[Part], removed: list[Part]) -> list[Part]:
    """Apply :remove to expanded words. A word that may or may not be removed stays, but becomes uncertain."""
    certainly = {word.text for word in removed if word.certain}
    possibly = {word.text for word in removed}
    may_remove_any = not all(word.is_known for word in removed)
    kept = []
    for word in words:
        if word.text in certainly and word.is_known:
            continue
        kept.append(word._replace(certain=False) if may_remove_any or word.text in possibly else word)
    return kept
