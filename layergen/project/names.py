"""The names that a build's layers provide, found without running BitBake.

It errs on one side only. Every override and both branches of every condition count, and where Python
makes names, all that look like the recipe's are accepted. So a name that is not here is nowhere.
"""

from __future__ import annotations

import contextlib
import fnmatch
import itertools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from layergen.bitbake.overrides import split_name
from layergen.bitbake.syntax import RECIPE_SUFFIXES, parse_file, read_text
from layergen.bitbake.variables import REFERENCE, Nested, find_include, follow, split_words
from layergen.project.layer import DiskLayer, recipe_name

_USUAL_SUFFIXES = ("-dev", "-dbg", "-doc", "-staticdev", "-src", "-locale", "-ptest", "-lic")
_CLASS_DIRECTORIES = ("classes", "classes-recipe", "classes-global")
_QUOTED = re.compile(r"""(?=['"]([^'"]+)['"])""")
_MAKES_NAMES = re.compile(r"""Var\(\s*f?['"](?:\w*PACKAGES|R?PROVIDES|PKG[:_])[^()]*,|do_split_packages""")
_OTHER_BUILD = re.compile(r"^(?:nativesdk|lib32|lib64|libx32)-|-native(?=$|-)")
_ANY = "*"
_MAX_ALTERNATIVES = 2000
_MAX_NAME = 200
_MAX_NESTING = 40


@dataclass
class _Summary:
    """All that matters here of one file."""

    values: dict[str, list[str]] = field(default_factory=dict)
    overrides: set[str] = field(default_factory=set)
    links: list[tuple[str, str]] = field(default_factory=list)
    python_words: set[str] = field(default_factory=set)
    """The strings in functions that make names."""


@dataclass
class _Table:
    exact: dict[str, str] = field(default_factory=dict)
    """With the recipe that provides each, or nothing if several do."""
    patterns: set[str] = field(default_factory=set)

    def add(self, words: Iterable[str], recipe: str = "") -> None:
        for word in words:
            if _ANY not in word:
                self.exact[word] = recipe if self.exact.get(word, recipe) == recipe else ""
            elif len(re.sub(r"^lib|\*|-dev|-dbg|-native|[-_.]", "", word)) > 2:
                self.patterns.add(fnmatch.translate(re.sub(r"[?\[]", r"[\g<0>]", word)))

    def __contains__(self, name: str) -> bool:
        return name in self.exact or self.matches(name)

    def matches(self, name: str) -> bool:
        return any(pattern.match(name) for pattern in self._compiled)

    @cached_property
    def _compiled(self) -> list[re.Pattern[str]]:
        compiled = []
        for pattern in self.patterns:
            with contextlib.suppress(re.error):
                compiled.append(re.compile(pattern))
        # One that takes any name at all comes of something that could not be expanded.
        return [pattern for pattern in compiled if not pattern.match("\1")]


def _configuration_in(root: Path) -> Iterator[Path]:
    return (path for path in root.glob("conf/**/*") if path.suffix in (".conf", ".inc"))


