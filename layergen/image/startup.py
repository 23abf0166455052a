"""What an image's init system starts, and the configuration directories that systemd and its like read."""

from __future__ import annotations

import re
from collections.abc import Sequence

from layergen.image.system import System
from layergen.systemd_unit import Unit, read_unit


def config_directories(name: str) -> list[str]:
    """A file in an earlier one hides the file of that name in a later one."""
    return [f"{prefix}/{name}" for prefix in ("/etc", "/usr/lib", "/lib")]


def config_files(system: System, directories: Sequence[str], suffix: str) -> list[str]:
    """In the order of their names, which is the order in which they are read."""
    paths: dict[str, str] = {}
    for directory in directories:
        for name in system.names(directory):
            if name.endswith(suffix):
                paths.setdefault(name, f"{directory}/{name}")
    return [paths[name] for name in sorted(paths)]


def with_drop_ins(system: System, path: str, directories: Sequence[str]) -> Unit:
    name = path.rpartition("/")[2]
    drop_ins = config_files(system, [f"{directory}/{name}.d" for directory in directories], ".conf")
    return read_unit("\n".join(map(system.text, [path, *drop_ins])))


def is_started(system: System, name: str, init_script: str = "") -> bool:
    """Whether the boot starts a service. `init_script` is its name under SysV, if that is another."""
    if system.init_system == "systemd":
        return _is_enabled(system, f"{name}.service")
    level = re.search(r"^[^#:]*:(\d):initdefault:", system.text("/etc/inittab"), re.MULTILINE)
    links = system.names("/etc/rcS.d") + system.names(f"/etc/rc{level[1] if level else 5}.d")
    return any(re.fullmatch(rf"S\d\d{re.escape(init_script or name)}", link) for link in links)


def _is_enabled(system: System, unit: str) -> bool:
    directories = config_directories("systemd/system")
    path = next(filter(system.stat, (f"{directory}/{unit}" for directory in directories)), None)
    if path is None or not system.is_file(path):  # A masked unit is a link to /dev/null.
        return False
    for directory in directories:
        for entry in system.names(directory):
            if entry.endswith((".wants", ".requires", ".upholds")) and system.stat(f"{directory}/{entry}/{unit}"):
                return True
    return False
