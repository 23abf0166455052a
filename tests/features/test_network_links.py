"""IPv6, Wi-Fi and CAN: the manifest's values, the Wi-Fi key, and what each network manager is given."""

import subprocess
from pathlib import Path

import pytest

import layergen
from layergen.boot.image_under_test import ImageUnderTest
from layergen.layer import render
from tests.support.cli import manifest, write
from tests.support.effects import assert_marked, lint_marked, refusal
from tests.support.rootfs import rendered
from tests.support.tools import needs

# The test vector of IEEE 802.11, annex J.4: the passphrase "password" for the SSID "IEEE".
KEY = "f42c6fc52df0ebef9ebb4b90b38a5f902e83fe1b135a70e23aed762e9710a12e"
WIFI = "system: {network: {wlan0: {wifi: {ssid: IEEE, psk_file: lab.psk%s}}}}"
AWKWARD = ' K9\\s "a#b";é '


def texts(body):
    """The text of each generated file, by its name, with single spaces for all white space."""
    files = rendered(body)[1].files
    return {Path(path).name: " ".join(file.content.split()) for path, file in files.items()}


def test_bad_values_are_refused_at_their_lines():
    write("k")
    body = r"""
    system:
      network:
        a: {address: "2001:db8::10"}  # error(2001:db8::10/64)
        b: {address: "2001:db8::/64"}  # error(not a host address)
        c: {address: "ff02::1/64"}  # error(not a host address)
        d: {address: "fe80::1%d/64"}  # error(zone)
        e: {address: [192.0.2.1/24, 192.0.2.1/25]}  # error(twice)
        f: {address: [dhcp, "2001:db8::1/64"]}  # error(dhcp: true)
        g: {address: 192.0.2.1/24, dhcp: true}  # error(both)
        h: {dhcp: false}  # error(needs an 'address')
        i:
          address:
            - 192.0.2.9/24
            - 2001:db8::g/64  # error(not an IPv6 address)
        j:
          address: 192.0.2.9/24
          gateway: "fe80::1"  # error(needs an IPv6 'address')
        k: {address: "2001:db8::9/64", gateway: "2001:db9::1"}  # error(outside)
        l: {address: "2001:db8::9/64", gateway: "2001:db8::9"}  # error(own address)
        m: {address: 192.0.2.9/24, gateway: [192.0.2.1, 192.0.2.2]}  # error(only one IPv4 gateway)
        n: {address: "2001:db8::9/64", dns: 192.0.2.1}  # error(needs an IPv4 address)
        o: {wifi: {ssid: lab}}  # error(security: open)
        p: {wifi: {ssid: lab, security: open, psk_file: k}}  # error(has no key)
        q: {wifi: {ssid: ééééééééééééééééé, psk_file: k}}  # error(34)
        r: {wifi: {ssid: "a\tb", psk_file: k}}  # error(control character)
        s: {wifi: {ssid: lab, psk_file: k, country: uk}}  # error(GB)
        t: {wifi: {ssid: lab, psk_file: k, country: Germany}}  # error(two letters)
        u: {bitrate: 500}  # error(500000)
        v: {bitrate: 2M}  # error(500000)
        inline: {wifi: {ssid: lab, password: a}}  # error(psk_file)
        flat: {ssid: lab}  # error(put it under 'wifi')
        bare: 500000  # error(bitrate)
        w: {bitrate: 500000, address: 192.0.2.1/24}  # error(CAN)
        x: {restart_ms: 100}  # error(needs a 'bitrate')
        y: {bitrate: 500000, data_bitrate: 250000}  # error(lower)
        same: {bitrate: 500000, data_bitrate: 500000}
        z: {address: [192.0.2.9/24, "2001:db8::/127"], gateway: [192.0.2.1, "fe80::1"], dns: "2001:db8::53"}
        empty: {address: ""}  # error(no address)
        norway: {wifi: {ssid: "007", psk_file: k, country: NO}, dhcp: true, address: "2001:db8::9/64"}
    """
    assert_marked(refusal(body))


def test_settings_must_fit_the_interface_and_the_rest_of_the_manifest():
    body = """
    kernel: {cmdline: ipv6.disable=1}
    system:
      network:
        can0: dhcp  # error(needs a bit rate)
        main_mcan0: dhcp  # error(needs a bit rate)
        vcan0: {bitrate: 500000}  # error(virtual)
        eth0: {bitrate: 500000}  # error(Ethernet)
        eth1: {address: "2001:db8::1/64"}  # error(turns IPv6 off)
        wlan0: {wifi: {ssid: a, security: open, country: de}}
        wlan1: {wifi: {ssid: a, security: open, country: DE}}
        wlan2: {wifi: {ssid: a, security: open, country: US}}  # error(one country)
    """
    assert_marked(render(layergen.load(manifest(body, board="qemuarm64"))).findings)


