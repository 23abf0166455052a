"""The packages and build targets that a build's layers provide, found without running BitBake.

The index may contain too many names, but never too few. Every override and both branches of every condition count.
Where Python code generates names, any name that looks like the recipe's is accepted. So a name that is not in the index
does not exist.
"""

import contextlib
import fnmatch
import itertools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from layergen.bitbake.alternatives import ANY, Alternatives, quoted_strings
from layergen.bitbake.evaluator import DEFAULT_OPERATORS
from layergen.bitbake.overrides import split_name
from layergen.bitbake.syntax import RECIPE_SUFFIXES, Statement, parse_file
from layergen.bitbake.variables import Nested, find_include, follow
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import read_text
from layergen.project.layer import DiskLayer, recipe_name

_USUAL_SUFFIXES = ("-dev", "-dbg", "-doc", "-staticdev", "-src", "-locale", "-ptest", "-lic")
_CLASS_DIRECTORIES = ("classes", "classes-recipe", "classes-global")
_MAKES_NAMES = lazy_pattern(r"""Var\(\s*f?['"](?:\w*PACKAGES|R?PROVIDES|PKG[:_])[^()]*,|do_split_packages""")
_CLASS_EXTENSION = lazy_pattern(r"^(?:nativesdk|lib32|lib64|libx32)-|-native(?=$|-)")


class _Summary:
    """The parts of one file that can produce names."""

    def __init__(self, statements: Iterable[Statement]) -> None:
        self.values: dict[str, list[str]] = {}
        """Every text that is assigned to each variable. The name of a variable's flags ends in `[]`."""
        self.packages_with_files: set[str] = set()
        self.directives: list[tuple[str, str]] = []
        self.python_words: set[str] = set()
        """The strings in the functions that generate names."""
        for statement in statements:
            if statement.kind == "directive":
                self.directives.append((statement.name, statement.value))
            elif statement.kind == "function":
                if _MAKES_NAMES.search(statement.value):
                    # The empty word marks such a function even if it has no strings.
                    self.python_words.update(quoted_strings(statement.value).split(), [""])
            elif statement.flag:
                self.values.setdefault(f"{statement.name}[]", []).append(statement.value)
            else:
                self._add_assignment(statement)

    def _add_assignment(self, statement: Statement) -> None:
        name = split_name(statement.name, colons=":" in statement.name)
        if name.operation == "remove":
            return
        value = statement.value
        if not value and statement.operator in DEFAULT_OPERATORS:
            value = ANY  # The configuration is expected to set it.
        for key in {name.base, statement.name}:
            self.values.setdefault(key, []).append(value)
        if name.base in ("FILES", "ALLOW_EMPTY"):
            self.packages_with_files.update(name.overrides[:1])


class _Table:
    def __init__(self) -> None:
        self.exact: dict[str, str] = {}
        """Each name with the recipe that provides it, or with an empty string if several do."""
        self.patterns: set[str] = set()

    def add(self, words: Iterable[str], recipe: str = "") -> None:
        for word in words:
            if ANY not in word:
                self.exact[word] = recipe if self.exact.get(word, recipe) == recipe else ""
                continue
            # A pattern such as lib*-dev would accept nearly every name.
            distinctive = re.sub(r"^lib|\*|-dev|-dbg|-native|[-_.]", "", word)
            if len(distinctive) > 2:
                escaped = re.sub(r"[?\[]", r"[\g<0>]", word)
                self.patterns.add(fnmatch.translate(escaped))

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
        # A pattern that matches any name at all comes from text that could not be expanded.
        return [pattern for pattern in compiled if not pattern.match("\1")]


class _Tables(NamedTuple):
    packages: _Table
    targets: _Table


def _configuration_in(root: Path) -> Iterator[Path]:
    return (path for path in root.glob("conf/**/*") if path.suffix in (".conf", ".inc"))


