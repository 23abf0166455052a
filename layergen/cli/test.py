from __future__ import annotations

import os
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

import layergen
from layergen.boot.options import BOOT_SECONDS, Account, QemuOptions, TestOptions
from layergen.cli.board_options import qemu_options, ssh_options
from layergen.cli.options import PATH, image_option, project_argument, request_options
from layergen.cli.output import print_result
from layergen.cli.progress import Terminal
from layergen.cli.request import Request, optional_project, required_project
from layergen.host.ssh import HostKeys, Ssh

if TYPE_CHECKING:
    from layergen.project import Project

_FOR_BOARD = ("port", "identity", "host_key", "sudo")
_FOR_QEMU = ("user", "forward", "online", "qemu_args", "icount")


@click.command("test")
@project_argument
@click.option("--dry-run", is_flag=True, help="List the checks without running them. Needs no build.")
@click.option("--junit", type=PATH, metavar="FILE", help="Write the results as JUnit XML.")
@click.option("--skip", metavar="PATTERN", multiple=True, help="Skip checks that match. * is a wildcard.")
@click.option(
    "--accept",
    metavar="NAME",
    multiple=True,
    help="Let this unit or kernel module fail the health checks. * is a wildcard.",
)
@click.option(
    "--timeout",
    type=click.IntRange(1, 86400),
    metavar="SECONDS",
    help=f"How long to wait for boot and login. Default: {BOOT_SECONDS}, or more on a busy host.",
)
@click.option(
    "--settle",
    type=click.IntRange(0, 86400),
    metavar="SECONDS",
    default=TestOptions.settle,
    show_default=True,
    help="How long each service must stay up.",
)
@click.option(
    "--from",
    "old_image",
    type=PATH,
    metavar="OLD_IMAGE",
    help="With 'updates': compare this build with an image that has shipped, and update that image to it.",
)
@click.option("--on", "address", metavar="USER@HOST", help="Test this board over ssh instead of the image in QEMU.")
@ssh_options
@click.option("--sudo", is_flag=True, help="Run the checks on the board with sudo.")
@click.option("--user", metavar="NAME", help="In QEMU, log in as this user, with $LAYERGEN_PASSWORD.")
@qemu_options
@click.option(
    "--icount/--no-icount",
    default=None,
    help="Let the guest's clock follow its instructions, not the host's clock. Default: on a busy host.",
)
@request_options
@image_option
def command(
    request: Request,
    project: Path | None,
    dry_run: bool,
    junit: Path | None,
    skip: tuple[str, ...],
    accept: tuple[str, ...],
    timeout: int | None,
    settle: int,
    old_image: Path | None,
    address: str | None,
    port: int | None,
    identity: str | None,
    host_key: HostKeys,
    sudo: bool,
    user: str | None,
    qemu: QemuOptions,
    icount: bool | None,
) -> int:
    """Boot the image or use a board, and check that it works.

    \b
    Examples:
      layergen test --junit results.xml ~/poky/build
      layergen test --from shipped-1.3.wic.xz ~/poky/build
      layergen test --on root@kv260.local
    """
    if address is None:
        _refuse(_FOR_BOARD, "without")
    else:
        _refuse(_FOR_QEMU, "with")
    board = None if address is None else Ssh(address, port, identity or "", host_key, sudo)
    opened = (optional_project if dry_run or board else required_project)(project)
    has_manifest = _needs_manifest(request, opened) or not (opened or board)
    terminal = Terminal()
    if not has_manifest:
        terminal.message("No manifest was found, so only the health checks run.")
    results = layergen.test(
        request.target(opened) if has_manifest else opened,
        on=board,
        old_image=old_image,
        junit=junit,
        skip=skip,
        accept=accept,
        timeout=timeout,
        settle=settle,
        qemu=qemu,
        icount=icount,
        account=Account(user, os.environ.get("LAYERGEN_PASSWORD", "")) if user else None,
        selection=None if has_manifest else request.selection._replace(image=request.image),
        dry_run=dry_run,
        reporter=terminal,
    )
    if dry_run:
        for result in results:
            print_result(f"{result.check.name} (skipped: {result.reason})" if result.reason else result.check.name)
        return 0
    counts = Counter(result.outcome for result in results)
    print_result(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 1 if counts["failed"] else 0


def _needs_manifest(request: Request, project: Project | None) -> bool:
    from layergen.manifest.load import find_manifest

    starts = [Path.cwd(), project.root] if project else [Path.cwd()]
    return bool(request.manifest or request.variants or find_manifest(*starts))


def _refuse(names: tuple[str, ...], relation: str) -> None:
    context = click.get_current_context()
    for name in names:
        if context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name.replace('_', '-')} has no effect {relation} --on.", context)
