"""Find the cross toolchain: an installed Yocto SDK, or the toolchain file under `sdk`."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from layergen.diagnostics import BadInput, short
from layergen.features.apps.schema import Sdk
from layergen.manifest.target import Target
from layergen.project.walk import SDK_DIRECTORY

_SHELL_VARIABLES = ("_", "PWD", "OLDPWD", "SHLVL")


@dataclass(frozen=True)
class Toolchain:
    file: Path
    sysroot: Path | None
    debugger: str
    environment: Mapping[str, str]
    """The variables that the toolchain file needs. PATH has only the directories to put before the user's."""

    @property
    def cmake_variables(self) -> dict[str, str]:
        sysroot = {"CMAKE_SYSROOT": str(self.sysroot)} if self.sysroot else {}
        return {"CMAKE_BUILD_TYPE": "Debug", "CMAKE_INSTALL_PREFIX": "/usr", **sysroot}

    def with_path(self, user_path: str) -> dict[str, str]:
        """Return the environment, with the user's PATH after the toolchain's."""
        environment = dict(self.environment)
        if "PATH" in environment:
            environment["PATH"] += user_path
        return environment


def sdk_directory(target: Target) -> Path:
    return target.document.path.with_name(SDK_DIRECTORY)


def find_toolchain(target: Target, inherited: Mapping[str, str], installed: Path | None = None) -> Toolchain | None:
    sdk = target.manifest.sdk or Sdk()
    if sdk.toolchain and not installed:
        return Toolchain(sdk.toolchain, sdk.sysroot, sdk.debugger or "gdb-multiarch", {})
    directory = installed or _default_sdk(target, inherited)
    if directory is None:
        return None
    environment = _environment_of(directory)
    # oe-core's nativesdk-cmake installs this file.
    file = Path(environment["OECORE_NATIVE_SYSROOT"], "usr/share/cmake/OEToolchainConfig.cmake")
    if not file.is_file():
        raise BadInput(f"the SDK in {short(directory)} has no CMake", "add nativesdk-cmake to TOOLCHAIN_HOST_TASK")
    debugger = sdk.debugger or environment.get("GDB", "gdb-multiarch")
    return Toolchain(file, Path(environment["SDKTARGETSYSROOT"]), debugger, environment)


def _default_sdk(target: Target, inherited: Mapping[str, str]) -> Path | None:
    """Return the SDK that `layergen sdk` installed, or else the one whose script the user has sourced."""
    if sdk_directory(target).is_dir():
        return sdk_directory(target)
    native_sysroot = inherited.get("OECORE_NATIVE_SYSROOT")
    return Path(native_sysroot).parents[1] if native_sysroot else None


def _environment_of(directory: Path) -> dict[str, str]:
    # A multilib SDK has further scripts, with "mllib" in their names.
    script = min(directory.glob("environment-setup-*"), key=lambda path: "mllib" in path.name, default=None)
    environment = _variables_set_by(script) if script else {}
    if not {"OECORE_NATIVE_SYSROOT", "SDKTARGETSYSROOT"} <= environment.keys():
        hint = "name the directory that has its environment-setup-* script"
        raise BadInput(f"{short(directory)} contains no installed Yocto SDK", hint)
    return environment | {"PATH": environment["PATH"].removesuffix(os.defpath)}


def _variables_set_by(script: Path) -> dict[str, str]:
    """The environment starts empty, because the script stops if LD_LIBRARY_PATH is set (toolchain-scripts.bbclass)."""
    command = ["/bin/bash", "-c", '. "$0" >&2; env -0', str(script)]
    output = subprocess.run(command, env={"PATH": os.defpath}, capture_output=True).stdout
    variables = {}
    for entry in output.split(b"\0"):
        name, _, value = os.fsdecode(entry).partition("=")
        if name and name not in _SHELL_VARIABLES:
            variables[name] = value
    return variables
