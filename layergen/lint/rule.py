"""What a rule is: one function, with an id, a release range, a fix and an explanation."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from layergen.catalog.boards import Board, Facts
from layergen.catalog.releases import Release
from layergen.diagnostics import Finding, Location, Severity
from layergen.project import Project
from layergen.project.layer import DiskLayer

SubjectT = TypeVar("SubjectT")


@dataclass(frozen=True)
class Context:
    """What is known of the place where the subject will be built."""

    release: Release
    layer: DiskLayer | None = None
    project: Project | None = None
    board: Board | None = None

    @property
    def facts(self) -> Facts | None:
        if self.board is None:
            return None
        return self.board.facts(self.release, self.project.flow if self.project else self.board.flows[0])

    @property
    def search_path(self) -> Sequence[Path]:
        layers = [*filter(None, [self.layer]), *(self.project.layers if self.project else ())]
        return [layer.root for layer in layers]


@dataclass(frozen=True)
class Hit:
    location: Location
    message: str
    hint: str = ""
    """If it is better than the rule's general fix."""
    severity: Severity | None = None
    """If it is not the rule's."""


Check = Callable[[SubjectT, Context], Iterable[Hit]]


@dataclass(frozen=True)
class Rule(Generic[SubjectT]):
    id: str
    subject: type[SubjectT]
    severity: Severity
    fix: str
    since: str | None
    until: str | None
    check: Check[SubjectT]

    @property
    def explanation(self) -> str:
        return inspect.getdoc(self.check) or ""

    @property
    def summary(self) -> str:
        return self.explanation.partition("\n")[0]

    @property
    def releases(self) -> str:
        if self.since and self.until:
            return f"{self.since} to {self.until}"
        return f"from {self.since}" if self.since else f"up to {self.until}" if self.until else "all"

    def findings(self, subject: Any, context: Context) -> Iterator[Finding]:
        if isinstance(subject, self.subject) and context.release.within(self.since, self.until):
            for hit in self.check(subject, context):
                yield Finding(hit.location, hit.severity or self.severity, self.id, hit.message, hit.hint or self.fix)


def rule(
    id: str,
    subject: type[SubjectT],
    *,
    fix: str,
    severity: Severity = "error",
    since: str | None = None,
    until: str | None = None,
) -> Callable[[Check[SubjectT]], Rule[SubjectT]]:
    """The function's docstring is the explanation, and its first line the summary."""
    return lambda check: Rule(id, subject, severity, fix, since, until, check)
