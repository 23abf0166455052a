"""Keep the built-in catalog in its parsed and validated form between runs. That saves a tenth of a short command."""

from __future__ import annotations

import hashlib
import os
import pickle
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

import jinja2
import pydantic

from layergen import __version__

ValueT = TypeVar("ValueT")
_UNUSABLE = (OSError, RuntimeError)  # Jinja raises the second for a directory that belongs to another user.


def _state_of(directories: Iterable[Path]) -> bytes:
    state = [__version__, pydantic.VERSION, sys.version]
    for directory in directories:
        for entry in os.scandir(directory):
            if entry.is_file():
                status = entry.stat()
                state.append(f"{entry.name} {status.st_mtime_ns} {status.st_size}")
    return repr(sorted(state)).encode()


_CATALOG = Path(__file__).parent
_INSTALLATION = hashlib.sha256(bytes(_CATALOG)).hexdigest()[:12]
# The catalog's files and schemas, and the code that reads them. They may change after this process has imported them.
_STATE = _state_of((_CATALOG, _CATALOG / "boards", _CATALOG.with_name("formats")))


def cached_on_disk(name: str, compute: Callable[[], ValueT]) -> ValueT:
    """Return the result of `compute`, which may depend only on the built-in catalog."""
    with suppress(*_UNUSABLE):
        checksum, _, data = _path_of(name).read_bytes().partition(b"\n")
        if checksum == _checksum(data):
            return cast(ValueT, pickle.loads(data))
    value = compute()
    data = pickle.dumps(value)
    with suppress(*_UNUSABLE):
        _path_of(name).write_bytes(_checksum(data) + b"\n" + data)
    return value


def _checksum(data: bytes) -> bytes:
    """It differs for a file from other sources, and for one that is only partly written."""
    return hashlib.sha256(_STATE + data).hexdigest().encode()


def _path_of(name: str) -> Path:
    return _directory() / f"layergen-{_INSTALLATION}-{name}.pickle"


def _directory() -> Path:
    """The directory of the compiled templates. Jinja makes sure that only this user can write to it."""
    return Path(jinja2.FileSystemBytecodeCache().directory)
