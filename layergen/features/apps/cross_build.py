"""Cross-build a CMake app outside BitBake, and run, debug or profile it on a board."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from layergen.diagnostics import BadInput, ToolFailed, short
from layergen.features.apps.build_output import BuildOutput
from layergen.features.apps.build_system import build_system, option_words, source_directory
from layergen.features.apps.schema import Sdk
from layergen.features.apps.toolchain import Toolchain
from layergen.formats.rootfs import is_standard_directory
from layergen.host.executor import Executor
from layergen.layer.content import content_of
from layergen.manifest.target import Target
from layergen.project.digests import digest
from layergen.project.walk import list_directory
from layergen.remote.ssh import SshConnection, at_home

_PROFILE = "layergen-profile.data"
_TIMED_OUT = 124
# Poky's BusyBox has no `timeout`. This sends SIGINT, so that the profiler finishes its output file. The command stays
# in the foreground, because a background job ignores SIGINT.
_WATCH = (
    '(n=0; while [ $((n += 1)) -le "$0" ]; do sleep 1; kill -0 $$ || exit; done;'
    ' kill -INT -$PPID || kill -INT $PPID $$) </dev/null >/dev/null 2>&1 & exec "$@"'
)
_LIMIT = f'''trap 'over={_TIMED_OUT}' INT; sh -c {shlex.quote(_WATCH)} "$0" "$@"; exit "${{over:-$?}}"'''


def time_limit(seconds: int | None) -> list[str]:
    """Return the prefix that limits the run time of a command on the board."""
    return ["sh", "-c", _LIMIT, str(seconds)] if seconds else []


def cmake_apps(target: Target) -> dict[str, Path]:
    """Return the source directory of each app that can be built outside BitBake."""
    directories = {}
    for name, app in target.manifest.apps.items():
        directory = source_directory(app)
        if directory and build_system(app) == "cmake":
            directories[name] = directory
    return directories


@dataclass(frozen=True)
class CrossApp:
    name: str
    target: Target
    toolchain: Toolchain
    place: str | None = None
    """The app's directory on the board. Default: ~/layergen/NAME."""

    @property
    def sdk(self) -> Sdk:
        return self.target.manifest.sdk or Sdk()

    @property
    def source(self) -> Path:
        return cmake_apps(self.target)[self.name]

    @property
    def build(self) -> Path:
        return self.source / "build-target"

    @property
    def stage(self) -> Path:
        """The installed tree, which is copied to the board."""
        return self.build / "stage"

    @property
    def remote(self) -> str:
        """The app's directory on the board, quoted for its shell."""
        return at_home(self.place or f"layergen/{self.name}")

    @property
    def options(self) -> list[str]:
        return option_words(self.target.manifest.apps[self.name], "cmake")

    def cross_build(self, executor: Executor) -> None:
        environment = self.toolchain.with_path(executor.path)
        source, build = self._patched(executor)
        variables = {"CMAKE_TOOLCHAIN_FILE": self.toolchain.file, **self.toolchain.cmake_variables}
        defines = [f"-D{name}={value}" for name, value in variables.items()]
        executor.run(["cmake", "-S", source, "-B", build, *defines, *self.options], environment)
        executor.run(["cmake", "--build", build, "--parallel", str(os.cpu_count() or 1)], environment)
        if not executor.dry_run:
            shutil.rmtree(self.stage, ignore_errors=True)
        # Unlike --prefix, DESTDIR also applies to absolute destinations.
        install = ["env", f"DESTDIR={self.stage}", "cmake", "--install", str(build), "--prefix", "/usr"]
        app = self.target.manifest.apps[self.name]
        if app.install_step:
            executor.run(install, environment)
        for path, built in app.files.items():
            if built.link:
                self._link(built.link, path, executor)
            elif not built.dev:
                is_built = executor.dry_run or (build / built.source).exists()
                self._install((build if is_built else source) / built.source, path, built.mode, executor)

    def _patched(self, executor: Executor) -> tuple[Path, Path]:
        """Return the source and build directories. Patches are applied to a copy, with one build per set of patches."""
        patches = self.target.manifest.apps[self.name].patches
        if not patches:
            return self.source, self.build
        work = self.build / f"patched-{digest(b''.join(map(Path.read_bytes, patches)))[:12]}"
        if not executor.dry_run:
            self._copy_sources(work / "source")
        for patch in patches:
            executor.run(["patch", "--batch", "--forward", "-p1", "-d", work / "source", "-i", patch])
        return work / "source", work / "build"

    def _copy_sources(self, destination: Path) -> None:
        output = BuildOutput(self.source, "cmake")

        def is_skipped(path: Path) -> bool:
            return path == self.build or path.name == ".git" or output.contains(path)

        def skipped_names(directory: str, names: list[str]) -> list[str]:
            return [name for name in names if is_skipped(Path(directory, name))]

        shutil.rmtree(destination, ignore_errors=True)
        shutil.copytree(self.source, destination, symlinks=True, ignore=skipped_names)

    def _install(self, found: Path, path: str, mode: str | None, executor: Executor) -> None:
        """Install one entry of the app's `files`, as install_built does in its recipe."""
        is_inside = path.endswith("/") or (is_standard_directory(path) and not found.is_dir())
        destination = self.stage / path.lstrip("/") / (found.name if is_inside else "")
        self._require_in_stage(destination, path)
        executor.run(["mkdir", "-p", destination.parent])
        executor.run(["cp", "-RT", "--preserve=mode", found, destination])
        for file in list_directory(found).files:
            if wanted := mode or ("0755" if content_of(file).is_program else ""):
                executor.run(["chmod", wanted, destination / file.relative_to(found)])

    def _link(self, link: str, path: str, executor: Executor) -> None:
        is_inside = path.endswith("/") or is_standard_directory(path)
        destination = self.stage / path.lstrip("/") / (Path(link).name if is_inside else "")
        self._require_in_stage(destination.parent, path)
        executor.run(["mkdir", "-p", destination.parent])
        executor.run(["ln", "-sfT", "--", link, destination])

    def _require_in_stage(self, destination: Path, path: str) -> None:
        if not destination.resolve().is_relative_to(self.stage.resolve()):
            raise BadInput(f"{path} is behind a link that the app installs", "use the path that the link points to")

    def program(self, *, exists: bool) -> str:
        """Return the program that is named after the app, or else its only program, relative to `stage`.

        Before the build, when `exists` is false, the usual path is assumed.
        """
        if not exists:
            return f"usr/bin/{self.name}"
        programs = sorted(path for path in self.stage.rglob("*bin/*") if path.is_file())
        candidates = [path for path in programs if path.name == self.name] or programs
        if len(candidates) != 1:
            found = ", ".join(path.name for path in candidates) or "none"
            message = f"{short(self.source)} must install one program, or one called {self.name}; it installs {found}"
            raise BadInput(message)
        return candidates[0].relative_to(self.stage).as_posix()

    def command(
        self, prefix: Sequence[str], program: str, arguments: Sequence[str], environment: Mapping[str, str]
    ) -> str:
        """Return a command line for the board's shell. The app's libraries take precedence over the board's."""
        variables = {**self.sdk.environment, **environment}
        assignments = [f"{name}={value}" for name, value in variables.items()]
        words = shlex.join([*assignments, *prefix, f"./{program}", *arguments])
        libraries = 'LD_LIBRARY_PATH="$PWD/usr/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"'
        return f"cd {self.remote} && exec env {libraries} {words}"

    @property
    def profiler(self) -> list[str]:
        given = self.sdk.profiler or ("perf", "record", "-g", "-o", "{output}", "--")
        return [word.replace("{output}", _PROFILE) for word in given]

    def profile(self, board: SshConnection, command: str, *, timed: bool) -> tuple[int, Path]:
        """Run the profiler's command, and fetch its output. Return the exit status and the local file."""
        board.ask(f"rm -f {self.remote}/{_PROFILE}")
        status = board.interact(command)
        result = self.build / "profile.data"
        data = board.ask(f"cat {self.remote}/{_PROFILE} 2>/dev/null; true")
        if not board.executor.dry_run:
            if not data:
                raise ToolFailed(f"the profiler left no result, and exited with {status}", "it must write to {output}")
            result.write_bytes(data)
        if timed and status == _TIMED_OUT:
            status = 0
        return status, result

    def gdb_settings(self) -> list[str]:
        libraries = ":".join(map(str, (self.stage / "usr/lib", *self.sdk.libraries)))
        settings = []
        # Without a sysroot, gdb reads the libraries from the board.
        if sysroot := self.toolchain.sysroot:
            settings += [f"set sysroot {sysroot}", f"set substitute-path /usr/src/debug {sysroot}/usr/src/debug"]
        return [*settings, f"set solib-search-path {libraries}", f"directory {self.source}"]

    @property
    def debug_server(self) -> list[str]:
        """The server talks over ssh's standard input and output, so it opens no port on the board."""
        return [self.sdk.debug_server or "gdbserver", "-"]
