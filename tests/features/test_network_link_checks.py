"""IPv6, Wi-Fi and CAN: each check of the resolved build and of the image passes, and fails if its key is broken."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from layergen.diagnostics import Finding
from layergen.features.network import image_checks, kernel_checks
from layergen.image.inspection import Outputs
from tests.support.cli import manifest, write
from tests.support.effects import opened_rootfs
from tests.support.images import Link
from tests.support.resolving import verified
from tests.support.rootfs import INIT, UNITS, rendered, started

NETWORK = """
system:
  network:
    eth0: {address: 2001:db8::10/64, gateway: fe80::1}
    wlan0: {wifi: {ssid: lab, psk_file: lab.psk, security: wpa3, country: DE}}
    can0: {bitrate: 500000}
"""
WPA2 = NETWORK.replace("wpa3", "wpa2")
WANTS = "/etc/systemd/system/sys-subsystem-net-devices-{0}.device.wants/demo-link-{0}.service"
BUILT_IN, LOADABLE = "/lib/modules/6.6/modules.builtin", "/lib/modules/6.6/modules.dep"
CORE = "kernel/net/wireless/cfg80211.ko:\nkernel/net/can/can-raw.ko:\nkernel/drivers/net/can/dev/can-dev.ko:\n"
CAN_DRIVER = "kernel/drivers/net/can/xilinx_can.ko:\n"
PLUGIN = "/usr/lib/NetworkManager/1.46.0/libnm-device-plugin-wifi.so"
HOOK, INTERFACES = "/etc/network/if-pre-up.d/wpa-supplicant", "/etc/network/interfaces"
PROFILES = "/etc/NetworkManager/system-connections"
PACKAGES = {
    "/usr/sbin/wpa_supplicant": "SAE Hunting and Pecking",
    "/lib/firmware/regulatory.db": b"RGDB\0\0\0\x14AT\0\x01DE\0\x02\0\0\0\0",
    "/sbin/ip": Link("ip.iproute2"),
    "/sbin/ip.iproute2": "",
    BUILT_IN: "kernel/net/ipv6/ipv6.ko\nkernel/net/can/can.ko\n",
    LOADABLE: f"{CORE}{CAN_DRIVER}updates/moal.ko: kernel/net/wireless/cfg80211.ko\n",
}
NETWORKD = INIT["systemd"] | started("systemd-networkd")
MANAGER = INIT["systemd"] | started("NetworkManager") | {PLUGIN: ""}
IFUPDOWN = INIT["sysvinit"] | started("networking", "sysvinit") | {HOOK: ""}
UNMANAGED = {"/etc/NetworkManager/conf.d/a.conf": "[keyfile]\nunmanaged-devices=type:wifi\n"}


def installed(layer):
    """The rootfs's share of the layer: its files, its enabled units and its stanzas."""
    texts = {Path(path).name: file.content for path, file in layer.files.items()}
    files = {file.path: texts[Path(file.path).name] for file in layer.expected_files}
    for name in ("wlan0", "can0"):
        if unit := texts.get(f"demo-link-{name}.service"):
            files[f"{UNITS}/demo-link-{name}.service"] = unit
            files[WANTS.format(name)] = Link(f"{UNITS}/demo-link-{name}.service")
    files[INTERFACES] = "".join(re.findall(r"(?s)<<'END'\n(.*?)END\n", texts["init-ifupdown_%.bbappend"]))
    return files


def findings_of(target, layer, changes, kernel_config=None):
    """A change is a file's new content, or a pair of a text in it and its replacement."""
    files = PACKAGES | installed(layer)
    for path, change in changes.items():
        files[path] = files[path].replace(*change) if isinstance(change, tuple) else change
    inspection = SimpleNamespace(target=target, outputs=Outputs(Path(), Path(), kernel_config=kernel_config))
    with opened_rootfs(files) as system:
        results = [*image_checks.check(target, system), *kernel_checks.check(inspection, system)]
    return [f"{each.severity}: {each.message}" for each in results if isinstance(each, Finding)]


