"""The first real error of a log. A log of any size is read once, a piece at a time."""

from __future__ import annotations

import itertools
import os
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import BinaryIO

from layergen.diagnostics import Location
from layergen.document import Section, read_document
from layergen.render.layer import Layer

_PIECE = 1 << 20
_MAX_LINE = 2000
_KEPT_LINES = 150
_MAX_BLOCK = 200_000
_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
# What a CI system, the kernel or BitBake's own unfinished progress line may put before a message.
_STAMP = r"(?:\[[^\]]*\d[^\]]*\] *|[-\d:.,TZ]{8,} +(?:- +)?|[A-Z][\w ]+\.\.\.(?:done\.)?){0,3}"
_ERROR = re.compile(rf"{_STAMP}(?:\[?ERROR\]?:? |FATAL: )")
_OTHER_MESSAGE = re.compile(rf"{_STAMP}(?:\[?(?:NOTE|INFO|WARNING|Summary)\b)")
_TASK = re.compile(r"(?:mc:[^:]+:)?(?P<recipe>[\w.+-]+?)-(?:\d+_)?[^-\s][^\s]*?-r\d\S* (?P<task>do_\w+):")
_TASK_LOG = re.compile(r"Logfile of failure stored in: (\S+)")
_COMPILER = re.compile(r"\b[Ee]rror:|FATAL ERROR|\*\*\* .*Error \d|undefined reference to")
# These follow every failure, or do not stop a build.
_GENERIC = re.compile(
    r"Failed to (?:create workspace|build|source|generate|add user layer|silentconfig|menu config|run)"
    r"|Task \(.*\) failed|Parsing halted|Failed to parse recipe|Unable to start bitbake server|Server log for this"
    r"|Logfile of failure|_setscene\b|Command .* failed|Execution of event handler"
)


class Failure(Section):
    id: str
    pattern: str
    starts: str = ""
    cause: str
    fix: str


@cache
def failures() -> list[Failure]:
    return [
        Failure.model_validate(entry) for entry in read_document(Path(__file__).with_name("failures.yaml")).root.plain()
    ]


@dataclass(frozen=True)
class Explanation:
    line: int
    error: str
    details: list[str]
    task_log: str
    name: str
    """The package or recipe at fault, if the log tells."""
    failure: Failure | None
    """None if it is not a known one."""
    cause: str

    def origin(self, layer: Layer) -> Location | None:
        """The manifest line that it goes back to."""
        text = "\n".join([self.error, *self.details])
        for each in (layer, *layer.variants.values()):
            if self.name in each.installs:
                return each.installs[self.name]
        for path, file in layer.files.items():
            if (named := re.search(rf"/{re.escape(path)}(?::(\d+))?", text)) and not file.shared:
                return file.origin_of(int(named[1])) if named[1] else file.origin
        return layer.files[layer.recipes[self.name][0]].origin if self.name in layer.recipes else None


def explain(log: BinaryIO, already_read: bytes = b"") -> Explanation | None:
    starts = [failure.starts for failure in failures() if failure.starts]
    marks = [b"ERROR", b"FATAL", b"rror:", b"] Error ", b"undefined reference", *(text.encode() for text in starts)]
    lines = _Lines(log, marks, already_read)
    fallback: Explanation | None = None
    for number, line in lines.candidates():
        is_error = bool(_ERROR.match(line))
        if is_error and not _GENERIC.search(line):
            return _explained(number, _block(line, lines.following()))
        if any(text in line for text in starts):
            found = _explained(number, [line, *itertools.islice(lines.peek(), 20)])
            if found.failure:
                return found
        if (is_error or _COMPILER.search(line)) and "_setscene" not in line and fallback is None:
            fallback = _explained(number, [line, *itertools.islice(lines.peek(), 5)])
    return fallback


