"""The result of `build`. It is stored in the project's build directory, for `run`, `test` and `report`."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from layergen.diagnostics import BadInput, short
from layergen.manifest.target import Target

InitSystem = Literal["systemd", "sysvinit", ""]


class FileContent(BaseModel):
    size: int
    sha256: str = ""
    """Empty for a private file."""


class BuiltImage(BaseModel):
    format: Literal[1] = 1
    image: Path
    """The SD image or, for a board without one, the BSP's own artifact. It may be compressed."""
    package_list: Path
    root_partition: int = 0
    """The partition number, from 1. It is 0 for a bare file system or an unreadable image."""
    kernel: Path | None = None
    initramfs: Path | None = None
    """The initramfs, unless it is bundled in the kernel."""
    qemuboot: Path | None = None
    """The configuration for runqemu."""
    bundle: Path | None = None
    """The signed update bundle. None if the image has errors."""
    pkgdata: list[Path] = []
    cves: Path | None = None
    sbom: Path | None = None
    variables: Path | None = None
    """BitBake's dump of the image's variables."""
    init_system: InitSystem = ""
    packages: dict[str, list[str]] = {}
    """The packages that the manifest installs, each with its names in the image."""
    files: dict[str, list[str]] = {}
    """The files of each installed package that the generated layer's recipes build."""
    contents: dict[str, FileContent] = {}
    """The files that must be the same on the running system, by path."""
    programs: dict[str, list[str]] = {}
    """By recipe, the paths among `contents` that show that the system has this build of it."""
    applets_by_symbol: dict[str, str] = {}
    """The BusyBox applets that the manifest enables or disables."""
    checked: list[str] = []
    unchecked: list[str] = []
    errors: int = 0

    @property
    def summary(self) -> str:
        unchecked = [*self.unchecked, "that it boots and its services run ('layergen test' does that)"]
        return f"Checked in the image: {', '.join(self.checked) or 'nothing'}. Not checked: {'; '.join(unchecked)}."

    @property
    def modules(self) -> dict[str, list[str]]:
        """The names of the kernel modules among `files`, by package."""
        found = {package: module_names(paths) for package, paths in self.files.items()}
        return {package: names for package, names in found.items() if names}


def module_names(paths: list[str]) -> list[str]:
    """Return the names of the kernel modules among these files, which may be compressed."""
    return [Path(path).name.partition(".ko")[0] for path in paths if ".ko" in Path(path).suffixes]


def result_path(target: Target) -> Path:
    assert target.project
    image = "" if target.image == target.images[0] else f".{target.image}"
    return target.project.build_directory / f"layergen-{target.full_name}{image}.json"


def save_result(target: Target, result: BuiltImage) -> None:
    result_path(target).write_text(result.model_dump_json(indent=1) + "\n", "utf-8")


def load_result(target: Target) -> BuiltImage | None:
    """Return None before the first build."""
    path = result_path(target)
    try:
        return BuiltImage.model_validate_json(path.read_bytes()) if path.exists() else None
    except ValidationError:
        raise BadInput(
            f"{short(path)} is damaged, or was written by a newer layergen", "run 'layergen build'"
        ) from None
