"""The lines of a log. One of any size is read once, a piece at a time."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import BinaryIO

_PIECE = 1 << 20
_MAX_LINE = 2000
_BEFORE = 4
_NOTES = re.compile(rb"\nNOTE: [^\r\n]*")
_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")


class Lines:
    """Pieces that hold none of the marks are skipped without being split into lines."""

    def __init__(self, stream: BinaryIO, marks: Sequence[bytes], already_read: bytes = b"") -> None:
        self._stream, self._marks, self._start = stream, marks, already_read
        self._pending: deque[bytes] = deque()
        self._passed: deque[bytes] = deque(maxlen=_BEFORE)
        self._number = 0

    def candidates(self) -> Iterator[tuple[int, str]]:
        while self._pending or (piece := self._read()):
            if not self._pending:
                if not self._has_mark(piece):
                    self._number += piece.count(b"\n")
                    continue
                self._pending.extend(piece.splitlines(keepends=True))
            line = self._pending.popleft()
            if not line.startswith(b"NOTE: ") and any(mark in line for mark in self._marks):
                yield self._number + 1, cleaned(line)
            self._passed.append(line)
            self._number += line.endswith(b"\n")

    def _has_mark(self, piece: bytes) -> bool:
        """Nearly all of a long log is BitBake's notes. One pass drops them, where each mark would need its own."""
        rest = _NOTES.sub(b"", b"\n" + piece)
        return any(mark in rest for mark in self._marks)

    def before(self) -> list[str]:
        return [*map(cleaned, self._passed)]

    def following(self) -> Iterator[str]:
        yield from self.peek()
        while piece := self._read():
            yield from map(cleaned, piece.splitlines())

    def peek(self) -> Iterator[str]:
        return map(cleaned, self._pending)

    def _read(self) -> bytes:
        start, self._start = self._start, b""
        return start + self._stream.read(_PIECE) + self._stream.readline(_PIECE)


def cleaned(line: bytes) -> str:
    kept = line if len(line) <= _MAX_LINE else line[: _MAX_LINE // 2] + b" ... " + line[-_MAX_LINE // 2 :]
    return _COLOUR.sub("", kept.decode(errors="replace")).rstrip()