class _Lines:
    """Pieces that hold none of the marks are passed over without being split into lines."""

    def __init__(self, stream: BinaryIO, marks: list[bytes], already_read: bytes) -> None:
        self._stream, self._marks, self._start = stream, marks, already_read
        self._pending: deque[bytes] = deque()
        self._number = 0

    def candidates(self) -> Iterator[tuple[int, str]]:
        while self._pending or (piece := self._read()):
            if not self._pending:
                if not any(mark in piece for mark in self._marks):
                    self._number += piece.count(b"\n")
                    continue
                self._pending.extend(piece.splitlines(keepends=True))
            line = self._pending.popleft()
            if any(mark in line for mark in self._marks):
                yield self._number + 1, _cleaned(line)
            self._number += line.endswith(b"\n")

    def following(self) -> Iterator[str]:
        yield from self.peek()
        while piece := self._read():
            yield from map(_cleaned, piece.splitlines())

    def peek(self) -> Iterator[str]:
        return map(_cleaned, self._pending)

    def _read(self) -> bytes:
        start, self._start = self._start, b""
        return start + self._stream.read(_PIECE) + self._stream.readline(_PIECE)


def _cleaned(line: bytes) -> str:
    return _COLOUR.sub("", line[:_MAX_LINE].decode(errors="replace")).rstrip()


def _block(first: str, following: Iterator[str]) -> list[str]:
    """An error with the lines that belong to it. Of a long task log, the start and the end are kept."""
    task = _TASK.search(first)
    head, tail = [first], deque[str](maxlen=_KEPT_LINES)
    for line in itertools.islice(following, _MAX_BLOCK):
        if _ERROR.match(line):
            has_log = any(_TASK_LOG.search(earlier) for earlier in head)
            if not (task and (task[0] in line or (_TASK_LOG.search(line) and not has_log))):
                break
        elif _OTHER_MESSAGE.match(line):
            # Other tasks report on while this one's log is being printed.
            if task and "Summary" not in line:
                continue
            break
        (head if len(head) < _KEPT_LINES else tail).append(line)
    return [*head, *tail]


def _explained(number: int, block: list[str]) -> Explanation:
    task_log = next((named[1] for line in block if (named := _TASK_LOG.search(line))), "")
    if os.path.isfile(task_log) and os.access(task_log, os.R_OK) and not any(line.startswith("|") for line in block):
        with open(task_log, "rb") as stream:
            stream.seek(max(os.path.getsize(task_log) - 20_000, 0))
            block = [*block, *(f"| {_cleaned(line)}" for line in stream)]
    text, task = "\n".join(block), _TASK.search(block[0])
    matches = ((failure, found) for failure in failures() if (found := re.search(failure.pattern, text)))
    failure, found = next(matches, (None, None))
    groups = {key: value for key, value in found.groupdict().items() if value} if found else {}
    cause = failure.cause.format_map(defaultdict(str, {"name": "what was asked for"} | groups)) if failure else ""
    name = groups.get("name") or (task["recipe"] if task else "")
    return Explanation(
        number, _ERROR.sub("", block[0], 1), _telling(block[1:], found and found[0]), task_log, name, failure, cause
    )


def _telling(lines: list[str], matched: str | None) -> list[str]:
    """The few lines worth showing: all of a short message, else those that say what went wrong."""
    lines = [line for line in dict.fromkeys(lines) if line.strip("| ") and not _TASK_LOG.search(line)]
    phrase = (matched or "").rpartition("\n")[2] or "\n"
    marked = [
        line
        for line in lines
        if phrase in line or _COMPILER.search(line) or re.search(r"was skipped|Exception:|cannot ", line)
    ]
    return lines if len(lines) <= 8 else marked[:8] or lines[-8:]


def describe(found: Explanation, layer: Layer | None) -> str:
    facts = {
        "task log": found.task_log,
        "cause": found.cause or "not one that layergen knows",
        "fix": found.failure and found.failure.fix.format(),
        "from": layer and found.origin(layer),
    }
    said = (f"{label}: {fact}" for label, fact in facts.items() if fact)
    return "\n    ".join([found.error, *(f"| {line.lstrip('| ')}" for line in found.details), *said])
