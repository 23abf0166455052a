"""Findings for other programs to read."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from layergen import __version__
from layergen.diagnostics import Finding, short
from layergen.linter.rules import RULES
from layergen.notices import NOTICES


def as_json(findings: Sequence[Finding]) -> dict[str, Any]:
    return {
        "findings": [
            {
                "path": short(finding.location.path),
                "line": finding.location.line,
                "severity": finding.severity,
                "rule": finding.rule,
                "message": finding.message,
                "hint": finding.hint,
            }
            for finding in findings
        ]
    }


def as_sarif(findings: Sequence[Finding]) -> dict[str, Any]:
    rules = [_sarif_rule(id) for id in dict.fromkeys(finding.rule for finding in findings)]
    driver = {"name": "layergen", "version": __version__, "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": [_sarif_result(finding) for finding in findings]}],
    }


def _sarif_text(text: str) -> dict[str, str]:
    """A single brace would start a placeholder."""
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _sarif_rule(id: str) -> dict[str, Any]:
    if id not in RULES:
        return {"id": id, "shortDescription": _sarif_text(NOTICES.get(id, "A style rule of oelint-adv."))}
    rule = RULES[id]
    texts = {"shortDescription": rule.summary, "fullDescription": rule.explanation, "help": rule.fix}
    return {"id": id, **{key: _sarif_text(text) for key, text in texts.items()}}


def _sarif_result(finding: Finding) -> dict[str, Any]:
    path, line = Path(short(finding.location.path)), finding.location.line
    uri = path.as_uri() if path.is_absolute() else quote(bytes(path))
    place = {"artifactLocation": {"uri": uri}, **({"region": {"startLine": line}} if line else {})}
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _sarif_text(finding.message + (f" (fix: {finding.hint})" if finding.hint else "")),
        "locations": [{"physicalLocation": place}],
    }


FORMATS = {"json": as_json, "sarif": as_sarif}
