"""Boards. A file names the one it extends, and lists facts that hold always or in certain cases."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, Field

from layergen.catalog.data import deep_merge
from layergen.catalog.releases import Release, ReleaseName, When
from layergen.document import Many, Section, invalid
from layergen.flows import FLOWS, Flow, FlowName

if TYPE_CHECKING:
    from layergen.catalog import Catalog

BOARD_FILES = (".yaml", ".yml")


def _word(text: str) -> str:
    if not re.fullmatch(r"[\w.+-]*", text, re.ASCII):
        raise invalid(f"{text!r} may hold only letters, digits and . _ + -")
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
        raise invalid("only {image}, {artifact} and {folder} can be filled in")
    return text


Word = Annotated[str, AfterValidator(_word)]


class Qemu(Section):
    """How a plain QEMU starts the board's kernel."""

    command: Annotated[tuple[str, ...], Field(min_length=1)]
    """The program and the machine, with devices for the drive disk0 and the network net0."""
    console: Word
    disk: Annotated[str, Field(pattern=r"^/dev/\w+$")]
    """What the kernel calls disk0."""


class BootOverlays(Section):
    """How the boot loader comes to apply overlays to the kernel's device tree."""

    recipe: Word = ""
    """The BSP's recipe that compiles them. Without one, layergen writes a recipe."""
    variable: Word = ""
    """The variable that lists them. Without one, they are installed in /boot/dtb, and uEnv.txt lists them."""
    task_lists: Many[Word] = ()
    """Variables with the dependencies of the tasks that take them from the deploy directory."""


class Facts(Section):
    """What holds for a board under one release and flow."""

    soc: Word = ""
    """The machine override that all boards with this chip have."""
    elf_machine: Word = ""
    """The processor that runs Linux, as ELF names it."""
    devices: Annotated[str, AfterValidator(_pattern)] = ".*"
    """The FPGA devices that a bitstream may be for."""
    bitstreams: Many[Literal["bit", "bin", "pdi"]] = ()
    loader: Word = ""
    """The package that loads overlays by name."""
    has_overlay_feature: bool = False
    """Whether its own machine has the feature fpga-overlay."""
    machine: Word = ""
    images: Many[Word] = ()
    """The default image is the first of these that the project has."""
    rootfs_images: dict[Word, Word] = {}
    """For an image that only puts another one's root file system on a card: that other one."""
    firmware_flash: str = ""
    """How the boot firmware gets to the board, where a second build makes it. Else empty."""
    firmware_machine: Word = ""
    """The machine of that build."""
    conf: dict[Word, str] = {}
    boot_args: Many[str] = ()
    boot_parts: dict[str, Word] = {}
    """The files in BOOT.BIN, by the option of petalinux-package that names each."""
    boot_loads_fpga: bool = False
    """Whether BOOT.BIN takes a bitstream only on request."""
    bootfiles: Many[Word] = ()
    carrier_bootfiles: Many[Word] = ()
    wic_args: Many[str] = ()
    artifact: Word = ""
    """The ending of the BSP's own image, if that is no SD card image for wic to make."""
    uses_wic: bool = True
    """False if not even the BSP's own image comes from a kickstart file."""
    wic_optional: bool = False
    """Whether image.wic is taken all the same: the BSP's own artifact is made unless the manifest has it."""
    flash: Annotated[str, AfterValidator(_flash_command)] = ""
    """The command that writes it, with {image}, {artifact} and {folder}."""
    has_qemuboot: bool = False
    """Whether its machine writes a configuration for runqemu."""
    qemu: Qemu | None = None
    logins: dict[Word, str] = {"root": ""}
    """The accounts of a stock image with their passwords, in the order in which `test` tries them."""
    renamed_ports: dict[Word, Word] = {}
    """The names that udev gives the board's network ports, by the kernel's names."""
    lacks_nnapi: str = "only the i350 and the i500 have it"
    """What works in its place. Empty if it has NNAPI."""
    has_own_multiconfigs: bool = False
    variant_conf: dict[Word, str] = {}
    """What keeps a variant's files apart, besides TMPDIR. {name} is the multiconfig's."""
    kernel: Word = ""
    kernel_fragments: Word = ""
    """The variable that must list them, if SRC_URI is not enough."""
    uboot: Word = ""
    devicetree: Word = ""
    """The recipe that builds the base tree from sources that can be added to."""
    boot_overlays: BootOverlays | None = None
    """Where there is no such recipe."""
    uenv: Word = ""
    """The recipe that deploys a uEnv.txt for TI's U-Boot, which takes overlays and kernel arguments."""
    cmdline: Word = ""
    """The variable for further kernel arguments, under Yocto."""
    cmdline_recipe: Word = ""
    """The recipe that reads that variable, if it is not the image."""
    cmdline_scripts: dict[Word, Annotated[str, Field(pattern=r"^[-\w.*]+$")]] = {}
    """Where there is no such variable: the boot scripts that set them, as a file pattern for each recipe."""
    cmdline_escapes: str = ""
    """The characters that need a backslash there."""
    cmdline_doubles: str = ""
    """The characters that are written twice there."""
    cmdline_in_script: bool = False
    """Whether the variable's value becomes part of a command in U-Boot's script."""
    has_extra_bootargs: bool = False
    """Whether PetaLinux's menu has a place for them."""
    cuda: bool = False
    accelerator: Literal["", "dpu", "tidl", "nnapi"] = ""
    """Whose operator rules a model is held against."""
    dpus: Many[Word] = ()
    """The families of AMD's DPU that its chip can hold."""
    delegate: Many[str] = ()
    """The options that make TensorFlow Lite's benchmark_model use the accelerator. {model} is the model's directory."""
    models: Annotated[str, AfterValidator(_directory)] = "/usr/share/models"
    """Where its runtime looks for them."""
    bsp: str = ""
    """Where its layers come from."""
    unverified: str = ""


