"""The schema of a board file: the board that it extends, and facts, some only for certain releases or flows."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from layergen.catalog.releases import ReleaseName, When
from layergen.flows import FlowName
from layergen.formats.section import Many, Section, about, invalid

BOARD_FILES = (".yaml", ".yml")


def _word(text: str) -> str:
    if not re.fullmatch(r"[\w.+-]*", text, re.ASCII):
        raise invalid(f"{text!r} may contain only letters, digits and . _ + -")
    return text


def _directory(text: str) -> str:
    return "/" + "/".join(map(_word, filter(None, text.split("/"))))


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise invalid(f"not a regular expression: {error}") from None
    return text


def _flash_command(text: str) -> str:
    if re.search(r"[{}]", re.sub(r"\{(image|artifact|folder)\}", "", text)):
        raise invalid("the only placeholders are {image}, {artifact} and {folder}")
    return text


Word = Annotated[str, AfterValidator(_word)]
FilePattern = Annotated[str, Field(pattern=r"^[-\w.*]+$")]
BootPath = Annotated[str, Field(pattern=r"^[-\w.+/]*$")]


class Qemu(Section):
    """How qemu-system starts the board's kernel."""

    command: Annotated[tuple[str, ...], Field(min_length=1)] = about(
        "The QEMU program and its arguments. They must attach the drive disk0 and the network net0.", ...
    )
    console: Word = about("The kernel's name for the serial console, such as ttyAMA0.", ...)
    disk: Annotated[str, Field(pattern=r"^/dev/\w+$")] = about("The device node of disk0, such as /dev/vda.", ...)
    replaces_runqemu: bool = about("Use this command even if the build has a qemuboot.conf.", False)


class Kickstart(Section):
    """What makes the SD image bootable when layergen writes the kickstart file."""

    boot_loader: str = about(
        "The options of a 'part' line that writes the boot loader in front of the partitions. Default: no such line.",
        "",
    )
    boot_start: Annotated[int, Field(gt=0)] = about("The offset of the boot partition, in MiB.", 4)
    boot: str = about(
        "The options that fill the boot partition. They may contain BitBake variables.", "--source bootimg-partition"
    )
    root: str = about("The option that says how the root partition is found.", "--use-label")
    bootloader: str = about("The options of the bootloader line. Default: there is no such line.", "")
    boot_size: Annotated[int, Field(gt=0)] = about("The default size of the boot partition, in MiB.", 2048)
    files_variable: Word = about("The variable that lists the boot partition's files.", "IMAGE_BOOT_FILES")
    first_file: Word = about("The file that the chip's ROM or firmware loads from the boot partition.", "")


class BootOverlays(Section):
    """How the boot loader applies overlays to the kernel's device tree."""

    recipe: Word = about("The BSP's recipe that compiles the overlays. Default: layergen generates a recipe.", "")
    variable: Word = about(
        "The variable that lists the overlays. Default: they are installed in /boot/dtb and listed in uEnv.txt.", ""
    )
    task_lists: Many[Word] = about(
        "The variables that hold the dependencies of the tasks that read the overlays from the deploy directory.", ()
    )
    directory: Word = about("The directory of the boot partition from which the firmware loads the overlays.", "")
    config_file: Word = about(
        "The boot file that names each overlay in a dtoverlay line. The variable then holds its last lines.",
        "",
    )
    config_recipe: Word = about("The recipe that writes config_file.", "")


class SlotBoot(Section):
    """How the board boots from the slots of `updates`."""

    loader: Literal["u-boot", "grub"] = about("The boot loader that chooses the slot.", "u-boot")
    kernel: BootPath = about("The kernel's file in the slot's /boot.", "Image")
    command: Literal["booti", "bootz", "bootm"] = about("The U-Boot command that starts that file.", "booti")
    devicetree: BootPath = about("The device tree's file in the slot's /boot. Default: the firmware's tree.", "")
    packages: Many[Word] = about("The packages that install those files.", ("kernel-image-image",))
    arguments: Annotated[str, Field(pattern=r"^[-\w .,:=/@+]*$")] = about(
        "Kernel arguments that the board needs, such as its console.", ""
    )
    commands: Many[str] = about("U-Boot commands that the board needs before its kernel starts.", ())
    recipes: Many[str] = about("The recipes that deploy the boot loader, unless the machine builds them anyway.", ())
    conf: dict[Word, str] = about("BitBake variables that this way of booting needs, with their values.", {})
    boot: str = about("The kickstart options that fill the boot partition.", "--source bootimg-partition")
    boot_size: Annotated[int, Field(gt=0)] = about("The default size of the boot partition, in MiB.", 64)
    replaced_files: Many[str] = about(
        "The entries of IMAGE_BOOT_FILES that the slots replace, such as the BSP's boot script and the kernel.", ()
    )
    slot_size: Annotated[int, Field(ge=0)] = about("The default of updates.slot_size in MiB, for a large image.", 0)
    oldest_uboot: Word = about("The first version of U-Boot that supports the board, such as 2024.04.", "")
    needs_mbr: bool = about("The chip's ROM cannot read a GPT, so an MBR lists the boot partition too.", False)
    qemu_firmware: Word = about("The deployed file that QEMU starts as its firmware, or OVMF.fd for the host's.", "")


