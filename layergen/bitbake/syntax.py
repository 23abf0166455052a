"""Split metadata into statements, and reject exactly what BitBake's parser rejects.

oelint-parser accepts invalid syntax by design, so layergen has its own parser. It follows ConfHandler.py and
BBHandler.py in BitBake's lib/bb/parse/parse_py/, and a differential test compares the two.
"""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from layergen.diagnostics import Location
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import BOM, read_text, split_lines, without_comment_lines

Kind = Literal["assignment", "function", "directive"]
RECIPE_SUFFIXES = (".bb", ".bbappend")

_NAME = r"[-A-Za-z0-9_+.${}/~]"
_FLAG = r"[-A-Za-z0-9_+.]"
_TARGET = lazy_pattern(
    rf"(?:export\s+)?(?P<name>(?:{_NAME}|:)*?)(?:\[(?P<flag>{_FLAG}(?:{_FLAG}|[@/])*)\])?"
    r"\s*(?P<operator>:=|\?\?=|\?=|\+=|=\+|=\.|\.=|=)\s*(?=['\"])"
)
_FUNCTION = lazy_pattern(
    r"(?P<keywords>(?:(?:python(?=[\s(])|fakeroot(?=\s))\s*)*)(?P<name>[-\w.+${}:]*)\s*\(\s*\)\s*\{"
)
_PYTHON_DEF = lazy_pattern(r"def\s+(?P<name>\w+).*:")
_CONF_DIRECTIVES = {
    "include": r".+",
    "include_all": r".+",
    "require": r".+",
    "export": rf"{_NAME}+",
    "unset": rf"{_NAME}+(?:\[{_FLAG}(?:{_FLAG}|@)+\])?",
    "addfragments": r".+\s+.+\s+.+",
}
_RECIPE_DIRECTIVES = {
    "inherit": r".+",
    "inherit_defer": r".+",
    "EXPORT_FUNCTIONS": r".+",
    "addtask": r"\s*[^#].*",
    "deltask": r"\s*[^#].*",
    "addhandler": r".+",
}
_INCLUDABLE_SUFFIXES = (".inc", ".conf", ".bb", ".bbclass")


@dataclass(frozen=True)
class Statement:
    kind: Kind
    name: str
    """The name of the variable or function, with its overrides, or the keyword of a directive."""
    value: str
    """The text between the quotes, the function's body, or the directive's arguments."""
    line: int
    lines: tuple[str, ...]
    operator: str = ""
    flag: str = ""

    @property
    def is_include(self) -> bool:
        return self.kind == "directive" and self.name in ("include", "require")

    @property
    def is_python(self) -> bool:
        """Judged by the header alone. An :append without `python` may still extend a Python function."""
        return self.kind == "function" and re.match(r"(?:fakeroot\s+)?(?:python[\s(]|def\s)", self.lines[0]) is not None

    @property
    def code(self) -> str:
        """The value without comment lines, and with each continued command on one line."""
        return without_comment_lines(self.value).replace("\\\n", " ")

    def location(self, path: Path, word: str = "") -> Location:
        """Return the start of the statement, or of a word in its value."""
        offset, index = self._word_starts.get(word, (0, 0)) if word else (0, 0)
        return Location(path, self.line + offset, column=index + 1)

    def code_lines(self) -> Iterator[tuple[int, str]]:
        """Yield the number and the text of each line that is not a comment."""
        for number, text in enumerate(self.lines, self.line):
            if not text.lstrip().startswith("#"):
                yield number, text

    @cached_property
    def _word_starts(self) -> dict[str, tuple[int, int]]:
        starts: dict[str, tuple[int, int]] = {}
        for offset, text in enumerate(self.lines):
            for word in re.finditer(r"""[^\s'"]+""", text):
                starts.setdefault(word[0].rstrip("\\"), (offset, word.start()))
        return starts


class Fault(NamedTuple):
    line: int
    message: str
    hint: str


class Parsed(NamedTuple):
    statements: list[Statement]
    faults: list[Fault]


