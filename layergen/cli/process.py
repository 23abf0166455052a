"""Settings for a process that runs only layergen. Most of them shorten the start and the end of a command."""

from __future__ import annotations

import atexit
import gc
import importlib
import os
import signal
import sys
from contextlib import suppress
from types import ModuleType
from typing import Any, NoReturn


def prepare() -> None:
    # Most objects from start-up live until exit. Garbage-collecting them would take a tenth of a short command.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    # Otherwise pydantic reads the metadata of every installed package to look for plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    # It still imports entry_points for that search, which takes a twentieth of a short command.
    metadata = sys.modules.setdefault("importlib.metadata", _DeferredMetadata("importlib.metadata"))
    vars(importlib)["metadata"] = metadata  # `import` binds a submodule to its package only when it loads it.
    # The tools that a build starts run in their own session, so they stop only if layergen stops them.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)


class _DeferredMetadata(ModuleType):
    """Stands in for importlib.metadata until it is really used. An `import` would trigger importlib's LazyLoader."""

    __path__: list[str] = []

    def entry_points(self, **selection: str) -> Any:
        return self.__getattr__("entry_points")(**selection)

    def __getattr__(self, name: str) -> Any:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(importlib.import_module(self.__name__), name)


class QuickExit:
    """Ends the process after all other exit handlers, without freeing each module."""

    def __init__(self) -> None:
        self._status: int | None = None
        atexit.register(self._end)  # Handlers run in reverse order.

    def __call__(self, status: int) -> NoReturn:
        self._status = status
        sys.exit(status)

    def _end(self) -> None:
        if self._status is not None:
            with suppress(OSError, ValueError, AttributeError):  # Python's own exit reports a stream that fails.
                sys.stdout.flush()
                sys.stderr.flush()
                os._exit(self._status)