class Facts(Section):
    """What is true of a board for one release and flow."""

    soc: Word = about("The machine override that all boards with this chip have, such as zynqmp.", "")
    elf_machine: Word = about("The ELF name of the processor that runs Linux, such as EM_AARCH64.", "")
    devices: Annotated[str, AfterValidator(_pattern)] = about(
        "A regular expression for the FPGA devices that a bitstream may be built for.", ".*"
    )
    bitstreams: Many[Literal["bit", "bin", "pdi"]] = about(
        "The bitstream formats that the board can load: bit, bin or pdi. Empty if it has no FPGA.", ()
    )
    loader: Word = about("The package that loads an FPGA overlay by name, such as dfx-mgr.", "")
    has_overlay_feature: bool = about("The board's own machine has fpga-overlay in MACHINE_FEATURES.", False)
    machine: Word = about("The value of MACHINE, unless the project or the manifest sets it.", "")
    images: Many[Word] = about("Image recipes. The first one that the project has is the default image.", ())
    rootfs_images: dict[Word, Word] = about(
        "Maps an image recipe that only packs another image's rootfs into an SD image to that other recipe.", {}
    )
    firmware_flash: str = about(
        "Instructions for flashing the boot firmware. Set it only if a second build makes that firmware, as in EDF.", ""
    )
    firmware_machine: Word = about("The MACHINE of the boot firmware's build.", "")
    conf: dict[Word, str] = about("BitBake variables that the board needs, with their values.", {})
    boot_args: Many[str] = about("The default arguments of 'petalinux-package --boot'.", ())
    boot_parts: dict[str, Word] = about("Maps each option of petalinux-package to the file it puts in BOOT.BIN.", {})
    boot_loads_fpga: bool = about("BOOT.BIN contains the bitstream only if petalinux-package gets --fpga.", False)
    bootfiles: Many[Word] = about("The default files of the SD image's boot partition.", ())
    carrier_bootfiles: Many[Word] = about("Extra boot files that only a project made from the kit's BSP has.", ())
    wic_args: Many[str] = about("Extra arguments of 'petalinux-package --wic'.", ())
    artifact: Word = about("The file name suffix of the BSP's image, if that is not a plain wic image.", "")
    uses_wic: bool = about("The BSP's image is made from a kickstart file.", True)
    kickstart: Kickstart | None = about("The board's part of the kickstart file for boot_size and root_size.")
    slot_boot: SlotBoot | None = about("How the board boots with `updates`. Without it, that key is refused.")
    lacks_updates: str = about(
        "Why the board has no slot_boot. The error for `updates` shows it.",
        "its board file does not say how it boots from a slot",
    )
    own_partitions: dict[Word, str] = about(
        "Maps the label of a partition that the BSP fills itself to the directory that it empties in the rootfs.", {}
    )
    data_mounts: Many[Word] = about(
        "The mount units of the BSP's own data partitions, which a boot can do without.", ()
    )
    wic_optional: bool = about("A manifest with image.wic gets an SD image instead of the BSP's artifact.", False)
    flash: Annotated[str, AfterValidator(_flash_command)] = about(
        "The flash command that 'build' prints. It may contain {image}, {artifact} and {folder}.", ""
    )
    has_qemuboot: bool = about("The machine writes a qemuboot.conf for runqemu.", False)
    qemu: Qemu | None = about("How to boot the image with qemu-system if the build has no qemuboot.conf.")
    logins: dict[Word, str] = about(
        "The accounts of the vendor's image and their passwords, in the order in which 'test' tries them.", {"root": ""}
    )
    renamed_ports: dict[Word, Word] = about("Maps the kernel's name of a network interface to udev's name.", {})
    lacks_nnapi: str = about(
        "The advice shown when a manifest asks for NNAPI. Empty if the board has NNAPI.",
        "only the i350 and the i500 have it",
    )
    lacks_carrier: str = about("Why a manifest cannot have a carrier. Empty if it can.", "")
    companion_machines: Many[Word] = about("The suffixes that the BSP's multiconfigs append to MACHINE.", ())
    has_own_multiconfigs: bool = about("The BSP uses multiconfigs itself, so variants build one at a time.", False)
    variant_conf: dict[Word, str] = about(
        "Variables, other than TMPDIR, that keep the output of variants apart. {name} is the multiconfig's name.", {}
    )
    kernel: Word = about("The BSP's kernel recipe. Default: whichever recipe provides virtual/kernel.", "")
    kernel_fragments: Word = about("The variable that must list kernel fragments, if SRC_URI is not enough.", "")
    uboot: Word = about("The BSP's U-Boot recipe. Default: whichever recipe provides virtual/bootloader.", "")
    has_uboot: bool = about("The board boots with U-Boot.", True)
    uboot_switch: Word = about("The variable that must be 1 for the board to start U-Boot.", "")
    devicetree: Word = about("The recipe that builds the base device tree and accepts extra sources.", "")
    boot_overlays: BootOverlays | None = about(
        "How the boot loader applies device tree overlays. For a BSP without a devicetree recipe."
    )
    kernel_trees: Many[FilePattern] = about(
        "Patterns for the file names in KERNEL_DEVICETREE whose sources include the manifest's additions. "
        "For a BSP without a devicetree recipe or boot overlays.",
        (),
    )
    lacks_devicetree: str = about("Why the board takes no device tree sources. The error for that key shows it.", "")
    uenv: Word = about("The recipe that deploys uEnv.txt, from which TI's U-Boot reads overlays and arguments.", "")
    cmdline: Word = about("The BitBake variable for extra kernel arguments.", "")
    cmdline_recipe: Word = about("The recipe that reads the cmdline variable. Default: the image.", "")
    cmdline_scripts: dict[Word, FilePattern] = about(
        "For a BSP without a cmdline variable: maps a recipe to a pattern for its boot scripts, which are edited.", {}
    )
    cmdline_uboot: Word = about(
        "For a BSP without a boot script: the variable of U-Boot's built-in environment that runs 'setenv bootargs'.",
        "",
    )
    cmdline_escapes: str = about("The characters that need a backslash in the cmdline variable.", "")
    cmdline_doubles: str = about("The characters that must be written twice in the cmdline variable.", "")
    cmdline_in_script: bool = about("The cmdline variable becomes part of a command in U-Boot's boot script.", False)
    detects_cmdline: bool = about(
        "Without cmdline, cmdline_scripts or uenv, BitBake finds out how the boot loader takes kernel arguments.", False
    )
    has_extra_bootargs: bool = about("PetaLinux's configuration has a symbol for extra kernel arguments.", False)
    cuda: bool = about("Apps for this board can be built with CUDA.", False)
    accelerator: Literal["", "dpu", "tidl", "nnapi"] = about("The accelerator that models are checked against.", "")
    dpus: Many[Word] = about("The families of AMD's DPU that fit the chip, such as DPUCZDX8G.", ())
    delegate: Many[str] = about(
        "Options that make TensorFlow Lite's benchmark_model use the accelerator. {model} is the model's directory.",
        (),
    )
    models: Annotated[str, AfterValidator(_directory)] = about(
        "The directory in which the runtime looks for models.", "/usr/share/models"
    )
    bsp: str = about("Where to get the BSP's layers. layergen only shows this text.", "")
    unverified: str = about("Why these facts may be wrong. If it is set, using the board gives a warning.", "")

    @property
    def takes_devicetree(self) -> bool:
        return bool(self.devicetree or self.boot_overlays or self.kernel_trees)


