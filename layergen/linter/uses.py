"""The names that metadata reads or calls, as opposed to those that it sets."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from layergen.bitbake.syntax import Statement
from layergen.formats.patterns import lazy_pattern

_NAME = r"(?:[-\w.+/]|\$\{\w+\})"
_REFERENCE = lazy_pattern(rf"\$\{{(\w{_NAME}*)\}}")
_WORD = lazy_pattern(r"\w(?:[-\w:]|\$\{\w+\})*")
_PREFIX = lazy_pattern(r"""\b(\w+)_(?:['"%{]|\$\{(?!B?PN\}))""")


def references_in(text: str) -> Iterator[str]:
    return (reference[1] for reference in _REFERENCE.finditer(text))


class Uses:
    def __init__(self, statements: Iterable[Statement]) -> None:
        self.references: set[str] = set()
        """The names that are read as ${NAME}."""
        self.words: set[str] = set()
        """The names that are used in any other way: called, added as a task, or passed to Python."""
        self.prefixes: set[str] = set()
        """The prefixes of computed names, such as FILES in 'FILES_' + package."""
        for statement in statements:
            text = statement.code
            self.references.update(references_in(text))
            self.prefixes.update(_PREFIX.findall(text))
            words = _WORD.findall(_REFERENCE.sub(lambda found: " " if "_" in found[1] else found[0], text))
            self.words.update(words)
            if statement.name == "addtask":
                self.words.update(f"do_{word}" for word in words)
