"""Regular expressions that are compiled on first use. A short command uses few of those that it imports."""

import re
from typing import Any, cast


class _OnFirstUse:
    def __init__(self, text: str, flags: int) -> None:
        self._arguments = text, flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(*self._arguments), name)
        setattr(self, name, value)
        return value


def lazy_pattern(text: str, flags: int = 0) -> re.Pattern[str]:
    """Like re.compile. Call the methods of the result: the functions of `re` do not accept it."""
    return cast("re.Pattern[str]", _OnFirstUse(text, flags))
