"""The schemas of series.yaml and amd.yaml."""

from typing import Literal

from layergen.flows import FlowName
from layergen.formats.section import Section


class PublicCache(Section):
    """The Yocto Project's sstate mirror for poky. Its objects can only be found through its hash server."""

    sstate: str
    hashserv: str


class Series(Section):
    name: str
    lint_only: bool
    colon_syntax: Literal["absent", "backported", "required"]
    unpack: Literal["workdir", "sources-unpack", "sources"]
    """Where sources are unpacked: in WORKDIR itself, or in this subdirectory of it."""
    spdx_licenses: bool
    wks_directory: str
    rejected_wks_directories: tuple[str, ...] = ()
    init_manager: str = "sysvinit"
    """The init system of a build without a distro."""
    sysv_generator: bool = True
    """Whether systemd runs the scripts that are linked in rc*.d, even without the distro feature sysvinit."""
    wic_script: bool
    """Whether the core layer puts wic on PATH."""
    source_wildcards: bool
    """Whether a file:// source may be a pattern."""
    strict_names: bool
    """Whether upper case in a recipe name, and obsolete license names, are errors."""
    defers_packagegroup: bool
    """Whether PACKAGE_ARCH may be set after `inherit packagegroup`."""
    defers_image_classes: bool = False
    """Whether image.bbclass inherits IMAGE_CLASSES only at the end of the recipe."""
    setuptools: Literal["setup.py", "pep517", "pep621"]
    """What setuptools can build: pep517 means [build-system] in pyproject.toml, pep621 also [project]."""
    multiconfig_recipes: bool = True
    """Whether a multiconfig may have its own BBFILES and BBMASK."""
    crate_checksums: bool = False
    """Whether a crate:// source needs a checksum."""
    go_proxy: bool = False
    """Whether the go class gives GOPROXY a default."""
    refuses_downgrades: bool = False
    """Whether meta-rauc's branch has RAUC 1.12 or later, which has min-bundle-version."""
    compilers: dict[str, str] = {}
    """The versions of `rust` and `go` in the core layer, where they are known."""
    cve_check: dict[str, str] = {}
    """The variables that enable the CVE check, with their values."""
    cve_scanner: Literal["cve-check", "sbom-cve-check"] = "cve-check"
    """The class that makes the CVE check."""
    cve_variable: str = "CVE_CHECK_WHITELIST"
    """The variable that holds the triage of CVEs."""
    cve_details: dict[str, str] = {}
    """If that variable has a flag for each CVE: the flag's keyword for each status. Else it lists CVEs to ignore."""
    public_cache: PublicCache | None = None
    older_series: tuple[str, ...] = ()
    """The series before the catalog's first. Any other unknown name in a core layer is a newer series."""
    announced_series: tuple[str, ...] = ()
    """The series after the catalog's last. Without a project, any other unknown name is a typo."""


class OverlayClass(Section):
    bbclass: str
    collection: str
    inputs: tuple[str, ...]
    """The combinations of bitstream and device tree formats that the class accepts."""
    installed_suffix: str
    shell_json: Literal["ignored", "required", "optional"]
    switches: dict[str, str] = {}
    opens_machines: bool
    """Whether the class sets COMPATIBLE_MACHINE itself."""
    several_sources: bool
    prefers_dtsi: bool = False
    """Whether the class compiles a single .dtsi instead of the .dts that includes it. A .dtso wins."""
    matches_substrings: bool
    """Whether the class classifies inputs by finding `.bit` and so on anywhere in SRC_URI."""
    needs_machine_feature: bool
    unverified: str = ""


class AmdRelease(Section):
    name: str
    series: str
    lint_only: bool
    calls_itself: tuple[str, ...] = ()
    flows: tuple[FlowName, ...]
    petalinux_layers: tuple[str, ...] = ()
    """Of the layers that a key can imply, those that PetaLinux brings itself."""
    builds_several_components: bool = False
    """Whether one `petalinux-build -c` accepts several recipes."""
    board_variant: Literal["used", "deprecated", "fatal"]
    """How the release treats BOARD and BOARD_VARIANT."""
    reserved_overlay_prefix: str = ""
    """dfx-mgr treats a name with this prefix as firmware for the real-time cores."""
    overlay: OverlayClass | None = None
    load_option: str = "-load"
    """The dfx-mgr-client option that loads an overlay by name."""
    unload_option: str = "-remove"
    """The dfx-mgr-client option that unloads the current design."""
    vitis_ai: str = ""
    """The version of the Vitis AI runtime in meta-vitis. AMD's manual sometimes gives another one."""
