"""Run long-lived external tools."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from layergen.diagnostics import ToolFailed

# BitBake lets running tasks finish after one interrupt, and ends them at the second.
_ENDINGS = ((signal.SIGINT, 1.0), (signal.SIGINT, 10.0), (signal.SIGTERM, 3.0))
_POLL_SECONDS = 0.1


def run_logged(argv: Sequence[str], log: Path, on_line: Callable[[str], None]) -> int:
    """Run a tool with its output appended to `log`, and follow that.

    It gets no input and no terminal, so that no prompt can wait. It gets a session of its own, because
    PetaLinux signals its whole process group. And it writes to a file, because a pipe would stay open
    for as long as a server that it started.
    """
    with log.open("ab") as output, log.open("rb") as follower:
        follower.seek(0, os.SEEK_END)
        try:
            child = subprocess.Popen(
                argv, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
            )
        except OSError as error:
            raise ToolFailed(f"cannot run {argv[0]}: {error.strerror}") from None
        try:
            unfinished = b""
            while True:
                ended = _has_ended(child, _POLL_SECONDS)
                while chunk := follower.read(1 << 16):
                    *lines, unfinished = (unfinished[-(1 << 20) :] + chunk).replace(b"\r", b"\n").split(b"\n")
                    for line in filter(None, lines):
                        on_line(line.decode(errors="replace"))
                if ended:
                    return child.returncode
        except BaseException:
            _end(child)
            raise


def _has_ended(child: subprocess.Popen[bytes], seconds: float) -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(seconds)
    return child.returncode is not None


def _end(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        try:
            for ending, patience in _ENDINGS:
                os.killpg(child.pid, ending)
                if _has_ended(child, patience):
                    break
        finally:
            os.killpg(child.pid, signal.SIGKILL)
    child.wait()
