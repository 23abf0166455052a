"""The schema of `apps` and `sdk`."""

import os
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, model_validator

from layergen.formats.section import Many, Section, about, invalid
from layergen.manifest.license import LicenseOrId
from layergen.manifest.source import Source
from layergen.manifest.values import (
    Arguments,
    Directory,
    Environment,
    Folded,
    InputFile,
    Merge,
    Mode,
    OneLine,
    Packages,
    TargetPath,
    Words,
    matching,
    shorthand,
)

Build = Literal["cmake", "meson", "make", "autotools", "python", "cargo", "go", "module", "none"]


def _options_from_map(given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    for key, value in given.items():
        if not isinstance(value, str):
            hint = "write a list as one string, like 'a;b', and an empty value as ''"
            raise invalid(f"'{key}' must have a single value", hint)
    return [f"{key}={value}" for key, value in given.items()]


_Options = Annotated[
    Arguments,
    BeforeValidator(_options_from_map, json_schema_input_type=str | list[str] | dict[str, str | bool | float]),
]
_Recipes = Annotated[tuple[Annotated[str, matching(r"\w[-\w.+/]*", "a recipe name")], ...], Words]
_HostProgram = Annotated[OneLine, AfterValidator(os.path.expanduser)]


class BuiltFile(Section):
    source: OneLine = about("A file or directory, looked up in the build directory and then in the sources.", "")
    mode: Mode | None = about("The octal mode. Default: the file's own mode, made executable for programs and scripts.")
    link: OneLine | None = about("Creates a symbolic link that points to this path.")
    dev: bool = about(
        "Puts the entry into the package NAME-dev: other recipes build with it, but the image lacks it.", False
    )

    @model_validator(mode="after")
    def _is_one_kind(self) -> "BuiltFile":
        if bool(self.source) == bool(self.link) or (self.link and self.mode):
            raise invalid("an entry must be a path, {source, mode} or {link}")
        return self


class App(Section):
    source: Annotated[Source, shorthand("path", Source)] = about(
        "The sources: a directory, an archive, a git repository or a URL.", ...
    )
    build: Annotated[Build, Folded] | None = about("The build system. Default: detected, if the source is a directory.")
    options: _Options = about("Options for the build system, as arguments or as a map of variables.", ())
    flags: dict[Literal["CFLAGS", "CXXFLAGS", "LDFLAGS"], Arguments] = about(
        "Options to add to CFLAGS, CXXFLAGS or LDFLAGS, for a `make` or `autotools` build.", {}
    )
    patches: Many[InputFile] = about("Patches to apply to the sources, in order.", ())
    depends: _Recipes = about("Recipes that the app needs at build time (DEPENDS).", ())
    rdepends: Packages = about("Packages that the app needs at run time (RDEPENDS).", ())
    rrecommends: Packages = about("Packages that are installed with the app if they exist (RRECOMMENDS).", ())
    license: LicenseOrId | None = about("The app's license. Default: the manifest's `license`.")
    autoload: bool = about("Whether to load the app's kernel modules at boot.", False)
    cuda: bool = about("Whether to build with CUDA. Jetson only.", False)
    files: dict[TargetPath, Annotated[BuiltFile, shorthand("source", BuiltFile)]] = about(
        "Files to install after the build system's own install step, by their path on the target.", {}
    )
    install_step: bool = about("Whether to run the build system's own install step. If not, set `files`.", True)
    install: bool = about("Whether to install the app in the image.", True)


class Sdk(Section):
    toolchain: InputFile | None = about("A CMake toolchain file to use instead of a Yocto SDK.")
    sysroot: Directory | None = about("A copy of the target's rootfs on the host.")
    libraries: Many[Directory] = about("Extra directories in which gdb looks for the target's libraries.", ())
    debugger: _HostProgram | None = about("The debugger on the host. Default: the SDK's gdb, or else gdb-multiarch.")
    debug_server: OneLine | None = about("The debug server on the board. Default: gdbserver.")
    profiler: Annotated[Arguments, Merge.WHOLE] = about(
        "The profiler command on the board. `{output}` is replaced by its output file. Default: perf record.", ()
    )
    environment: Environment = about("Environment variables for the app when it runs on the board.", {})
