"""What the set-up of every flow has to do."""

from __future__ import annotations

import os
import re
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from layergen.bootstrap.clones import Clone, Source
from layergen.builder.steps import Script, Step, Values
from layergen.diagnostics import BadInput, Finding, short
from layergen.manifest.target import Target
from layergen.project.base import SETUP_MARK
from layergen.render.further_layers import checkout_of
from layergen.render.layer import Layer


class Setup(Script):
    runs_bitbake = False
    # BitBake's HOSTTOOLS that a fresh Debian or Ubuntu lacks.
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

    def check_directory(self) -> None:
        directory = self.directory
        is_free = not os.path.lexists(directory) or (directory.is_dir() and not any(directory.iterdir()))
        if not is_free and not (directory / SETUP_MARK).is_file():
            hint = (
                "name a new directory; for a project that you have, use 'layergen build' or 'layergen setup --layers'"
            )
            raise BadInput(f"{short(directory)} holds something that 'layergen setup' did not make", hint)

    def mark(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        (directory / SETUP_MARK).write_text("Made by 'layergen setup', which may be run here again.\n")

    @property
    def premirrors(self) -> str:
        return self.environment.get("KAS_PREMIRRORS", "")

    def manifest_clones(self) -> Iterator[Clone]:
        for name, entry in self.target.manifest.layers.items():
            if entry.git:
                commit = entry.rev if re.fullmatch(r"[0-9a-f]{40}", entry.rev or "") else None
                tag = entry.tag or (None if commit else entry.rev)
                source = Source(entry.git, None if tag else entry.branch, tag, commit)
                yield Clone(name, source, checkout_of(name, self.target, self.directory), self.premirrors)

    def clone_layers(self) -> Iterator[Step]:
        """For a project that kas does not manage. It has no lock, so a layer that is not pinned follows its branch."""
        for clone in self.manifest_clones():
            yield from clone.steps(Clone.download_with_git, follow=True)
