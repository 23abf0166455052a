"""Build with BitBake and wic. Paths are asked of BitBake: distros and BSPs move them all."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from layergen.apply.jobs import kas_command, kas_include_path
from layergen.bitbake.syntax import read_text
from layergen.build.image import check_contents, sd_card
from layergen.build.steps import Action, Artifact, Builder, Command, Step, Unquoted, Values, shell_line
from layergen.diagnostics import BadInput, Finding, ToolFailed, short
from layergen.project import Project, YoctoBuild
from layergen.render.fragment import fragment_path

_PATHS = ("DEPLOY_DIR_IMAGE", "IMAGE_LINK_NAME", "PKGDATA_DIR", "WKS_FULL_PATH", "IMAGE_BOOT_FILES")
_FOR_WIC = ("IMAGE_BASENAME", "IMAGE_ROOTFS", "STAGING_DIR", "RECIPE_SYSROOT_NATIVE")
# Older BitBake keeps MACHINE out of `bitbake -e`, but PKGDATA_DIR ends in it.
_WIC_VARS = '"$STAGING_DIR/$(basename "$PKGDATA_DIR")/imgdata"'
_WIC_OUTPUT = "layergen-images"
_WIC_COMPRESSORS = {"xz": "xz", "gz": "gzip", "bz2": "bzip2"}


def init_script(project: Project, name: str) -> Path | None:
    core = project.collections.get("core")
    folders = (*(core.root.parents if core else ()), *project.root.parents)
    return next(filter(os.path.isfile, (folder / name for folder in folders)), None)


class YoctoBuilder(Builder):
    tool = "bitbake"
    _repackaged: Path | None = None

    @property
    def log(self) -> Path:
        return self.root / "layergen.log"

    @cached_property
    def setup(self) -> list[str]:
        project = self.target.project
        name = "edf-init-build-env" if self.target.flow == "edf" else "oe-init-build-env"
        if project is None:
            return [f'source {name} "$PROJECT"']
        if (own := project.root / "init-build-env").is_file():  # as bitbake-setup leaves it
            return [f"{shell_line('source', own)} >/dev/null"]
        if script := init_script(project, name) or init_script(project, "oe-init-build-env"):
            return [shell_line("cd", script.parent), f"{shell_line('source', script, project.root)} >/dev/null"]
        return [shell_line("cd", project.root)]

    def check_tools(self, host: Values) -> list[Finding]:
        if not host["TOOL_PATH"]:
            raise ToolFailed(
                "BitBake was not found, and no oe-init-build-env beside the core layer",
                "source the build's environment first",
            )
        return []

    def build(self) -> list[Step]:
        return [
            *self._check_kas(),
            self._ask(_PATHS),
            Action("check that the image has a kickstart file", self._check_kickstart),
            Command("Build", shell_line("bitbake", self.target.image)),
            Action("check the image's package list", self._check_contents),
        ]

    def package(self) -> list[Step]:
        compress = self.target.manifest.image.wic.compress
        # From wrynose wic is a recipe, and lives in the image's native sysroot.
        wic = "wic" if self.target.release.series.wic_script else 'PATH="$RECIPE_SYSROOT_NATIVE/usr/bin:$PATH" wic'
        line = f'{wic} create "$WKS_FULL_PATH" -e "$IMAGE_BASENAME" --vars {_WIC_VARS} '
        options = [
            "-o",
            f"{_WIC_OUTPUT}/new",
            "--bmap",
            *(("-c", _WIC_COMPRESSORS[compress]) if compress != "none" else ()),
        ]
        return [
            self._ask(_PATHS + _FOR_WIC),
            Action("check that the image has a kickstart file", self._check_kickstart),
            Action("check that the root file system is built", self._check_rootfs),
            Command("Package the SD image", shell_line(Unquoted(line.rstrip()), *options)),
            Action(f"move the image to {_WIC_OUTPUT}/", self._collect),
            Action("check the image's package list", self._check_contents),
        ]

    def artifacts(self, values: Values) -> list[Artifact]:
        compress = self.target.manifest.image.wic.compress
        return [sd_card(self._repackaged or _deployed(values, ".wic" + ("" if compress == "none" else f".{compress}")))]

    def _ask(self, variables: tuple[str, ...]) -> Command:
        return Command("Ask BitBake about the image", shell_line("bitbake", "-e", self.target.image), reads=variables)

    def _check_kas(self) -> list[Step]:
        def check(values: Values) -> None:
            if fragment_path(self.target.name) not in read_text(self.root / "conf/local.conf"):
                command = kas_command(kas_include_path(self.root, self.target.name))
                raise BadInput("kas has not yet written the layer into this build's configuration", f"run: {command}")

        project = self.target.project
        if isinstance(project, YoctoBuild) and project.made_by_kas:
            return [Action("check that kas was run with layergen's include", check)]
        return []

    def _check_kickstart(self, values: Values) -> Iterator[Finding]:
        if "IMAGE_LINK_NAME" not in values:
            raise ToolFailed(f"BitBake does not describe {self.target.image} as an image", "check 'image.base'")
        if not values.get("WKS_FULL_PATH"):
            message = "the machine names no kickstart file, so wic would fail at the end of the build"
            hint = "set image.wic.wks, or image.wic.root_size for a card with two partitions"
            yield Finding(self.target.at("image", "wic"), "error", "kickstart", message, hint)
        wic = self.target.manifest.image.wic
        if (wic.boot_size or wic.root_size) and not values.get("IMAGE_BOOT_FILES", "").strip():
            message = "the machine names no boot files, so wic would fail at the end of the build"
            yield Finding(self.target.at("image", "wic"), "error", "kickstart", message, "set image.wic.bootfiles")

    def _check_rootfs(self, values: Values) -> None:
        machine = Path(values["PKGDATA_DIR"]).name
        described = Path(values["STAGING_DIR"], machine, "imgdata", f"{values['IMAGE_BASENAME']}.env")
        for path in (described, Path(values["IMAGE_ROOTFS"])):
            if not path.exists():
                hint = "run 'layergen build' first; under rm_work, add the image to RM_WORK_EXCLUDE"
                raise BadInput(f"there is no built image to package: {short(path)} does not exist", hint)

    def _collect(self, values: Values) -> None:
        """wic puts the time into its file names, and would fill the disk run by run."""
        new, compress = self.root / _WIC_OUTPUT / "new", self.target.manifest.image.wic.compress
        suffix = "" if compress == "none" else f".{compress}"
        made = max(new.glob(f"*.direct{suffix}"), key=os.path.getmtime, default=None)
        if made is None:
            raise ToolFailed(f"wic left no image in {short(new)}")
        stem = new.parent / f"{values['IMAGE_LINK_NAME']}.wic"
        self._repackaged = made.replace(f"{stem}{suffix}")
        if (bmap := new / f"{made.name.removesuffix(suffix)}.bmap").is_file():
            bmap.replace(f"{stem}.bmap")
        shutil.rmtree(new)

    def _check_contents(self, values: Values) -> Iterator[Finding]:
        pkgdata = [folder for folder in [Path(values.get("PKGDATA_DIR", "pkgdata"))] if folder.is_dir()]
        return check_contents(_deployed(values, ".manifest"), pkgdata, self.target, self.layer)


def _deployed(values: Values, suffix: str) -> Path:
    return Path(values["DEPLOY_DIR_IMAGE"], values["IMAGE_LINK_NAME"] + suffix)
