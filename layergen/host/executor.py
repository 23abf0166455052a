"""Run external programs for builds, boots and remote commands. A dry run only prints the commands."""

from __future__ import annotations

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Protocol

from layergen.diagnostics import ToolFailed, log
from layergen.host.secrets import without_secrets

if TYPE_CHECKING:
    from pexpect import spawn
    from pexpect.popen_spawn import PopenSpawn

Argv = Sequence[str | Path]

# The signals that stop a program, each with the seconds to wait afterwards.
# BitBake lets running tasks finish after the first interrupt, and stops them at the second.
_STOP_SIGNALS = ((signal.SIGINT, 1.0), (signal.SIGINT, 10.0), (signal.SIGTERM, 3.0))
_POLL_SECONDS = 0.1
_MAX_LINE_BYTES = 1 << 20
# An ssh control master can keep a pipe open after its client has exited.
_DRAIN_SECONDS = 5
_STDOUT, _STDERR = 1, 2


class Listener(Protocol):
    def output(self, line: str) -> None: ...
    def command(self, line: str) -> None: ...


class Executor:
    def __init__(self, listener: Listener, *, dry_run: bool = False, mask: Callable[[str], str] | None = None) -> None:
        """`mask` is applied to the output of an interactive program, unless that goes to a terminal."""
        self._mask = mask
        self.dry_run = dry_run
        self.environment: Mapping[str, str] = dict(os.environ)
        """The environment that programs inherit. Use it, not os.environ, to predict where they find a tool."""
        self._listener = listener

    @property
    def path(self) -> str:
        return self.environment.get("PATH", os.defpath)

    def announce(self, lines: Iterable[str]) -> None:
        for line in lines:
            self._listener.command(line)

    def run(self, argv: Argv, variables: Mapping[str, str] | None = None, timeout: float | None = None) -> None:
        """Run a program that must succeed, and show its output as progress."""
        with tempfile.NamedTemporaryFile() as log:
            if status := self.run_logged(argv, Path(log.name), self._listener.output, variables, timeout):
                raise ToolFailed(f"{Path(argv[0]).name} failed with exit status {status}")

    def run_logged(
        self,
        argv: Argv,
        log: Path,
        on_line: Callable[[str], None],
        variables: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> int:
        """Run a program, append its output to `log`, and call `on_line` for each line. Return the exit status.

        The program gets no input and no terminal, so it cannot wait at a prompt. It runs in its own session, because
        PetaLinux signals its whole process group. It writes to a file, because a server that it starts would keep a
        pipe open.
        """
        if (environment := self._prepare(argv, variables)) is None:
            return 0
        with log.open("ab") as output, log.open("rb") as follower:
            follower.seek(0, os.SEEK_END)
            child = subprocess.Popen(
                argv, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=environment, start_new_session=True
            )
            try:
                for line in _follow(child, follower, timeout):
                    on_line(line)
            except BaseException:
                _stop(child)
                raise
        return child.returncode

    def capture(
        self, argv: Argv, stdin: IO[bytes] | None = None, timeout: float | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        if (environment := self._prepare(argv)) is None:
            return subprocess.CompletedProcess(argv, 0, b"", b"")
        try:
            source = stdin or subprocess.DEVNULL
            return subprocess.run(argv, stdin=source, capture_output=True, env=environment, timeout=timeout)
        except subprocess.TimeoutExpired as error:
            raise _timed_out(argv[0], error.timeout) from None

    def interact(self, argv: Argv, variables: Mapping[str, str] | None = None) -> int:
        """Run a program on the user's terminal. The program handles Ctrl-C itself, which gdb needs."""
        if (environment := self._prepare(argv, variables)) is None:
            return 0
        with (
            self._masked(_STDOUT) as stdout,
            self._masked(_STDERR) as stderr,
            subprocess.Popen(argv, env=environment, stdout=stdout, stderr=stderr) as child,
        ):
            while child.returncode is None:
                try:
                    child.wait()
                except KeyboardInterrupt:
                    if not sys.stdin.isatty():
                        child.terminate()
                        raise
        return child.returncode

    @contextlib.contextmanager
    def _masked(self, descriptor: int) -> Iterator[int]:
        """Yield a descriptor for a program's output, which is masked and then forwarded to `descriptor`."""
        mask = self._mask
        if mask is None or os.isatty(descriptor):
            yield descriptor
            return
        source, sink = os.pipe()

        def forward() -> None:
            with (
                contextlib.suppress(OSError),
                open(source, "rb") as lines,
                open(descriptor, "wb", closefd=False) as out,
            ):
                for line in lines:
                    out.write(os.fsencode(mask(os.fsdecode(line))))
                    out.flush()

        thread = threading.Thread(target=forward, daemon=True)
        thread.start()
        try:
            yield sink
        finally:
            os.close(sink)
            thread.join(_DRAIN_SECONDS)

    @contextlib.contextmanager
    def in_background(self, argv: Sequence[str]) -> Iterator[PopenSpawn[bytes]]:
        """Run a program with pipes for input and output, and kill it when the context exits."""
        from pexpect.popen_spawn import PopenSpawn

        environment = self._prepare(argv)
        assert environment is not None, "a dry run cannot interact with a program"
        child: PopenSpawn[bytes] = PopenSpawn(list(argv), env=environment)
        try:
            yield child
        finally:
            child.proc.kill()
            child.proc.wait()

    @contextlib.contextmanager
    def on_terminal(self, argv: Sequence[str], read_bytes: int) -> Iterator[spawn[bytes]]:
        """Run a program on a new pseudo-terminal. If layergen is killed, the hangup stops the program too."""
        from pexpect import spawn

        environment = self._prepare(argv)
        assert environment is not None, "a dry run cannot interact with a program"
        child: spawn[bytes] = spawn(
            argv[0], list(argv[1:]), env=environment, echo=False, maxread=read_bytes, preexec_fn=_obey_hangup
        )
        try:
            yield child
        finally:
            assert child.pid
            # Kill the whole process group: runqemu starts QEMU as a child, and petalinux-boot starts two.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            child.close(force=True)

    def _prepare(self, argv: Argv, variables: Mapping[str, str] | None = None) -> dict[str, str] | None:
        """Return the program's environment. In a dry run, print the command and return None."""
        line, environment = shlex.join(map(str, argv)), {**without_secrets(self.environment), **(variables or {})}
        if self.dry_run:
            self.announce([line])
            return None
        if not shutil.which(argv[0], path=environment.get("PATH")):
            raise ToolFailed(f"cannot run {argv[0]}: it is not installed on this machine")
        log(__name__, "running %s", line)
        return environment


def _timed_out(program: object, seconds: float) -> ToolFailed:
    return ToolFailed(f"{program} did not finish within {seconds:g} s")


def _follow(child: subprocess.Popen[bytes], log: IO[bytes], timeout: float | None) -> Iterator[str]:
    """Yield the lines that a program appends to its log, until it exits."""
    partial_line, start, ended = b"", time.monotonic(), False
    while not ended:
        ended = _wait(child, _POLL_SECONDS)
        while chunk := log.read(1 << 16):
            data = partial_line[-_MAX_LINE_BYTES:] + chunk
            *lines, partial_line = data.replace(b"\r", b"\n").split(b"\n")
            yield from (line.decode(errors="replace") for line in lines if line)
        if not ended and timeout is not None and time.monotonic() - start > timeout:
            raise _timed_out("the command", timeout)
    if partial_line:
        yield partial_line.decode(errors="replace")


def _wait(child: subprocess.Popen[bytes], seconds: float) -> bool:
    """Wait for at most `seconds`, and return whether the program has exited."""
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(seconds)
    return child.returncode is not None


def _stop(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        try:
            for stop_signal, seconds in _STOP_SIGNALS:
                os.killpg(child.pid, stop_signal)
                if _wait(child, seconds):
                    break
        finally:
            os.killpg(child.pid, signal.SIGKILL)
    child.wait()


def _obey_hangup() -> None:
    """Under nohup, a child inherits that SIGHUP is ignored."""
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
