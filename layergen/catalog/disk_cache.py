"""Keep the built-in catalog in its parsed and validated form between runs. That saves a tenth of a short command.

The files are next to Python's bytecode, so they are trusted like the code itself. If that directory is read-only, each
run reads the YAML files.
"""

from __future__ import annotations

import hashlib
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import pydantic

from layergen import __version__

ValueT = TypeVar("ValueT")
_CATALOG = Path(__file__).parent
_DIRECTORY = _CATALOG / "__pycache__"
# The catalog's files and schemas, and the code that reads them.
_SOURCES = (_CATALOG, _CATALOG / "boards", _CATALOG.with_name("formats"))


def cached_on_disk(name: str, compute: Callable[[], ValueT]) -> ValueT:
    """Return the result of `compute`, which may depend only on the built-in catalog."""
    path = _DIRECTORY / f"{name}.pickle"
    with suppress(OSError):
        checksum, _, data = path.read_bytes().partition(b"\n")
        if checksum == _checksum(data):
            return cast(ValueT, pickle.loads(data))
    value = compute()
    data = pickle.dumps(value)
    with suppress(OSError):
        path.write_bytes(_checksum(data) + b"\n" + data)
    return value


def _checksum(data: bytes) -> bytes:
    """It differs for a file from other sources, and for one that is only partly written."""
    return hashlib.sha256(_state_of_sources() + data).hexdigest().encode()


@cache
def _state_of_sources() -> bytes:
    state = [__version__, pydantic.VERSION]
    for directory in _SOURCES:
        for entry in os.scandir(directory):
            if entry.is_file():
                state.append(f"{entry.name} {entry.stat().st_mtime_ns} {entry.stat().st_size}")
    return repr(sorted(state)).encode()
