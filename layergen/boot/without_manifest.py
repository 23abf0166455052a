"""Describes a project's image, or a board, for which there is no manifest. Only the health checks apply to it."""

from __future__ import annotations

from pathlib import Path

from layergen.boot.image_under_test import ImageUnderTest
from layergen.catalog import Catalog
from layergen.diagnostics import BadInput, short
from layergen.flows import PETALINUX
from layergen.formats.compression import DECOMPRESSORS
from layergen.formats.document import Document, Node
from layergen.host.executor import Executor
from layergen.image.disk_image import open_disk_image
from layergen.image.inspection import Outputs
from layergen.image.result import BuiltImage
from layergen.inspector.deployed import chosen_image
from layergen.layer.layer import Layer
from layergen.manifest.resolution import resolve
from layergen.manifest.root import FORMAT
from layergen.manifest.target import Selection, Target
from layergen.project import Project

_ANY_BOARD = "generic"
_NOT_DISKS = (".tar", ".cpio")


def empty_target(project: Project | None, selection: Selection, subject: Path) -> Target:
    """Return the target of a manifest that asks for nothing. Results name `subject` as their origin."""
    keys = {"version": str(FORMAT), "name": "image", "board": selection.board or _board_of(project, selection)}
    document = Document(subject, Node({key: Node(value, 0) for key, value in keys.items()}, 0))
    return resolve(document, selection._replace(image=None), project, features=())


def image_of_project(target: Target, executor: Executor, image: str | None) -> ImageUnderTest:
    """Without a project, there is no image: the system under test is a board. A dry run needs none."""
    built = None
    if target.project and not executor.dry_run:
        built = _built_image(chosen_image(target.project, image, None), is_petalinux=target.flow is PETALINUX)
    return ImageUnderTest(target, Layer(), built, executor)


def _board_of(project: Project | None, selection: Selection) -> str:
    machine = project.machine if project else None
    if machine is None:
        return _ANY_BOARD
    catalog = Catalog(selection.catalog)
    if board := catalog.board_of_machine(machine.name):
        return board.name
    families = [board.name for board in catalog.boards if board.name in (machine.soc or "").split(":")]
    return families[0] if families else _ANY_BOARD


def _built_image(outputs: Outputs, *, is_petalinux: bool) -> BuiltImage:
    image = outputs.image
    kind = (image.with_suffix("") if image.suffix in DECOMPRESSORS else image).suffix
    if kind in _NOT_DISKS or not image.is_file():
        hint = 'add IMAGE_FSTYPES:append = " ext4" to local.conf, and build again'
        if is_petalinux:
            hint = "create an SD image with petalinux-package"
        raise BadInput(f"{short(outputs.package_list.parent)} has no disk image that QEMU can boot", hint)
    with open_disk_image(image) as disk:
        root_partition = disk.root_partition
    variables = outputs.read_variables()
    initramfs_type = variables.get("INITRAMFS_FSTYPES", "").strip().partition(" ")[0]
    initramfs = image.parent / f"{variables.get('INITRAMFS_IMAGE_NAME', '')}.{initramfs_type}"
    return BuiltImage(
        image=image,
        package_list=outputs.package_list,
        root_partition=root_partition,
        kernel=outputs.kernel if outputs.kernel and outputs.kernel.is_file() else None,
        initramfs=initramfs if initramfs.is_file() else None,
        qemuboot=outputs.deployed(".qemuboot.conf"),
    )
