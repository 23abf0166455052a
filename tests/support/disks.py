"""Look into a disk image, and set its boot state."""

from contextlib import contextmanager

from layergen.formats.boot_state import COPY_SECTORS, as_sector, write_sector
from layergen.image.disk_image import open_disk_image


@contextmanager
def open_system(image):
    with open_disk_image(image) as disk:
        assert disk.system is not None, f"{image} has no rootfs that layergen can read"
        yield disk.system


def write_state(disk, state):
    for sector in COPY_SECTORS:
        write_sector(disk, sector, as_sector(state.text))
