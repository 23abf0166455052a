"""Work out what each network manager in a rootfs would do with an interface.

Each `..._fault` function returns why the manager would not apply the manifest's settings, or "" if it would.
"""

from __future__ import annotations

import posixpath
import re
from fnmatch import fnmatchcase

from layergen.features.network.paths import connection_file, networkd_file, supplicant_file
from layergen.features.network.profile import profile_ssid
from layergen.features.network.schema import Interface, of_family
from layergen.formats.systemd_unit import Unit, read_unit
from layergen.formats.text import without_comment_lines
from layergen.image.drop_ins import config_directories, config_files, with_drop_ins
from layergen.image.system import System
from layergen.manifest.target import Target

NETWORKD_DIRECTORIES = config_directories("systemd/network")
_INTERFACES = "/etc/network/interfaces"
_NETWORKD_TYPES = {"ethernet": "ether", "wifi": "wlan", "can": "can"}
_LONG_TYPES = {"802-3-ethernet": "ethernet", "802-11-wireless": "wifi"}


def _device_type(interface: Interface) -> str:
    """The type as NetworkManager names it."""
    if interface.bitrate:
        return "can"
    return "wifi" if interface.wifi else "ethernet"


def networkd_fault(name: str, interface: Interface, target: Target, system: System) -> str:
    ours = networkd_file(target, name)
    for path in config_files(system, NETWORKD_DIRECTORIES, ".network"):
        settings = with_drop_ins(system, path, posixpath.basename(path), NETWORKD_DIRECTORIES)
        if not _may_match(settings, name, _NETWORKD_TYPES[_device_type(interface)]):
            continue
        if path != ours:
            return f"it uses the first file that matches, which is {path}"
        if not set(interface.address).issubset(settings.values("Network", "Address")):
            return f"a drop-in file or another layer removes the address from {ours}"
        gateways = settings.values("Network", "Gateway") + settings.values("Route", "Gateway")
        if not set(interface.gateway).issubset(gateways):
            return f"a drop-in file or another layer removes the gateway from {ours}"
        for key, rate in (("BitRate", interface.bitrate), ("DataBitRate", interface.data_bitrate)):
            if rate and settings.value("CAN", key) != str(rate):
                return f"a drop-in file or another layer changes {key} in {ours}"
        return ""
    return f"{ours} is missing or masked"


def _may_match(settings: Unit, name: str, device_type: str) -> bool:
    """Evaluate Name= and Type= as systemd.network(5) describes. Any other condition is assumed to hold."""
    if not any(setting.section == "Match" for setting in settings.settings):
        return False
    for key, value in (("Name", name), ("Type", device_type)):
        patterns = " ".join(settings.values("Match", key))
        if not patterns:
            continue
        is_negated = patterns.startswith("!")
        is_listed = any(fnmatchcase(value, pattern.lstrip("!")) for pattern in patterns.split())
        if is_listed == is_negated:
            return False
    return True


def network_manager_handles(name: str, interface: Interface, started: set[str], system: System) -> bool:
    is_started = not started.isdisjoint(("NetworkManager", "network-manager"))
    return is_started and not network_manager_ignores(name, interface, system)


def network_manager_ignores(name: str, interface: Interface, system: System) -> bool:
    """Whether the interface is unmanaged, by the rules of NetworkManager.conf(5). CAN always is."""
    settings, device_type = _network_manager_settings(system), _device_type(interface)
    reads_interfaces_file = "ifupdown" in settings.value("main", "plugins")
    if reads_interfaces_file and settings.value("ifupdown", "managed") != "true" and _stanza(name, "inet", system):
        return True
    for setting in settings.settings:
        is_unmanaged = setting.key == "managed" and setting.value in ("0", "false", "no")
        if is_unmanaged and _is_listed(name, device_type, settings.value(setting.section, "match-device")):
            return True
    return device_type == "can" or _is_listed(name, device_type, settings.value("keyfile", "unmanaged-devices"))


def _is_listed(name: str, device_type: str, devices: str) -> bool:
    is_listed = False
    for spec in re.split(r"\s*[,;]\s*", devices):
        device = spec.removeprefix("except:")
        pattern = device.removeprefix("interface-name:").lstrip("=~")
        if device == f"type:{device_type}" or fnmatchcase(name, pattern):
            if spec.startswith("except:"):
                return False
            is_listed = True
    return is_listed


