"""What the inspection of an image adds to a build, and how long `layergen inspect` takes."""

from __future__ import annotations

import io
import json
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import layergen
from bench.measure import Cost, Row, side_by_side
from layergen.features import FEATURES
from layergen.formats.elf import read_elf
from layergen.image.checks import inspect_image
from layergen.image.inspection import Outputs
from layergen.layer import render
from layergen.manifest.load import read_manifest
from layergen.manifest.resolution import resolve
from layergen.manifest.target import Selection
from tests.support import images
from tests.support.cli import manifest, write
from tests.support.projects import layer_conf, yocto


def many_files() -> Iterator[Row]:
    """The worst case: every file is the app's own, so each is opened. One in a hundred is a program of the host."""
    host_program = images.program(Path(shutil.which("ls") or "").read_bytes())
    kinds = [host_program, *[images.Link("/bin/sh")] * 9, *["data"] * 90]
    own = {f"/opt/app/{number // 200}/{number}": kinds[number % 100] for number in range(50_000)}
    root = images.lay_out("root", {"/bin/sh": host_program, "/etc": None, **own})
    images.tool("mke2fs", "-q", "-t", "ext4", "-N", "60000", "-d", root, "root.ext4", "400M")
    write("app/Makefile", "all:\ninstall:\n")
    write("pkgdata/app", "PACKAGES: app\n")
    write("pkgdata/runtime/app", f"FILES_INFO:app: {json.dumps(dict.fromkeys(own, 1))}\n")
    target = resolve(
        read_manifest(manifest("apps: {app: {source: app}}", board="generic")), Selection(), features=FEATURES
    )
    layer = render(target)
    outputs = Outputs(images.card("card.wic", Path("root.ext4")), write("list", "app\n"), [Path("pkgdata")])

    def inspect() -> Cost:
        start = time.perf_counter()
        result, _ = inspect_image(target, layer, outputs)
        if not {"4500 links", "500 executables"} <= set(result.checked):
            raise SystemExit(f"the inspection left files out: {result.summary}")
        return Cost(time.perf_counter() - start, 0)

    [cost] = side_by_side(inspect, rounds=3)
    yield Row("seconds to inspect 50,000 files", f"{cost.seconds:.2f} s", cost.seconds, 5)


def _mixed_rootfs() -> dict[str, object]:
    """Return the files of a large image with systemd and Python. The host's shell stands in for every ELF file."""
    shell = Path(shutil.which("sh") or "").read_bytes()
    binary = images.program(shell)
    module = "import os\n" + "def function(argument):\n    return os.path.join(argument, 'name')\n" * 150
    shell_script = images.program("#!/bin/sh\n" + 'if [ -n "$1" ]; then echo "$1"; fi\n' * 100)
    python_script = images.program("#!/usr/bin/python3\n" + "".join(f"import package0.module{n}\n" for n in range(50)))
    mix = {
        "/usr/share/data/{directory}/{number}": (32_750, "data"),
        "/usr/lib/python3.12/site-packages/package{directory}/module{number}.py": (10_000, module),
        "/usr/lib/python3.12/site-packages/package{number}/__init__.py": (50, "import os\n"),
        "/usr/lib/modules/6.6/kernel/{directory}/module{number}.ko": (1_000, images.elf()),
        "/usr/lib/libnumber{number}.so.1": (1_500, binary),
        "/usr/bin/program{number}": (1_000, binary),
        "/usr/bin/link{number}": (3_000, images.Link("program0")),
        "/usr/bin/script{number}": (400, shell_script),
        "/usr/bin/tool{number}": (100, python_script),
        "/usr/lib/systemd/system/unit{number}.service": (200, "[Service]\nExecStart=/usr/bin/program0\n"),
    }
    elf = read_elf(io.BytesIO(shell))
    assert elf
    programs = ["/bin/dash", "/usr/bin/python3.12", "/usr/lib/systemd/systemd", elf.interpreter]
    files: dict[str, object] = dict.fromkeys([*programs, *(f"/usr/lib/{name}" for name in elf.needed)], binary)
    links = {"/bin/sh": "dash", "/usr/bin/python3": "python3.12", "/sbin/init": "/usr/lib/systemd/systemd"}
    files |= {path: images.Link(target) for path, target in links.items()}
    files |= {"/etc/passwd": "root::0:0::/:/bin/sh\n", "/usr/lib/python3.12/os.py": ""}
    for pattern, (count, content) in mix.items():
        for number in range(count):
            files[pattern.format(directory=number // 200, number=number)] = content
    return files


def whole_image() -> Iterator[Row]:
    """A build directory with 2,000 packages. All are the user's own, because those get the most checks."""
    files, build = _mixed_rootfs(), yocto()
    write("meta-mine/conf/layer.conf", layer_conf("mine", "scarthgap"))
    write(build / "conf/bblayers.conf", f'BBLAYERS = "{build.parent}/poky/meta {build.parent}/meta-mine"\n')
    paths, packages = list(files), [f"package{number}" for number in range(2_000)]
    for number, name in enumerate(packages):
        write(f"meta-mine/recipes-all/{name}/{name}.bb")
        sizes = json.dumps(dict.fromkeys(paths[number :: len(packages)], 1))
        write(build / f"tmp/pkgdata/kit/runtime-reverse/{name}", f"PN: {name}\nFILES_INFO:{name}: {sizes}\n")
    package_list = write(build / "tmp/deploy/images/kit/big-kit.manifest", "\n".join(packages))
    images.tool("mke2fs", "-q", "-t", "ext4", "-N", "60000", "-d", images.lay_out("root", files), "root.ext4", "900M")
    images.card(package_list.with_suffix(".wic"), Path("root.ext4"))

    def inspect() -> Cost:
        start = time.perf_counter()
        checked = layergen.inspect(build).checked
        if not {"3003 links", "400 shell scripts", "100 Python programs", "200 systemd units"} <= set(checked):
            raise SystemExit(f"the inspection left files out: {checked}")
        return Cost(time.perf_counter() - start, 0)

    [cost] = side_by_side(inspect, rounds=3)
    yield Row("seconds for 'inspect' on 50,000 mixed files", f"{cost.seconds:.2f} s", cost.seconds, 10)


CASES = (many_files, whole_image)
