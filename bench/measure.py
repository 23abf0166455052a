"""Time and weigh commands."""

from __future__ import annotations

import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

# A child's peak memory starts at its parent's, so the parent has to be small.
_LAUNCHER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_maxrss)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Row:
    claim: str
    measured: str
    value: float
    limit: float

    @property
    def holds(self) -> bool:
        return self.value <= self.limit


def tool(name: str) -> Path:
    return Path(sys.executable).with_name(name)


def run(command: Command, accept: Sequence[int] = (0,)) -> Cost:
    answer = subprocess.run([sys.executable, "-S", "-c", _LAUNCHER, *command], capture_output=True, check=True)
    status, seconds, kilobytes = map(float, answer.stdout.split())
    if status not in accept:
        raise SystemExit(f"{' '.join(map(str, command))} exited with {status:.0f}")
    return Cost(seconds, kilobytes / 1024)


def side_by_side(*runs: Callable[[], Cost], rounds: int = 7) -> list[Cost]:
    """Medians of interleaved runs, so that a busy moment hits all alike."""
    table = [[one() for one in runs] for _ in range(rounds)]
    return [
        Cost(statistics.median(cost.seconds for cost in costs), statistics.median(cost.megabytes for cost in costs))
        for costs in zip(*table, strict=True)
    ]


def ratio(claim: str, ours: float, theirs: float, limit: float) -> Row:
    return Row(claim, f"{ours:.2f} s / {theirs:.2f} s", ours / theirs, limit)