class Names:
    """The layers are read on first use."""

    def __init__(self, layers: Sequence[DiskLayer], build: Path | None = None) -> None:
        self.layers = layers
        self.search_path = [*filter(None, [build]), *(layer.root for layer in layers)]
        self._summaries: dict[Path, _Summary] = {}

    @cached_property
    def classes(self) -> dict[str, Path]:
        classes: dict[str, Path] = {}
        for root in self.search_path:
            for directory in _CLASS_DIRECTORIES:
                for path in root.glob(f"{directory}/*.bbclass"):
                    classes.setdefault(path.stem, path)
        return classes

    @cached_property
    def recipes(self) -> dict[str, list[Path]]:
        return self._by_name(".bb")

    @cached_property
    def configuring(self) -> dict[Path, dict[str, list[str]]]:
        """The values that each class, image recipe and conf file may assign. The name of flags ends in `[]`."""
        paths = list(self.classes.values())
        for root in self.search_path:
            paths += _configuration_in(root)
        for name, recipes in self.recipes.items():
            for path in recipes:
                if "image" in name or path.parent.name == "images":
                    paths += [path, *path.parent.glob("*.inc"), *self.appends_to(path)]
        return {path: self.summary(path).values for path in dict.fromkeys(paths)}

    @cached_property
    def configured(self) -> dict[str, list[str]]:
        """The values of `configuring`, merged over all files."""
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
        return self._has(name, of_packages=True)

    def has_target(self, name: str) -> bool:
        return self._has(name, of_packages=False)

    @property
    def packages(self) -> Iterable[str]:
        return self._tables.packages.exact

    def recipe_of(self, package: str) -> str:
        """Return an empty string unless exactly one recipe has a package of this name."""
        return self._tables.packages.exact.get(package, "")

    def providers_of(self, target: str) -> list[str]:
        """Return the recipes that may have this name in PROVIDES."""
        providers = []
        if target in self._tables.targets.exact:
            for name, paths in self.recipes.items():
                if any(target in _RecipeNames(path, self).provides() for path in paths):
                    providers.append(name)
        return sorted(providers)

    def files_read_by(self, recipe: Path) -> list[Path]:
        """Return a recipe with each bbappend, include and class that it may read."""
        return _RecipeNames(recipe, self).files

    def has_one_provider(self, package: str) -> bool:
        return bool(self._tables.packages.exact.get(package)) and not self._tables.packages.matches(package)

    def _has(self, name: str, *, of_packages: bool) -> bool:
        if name in self.recipes:
            return True  # This needs only the file names, so no recipe is parsed.
        table = self._tables.packages if of_packages else self._tables.targets
        plain = _CLASS_EXTENSION.sub("", name)
        return any(form in table for form in (name, plain, plain.replace("/nativesdk-", "/")))

    @cached_property
    def _appends(self) -> dict[str, list[Path]]:
        return self._by_name(".bbappend")

    def _by_name(self, suffix: str) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for layer in self.layers:
            for path in layer.recipes(suffix):
                found.setdefault(recipe_name(path).rstrip("%"), []).append(path)
        return found

    @cached_property
    def _tables(self) -> _Tables:
        packages, targets = _Table(), _Table()
        for path in itertools.chain(*self.recipes.values()):
            recipe = _RecipeNames(path, self)
            packages.add(recipe.packages(), recipe_name(path))
            packages.patterns.update(recipe.dynamic_packages())
            targets.add(recipe.targets())
        for layer in self.layers:
            base = self.summary(layer.root / "conf/bitbake.conf")
            targets.add(word for value in base.values.get("ASSUME_PROVIDED", ()) for word in value.split())
        return _Tables(packages, targets)

    def summary(self, path: Path) -> _Summary:
        if path in self._summaries:
            return self._summaries[path]
        summary = _Summary(parse_file(path, check_python=False).statements if os.path.isfile(path) else ())
        if path.suffix not in RECIPE_SUFFIXES:  # Only classes and includes are read more than once.
            self._summaries[path] = summary
        return summary


