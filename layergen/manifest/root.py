"""Format 1 of the manifest."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, model_validator

from layergen.catalog.licenses import CLOSED
from layergen.catalog.releases import AnyReleaseName
from layergen.features.bsp.schema import Bootloader, Hardware, Kernel
from layergen.features.conf.schema import Conf
from layergen.features.petalinux.schema import PetaLinux
from layergen.features.sd_image.schema import BootFiles, Compression, KickstartFile
from layergen.flows import FlowName
from layergen.formats.section import Lazy, Many, Section, about, invalid, on_use
from layergen.manifest.license import License, LicenseOrId
from layergen.manifest.values import (
    AccountName,
    Arguments,
    BoardName,
    Bundles,
    Directory,
    Folded,
    HostName,
    Identifier,
    Identifiers,
    InputFile,
    Mebibytes,
    Merge,
    Name,
    Packages,
    shorthand,
)

# The schemas above have defaults that every manifest needs. These are imported only if a manifest has their key.
if TYPE_CHECKING:
    from layergen.features.apps.schema import App, Sdk
    from layergen.features.cache.schema import Cache
    from layergen.features.carrier.schema import Carrier
    from layergen.features.cves.schema import Assessments
    from layergen.features.directories.schema import Directories
    from layergen.features.files.schema import TargetFiles
    from layergen.features.models.schema import Model, ModelName
    from layergen.features.modify.schema import Modifications
    from layergen.features.network.schema import Interfaces
    from layergen.features.nnapi.schema import Nnapi
    from layergen.features.overlays.schema import Overlay
    from layergen.features.packages.schema import Packagegroup
    from layergen.features.pypi.schema import PypiPackages
    from layergen.features.services.schema import Service
    from layergen.features.storage.schema import Partitions
    from layergen.features.system.schema import TimeZone
    from layergen.features.tests.schema import Tests
    from layergen.features.updates.schema import Updates
    from layergen.features.users.schema import Group, User
    from layergen.manifest.layers import ExtraLayer
    from layergen.manifest.variant_schema import Variant
else:
    App = on_use("layergen.features.apps.schema", "App")
    Sdk = on_use("layergen.features.apps.schema", "Sdk")
    Cache = on_use("layergen.features.cache.schema", "Cache")
    Carrier = on_use("layergen.features.carrier.schema", "Carrier")
    Assessments = on_use("layergen.features.cves.schema", "Assessments")
    Directories = on_use("layergen.features.directories.schema", "Directories")
    TargetFiles = on_use("layergen.features.files.schema", "TargetFiles")
    Model = on_use("layergen.features.models.schema", "Model")
    ModelName = on_use("layergen.features.models.schema", "ModelName")
    Modifications = on_use("layergen.features.modify.schema", "Modifications")
    Interfaces = on_use("layergen.features.network.schema", "Interfaces")
    Nnapi = on_use("layergen.features.nnapi.schema", "Nnapi")
    Overlay = on_use("layergen.features.overlays.schema", "Overlay")
    Packagegroup = on_use("layergen.features.packages.schema", "Packagegroup")
    PypiPackages = on_use("layergen.features.pypi.schema", "PypiPackages")
    Service = on_use("layergen.features.services.schema", "Service")
    Partitions = on_use("layergen.features.storage.schema", "Partitions")
    TimeZone = on_use("layergen.features.system.schema", "TimeZone")
    Tests = on_use("layergen.features.tests.schema", "Tests")
    Updates = on_use("layergen.features.updates.schema", "Updates")
    Group = on_use("layergen.features.users.schema", "Group")
    User = on_use("layergen.features.users.schema", "User")
    ExtraLayer = on_use("layergen.manifest.layers", "ExtraLayer")
    Variant = on_use("layergen.manifest.variant_schema", "Variant")

FORMAT = 1


class LayerSettings(Section):
    name: Name = about("The layer's directory and collection name. With PetaLinux, always meta-user.", "meta-user")
    priority: Annotated[int, Field(ge=0)] = about("The layer's priority (BBFILE_PRIORITY).", 7)
    depends: Identifiers = about("Collections to add to LAYERDEPENDS, besides those that layergen adds.", ())


class System(Section):
    init: Literal["systemd", "sysvinit"] | None = about("The init system: systemd or sysvinit. Default: the project's.")
    hostname: HostName | None = about("The host name.")
    timezone: Lazy[TimeZone | None] = about("The time zone, such as Europe/Berlin.")
    modules: Identifiers = about("Kernel modules to install, and to load at boot.", ())
    network: Lazy[Interfaces] = about("Ethernet, Wi-Fi and CAN interfaces, by name.", {})
    ntp: Many[HostName] = about("Time servers for systemd-timesyncd, as host names or IPv4 addresses.", ())
    users: Lazy[dict[AccountName, User]] = about("User accounts to create, change or remove.", {})
    groups: Lazy[dict[AccountName, Group]] = about("Groups to create.", {})


class Wic(Section):
    bootfiles: BootFiles = about("The files of the boot partition, each as NAME or SOURCE:NAME.", ())
    boot_size: Mebibytes | None = about("The size of the boot partition, such as 512M. Each board has a default.")
    root_size: Mebibytes | None = about("The size of the root partition, such as 8G. 4G if only `boot_size` is set.")
    wks: KickstartFile | None = about("Your own kickstart file.")
    compress: Compression = about("How to compress the SD image.", "none")
    partitions: Lazy[Partitions] = about("Data partitions (ext4), by label.", {})

    @model_validator(mode="after")
    def _check_layout(self) -> "Wic":
        if self.wks and (self.boot_size or self.root_size):
            raise invalid("'boot_size' and 'root_size' have no effect with 'wks'", "set them in the kickstart file")
        return self


class Image(Section):
    base: Annotated[Identifiers, Merge.WHOLE] = about(
        "The image recipes to extend and build. Default: the project's image, or else the board's.", ()
    )
    features: Identifiers = about("Image features to add to IMAGE_FEATURES.", ())
    exclude: Packages = about("Packages to keep out of the image.", ())
    boot: Arguments = about("Arguments for 'petalinux-package --boot', which creates BOOT.BIN.", ())
    read_only: bool = about("Mount the rootfs read-only.", False)
    production: bool = about("Reject debug features, default passwords, private keys and unpinned sources.", False)
    sbom: bool = about("Write an SPDX software bill of materials.", False)
    cve: bool = about("Check the image's recipes against the CVE database.", False)
    wic: Wic = Field(default_factory=Wic.model_construct, description="The SD image.")


class Configuration(Section):
    """The keys that a manifest and its variants both have."""

    machine: Identifier | None = about("The MACHINE to build for. Default: the project's, or else the board's.")
    packages: Packages = about("Packages to install in the image.", ())
    bundles: Bundles = about("Named sets of packages. The catalog has their package names for each release.", ())
    conf: Lazy[Conf] = Field(default_factory=Conf.model_construct, description="BitBake variables to set or change.")
    nnapi: Lazy[Nnapi | None] = about("The Android Neural Networks API, on MediaTek's i350 and i500.")


def has_empty_updates(given: Any) -> bool:
    """Unlike other empty keys, this one does not count as absent: a device without updates cannot get them later."""
    return isinstance(given, dict) and given.get("updates", {}) is None


class Includes(Section):
    include: Many[InputFile] = about("Manifests to include. This file overrides them.", ())


class Manifest(Configuration, Includes):
    version: Annotated[int, Field(ge=FORMAT, le=FORMAT)] = about("The version of the manifest format.", ...)
    name: Name = about("The manifest's name. It names packagegroup-NAME, the conf fragment and the record.", ...)
    board: BoardName = about("A board or board family from the catalog, or the path of a board file.", ...)
    release: AnyReleaseName | None = about("An AMD release or a Yocto series. Default: the project's.")
    flow: Annotated[FlowName, Folded] | None = about("The build system to use. Default: the project's.")
    catalog: Many[Directory] = about("Directories with additional boards, bundles and releases.", ())
    description: str | None = about("A one-line description of the image.")
    maintainer: str | None = about("A name and an email address, for the layer's README.")
    # Not Lazy, which would skip the validator that accepts a plain id.
    license: LicenseOrId = Field(
        default_factory=lambda: License.model_construct(name=CLOSED),
        description="The license of your own files. Default: CLOSED.",
    )
    image: Lazy[Image] = Field(default_factory=Image.model_construct, description="The image to build.")
    layer: Lazy[LayerSettings] = Field(default_factory=LayerSettings.model_construct, description="Layer settings.")
    layers: Lazy[dict[Identifier, Annotated[ExtraLayer, shorthand("path", ExtraLayer)]]] = about(
        "Extra layers to add to the build.", {}
    )
    overlays: Lazy[dict[Name, Overlay]] = about("FPGA overlays. xmutil loads each one by its name.", {})
    packagegroups: Lazy[dict[Name, Packagegroup]] = about(
        "Additional packagegroups. Each is called packagegroup-NAME.", {}
    )
    recipes: Many[Directory] = about(
        "Directories of your own recipes and bbappends, copied into the layer unchanged.", ()
    )
    variants: Lazy[dict[Name, Variant]] = about("Named configurations, each merged over the base manifest.", {})
    cache: Lazy[Cache | None] = about("Shared download and sstate caches.")
    apps: Lazy[dict[Name, App]] = about("Programs and kernel modules to build.", {})
    pypi: Lazy[PypiPackages] = about("Pure-Python packages from PyPI. `layergen pin` fills in the details.", {})
    services: Lazy[dict[Name, Service]] = about("Services to start at boot.", {})
    files: Lazy[TargetFiles] = about("Files and symlinks to install, by their path on the target.", {})
    directories: Lazy[Directories] = about("Directories to create, by their path on the target.", {})
    models: Lazy[dict[ModelName, Model]] = about("Neural network models. The runtime loads each one by its name.", {})
    system: Lazy[System] = Field(default_factory=System.model_construct, description="System configuration.")
    hardware: Lazy[Hardware] = Field(
        default_factory=Hardware.model_construct, description="The hardware design that the machine is generated from."
    )
    carrier: Lazy[Carrier | None] = about("A board of your own, around the module or the chip of `board`.")
    devicetree: Many[InputFile] = about("Source files to add to the board's device tree.", ())
    kernel: Lazy[Kernel] = Field(default_factory=Kernel.model_construct, description="Changes to the kernel.")
    uboot: Lazy[Bootloader] = Field(default_factory=Bootloader.model_construct, description="Changes to U-Boot.")
    modify: Lazy[Modifications] = about("Changes to recipes of other layers, by recipe name.", {})
    petalinux: Lazy[PetaLinux] = Field(
        default_factory=PetaLinux.model_construct, description="Settings in PetaLinux's configuration menus."
    )
    sdk: Lazy[Sdk | None] = about("The toolchain for `sdk`, `deploy` and `debug`.")
    updates: Lazy[Updates | None] = about("Signed A/B updates with RAUC, with automatic rollback.")
    cves: Lazy[Assessments] = about("The triage of known vulnerabilities, by CVE id.", {})
    tests: Lazy[Tests] = about("Commands that 'layergen test' runs on the booted system.", {})

    @model_validator(mode="before")
    @classmethod
    def _updates_need_keys(cls, given: Any) -> Any:
        return given | {"updates": {}} if has_empty_updates(given) else given
