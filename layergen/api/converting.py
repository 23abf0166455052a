"""Create and export manifests."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from layergen import rules
from layergen.api.loading import linted_layer
from layergen.api.plans import Plan, run_jobs
from layergen.api.reporter import SILENT, Reporter
from layergen.changes.jobs import Job, generating, is_exported_kas_file, preview_note
from layergen.changes.placement import beside_manifest
from layergen.changes.plan import Change, Wanted
from layergen.changes.transaction import write_files
from layergen.convert import export
from layergen.convert.init import companions, first_manifest, has_finished_layer
from layergen.diagnostics import BadInput, LayergenError, count_of, counted, short
from layergen.features import FEATURES
from layergen.layer import reject_faulty, render
from layergen.manifest.load import FILE_NAME, manifest_in, read_manifest
from layergen.manifest.resolution import resolve
from layergen.manifest.target import Selection, Target
from layergen.project import Project, enclosing_project
from layergen.project.destination import Destination


def init(
    directory: Path, selection: Selection, name: str | None, overlay: Path | None, reporter: Reporter
) -> tuple[list[Change], Project | None]:
    """Write a first manifest and, outside a project, its layer.

    Return the files that are not part of the layer, with the manifest last, and the project.
    """
    project, path, existing = enclosing_project(directory), directory / FILE_NAME, manifest_in(directory)
    # The manifest is written atomically, so only its layer can be incomplete.
    if existing and (project or existing != path or has_finished_layer(directory)):
        raise _exists_already(existing)
    text = first_manifest(directory, selection, name, overlay, project).encode()
    if existing and existing.read_bytes() != text:
        raise _exists_already(existing)
    if os.path.islink(path) and not existing:
        raise _exists_already(path)
    files = [*companions(directory, selection, project), Change(path, None, text)]
    write_files(files)
    if project is None:
        try:
            target = resolve(read_manifest(path), Selection(catalog=selection.catalog), features=FEATURES)
            _generate_preview(target, reporter)
        except LayergenError as error:
            message, hint = "the manifest was written, but not its layer", "correct it, then run 'layergen generate'"
            cause = counted(count_of("error", error.findings), "error") if error.findings else error.message
            raise type(error)(f"{message}: {cause}", hint, error.findings) from None
        if target.facts.bsp:
            reporter.message(f"\nThe BSP is {target.facts.bsp}")
    return files, project


def _exists_already(manifest: Path) -> BadInput:
    return BadInput(f"{short(manifest)} already exists", "edit it, or choose another directory")


def _generate_preview(target: Target, reporter: Reporter) -> None:
    layer, directory = linted_layer(target, [rules.DEFAULT_RELEASE.id], reporter), beside_manifest(target)
    job = generating(target, layer.with_files(preview_note(target)), directory)
    run_jobs([job], reporter, write=True, title=f"{short(directory)} ({target})")


def export_kas(target: Target, output: Path | None, *, dry_run: bool, reporter: Reporter = SILENT) -> tuple[Plan, Path]:
    """Write a kas file for each variant. Return the plan and the path of the first file."""
    manifest = target.document.path
    destination, layer = Destination.of_layer(output or manifest.with_name("kas")), linted_layer(target, (), reporter)
    named = export.kas_files(target, layer, manifest.with_name(target.layer_name), destination.root)
    files = {destination.root / name: file for name, file in named.items()}
    of_variants = {f"{variant.full_name}.yml" for variant in target.variants.values()}
    wanted = Wanted(target.name, files, preserves=lambda key: not is_exported_kas_file(key) or key in of_variants)
    return run_jobs([Job(destination, wanted)], reporter, write=not dry_run), next(iter(files))


def export_matrix(target: Target) -> dict[str, Any]:
    # Fail now if a variant cannot be built, rather than later on every CI runner.
    reject_faulty(target, render(target))
    return export.matrix(target)
