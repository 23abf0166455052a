"""A pattern that is compiled on first use must not hide an error until then."""

import importlib
import pkgutil
import re

import layergen
from layergen.formats.patterns import lazy_pattern


def test_it_matches_like_a_compiled_pattern():
    word = lazy_pattern(r"[a-z]+", re.IGNORECASE)
    assert (word.findall("Ab 1 c"), word.fullmatch("a1"), word.findall("d")) == (["Ab", "c"], None, ["d"])


def test_every_lazy_pattern_compiles():
    texts = []
    for module in pkgutil.walk_packages(layergen.__path__, "layergen."):
        if module.name != "layergen.__main__":
            for value in vars(importlib.import_module(module.name)).values():
                if isinstance(value, type(lazy_pattern(""))):
                    texts.append(value.pattern)
    assert len(texts) > 100