def _network_manager_settings(system: System) -> Unit:
    """NetworkManager reads the packages' snippets, then its main file, and then the snippets in /etc."""
    snippets = config_files(system, config_directories("NetworkManager/conf.d"), ".conf")
    packaged = [path for path in snippets if not path.startswith("/etc/")]
    local = [path for path in snippets if path.startswith("/etc/")]
    paths = [*packaged, "/etc/NetworkManager/NetworkManager.conf", *local]
    return read_unit("\n".join(system.text(path) for path in paths))


def network_manager_fault(name: str, interface: Interface, target: Target, system: System) -> str:
    ours = connection_file(target, name)
    profile = read_unit(system.text(ours))
    if profile.value("connection", "interface-name") != name:
        return f"{ours} is missing or was replaced"
    for family in (4, 6):
        section = [setting for setting in profile.settings if setting.section == f"ipv{family}"]
        addresses = [setting.value for setting in section if re.fullmatch(r"address\d+", setting.key)]
        if addresses != of_family(family, interface.address):
            return f"another layer changed the address in {ours}"
        if profile.values(f"ipv{family}", "gateway") != of_family(family, interface.gateway):
            return f"another layer changed the gateway in {ours}"
    if interface.wifi and profile.value("wifi", "ssid") != profile_ssid(interface.wifi.ssid):
        return f"another layer changed the SSID in {ours}"
    priority = profile.value("connection", "autoconnect-priority")
    for path in config_files(system, config_directories("NetworkManager/system-connections"), ""):
        if path != ours and _competes(read_unit(system.text(path)), name, _device_type(interface), priority):
            return f"{path} also has the highest autoconnect-priority"
    return ""


def _competes(profile: Unit, name: str, device_type: str, priority: str) -> bool:
    """Whether NetworkManager might activate this profile on the interface, in place of one with this priority."""
    profile_type = profile.value("connection", "type")
    return (
        _LONG_TYPES.get(profile_type, profile_type) == device_type
        and profile.value("connection", "interface-name") in ("", name)
        and profile.value("connection", "autoconnect") != "false"
        and profile.value("connection", "autoconnect-priority") == priority
    )


def ifupdown_fault(name: str, interface: Interface, target: Target, system: System) -> str:
    for family, keyword in ((4, "inet"), (6, "inet6")):
        found = {word.partition("/")[0] for word in _stanza(name, keyword, system)}
        wanted = {address.partition("/")[0] for address in of_family(family, interface.address + interface.gateway)}
        if of_family(family, interface.address):
            wanted.add("static")
        if not wanted.issubset(found):
            return f"another layer replaced its stanza in {_INTERFACES}"
    words = ["dhcp"] if interface.uses_dhcp else []
    words += [supplicant_file(target, name)] if interface.wifi else []
    words += [str(rate) for rate in (interface.bitrate, interface.data_bitrate) if rate]
    if not set(words).issubset(_stanza(name, "inet", system)):
        return f"another layer replaced its stanza in {_INTERFACES}"
    if not re.search(rf"(?m)^\s*auto\s(.*\s)?{name}(\s|$)", system.text(_INTERFACES)):
        return f"{_INTERFACES} has no 'auto {name}'"
    return ""


def _stanza(name: str, family: str, system: System) -> list[str]:
    """Return the words that follow the first `iface NAME FAMILY`, up to the next stanza."""
    text = without_comment_lines(system.text(_INTERFACES))
    next_stanza = r"^\s*(?:iface|auto|allow-\S+|mapping)\s|\Z"
    found = re.search(rf"(?ms)^\s*iface\s+{name}\s+{family}\s(.*?)(?={next_stanza})", text)
    return found[1].split() if found else []


def connman_ignores(name: str, system: System) -> bool:
    """NetworkInterfaceBlacklist is a list of prefixes (connman.conf(5))."""
    prefixes = read_unit(system.text("/etc/connman/main.conf")).value("General", "NetworkInterfaceBlacklist")
    return name.startswith(tuple(prefixes.replace(",", " ").split()))


def dhcpcd_ignores(name: str, system: System) -> bool:
    """denyinterfaces is a list of patterns (dhcpcd.conf(5))."""
    patterns = " ".join(re.findall(r"(?m)^\s*denyinterfaces\s(.*)", system.text("/etc/dhcpcd.conf")))
    return any(fnmatchcase(name, pattern) for pattern in patterns.replace(",", " ").split())
