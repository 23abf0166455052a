from __future__ import annotations

from typing import Any

import click

from layergen.cli.output import say, show_table
from layergen.diagnostics import BadInput, suggest
from layergen.lint.rule import Rule
from layergen.lint.rules import RULES


@click.command("rules")
@click.argument("rule", required=False)
def command(rule: str | None) -> None:
    """List the lint rules, or explain one.

    \b
    Example:
      layergen rules firmware-name
    """
    if rule is None:
        show_table(
            ("Rule", "Severity", "Releases", "Fault"),
            ((r.id, r.severity, r.releases, r.summary) for r in RULES.values()),
        )
        return
    found = known_rule(rule)
    say(f"{found.id} ({found.severity}; releases: {found.releases})\n\n{found.explanation}\n\nFix: {found.fix}")


def known_rule(id: str) -> Rule[Any]:
    if id not in RULES:
        raise BadInput(f"there is no rule '{id}'", suggest(id, RULES))
    return RULES[id]
