"""A layer in memory: its files, its conf lines, and the facts that features share."""

from __future__ import annotations

import copy
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from layergen import rules
from layergen.bitbake.syntax import parse
from layergen.diagnostics import Finding, Location
from layergen.formats.rootfs import usrmerged
from layergen.formats.text import split_lines
from layergen.layer.assignment import Assignment
from layergen.layer.facts import (
    Account,
    BuiltApp,
    ConfigFile,
    DataPartition,
    ExpectedDirectory,
    ExpectedFile,
    ExpectedService,
    FpgaOverlay,
    InstalledModel,
    KconfigSetting,
    KernelArguments,
    Ownership,
    PersistentPath,
    ProviderChange,
    SdLayout,
    UpdateScheme,
)
from layergen.project.layer import recipe_name
from layergen.project.walk import Link


@dataclass(frozen=True)
class File:
    content: str | Path | Link
    """Text, the file to copy, or a link to make."""
    origin: Location
    """The manifest line that caused it."""
    anchors: Mapping[str, Location] = field(default_factory=dict)
    """A source map: a generated line that has one of these words comes from that manifest line, not from `origin`."""
    executable: bool | None = None
    """None if the execute bit does not matter."""
    is_optional: bool = False
    """For a bbappend: whether the key also works in an image that does not build the recipe."""
    shared: bool = False
    """Written only if it is missing, because other manifests or the user may supply it too."""
    made_from: Path | None = None
    """The input file from which the text was made."""
    is_private: bool = False
    """Whether it comes from a private file. This is set once the layer is complete."""

    @property
    def source(self) -> Path | None:
        return self.content if isinstance(self.content, Path) else self.made_from

    @cached_property
    def _lines(self) -> list[str]:
        return split_lines(self.content) if isinstance(self.content, str) else []

    def origin_of(self, line: int | None) -> Location:
        """Return the place that the user has to edit to change this line."""
        if isinstance(self.content, Path):
            return Location(self.content, line)
        text = "".join(self._lines[(line or 1) - 1 : line or 1]).rstrip("\n")
        for anchor in (text, *text.split()):
            if anchor in self.anchors:
                return self.anchors[anchor]
        return self.origin


class Line(NamedTuple):
    """A line to add to one of the project's conf files."""

    file: str
    text: str
    origin: Location
    extends: bool = False
    """Whether its quoted value is appended to the existing value, and does not replace it."""
    is_private: bool = False
    """Whether it holds a value from a private manifest."""


@dataclass(frozen=True)
class ConfLine:
    statement: Assignment | str
    """A string is any other statement, or a line of `conf.raw`."""
    origin: Location
    is_optional: bool = False
    """Whether the site's own configuration may override it, so that its final value is not checked."""

    @property
    def text(self) -> str:
        return str(self.statement)

    @cached_property
    def assignment(self) -> Assignment | None:
        if isinstance(self.statement, Assignment):
            return None if "[" in self.statement.name else self.statement
        for statement in parse(self.statement).statements:
            if statement.kind == "assignment" and not statement.flag:
                return Assignment(statement.name, statement.value, statement.operator)
        return None


