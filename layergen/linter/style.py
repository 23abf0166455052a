"""Run oelint-adv, and convert its output to findings."""

from __future__ import annotations

import configparser
import os
import shutil
import subprocess
import sysconfig
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from layergen import rules
from layergen.diagnostics import BadInput, Finding, Location, Severity, ToolFailed, short
from layergen.formats.patterns import lazy_pattern

_FORMAT = "{severity}\t{id}\t{line}\t{path}\t{msg}"
_FINDING = lazy_pattern(r"(error|warning|info)\t(\S+)\t(\d+)\t([^\t]+)\t(.*?)(?: \[[^\]]*\])?")
_NEEDS_NETWORK = "oelint.vars.homepageping"
_RULE_SETTINGS = ("suppress", "addrules", "hide", "noinfo", "nowarn", "mode", "extra_layer")
_PATH_SETTINGS = ("rulefile", "customrules", "constantmods")


def style_findings(series_of: Mapping[Path, str]) -> Iterator[Finding]:
    """Yield only warnings and notes, because style does not fail a build."""
    # It may be in layergen's own environment, which need not be on PATH.
    program = shutil.which("oelint-adv", path=sysconfig.get_path("scripts")) or shutil.which("oelint-adv")
    if program is None:
        message = "style was not checked: oelint-adv is not installed"
        yield rules.STYLE_UNCHECKED.at(Location(Path.cwd()), message, "pip install oelint-adv")
        return
    groups: dict[tuple[str, Path | None], list[Path]] = {}
    for path, series in series_of.items():
        groups.setdefault((series, _configuration_for(path)), []).append(path)
    for (series, configuration), files in groups.items():
        with tempfile.NamedTemporaryFile("w") as settings:
            if configuration:
                _rule_settings(configuration).write(settings)
                settings.flush()
            variables = {"OELINT_CONFIG": settings.name} if configuration else {"OELINT_SKIP_CONFIG": "1"}
            yield from _run(program, files, series, variables)


def _configuration_for(file: Path) -> Path | None:
    """Search where oelint-adv does, and also above the file, so that a layer can have its own .oelint.cfg."""
    if os.environ.get("OELINT_SKIP_CONFIG"):
        return None
    directories = [Path.cwd(), *file.absolute().parents, Path.home()]
    candidates = [Path(os.environ.get("OELINT_CONFIG", "")), *(each / ".oelint.cfg" for each in directories)]
    for candidate in candidates:
        if os.path.isfile(candidate):
            return candidate
    return None


def _rule_settings(path: Path) -> configparser.ConfigParser:
    """Keep only the settings that select rules. Others would change the output, or rewrite recipes."""
    given = configparser.ConfigParser()
    try:
        given.read_string(path.read_text(errors="replace"), path.name)
        settings = {key.replace("-", "_"): value for key, value in given.items("oelint")}
    except configparser.Error as error:
        raise BadInput(f"{short(path)} is not valid: {' '.join(error.message.split())}") from None
    kept = configparser.ConfigParser()
    kept.add_section("oelint")
    for key, value in settings.items():
        if key in _PATH_SETTINGS:
            value = "\n".join(_absolute(path, line.strip()) for line in value.splitlines() if line.strip())
        if key in _PATH_SETTINGS + _RULE_SETTINGS:
            kept["oelint"][key] = value.replace("%", "%%")
    return kept


def _absolute(configuration: Path, value: str) -> str:
    """Paths are relative to the file. In `constantmods`, a sign before the path says what to do with it."""
    sign = value[0] if value[0] in "+-" else ""
    return f"{sign}{configuration.absolute().parent / value.removeprefix(sign)}"


def _run(program: str, files: Sequence[Path], series: str, variables: Mapping[str, str]) -> Iterator[Finding]:
    options = ["--quiet", "--exit-zero", "--release", series, "--suppress", _NEEDS_NETWORK, "--messageformat", _FORMAT]
    done = subprocess.run(
        [program, *options, *files],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="surrogateescape",
        env={**os.environ, **variables},
    )
    lines = done.stderr.splitlines()
    if done.returncode:
        raise ToolFailed(f"oelint-adv failed: {''.join(lines[-1:])}", "update it, or lint without --style")
    for found in filter(None, map(_FINDING.fullmatch, lines)):
        level, rule, line, path, message = found.groups()
        severity: Severity = "note" if level == "info" else "warning"
        yield rules.style_rule(rule).at(Location(Path(path), int(line) or None), message, severity=severity)
