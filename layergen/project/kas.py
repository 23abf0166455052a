"""Recognize the builds that kas creates, and write kas files and lock files."""

from __future__ import annotations

import itertools
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from layergen.bitbake.variables import Variables
from layergen.conf_files import BBLAYERS_CONF, LOCAL_CONF
from layergen.diagnostics import BadInput, short
from layergen.formats.document import read_document
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import lines_of, read_text
from layergen.host import git

DEFAULT_MACHINE = "qemux86-64"
# The oldest format that kas reads, so that every version of kas accepts the file.
OLDEST_FORMAT = 1
FORMAT_WITH_TAGS = 15
# kas 5.2 added this format, with the layer key `prio`.
FORMAT_WITH_LAYER_ORDER = 21
_HIGHEST_PRIO = 99
_LOCK_FORMAT = 14
# kas sorts conf headers by key (kas/config.py), and this one must come before layergen's own.
_DEFAULTS_KEY = "defaults"
_SOURCE_KEYS = ("url", "branch", "tag", "commit")
_SECTIONS = {BBLAYERS_CONF: "bblayers_conf_header", LOCAL_CONF: "local_conf_header"}
# Where kas-container mounts the repository and the work directory.
_CONTAINER_PATH = lazy_pattern(r"(?:/\.\.)*/(?:repo|work)(?:/(.*))?")


def has_written(build: Path, bblayers: Variables) -> bool:
    """Return whether kas created this build directory."""
    tag = build / "CACHEDIR.TAG"
    if os.path.isfile(tag) and "created by kas" in read_text(tag):
        return True
    # Older versions write no tag. Only kas ends bblayers.conf with these two defaults (kas/libcmds.py).
    written = [(setting.statement.name, setting.statement.operator) for setting in bblayers.settings]
    return (("BBPATH", "?="), ("BBFILES", "??=")) in itertools.pairwise(written)


def host_paths(entry: str, build: Path) -> list[Path] | None:
    """Return the possible host paths of a BBLAYERS entry, or None if it is not a path inside kas-container."""
    mounted = _CONTAINER_PATH.fullmatch(entry.removeprefix(str(build)))
    if mounted is None:
        return None
    # The mounted directory is usually one of those that contain the build.
    return [parent / (mounted[1] or "") for parent in build.parents]


def header_key(name: str) -> str:
    return f"layergen-{name}"


def line_after_header(name: str, local_conf: Path) -> int | None:
    """Return the number of the first line of local.conf that will follow a manifest's header.

    kas sorts the headers by key, and writes each key as a comment above its header.
    """
    for number, line in enumerate(lines_of(local_conf), 1):
        key = re.fullmatch(r"# (\S+)\n", line)
        if (key and key[1] > header_key(name)) or line.startswith("MACHINE ??="):
            return number
    return None


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_text)


def config_text(
    name: str,
    lines: Iterable[tuple[str, str]],
    settings: Mapping[str, Any] | None = None,
    version: int = OLDEST_FORMAT,
    defaults: Sequence[tuple[str, str]] = (),
) -> str:
    """Return a kas file that adds lines to the conf files.

    Each of `lines` and `defaults` is the name of a conf file and a line. The defaults are written first.
    """
    config: dict[str, Any] = {"header": {"version": version}, **(settings or {})}
    lines = list(lines)
    for file, section in _SECTIONS.items():
        for key, entries in ((_DEFAULTS_KEY, defaults), (header_key(name), lines)):
            text = "".join(f"{line}\n" for conf_file, line in entries if conf_file == file)
            if text:
                config.setdefault(section, {})[key] = text
    return yaml.dump(config, Dumper=_Dumper, sort_keys=False)


def repo(source: Mapping[str, str | None], path: str, layers: Mapping[str, Any]) -> dict[str, Any]:
    """Return an entry of `repos`. If it listed no layers, kas would add the repository's top directory."""
    entry = {key: value for key, value in source.items() if value}
    return entry | {"path": path, "layers": layers or {".": "disabled"}}