class Layer:
    def __init__(self) -> None:
        self.files: dict[str, File] = {}
        self.directories: list[str] = []
        """Empty directories that must exist."""
        self.lines: list[Line] = []
        self.conf: dict[str, list[ConfLine]] = {}
        """The lines of the conf fragment, by the comment above them."""
        self.depends: list[str] = []
        self.installs: dict[str, Location] = {}
        """The packages that the image must install."""
        self.expected_files: list[ExpectedFile] = []
        self.expected_directories: list[ExpectedDirectory] = []
        self.declared_files: list[ExpectedFile] = []
        """The paths of plain files and links, which are known before their package is rendered. They have no modes."""
        self.ownerships: list[Ownership] = []
        self.has_unlisted_files = False
        """Whether the manifest installs packages whose files are not all among the expected files."""
        self.listed_dependencies: set[str] = set()
        """The recipes and packages that the manifest lists as dependencies of its own software."""
        self.pypi_packages: set[str] = set()
        self.apps: dict[str, BuiltApp] = {}
        self.services: dict[str, ExpectedService] = {}
        self.recipes: dict[str, list[str]] = {}
        """The paths of the layer's recipes, by recipe name."""
        self.overlays: dict[str, FpgaOverlay] = {}
        self.models: dict[str, InstalledModel] = {}
        self.kernel_arguments: KernelArguments | None = None
        self.kconfig: dict[str, dict[str, KconfigSetting]] = {}
        """The symbols that the layer's Kconfig fragments set, by component ("kernel" or "uboot") and name."""
        self.provider_changes: list[ProviderChange] = []
        self.queries: list[str] = []
        """Recipes, or names such as virtual/kernel, whose variables the checks of the build need."""
        self.config_files: list[ConfigFile] = []
        self.network_managers: set[str] = set()
        """The network managers that the layer configures."""
        self.secrets: set[str] = set()
        """Values that a feature derived from a private file, in each spelling that the image contains."""
        self.accounts: dict[str, Account] = {}
        self.sd_layout = SdLayout()
        self.partitions: dict[str, DataPartition] = {}
        """The data partitions by label, in their order on the disk."""
        self.persistent_paths: dict[str, PersistentPath] = {}
        """By their path on the running system. `layer/persistence.py` says where they are stored."""
        self.is_read_only = False
        """Whether the rootfs is mounted read-only."""
        self.updates: UpdateScheme | None = None
        self.forbidden_packages: set[str] = set()
        """Packages that a feature reports as errors if the image installs them."""
        self.systemd_only: set[str] = set()
        """Packages that do not exist under another init system."""
        self.variants: dict[str, Layer] = {}
        self.findings: list[Finding] = []
        self.lint_cache: dict[Hashable, Any] = {}
        """What `Feature.lint` has read for one variant, and can reuse for the others."""
        self._claims: dict[str, Location] = {}

    def with_files(self, files: Mapping[str, File]) -> Layer:
        """Return a shallow copy that also has these files. They replace any at the same paths."""
        other = copy.copy(self)
        other.files = {**self.files, **files}
        return other

    def add(self, path: str, file: File) -> None:
        rivals = [path] if path in self.files else []
        if path.endswith(".bb"):
            # The user's own directories may hold several versions of a recipe.
            namesakes = self.recipes.setdefault(recipe_name(path), [])
            rivals += [other for other in namesakes if self.files[other].origin != file.origin]
            namesakes.append(path)
        if rivals and self.files[rivals[0]].content != file.content:
            first = self.files[rivals[0]].origin
            message = f"{Path(path).name} also comes from {first.seen_from(file.origin)}"
            self.report(rules.MANIFEST_CLASH.at(file.origin, message, "rename one of them"))
        self.files.setdefault(path, file)

    def claim(self, path: str, origin: Location, *, is_directory: bool = False) -> None:
        """Reserve a path in the rootfs. Several entries may share a directory, but not a file."""
        parts = usrmerged(path).split("/")
        whole = "/".join(parts)
        parents = ["/".join(parts[:length]) for length in range(2, len(parts))]
        # A directory is claimed with a slash at its end, so a key without one is a file.
        conflicting = [whole, *parents] if is_directory else [whole, f"{whole}/", *parents]
        for key in conflicting:
            if key in self._claims:
                message = f"{path} is also claimed by {self._claims[key].seen_from(origin)}"
                self.report(rules.MANIFEST_CLASH.at(origin, message, "use only one entry for each path in the image"))
                break
        self._claims[f"{whole}/" if is_directory else whole] = origin
        for parent in parents:
            self._claims[f"{parent}/"] = origin

    def is_claimed(self, path: str) -> bool:
        """Whether the path is claimed as a file or as a directory."""
        whole = usrmerged(path)
        return whole in self._claims or f"{whole}/" in self._claims

    def configure(
        self, comment: str, statement: Assignment | str, origin: Location, *, is_optional: bool = False
    ) -> None:
        self.conf.setdefault(comment, []).append(ConfLine(statement, origin, is_optional))

    @property
    def conf_lines(self) -> list[ConfLine]:
        """All lines of the conf fragment, in order."""
        return [line for lines in self.conf.values() for line in lines]

    @property
    def boot_overlays(self) -> list[str]:
        """The paths of the device tree overlays in the rootfs that the boot loader applies."""
        return [file.path for file in self.expected_files if file.is_for_bootloader and file.path.endswith(".dtbo")]

    def report(self, finding: Finding) -> None:
        self.findings.append(finding)
