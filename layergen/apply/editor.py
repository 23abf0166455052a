"""Edit one of the user's files by key, keeping every other byte.

Lines are found by their key and never by a marker or position: Kconfig reorders its files and drops
their comments.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from layergen.apply.content import digest
from layergen.bitbake.syntax import split_lines, to_bytes
from layergen.project.kconfig import symbol_of
from layergen.project.record import EditedFile, LineClaim


def key_of(file: str, line: str) -> str | None:
    """In a Kconfig file the symbol; in a BitBake file the whole statement."""
    return " ".join(line.split()) if file.endswith(".conf") else symbol_of(line)


@dataclass(frozen=True)
class Overruled:
    key: str
    line: int
    text: str


@dataclass
class Edited:
    data: bytes | None
    """None if there is to be no such file."""
    state: EditedFile
    overruled: list[Overruled] = field(default_factory=list)


@dataclass(frozen=True)
class Edit:
    """What one manifest wants of a file, given what it and the other manifests did to it before."""

    file: str
    wanted: Mapping[str, str]
    own: EditedFile
    peers: Sequence[EditedFile]
    extending: Collection[str] = ()

    def applied_to(self, data: bytes | None) -> Edited:
        lines = _Lines(self.file, data or b"")
        known = [self.own, *self.peers]
        result = Edited(None, EditedFile(created=data is None or any(state.created for state in known)))
        kept = {*self.wanted, *(key for peer in self.peers for key in peer.lines)}
        leaving = {key: claim for key, claim in self.own.lines.items() if key not in kept}
        for key, claim in leaving.items():
            lines.take_back(key, claim)
        unterminated = next((state.unterminated for state in known if state.unterminated), None)
        if leaving and lines.last_digest() == unterminated:
            lines.unterminate()
        for key, text in self.wanted.items():
            earlier = next((state.lines[key] for state in known if key in state.lines), None)
            theirs = [(n, old) for n, old in lines.find(key) if not earlier or old not in earlier.written]
            before = [old for _, old in theirs] or (earlier.before if earlier and lines.find(key) else [])
            if key in self.extending and before and (value := _quoted_part(before[-1])):
                has_it = f" {_quoted_part(text)} " in f" {value} "
                text, theirs = before[-1] if has_it else text.replace('"', f'"{value} ', 1), []
            result.state.lines[key] = LineClaim(written=[text], before=before)
            result.overruled += [
                Overruled(key, n + 1, old) for n, old in theirs if old != text and (earlier or "#" not in old[:2])
            ]
            unterminated = lines.put(key, text) or unterminated
        result.state.unterminated = unterminated
        result.data = lines.to_bytes() if lines.to_bytes() or not result.state.created else None
        return result


class _Lines:
    def __init__(self, file: str, data: bytes) -> None:
        self._file = file
        self._lines = split_lines(data.decode("utf-8", "surrogateescape"))

    def to_bytes(self) -> bytes:
        return to_bytes("".join(self._lines))

    def find(self, key: str) -> list[tuple[int, str]]:
        return [(n, _text(line)) for n, line in enumerate(self._lines) if key_of(self._file, line) == key]

    def last_digest(self) -> str:
        return digest(to_bytes(_text(self._lines[-1]))) if self._lines else ""

    def unterminate(self) -> None:
        self._lines[-1] = _text(self._lines[-1])

    def put(self, key: str, text: str) -> str | None:
        """Returns the digest of the last line, if that had to be given a line end."""
        found = self.find(key)
        for index, _ in found:
            self._replace(index, text)
        if found:
            return None
        end = next((line[len(_text(line)) :] for line in reversed(self._lines) if line != _text(line)), "\n")
        terminated = None
        if self._lines and self._lines[-1] == _text(self._lines[-1]):
            terminated = self.last_digest()
            self._lines[-1] += end
        self._lines.append(text + end)
        return terminated

    def take_back(self, key: str, claim: LineClaim) -> None:
        found = self.find(key)
        ours = [index for index, text in found if text in claim.written]
        # If the user has set the key since, that is the value to leave.
        before = claim.before if len(ours) == len(found) else []
        restored = dict(zip(reversed(ours), reversed(before), strict=False))
        for index in reversed(ours):
            if index in restored:
                self._replace(index, restored[index])
            else:
                del self._lines[index]

    def _replace(self, index: int, text: str) -> None:
        self._lines[index] = text + self._lines[index][len(_text(self._lines[index])) :]


def _quoted_part(line: str) -> str:
    return line.partition('"')[2].rstrip('" ')


def _text(line: str) -> str:
    return line.rstrip("\r\n")
