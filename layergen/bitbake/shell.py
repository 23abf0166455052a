"""List the commands that a shell function would run. The function is parsed with tree-sitter, and never executed."""

from __future__ import annotations

import contextlib
import posixpath
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from layergen.bitbake.evaluator import UNKNOWN, Part
from layergen.bitbake.values import Values
from layergen.diagnostics import Location
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import to_bytes, to_text

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_BREAK = "\x1f"  # Marks where the shell splits an unquoted expansion into words.
_EXPORTED = lazy_pattern(r"CC|CXX|[A-Z]+FLAGS|AR|STRIP|[a-z_]+dir|prefix")
_BRANCHING = ("if_statement", "elif_clause", "else_clause", "case_statement", "case_item", "list", "negated_command")
_IN_ORDER = ("program", "compound_statement", "do_group", "declaration_command", "variable_assignments")
_MAX_STEPS = 5000
_MAX_NESTING = 60
_MAX_WORD = 1 << 14


class Command(NamedTuple):
    words: tuple[str, ...]
    """A redirection to a file is the command `>`. Code that is not understood is the command UNKNOWN."""
    directory: str
    location: Location
    certain: bool
    """Whether the command always runs, and its failure fails the task."""

    @property
    def program(self) -> str:
        return self.words[0]

    def path(self, word: str) -> str:
        is_absolute = word.startswith(("/", UNKNOWN))
        return re.sub("^//", "/", posixpath.normpath(word if is_absolute else f"{self.directory}/{word}"))


@cache
def shell_parser() -> Parser:
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


class _TooLarge(Exception):
    pass


def commands_of(function: str, values: Values, directory: str, start: Location) -> list[Command]:
    """Return the commands of a function and of the functions that it calls, with loops unrolled."""
    interpreter = _Interpreter(values, directory, start)
    try:
        interpreter.call(function, [])
    except _TooLarge:
        return [Command((UNKNOWN,), UNKNOWN, start, False)]
    return interpreter.commands


def _text(node: Node) -> str:
    return to_text(node.text or b"")


