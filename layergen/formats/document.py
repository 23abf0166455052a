"""Read YAML with line numbers, and validate it against pydantic models.

Every scalar stays the text that the user typed, so `2022.10`, `0755` and `no` are not converted. The field that
receives a value decides what it means.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from layergen import rules
from layergen.diagnostics import BadInput, Finding, Location, count_of, counted, short, suggest
from layergen.formats.masking import masked
from layergen.formats.section import NotAMap, UnknownKey
from layergen.formats.yaml_syntax import MAX_BYTES, Loader, bare_words, check_limits, cut_items, is_plain, unreadable

_NULLS = ("", "~", "null", "Null", "NULL")
_STANDARD_TAG = re.compile(r"!|tag:yaml\.org,2002:(?:str|int|float|bool|null|seq|map|timestamp)")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")
_PASTING_HINTS = {
    "\t": "indent with spaces, not tabs",
    "\N{NO-BREAK SPACE}": "this line or the one above has a no-break space, probably from a web page; retype it",
    "```": "remove the Markdown fence",
}
# YAML reserves these at the start of an unquoted value. A `*` before a name is a real alias.
_RESERVED_START = re.compile(r"""^[^'"#]*?(?:[-:,] |\[) *(\*(?!\w)|[@%`])""")
_EXPECTED = {
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "dict_type": "a map of 'key: value' lines",
    "model_type": "a map of 'key: value' lines",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "string_type": "a single value",
    "tuple_type": "a list",
}

Key = str | int
Value: TypeAlias = "str | list[Node] | dict[str, Node] | None"
ModelT = TypeVar("ModelT", bound=BaseModel)


class IncludedText(str):
    """A value from an included file. If it is a path, it is relative to that file."""

    directory: Path


class AfterComma(str):
    """An item of a `[...]` list that is probably the rest of the previous one, as in `[console=ttyS0,115200]`."""


class _IncludedAfterComma(IncludedText, AfterComma):
    pass


@dataclass(frozen=True)
class Node:
    value: Value
    line: int
    file: Path | None = None
    """The included file that has this node. None for the document's own file."""
    column: int | None = None

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value if node.value is not None]
        if self.file and self.value is not None:
            kind = _IncludedAfterComma if isinstance(self.value, AfterComma) else IncludedText
            text = kind(self.value)
            text.directory = self.file.parent
            return text
        return self.value

    def child(self, key: Key) -> Node | None:
        """Return a map's entry, or the list item that has this index or contains this word."""
        if isinstance(self.value, dict):
            return self.value.get(str(key))
        if not isinstance(self.value, list):
            return None
        return self._items.get(key)

    @cached_property
    def _items(self) -> dict[Key, Node]:
        assert isinstance(self.value, list)
        items = [node for node in self.value if node.value is not None]
        found: dict[Key, Node] = dict(enumerate(items))
        for node in reversed(items):
            if isinstance(node.value, str):
                found |= dict.fromkeys([node.value, *node.value.split()], node)
        return found


@dataclass(frozen=True, eq=False, repr=False)
class Document:
    path: Path
    root: Node
    faults: tuple[Finding, ...] = ()
    private: Mapping[Path, str] = field(default_factory=dict)
    """The document's private files, each with the reason."""
    secrets: frozenset[str] = frozenset()
    """The values of those files, which no message may repeat."""

    def at(self, *keys: Key) -> Location:
        """Return the location of a value or, if it is absent, of its closest parent."""
        node = self.node_at(*keys)
        return Location(node.file or self.path, node.line, keys, column=node.column)

    def node_at(self, *keys: Key) -> Node:
        node = self.root
        for key in keys:
            if (child := node.child(key)) is None:
                break
            node = child
        return node

    def validate(self, model: type[ModelT], merged: Any = None, **context: Any) -> ModelT:
        """Return the validated document, or raise with all its errors. `merged` also has inherited values."""
        findings = list(self.faults)
        try:
            result = model.model_validate(
                merged or self.root.plain(), context={"directory": self.path.parent, **context}
            )
        except ValidationError as error:
            findings += map(self._finding, error.errors())
        if findings:
            raise self.rejected(findings)
        return result

    def rejected(self, findings: list[Finding]) -> BadInput:
        def order(finding: Finding) -> tuple[bool, Path, int]:
            return finding.location.path != self.path, finding.location.path, finding.location.line or 0

        findings = sorted(dict.fromkeys(masked(findings, self.secrets)), key=order)
        return BadInput(f"{short(self.path)} has {counted(count_of('error', findings), 'error')}", findings=findings)

    def _finding(self, error: ErrorDetails) -> Finding:
        keys = [key for key in error["loc"] if key != "[key]"]
        names = [key for key in keys if isinstance(key, str)]
        subject, parent = ".".join(names) or "the file", ".".join(names[:-1])
        inside = f" in {parent}" if parent else ""
        given, context, hint = error["input"], error.get("ctx", {}), ""
        if isinstance(given, NotAMap):
            hint = f"its keys are: {', '.join(given.section.key_names())}"
            given = given.given
        if isinstance(given, UnknownKey):
            message, hint = f"unknown key '{names[-1]}'{inside}", given.hint(names[-1])
        elif error["type"] == "missing":
            message = f"the key '{names[-1]}' is missing{inside}"
            hint = "write 'version: 1'" if names == ["version"] else ""
        elif error["type"] == "literal_error":
            message = f"{subject}: {given!r} is not a valid value"
            hint = suggest(str(given), re.findall(r"'([^']*)'", context["expected"]))
        elif error["type"] in _EXPECTED:
            found = _described(given)
            message = f"{subject} must be {_EXPECTED[error['type']]}, not {found}"
            if error["type"] == "string_type":
                hint = "put text that contains ': ', '[' or '{' in quotes"
        else:
            message, hint = f"{subject}: {error['msg']}", context.get("hint", "")
        if keys and isinstance(keys[-1], int) and isinstance(given, str):
            keys[-1] = given  # One item of the list may have become several.
        is_about_key = isinstance(given, UnknownKey) or error["type"] == "missing"
        rule = rules.MANIFEST_KEY if is_about_key else rules.MANIFEST_VALUE
        return rule.at(self.at(*keys), message, hint)


