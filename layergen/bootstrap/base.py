"""The setup steps that all flows share."""

from __future__ import annotations

import os
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from layergen import rules
from layergen.bootstrap.clones import Clone, Source
from layergen.builder.steps import Action, Command, Script, Step, Values
from layergen.changes.gitignore import ignoring
from layergen.changes.transaction import write_files
from layergen.diagnostics import BadInput, Finding, short
from layergen.host import git
from layergen.layer.extra_layers import checkout_of, kas_source
from layergen.layer.layer import Layer
from layergen.manifest.target import Target
from layergen.project.base import SETUP_MARK


class Setup(Script):
    runs_bitbake = False
    # The HOSTTOOLS of meta/conf/bitbake.conf that a fresh Debian or Ubuntu does not have.
    host_packages = (
        ("bzip2", "bzip2"),
        ("chrpath", "chrpath"),
        ("cpio", "cpio"),
        ("diffstat", "diffstat"),
        ("file", "file"),
        ("g++", "build-essential"),
        ("gawk", "gawk"),
        ("git", "git"),
        ("lz4", "lz4"),
        ("make", "build-essential"),
        ("python3", "python3"),
        ("rpcgen", "rpcsvc-proto"),
        ("wget", "wget"),
        ("xz", "xz-utils"),
        ("zstd", "zstd"),
    )

    def __init__(
        self,
        target: Target,
        layer: Layer,
        environment: Values,
        wrap: Sequence[str],
        ignore: Collection[str],
        directory: Path,
    ) -> None:
        super().__init__(target, layer, environment, wrap, ignore)
        self.directory = directory

    @property
    def root(self) -> Path:
        return self.directory.parent

    @property
    def log(self) -> Path:
        return self.root / f"{self.directory.name}-setup.log"

    def check_tools(self, host: Values) -> Iterable[Finding]:
        return []

    @abstractmethod
    def steps(self, bsp: Path | None) -> list[Step]: ...

    def left_to_user(self, in_project: Target) -> Iterable[Finding]:
        """Return warnings about what the user must still do in the finished project."""
        return []

    def check_websockets(self) -> list[Step]:
        """BitBake runs on the host's python3, which needs this module for a ws:// or wss:// hash server."""
        cache = self.target.manifest.cache
        addresses = [cache.hashserv or "", cache.hashserv_upstream or ""] if cache else []
        if not any(address.startswith(("ws://", "wss://")) for address in addresses):
            return []

        def check(values: Values) -> Iterator[Finding]:
            if not values.get("WEBSOCKETS"):
                message = "the host's python3 has no websockets module, so the build cannot use this hash server"
                hint = (
                    "install it, or the first build will compile for hours; "
                    "on Debian or Ubuntu, run 'sudo apt install python3-websockets'"
                )
                yield rules.HOST.at(self.target.at("cache"), message, hint)

        line = """python3 -c 'import websockets; print("WEBSOCKETS=\\"yes\\"")' 2>/dev/null; true"""
        return [Command("Check the host's Python", line, reads=("WEBSOCKETS",)), Action("check for websockets", check)]

    def check_directory(self) -> None:
        directory = self.directory
        is_free = not os.path.lexists(directory) or (directory.is_dir() and not any(directory.iterdir()))
        if not is_free and not (directory / SETUP_MARK).is_file():
            hint = "choose a new directory; for an existing project, use 'layergen build' or 'layergen setup --layers'"
            raise BadInput(f"{short(directory)} already exists and was not created by 'layergen setup'", hint)

    def mark(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        (directory / SETUP_MARK).write_text("Made by 'layergen setup', which may be run here again.\n")

    def ignore_in_git(self, directories: Sequence[Path]) -> None:
        """Ignore the directories and the log, but only under the manifest's directory or in a git repository."""
        manifest_directory = Path(os.path.abspath(self.target.document.path.parent))
        if self.root.is_relative_to(manifest_directory) or git.work_tree_of(self.directory):
            inside = [path for path in directories if path.is_relative_to(self.root)]
            patterns = [f"/{path.relative_to(self.root)}/" for path in inside]
            write_files(ignoring(self.root, [*patterns, "/*-setup.log"]))

    def clone_directories(self, clones: Sequence[Clone]) -> list[Path]:
        """Return sources/ itself, or the individual clones if sources/ also contains the user's files."""
        sources = Path(os.path.abspath(self.directory / self.target.flow.sources))
        cloned = [clone.path for clone in clones]
        for path in sources.glob("[!.]*"):
            if path not in cloned and not (path / ".git").exists():
                return cloned
        return [sources]

    @property
    def premirrors(self) -> str:
        return self.environment.get("KAS_PREMIRRORS", "")

    def manifest_clones(self) -> Iterator[Clone]:
        for name, entry in self.target.manifest.layers.items():
            if entry.git:
                source = Source(**kas_source(name, self.target))
                yield Clone(name, source, checkout_of(name, self.target, self.directory), self.premirrors)

    def clone_layers(self) -> Iterator[Step]:
        """Clone for a project that kas does not manage. With no lock file, an unpinned layer follows its branch."""
        clones = list(self.manifest_clones())
        if clones:
            yield Action("add the clones to .gitignore", lambda _: self.ignore_in_git(self.clone_directories(clones)))
        for clone in clones:
            yield from clone.steps(Clone.download_with_git, follow=True)
