"""Find the recipes that read an include file or a class."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from layergen.bitbake.syntax import RECIPE_SUFFIXES
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import read_text
from layergen.project.layer import recipe_name

_READS = lazy_pattern(r"(?m)^(?:require|include|inherit(?:_defer)?)[ \t]+((?:.*\\\s*\n)*.*)")


class Readers:
    def __init__(self, files: Iterable[Path]) -> None:
        self._by_name: dict[str, list[Path]] = {}
        for path in files:
            if os.path.isfile(path) and os.access(path, os.R_OK):
                for word in " ".join(_READS.findall(read_text(path))).split():
                    self._by_name.setdefault(_file_name(word, path), []).append(path)

    def of(self, path: Path) -> list[Path]:
        """Return the recipes and bbappends that name the file, directly or through other files."""
        found = [path]
        for each in found:
            name = each.stem if each.suffix == ".bbclass" else each.name
            found += [reader for reader in self._by_name.get(name, ()) if reader not in found]
        return [each for each in found[1:] if each.suffix in RECIPE_SUFFIXES]


def _file_name(word: str, reader: Path) -> str:
    name = re.sub(r"\$\{B?PN\}", lambda _: recipe_name(reader), word.rpartition("/")[2])
    return name.replace("${PV}", reader.stem.partition("_")[2])
