"""A CMake app, from its folder to a process on the board."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from layergen.diagnostics import BadInput, ToolFailed, short
from layergen.manifest.target import Target
from layergen.remote.shell import Board, Shell, at_home
from layergen.remote.toolchain import Toolchain
from layergen.render.apps import option_words
from layergen.render.sources import recognise

_PROFILE = "layergen-profile.data"
_TIMED_OUT = 124


def cmake_apps(target: Target) -> dict[str, Path]:
    folders = {name: (app.source.path, app.build) for name, app in target.manifest.apps.items()}
    return {
        name: path
        for name, (path, build) in folders.items()
        if path and path.is_dir() and (build or recognise(path)) == "cmake"
    }


@dataclass(frozen=True)
class App:
    name: str
    target: Target
    toolchain: Toolchain
    place: str | None = None
    """Its folder on the board, if not the usual one."""

    @property
    def source(self) -> Path:
        return cmake_apps(self.target)[self.name]

    @property
    def build(self) -> Path:
        return self.source / "build-target"

    @property
    def stage(self) -> Path:
        """What goes to the board."""
        return self.build / "stage"

    @property
    def remote(self) -> str:
        return at_home(self.place or f"layergen/{self.name}")

    @property
    def options(self) -> list[str]:
        return list(option_words(self.target.manifest.apps[self.name], "cmake"))

    def cross_build(self, shell: Shell) -> None:
        environment = self.toolchain.with_path(os.environ["PATH"])
        variables = {"CMAKE_TOOLCHAIN_FILE": self.toolchain.file, **self.toolchain.cmake_variables}
        defines = [f"-D{name}={value}" for name, value in variables.items()]
        shell.run(["cmake", "-S", self.source, "-B", self.build, *defines, *self.options], environment)
        shell.run(["cmake", "--build", self.build, "--parallel", str(os.cpu_count() or 1)], environment)
        if not shell.dry_run:
            shutil.rmtree(self.stage, ignore_errors=True)
        shell.run(["cmake", "--install", self.build, "--prefix", self.stage / "usr"], environment)
        for path, built in self.target.manifest.apps[self.name].files.items():
            found = (
                self.build / built.source
                if shell.dry_run or (self.build / built.source).exists()
                else self.source / built.source
            )
            destination = self.stage / (path.lstrip("/") + Path(built.source).name * path.endswith("/"))
            shell.run(["mkdir", "-p", destination.parent])
            shell.run(["cp", "-RT", found, destination])

    def program(self, *, exists: bool) -> str:
        """Relative to the stage: the one called like the app, else the only one."""
        programs = sorted(path for path in self.stage.rglob("*bin/*") if path.is_file()) if exists else []
        named = [path for path in programs if path.name == self.name] or programs
        if exists and len(named) != 1:
            found = ", ".join(path.name for path in named) or "none"
            raise BadInput(
                f"{short(self.source)} must install one program, or one called {self.name}; it installs {found}"
            )
        return named[0].relative_to(self.stage).as_posix() if named else f"usr/bin/{self.name}"

    def command(
        self, prefix: Sequence[str], program: str, arguments: Sequence[str], environment: Mapping[str, str]
    ) -> str:
        """For the board's shell. Its own libraries are found before the board's."""
        variables = [
            f"{name}={value}" for name, value in {**self.target.manifest.sdk.environment, **environment}.items()
        ]
        libraries = 'LD_LIBRARY_PATH="$PWD/usr/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"'
        return (
            f"cd {self.remote} && exec env {libraries} {shlex.join([*variables, *prefix, f'./{program}', *arguments])}"
        )

    def profiler(self, timeout: int | None) -> list[str]:
        given = self.target.manifest.sdk.profiler or ("perf", "record", "-g", "-o", "{output}", "--")
        # An interrupt lets the profiler finish its file.
        limit = ["timeout", "-s", "INT", str(timeout)] if timeout else []
        return [*limit, *(word.replace("{output}", _PROFILE) for word in given)]

    def profile(self, board: Board, command: str, *, timed: bool) -> tuple[int, Path]:
        board.ask(f"rm -f {self.remote}/{_PROFILE}")
        status, result = board.interact(command), self.build / "profile.data"
        data = board.ask(f"cat {self.remote}/{_PROFILE} 2>/dev/null; true")
        if not board.shell.dry_run:
            if not data:
                raise ToolFailed(f"the profiler left no result, and exited with {status}", "it must write to {output}")
            result.write_bytes(data)
        return 0 if timed and status == _TIMED_OUT else status, result

    def gdb_settings(self) -> list[str]:
        libraries = ":".join(map(str, (self.stage / "usr/lib", *self.target.manifest.sdk.libraries)))
        sysroot = self.toolchain.sysroot
        # Without a sysroot gdb reads the libraries from the board.
        settings = (
            [f"set sysroot {sysroot}", f"set substitute-path /usr/src/debug {sysroot}/usr/src/debug"] if sysroot else []
        )
        return [*settings, f"set solib-search-path {libraries}", f"directory {self.source}"]

    @property
    def debug_server(self) -> list[str]:
        """It talks over its standard input and output, which are ssh's: no port is opened."""
        return [self.target.manifest.sdk.debug_server or "gdbserver", "-"]
