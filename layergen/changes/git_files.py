"""Maintain the layer's .gitignore and .gitattributes, so that git treats a copied file like its source.

The user and other manifests may also have lines in these files, so each manifest keeps its own between two comments.
"""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from layergen.changes.content import editable_bytes
from layergen.changes.plan import Change, DestinationPlan, Wanted
from layergen.formats.text import to_bytes
from layergen.host import git
from layergen.layer.fragment import fragment_path

# Temporary files, which a killed run can leave behind.
_STAGED_FILES = ".layergen-*.tmp"


class _Block(NamedTuple):
    """One manifest's lines in a git file."""

    manifest: str

    @property
    def _marks(self) -> tuple[str, str]:
        return f"# Begin layergen manifest '{self.manifest}'", f"# End layergen manifest '{self.manifest}'"

    def _find(self, data: bytes) -> re.Match[bytes] | None:
        begin, end = (re.escape(to_bytes(mark)) for mark in self._marks)
        return re.search(rb"(?ms)^%b\r?\n(.*?)^%b\r?$\n?" % (begin, end), data)

    def lines_in(self, data: bytes) -> list[str]:
        found = self._find(data)
        return list(map(os.fsdecode, found[1].splitlines())) if found else []

    def lines_at(self, path: Path) -> list[str]:
        return self.lines_in(path.read_bytes()) if path.is_file() else []

    def put(self, lines: Sequence[str], data: bytes) -> bytes:
        if list(lines) == self.lines_in(data):
            return data
        begin, end = self._marks
        block = to_bytes("\n".join([begin, *lines, end, ""])) if lines else b""
        if found := self._find(data):
            return data[: found.start()] + block + data[found.end() :]
        # The last matching pattern wins (gitignore(5)), so the block goes at the end.
        return data + (b"\n" if data and not data.endswith(b"\n") else b"") + block


def has_only_blocks(data: bytes) -> bool:
    """Return whether the file has no lines of the user's."""
    return not re.sub(rb"(?ms)^# Begin layergen manifest .*?^# End layergen manifest [^\n]*", b"", data).strip()


def plan_git_files(plan: DestinationPlan, wanted: Wanted) -> None:
    layers = {wanted.layer} if wanted.layer else set()
    # If the manifest is being removed from a layer, its conf fragment identifies that layer.
    fragment = fragment_path(wanted.name)
    for key in plan.before.files:
        if f"/{key}".endswith(f"/{fragment}"):
            layers.add(plan.destination.path(key).parents[2])
    if not wanted.layer and not plan.destination.shared_files:
        layers.add(plan.destination.root)
    for layer in sorted(layers):
        _plan_block(plan, layer / ".gitignore", _ignore_lines(layer, plan))
        # `export kas` may share the layer's directory and record, but does not know the layer's files.
        if wanted.layer or wanted.preserves is None:
            _plan_block(plan, layer / ".gitattributes", _attribute_lines(layer, wanted))


def _ignore_lines(layer: Path, plan: DestinationPlan) -> list[str]:
    """A pattern stays after its file is deleted, because other clones have the file until they apply the manifest."""
    lines = set(_Block(plan.after.name).lines_at(layer / ".gitignore"))
    if not lines and not plan.after.private:
        return []
    owned = {path for path in map(plan.destination.path, plan.after.files) if layer in path.parents}
    if not owned:
        return []
    private = owned.intersection(map(plan.destination.path, plan.after.private))
    public: set[Path] = set()
    for path in owned - private:
        public.update(entry for entry in (path, *path.parents) if layer in entry.parents)
    # A copied .gitignore could re-include the files next to it, unless their whole directory is ignored.
    private |= {path.parent for path in private if path.name == ".gitignore"} - public
    lines.update(pattern_for(path, layer) for path in private)
    lines.difference_update(pattern_for(path, layer) for path in public)
    lines.discard(_STAGED_FILES)
    return [_STAGED_FILES, *sorted(lines)] if lines else []


def local_excludes(plan: DestinationPlan) -> list[Change]:
    """List private files in .git/info/exclude, because they stay on disk when the user switches to another branch."""
    top = git.work_tree_of(plan.record_path)
    if top is None or not (plan.before.private or plan.after.private) or git.ignored([plan.record_path]):
        return []
    path = git.exclude_file(top)
    if path is None or not os.access(path if path.exists() else path.parents[1], os.W_OK):
        return []

    def patterns(keys: Iterable[str]) -> set[str]:
        files = (file.parent.resolve() / file.name for file in map(plan.destination.path, keys))
        return {pattern_for(file, top) for file in files if file.is_relative_to(top)}

    # Keep the patterns of files that this plan does not know: they belong to another branch.
    block, old = _Block(plan.after.name), path.read_bytes() if path.exists() else None
    lines = set(block.lines_at(path)) - patterns([*plan.before.private, *plan.after.files])
    new = block.put(sorted(lines | patterns(plan.after.private)), old or b"")
    return [Change(path, old, new, is_users=True)] if new != (old or b"") else []


def pattern_for(path: Path, layer: Path) -> str:
    """Return a git pattern for this path. `?` replaces spaces and control characters, which would end the pattern."""
    escaped = re.sub(r"[\\*?\[]", r"\\\g<0>", path.relative_to(layer).as_posix())
    return "/" + re.sub(r"[\x00-\x20]", "?", escaped)


def _attribute_lines(layer: Path, wanted: Wanted) -> list[str]:
    """Return .gitattributes lines for the copies that would otherwise lack an attribute of their source."""
    present = _Block(wanted.name).lines_at(layer / ".gitattributes")
    patterns = {line.partition(" ")[0]: line for line in present}
    sources = {}
    for copy, file in wanted.files.items():
        if file.source and not file.is_private and layer in copy.parents:
            sources[copy] = file.source.resolve()
    of_sources = git.attributes(sources.values())
    of_copies = git.attributes(copy for copy, source in sources.items() if of_sources.get(source))
    lines = []
    for copy, source in sources.items():
        pattern, words = pattern_for(copy, layer), of_sources.get(source)
        if words is None:
            # The source is not in a repository, as in an exported tree. Keep the existing line.
            if pattern in patterns:
                lines.append(patterns[pattern])
        elif words and (pattern in patterns or not set(words) <= set(of_copies.get(copy, words))):
            lines.append(" ".join([pattern, *words]))
    return sorted(lines)


def _plan_block(plan: DestinationPlan, path: Path, lines: list[str]) -> None:
    block = _Block(plan.after.name)
    if not lines and not block.lines_at(path):
        return
    if path.is_symlink():
        plan.refuse(path, f"git does not read a {path.name} that is a symbolic link", "replace it with a file")
        return
    old = editable_bytes(path)
    plan.git_files[path] = lambda data: block.put(lines, data)
    new = block.put(lines, old or b"") or None
    if new != old:
        both = block.put(list(dict.fromkeys([*block.lines_at(path), *lines])), old or b"")
        plan.changes.append(Change(path, old, new, is_users=True, interim=both))
