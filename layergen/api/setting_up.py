"""Create a project for a manifest."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from layergen.api.applying import apply
from layergen.api.loading import StrPath
from layergen.api.reporter import SILENT, Reporter
from layergen.bootstrap import SETUPS
from layergen.bootstrap.kas_file import kas_path
from layergen.builder.runner import StepRunner
from layergen.builder.steps import Step
from layergen.changes.placement import is_as_written, layer_directory
from layergen.changes.project_jobs import check_path
from layergen.changes.transaction import locked
from layergen.host.executor import Executor
from layergen.layer import render
from layergen.linter.rendered import lint_rendered
from layergen.manifest.resolution import resolve
from layergen.manifest.target import Target
from layergen.project import kas, open_project


def setup(
    target: Target,
    directory: StrPath | None = None,
    *,
    bsp: StrPath | None = None,
    layers_only: bool = False,
    dry_run: bool = False,
    wrap: Sequence[str] = (),
    ignore: Collection[str] = (),
    reporter: Reporter = SILENT,
) -> Target:
    """Create the project that a manifest needs, and apply the manifest. Return the target for that project."""
    root = Path(os.path.abspath(directory or target.document.path.with_name(target.flow.project_name)))
    check_path(root)
    selection = target.selection._replace(release=target.release.name, flow=target.flow.name)
    if layers_only:
        selection = target.selection
        target = resolve(target.document, selection, open_project(root), features=target.all_features)
    executor, layer = Executor(reporter, dry_run=dry_run), render(target)
    script = SETUPS[target.flow.tool](target, layer, executor.environment, wrap, ignore, root)
    if not layers_only:
        lint_rendered(target, layer)  # Report manifest errors before the long download.

    def plan() -> list[Step]:
        if layers_only:
            return list(script.clone_layers())
        script.check_directory()
        return [*script.check_websockets(), *script.steps(Path(bsp) if bsp else None)]

    steps = plan()
    if dry_run:
        StepRunner(script, executor, reporter).run(steps)
        return target
    root.parent.mkdir(parents=True, exist_ok=True)
    with locked([root.parent], reporter.waiting):
        # Plan again: another run may have changed the directory while this one waited for the lock.
        StepRunner(script, executor, reporter).run(plan(), check_host=not layers_only)
    in_project = resolve(target.document, selection, open_project(root), features=target.all_features)
    apply(in_project, ignore=ignore, reporter=reporter)
    if not layers_only:
        reporter.findings([finding for finding in script.left_to_user(in_project) if not finding.is_among(ignore)])
    return in_project


def files_to_commit(target: Target) -> list[Path]:
    """Return the files that `setup` wrote next to the manifest, which a fresh clone needs in order to build."""
    if not (target.project and target.project.made_by_kas and is_as_written(target)):
        return []
    config = kas_path(target)
    paths = [config, kas.lock_path(config), layer_directory(target, target.project), config.with_name(".gitignore")]
    return [path for path in paths if path.exists() and not path.is_relative_to(target.project.root)]
