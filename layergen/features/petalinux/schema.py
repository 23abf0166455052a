"""The schema of `petalinux`."""

from layergen.formats.section import Section, about
from layergen.manifest.values import KconfigValues


class PetaLinux(Section):
    config: KconfigValues = about("Symbols to set in project-spec/configs/config.", {})
    rootfs: KconfigValues = about("Symbols to set in project-spec/configs/rootfs_config.", {})
