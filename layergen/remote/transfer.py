"""Bring a folder on the board up to date. It needs only what BusyBox has."""

from __future__ import annotations

import hashlib
import io
import os
import shlex
import tarfile
import tempfile
from collections.abc import Sequence
from pathlib import Path

from layergen.apply.content import digests
from layergen.remote.shell import Board, requiring

_INCOMING = ".layergen-incoming"
_MOVE = "move.sh"


def copy_changed(board: Board, local: Path, remote: str, needs: Sequence[str] = ()) -> list[str]:
    """Returns what was sent. Nothing takes its place before all has arrived whole. `remote` is a shell word."""
    check = requiring("tar", "sha256sum", *needs)
    listing = board.ask(f"{check}; mkdir -p {remote} && cd {remote} && find . -type f -exec sha256sum {{}} +")
    present = {os.fsdecode(line[68:]): line[:64].decode() for line in listing.splitlines()}
    paths = (path for path in sorted(local.rglob("*")) if path.is_symlink() or path.is_file())
    sums = {path.relative_to(local).as_posix(): "" if path.is_symlink() else digests(path)[-1] for path in paths}
    changed = [name for name, digest in sums.items() if present.get(name) != digest]
    if changed or board.shell.dry_run:
        _send(board, local, remote, {name: sums[name] for name in changed})
    return [name for name in changed if sums[name]]


def _send(board: Board, local: Path, remote: str, sums: dict[str, str]) -> None:
    checks = [f'[ "$(sha256sum < {n})" = "{digest}  -" ]' for n, digest in enumerate(sums.values()) if digest]
    # A rename replaces even a program that is running.
    moves = [
        f"mkdir -p {shlex.quote(os.path.dirname(f'../{name}'))}; mv -f {n} {shlex.quote(f'../{name}')}"
        for n, name in enumerate(sums)
    ]
    script = os.fsencode("\n".join([*checks, *moves, ""]))
    with tempfile.TemporaryFile() as archive:
        with tarfile.open(fileobj=archive, mode="w", format=tarfile.GNU_FORMAT) as tar:
            for number, name in enumerate(sums):
                tar.add(local / name, str(number), filter=_anonymous)
            entry = tarfile.TarInfo(_MOVE)
            entry.size = len(script)
            tar.addfile(entry, io.BytesIO(script))
        archive.seek(0)
        whole = f'[ "$(sha256sum < {_MOVE})" = "{hashlib.sha256(script).hexdigest()}  -" ]'
        unpack = (
            f"rm -rf {_INCOMING} && mkdir {_INCOMING} && (cd {_INCOMING} && tar -xmf - && {whole} && sh -e {_MOVE})"
        )
        failed = 'echo "the transfer broke, and nothing was replaced" >&2; false'
        board.ask(f"cd {remote} && {unpack} && rm -rf {_INCOMING} || {{ {failed}; }}", archive)


def _anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry
