"""What deploy and debug share."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

import click

from layergen.cli.completion import manifest_keys
from layergen.cli.options import PATH, request_options
from layergen.cli.output import say
from layergen.diagnostics import BadInput, suggest
from layergen.manifest.target import Target
from layergen.remote.app import App, cmake_apps
from layergen.remote.shell import Board, Shell
from layergen.remote.toolchain import find_toolchain

sdk_option = click.option(
    "--sdk", type=PATH, metavar="DIR", envvar="LAYERGEN_SDK", show_envvar=True, help="An installed Yocto SDK."
)


def _variables(ctx: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    for value in values:
        if not re.match(r"[A-Za-z_]\w*=", value):
            raise click.BadParameter(f"{value!r} is not NAME=VALUE")
    return dict(value.split("=", 1) for value in values)


def on_board_options(function: Callable[..., int | None]) -> Callable[..., int | None]:
    decorators = (
        click.argument("name", shell_complete=manifest_keys("apps", "overlays")),
        click.argument("address", metavar="USER@HOST"),
        click.argument("arguments", metavar="[-- ARGUMENT...]", nargs=-1),
        click.option(
            "-e", "--env", "environment", metavar="NAME=VALUE", multiple=True, callback=_variables, help="For the app."
        ),
        click.option("--dir", "place", metavar="DIR", help="On the board. Default for an app: ~/layergen/NAME."),
        sdk_option,
        click.option("--dry-run", is_flag=True, help="Run nothing; print the commands."),
    )
    function = request_options(function)
    for decorator in reversed(decorators):
        function = decorator(function)
    return function


def board_at(address: str, dry_run: bool) -> Board:
    return Board(address, Shell(dry_run, say))


def app_named(name: str, target: Target, sdk: Path | None, place: str | None) -> App:
    apps = cmake_apps(target)
    if name in target.manifest.apps and name not in apps:
        raise BadInput(f"'{name}' is no CMake project in a folder, and only those can be built outside BitBake")
    if name not in apps and name in target.manifest.overlays:
        raise BadInput(f"'{name}' is an overlay, and only an app can be debugged")
    if name not in apps:
        known = [*apps, *target.manifest.overlays]
        raise BadInput(f"the manifest has no app '{name}'", suggest(name, known) if known else "")
    if toolchain := find_toolchain(target, sdk):
        return App(name, target, toolchain, place)
    raise BadInput("there is no cross toolchain yet", "run 'layergen sdk', pass --sdk DIR, or set sdk.toolchain")