def parse_file(path: Path, *, check_python: bool = True) -> Parsed:
    return parse(read_text(path), conf=path.suffix == ".conf", check_python=check_python)


@lru_cache(maxsize=32)  # A file is parsed for its syntax, as a recipe, and again for the recipe's simulation.
def parse(text: str, *, conf: bool = False, check_python: bool = True) -> Parsed:
    """Parse a recipe, a class or an include or, with `conf`, a .conf file. Parsing continues after an error."""
    lines = [line.rstrip() for line in split_lines(text)]
    parsed = Parsed([], [])
    for item in _Parser(lines, conf, check_python).items():
        if isinstance(item, Fault):
            parsed.faults.append(item)
        else:
            parsed.statements.append(item)
    if invalid_byte := re.search("[\udc80-\udcff]", text):
        line = len(split_lines(text[: invalid_byte.end()]))
        parsed.faults.append(Fault(line, "this line is not UTF-8", "save the file as UTF-8"))
    return parsed


class _Parser:
    def __init__(self, lines: list[str], conf: bool, check_python: bool) -> None:
        self.check_python = check_python
        self.lines = lines
        self.conf = conf
        self.position = 0
        self.start = 0

    def items(self) -> Iterator[Statement | Fault]:
        while self.position < len(self.lines):
            self.start = self.position
            text = self._joined_line()
            if isinstance(text, Fault):
                yield text
            elif text and not text.startswith("#"):
                yield from self._statement(text)

    def _joined_line(self) -> str | Fault:
        """Return the next line, joined with its continuation lines."""
        text = last = self.lines[self.position]
        self.position += 1
        is_comment, fault = text.startswith("#"), None
        while (text if self.conf else last).endswith("\\"):
            if self.position == len(self.lines) and not self.conf:
                return Fault(self.position, "the file ends in a backslash", "remove it")
            last = self.lines[self.position] if self.position < len(self.lines) else ""
            self.position += 1
            if text == "\\" and not (self.conf and last):
                fault = Fault(self.start + 1, "this line contains only a backslash", "remove it")
            elif text.startswith("#") and not last.startswith("#"):
                fault = fault or Fault(
                    self.position - 1,
                    "a comment ends in a backslash, and the next line is not a comment",
                    "remove the backslash, or comment out the whole statement",
                )
            elif last.startswith("#") and not is_comment and not self.conf:
                fault = fault or Fault(
                    self.position, "there is a comment inside a multi-line value", "move it above the statement"
                )
            text = text[:-1] + last
        return fault or text

    def _new_statement(self, kind: Kind, name: str, value: str, operator: str = "", flag: str = "") -> Statement:
        lines = tuple(self.lines[self.start : self.position])
        return Statement(kind, name, value, self.start + 1, lines, operator, flag)

    def _statement(self, text: str) -> Iterator[Statement | Fault]:
        if not self.conf and (function := _FUNCTION.fullmatch(text)):
            yield from self._function(function["name"], python="python" in function["keywords"])
        elif not self.conf and (definition := _PYTHON_DEF.match(text)):
            yield from self._python_def(definition["name"], text)
        elif not self.conf and (directive := self._directive(text, _RECIPE_DIRECTIVES)):
            yield directive
        elif (target := _TARGET.match(text)) and target["name"] and _is_quoted(text[target.end() :]):
            value = text[target.end() + 1 : -1]
            yield self._new_statement("assignment", target["name"], value, target["operator"], target["flag"] or "")
        elif directive := self._directive(text, _CONF_DIRECTIVES | ({"addpylib": r".+\s+.+"} if self.conf else {})):
            yield directive
            if directive.is_include and "${" not in text:
                yield from self._include_faults(directive)
        else:
            yield Fault(self.start + 1, *diagnose(text, self.conf))
            self._skip_remainder(text)

    def _include_faults(self, directive: Statement) -> Iterator[Fault]:
        for name in directive.value.split():
            if not name.endswith(_INCLUDABLE_SUFFIXES):
                yield Fault(directive.line, f"BitBake cannot include {name}", "its name must end in .inc or .conf")

    def _directive(self, text: str, grammar: dict[str, str]) -> Statement | None:
        words = re.match(r"(\w+)\s+(.*)", text)
        if words and words[1] in grammar and re.fullmatch(grammar[words[1]], words[2]):
            return self._new_statement("directive", words[1], words[2])
        return None

    def _function(self, name: str, python: bool) -> Iterator[Statement | Fault]:
        first = self.position
        try:
            self.position = self.lines.index("}", first) + 1
        except ValueError:
            self.position = len(self.lines)
            message = f"the function {name or 'that starts here'} is never closed"
            yield Fault(self.start + 1, message, "end it with a '}' alone in the first column")
            return
        body = self.lines[first : self.position - 1]
        yield self._new_statement("function", name, "\n".join(body))
        if python and self.check_python and any(line.strip() and not line.lstrip().startswith("#") for line in body):
            yield from python_faults(["def function():", *body], first)

    def _python_def(self, name: str, header: str) -> Iterator[Statement | Fault]:
        first = self.position
        while self.position < len(self.lines) and self.lines[self.position][:1].strip() in ("", "#"):
            self.position += 1
        body = self.lines[first : self.position]
        yield self._new_statement("function", name, "\n".join(body))
        if self.check_python:
            yield from python_faults([header, *body], first)

    def _skip_remainder(self, text: str) -> None:
        """Skip the remaining lines of an invalid statement, so that one mistake is reported only once."""
        if text[0].isspace():
            return
        while self.position < len(self.lines) and re.match(r"\s+\S|[{}\"']$", self.lines[self.position]):
            self.position += 1


