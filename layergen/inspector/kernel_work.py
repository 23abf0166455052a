"""What the kernel recipe's work directory shows: which fragments it unpacked, and whether it merged them."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from layergen.formats.text import text_of, without_comment_lines
from layergen.inspector.build import Build

# BitBake logs this for each entry of SRC_URI, in order (lib/bb/fetch2/__init__.py, FetchMethod.unpack).
_UNPACKED = re.compile(r"^NOTE: Unpacking (/.*\.cfg) to (/.*)$", re.MULTILINE)
# A make target or an unconditional copy that replaces .config. olddefconfig and savedefconfig keep it.
_NEW_CONFIG = re.compile(
    r"""^[ \t]*(?:oe_runmake|make)\b.*[ ](?:[-\w.]+_)?defconfig\b
      | ^(?:\t|[ ]{4})(?:cp|install)[ ].*defconfig"?[ ]+\S*/\.config"?$""",
    re.MULTILINE | re.VERBOSE,
)


@dataclass(frozen=True)
class KernelWork:
    recipe: str
    machine: str
    log: Path
    """TMPDIR/work/ARCH/RECIPE/VERSION/temp/log.do_unpack. rm_work keeps this directory."""

    @property
    def source(self) -> Path:
        return self.log.parents[5] / "work-shared" / self.machine / "kernel-source"

    @property
    def fragments(self) -> list[Path]:
        """The .cfg files in SRC_URI, in the order in which they are merged."""
        return [Path(source) for source, _ in _UNPACKED.findall(text_of(self.log))]

    def has_changed(self, fragment: Path) -> bool:
        """Whether a fragment was edited or removed after the build had unpacked it."""
        if not fragment.is_file():
            return True
        copy = Path(dict(_UNPACKED.findall(text_of(self.log)))[str(fragment)], fragment.name)
        is_same = copy.is_file() and copy.read_bytes() == fragment.read_bytes()
        return not is_same and fragment.stat().st_mtime > self.log.stat().st_mtime

    @property
    def is_deployed(self) -> bool:
        """Whether the deployed kernel is known to come from this directory, and not from the sstate cache."""
        version, recipe, arch, _, temporary = self.log.parents[1:6]
        stamps = (temporary / "stamps" / arch.name / recipe.name).glob(f"{version.name}.do_deploy.*")
        unpacked = self.log.stat().st_mtime
        return any(".sigdata." not in stamp.name and stamp.stat().st_mtime >= unpacked for stamp in stamps)

    def why_no_fragment_applies(self) -> str:
        """Return the cause and its fix if the recipe's tasks discard all fragments, or else nothing."""
        configure = without_comment_lines(text_of(self.log.with_name("run.do_configure")))
        if not configure or re.search(r"merge_config|\.cfg\b", configure):
            return ""
        if not self.log.with_name("run.do_kernel_configme").exists():
            return f"{self.recipe} does not merge fragments; inherit kernel-yocto, or run merge_config.sh"
        if _NEW_CONFIG.search(configure):
            return (
                f"do_configure of {self.recipe} makes a new .config from a defconfig, which drops the merged fragments;"
                " remove that step, and set KBUILD_DEFCONFIG"
            )
        return ""


def find_kernel_work(build: Build) -> KernelWork | None:
    """Return None if the kernel was never unpacked in this build directory."""
    for pkgdata in build.outputs.pkgdata:
        pattern = f"work/{pkgdata.name.replace('-', '_')}-*/{build.kernel_recipe}/*/temp/log.do_unpack"
        if logs := list(filter(Path.is_file, pkgdata.parents[1].glob(pattern))):
            return KernelWork(build.kernel_recipe, pkgdata.name, max(logs, key=os.path.getmtime))
    return None