class Names:
    """Nothing is read until a question needs it."""

    def __init__(self, layers: Sequence[DiskLayer], build: Path | None = None) -> None:
        self.layers = layers
        self.search_path = [*filter(None, [build]), *(layer.root for layer in layers)]
        self._summaries: dict[Path, _Summary] = {}

    @cached_property
    def classes(self) -> dict[str, Path]:
        paths = (
            path for root in self.search_path for name in _CLASS_DIRECTORIES for path in root.glob(f"{name}/*.bbclass")
        )
        return {path.stem: path for path in reversed(list(paths))}

    @cached_property
    def recipes(self) -> dict[str, list[Path]]:
        return self._by_name(".bb")

    @cached_property
    def configuring(self) -> dict[Path, dict[str, list[str]]]:
        """What each class, image and configuration file may assign. A flag's name ends in `[]`."""
        paths = [*self.classes.values(), *(path for root in self.search_path for path in _configuration_in(root))]
        for name, recipes in self.recipes.items():
            images = (path for path in recipes if "image" in name or path.parent.name == "images")
            paths += (each for path in images for each in (path, *path.parent.glob("*.inc"), *self.appends_to(path)))
        return {path: self.summary(path).values for path in dict.fromkeys(paths)}

    @cached_property
    def configured(self) -> dict[str, list[str]]:
        """What any of those may assign."""
        values: dict[str, list[str]] = {}
        for assigned in self.configuring.values():
            for name, written in assigned.items():
                values.setdefault(name, []).extend(written)
        return values

    def recipes_under(self, append: Path) -> list[Path]:
        start, wildcard, _ = append.stem.partition("%")
        candidates = itertools.chain(*self.recipes.values()) if wildcard else self.recipes.get(recipe_name(append), ())
        return [path for path in candidates if path.stem == start or (wildcard and path.stem.startswith(start))]

    def appends_to(self, recipe: Path) -> list[Path]:
        return self._appends.get(recipe_name(recipe), [])

    def has_package(self, name: str) -> bool:
        return self._has(name, 0)

    def has_target(self, name: str) -> bool:
        return self._has(name, 1)

    @property
    def packages(self) -> Iterable[str]:
        return self._tables[0].exact

    def has_one_provider(self, package: str) -> bool:
        return bool(self._tables[0].exact.get(package)) and not self._tables[0].matches(package)

    def _has(self, name: str, table: int) -> bool:
        if name in self.recipes:
            return True
        plain = _OTHER_BUILD.sub("", name)
        return any(form in self._tables[table] for form in (name, plain, plain.replace("/nativesdk-", "/")))

    @cached_property
    def _appends(self) -> dict[str, list[Path]]:
        return self._by_name(".bbappend")

    def _by_name(self, suffix: str) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for path in (path for layer in self.layers for path in layer.recipes(suffix)):
            found.setdefault(recipe_name(path).rstrip("%"), []).append(path)
        return found

    @cached_property
    def _tables(self) -> tuple[_Table, _Table]:
        packages, targets = _Table(), _Table()
        for path in itertools.chain(*self.recipes.values()):
            recipe = _RecipeNames(path, self)
            packages.add(recipe.packages(), recipe_name(path))
            packages.patterns.update(recipe.dynamic_packages())
            targets.add(recipe.targets())
        for layer in self.layers:
            base = self.summary(layer.root / "conf/bitbake.conf")
            targets.add(word for value in base.values.get("ASSUME_PROVIDED", ()) for word in value.split())
        return packages, targets

    def summary(self, path: Path) -> _Summary:
        if path in self._summaries:
            return self._summaries[path]
        summary = _Summary()
        if os.path.isfile(path):
            for statement in parse_file(path, check_python=False).statements:
                if statement.kind == "directive":
                    summary.links.append((statement.name, statement.value))
                elif statement.kind == "function":
                    if _MAKES_NAMES.search(statement.value):
                        summary.python_words.update(" ".join(_QUOTED.findall(statement.value)).split(), [""])
                elif statement.flag:
                    summary.values.setdefault(f"{statement.name}[]", []).append(statement.value)
                elif (name := split_name(statement.name, colons=":" in statement.name)).operation != "remove":
                    # An empty default is there for the configuration to fill.
                    value = statement.value or _ANY * statement.operator.startswith("?")
                    for key in {name.base, statement.name}:
                        summary.values.setdefault(key, []).append(value)
                    if name.base in ("FILES", "ALLOW_EMPTY"):
                        summary.overrides.update(name.overrides[:1])
        if path.suffix not in RECIPE_SUFFIXES:
            self._summaries[path] = summary
        return summary


