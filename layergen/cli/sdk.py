from __future__ import annotations

from pathlib import Path

import click

from layergen.apply.jobs import Job
from layergen.apply.plan import Wanted
from layergen.cli.build import applied_builder, run_steps, tool_options
from layergen.cli.on_board import sdk_option
from layergen.cli.options import Request, force_option, ignore_option, optional_project, required_project
from layergen.cli.output import tell
from layergen.cli.plans import mode_of, settle
from layergen.diagnostics import ToolFailed, short
from layergen.manifest.target import Target
from layergen.project.site import Site
from layergen.remote.app import App, cmake_apps
from layergen.remote.editor import editor_files
from layergen.remote.toolchain import Toolchain, find_toolchain, sdk_folder


@click.command("sdk")
@sdk_option
@click.option("--rebuild", is_flag=True, help="Build and install the image's SDK, though there is one.")
@force_option
@ignore_option
@tool_options
def command(
    request: Request,
    project: Path | None,
    dry_run: bool,
    wrap: list[str],
    sdk: Path | None,
    rebuild: bool,
    force: bool,
    ignore: tuple[str, ...],
) -> None:
    """Get a cross toolchain, and set CMake apps up for it.

    It is the installed SDK that --sdk names, else the manifest's, else the image's SDK, which is built in
    PROJECT and installed beside the manifest.

    \b
    Example:
      layergen sdk ~/xilinx-kv260-starterkit-2023.2
    """
    target = request.target(optional_project(project))
    toolchain = None if rebuild else find_toolchain(target, sdk)
    if toolchain is None:
        if not dry_run:
            required_project(project)
        with applied_builder(target, wrap, ignore, dry_run=dry_run, force=force) as (builder, applying):
            run_steps(builder, [applying, *builder.sdk(sdk_folder(target))], dry_run)
        if dry_run:
            return
        if not sdk_folder(target).is_dir() or not (toolchain := find_toolchain(target, sdk_folder(target))):
            raise ToolFailed(f"the installer left no SDK in {short(sdk_folder(target))}")
    _set_up_apps(target, toolchain, dry_run)
    if sdk:
        tell(f"For deploy and debug, pass the same --sdk, or set LAYERGEN_SDK={short(sdk)}")


def _set_up_apps(target: Target, toolchain: Toolchain, dry_run: bool) -> None:
    if not cmake_apps(target):
        tell("The manifest has no CMake app in a folder, so there is nothing to set up.")
    for name, folder in cmake_apps(target).items():
        files = editor_files(App(name, target, toolchain))
        if dry_run:
            tell(f"In {short(folder)}:")
        [plan] = settle([Job(Site.of_layer(folder), Wanted(f"sdk-{name}", files))], mode_of(dry_run))
        for path in files:
            if plan.site.key(path) not in plan.after.shared:
                tell(f"{short(path)} is yours, and stays as it is")