def _described(value: object) -> str:
    if isinstance(value, dict):
        return "a map"
    return "a list" if isinstance(value, list) else repr(value)


def read_document(path: Path, *, is_included: bool = False, is_built_in: bool = False) -> Document:
    with path.open("rb") as stream:
        data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise BadInput(f"{short(path)} is larger than the limit of 1 MiB")
    try:
        if not is_built_in:  # The check costs a second pass over the file.
            check_limits(path, yaml.parse(data, Loader))
        composed = yaml.compose(data, Loader)
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise unreadable(path, line, f"this is not UTF-8 text ({error.reason})", "save it as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line, column = (mark.line + 1, mark.column + 1) if mark else (1, None)
        began = f", {error.context} on line {error.context_mark.line + 1}" if error.context_mark else ""
        raise unreadable(
            path, line, f"invalid YAML: {error.problem}{began}", _syntax_hint(data, line), column
        ) from None
    converter = _Converter(path, path if is_included else None, set() if is_built_in else bare_words(data))
    root = Node(None, 1) if composed is None else converter.convert(composed)
    return Document(path, root, tuple(converter.faults))


def _syntax_hint(data: bytes, line: int) -> str:
    nearby = [text.decode(errors="replace") for text in data.splitlines()[max(line - 2, 0) : line]]
    for mark, hint in _PASTING_HINTS.items():
        if mark in "".join(nearby):
            return hint
    if nearby and (start := _RESERVED_START.search(nearby[-1])):
        return f"put a value that starts with '{start[1]}' in quotes"
    return "check the indentation; quote text that contains ': ' or ends with ':'"


class _Converter:
    """Converts PyYAML's nodes to `Node`s, and collects the syntax errors."""

    def __init__(self, path: Path, included_file: Path | None, bare_words: set[int]) -> None:
        self.path = path
        self.included_file = included_file
        self.bare_words = bare_words
        self.faults: list[Finding] = []

    def convert(self, source: yaml.Node) -> Node:
        return self._node(self._value(source), source)

    def _node(self, value: Value, place: yaml.Node) -> Node:
        return Node(value, place.start_mark.line + 1, self.included_file, place.start_mark.column + 1)

    def _value(self, source: yaml.Node) -> Value:
        if not _STANDARD_TAG.fullmatch(source.tag):
            is_include = "include" in source.tag
            hint = "name the file under the top-level key 'include'" if is_include else "put the value in quotes"
            self._fault(source, "a value that starts with '!' is a YAML tag, which layergen does not support", hint)
        if isinstance(source, yaml.SequenceNode):
            return self._items(source)
        if isinstance(source, yaml.MappingNode):
            return self._entries(source)
        if _CONTROL_CHARACTER.search(source.value):
            self._fault(
                source, f"{source.value!r} contains a control character", "use single quotes around backslashes"
            )
        return None if source.value in _NULLS and is_plain(source) else str(source.value)

    def _items(self, source: yaml.SequenceNode) -> list[Node]:
        """In a list, `null` and `~` are ordinary words. Only an empty item has no value."""
        items, cut = [], cut_items(source)
        for item in source.value:
            value = self._value(item)
            if is_plain(item) and item.value:
                value = AfterComma(item.value) if item in cut else item.value
            items.append(self._node(value, item))
        return items

    def _entries(self, source: yaml.MappingNode) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, value in source.value:
            node = self._node(self._value(value), place=key)
            if not isinstance(key, yaml.ScalarNode):
                self._fault(key, "a key must be plain text", "put text that starts with '{' or '[' in quotes")
            elif key.start_mark.index in self.bare_words:
                message = f"YAML reads '{key.value}' as a key without a value: inside {{...}}, a comma ends a value"
                self._fault(key, message, "put a value that contains a comma in quotes; write ': ' after a key")
            elif key.value == "<<":
                for base in node.value if isinstance(node.value, list) else [node]:
                    if isinstance(base.value, dict):
                        merged = base.value | merged
                    else:
                        self._fault(key, "'<<' can only merge maps")
            elif key.value in entries:
                hint = f"merge it with the one on line {entries[key.value].line}"
                self._fault(key, f"the key '{key.value}' is given twice", hint)
            else:
                entries[key.value] = node
        return merged | entries

    def _fault(self, source: yaml.Node, message: str, hint: str = "") -> None:
        place = Location(self.path, source.start_mark.line + 1, column=source.start_mark.column + 1)
        self.faults.append(rules.MANIFEST_SYNTAX.at(place, message, hint))
