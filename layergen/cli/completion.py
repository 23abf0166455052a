"""The `completion` command, and the values that the shell is offered."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path

import click
from click.shell_completion import get_completion_class

from layergen.catalog.boards import boards
from layergen.catalog.releases import releases
from layergen.cli.output import say
from layergen.diagnostics import LayergenError
from layergen.lint.rules import NOTICES, RULES
from layergen.manifest.load import find_manifest, read_manifest

Completer = Callable[[click.Context, click.Parameter, str], list[str]]


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script that completes layergen's words.

    \b
    Examples:
      layergen completion bash > ~/.local/share/bash-completion/completions/layergen
      layergen completion fish > ~/.config/fish/completions/layergen.fish
      eval "$(layergen completion zsh)"
    """
    script = get_completion_class(shell)
    assert script
    say(script(ctx.find_root().command, {}, "layergen", "_LAYERGEN_COMPLETE").source())


def _offering(words: Callable[[click.Context], Iterable[str]]) -> Completer:
    return lambda ctx, parameter, typed: [word for word in words(ctx) if word.startswith(typed)]


def manifest_keys(*sections: str) -> Completer:
    def names(ctx: click.Context) -> list[str]:
        path = ctx.params.get("manifest") or find_manifest(Path.cwd())
        try:
            nodes = [read_manifest(path).root.child(section) for section in sections] if path else []
        except (LayergenError, OSError):
            return []
        return [name for node in nodes if node and isinstance(node.value, dict) for name in node.value]

    return _offering(names)


board_names = _offering(lambda ctx: (name for board in boards() for name in (board.name, *board.file.aliases)))
release_names = _offering(lambda ctx: releases())
rule_ids = _offering(lambda ctx: (*RULES, *NOTICES))
