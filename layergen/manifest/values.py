"""The value types that the manifest's sections share, with their validators."""

from __future__ import annotations

import enum
import itertools
import math
import os
import posixpath
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, GetPydanticSchema, PlainValidator, ValidationInfo
from pydantic_core import core_schema

from layergen.catalog.boards import Board
from layergen.catalog.releases import catalog_of
from layergen.diagnostics import closest, suggest
from layergen.formats.document import AfterComma, IncludedText
from layergen.formats.rootfs import is_volatile
from layergen.formats.section import invalid
from layergen.manifest.arguments import split_arguments

MAX_NAME = 100
# The spellings of systemd.time(7), "Parsing time spans".
_SECONDS_PER_UNIT = {
    **dict.fromkeys(("", "s", "sec", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hour", "hours"), 3600),
}
_SPAN_PART = r"([0-9]{1,6})(?![0-9]) ?([a-z]*) ?"


class Merge(enum.Enum):
    """How a value merges with the one that it overrides. By default, lists extend and other values replace."""

    ITEMS = enum.auto()
    ARGUMENTS = enum.auto()
    """A list that may be written as one command line."""
    WHOLE = enum.auto()
    """A list that only makes sense as a whole, and so replaces the other."""
    SCALAR = enum.auto()
    """A list that merges like a single value: it replaces the other, and an empty value clears it."""


def slug(text: str) -> str:
    """Return the closest valid name."""
    unaccented = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.sub(r"[^a-z0-9.+]+|\.{2,}", "-", unaccented.lower()).strip("-.+")[:MAX_NAME] or "unnamed"


def valid_name(text: str) -> str:
    if len(text) > MAX_NAME:
        raise invalid(f"a name may have at most {MAX_NAME} characters")
    if not re.fullmatch(r"[a-z0-9][a-z0-9.+-]*", text) or ".." in text:
        reason = "a name may contain only lowercase letters, digits and - . +"
        if re.fullmatch(r"[-\w.+]+", text) and "_" in text:
            # BitBake splits a recipe's file name at "_" into PN and PV (bb.parse.vars_from_file).
            reason = f"BitBake and PetaLinux would truncate it to '{text.partition('_')[0]}'"
        raise invalid(f"{text!r} is not a valid name: {reason}", f"write '{slug(text)}'")
    return text


def matching(pattern: str, what: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise invalid(f"{text!r} is not {what}")
        return text

    return AfterValidator(check)


def _bundle(text: str, info: ValidationInfo) -> str:
    if text.lower() not in (bundles := catalog_of(info).bundles):
        raise invalid(f"unknown bundle '{text}'", suggest(text, bundles))
    return text.lower()


def _without_operation(name: str) -> str:
    if operation := re.search(r"[:_](append|prepend|remove)(?=$|[:_])", name):
        key = "raw" if operation[1] == "prepend" else operation[1]
        raise invalid(f"the name contains the operation '{operation[1]}'", f"put it under conf.{key}")
    return name


def _package(text: str) -> str:
    if not re.fullmatch(r"(?!CONFIG_)[A-Za-z0-9][-\w.+@]*", text, re.ASCII):
        bare = text.removeprefix("CONFIG_").removesuffix("=y").lstrip("-")
        raise invalid(f"{text!r} is not a package name", f"write '{bare}'" if bare and bare != text else "")
    return text


def _folded(given: Any) -> Any:
    return given.lower() if isinstance(given, str) else given


def _words(given: Any) -> Any:
    text = _joined(given)
    return re.findall(r"[^\s,]+", text) if isinstance(text, str) else given


def _uncut(given: Any) -> Any:
    """Reject a list item that YAML split at a comma. This is for lists whose items may contain commas."""
    for before, item in itertools.pairwise(given if isinstance(given, list) else ()):
        if isinstance(item, AfterComma):
            raise invalid(
                f"YAML splits '{before},{item}' at the comma",
                "put it in quotes; for two items, add a space after the comma",
            )
    return given


def _value(given: Any) -> Any:
    return _joined(_uncut(given))


def _joined(given: Any) -> Any:
    if isinstance(given, list) and all(isinstance(item, str) for item in given):
        return " ".join(given)
    return "" if given is None else given


def _board(given: Any, info: ValidationInfo) -> Board:
    if not isinstance(given, str):
        raise invalid("a board must be a single name, or the path of a board file")
    return catalog_of(info).board(given, _directory(given, info))


def _directory(given: str, info: ValidationInfo) -> Path:
    assert info.context is not None
    return given.directory if isinstance(given, IncludedText) else Path(info.context["directory"])


def existing_path(given: Any, info: ValidationInfo, kind: str = "file") -> Path:
    """Resolve a path relative to the manifest, and check that it exists."""
    if not isinstance(given, str) or "\0" in given:
        raise invalid(f"must be the path of a single {kind}")
    path = Path(os.path.abspath(_directory(given, info) / os.path.expanduser(given)))
    tests: dict[str, Callable[[Path], bool]] = {"file": os.path.isfile, "directory": os.path.isdir}
    if tests.get(kind, os.path.exists)(path):
        return path
    if os.path.exists(path):
        raise invalid(f"'{given}' is not a {kind}")
    if os.path.islink(path):
        raise invalid(f"'{given}' is a symlink to '{os.readlink(path)}', which does not exist")
    hint = "paths are relative to the manifest"
    if "\\" in given:
        hint = "write paths with '/', not with a backslash"
    elif os.path.isdir(path.parent) and (near := closest(path.name, os.listdir(path.parent))):
        hint = f"did you mean '{Path(given).with_name(near[0])}'?"
    raise invalid(f"'{given}' does not exist", hint)


def file_of(*suffixes: str) -> PlainValidator:
    def check(given: Any, info: ValidationInfo) -> Path:
        path = existing_path(given, info)
        if suffixes and path.suffix.lower() not in suffixes:
            raise invalid(f"'{given}' must be a {' or '.join(suffixes)} file")
        return path

    return PlainValidator(check, json_schema_input_type=str)


def _build_path(text: Any, info: ValidationInfo) -> str:
    """Return a directory as BitBake will see it. BitBake expands `${...}` and the home directory."""
    if not isinstance(text, str):
        raise invalid("must be the path of a single directory")
    path = re.sub(r"^~(?=/|$)", "${HOME}", text)
    path = path if path.startswith(("/", "${")) else os.path.abspath(_directory(text, info) / path)
    if re.search(r"\s", path) and "${@" not in path:
        raise invalid(f"BitBake cannot use the path '{path}', which contains a space")
    return path


def _mirror_url(text: Any, info: ValidationInfo) -> str:
    if not isinstance(text, str) or re.search(r"\s", text):
        raise invalid(f"{text!r} is not a single URL", "give only the mirror's URL; layergen adds the pattern")
    return (text if "://" in text else f"file://{_build_path(text, info)}").rstrip("/").removesuffix("/PATH")


def _arguments(given: Any) -> Any:
    return split_arguments(given) if isinstance(given, str) else _uncut(given)


def shorthand(key: str, section: type) -> BeforeValidator:
    """Accept a plain value as shorthand for a map with this one key."""
    return BeforeValidator(
        lambda given: {key: given} if isinstance(given, str) else given, json_schema_input_type=str | section
    )


def _one_line(text: str) -> str:
    if "\n" in text or "\r" in text:
        raise invalid(f"{text!r} must be one line")
    return text


def _mebibytes(given: Any) -> int:
    size = re.fullmatch(r"(\d{1,7}(?:\.\d+)?) *(?:([MG])(?:i?B)?)?", str(given).strip(), re.IGNORECASE | re.ASCII)
    if size and not size[2]:
        raise invalid(f"the size {size[1]} has no unit", f"write {size[1]}M or {size[1]}G")
    if not size or (mebibytes := float(size[1]) * (1024 if size[2].upper() == "G" else 1)) < 1:
        raise invalid(f"{given!r} is not a size", "write it like 512M or 4G")
    return math.ceil(mebibytes)


def _seconds(given: Any) -> int:
    parts = re.findall(_SPAN_PART, str(given))
    if not parts or re.sub(_SPAN_PART, "", str(given)) or any(unit not in _SECONDS_PER_UNIT for _, unit in parts):
        raise invalid(f"{given!r} is not a time in whole seconds, minutes or hours", "write it like 30s or 5min")
    seconds = sum(int(number) * _SECONDS_PER_UNIT[unit] for number, unit in parts)
    if not seconds:
        raise invalid(f"{given!r} is not a time of one second or more", "write it like 30s, or remove the key")
    return seconds


Folded = BeforeValidator(_folded)
Words = BeforeValidator(_words, json_schema_input_type=str | list[str])
"""A list, or words on one line."""

Name = Annotated[str, AfterValidator(valid_name)]
Identifier = Annotated[str, matching(r"\w[-\w.+]*", "a name of letters, digits and - _ . +")]
Packages = Annotated[tuple[Annotated[str, AfterValidator(_package)], ...], Words]
AccountName = Annotated[str, matching(r"[a-z_][-a-z0-9_]{0,31}", "a name of lowercase letters, digits and - _")]
_DNS_LABEL = r"[A-Za-z0-9](?:[-A-Za-z0-9]{0,61}[A-Za-z0-9])?"
# Linux limits a host name to 64 characters (HOST_NAME_MAX). An IPv4 address matches too.
HostName = Annotated[
    str, matching(rf"(?!.{{65}}){_DNS_LABEL}(?:\.{_DNS_LABEL})*", "a host name of letters, digits and -")
]
Identifiers = Annotated[tuple[Identifier, ...], Words]
Bundles = Annotated[tuple[Annotated[str, AfterValidator(_bundle)], ...], Words]
# A PlainValidator would make pydantic build the whole schema of Board at every start.
_BOARD = core_schema.with_info_plain_validator_function(_board, json_schema_input_schema=core_schema.str_schema())
BoardName = Annotated[Board, GetPydanticSchema(lambda *_: _BOARD.copy())]

_VARIABLE = r"(?:[-\w.+/~]|\$\{\w+\})+(?::(?:[-\w.+/~]|\$\{\w+\})+)*"
Variable = Annotated[str, matching(_VARIABLE, "a BitBake variable"), AfterValidator(_without_operation)]
FlaggedVariable = Annotated[
    str, matching(rf"{_VARIABLE}(?:\[[-\w.+]+\])?", "a BitBake variable"), AfterValidator(_without_operation)
]
Value = Annotated[str, BeforeValidator(_value, json_schema_input_type=str | bool | list[str] | None)]

InputFile = Annotated[Path, file_of()]
Directory = Annotated[
    Path, PlainValidator(lambda given, info: existing_path(given, info, "directory"), json_schema_input_type=str)
]
Mebibytes = Annotated[int, PlainValidator(_mebibytes, json_schema_input_type=str)]
Seconds = Annotated[int, PlainValidator(_seconds, json_schema_input_type=str | int)]
BuildPath = Annotated[str, PlainValidator(_build_path, json_schema_input_type=str)]
MirrorUrl = Annotated[str, PlainValidator(_mirror_url, json_schema_input_type=str)]
OneLine = Annotated[str, AfterValidator(_one_line)]
Arguments = Annotated[
    tuple[OneLine, ...], BeforeValidator(_arguments, json_schema_input_type=str | list[str]), Merge.ARGUMENTS
]


def _target_path(text: str) -> str:
    if not text.startswith("/") or ".." in text.split("/"):
        raise invalid(f"{text!r} is not an absolute path on the target", "start it with /, and do not use '..'")
    path = posixpath.normpath("/" + text.lstrip("/"))
    if is_volatile(path):
        raise invalid(f"{path} is on a volatile file system, so nothing can be installed there")
    return path.rstrip("/") + ("/" if text.endswith("/") else "")


def _plain_path(text: str) -> str:
    path = text.rstrip("/")
    if text != "/" and not re.fullmatch(r"(?:/(?!\.\.?(?:/|$))[-\w.+@]+)+", path, re.ASCII):
        raise invalid(f"{text!r} is not an absolute path of letters, digits and - _ . + @", "write it like /data/logs")
    return path or "/"


def _mode(text: str) -> str:
    if not (digits := re.fullmatch(r"(?:0o?)?([0-7]{3,4})", text)):
        raise invalid(f"{text!r} is not an octal mode", "write it like 0755")
    return digits[1].zfill(4)


TargetPath = Annotated[OneLine, AfterValidator(_target_path)]
PlainPath = Annotated[str, AfterValidator(_plain_path)]
"""A directory on the target that needs no quotes in a unit, a script or a recipe."""


Mode = Annotated[str, AfterValidator(_mode)]


FileOrDirectory = Annotated[
    Path,
    PlainValidator(lambda given, info: existing_path(given, info, "file or directory"), json_schema_input_type=str),
]


Environment = dict[Annotated[str, matching(r"[A-Za-z_]\w*", "a variable name")], OneLine]

KconfigSymbol = Annotated[
    str, matching(r"\w[-\w.+]*", "a Kconfig symbol"), AfterValidator(lambda name: name.removeprefix("CONFIG_"))
]
KconfigValues = dict[KconfigSymbol, Annotated[Value, AfterValidator(lambda text: " ".join(text.splitlines()))]]
