"""What an image's init system starts at boot."""

from __future__ import annotations

import re

from layergen.image.system import System
from layergen.image.units import Units


def started_services(system: System) -> set[str]:
    """The names of the units without '.service', or those of the init scripts."""
    if system.init_system == "systemd":
        units = Units(system)
        return {name.removesuffix(".service") for name in units.started_at_boot if units.path(name)}
    level = re.search(r"^[^#:]*:(\d):initdefault:", system.text("/etc/inittab"), re.MULTILINE)
    links = system.names("/etc/rcS.d") + system.names(f"/etc/rc{level[1] if level else 5}.d")
    return {link[3:] for link in links if re.match(r"S\d\d", link)}
