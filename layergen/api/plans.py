"""Plan jobs under a lock, and execute the plans."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from layergen import __version__
from layergen.api.reporter import Reporter
from layergen.changes.jobs import Job
from layergen.changes.plan import Change, DestinationPlan
from layergen.changes.private import require_untracked
from layergen.changes.transaction import execute, locked
from layergen.diagnostics import CheckFailed, Finding, counted, log, short


@dataclass
class Plan:
    """The changes that a command makes to a project, to standalone layers, or to both."""

    destinations: list[DestinationPlan]
    findings: list[Finding]
    title: str = ""
    is_executed: bool = False
    commits: list[str] | None = field(default=None)
    """None unless a commit was requested."""

    @property
    def root(self) -> Path:
        return self.destinations[-1].destination.root

    @property
    def changes(self) -> list[Change]:
        return [change for destination in self.destinations for change in destination.changes]

    @property
    def conflicts(self) -> list[Finding]:
        return [conflict for destination in self.destinations for conflict in destination.conflicts]

    @property
    def is_empty(self) -> bool:
        return all(destination.is_empty for destination in self.destinations)

    def diff(self) -> Iterator[str]:
        """Yield a unified diff. It reads the files, so call it before the plan is executed."""
        for destination in self.destinations:
            for change in destination.changes:
                yield from destination.diff(change)

    def require_no_conflicts(self) -> None:
        if conflicts := self.conflicts:
            raise CheckFailed(f"{counted(len(conflicts), 'conflict')}; nothing was written", findings=conflicts)

    def require_empty(self) -> None:
        for destination in self.destinations:
            if not destination.is_empty:
                cause = ""
                if not destination.before.complete:
                    cause = "; an earlier run was interrupted"
                elif destination.before.layergen != __version__:
                    cause = f"; it was written by layergen {destination.before.layergen}, and this is {__version__}"
                root = short(destination.destination.root)
                raise CheckFailed(f"{root} is out of date{cause}", "run the command without --check")


def run_jobs(
    jobs: Sequence[Job],
    reporter: Reporter,
    *,
    write: bool,
    force: bool = False,
    title: str = "",
    before_writing: Callable[[Sequence[DestinationPlan]], None] | None = None,
) -> Plan:
    """Plan the jobs and, with `write`, execute them. Conflicts raise an error only with `write`."""
    directories = []
    for job in jobs:
        directories += job.locks
    with locked(directories, reporter.waiting, to_write=write):
        destinations = [job.plan(force=force) for job in jobs]
        findings: list[Finding] = []
        for job, destination in zip(jobs, destinations, strict=True):
            findings += [*job.findings, *destination.findings]
        plan = Plan(destinations, findings, title)
        log(__name__, "%s: %d changes, %d conflicts", plan.root, len(plan.changes), len(plan.conflicts))
        reporter.findings(findings)
        if write:
            plan.require_no_conflicts()
            if before_writing:
                before_writing(destinations)
            require_untracked(destinations)
            for destination in destinations:
                execute(destination)
            plan.is_executed = True
        reporter.planned(plan)
    return plan