class _RecipeNames:
    def __init__(self, path: Path, names: Names) -> None:
        self._names = names
        name, _, version = path.stem.partition("_")
        self._given = {
            "PN": [name],
            "BPN": [_OTHER_BUILD.sub("", name)],
            "PV": [version or "1.0"],
            "MLPREFIX": [""],
            "THISDIR": [str(path.parent)],
        }
        self._files: dict[Path, _Summary] = {}
        self._expanded: dict[str, list[str]] = {}
        for file in (path, *names.appends_to(path)):
            follow(self._reading(file))

    def packages(self) -> Iterator[str]:
        listed = [word for name in ("PN", "PACKAGES", "PACKAGE_BEFORE_PN") for word in self._words(f"${{{name}}}")]
        yield from listed
        yield from self._words("${RPROVIDES} ${PKG}")
        is_group = any(path.stem == "packagegroup" for path in self._files)
        yield from (name + end for name in (listed if is_group else self._words("${PN}")) for end in _USUAL_SUFFIXES)
        yield from self._words("${PN}-locale-" + _ANY)
        # Files are assigned only to packages that exist, however those came to be.
        yield from self._words(" ".join(name for summary in self._files.values() for name in summary.overrides))
        yield from self._words("${PN}-${BBCLASSEXTEND}" + _ANY) if self._other_builds else ()
        yield from self._made_by_python()

    def dynamic_packages(self) -> Iterator[str]:
        for value in self._values("PACKAGES_DYNAMIC"):
            for word in self._words(value.replace(_ANY, "\0")):
                yield word.replace(_ANY, ".*").replace("\0", "*").replace("++", r"\+\+")

    def targets(self) -> Iterator[str]:
        yield from self._words("${PN} ${PROVIDES}")
        yield from self._words("${PN}-${BBCLASSEXTEND}") if self._other_builds else ()
        yield from self.packages() if "${PACKAGES}" in " ".join(self._values("PROVIDES")) else ()
        yield from self._made_by_python()

    @property
    def _other_builds(self) -> bool:
        return not set(self._words(" ".join(self._values("BBCLASSEXTEND")))) <= {"native", "nativesdk", _ANY}

    def _made_by_python(self) -> Iterator[str]:
        # Python's own packages are listed in a file. Taking any python3-* would let the commonest typos through.
        [name] = self._given["PN"]
        if (listing := Path(self._given["THISDIR"][0], name, f"{name}-manifest.json")).is_file():
            yield from (f"{name}-{key}" for key in re.findall(r'"([-\w]+)":\s*\{', read_text(listing)))
            return
        for path, summary in self._files.items():
            if summary.python_words and path.suffix != ".bbclass":
                yield from self._words(f"${{PN}}-{_ANY} ${{BPN}}-{_ANY}")
                strings = " ".join(word for word in summary.python_words if re.fullmatch(r"[-\w.+%${}/]+", word))
                yield from self._words(re.sub(r"%s|(?<!\$)\{\w*\}|(?<=-)(?= |$)", _ANY, strings))
                # Such code usually walks a list, or PACKAGECONFIG's flags.
                lists = (
                    value for word in summary.python_words for value in self._values(word) + self._values(f"{word}[]")
                )
                names = list(self._words(" ".join([*lists, strings]).replace(",", " ")))
                yield from (name + end for name in names for end in ("", "-dev") if _ANY not in name)
            elif summary.python_words:
                yield from self._words(" ".join(word for word in summary.python_words if "${PN}" in word))

    def _reading(self, path: Path) -> Nested:
        if path in self._files:
            return
        summary = self._files[path] = self._names.summary(path)
        self._expanded.clear()
        for keyword, arguments in summary.links:
            if not keyword.startswith(("inherit", "include", "require")):
                continue
            for word in list(self._words(arguments)):
                if keyword.startswith("inherit"):
                    found = self._names.classes.get(word)
                else:
                    found = find_include(word.removeprefix(f"{_ANY}/"), path, self._names.search_path)
                if found:
                    yield self._reading(Path(os.path.normpath(found)))

    def _values(self, name: str) -> list[str]:
        written = [value for summary in self._files.values() for value in summary.values.get(name, ())]
        return [*self._given.get(name, ()), *written]

    def _words(self, text: str, depth: int = 0) -> Iterator[str]:
        """Every word that a text may expand to, with `*` for what cannot be known."""
        for word in split_words(text):
            if "${@" in word:
                yield from self._words_of_python(word, depth)
            elif "${" in word:
                yield from self._expansions(word, depth)
            else:
                yield word

    def _words_of_python(self, word: str, depth: int) -> Iterator[str]:
        before, start, code = word.partition("${@")
        strings = " ".join(_QUOTED.findall(code)).replace(start, "").replace("%s", _ANY)
        yield from self._words(strings, depth)
        # Variables that the code reads may be the list that it works on.
        yield from self._words(" ".join(f"${{{name}}}" for name in re.findall(r"'([A-Z_]+)'", code)), depth)
        yield from self._words(before + _ANY, depth)

    def _expansions(self, word: str, depth: int) -> Iterator[str]:
        """Alternatives multiply, so a word that would have too many of them, or grow too long, takes a `*`."""
        pending, room = [word], _MAX_ALTERNATIVES
        while pending:
            word = pending.pop()
            if (reference := REFERENCE.search(word)) is None:
                yield from filter(None, [word])
                continue
            middles = self._alternatives(reference[1], depth)
            if reference[0] != word:
                room -= len(middles)
                middles = [middle if len(middle) < _MAX_NAME else _ANY for middle in middles] if room > 0 else [_ANY]
            pending += (word.replace(reference[0], middle) for middle in middles)

    def _alternatives(self, name: str, depth: int) -> list[str]:
        if name not in self._expanded:
            self._expanded[name] = [_ANY]  # For a variable that leads back to itself.
            values = self._values(name) if depth < _MAX_NESTING else []
            words = (word for value in values for word in [*self._words(value, depth + 1)] or [""])
            self._expanded[name] = list(dict.fromkeys(words)) or [_ANY]
        return self._expanded[name]
