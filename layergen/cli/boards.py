from __future__ import annotations

import click

from layergen.catalog.boards import Board, boards
from layergen.catalog.bundles import bundles
from layergen.catalog.releases import Flow
from layergen.cli.completion import board_names
from layergen.cli.options import release_options
from layergen.cli.output import say, show_table
from layergen.manifest import fit
from layergen.manifest.target import board_named, release_named


@click.command("boards")
@click.argument("board", required=False, shell_complete=board_names)
@release_options("the board's")
def command(board: str | None, release: str | None, flow: Flow | None) -> None:
    """List the boards, or show one with its releases and bundles.

    \b
    Example:
      layergen boards kv260 --release 2024.2
    """
    if board is None:
        rows = (
            (b.name, b.file.title, f"{b.releases[0].name} to {b.releases[-1].name}", ", ".join(b.flows))
            for b in boards()
            if (not release or release_named(release) in b.releases) and (not flow or flow in b.flows)
        )
        show_table(("Board", "What it is", "Releases", "Flows"), rows)
    else:
        _describe(board_named(board), release, flow)


def _describe(board: Board, wanted: str | None, flow: Flow | None) -> None:
    flow = fit.choose_flow(board, flow, None)
    release = fit.choose_release(board, flow, release_named(wanted) if wanted else None, None)
    facts = board.facts(release, flow)
    say(f"{board.name}: {board.file.title}")
    details = {
        "also called": ", ".join(board.file.aliases),
        "releases": ", ".join(other.name for other in board.releases),
        "flows": ", ".join(board.flows),
    }
    in_release = {
        "series": release.series.name,
        "machine": "" if flow == "petalinux" else facts.machine,
        "image": ", else ".join(facts.images),
        "boot files": " ".join(facts.bootfiles + facts.carrier_bootfiles) if flow == "petalinux" else "",
        "overlay class": release.overlay.bbclass if release.overlay and facts.bitstreams else "",
        "BSP": facts.bsp,
        "unverified": facts.unverified,
    }
    for heading, entries in (("", details), (f"\nUnder {fit.FLOW_TITLES[flow]} {release.name}:\n", in_release)):
        say(heading + "\n".join(f"  {key:14} {value}" for key, value in entries.items() if value))
    say()
    available = {name: bundle.contents(board, release, flow) for name, bundle in bundles().items()}
    rows = (
        (name, bundles()[name].summary, " ".join(contents.packages) + (" (unverified)" if contents.unverified else ""))
        for name, contents in available.items()
        if contents
    )
    show_table(("Bundle", "What it is", "Packages"), rows)
