"""The finished image: whether it holds what was asked for, and how to flash it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from layergen.build.steps import Artifact, shell_line
from layergen.diagnostics import Finding, ToolFailed, short
from layergen.manifest.target import Target
from layergen.render.layer import Layer

_DECOMPRESSORS = {".xz": "xzcat", ".gz": "zcat", ".bz2": "bzcat"}


def check_contents(package_list: Path, pkgdata: Sequence[Path], target: Target, layer: Layer) -> Iterator[Finding]:
    if not package_list.is_file():
        raise ToolFailed(f"the build left no package list at {short(package_list)}", "run 'layergen build'")
    installed = {line.split()[0] for line in package_list.read_text(errors="replace").splitlines() if line.strip()}
    for name, origin in layer.installs.items():
        if not _names_in_image(name, pkgdata, installed) & installed:
            message = f"'{name}' is not in the image, says {short(package_list)}"
            hint = "look for a setting that removes it or replaces IMAGE_INSTALL; 'layergen lint' may find it"
            yield Finding(origin, "error", "not-in-image", message, hint)
    for name in filter(installed.__contains__, target.manifest.image.exclude):
        message = f"'{name}' is in the image all the same, because another package depends on it"
        yield Finding(target.at("image", "exclude", name), "warning", "in-image", message)


def _names_in_image(name: str, pkgdata: Sequence[Path], installed: set[str]) -> set[str]:
    """A package may be there under its library's name (libgcc as libgcc1), or through one that provides it."""
    if not pkgdata:
        return {other for other in installed if re.fullmatch(rf"{re.escape(name)}(?:-?[\d.]+)?", other)}
    names = {name}
    for folder in pkgdata:
        providers = folder / "runtime-rprovides" / name
        for data in (folder / "runtime" / name, *(providers.iterdir() if providers.is_dir() else ())):
            if data.is_file():
                names |= {data.name, *re.findall(r"^PKG[_:]\S+: (\S+)", data.read_text(errors="replace"), re.MULTILINE)}
    return names


def sd_card(image: Path) -> Artifact:
    if not image.is_file():
        raise ToolFailed(f"the build left no image at {short(image)}")
    plain = image.with_suffix("") if image.suffix in _DECOMPRESSORS else image
    if os.path.isfile(f"{plain}.bmap"):
        return Artifact(image, shell_line("sudo", "bmaptool", "copy", short(image), "/dev/sdX"))
    write = "of=/dev/sdX bs=4M conv=fsync status=progress"
    if image != plain:
        return Artifact(image, f"{shell_line(_DECOMPRESSORS[image.suffix], short(image))} | sudo dd {write}")
    return Artifact(image, f"sudo dd {shell_line(f'if={short(image)}')} {write}")
