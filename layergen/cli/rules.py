from __future__ import annotations

import click

from layergen.cli.completion import rule_ids
from layergen.cli.options import known_rule
from layergen.cli.output import say, show_table
from layergen.lint.rules import NOTICES, RULES


@click.command("rules")
@click.argument("rule", required=False, shell_complete=rule_ids)
def command(rule: str | None) -> None:
    """List the lint rules, or explain one.

    \b
    Example:
      layergen rules firmware-name
    """
    if rule is None:
        rows = ((each.id, each.severity, each.releases, each.summary) for each in RULES.values())
        show_table(("Rule", "Severity", "Releases", "Fault"), rows)
    elif known_rule(rule) in NOTICES:
        say(f"{rule}\n\n{NOTICES[rule]}")
    else:
        found = RULES[rule]
        say(f"{found.id} ({found.severity}; releases: {found.releases})\n\n{found.explanation}\n\nFix: {found.fix}")