class Case(Facts):
    when: When = about("The releases, flows and boards that this case applies to.", ...)
    only_machines: Many[Word] = about("The values of MACHINE that this case applies to. Default: all.", ())

    def applies_to(self, machine: str) -> bool:
        return not self.only_machines or machine in self.only_machines


class Proof(Section):
    """How far layergen's output for this board was tested. The table in docs/support.md is made from these."""

    when: When = about("The releases and flows that were tested.", ...)
    level: Literal["parsed", "checked", "built", "booted"] = about("How far the test went.", ...)
    by: str = about("What was run.", ...)


class BoardFile(Facts):
    title: str = about("The board's full name, which 'layergen boards' shows.", ...)
    kind: Literal["board", "family", "base"] = about(
        "A family is a chip or a module on any carrier. A base only holds facts for other files to extend.", "board"
    )
    extends: str | None = about("The board to inherit from: a name in the catalog, or a path relative to this file.")
    is_emulator: bool = about(
        "--board may name this board for another board's manifest. Keys that need the real board are left out.", False
    )
    aliases: Many[str] = about("Other names that a manifest may use for the board.", ())
    machines: Many[str] = about("The MACHINE names that identify a project for this board.", ())
    device_trees: Many[str] = about("Prefixes of the device tree names that identify a PetaLinux project for it.", ())
    releases: Literal["amd", "yocto"] | None = about("Whether it uses AMD's releases or Yocto series. Default: yocto.")
    since: ReleaseName | None = about("The first release that supports the board.")
    until: ReleaseName | None = about("The last release that supports the board.")
    default_release: ReleaseName | None = about("The release to use if nothing else names one. Default: the newest.")
    flows: Many[FlowName] = about("The supported flows. The first one is the default. Default: only yocto.", ())
    cases: tuple[Case, ...] = about("Facts that apply only to some releases or flows. Each entry has a 'when'.", ())
    proofs: tuple[Proof, ...] = about("What was tested. The last entry that matches is used. Not inherited.", ())
