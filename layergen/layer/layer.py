"""A layer in memory: its files, its conf lines, and the facts that features share."""

from __future__ import annotations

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


@dataclass(eq=False, repr=False)
class Layer:
    files: dict[str, File] = field(default_factory=dict)
    directories: list[str] = field(default_factory=list)
    """Empty directories that must exist."""
    lines: list[Line] = field(default_factory=list)
    conf: dict[str, list[ConfLine]] = field(default_factory=dict)
    """The lines of the conf fragment, by the comment above them."""
    depends: list[str] = field(default_factory=list)
    installs: dict[str, Location] = field(default_factory=dict)
    """The packages that the image must install."""
    expected_files: list[ExpectedFile] = field(default_factory=list)
    expected_directories: list[ExpectedDirectory] = field(default_factory=list)
    declared_files: list[ExpectedFile] = field(default_factory=list)
    """The paths of plain files and links, which are known before their package is rendered. They have no modes."""
    ownerships: list[Ownership] = field(default_factory=list)
    has_unlisted_files: bool = False
    """Whether the manifest installs packages whose files are not all among the expected files."""
    listed_dependencies: set[str] = field(default_factory=set)
    """The recipes and packages that the manifest lists as dependencies of its own software."""
    pypi_packages: set[str] = field(default_factory=set)
    apps: dict[str, BuiltApp] = field(default_factory=dict)
    services: dict[str, ExpectedService] = field(default_factory=dict)
    recipes: dict[str, list[str]] = field(default_factory=dict)
    """The paths of the layer's recipes, by recipe name."""
    overlays: dict[str, FpgaOverlay] = field(default_factory=dict)
    models: dict[str, InstalledModel] = field(default_factory=dict)
    kernel_arguments: KernelArguments | None = None
    kconfig: dict[str, dict[str, KconfigSetting]] = field(default_factory=dict)
    """The symbols that the layer's Kconfig fragments set, by component ("kernel" or "uboot") and name."""
    provider_changes: list[ProviderChange] = field(default_factory=list)
    queries: list[str] = field(default_factory=list)
    """Recipes, or names such as virtual/kernel, whose variables the checks of the build need."""
    config_files: list[ConfigFile] = field(default_factory=list)
    network_managers: set[str] = field(default_factory=set)
    """The network managers that the layer configures."""
    secrets: set[str] = field(default_factory=set, repr=False)
    """Values that a feature derived from a private file, in each spelling that the image contains."""
    accounts: dict[str, Account] = field(default_factory=dict)
    sd_layout: SdLayout = field(default_factory=SdLayout)
    partitions: dict[str, DataPartition] = field(default_factory=dict)
    """The data partitions by label, in their order on the disk."""
    persistent_paths: dict[str, PersistentPath] = field(default_factory=dict)
    """By their path on the running system. `layer/persistence.py` says where they are stored."""
    is_read_only: bool = False
    """Whether the rootfs is mounted read-only."""
    updates: UpdateScheme | None = None
    forbidden_packages: set[str] = field(default_factory=set)
    """Packages that a feature reports as errors if the image installs them."""
    systemd_only: set[str] = field(default_factory=set)
    """Packages that do not exist under another init system."""
    variants: dict[str, Layer] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    lint_cache: dict[Hashable, Any] = field(default_factory=dict, repr=False)
    """What `Feature.lint` has read for one variant, and can reuse for the others."""
    _claims: dict[str, Location] = field(default_factory=dict)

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