def test_a_wifi_interface_needs_a_network_or_the_users_own_settings():
    body = "system:\n  network:\n    wlan0: dhcp"
    lint_marked(f"{body}  # error(names no network)")
    lint_marked(f"{body}\nfiles: {{/etc/wpa_supplicant/a.conf: a}}", {"a": ""})


@pytest.mark.parametrize(("rate", "bits"), [("500k", 500_000), ("1 Mbit/s", 1_000_000), ("83.333kbps", 83_333)])
def test_a_bit_rate_may_have_a_prefix(rate, bits):
    target = layergen.load(manifest(f"system: {{network: {{can0: {{bitrate: {rate}}}}}}}"))
    assert target.manifest.system.network["can0"].bitrate == bits


def test_an_ssid_or_a_key_that_is_probably_not_what_was_meant():
    body = """
    system:
      network:
        wlan0:
          wifi:
            ssid: Lab #2  # warning(quotes)
            psk_file: quoted  # warning(quotes around)
        wlan1:
          wifi:
            ssid: "Lab #2"
            psk_file: setting  # warning(name of a setting)
        wlan2: {wifi: {ssid: a, psk_file: spaced}}  # warning(a space)
        wlan3: {wifi: {ssid: a, psk_file: hex}}
    """
    keys = {"quoted": '"hunter22"', "setting": "psk=hunter22", "spaced": "hunter22 \r\n", "hex": f"{KEY} \r\n"}
    assert "hunter22" not in str(lint_marked(body, keys))


def test_a_variant_replaces_addresses_and_gateways():
    settings = "system: {network: {eth0: {address: 192.0.%d.9/24, gateway: 192.0.%d.1}}}"
    target, _ = rendered(f"{settings % (2, 2)}\nvariants: {{b: {{{settings % (3, 3)}}}}}")
    interface = target.variants["b"].manifest.system.network["eth0"]
    assert (interface.address, interface.gateway) == (("192.0.3.9/24",), ("192.0.3.1",))


def test_an_empty_value_in_a_variant_clears_the_gateway():
    base = "system: {network: {eth0: {address: 192.0.2.9/24, gateway: [192.0.2.1]}}}"
    target, _ = rendered(base + "\nvariants: {b: {system: {network: {eth0: {gateway: }}}}}")
    assert target.variants["b"].manifest.system.network["eth0"].gateway == ()


@pytest.mark.parametrize(
    "content",
    [
        b"password",
        b"password\n\n",
        b"\xef\xbb\xbfpassword\r\n",
        KEY.encode() + b"\n",
        pytest.param(b"password".ljust(1024, b"\n"), id="largest file"),
    ],
)
def test_the_wpa2_key_is_derived_however_the_file_was_saved(content):
    write("lab.psk", content)
    files = texts(WIFI % "")
    assert f"psk={KEY} " in files["demo-wlan0.conf"] and f"psk={KEY} " in files["demo-wlan0.nmconnection"]
    assert "password" not in " ".join(files.values())


@pytest.mark.parametrize(
    ("content", "security", "said"),
    [
        (b"\r\n", "wpa2", "is empty"),
        (b"S3cret7", "wpa2", "too short"),
        (b"S3cret7x" * 8, "wpa2", "too long"),
        (b"S3cret7x" * 500, "wpa3", "too long"),
        (b"S3cret7".ljust(129, b"x"), "wpa3", "1 to 128 bytes"),
        pytest.param(f"S3cret7{'é' * 600}".encode(), "wpa2", "too long", id="limit inside a character"),
        pytest.param(b"S3cret7x".ljust(1024, b"\n") + b"x", "wpa2", "more than 1024 bytes", id="text after the limit"),
        ("S3cret7x".encode("utf-16"), "wpa2", "not UTF-8"),
        (b"S3cret7x\xe9", "wpa2", "not UTF-8"),
        (b"network={\n\tpsk=S3cret7x\n}\n", "wpa2", "more than one line"),
        (b"S3cret7x\t", "wpa2", "control character"),
        (KEY.encode(), "wpa3", "WPA3 cannot use"),
    ],
)
def test_a_bad_key_file_is_refused_without_quoting_it(content, security, said):
    write("lab.psk", content)
    [finding] = [each for each in rendered(WIFI % f", security: {security}")[1].findings if each.severity == "error"]
    assert said in finding.message and finding.location.line == 5 and "S3cret7" not in str(finding)


def test_the_key_is_private_even_if_its_file_is_not():
    write("lab.psk", AWKWARD).chmod(0o644)
    target, layer = rendered(WIFI % ", security: wpa3")
    spellings = (AWKWARD.encode().hex(), '\\sK9\\\\s\\s"a#b";é\\s')
    holders = {path for path, file in layer.files.items() if any(each in file.content for each in spellings)}
    assert len(holders) == 2 and holders == {path for path, file in layer.files.items() if file.is_private}
    assert {file.mode for file in layer.expected_files if file.package == "demo-wifi"} == {0o600}
    assert "for pattern in ['demo-wifi']" in layer.files["classes/layergen-demo-private.bbclass"].content
    assert ImageUnderTest(target, layer, None, None).secrets >= {AWKWARD, *spellings}


