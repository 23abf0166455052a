"""What setup asks git itself. Downloads are steps instead, so that they show in the log and in a dry run."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from layergen.diagnostics import ToolFailed, short

# git exports these to a hook or an alias. They would point every command at the user's repository.
REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


def _call(directory: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
    # Without the second, `git status` rewrites the index.
    environment |= {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}
    try:
        return subprocess.run(["git", "-C", directory, *arguments], env=environment, capture_output=True, check=False)
    except FileNotFoundError:
        raise ToolFailed("git is not installed") from None


def query(directory: Path, *arguments: str) -> str | None:
    """The command's output, or None if it fails."""
    done = _call(directory, *arguments)
    return None if done.returncode else os.fsdecode(done.stdout).strip()


def run(directory: Path, *arguments: str) -> str:
    done = _call(directory, *arguments)
    if done.returncode:
        raise ToolFailed(f"git failed in {short(directory)}: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout).strip()


def is_work_tree(directory: Path) -> bool:
    """In a directory that is no repository, git works on the one that encloses it."""
    top = query(directory, "rev-parse", "--show-toplevel")
    return bool(top) and Path(str(top)).resolve() == directory.resolve()


def update_submodules(directory: Path, mirrored: Callable[[str], str]) -> None:
    """kas does not clone submodules."""
    options = []
    urls = query(directory, "config", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.url$") or ""
    for line in urls.splitlines():
        url = line.split()[-1]
        if mirrored(url) != url:
            # git refuses a local submodule by default, and here the user has asked for that mirror.
            options += ["-c", f"url.{mirrored(url)}.insteadOf={url}", "-c", "protocol.file.allow=always"]
    run(directory, *options, "submodule", "update", "--init")


def merge_text(current: bytes, base: bytes, new: bytes) -> bytes | None:
    """`current` with the changes from `base` to `new`. None if they conflict."""
    with tempfile.TemporaryDirectory() as scratch:
        files = {"current": current, "base": base, "new": new}
        for name, content in files.items():
            Path(scratch, name).write_bytes(content)
        done = _call(Path(scratch), "merge-file", "--stdout", *files)
    return None if done.returncode else done.stdout
