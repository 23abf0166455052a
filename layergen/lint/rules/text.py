"""Text that BitBake rejects."""

from __future__ import annotations

from collections.abc import Iterator

from layergen.diagnostics import Location
from layergen.lint.rule import Context, Hit, rule
from layergen.lint.subjects import Source


@rule("syntax", Source, fix="correct the line")
def syntax(source: Source, context: Context) -> Iterator[Hit]:
    """BitBake cannot parse a line.

    Its grammar is stricter than it looks: no indentation, no comment after a value or inside a
    continued one, no unquoted value, no byte-order mark, and a function's closing brace alone in the
    first column. CRLF and blanks after a backslash are harmless.
    """
    for fault in source.parsed.faults:
        yield Hit(Location(source.path, fault.line), fault.message, fault.hint)