def _is_quoted(text: str) -> bool:
    # BitBake tolerates quotes inside a value, unless there is exactly one.
    return len(text) > 1 and text[0] == text[-1] and text.count(text[0]) != 3


def python_faults(lines: list[str], first_line: int) -> Iterator[Fault]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse("\n".join(lines) + "\n")
    except SyntaxError as error:
        yield Fault(first_line + (error.lineno or 1) - 1, f"invalid Python: {error.msg}", "correct the code")
    except (ValueError, RecursionError, MemoryError):
        return  # Invalid UTF-8 is reported once for the whole file.


def diagnose(text: str, conf: bool) -> tuple[str, str]:
    """Return the most likely reason why a line cannot be parsed, and its fix."""
    if text.startswith(BOM):
        return "the file starts with a byte-order mark", "save it as UTF-8 without one"
    if quote := re.search("[\u2018-\u201f\u00ab\u00bb\u2033]", text):
        return f"{quote[0]} is a typographic quote", 'type " instead; this often happens when pasting from a web page'
    if odd := re.search("[\u00a0\u200b\u2060\ufeff]", text.partition('"')[0]):
        return f"the line contains the invisible character U+{ord(odd[0]):04X}", "type the line again"
    if text[0].isspace():
        return "the line is indented", "start it in the first column, or end the line above with a backslash"
    if target := _TARGET.match(text):
        value = text[target.end() :]
        if not target["name"]:
            return "the assignment has no variable name", "put the name before the operator"
        if re.search(rf"{value[0]}\s*#", value[1:]):
            return "a comment follows the value", "move the comment to a line of its own"
        if value.count(value[0]) == 1:
            return "the value's quote is never closed", "close it, or end the line with a backslash"
        return "the value's quotes do not pair up", "end the line with the closing quote"
    if re.match(r"[^\s=]+\s*[?:+.]{0,2}=[+.]?(?!=)\s*(?:[^\s'\"]|$)", text):
        return "the value is not quoted", 'write NAME = "value"'
    if re.search(r"\(\s*\)", text):
        if conf:
            return "a .conf file cannot define a function", "move it to a recipe or a class"
        return "the function's header is malformed", "write 'name() {' on a line of its own"
    if conf and text.split()[0] in _RECIPE_DIRECTIVES:
        return f"'{text.split()[0]}' is not allowed in a .conf file", 'for a class, write INHERIT += "name"'
    return "BitBake cannot parse this line", 'write NAME = "value", with an operator such as =, ?= or +='
