"""Whether the booted system is what `system`, `kernel.cmdline` and `image` say."""

from __future__ import annotations

from collections.abc import Iterator

from layergen.diagnostics import Location
from layergen.manifest.system import Interface
from layergen.manifest.target import Target
from layergen.render.storage import BOOT_MOUNTS, storage_name
from layergen.shell import shell_line

# How long a link may take to come up after the login prompt.
_LINK_SECONDS = 15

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
    if arguments := target.manifest.kernel.cmdline.split():
        script = "".join(prints_word("cat /proc/cmdline", argument) for argument in arguments)
        yield "the kernel has the manifest's arguments", target.at("kernel", "cmdline"), script
    for name, interface in system.network.items():
        title = f"{name} has the address {interface.address}" if interface.address else f"{name} is up"
        yield title, target.at("system", "network", name), _interface_script(name, interface)


def _interface_script(name: str, interface: Interface) -> str:
    """A port with DHCP may have no cable, so it only has to be up."""
    wanted = f" inet {interface.address} " if interface.address else "[<,]UP[,>]"
    script = f"""PATH=$PATH:/sbin:/usr/sbin
test -e /sys/class/net/{name} || {{ echo there is no {name}, only: $(ls /sys/class/net); exit 1; }}
tries=0
until ip addr show {name} | grep -q '{wanted}'; do
[ $((tries += 1)) -lt {_LINK_SECONDS} ] || {{ echo it is: $(ip addr show {name} 2>&1); exit 1; }}
sleep 1
done
"""
    if interface.gateway:
        script += f"ip route | grep -q '^default via {interface.gateway} dev {name}' || "
        script += f"{{ echo the gateway is not {interface.gateway}: $(ip route); exit 1; }}\n"
    return script


def storage_questions(target: Target) -> Iterator[Question]:
    image = target.manifest.image
    for label, partition in image.wic.partitions.items():
        origin, mount = target.at("image", "wic", "partitions", label), partition.mount
        yield f"{mount} is mounted", origin, _mount_script(mount, "ext4 rw")
        if partition.grow:
            yield f"{mount} has grown", origin, _size_script(mount)
    if image.read_only:
        origin = target.at("image", "read_only")
        yield "the root is read-only", origin, _mount_script("/", "* ro")
        writable = " || ".join(f'$2 == "{mount}"' for mount in BOOT_MOUNTS)
        program = f'({writable}) && $4 ~ /^rw/ {{ print $2, "is mounted writable"; exit 1 }}'
        yield "no boot partition is writable", origin, shell_line("awk", program, "/proc/mounts") + "\n"
    if image.wic.partitions or image.read_only:
        origin = target.at("image", "wic", "partitions") if image.wic.partitions else target.at("image", "read_only")
        yield "the storage came up without a fault", origin, f"/usr/sbin/{storage_name(target)} status\n"


def _mounted(mount: str, fields: str) -> str:
    """A command that prints fields of the topmost mount on a directory."""
    return shell_line("awk", f'$2 == "{mount}" {{ last = {fields} }} END {{ print last }}', "/proc/mounts")


def _mount_script(mount: str, pattern: str) -> str:
    """`pattern` has the file system's type and its first option."""
    command, case = _mounted(mount, '$3 " " substr($4, 1, 2)'), pattern.replace(" ", "\\ ")
    return f'said=$({command})\ncase $said in {case}) ;; *) echo "it is: ${{said:-not mounted}}"; exit 1 ;; esac\n'


def _size_script(mount: str) -> str:
    """The partition must reach the end of the disk, and df must show all of it but what ext4 needs for itself."""
    return f"""block=/sys/class/block/$(basename "$(readlink -f "$({_mounted(mount, "$1")})")")
test -e "$block/start" || {{ echo it is not mounted from a partition; exit 1; }}
size=$(($(cat "$block/size") / 2048))
free=$((($(cat "$(readlink -f "$block")/../size") - $(cat "$block/start")) / 2048 - size))
[ $free -le 5 ] || {{ echo the partition has $size MiB, and $free MiB behind it are unused; exit 1; }}
usable=$(df -kP {mount} | awk 'NR == 2 {{ print int($2 / 1024) }}')
[ $usable -ge $((size * 9 / 10 - 16)) ] || {{ echo the file system has $usable MiB of $size MiB; exit 1; }}
"""