IMAGES = [
    (NETWORKD, ""),
    (MANAGER, ""),
    (MANAGER | NETWORKD | started("iwd"), ""),
    (IFUPDOWN, ""),
    (IFUPDOWN | started("network-manager", "sysvinit") | UNMANAGED, ""),
    (NETWORKD | {"/etc/systemd/network/00-demo-eth0.network": ("Gateway", "#")}, "removes the gateway"),
    (MANAGER | {f"{PROFILES}/demo-eth0.nmconnection": ("::10", "::11")}, "changed the address"),
    (MANAGER | {f"{PROFILES}/demo-eth0.nmconnection": ("fe80::1", "fe80::2")}, "changed the gateway"),
    (IFUPDOWN | {INTERFACES: ("::10", "::11")}, "settings of eth0"),
    (NETWORKD | {"/usr/sbin/wpa_supplicant": None}, "has no /usr/sbin/wpa_supplicant"),
    (NETWORKD | {"/usr/sbin/wpa_supplicant": "SAE"}, "without WPA3"),
    (NETWORKD | {WANTS.format("wlan0"): None}, "nothing starts a supplicant"),
    (NETWORKD | {"/etc/systemd/system/demo-link-wlan0.service": Link("/dev/null")}, "nothing starts a supplicant"),
    (NETWORKD | MANAGER | UNMANAGED, "nothing starts a supplicant"),
    (IFUPDOWN | {HOOK: None}, "nothing starts a supplicant"),
    (NETWORKD | started("iwd"), "and iwd would each run"),
    (NETWORKD | started("connman"), "and connman would each run"),
    (NETWORKD | started("wpa_supplicant@wlan0"), "and wpa_supplicant@wlan0 would each run"),
    (IFUPDOWN | started("network-manager", "sysvinit") | {PLUGIN: ""}, "and NetworkManager would each run"),
    (MANAGER | {PLUGIN: None}, "without its Wi-Fi plugin"),
    (MANAGER | {f"{PROFILES}/a": "[connection]\ntype=802-11-wireless\nautoconnect-priority=999"}, "also has"),
    (MANAGER | {f"{PROFILES}/demo-wlan0.nmconnection": ("ssid=lab", "ssid=a")}, "changed the SSID"),
    (NETWORKD | {"/etc/wpa_supplicant/demo-wlan0.conf": ("ssid=6c", "ssid=6d")}, "changed the SSID"),
    (NETWORKD | {"/usr/lib/systemd/network/0.network": "[Match]\nType=wlan\n"}, "settings of wlan0"),
    (IFUPDOWN | {INTERFACES: ("wpa-conf", "#")}, "settings of wlan0"),
    (NETWORKD | {"/lib/firmware/regulatory.db": None}, "would ignore the country"),
    (NETWORKD | {"/lib/firmware/regulatory.db": b"RGDB\0\0\0\x14AT\0\x01\0\0\0\0DE\0\x02"}, "has no country DE"),
    (NETWORKD | {"/etc/systemd/network/00-demo-can0.network.d/a.conf": "[CAN]\nBitRate=1M\n"}, "changes BitRate"),
    (MANAGER | {WANTS.format("can0"): None}, "no network manager that would configure can0"),
    (IFUPDOWN | {INTERFACES: ("500000", "250000")}, "settings of can0"),
    (IFUPDOWN | {"/sbin/ip": Link("busybox.nosuid"), "/sbin/busybox.nosuid": ""}, "from BusyBox"),
    (NETWORKD | {BUILT_IN: ("ipv6", "ipv4")}, "IPv6 needs IPV6"),
    (NETWORKD | {LOADABLE: ("can-raw", "can-bcm")}, "CAN needs CAN_RAW"),
    (NETWORKD | {LOADABLE: ("xilinx_can", "vcan")}, "warning: the image has no CAN driver"),
    (NETWORKD | {LOADABLE: CORE + CAN_DRIVER}, "error: the image has no Wi-Fi driver"),
    (NETWORKD | {LOADABLE: CAN_DRIVER + CORE.partition("\n")[2]}, "Wi-Fi needs CFG80211"),
]


def test_the_inspection_finds_each_fault_and_no_other():
    write("lab.psk", "password")
    target, layer = rendered(NETWORK)
    for changes, said in IMAGES:
        keeps_off_eth0 = {"/etc/connman/main.conf": "[General]\nNetworkInterfaceBlacklist=eth\n"}
        found = findings_of(target, layer, changes | keeps_off_eth0)
        assert [said in each for each in found] == [True] * bool(said), (said, found)


def test_an_image_without_modules_is_judged_by_the_kernels_configuration():
    write("lab.psk", "password")
    config = write("config", "CONFIG_IPV6=y\nCONFIG_CFG80211=m\nCONFIG_CAN=y\n")
    wifi, can = findings_of(*rendered(NETWORK), NETWORKD | {BUILT_IN: None, LOADABLE: None}, config)
    assert "needs kernel-module-cfg80211" in wifi and "needs CAN_DEV, CAN_RAW" in can


def test_wifi_without_a_network_needs_a_supplicant_of_the_users():
    target, layer = rendered("system: {network: {wlan0: dhcp}}")
    assert findings_of(target, layer, NETWORKD) == []
    [finding] = findings_of(target, layer, NETWORKD | {"/usr/sbin/wpa_supplicant": None})
    assert "has no supplicant" in finding


@pytest.mark.parametrize(
    ("body", "packages", "distro", "expected"),
    [
        (NETWORK, "systemd networkmanager networkmanager-wifi", 'DISTRO_FEATURES = "wifi"', []),
        (NETWORK, "systemd networkmanager", 'DISTRO_FEATURES = "wifi"', ["without its Wi-Fi plugin"]),
        (NETWORK, "systemd networkmanager", 'PACKAGE_EXCLUDE = "iproute2-ip"', ["lacks wifi", "needs iproute2-ip"]),
        (NETWORK, "wireless-regdb", "", ["lacks ipv6", "conflicts with wireless-regdb-static"]),
        ("system: {network: {wlan0: dhcp}}  # layergen: ignore wifi-network", "", "", ["has no supplicant"]),
        ("system: {network: {wlan0: dhcp}}  # layergen: ignore wifi-network", "iwd", "", []),
        (WPA2, "systemd networkmanager-daemon", 'DISTRO_FEATURES = "wifi"', ["without its Wi-Fi plugin"]),
        (WPA2, "systemd", 'PACKAGE_EXCLUDE = "iw"', ["Wi-Fi needs iw"]),
        (WPA2, "", 'DISTRO_FEATURES = "ipv6"', []),
    ],
)
def test_the_resolved_build(body, packages, distro, expected):
    write("lab.psk", "password")
    manifest(f"{body}\nimage: {{base: vendor-image}}", board="qemuarm64", release="scarthgap")
    vendor = {"packagegroup-boot.bb": f'RDEPENDS:${{PN}} = "{packages}"\n', "classes/systemd.bbclass": ""}
    core = 'BPN = "${PN}"\n'
    verification = verified(vendor, core=core, distro=f"{distro}\n")
    found = [each.message for each in verification.findings if each.rule == "network"]
    assert len(found) == len(expected) and all(said in each for said, each in zip(expected, found, strict=True)), found
    assert any("supports WPA3" in each for each in verification.unchecked) == ("wpa3" in body)
    assert ("the packages for Wi-Fi" in verification.checked) == ("ssid" in body)
