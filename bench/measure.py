"""Time and weigh commands."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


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
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in accept:
        raise SystemExit(f"{' '.join(map(str, command))} exited with {child.returncode}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def side_by_side(*runs: Callable[[], Cost], rounds: int = 7) -> list[Cost]:
    """Medians of interleaved runs, so that a busy moment hits all alike."""
    table = [[one() for one in runs] for _ in range(rounds)]
    return [
        Cost(statistics.median(cost.seconds for cost in costs), statistics.median(cost.megabytes for cost in costs))
        for costs in zip(*table, strict=True)
    ]


def ratio(claim: str, ours: float, theirs: float, limit: float) -> Row:
    return Row(claim, f"{ours:.2f} s / {theirs:.2f} s", ours / theirs, limit)
