"""Resolve a manifest to a target: choose its board, flow, release, machine and images, also for each variant."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from layergen import rules
from layergen.catalog import Catalog
from layergen.catalog.board_schema import Facts
from layergen.catalog.boards import Board
from layergen.catalog.options import board_named, release_named
from layergen.catalog.releases import Release
from layergen.diagnostics import BadInput, Finding, suggest
from layergen.feature import FeatureEntry
from layergen.flows import FLOWS, Flow
from layergen.formats.document import Document
from layergen.manifest import fit
from layergen.manifest.base_image import base_images
from layergen.manifest.load import catalog_paths
from layergen.manifest.root import Manifest
from layergen.manifest.target import Selection, Target
from layergen.manifest.variants import with_variant
from layergen.project import Project


def resolve(
    document: Document, selection: Selection, project: Project | None = None, *, features: Sequence[FeatureEntry]
) -> Target:
    catalog = Catalog([*selection.catalog, *catalog_paths(document)])
    if project:
        project = project.with_catalog(catalog)
        catalog.series_in_use.update(release.series.name for release in project.version.candidates)
    manifest = document.validate(Manifest, catalog=catalog)
    board = _board(manifest, selection)
    if not board.file.is_emulator or manifest.board.file.is_emulator:
        return replace(_with_variants(manifest, document, selection, project, features), selection=selection)
    from layergen.manifest.emulation import for_emulator

    needs_board: list[str] = []
    for entry in features:
        needs_board += entry.load().needs_board
    document, left_out = for_emulator(document, manifest, board, needs_board, has_project=project is not None)
    target = _with_variants(document.validate(Manifest, catalog=catalog), document, selection, project, features)
    return replace(target, findings=(*target.findings, *left_out), selection=selection)


def _board(manifest: Manifest, selection: Selection) -> Board:
    return board_named(selection.board, manifest.board.catalog) if selection.board else manifest.board


def _with_variants(
    manifest: Manifest,
    document: Document,
    selection: Selection,
    project: Project | None,
    features: Sequence[FeatureEntry],
) -> Target:
    for name in selection.variants:
        if name not in manifest.variants:
            hint = suggest(name, manifest.variants) if manifest.variants else "the manifest has none"
            raise BadInput(f"unknown variant '{name}'", hint)
    named = selection.flow or manifest.flow
    if project:
        flow = project.flow
    elif named:
        flow = FLOWS[named]
    else:
        flow = _board(manifest, selection).flows[0]
    if selection.variants and not flow.has_multiconfig:
        if len(selection.variants) > 1:
            raise BadInput(f"a {flow.title} project has only one configuration", "select one variant")
        return resolve(
            with_variant(document, manifest, selection.variants[0]),
            selection._replace(variants=()),
            project,
            features=features,
        )
    base = _with_implied_keys(_target_of(manifest, document, selection, project), selection, features)
    if manifest.variants and not base.flow.has_multiconfig:
        for name in manifest.variants:
            with_variant(document, manifest, name).validate(Manifest, catalog=base.catalog)
        message = f"a {base.flow.title} project has only one configuration, so the variants are ignored"
        warning = rules.VARIANT.at(document.at("variants"), message, "choose one with --variant", severity="warning")
        return replace(base, findings=(*base.findings, warning))
    variants = {
        name: _variant(base, with_variant(document, manifest, name), name, selection) for name in manifest.variants
    }
    return replace(_with_layers_of(variants, base), variants=variants, chosen=selection.variants)


def _with_layers_of(variants: Mapping[str, Target], base: Target) -> Target:
    """All variants share one bblayers.conf, so the base also gets the layers that only a variant's keys imply."""
    for variant in variants.values():
        if layers := variant.manifest.layers:
            base = replace(base, manifest=base.manifest.model_copy(update={"layers": layers | base.manifest.layers}))
    return base


def _with_implied_keys(
    target: Target, selection: Selection, features: Sequence[FeatureEntry], *, own_machine: bool = False
) -> Target:
    target = replace(target, all_features=features)
    document = target.document
    for entry, feature in target.features.items():
        if implied := feature.implied_keys(target):
            from layergen.manifest.implied import with_implied

            document = with_implied(document, entry.keys[0], implied)
    if document is target.document:
        return target
    manifest = document.validate(Manifest, catalog=target.catalog)
    complete = _target_of(manifest, document, selection, target.project, own_machine=own_machine)
    return replace(complete, all_features=features)


def _variant(base: Target, document: Document, name: str, selection: Selection) -> Target:
    given = base.manifest.variants[name]
    selection = Selection(None if given.board else selection.board, base.release.name, base.flow.name)
    manifest = document.validate(Manifest, catalog=base.catalog)
    # A variant that sets its own MACHINE does not have to match the project's.
    own_machine = bool(given.board or given.machine)
    try:
        target = _target_of(manifest, document, selection, base.project, own_machine=own_machine)
        target = _with_implied_keys(target, selection, base.all_features, own_machine=own_machine)
    except fit.Mismatch as mismatch:
        raise _rejection(mismatch, document, "board") from None
    if given.carrier and target.changes_firmware:
        message = "the boot firmware is built once for all variants, so a variant cannot change the carrier"
        raise _rejection(fit.Mismatch("carrier", message, "give it a manifest of its own"), document, "carrier")
    warnings = tuple(finding for finding in target.findings if finding.severity != "note")
    return replace(target, variant=name, findings=warnings)


