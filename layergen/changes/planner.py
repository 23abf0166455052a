"""Make a plan by comparing the wanted state with the disk and the records."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from layergen import rules
from layergen.changes import private
from layergen.changes.content import digest_on_disk, is_script, on_disk
from layergen.changes.git_files import plan_git_files
from layergen.changes.plan import Change, DestinationPlan, Move, Wanted
from layergen.changes.private import files_at
from layergen.conf_files import MENU_FILES
from layergen.diagnostics import BadInput, Location, counted, short
from layergen.formats.text import to_bytes
from layergen.layer.layer import File
from layergen.project.destination import Destination
from layergen.project.digests import Content, digest, digests
from layergen.project.layer import DiskLayer, recipe_name
from layergen.project.record import Record, read_records
from layergen.project.walk import Link

_METADATA = ("recipes*/**/*.bb", "recipes*/**/*.bbappend", "classes*/*.bbclass", "conf/machine/*", "conf/distro/*")
_FORCE = "--force, which keeps a backup"
_HAND_OVER = f"to let the manifest manage it, use {_FORCE} that 'layergen remove' restores"
_MOVE_AWAY = f"move it away, or use {_FORCE}"

# The type of lines.plan_lines.
PlanLines = Callable[[DestinationPlan, Wanted, dict[str, Record], list[Path], Iterable[str]], None]


def make_plan(
    destination: Destination, wanted: Wanted, plan_lines: PlanLines | None, *, force: bool = False
) -> DestinationPlan:
    return _Planner(destination, wanted, plan_lines, force).make_plan()


def _with_parents(paths: Iterable[Path]) -> set[Path]:
    found: set[Path] = set()
    for path in paths:
        found.update((path, *path.parents))
    return found


def _content(file: File) -> Content:
    return to_bytes(file.content) if isinstance(file.content, str) else file.content


def _writing(path: Path, old: Content | None, file: File) -> Change:
    return Change(path, old, _content(file), file.executable, is_private=file.is_private)


def _is_intact(path: Path, file: File, known: list[str], new: list[str]) -> bool:
    """Return whether a file with the wanted digest also has the wanted mode and line endings."""
    if isinstance(file.content, Link):
        return True
    mode, change = path.stat().st_mode, _writing(path, None, file)
    is_executable = bool(mode & 0o100)
    is_too_readable = mode & ~change.mode & 0o044
    if file.executable not in (None, is_executable) or is_too_readable:
        return False
    # Line endings matter in a script, and when the line endings of the input have changed.
    if known != new or is_script(_content(file)):
        return digests(path) == new
    return True


class _Planner:
    """`own` is this manifest's record, and `peers` are those of the other manifests at the destination."""

    def __init__(self, destination: Destination, wanted: Wanted, plan_lines: PlanLines | None, force: bool) -> None:
        self.destination, self.wanted, self.force = destination, wanted, force
        self.plan_lines = plan_lines
        self.peers = read_records(destination)
        recorded = wanted.name in self.peers
        self.own = self.peers.pop(wanted.name, Record(name=wanted.name))
        self.after = Record(name=wanted.name, displaced=dict(self.own.displaced), linked=self.own.linked)
        self.plan = DestinationPlan(destination, self.own, self.after, recorded, keeps_record=not wanted.is_nothing)
        self.owners: dict[str, str] = {}
        for name, peer in self.peers.items():
            self.owners.update(dict.fromkeys(peer.files, name))
        self.set_aside: set[Path] = set()
        self.users_layers: list[Path] = []
        self.unrecorded: list[Path] = []
        self.inputs = {file.content.resolve() for file in wanted.files.values() if isinstance(file.content, Path)}
        self.needed_directories = _with_parents({path.parent for path in wanted.files}.union(wanted.directories))

    def make_plan(self) -> DestinationPlan:
        wanted = self.wanted
        if wanted.is_nothing and self.own.linked:
            self._leave_layer_to_other_projects()
            return self.plan
        self._replace_own_links()
        self._check_paths()

        for path, file in wanted.files.items():
            if file.shared:
                self._want_shared(path, file)
            else:
                self._want_owned(path, file)
        for path in wanted.directories:
            self._want_directory(path)
        self._check_duplicate_recipes()
        self.users_layers = self._layers_with_users_recipes()
        self._edit_conf_files(self.destination.shared_files)
        self._release_files()
        self._plan_directories()
        self._restore_displaced()
        private.plan_private_files(self.plan, wanted, self.peers.values(), force=self.force)
        plan_git_files(self.plan, wanted)
        if not self.plan.recorded and not wanted.is_nothing:
            self._report_first_run()
        return self.plan

    def _leave_layer_to_other_projects(self) -> None:
        self.plan.keeps_record = True
        self._edit_conf_files(MENU_FILES)
        edits = {name: edited for name, edited in self.own.edits.items() if name not in MENU_FILES}
        self.plan.after = self.own.model_copy(update={"edits": edits, "complete": True})
        message = "another project uses this layer through a symlink, so the manifest's files were kept"
        self.plan.report(rules.RECORD.at(Location(self.destination.home), message, "run 'layergen remove' there too"))

    def _replace_own_links(self) -> None:
        """Delete our symlinks that must become directories, so that the files behind them count as missing."""
        for path in self.needed_directories.intersection(map(self.destination.path, self.own.files)):
            if path.is_symlink() and not self._make_way(path):
                self._in_the_way(path, "this symlink has local changes", f"delete it, or use {_FORCE}")

    def _is_cleared(self, path: Path) -> bool:
        return bool(self.set_aside) and not self.set_aside.isdisjoint(path.parents)

    def _check_paths(self) -> None:
        for path in (*self.wanted.files, *self.wanted.directories):
            if not self._is_cleared(path) and not self.destination.holds(path):
                message = f"{short(path)} would be outside {short(self.destination.root)}"
                raise BadInput(message, "one of its parent directories is a symlink")
        for path in (*self.wanted.files, *map(self.destination.path, (*self.own.files, *self.own.shared))):
            if not self._is_cleared(path) and self._is_input(path):
                message = f"{short(path)} is both an input of the manifest and a file that layergen writes"
                raise BadInput(message, "keep the manifest's inputs outside the layer")

    def _is_input(self, path: Path) -> bool:
        return Path(os.path.realpath(path.parent), path.name) in self.inputs

    def _report_first_run(self) -> None:
        """Report what the user should know when a manifest is first applied to this destination."""
        if self.unrecorded:
            others = len(self.unrecorded) - 1
            which = f"this and {counted(others, 'other file')}, so they are" if others else "this file, so it is"
            pronoun = "them" if others else "it"
            message = f"there is no record of {which} treated as yours, and 'layergen remove' will not delete {pronoun}"
            hint = f"{_HAND_OVER}; if the record was lost, restore it from version control"
            self.plan.report(rules.RECORD.at(Location(self.unrecorded[0]), message, hint, severity="warning"))
        for name in self.peers:
            location = Location(self.destination.record_path(name))
            message = f"the manifest '{name}' is also applied here"
            self.plan.report(rules.RECORD.at(location, message, self._if_renamed(name)))

    def _if_renamed(self, name: str) -> str:
        return f"if that is this manifest's old name, run: layergen remove {short(self.destination.root)} --name {name}"

    def _want_owned(self, path: Path, file: File) -> None:
        key, content = self.destination.key(path), _content(file)
        new, present = digests(content), None if self._is_cleared(path) else digest_on_disk(path)
        known = self.own.files.get(key) or self.own.shared.get(key)
        if key in self.owners:
            owner = self.owners[key]
            self.plan.refuse(path, f"this file belongs to the manifest '{owner}'", self._if_renamed(owner))
            return
        if present == new[0] and not known and not self.force and not file.is_private:
            self.unrecorded.append(path)
            return
        self.after.files[key] = new
        if file.is_private:
            self.after.private.append(key)
        if present is None or (not present and self._make_way(path)):
            self._create(path, file)
            return
        if present == new[0] and known:
            if _is_intact(path, file, known, new) and (file.is_private or key not in self.own.private):
                return
        elif not known:
            self._in_the_way(path, "layergen does not own this file", _MOVE_AWAY, foreign=True)
        elif present not in known:
            self._edited_by_hand(path, file, is_file=bool(present))
        self.plan.changes.append(_writing(path, on_disk(path) if present else None, file))

    def _edited_by_hand(self, path: Path, file: File, *, is_file: bool) -> None:
        is_private = file.is_private or self.destination.key(path) in self.own.private
        edit = Change(path, _content(file), on_disk(path), is_private=is_private) if is_file else None
        hint = f"move the changes into the manifest, or use {_FORCE}"
        self._in_the_way(path, "this file has local changes", hint, edit)

    def _make_way(self, path: Path) -> bool:
        """Delete a file or directory that is in the way, if layergen owns all of it. Return whether it does."""
        files = files_at(path)
        ours = (digest_on_disk(file) in self.own.files.get(self.destination.key(file), ()) for file in files)
        if not all(ours) or (path not in files and self.destination.key(path) not in self.own.folders):
            return False
        if path not in self.set_aside:
            self.set_aside.add(path)
            self.plan.changes += (Change(file, on_disk(file), None, makes_way=True) for file in files)
        return True

    def _want_shared(self, path: Path, file: File) -> None:
        """Plan a file that manifests share. Its first recorded digest is ours; the rest are what the others wrote."""
        key, new, present = self.destination.key(path), digest(_content(file)), digest_on_disk(path)
        own = self.own.shared.get(key) or self.own.files.get(key, [])
        known = list(own)
        for peer in self.peers.values():
            known += peer.shared.get(key, ())
        outdated = own and (own[0] != new or not self.own.complete)
        if present is None or (outdated and present != new and present in known):
            if present is None:
                self._create(path, file)
            else:
                self.plan.changes.append(Change(path, path, _content(file)))
            self.after.shared[key] = [new]
            for name, peer in self.peers.items():
                if key in peer.shared and new not in peer.shared[key]:
                    peer.shared[key].append(new)
                    self.plan.peers_to_update[name] = peer
        elif known:
            accepted = [new]
            if present != new:
                accepted += own
                if present in known:
                    accepted.append(present)
            self.after.shared[key] = list(dict.fromkeys(accepted))

    def _create(self, path: Path, file: File) -> None:
        self._clear_way_to(path.parent)
        self.plan.changes.append(_writing(path, None, file))

    def _want_directory(self, path: Path) -> None:
        if path in self.set_aside or self._is_cleared(path) or not os.path.isdir(path):
            self._clear_way_to(path)
            self.plan.new_directories.append(path)

    def _clear_way_to(self, directory: Path) -> None:
        if directory in self.set_aside or self._is_cleared(directory):
            return
        nearest = directory
        while not os.path.lexists(nearest):
            nearest = nearest.parent
        if not os.path.isdir(nearest) and not self._make_way(nearest):
            self._in_the_way(nearest, "a directory is needed here", _MOVE_AWAY, foreign=True)

    def _layers_with_users_recipes(self) -> list[Path]:
        """Return the layers that we are leaving, but that contain the user's recipes. They stay in the build."""
        layers = []
        for key in self.own.shared:
            conf = self.destination.path(key)
            root = conf.parent.parent
            if conf.name != "layer.conf" or conf in self.wanted.files or self._stays(key):
                continue
            if root != self.destination.root and self.destination.key(root) not in self.own.folders:
                continue
            if found := self._users_metadata_in(root):
                message = f"{short(found)} is yours, so this layer keeps its layer.conf and stays in the build"
                self.plan.report(rules.RECORD.at(Location(root), message))
                layers.append(root)
        return layers

    def _users_metadata_in(self, layer: Path) -> Path | None:
        for pattern in _METADATA:
            for path in sorted(layer.glob(pattern)):
                if not self._is_recorded(self.destination.key(path)):
                    return path
        return None

    def _is_recorded(self, key: str) -> bool:
        is_ours = key in self.own.files or key in self.own.shared
        return (is_ours and key not in self.own.displaced) or key in self.owners

    def _stays(self, key: str) -> bool:
        """Return whether another manifest or another command still needs a recorded file."""
        return any(key in peer.shared for peer in self.peers.values()) or self._is_preserved(key)

    def _is_preserved(self, key: str) -> bool:
        """Return whether a recorded file belongs to another command."""
        if self.wanted.preserves is None:
            return False
        return self.wanted.preserves(key) and self.destination.path(key) not in self.wanted.files

    def _check_duplicate_recipes(self) -> None:
        """Refuse two recipes with the same name. BitBake would silently build only one of them."""
        names = {recipe_name(path): file for path, file in self.wanted.files.items() if path.suffix == ".bb"}
        if not self.wanted.layer or not names:
            return
        for path in DiskLayer(self.wanted.layer).recipes():
            key, name = self.destination.key(path), recipe_name(path)
            if name not in names or path in self.wanted.files or key in self.own.files or key in self.own.shared:
                continue
            message = f"the recipe '{name}' is also generated by {names[name].origin}"
            if key in self.owners:
                message += f"; this one belongs to the manifest '{self.owners[key]}'"
                self.plan.refuse(path, message, "rename one of them")
            else:
                self._in_the_way(path, message, f"{_HAND_OVER}; otherwise, rename one of them", foreign=True)

    def _edit_conf_files(self, names: Iterable[str]) -> None:
        if self.destination.shared_files:
            assert self.plan_lines
            self.plan_lines(self.plan, self.wanted, self.peers, self.users_layers, names)

    def _release_files(self) -> None:
        """Delete the recorded files that are no longer wanted."""
        for key, known in (self.own.files | self.own.shared).items():
            path = self.destination.path(key)
            if path in self.wanted.files or self.set_aside.intersection((path, *path.parents)):
                continue
            if self._is_preserved(key):
                section = self.after.files if key in self.own.files else self.after.shared
                section[key] = known
                if key in self.own.private:
                    self.after.private.append(key)
            if self._stays(key) or (path.name == "layer.conf" and path.parent.parent in self.users_layers):
                continue
            present = None if path in self.needed_directories else digest_on_disk(path)
            if present in known:
                self.plan.changes.append(Change(path, on_disk(path), None))
            elif present is not None and key in self.own.files and not self._is_restored(key):
                hint = f"delete it yourself, or use {_FORCE}"
                self._in_the_way(path, "cannot delete this file: it has local changes", hint)

    def _is_restored(self, key: str) -> bool:
        """An interrupted `remove` may already have restored the user's own file."""
        return key in self.own.displaced and not os.path.lexists(self.destination.path(self.own.displaced[key]))

    def _plan_directories(self) -> None:
        kept = [*map(self.destination.path, (*self.after.files, *self.after.shared))]
        kept += (self.destination.shared_files[name] for name in self.after.edits)
        directories = {path.parent for path in kept}.union(self.wanted.directories)
        directories.update(self.destination.path(key) for key in self.own.folders if self._is_preserved(key))
        needed = _with_parents(directories)
        created: set[Path] = set()
        for record in (self.own, *self.peers.values()):
            created.update(map(self.destination.path, record.folders))
        ours = []
        for directory in needed:
            if self.destination.root not in directory.parents:
                continue
            is_replaced = directory in self.set_aside or self._is_cleared(directory)
            if directory in created or is_replaced or not os.path.isdir(directory):
                ours.append(self.destination.key(directory))
        self.after.folders = sorted(ours)
        self.plan.stale_directories = sorted(set(map(self.destination.path, self.own.folders)) - needed, reverse=True)

    def _restore_displaced(self) -> None:
        """Restore each of the user's files that --force moved away, as soon as its path is free again."""
        vacated = {change.path for change in self.plan.changes if change.new is None} | self.set_aside
        recipes = {recipe_name(path) for path in self.wanted.files if path.suffix == ".bb"}
        for key, kept in self.own.displaced.items():
            path, backup = self.destination.path(key), self.destination.path(kept)
            if (
                path in self.wanted.files
                or self._is_preserved(key)
                or path in self.needed_directories
                or (path.suffix == ".bb" and recipe_name(path) in recipes)
            ):
                continue
            del self.after.displaced[key]
            emptied = path in self.plan.stale_directories and vacated.issuperset(files_at(path))
            free = not os.path.lexists(path) or path in vacated or emptied
            if free and os.path.lexists(backup):
                self.plan.restores.append(Move(backup, path))
            elif free:
                message = f"cannot restore your file: the backup {short(backup)} is missing"
                self.plan.report(rules.RECORD.at(Location(path), message, severity="warning"))
            elif os.path.lexists(backup):
                message = f"this path is now in use, so your file stays at {short(backup)}"
                self.plan.report(rules.RECORD.at(Location(path), message, severity="warning"))

    def _in_the_way(
        self, path: Path, message: str, hint: str, change: Change | None = None, foreign: bool = False
    ) -> None:
        """Report a conflict or, with --force, back the path up. A `foreign` file is restored by `remove`."""
        if path in self.set_aside:
            return
        self.set_aside.add(path)
        if not self.destination.holds(path) or any(map(self._is_input, files_at(path))):
            hint = "it is an input of the manifest, or is outside the project: move it yourself"
            self.plan.refuse(path, message, hint)
            return
        if not self.force:
            self.plan.refuse(path, message, hint, change)
            return
        backup = private.backup_path(self.plan, path, is_private=private.needs_private_backup(self.plan, path))
        self.plan.backups.append(Move(path, backup))
        key = self.destination.key(path)
        if foreign or self._is_restored(key):
            self.after.displaced[key] = self.destination.key(backup)
