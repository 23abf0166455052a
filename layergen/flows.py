"""The build flows: PetaLinux, plain Yocto and AMD's EDF.

This module is outside the catalog package so that `--help` can list the flows without loading the catalog.
"""

from typing import Literal, NamedTuple

from layergen.conf_files import LOCAL_CONF, PETALINUX_CONF

FlowName = Literal["petalinux", "yocto", "edf"]


class Flow(NamedTuple):
    name: FlowName
    title: str
    tool: str
    """The program that runs the build. A project works with every flow that has the same tool."""
    conf_file: str
    """The user's conf file that includes the manifest's conf fragment."""
    layer_name: str = ""
    """The fixed name of the generated layer. Empty if the manifest chooses the name."""
    init_script: str = ""
    project_name: str = "build"
    """The directory that `setup` creates by default."""
    sources: str = "../sources"
    """The directory for cloned repositories, relative to the project."""
    has_multiconfig: bool = True
    """Whether one project can build several variants."""
    sets_machine: bool = True
    """Whether the conf fragment may set MACHINE."""
    has_menus: bool = False
    """Whether the project is configured through Kconfig files."""
    packages_sd_image: bool = False
    """Whether the flow's own tool creates the SD image, and not a task of the image recipe."""
    has_systemd: bool = False
    """Whether the flow's own distro runs systemd, without the distro feature sysvinit."""


PETALINUX = Flow(
    "petalinux",
    "PetaLinux",
    "petalinux-build",
    PETALINUX_CONF,
    layer_name="meta-user",
    project_name="project",
    sources="sources",
    has_multiconfig=False,
    sets_machine=False,
    has_menus=True,
    packages_sd_image=True,
)
YOCTO = Flow("yocto", "Yocto", "bitbake", LOCAL_CONF, init_script="oe-init-build-env")
EDF = YOCTO._replace(name="edf", title="EDF", init_script="edf-init-build-env", has_systemd=True)

FLOWS: dict[FlowName, Flow] = {flow.name: flow for flow in (PETALINUX, YOCTO, EDF)}
