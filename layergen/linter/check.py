"""A lint check: a function that looks at one kind of subject, and reports the findings of one rule."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, Generic, TypeVar

from layergen.diagnostics import Finding, Rule, closest
from layergen.flows import FlowName
from layergen.linter.context import Context

SubjectT = TypeVar("SubjectT")
CheckFunction = Callable[[SubjectT, Context], Iterable[Finding]]


class LintCheck(Generic[SubjectT]):
    def __init__(
        self, rule: Rule, subject_type: Any, function: CheckFunction[SubjectT], flows: tuple[FlowName, ...]
    ) -> None:
        self.rule = rule
        self.subject_type = subject_type
        self.function = function
        self.flows = flows
        """If any are given, the check runs only where the flow is known to be one of them."""

    def findings(self, subject: Any, context: Context) -> Iterator[Finding]:
        """A finding without a hint of its own gets the rule's fix."""
        if isinstance(subject, self.subject_type) and self._applies_to(context):
            for finding in self.function(subject, context):
                yield finding if finding.hint else replace(finding, hint=self.rule.fix)

    def _applies_to(self, context: Context) -> bool:
        if self.flows and (context.flow is None or context.flow.name not in self.flows):
            return False
        return context.release.within(self.rule.since, self.rule.until)


def lint_check(
    rule: Rule, subject_type: Callable[..., SubjectT], *, flows: tuple[FlowName, ...] = ()
) -> Callable[[CheckFunction[SubjectT]], LintCheck[SubjectT]]:
    """Make a function the check of a rule. Its module must be listed in linter/rules/__init__.py."""
    return lambda function: LintCheck(rule, subject_type, function, flows)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return a hint with the nearest choice, or nothing if none is near."""
    near = closest(word, choices)
    return f"did you mean {near[0]}?" if near else ""
