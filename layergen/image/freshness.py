"""Decide whether a built image still matches the manifest, its input files and the project."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, ValidationError

from layergen import rules
from layergen.diagnostics import Finding, Location, counted, short
from layergen.image.build_inputs import Inputs, ProjectState, changed_paths, digest_of, project_state
from layergen.image.result import BuiltImage, load_result, result_path
from layergen.layer.layer import Layer
from layergen.manifest.target import Target
from layergen.project.destination import Destination
from layergen.project.digests import digests
from layergen.project.record import files_of


class InputFile(BaseModel):
    status: tuple[int, ...]
    """The inode, size and times. The file is read again only when they change."""
    digest: str


class Fingerprint(BaseModel):
    """What an image was built from."""

    rootfs: str
    """A digest of the generated text and the settings. Empty if they are not known."""
    packaging: str
    """A digest of the settings that `package` can apply without a build."""
    inputs: dict[str, InputFile]
    project: ProjectState = ProjectState()
    image_status: tuple[int, ...] = ()
    rootfs_status: tuple[int, ...] = ()


def staleness(build_target: Target, layer: Layer, built: BuiltImage) -> Finding | None:
    """Return a warning if the image is out of date. `layer` is the whole manifest's layer, even for a variant."""
    if message := _why_stale(build_target, layer, built):
        return rules.STALE_IMAGE.at(Location(build_target.at().path), message, "run 'layergen build'")
    return None


def _why_stale(build_target: Target, layer: Layer, built: BuiltImage) -> str:
    recorded, paths = _load(build_target), _input_paths(build_target, layer)
    if recorded is None:
        return "there is no readable record of the image's inputs"
    if built.image.exists() and _status(built.image) != recorded.image_status:
        return f"{short(built.image)} has changed since 'layergen build' inspected it"
    if not recorded.rootfs:
        return "the image was packaged from a rootfs that is older than the manifest or the project"
    present = _fingerprint(build_target, layer, recorded)
    changed = []
    for key, path in paths.items():
        if key in recorded.inputs and recorded.inputs[key].digest != present.inputs[key].digest:
            changed.append(path)
    if changed:
        return _changed_files(changed)
    if paths.keys() != recorded.inputs.keys():
        return "input files were added or removed since the image was built"
    if (present.rootfs, present.packaging) != (recorded.rootfs, recorded.packaging):
        return "the manifest has changed since the image was built"
    return _changed_files(changed_paths(build_target, recorded.project))


@contextmanager
def recording(
    target: Target, layer: Layer, *, only_packages: bool = False, is_applied: bool = True
) -> Iterator[Callable[[Inputs], None]]:
    """Record the fingerprint of each image that is inspected inside this context.

    The input files are read on entry, so that an edit during a long build does not count as built. The project is read
    when the caller calls the yielded function, because `apply` and the vendor's tools change it before the build.
    """
    before = []
    for build_target in target.image_targets:
        previous = _load(build_target)
        fingerprint = _fingerprint(build_target, layer, previous)
        before.append((build_target, previous, fingerprint, _written_at(result_path(build_target))))

    def read_project(named: Inputs) -> None:
        state = None
        for build_target, previous, fingerprint, _ in before:
            if state is None:  # All images share one project.
                state = project_state(build_target, named, previous.project if previous else ProjectState())
            fingerprint.project = state

    if only_packages:
        read_project(Inputs())
    try:
        yield read_project
    finally:
        for build_target, previous, fingerprint, written_at in before:
            if _written_at(result_path(build_target)) == written_at or not (built := load_result(build_target)):
                continue
            fingerprint.image_status = _status(built.image)
            fingerprint.rootfs_status = _status(built.package_list)
            if only_packages and previous and previous.rootfs_status == fingerprint.rootfs_status:
                # The rootfs was only packaged again, so it still has the inputs of its own build.
                fingerprint.rootfs, fingerprint.inputs = previous.rootfs, previous.inputs
                fingerprint.project = previous.project
            elif only_packages and not (
                is_applied and _is_built_after_changes(build_target, built, fingerprint.project)
            ):
                fingerprint.rootfs = ""
            _save(build_target, fingerprint)


def _is_built_after_changes(build_target: Target, built: BuiltImage, project: ProjectState) -> bool:
    """Return whether a rootfs that the user built with the vendor's tools is newer than its inputs."""
    assert build_target.project
    applied = [
        Destination.of_project(build_target.project).record_path(build_target.name),
        *files_of(build_target.name, build_target.project),
    ]
    return _written_at(built.package_list) >= max(project.changed_at, *map(_written_at, applied))


def _changed_files(paths: list[Path]) -> str:
    if not paths:
        return ""
    others = f" and {counted(len(paths) - 1, 'other file')} have" if len(paths) > 1 else " has"
    return f"{short(paths[0])}{others} changed since the image was built"


def _own_layer(build_target: Target, layer: Layer) -> Layer:
    return layer.variants.get(build_target.variant, layer)


def _input_paths(build_target: Target, layer: Layer) -> dict[str, Path]:
    files = _own_layer(build_target, layer).files
    paths = {name: file.source for name, file in files.items() if file.source}
    # The vendor's tools read the hardware design in place.
    if design := build_target.manifest.hardware.design:
        for path in filter(Path.is_file, (design, *sorted(design.rglob("*")))):
            paths[f"hardware:{path.relative_to(design.parent)}"] = path
    return paths


def _fingerprint(build_target: Target, layer: Layer, previous: Fingerprint | None) -> Fingerprint:
    own, image_keys = _own_layer(build_target, layer), dict(build_target.manifest.image)
    packaging: list[object] = [image_keys.pop("wic"), image_keys.pop("boot")]
    rootfs: list[object] = [image_keys, sorted(own.directories)]
    for name, file in sorted(own.files.items()):
        if not isinstance(file.content, Path):
            (packaging if name.endswith(".wks") else rootfs).append((name, file.content, file.executable))
    # A variant's conf file has only the differences from the base, so both count.
    for each in (layer, own):
        rootfs += (line.text for lines in each.conf.values() for line in lines)
        rootfs += (line.text for line in each.lines)
    inputs = _read_inputs(_input_paths(build_target, layer), previous.inputs if previous else {})
    return Fingerprint(rootfs=digest_of(rootfs), packaging=digest_of(packaging), inputs=inputs)


def _read_inputs(paths: Mapping[str, Path], previous: Mapping[str, InputFile]) -> dict[str, InputFile]:
    inputs = {}
    for key, path in paths.items():
        stat = path.stat()
        status = (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        if key in previous and previous[key].status == status:
            inputs[key] = previous[key]
        else:
            inputs[key] = InputFile(status=status, digest=digest_of([digests(path), stat.st_mode & 0o100]))
    return inputs


def _status(path: Path) -> tuple[int, ...]:
    """Return the size and the time in whole seconds, which is all that tar keeps when a build is moved."""
    stat = path.stat()
    return stat.st_size, int(stat.st_mtime)


def _written_at(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else 0


def _path(build_target: Target) -> Path:
    return result_path(build_target).with_suffix(".fingerprint")


def _load(build_target: Target) -> Fingerprint | None:
    try:
        return Fingerprint.model_validate_json(_path(build_target).read_bytes())
    except (OSError, ValidationError):
        return None


def _save(build_target: Target, fingerprint: Fingerprint) -> None:
    """Only the owner may read the file, because a short secret can be guessed from its digest."""
    path = _path(build_target)
    path.unlink(missing_ok=True)
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    with open(descriptor, "w", encoding="utf-8") as stream:
        stream.write(fingerprint.model_dump_json())
