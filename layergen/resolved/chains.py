"""Why a package is installed, and the manifest lines that take it out."""

from __future__ import annotations

from dataclasses import dataclass, field

from layergen.resolved.resolution import Need, installed_packages
from layergen.resolved.verification import Verification


@dataclass
class _Fix:
    exclude: list[str] = field(default_factory=list)
    remove: dict[str, list[str]] = field(default_factory=dict)
    """Words for conf.remove, by variable."""

    def __str__(self) -> str:
        parts = [f"image: {{exclude: [{', '.join(self.exclude)}]}}"] if self.exclude else []
        if self.remove:
            entries = ", ".join(f'"{variable}": {" ".join(words)}' for variable, words in self.remove.items())
            parts.append(f"conf: {{remove: {{{entries}}}}}")
        return f"write: {' and '.join(parts)}"


def removal(verification: Verification, package: str) -> tuple[str, str]:
    """The shortest chain, and a fix that cuts every chain."""
    installed, fix = verification.installed, _Fix()
    why = " -> ".join([verification.target.rootfs_image, *(need.package for need in installed[package].chain)])
    cuts: list[tuple[str, str]] = []
    while package in installed:
        need = _to_cut(installed[package])
        cuts.append((need.by.package if need.by else "", need.package))
        _add(fix, need, verification)
        installed = installed_packages(verification.resolution, verification.rootfs, cuts)
    return why, str(fix)


def _to_cut(last: Need) -> Need:
    """A packagegroup works without one of its members. A program does not, so it has to leave with its dependency."""
    for need in reversed(last.chain):
        is_of_group = need.by is not None and need.by.package.startswith("packagegroup-")
        if need.variable == "RRECOMMENDS" or (need.variable == "RDEPENDS" and is_of_group):
            return need
    return last.chain[0]


def _add(fix: _Fix, need: Need, verification: Verification) -> None:
    rootfs, name = verification.rootfs, need.package
    if need.by and need.variable == "RDEPENDS":
        fix.remove.setdefault(f"RDEPENDS:{need.by.package}", []).append(name)
        return
    is_excludable = need.variable == "RRECOMMENDS" or name in rootfs.words("IMAGE_INSTALL")
    features = [each for each in rootfs.words("IMAGE_FEATURES") if name in rootfs.words(f"FEATURE_PACKAGES_{each}")]
    if is_excludable and name not in fix.exclude:
        fix.exclude.append(name)
    if features and not need.by:
        fix.remove.setdefault("IMAGE_FEATURES", []).extend(features)
    elif not is_excludable:
        fix.remove.setdefault(f"PACKAGE_INSTALL:pn-{verification.target.rootfs_image}", []).append(name)
