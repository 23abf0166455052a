"""Whether the booted system is what `system` and `image` say."""

from __future__ import annotations

from collections.abc import Iterator

from layergen.diagnostics import Location
from layergen.manifest.target import Target
from layergen.shell import shell_line

Question = tuple[str, Location, str]
"""Its name, its origin and its script."""


def prints_word(command: str, wanted: str) -> str:
    """The command's output must have this word."""
    case = shell_line(f" {wanted} ")
    return f'said=$({command} 2>&1)\ncase " $said " in *{case}*) ;; *) echo it is: $said; exit 1 ;; esac\n'


def system_questions(target: Target) -> Iterator[Question]:
    system = target.manifest.system
    if name := system.hostname:
        yield f"the host name is {name}", target.at("system", "hostname"), prints_word("uname -n", name)
    if zone := system.timezone:
        script = f"cmp -s /etc/localtime /usr/share/zoneinfo/{zone} || {{ ls -l /etc/localtime 2>&1; exit 1; }}\n"
        yield f"the time zone is {zone}", target.at("system", "timezone"), script
    for module in system.modules:
        script = f"test -d /sys/module/{module.replace('-', '_')} || {{ echo it is not in /sys/module; exit 1; }}\n"
        yield f"module {module} is loaded", target.at("system", "modules", module), script
    for name, interface in system.network.items():
        if address := interface.address:
            script = prints_word(f"PATH=$PATH:/sbin:/usr/sbin ip addr show {name}", address)
            yield f"{name} has the address {address}", target.at("system", "network", name), script


def storage_questions(target: Target) -> Iterator[Question]:
    image = target.manifest.image
    for label, partition in image.wic.partitions.items():
        origin, mount = target.at("image", "wic", "partitions", label), partition.mount
        yield f"{mount} is mounted", origin, _mount_option(mount, "rw")
        if partition.grow:
            yield f"{mount} has grown", origin, f"test -e {mount}/.grown || {{ df {mount}; exit 1; }}\n"
    if image.read_only:
        yield "the root is read-only", target.at("image", "read_only"), _mount_option("/", "ro")


def _mount_option(mount: str, option: str) -> str:
    program = f'$2 == "{mount}" {{ options = substr($4, 1, 2) }} END {{ print options ? options : "not mounted" }}'
    return prints_word(shell_line("awk", program, "/proc/mounts"), option)
