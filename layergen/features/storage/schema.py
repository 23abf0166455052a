"""The manifest's `image.wic.partitions`."""

from typing import Annotated

from pydantic import AfterValidator

from layergen.formats.rootfs import is_volatile
from layergen.formats.section import Section, about, invalid
from layergen.manifest.values import Mebibytes, matching

_SYSTEM_TREES = ("bin", "boot", "efi", "etc", "lib", "lib64", "sbin", "usr")
_SYSTEM_DIRECTORIES = ("/home", "/var", "/var/lib")
# The labels in the kickstart files of the supported BSPs, and in the one that layergen generates.
_RESERVED_LABELS = ("boot", "esp", "root", "rootfs", "storage")


def _mount_point(path: str) -> str:
    if is_volatile(path) or path.split("/")[1] in _SYSTEM_TREES or path in _SYSTEM_DIRECTORIES:
        message = f"an empty partition on {path} would hide files that the system needs"
        raise invalid(message, "use a mount point such as /data")
    return path


_MountPoint = Annotated[str, matching(r"(?:/\w[-\w.]*)+", "a plain absolute path"), AfterValidator(_mount_point)]


class Partition(Section):
    mount: _MountPoint = about("The mount point, such as /data.", ...)
    size: Mebibytes = about("The size in the SD image, such as 2G.", ...)
    grow: bool = about("Grow the partition to the end of the disk at boot.", False)


def _label(text: str) -> str:
    if text in _RESERVED_LABELS:
        raise invalid(f"the BSP may have a partition '{text}' too", "choose another name")
    return text


_Label = Annotated[
    str, matching(r"[a-z][-a-z0-9]{0,15}", "a label of up to 16 letters, digits and -"), AfterValidator(_label)
]


def _check_together(by_label: dict[str, Partition]) -> dict[str, Partition]:
    partitions = list(by_label.values())
    if len({partition.mount for partition in partitions}) < len(partitions):
        raise invalid("two partitions have the same mount point")
    if any(partition.grow for partition in partitions[:-1]):
        raise invalid("only the last partition can grow")
    return by_label


Partitions = Annotated[dict[_Label, Partition], AfterValidator(_check_together)]
