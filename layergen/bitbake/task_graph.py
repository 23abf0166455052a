"""Read the task-depends.dot that `bitbake -g` writes: the recipes that BitBake selected, and their dependencies."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from layergen.formats.patterns import lazy_pattern

FILE_NAME = "task-depends.dot"
_TASK = lazy_pattern(r'"(\S+)\.(do_[^."]+)" \[label=".*\\n\d*:(\S*)-[^-]*\\n(.*)"\]')


class ChosenRecipe(NamedTuple):
    name: str
    multiconfig: str
    version: str
    key: str
    """BitBake's name for this variant of the file, such as `virtual:native:/path/zlib_1.3.bb`."""
    tasks: Collection[str] = ()
    """The tasks of this recipe that the build would run."""

    @property
    def cache_key(self) -> str:
        """The key in the parse cache. Each multiconfig has its own cache, so the key does not name it."""
        return self.key.removeprefix(f"mc:{self.multiconfig}:")

    @property
    def path(self) -> Path:
        return Path(self.key[self.key.find("/") :])


class TaskGraph:
    def __init__(self, path: Path) -> None:
        self._recipes: dict[str, ChosenRecipe] = {}
        self._needs: dict[str, set[str]] = defaultdict(set)
        tasks: dict[str, set[str]] = defaultdict(set)
        with path.open(errors="surrogateescape") as lines:
            for line in lines:
                task, arrow, needed = line.partition('" -> "')
                if arrow:
                    self._needs[task[1:].rpartition(".")[0]].add(needed.rpartition(".")[0])
                elif node := _TASK.match(line):
                    target, task, version, key = node.groups()
                    tasks[target].add(task)
                    prefix, _, name = target.rpartition(":")
                    self._recipes[target] = ChosenRecipe(name, prefix.removeprefix("mc:"), version, key, tasks[target])

    def needed_for(self, target: str) -> list[ChosenRecipe]:
        """Return a target's recipe and then all its dependencies. Name it as on BitBake's command line."""
        names, seen = [target], {target}
        for name in names:
            new = sorted(self._needs[name] - seen)
            names += new
            seen.update(new)
        return [self._recipes[name] for name in names if name in self._recipes]
