from __future__ import annotations

import json

import click

from layergen.cli.output import say
from layergen.manifest.schema import json_schema


@click.command("schema")
def command() -> None:
    """Print the manifest's JSON Schema, for editors.

    \b
    Example:
      layergen schema > layergen.schema.json
    """
    say(json.dumps(json_schema(), indent=2))
