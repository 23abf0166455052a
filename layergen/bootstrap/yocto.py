"""A Yocto or EDF build directory, by a kas file that the user commits with its lock."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path
from typing import Any

from layergen import kas, notices
from layergen.bootstrap.base import Setup
from layergen.builder.steps import Action, Command, Step, Values
from layergen.catalog.layer_sets import LayerSet
from layergen.changes.jobs import listing_line
from layergen.changes.plan import Change
from layergen.changes.transaction import write_files
from layergen.conf_files import BBLAYERS_CONF, LOCAL_CONF
from layergen.diagnostics import BadInput, Finding, short
from layergen.render.assignment import Assignment
from layergen.render.further_layers import checkout_of
from layergen.render.template import header
from layergen.shell import Unquoted, shell_line


class YoctoSetup(Setup):
    @property
    def setup(self) -> list[str]:
        return [shell_line("cd", self.root)]

    def steps(self, bsp: Path | None) -> list[Step]:
        if bsp:
            raise BadInput(f"--bsp is for PetaLinux, and this manifest is for {self.target.flow.title}")
        layer_set = self._layer_set()
        path = Path(os.path.abspath(self.target.document.path.with_name(f"{self.target.name}.kas.yml")))
        text = f"{header(self.target)}\n\n{self._kas_text(layer_set)}"
        old = path.read_bytes() if path.exists() else None
        if old is not None and not old.startswith(header(self.target).encode()):
            raise BadInput(f"{short(path)} is not layergen's", "move it away")

        def write(values: Values) -> list[Finding]:
            self.mark(self.directory)
            write_files([Change(path, old, text.encode(), is_users=True), *self._unlocked(path, old, text)])
            message = f"the layer set is unverified for {self.target}: {layer_set.unverified}"
            warning = Finding(self.target.at("board"), "warning", notices.UNVERIFIED, message)
            return [warning] if layer_set.unverified else []

        places = shell_line("env", f"KAS_WORK_DIR={self.root}", f"KAS_BUILD_DIR={self.directory}")
        # kas is installed with layergen, where PATH may not lead.
        run = (Unquoted(places), *(["kas"] if self.wrap else [sys.executable, "-m", "kas"]))
        return [
            Action(f"write {short(path)}", write),
            Command("Clone the layers", shell_line(*run, "checkout", path)),
            Command("Lock their commits", shell_line(*run, "lock", path)),
        ]

    def _layer_set(self) -> LayerSet:
        target = self.target
        if found := target.catalog.layer_set(target.board, target.release, target.flow):
            return found
        hint = "choose 'flow: edf' or 'flow: petalinux'" if target.board.is_amd else "choose another release"
        raise BadInput(f"the catalog has no layer set for {target}", f"{hint}, or add one in layer-sets.yaml")

    def _kas_text(self, layer_set: LayerSet) -> str:
        target = self.target
        machine = target.manifest.machine or target.manifest.conf.set.get("MACHINE") or target.facts.machine
        if not machine:
            raise BadInput(f"{target.board.name} stands for any machine", "set 'machine' in the manifest")
        lines = [(LOCAL_CONF, str(Assignment(name, value))) for name, value in layer_set.conf.items()]
        lines += ((line.file, line.text) for line in self.layer.lines)
        lines.append((BBLAYERS_CONF, listing_line(target, target.layer_name)))
        settings = {"machine": machine, "distro": layer_set.distro, "target": target.image}
        settings_and_repos = settings | {"repos": self._repos(layer_set)}
        return kas.config_text(target.name, lines, settings_and_repos, version=kas.FORMAT_WITH_LOCKS)

    def _repos(self, layer_set: LayerSet) -> dict[str, Any]:
        target, repos = self.target, {}
        for name, repo in layer_set.repos.items():
            branch = repo.branch.replace("{series}", target.release.series.name)
            source = {
                "url": repo.url,
                "branch": branch.replace("{release}", target.release.name),
                "commit": repo.commit,
            }
            repos[name] = kas.repo(source, self._from_root(self.directory / target.flow.sources / name), repo.layers)
        for name, entry in target.manifest.layers.items():
            commit = entry.rev if re.fullmatch(r"[0-9a-f]{40}", entry.rev or "") else None
            tag = entry.tag or (None if commit else entry.rev)
            given = {"url": entry.git, "branch": None if tag else entry.branch, "tag": tag, "commit": commit}
            repos[name] = kas.repo(given, self._from_root(checkout_of(name, target, self.directory)), entry.layers)
        return repos

    def _from_root(self, path: Path) -> str:
        return os.path.relpath(os.path.abspath(path), self.root)

    def _unlocked(self, path: Path, old: bytes | None, new: str) -> list[Change]:
        """A lock beats the kas file, so it must forget a repository whose entry has changed."""
        lock = kas.lock_path(path)
        if old is None or not lock.is_file():
            return []
        return [Change(lock, lock.read_bytes(), kas.lock_without_changed(lock, path, new).encode(), is_users=True)]