@pytest.mark.parametrize(
    ("name", "text", "is_safe"),
    [(".gitignore", "", False), (".gitignore", "*.psk", True), (".gitattributes", "*.psk filter=git-crypt", True)],
)
def test_a_key_file_that_git_would_commit_is_an_error(name, text, is_safe):
    subprocess.run(["git", "init", "-q"], check=True)
    write(name, text)
    write("lab.psk", "password")
    findings = layergen.lint(layergen.load(manifest(WIFI % "", board="qemuarm64")))
    assert [each.location.line for each in findings if each.severity == "error"] == [5] * (not is_safe)


EVERYTHING = """
system:
  network:
    eth0: {address: [192.0.2.10/24, 2001:db8::10/64, 2001:db8::11/64], gateway: [192.0.2.1, fe80::1]}
    eth1: {address: 2001:db8:1::10/64, gateway: 2001:db8:1::1, dhcp: true}
    eth2: {address: 2001:db8:2::10/64}
    wlan-0: {wifi: {ssid: 'é "1";', psk_file: lab.psk, security: wpa3, hidden: true, country: de}}
    can0: {bitrate: 500000, data_bitrate: 2000000, restart_ms: 100}
"""
EXPECTED = {
    "00-demo-eth0.network": ["Address=2001:db8::11/64 Gateway=192.0.2.1 Gateway=fe80::1"],
    "00-demo-eth1.network": ["DHCP=ipv4 Address=2001:db8:1::10/64 [Route] Gateway=2001:db8:1::1 Metric=1025"],
    "00-demo-wlan-0.network": ["RequiredForOnline=no [Network] DHCP=yes [DHCPv4] RouteMetric=2051"],
    "00-demo-can0.network": ["=no [CAN] BitRate=500000 DataBitRate=2000000 FDMode=yes RestartSec=100ms"],
    "demo-eth0.nmconnection": ["[ipv6] method=manual address1=2001:db8::10/64 address2=2001:db8::11/64 gateway=fe80"],
    "demo-eth1.nmconnection": ["[ipv4] method=auto [ipv6] method=manual"],
    "demo-eth2.nmconnection": ["[ipv4] method=disabled"],
    "demo-wlan-0.nmconnection": ["ssid=195;169;32;34;49;34;59; hidden=true [wifi-security] key-mgmt=sae"],
    "demo-wlan-0.conf": ["country=DE", "ssid=c3a9202231223b scan_ssid=1 key_mgmt=SAE ieee80211w=2"],
    "demo-link-wlan-0.service": ["WantedBy=sys-subsystem-net-devices-wlan\\x2d0.device"],
    "demo-link-can0.service": ["can0 up type can bitrate 500000 dbitrate 2000000 fd on restart-ms 100 ExecStop"],
    "demo-can_1.0.bb": ['ALLOW_EMPTY:${PN} = "1"'],
    "85-demo-wifi-country.rules": ["iw reg set DE"],
    "init-ifupdown_%.bbappend": [
        "address 2001:db8::10 netmask 64",
        "up ip -6 addr add 2001:db8::11/64 dev eth0 up ip -6 route replace default via fe80::1 dev eth0 END",
        "iface eth1 inet dhcp iface eth1 inet6 static",
        "iface eth2 inet manual iface eth2 inet6 static",
        "wpa-driver nl80211 wpa-conf /etc/wpa_supplicant/demo-wlan-0.conf",
        "restart-ms 100 up ip link set dev can0 up",
    ],
}


def test_each_manager_gets_the_settings():
    write("lab.psk", AWKWARD)
    files = texts(EVERYTHING)
    for name, parts in EXPECTED.items():
        assert [part for part in parts if part not in files[name]] == [], files[name]
    assert "demo-can0.nmconnection" not in files


def test_the_boot_waits_for_wifi_if_it_is_the_only_network():
    assert (
        "RequiredForOnline" not in texts(WIFI.replace("psk_file: lab.psk%s", "security: open"))["00-demo-wlan0.network"]
    )


@needs("nmcli")
def test_network_manager_reads_the_profiles():
    write("lab.psk", AWKWARD)
    command = ["nmcli", "--offline", "connection", "modify", "connection.id", "x"]
    read = ""
    for path, file in rendered(EVERYTHING)[1].files.items():
        if path.endswith(".nmconnection"):
            read += subprocess.run(command, input=file.content, capture_output=True, text=True, check=True).stdout
    for text in ("address2=2001:db8::11/64", "fe80::1", "ssid=195;169;32;34;49;34;59;", 'psk=\\sK9\\\\s "a#b";é \n'):
        assert text in read
