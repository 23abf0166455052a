"""Build an FPGA overlay on the host, with the steps of its BitBake class, and load it on a board."""

from __future__ import annotations

import re
import shlex
import shutil
from pathlib import Path

from layergen.diagnostics import BadInput, ToolFailed
from layergen.formats.fpga.compiler import CPP_FLAGS
from layergen.formats.fpga.files import BITSTREAM_SUFFIXES, TREE_SOURCE_SUFFIXES
from layergen.formats.text import read_text, to_bytes
from layergen.host.executor import Executor
from layergen.layer.layer import Layer
from layergen.manifest.target import Target
from layergen.project.base import RECIPES
from layergen.remote.ssh import SshConnection, at_home, requiring
from layergen.remote.transfer import copy_changed

FIRMWARE = "/lib/firmware/xilinx"


def compile_overlay(name: str, target: Target, layer: Layer, work: Path, executor: Executor) -> Path:
    """Build the overlay from its recipe's files, and return the directory with the files for the board."""
    inputs, output = work / "inputs", work / name
    output.mkdir()
    _write_recipe_files(name, layer, inputs)
    files = sorted(inputs.iterdir())
    sources = [path for path in files if path.suffix in TREE_SOURCE_SUFFIXES]
    [bitstream] = [path for path in files if path.suffix in BITSTREAM_SUFFIXES]
    if sources and bitstream.suffix == ".bit":
        assert target.release.overlay
        installed = output / f"{name}{target.release.overlay.installed_suffix}"
        bif = work / "design.bif"
        bif.write_text(f"all:\n{{\n\t{bitstream}\n}}\n")
        executor.run(["bootgen", "-arch", target.facts.soc, "-w", "-image", bif, "-o", installed])
    else:
        installed = output / bitstream.name
        shutil.copyfile(bitstream, installed)
    for source in sources:
        text = re.sub(r'firmware-name.*".*"', f'firmware-name = "{installed.name}"', read_text(source))
        source.write_bytes(to_bytes(text))
    if sources:
        # The other sources are files that this one includes.
        main_source = min(sources, key=lambda path: path.stem != name)
        _compile_device_tree(main_source, output / f"{name}.dtbo", work, target, executor)
    for path in files:
        if path.suffix in (".dtbo", ".xclbin", ".json"):
            shutil.copyfile(path, output / path.name)
    return output


def _write_recipe_files(name: str, layer: Layer, directory: Path) -> None:
    prefix = f"{RECIPES}/{name}/files/"
    for path, file in layer.files.items():
        if not path.startswith(prefix):
            continue
        copy = directory / path.removeprefix(prefix)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(file.content, Path):
            shutil.copyfile(file.content, copy)
        elif isinstance(file.content, str):
            copy.write_bytes(to_bytes(file.content))


def _compile_device_tree(source: Path, dtbo: Path, work: Path, target: Target, executor: Executor) -> None:
    directories = [source.parent, source.parent / "include"]
    if (sdk := target.manifest.sdk) and sdk.sysroot:
        directories.append(sdk.sysroot / "usr/include")
    cpp_options, dtc_options = [], []
    for directory in directories:
        cpp_options.append(f"-I{directory}")
        dtc_options += ["-i", str(directory)]
    preprocessed = work / "whole.dts"
    executor.run(["cpp", *CPP_FLAGS, *cpp_options, "-o", preprocessed, source])
    executor.run(["dtc", "-q", "-@", *dtc_options, "-I", "dts", "-O", "dtb", "-o", dtbo, preprocessed])


def check_can_load(target: Target) -> None:
    if not target.facts.loader:
        raise BadInput(f"{target} has no dfx-mgr to load an overlay with")


def load_overlay(name: str, directory: Path, board: SshConnection, firmware: str, target: Target) -> None:
    """Install the overlay below `firmware`, and load it. The old one stays until the new one is complete."""
    amd = target.release.amd
    assert amd
    sudo = ["sudo"] if board.ssh.sudo else []
    home = at_home(f"layergen/{name}")
    board.ask(f"{requiring('dfx-mgr-client')}; rm -rf {home}")
    copy_changed(board, directory, home, sudo)
    script = "; ".join(
        [
            'mkdir -p "$2" && [ -w "$2" ] || { echo "$2 is not writable: pass --sudo" >&2; exit 1; }',
            # These are outside the directory that dfx-mgr watches, but on the same file system.
            'new="$2/../.$3.new" old="$2/../.$3.old"',
            'rm -rf "$new" "$old" && cp -R "$1" "$new" && sync || exit',
            "if command -v xmutil >/dev/null; then unload='xmutil unloadapp' load='xmutil loadapp'",
            f"else unload='dfx-mgr-client {amd.unload_option}' load='dfx-mgr-client {amd.load_option}'; fi",
            "$unload",
            '{ [ ! -e "$2/$3" ] || mv "$2/$3" "$old"; } && mv "$new" "$2/$3" && rm -rf "$old" || exit',
            # dfx-mgr needs a moment to notice the directory. Up to 2024.1, its client exits with 0 when it fails.
            'sleep 1; said=$($load "$3" 2>&1); status=$?; echo "$said"',
            'case "$said" in *[Ll]oad\\ Error* | *"to slot -"*) exit 1;; esac; exit $status',
        ]
    )
    command = f"{shlex.join([*sudo, 'sh', '-c', script])} sh {home} {at_home(firmware)} {shlex.quote(name)}"
    if status := board.interact(command):
        message = f"{name} was not loaded on {board.ssh.address} (exit status {status})"
        raise ToolFailed(message, "run 'journalctl -u dfx-mgr' on the board")