class Case(Facts):
    when: When


class Proof(Section):
    """How far layergen's output for this very board was tried. docs/support.md is made of these."""

    when: When
    level: Literal["parsed", "checked", "built", "booted"]
    by: str
    """What ran."""


class BoardFile(Facts):
    title: str
    kind: Literal["board", "family", "base"] = "board"
    extends: str | None = None
    """A board of the catalog, or the path of a board file from this one."""
    is_emulator: bool = False
    """Whether another board's manifest may be tried on it, without what needs that board."""
    aliases: Many[str] = ()
    machines: Many[str] = ()
    """The MACHINE names by which a project is known to be for this board."""
    device_trees: Many[str] = ()
    """How the names of PetaLinux's device trees for it start."""
    releases: Literal["amd", "yocto"] | None = None
    since: ReleaseName | None = None
    until: ReleaseName | None = None
    default_release: ReleaseName | None = None
    flows: Many[FlowName] = ()
    cases: tuple[Case, ...] = ()
    proofs: tuple[Proof, ...] = ()
    """The last that fits counts. They are not inherited."""


@dataclass(frozen=True, eq=False)
class Board:
    name: str
    file: BoardFile
    parent: Board | None
    catalog: Catalog

    @property
    def chain(self) -> list[Board]:
        """From the most general ancestor down to this board."""
        return [*self.parent.chain, self] if self.parent else [self]

    @property
    def lineage(self) -> list[str]:
        return [board.name for board in self.chain]

    @property
    def soc(self) -> str:
        return self._inherited("soc") or ""

    @property
    def is_amd(self) -> bool:
        return bool(self._inherited("releases") == "amd")

    @property
    def flows(self) -> tuple[Flow, ...]:
        return tuple(FLOWS[name] for name in self._inherited("flows") or ["yocto"])

    @property
    def releases(self) -> list[Release]:
        return [
            release
            for release in self.catalog.releases.values()
            if (release.amd is not None) == self.is_amd
            and not release.lint_only
            and release.within(self._inherited("since"), self._inherited("until"))
        ]

    def releases_under(self, flow: Flow) -> list[Release]:
        return [release for release in self.releases if not release.amd or flow.name in release.amd.flows]

    def default_release(self, flow: Flow) -> Release:
        fitting = self.releases_under(flow)
        named = (release for release in fitting if release.name == self._inherited("default_release"))
        return next(named, fitting[-1])

    def proof(self, release: Release, flow: Flow) -> Proof | None:
        fitting = (proof for proof in reversed(self.file.proofs) if proof.when.holds(release, flow, self.lineage))
        return next(fitting, None)

    def facts(self, release: Release, flow: Flow) -> Facts:
        merged: dict[str, Any] = {}
        for board in self.chain:
            cases = [case for case in board.file.cases if case.when.holds(release, flow, self.lineage)]
            for facts in (board.file, *cases):
                given = facts.model_fields_set & Facts.model_fields.keys()
                merged = deep_merge(merged, {key: getattr(facts, key) for key in given})
        return Facts.model_construct(**merged)

    def _inherited(self, key: str) -> Any:
        return next((value for board in reversed(self.chain) if (value := getattr(board.file, key))), None)