class _RecipeNames:
    def __init__(self, path: Path, names: Names) -> None:
        self._names = names
        name, _, version = path.stem.partition("_")
        self._given = {
            "PN": [name],
            "BPN": [_CLASS_EXTENSION.sub("", name)],
            "PV": [version or "1.0"],
            "MLPREFIX": [""],
            "THISDIR": [str(path.parent)],
        }
        self._files: dict[Path, _Summary] = {}
        self._alternatives = Alternatives(self._values)
        for file in (path, *names.appends_to(path)):
            follow(self._reading(file))

    @property
    def files(self) -> list[Path]:
        return list(self._files)

    def packages(self) -> Iterator[str]:
        listed = list(self._words("${PN} ${PACKAGES} ${PACKAGE_BEFORE_PN}"))
        yield from listed
        yield from self._words("${RPROVIDES} ${PKG}")
        # packagegroup.bbclass adds -dev, -dbg and so on for each of its packages.
        is_packagegroup = any(path.stem == "packagegroup" for path in self._files)
        for name in listed if is_packagegroup else self._words("${PN}"):
            for suffix in _USUAL_SUFFIXES:
                yield name + suffix
        yield from self._words("${PN}-locale-" + ANY)
        # A package that gets files exists, even if Python code adds it to PACKAGES.
        for summary in self._files.values():
            yield from self._words(" ".join(summary.packages_with_files))
        if self._has_custom_extensions:
            yield from self._words("${PN}-${BBCLASSEXTEND}" + ANY)
        yield from self._made_by_python()

    def dynamic_packages(self) -> Iterator[str]:
        """Yield regular expressions. Their own `*` is hidden during expansion, where it means ANY."""
        for value in self._values("PACKAGES_DYNAMIC"):
            for word in self._words(value.replace(ANY, "\0")):
                yield word.replace(ANY, ".*").replace("\0", "*").replace("++", r"\+\+")

    def provides(self) -> Iterator[str]:
        return self._words("${PN} ${PROVIDES}")

    def targets(self) -> Iterator[str]:
        yield from self.provides()
        if self._has_custom_extensions:
            yield from self._words("${PN}-${BBCLASSEXTEND}")
        if "${PACKAGES}" in " ".join(self._values("PROVIDES")):
            yield from self.packages()
        yield from self._made_by_python()

    @property
    def _has_custom_extensions(self) -> bool:
        extensions = set(self._words(" ".join(self._values("BBCLASSEXTEND"))))
        return not extensions <= {"native", "nativesdk", ANY}

    def _made_by_python(self) -> Iterator[str]:
        # The python3 recipe lists its packages in a file. Accepting any python3-* would hide the most common typos.
        [name] = self._given["PN"]
        listing = Path(self._given["THISDIR"][0], name, f"{name}-manifest.json")
        if listing.is_file():
            for key in re.findall(r'"([-\w]+)":\s*\{', read_text(listing)):
                yield f"{name}-{key}"
            return
        for path, summary in self._files.items():
            if path.suffix == ".bbclass":
                yield from self._words(" ".join(word for word in summary.python_words if "${PN}" in word))
            elif summary.python_words:
                yield from self._guessed_from(summary.python_words)

    def _guessed_from(self, python_words: set[str]) -> Iterator[str]:
        """Yield the names that a recipe's own Python code may build from these strings."""
        yield from self._words(f"${{PN}}-{ANY} ${{BPN}}-{ANY}")
        strings = " ".join(word for word in python_words if re.fullmatch(r"[-\w.+%${}/]+", word))
        # A format placeholder or a trailing hyphen is completed by the code.
        yield from self._words(re.sub(r"%s|(?<!\$)\{\w*\}|(?<=-)(?= |$)", ANY, strings))
        # Such code usually loops over a variable, or over the flags of PACKAGECONFIG.
        lists = []
        for word in python_words:
            lists += self._values(word) + self._values(f"{word}[]")
        for name in self._words(" ".join([*lists, strings]).replace(",", " ")):
            if ANY not in name:
                yield from (name, f"{name}-dev")

    def _reading(self, path: Path) -> Nested:
        if path in self._files:
            return
        summary = self._files[path] = self._names.summary(path)
        self._alternatives = Alternatives(self._values)  # This file may add values.
        for keyword, arguments in summary.directives:
            if not keyword.startswith(("inherit", "include", "require")):
                continue
            for word in list(self._words(arguments)):
                if keyword.startswith("inherit"):
                    found = self._names.classes.get(word)
                else:
                    found = find_include(word.removeprefix(f"{ANY}/"), path, self._names.search_path)
                if found:
                    yield self._reading(Path(os.path.normpath(found)))

    def _values(self, name: str) -> list[str]:
        written = [value for summary in self._files.values() for value in summary.values.get(name, ())]
        return [*self._given.get(name, ()), *written]

    def _words(self, text: str) -> Iterator[str]:
        return self._alternatives.words(text)
