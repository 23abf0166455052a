"""Compile an overlay's source with the host's cpp and dtc, in the same way as devicetree.bbclass."""

from __future__ import annotations

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from layergen.diagnostics import Location
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import read_text, to_bytes, without_bom

# DTC_PPFLAGS in oe-core's devicetree.bbclass.
CPP_FLAGS = ("-nostdinc", "-undef", "-D__DTS__", "-x", "assembler-with-cpp")
_TIMEOUT_SECONDS = 20
# A directive, a continued line or a predefined macro. Properties such as #address-cells are not directives.
_FOR_CPP = lazy_pattern(r"(?m)^\s*#\s*(?!\w+[-,][-,\w]*\s*[=;])|\\\r?$|__[A-Z]+__")
_ERROR_WITH_LOCATION = lazy_pattern(
    r"(?:Lexical error: |Error: |ERROR: )?(?P<file>/[^\n]*?):(?P<line>\d+)[-.:\d]* ?(?P<text>.*(?:rror|ERROR).*|.*)"
)


def first_error(source: Path, include_directories: Sequence[Path]) -> tuple[Location, str] | None:
    """Return dtc's first error.

    The result is also None if the source cannot be compiled here, because dtc or a kernel header is missing.
    """
    if not shutil.which("dtc"):
        return None
    directories = [source.parent, *include_directories]
    command = ["dtc", "-@", "-q", "-I", "dts", "-O", "dtb", "-o", "/dev/null"]
    for directory in directories:
        command += ["-i", str(directory)]
    try:
        text = _preprocessed(source, directories)
        if text is None:
            return None
        compiled = subprocess.run([*command, "-"], input=text, capture_output=True, timeout=_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        return None
    stderr = compiled.stderr.decode(errors="replace").replace("<stdin>", str(source))
    if not compiled.returncode or "Couldn't open" in stderr:
        return None
    if error := _ERROR_WITH_LOCATION.match(stderr):
        return Location(Path(error["file"]), int(error["line"])), error["text"].strip(": ")
    return Location(source), stderr.strip().partition("\n")[0]


def _preprocessed(source: Path, directories: Sequence[Path]) -> bytes | None:
    """Return None if cpp fails, or if the source needs cpp and the host does not have it."""
    text = without_bom(read_text(source))
    if not _FOR_CPP.search(text):
        # Starting cpp takes longer than dtc's whole run. Unlike cpp, dtc needs a newline after a final // comment.
        return to_bytes(text if text.endswith("\n") else f"{text}\n")
    if not shutil.which("cpp"):
        return None
    command = ["cpp", *CPP_FLAGS, *(f"-I{directory}" for directory in directories), str(source)]
    done = subprocess.run(command, capture_output=True, timeout=_TIMEOUT_SECONDS, stdin=subprocess.DEVNULL)
    return None if done.returncode else done.stdout