class _Interpreter:
    def __init__(self, values: Values, directory: str, start: Location) -> None:
        self.commands: list[Command] = []
        self._values, self._start = values, start
        self._variables = {"PWD": directory}
        self._certain, self._may_have_exited = True, False
        self._steps = self._nesting = 0

    def call(self, function: str, arguments: list[str]) -> None:
        # Each call has its own positional parameters.
        outer = self._variables
        self._variables = {name: value for name, value in outer.items() if not name.isdigit()}
        if not any(UNKNOWN in argument for argument in arguments):
            self._variables |= {str(number): word for number, word in enumerate(arguments, 1)}
        for part in self._values.parts(function):
            with contextlib.nullcontext() if part.certain else self._conditionally():
                self._body(part)
        self._variables |= {name: value for name, value in outer.items() if name.isdigit()}

    def _body(self, part: Part) -> None:
        outer, self._start = self._start, part.location or self._start
        tree = shell_parser().parse(to_bytes(self._values.expand(part.text, for_shell=True) + "\n"))
        if part.statement is None or part.statement.is_python or tree.root_node.has_error:
            self._emit([UNKNOWN], tree.root_node)
        else:
            self._run(tree.root_node)
        self._start = outer

    @contextlib.contextmanager
    def _conditionally(self) -> Iterator[None]:
        """Run code that may be skipped. A variable that it changes is unknown afterwards."""
        certain, before = self._certain, dict(self._variables)
        self._certain = False
        yield
        self._certain = certain
        for name, value in self._variables.items():
            if before.get(name) != value:
                self._variables[name] = UNKNOWN

    def _run(self, node: Node) -> None:
        self._steps, self._nesting = self._steps + 1, self._nesting + 1
        if self._steps > _MAX_STEPS or self._nesting > _MAX_NESTING:
            raise _TooLarge
        if node.type == "command":
            self._command(node)
        elif node.type == "variable_assignment":
            self._assign(node)
        elif node.type == "for_statement":
            self._loop(node)
        elif node.type.endswith(("redirected_statement", "_redirect")):
            self._redirected(node)
        elif node.type in _IN_ORDER:
            self._run_all(node.named_children)
        elif node.type in ("subshell", "pipeline", "command_substitution"):
            before = dict(self._variables)
            with contextlib.nullcontext() if node.type == "subshell" else self._conditionally():
                self._run_all(node.named_children)
            self._variables = before
        elif node.type in (*_BRANCHING, "while_statement"):
            self._branches(node)
        elif node.type == "function_definition":
            self._emit([UNKNOWN], node)
        self._nesting -= 1

    def _run_all(self, nodes: list[Node]) -> None:
        for node in nodes:
            self._run(node)

    def _branches(self, node: Node) -> None:
        if node.type == "while_statement":
            self._variables = dict.fromkeys(self._variables, UNKNOWN)
        alternatives = [
            each for each in node.named_children if each.type in ("elif_clause", "else_clause", "case_item")
        ]
        with self._conditionally():
            # Skip a condition that is only inline Python: it expands to `true` or `false`.
            self._run_all([each for each in node.named_children if each not in alternatives and _text(each) != UNKNOWN])
        for each in alternatives:
            with self._conditionally():
                self._run(each)

    def _assign(self, node: Node) -> None:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if name:
            text = self._word(value).replace(_BREAK, " ") if value else ""
            is_addition = "+=" in _text(node).partition('"')[0]
            self._variables[_text(name)] = UNKNOWN if is_addition else text

    def _loop(self, node: Node) -> None:
        name, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        if not name or not body:
            return
        for word in self._words(node.children_by_field_name("value")) or [UNKNOWN]:
            value = re.sub(r"[*?\[].*", UNKNOWN, word)  # A glob may match anything.
            self._variables[_text(name)] = value
            with self._conditionally() if UNKNOWN in value else contextlib.nullcontext():
                self._run(body)

    def _redirected(self, node: Node) -> None:
        if node.type != "file_redirect":
            self._run_all(node.named_children)
        elif any(child.type in (">", ">>", ">|", "&>") for child in node.children):
            target, *more = self._words(node.children_by_field_name("destination")) or [UNKNOWN]
            # The grammar parses any arguments that follow a redirection as part of it.
            self._emit([UNKNOWN] if more else [">", target], node)

    def _command(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        words = self._words([*(name.named_children if name else ()), *node.children_by_field_name("argument")])
        self._run_all([child for child in node.named_children if child.type.endswith("_redirect")])
        if not words:
            return
        if words[0] in ("cd", "pushd", "popd"):
            here = self._command_at(words, node)
            has_plain_argument = len(words) == 2 and not words[1].startswith("-")
            self._variables["PWD"] = here.path(words[1]) if has_plain_argument else UNKNOWN
        elif words[0] in ("return", "exit", "continue", "break") or words[:2] == ["set", "+e"]:
            self._may_have_exited = True
        elif words[0] in ("read", "shift", "unset"):
            self._variables = {key: value for key, value in self._variables.items() if key == "PWD"}
        elif self._values.has(words[0]):
            self.call(words[0], words[1:])
        else:
            self._emit(words, node)

    def _command_at(self, words: list[str], node: Node) -> Command:
        place = Location(self._start.path, (self._start.line or 0) + 1 + node.start_point[0])
        return Command(tuple(words), self._variables["PWD"], place, self._certain and not self._may_have_exited)

    def _emit(self, words: list[str], node: Node) -> None:
        self.commands.append(self._command_at(words, node))

    def _words(self, nodes: list[Node]) -> list[str]:
        return [word for node in nodes for word in self._word(node).split(_BREAK) if word]

    def _word(self, node: Node, *, quoted: bool = False) -> str:
        text = _text(node)
        if node.type in ("word", "number", "string_content"):
            return UNKNOWN if text in ("{", "}") else re.sub(r"\\(.)", r"\1", text.replace("\\\n", ""))
        if node.type == "raw_string":
            return text[1:-1]
        if node.type in ("string", "concatenation"):
            is_string = node.type == "string"
            joined = "".join(self._word(child, quoted=quoted or is_string) for child in node.named_children)
            return joined if len(joined) < _MAX_WORD else UNKNOWN
        if plain := re.fullmatch(r"\s*\$(\w+)|\s*\$\{(\w+)\}", text):
            name = plain[1] or plain[2]
            inherited = self._values.expand(f"${{{name}}}") if _EXPORTED.fullmatch(name) else UNKNOWN
            value = self._variables.get(name, inherited)
            return value if quoted else re.sub(r"\s+", _BREAK, value)
        if node.type == "command_substitution":
            self._run(node)
        return UNKNOWN
