"""Find values under `conf` that BitBake would reject, or read differently from how they were meant."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

from layergen import rules
from layergen.bitbake.variables import REFERENCE, split_words
from layergen.diagnostics import Finding, Location
from layergen.features.conf.render import builtin_fragment_value, requested_lines, without_commas
from layergen.formats.patterns import lazy_pattern
from layergen.layer.layer import ConfLine, Layer
from layergen.manifest.target import Target

_QUOTED_TEXT = lazy_pattern(r"'[^']*'" r'|"[^"]*"')
_PYTHON_REFERENCE = lazy_pattern(
    r"""(?:\bd\.getVar|\bbb\.utils\.(?:contains|contains_any|filter))\(\s*['"]([-\w+./~]+)['"]"""
)


def validate(target: Target, layer: Layer) -> Iterator[Finding]:
    yield from _check_commas(target)
    yield from _check_bblayers(target)
    yield from _check_recursion(layer.conf_lines)
    yield from _check_builtin_fragments(target)


def _check_commas(target: Target) -> Iterator[Finding]:
    """A comma at the end of a word was meant as a separator. One inside a word or inside quotes was not."""
    conf = target.manifest.conf
    for key, values in (("append", conf.append), ("remove", conf.remove)):
        for variable, value in values.items():
            words = split_words(_QUOTED_TEXT.sub("''", without_commas(variable, value)))
            if with_comma := [word for word in words if word.endswith(",")]:
                message = f"BitBake splits {variable} at spaces, so the comma would be part of '{with_comma[0]}'"
                hint = "remove the comma; if it belongs to the value, write the line under conf.raw"
                yield rules.MANIFEST_VALUE.at(target.at("conf", key, variable), message, hint)


def _check_bblayers(target: Target) -> Iterator[Finding]:
    for key in ("set", "default", "append", "remove"):
        if "BBLAYERS" in getattr(target.manifest.conf, key):
            message = "BBLAYERS has no effect here, because BitBake reads the layers before this configuration"
            hint = "list additional layers under the key 'layers'"
            yield rules.MANIFEST_VALUE.at(target.at("conf", key, "BBLAYERS"), message, hint)


def _check_recursion(lines: Iterable[ConfLine]) -> Iterator[Finding]:
    """BitBake expands a value when it is used, so `${X}` in X never means the earlier value."""
    references: dict[str, dict[str, Location]] = {}
    for line in lines:
        setting = line.assignment
        if setting is None or setting.operator == ":=":
            continue
        variable = setting.parts.base
        names = REFERENCE.findall(setting.value) + _PYTHON_REFERENCE.findall(setting.value)
        is_unconditional = not setting.parts.operation and set(setting.parts.overrides) <= {"forcevariable"}
        if variable in names and setting.parts.operation != "remove":
            message = f"{variable} refers to itself, which stops BitBake with a recursion error"
            hint = f"to add to {variable}, put only the new words under conf.append"
            yield rules.MANIFEST_VALUE.at(line.origin, message, hint)
        elif is_unconditional:
            references[variable] = dict.fromkeys(names, line.origin)
    try:
        TopologicalSorter(references).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]  # graphlib lists each variable before the one that refers to it.
        message = f"these variables refer to each other, which stops BitBake: {' -> '.join(cycle)}"
        yield rules.MANIFEST_VALUE.at(references[cycle[0]][cycle[1]], message)


def _check_builtin_fragments(target: Target) -> Iterator[Finding]:
    """`render` leaves out a line that a fragment replaces. That is harmless only for a default, or the same value."""
    for _, line in requested_lines(target):
        setting, enabled = line.assignment, builtin_fragment_value(line, target)
        if setting and enabled and enabled != setting.value and setting.operator != "?=":
            kind = setting.name.lower()
            message = (
                f"the build enables the fragment {kind}/{enabled}, so BitBake does not allow setting {setting.name}"
            )
            hint = f"run: bitbake-config-build enable-fragment {kind}/{setting.value}"
            yield rules.MANIFEST_VALUE.at(line.origin, message, hint)