def _rejection(mismatch: fit.Mismatch, document: Document, key: str) -> BadInput:
    return document.rejected([rules.FIT.at(document.at(key), mismatch.message, mismatch.hint)])


def _target_of(
    manifest: Manifest, document: Document, selection: Selection, project: Project | None, *, own_machine: bool = False
) -> Target:
    board = _board(manifest, selection)
    named = selection.release or manifest.release
    wanted = release_named(named, board.catalog) if named else None
    try:
        if project and not own_machine:
            _check_project(manifest, board, project)
        flow = fit.choose_flow(board, selection.flow or manifest.flow, project)
        release = fit.choose_release(board, flow, wanted, project)
    except fit.Mismatch as mismatch:
        if getattr(selection, mismatch.key, None):
            raise
        raise _rejection(mismatch, document, mismatch.key) from None
    facts = _facts_of(manifest, board, release, flow)
    machine = fit.choose_machine(board, facts, manifest.machine, project) if flow.sets_machine else ""
    if own_machine:
        machine = manifest.machine or facts.machine
    base = base_images(manifest, facts, project, document.path.absolute().parent)
    images = base.names[:1] if base.doubt else base.names
    target = Target(manifest, document, project, board, release, flow, facts, images, images[0], machine)
    if manifest.carrier and flow.sets_machine:
        target = _on_carrier(target, manifest.carrier.machine)
    in_project = project.machine.name if project and project.machine else ""
    target = replace(target, facts=_facts_of(manifest, board, release, flow, target.machine or in_project))
    findings = list(_board_findings(target, has_release=bool(wanted)))
    if not own_machine:
        findings += _machine_notes(target)
    if base.doubt:
        message = f"cannot detect which image the project builds: {base.doubt}"
        hint = f"set one image or a list of images: image: {{base: {base.names[0]}}}"
        findings.append(rules.FIT.at(target.at("image", "base"), message, hint))
    return replace(target, findings=tuple(findings))


def _check_project(manifest: Manifest, board: Board, project: Project) -> None:
    fit.check_board(board, project)
    if not manifest.carrier:
        fit.check_machine(manifest.machine or manifest.conf.set.get("MACHINE"), project)


def _facts_of(manifest: Manifest, board: Board, release: Release, flow: Flow, machine: str = "") -> Facts:
    facts = board.facts(release, flow, machine)
    if facts.wic_optional and manifest.image.wic.model_fields_set:
        return facts.model_copy(update={"artifact": ""})
    return facts


def _on_carrier(target: Target, carrier: str) -> Target:
    """The carrier takes the place of the machine whose device tree the board boots."""
    base = target.bsp_machine
    if base == carrier and not target.manifest.machine:
        base = ""  # The project selects the carrier itself, so it no longer says which machine that includes.
    is_for_image = not target.changes_firmware or base == target.design_machine
    if is_for_image:
        in_project = target.project.machine if target.project else None
        is_selected = in_project is not None and in_project.name == carrier and bool(in_project.owner)
        target = replace(target, machine="" if is_selected else carrier, included_machine=base)
    if target.project:
        try:
            fit.check_machine(target.machine, target.project)
        except fit.Mismatch as mismatch:
            raise _rejection(mismatch, target.document, "carrier" if is_for_image else "machine") from None
    return target


def _board_findings(target: Target, *, has_release: bool) -> Iterator[Finding]:
    board, release, place = target.board, target.release, target.at("board")
    if not has_release and not target.project:
        message = f"no release given, so layergen uses {release.name}, the default for {board.name}"
        yield rules.DEFAULT_RELEASE.at(place, message, "set 'release'")
    if release.is_newer_than_catalog:
        message = f"{release.name} is newer than this version of layergen, and is treated as {release.known.name}"
        hint = "upgrade layergen, or add the release to a catalog directory"
        yield rules.UNVERIFIED.at(target.at("release"), message, hint)
    if target.project and (message := fit.device_tree_warning(board, target.project)):
        yield rules.FIT.at(place, message, "check that this is the right project", severity="warning")
    if target.facts.unverified:
        message = f"{board.name} is unverified for {release.name}: {target.facts.unverified}"
        yield rules.UNVERIFIED.at(place, message)


def _machine_notes(target: Target) -> Iterator[Finding]:
    if not (target.project and target.machine):
        return
    cause = "the project does not set one"
    if current := target.project.machine:
        cause = f"{current.location} has {'only a weak default, ' if current.is_default else ''}'{current.name}'"
    message = f"the conf fragment sets MACHINE to '{target.machine}'; {cause}"
    yield rules.MACHINE.at(target.machine_origin, message, severity="note")
