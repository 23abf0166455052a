"""The facts that features record on a `Layer`, for other features and for the engines."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from layergen.diagnostics import Location


class ExpectedFile(NamedTuple):
    """A path that the image must have, if it has the package."""

    path: str
    package: str
    origin: Location
    mode: int | None = None
    """None if the build decides. For a directory, it is the mode of the files in it."""
    link: str = ""
    """The target, if it must be a symbolic link."""
    owner: str = "root"
    group: str = "root"
    """Empty for the owner's login group."""
    is_for_bootloader: bool = False
    """Whether the bootloader reads it from the root partition, so that a mount over it does no harm."""
    source: Path | None = None
    """The user's file, if it is installed unchanged."""
    keeps_restrictions: bool = False
    """Whether it keeps the mode and the owner of a file that it replaces, if not everyone may read that one."""


class ExpectedDirectory(NamedTuple):
    """A directory to which the manifest gives an owner, a group or a mode."""

    path: str
    origin: Location
    mode: int | None = None
    owner: str = ""
    """Empty if the owner does not change."""
    group: str = ""
    """Empty for the owner's login group. Without an owner, the group does not change."""
    package: str = ""
    """The package that sets its mode. Empty if an image class does."""
    is_created: bool = False
    """Whether the image class creates it too."""


class PersistentPath(NamedTuple):
    """A directory whose files must outlast a boot and an update. The feature `directories` sets it up."""

    origin: Location
    owner: str = ""
    """Empty if the directory has the owner, the group and the mode that it has in the image."""
    mode: int = 0
    package: str = ""
    """The package without which the image needs neither the directory nor its owner."""


class Ownership(NamedTuple):
    """An owner or a group that the manifest gives to a file, a link or a tree."""

    path: str
    owner: str | None
    group: str | None
    origin: Location
    owner_origin: Location
    group_origin: Location
    owner_may_read: bool
    """False for a link, and for a mode without the owner's read bit."""


class KconfigSetting(NamedTuple):
    value: str | None
    origin: Location


class BuiltApp(NamedTuple):
    origin: Location
    is_kernel_module: bool


class ExpectedService(NamedTuple):
    """A service that the image must start, if it has the package."""

    package: str
    origin: Location
    user: str
    """The account that the manifest names. It is root for a service that has its own unit file."""
    user_origin: Location
    overlay: str | None = None
    """The FPGA overlay that is loaded before it starts."""
    groups: Mapping[str, Location] = {}
    """The supplementary groups that its user must have."""
    is_scheduled: bool = False
    """Whether a timer starts it."""
    after: tuple[str, ...] = ()
    """The units that it waits for."""


class FpgaOverlay(NamedTuple):
    origin: Location
    dpu: str | None
    """The fingerprint or the architecture of its DPU, if the manifest states one."""
    autoload: bool
    has_devicetree: bool
    has_xclbin: bool
    is_flat: bool
    """Whether its shell type is XRT_FLAT, as opposed to a design with reconfigurable slots."""


class InstalledModel(NamedTuple):
    files: dict[str, Path]
    """By their paths in the model's directory on the target. Empty if the model is in an archive."""
    overlay: str | None
    """The overlay whose DPU runs it, if that is known."""


class KernelArguments(NamedTuple):
    """What the manifest appends to the kernel command line."""

    text: str
    origin: Location


class ProviderChange(NamedTuple):
    """Files that a class adds to whichever recipe provides a name. Add one with `providers.add_provider_class`."""

    virtual: str
    directory: str
    """The files' directory in the layer."""
    sources: tuple[str, ...]
    origin: Location


class ConfigFile(NamedTuple):
    """A generated file that the recipe NAME-system installs. Add one with `config_files.add_config_file`."""

    path: str
    text: str
    origin: Location
    mode: int = 0o644


@dataclass(frozen=True, eq=False, repr=False)
class Account:
    """A user that the manifest creates, changes or removes. It has no repr, which would show the hash."""

    origin: Location
    is_removed: bool
    is_locked: bool
    has_ssh_keys: bool
    password_hash: str
    """Empty if the manifest sets none."""
    password_origin: Location


class DataPartition(NamedTuple):
    mount: str
    size: int
    """In MiB."""
    grow: bool
    origin: Location


class SdLayout(NamedTuple):
    """The layout of the SD image, without its data partitions."""

    kickstart: str = ""
    """The path of the kickstart file in the layer. Empty if the BSP or petalinux-package supplies the layout."""
    source: Path | None = None
    """The user's file, unless the kickstart file is generated."""
    boot_size: int | None = None
    root_size: int | None = None
    """In MiB. None if the kickstart file of the BSP or of the user sets the sizes."""


class UpdateScheme(NamedTuple):
    """What the engines must know of an image that has A/B updates."""

    origin: Location
    version: str
    compatible: str
    """It may contain ${MACHINE}."""
    attempts: int
    allows_downgrade: bool
    health_seconds: int
    """The time that a slot has to become healthy."""
    bundle_recipe: str
    """That of the first image. See `bundles.bundle_recipe`."""
    keyring: tuple[Path, ...]
    """Empty if the image trusts the development key."""
    boot_recipe: str
    """It deploys the boot script and the first boot state, in a directory of its own name."""
    slot_size: int
    """In MiB."""
    boot_files: tuple[str, ...] = ()
    """What `boot_recipe` puts on the boot partition, as entries of IMAGE_BOOT_FILES."""
    watched_units: tuple[str, ...] = ()
    """The units that must run for a slot to be healthy. They are known once the layer is rendered."""