def ordered_layers(repository: str, layers: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """Return the `layers` of one repository, given all layers in order as (repository, directory).

    The order determines BBPATH. Without `prio`, kas would sort the layers by name.
    """
    listed = {}
    for index, (owner, directory) in enumerate(layers):
        if owner == repository:
            listed[directory] = {"prio": max(_HIGHEST_PRIO - index, 0)}
    return listed


def mirrored(url: str, premirrors: str) -> str:
    """Return the URL that kas clones. Each line of KAS_PREMIRRORS is a regular expression and its replacement."""
    for line in premirrors.splitlines():
        words = line.split()
        try:
            if len(words) == 2 and re.match(words[0], url):
                return re.sub(words[0], words[1], url)
        except re.error as error:
            raise BadInput(f"KAS_PREMIRRORS: '{line.strip()}' is not valid: {error}") from None
    return url


def lock_path(config: Path) -> Path:
    return config.with_suffix(".lock.yml")


class Lock:
    """The lock file of a kas file that is about to be rewritten with these repositories."""

    def __init__(self, config: Path, repos: Mapping[str, Mapping[str, str | None]]) -> None:
        self.path = lock_path(config)
        self.old = self.path.read_bytes() if self.path.is_file() else None
        self._content: dict[str, Any] = {"header": {"version": _LOCK_FORMAT}, "overrides": {"repos": {}}}
        self._entries: dict[str, dict[str, str]] = {}
        if self.old is None:
            return
        try:
            self._content = yaml.safe_load(self.old)
            before = yaml.safe_load(config.read_bytes())["repos"] if config.exists() else repos
            for name, entry in self._content["overrides"]["repos"].items():
                # The lock overrides the kas file, so drop the lock of a repository whose entry has changed.
                if _source_of(before.get(name)) == _source_of(repos.get(name)):
                    self._entries[name] = {key: str(value) for key, value in entry.items()}
        except (yaml.YAMLError, KeyError, TypeError, AttributeError):
            raise BadInput(
                f"{short(self.path)} or {short(config)} is damaged", "restore both from git, or delete them"
            ) from None

    def overrides(self, name: str) -> dict[str, str]:
        return {key: value for key, value in self._entries.get(name, {}).items() if key in _SOURCE_KEYS}

    def with_commits(self, commits: Mapping[str, str | None]) -> bytes | None:
        entries = dict(self._entries)
        for name, commit in commits.items():
            if commit:
                entries[name] = self._entries.get(name, {}) | {"commit": commit}
        if entries == self._content["overrides"]["repos"]:
            return self.old
        return yaml.safe_dump(self._content | {"overrides": {"repos": entries}}, indent=4).encode()


def _source_of(repo: Mapping[str, Any] | None) -> list[Any]:
    return [(repo or {}).get(key) or None for key in _SOURCE_KEYS]


def checkout_command(include: Path, build: Path, home: Path) -> str:
    """Return the kas command that adds layergen's include file to the user's kas file.

    kas can only combine files of one repository. The user's file is assumed to be in the repository of `home`.
    """
    command = "kas checkout YOUR-KAS-FILE.yml:"
    if short(build) != "build":
        command = f"KAS_BUILD_DIR={shlex.quote(str(build))} {command}"
    if _root(home) == _root(include.parent):
        return command + shlex.quote(short(include))
    copy = shlex.quote(short(home / include.name))
    return f"cp {shlex.quote(short(include))} {copy} && {command}{copy}"


def _root(directory: Path) -> Path | None:
    """Return the repository that kas assigns to the files of a directory. For a submodule, it is the superproject."""
    top = git.work_tree_of(directory / "file")
    return top and (git.superproject_of(top) or top)


def repos_with_layer(name: str, layer: Path, output: Path, home: Path) -> dict[str, Any]:
    """Return the `repos` that add a layer, for a kas file in the directory `output`.

    If one of the user's kas files already lists the layer, its entry is repeated, so that kas merges the two.
    """
    top, real = _root(output), layer.resolve()
    for path in _yaml_files([top or home, home, output]):
        for key, repo in _local_repos(path):
            root = (top or path.parent) / repo.get("path", "")
            listed = [each for each in repo.get("layers") or [""] if (root / each).resolve() == real]
            if listed and key != header_key(name):
                entry = {"path": repo["path"]} if "path" in repo else {}
                if repo.get("layers"):
                    entry["layers"] = {listed[0]: None}
                return {key: entry}
    # A repository without a URL is the one that contains the kas file, wherever that is checked out.
    if top and real.is_relative_to(top):
        return {header_key(name): {"layers": {str(real.relative_to(top)): None}}}
    return {header_key(name): {"path": str(layer)}}


def files_with_repository(name: str, output: Path, home: Path) -> Iterator[Path]:
    """Yield the kas files that have a repository of this name, from the same places as `repos_with_layer`."""
    for path in _yaml_files([_root(output) or home, home, output]):
        for key, repo in _repos(path):
            if name in (key, git.repository_name(str(repo.get("url") or repo.get("path") or ""))):
                yield path


def _yaml_files(bases: list[Path]) -> Iterator[Path]:
    for base in dict.fromkeys(bases):
        for directory in (base, base / "kas"):
            yield from filter(Path.is_file, sorted(directory.glob("*.y*ml")))


def _local_repos(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for key, repo in _repos(path):
        is_well_formed = isinstance(repo.get("path", ""), str) and isinstance(repo.get("layers") or {}, dict)
        if is_well_formed and not repo.get("url"):
            yield key, repo


def _repos(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the repositories, if the file is a kas file."""
    try:
        config = read_document(path).root.plain()
    except BadInput:
        return
    if not (isinstance(config, dict) and "header" in config and isinstance(config.get("repos"), dict)):
        return
    for key, given in config["repos"].items():
        if isinstance(repo := given or {}, dict):
            yield key, repo
