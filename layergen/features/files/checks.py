"""Check that the image, and then the running system, has the user's content and not another package's."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from layergen.boot.check import Check
from layergen.boot.contents import content_script
from layergen.boot.image_under_test import ImageUnderTest
from layergen.diagnostics import Finding, short
from layergen.features.files.rules import FILE_CONTENT
from layergen.formats.rootfs import TEMPORARY_SUFFIX, usrmerged
from layergen.formats.text import read_text, without_comment_lines
from layergen.image.contents import content_of_stream, record_content
from layergen.image.inspection import Inspection
from layergen.image.system import System
from layergen.layer.facts import ExpectedFile
from layergen.project.digests import is_binary
from layergen.results import Checked, Result

_CHANGED_LATER = "look for a ROOTFS_POSTPROCESS_COMMAND or an IMAGE_PREPROCESS_COMMAND that changes it"
_NOTHING = "(?!)"
# The files that are edited after all packages are installed, each with the words that an edit may remove. The edits are
# those of OE-Core's rootfs-postcommands.bbclass, of wic, and of the classes for `system.users` and data partitions.
_EDITED_FILES = {
    "/etc/default/dropbear": r"-\w*w\w*",
    "/etc/default/postinst": _NOTHING,
    "/etc/default/rcS": "no",
    "/etc/default/ssh": _NOTHING,
    "/etc/fstab": r"defaults|\d",
    "/etc/inittab": "rw",
    "/etc/pam.d/*": "nullok_secure",
    "/etc/ssh/sshd_config*": "no|prohibit-password|without-password|forced-commands-only",
    "*/serial-getty@.service": _NOTHING,
    "*/start_getty": _NOTHING,
}


def check_image(inspection: Inspection, package: str) -> Iterator[Result]:
    system = inspection.system
    if system is None or not inspection.has(package):
        return
    private = {file.source for file in inspection.layer.files.values() if file.is_private}
    for file in inspection.layer.expected_files:
        if file.package != package:
            continue
        if system.stat(file.path + TEMPORARY_SUFFIX):
            message = f"{file.path} was not put in place: the image still has {file.path}{TEMPORARY_SUFFIX}"
            yield FILE_CONTENT.at(file.origin, message, f"look for the intercept {package} in log.do_rootfs")
        elif file.source and system.stat(file.path) and usrmerged(file.path) in inspection.paths_of_other_packages:
            yield Checked(file.origin, "replaced file", 1)
            finding = _compare(file, file.source, system)
            if finding:
                yield finding
            if not finding or finding.severity != "error":
                record_content(inspection, system, file.path, is_private=file.source in private)


def _compare(file: ExpectedFile, source: Path, system: System) -> Finding | None:
    """No finding quotes the file, which may hold a secret."""
    found = system.find(file.path, follow=False)
    different = f"{file.path} in the image is not {short(source)}"
    if found.entry is None or found.entry.kind != "file":
        return FILE_CONTENT.at(file.origin, f"{different}: it is not a regular file", _CHANGED_LATER)
    with system.open(found) as built, source.open("rb") as original:
        if content_of_stream(built) == content_of_stream(original):
            return None
    if is_binary(system.read(file.path)):
        return FILE_CONTENT.at(file.origin, different, _CHANGED_LATER)
    removable = next((words for path, words in _EDITED_FILES.items() if fnmatchcase(file.path, path)), None)
    lost = _words(read_text(source)) - _words(system.text(file.path))
    if not all(re.fullmatch(removable or _NOTHING, word) for word in lost):
        return FILE_CONTENT.at(file.origin, different, _CHANGED_LATER)
    if removable is None:
        message = f"{file.path} in the image has all settings of {short(source)}, but differs from it"
        return FILE_CONTENT.at(file.origin, message, _CHANGED_LATER, severity="warning")
    message = f"the image's post-processing has edited {file.path}, as it does with the stock file"
    return FILE_CONTENT.at(file.origin, message, "image features such as debug-tweaks cause this", severity="note")


def _words(text: str) -> set[str]:
    return set(re.findall(r"""[^\s"',=]+""", without_comment_lines(text)))


def check_boot(under_test: ImageUnderTest, package: str) -> Iterator[Check]:
    """Other files are only checked to exist, because the user's programs may change them."""
    contents = under_test.built.contents if under_test.built else {}
    for file in under_test.layer.expected_files:
        if file.package == package and file.path in contents:
            script = content_script({file.path: contents[file.path]})
            yield Check("files", f"file {file.path} replaces the stock file", file.origin, script)
