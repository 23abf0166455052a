"""The manifest's `system.network`."""

import ipaddress
import re
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, PlainValidator, ValidationInfo, field_validator, model_validator

from layergen.formats.section import Section, about, invalid
from layergen.manifest.values import Folded, InputFile, Merge, OneLine, Words, matching

_MAX_SSID_BYTES = 32  # IEEE 802.11, "SSID element".
_RATE = r"([0-9]{1,9}(?:\.[0-9]{1,3})?) ?([kKM])(?:bps|bit/s|bit)?"
_KEYS_FOR_A_SECRET = ("psk", "password", "passphrase", "key")
_EXAMPLES = {4: "192.0.2.10/24", 6: "2001:db8::10/64"}


def family_of(address: str) -> int:
    """Return 4 or 6. The address may have a prefix length."""
    return 6 if ":" in address else 4


def of_family(family: int, addresses: tuple[str, ...]) -> list[str]:
    return [address for address in addresses if family_of(address) == family]


def _host_address(text: str) -> str:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        raise invalid(f"{text!r} is not an IPv{family_of(text)} address") from None
    if "%" in text:
        raise invalid(f"{text!r} has a zone", f"write {text.partition('%')[0]}; the zone is this interface")
    return str(address)


def _interface_address(text: str) -> str:
    family = family_of(text)
    if text.lower() == "dhcp":
        raise invalid("'dhcp' is not an address", "write 'dhcp: true'")
    try:
        address = ipaddress.ip_interface(text)
    except ValueError:
        message = f"{text!r} is not an IPv{family} address with a prefix length"
        raise invalid(message, f"write it like {_EXAMPLES[family]}") from None
    host = _host_address(text.partition("/")[0])
    if "/" not in text:
        raise invalid(f"{text} has no prefix length", f"write it like {host}/{24 if family == 4 else 64}")
    network = address.network
    reserved = [network.network_address, network.broadcast_address] if family == 4 else [network.network_address]
    # In a network of one or two addresses, each is a host address (RFC 3021, RFC 6164).
    if network.num_addresses > 2 and address.ip in reserved:
        raise invalid(f"{text} is a network or broadcast address, not a host address")
    if address.ip.is_multicast or address.ip.is_unspecified:
        raise invalid(f"{text} is not a host address")
    return str(address)


def _not_empty(addresses: tuple[str, ...]) -> tuple[str, ...]:
    if not addresses:
        raise invalid("no address is given", "write one, or remove the key")
    return addresses


def _ssid(text: str) -> str:
    size = len(text.encode(errors="replace"))
    if not 0 < size <= _MAX_SSID_BYTES:
        raise invalid(f"an SSID has 1 to {_MAX_SSID_BYTES} bytes in UTF-8, and this one has {size}")
    if re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", text):
        raise invalid(f"{text!r} contains a control character")
    return text


def _country(text: str) -> str:
    code = text.upper()
    if code == "UK" or not re.fullmatch(r"[A-Z]{2}", code):
        hint = "write GB" if code == "UK" else "write two letters, such as DE or US"
        raise invalid(f"{text!r} is not an ISO 3166 country code", hint)
    return code


def _without_prefix(given: Any) -> Any:
    """Convert 500k or 1 Mbit/s, as data sheets write a bit rate."""
    rate = re.fullmatch(_RATE, str(given))
    return int(Decimal(rate[1]) * (1_000_000 if rate[2] == "M" else 1_000)) if rate else given


def _whole_number(lowest: int, highest: int, unit: str, example: int) -> PlainValidator:
    def check(given: Any) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", str(given)) or not lowest <= int(given) <= highest:
            message = f"{given!r} is not a number of {unit} from {lowest} to {highest}"
            raise invalid(message, f"write it like {example}")
        return int(given)

    return PlainValidator(check, json_schema_input_type=int)


_NOT_EMPTY = AfterValidator(_not_empty)
_PREFIXED = BeforeValidator(_without_prefix, json_schema_input_type=int | str)
_HostAddresses = Annotated[tuple[Annotated[str, AfterValidator(_host_address)], ...], Words]
_InterfaceAddresses = Annotated[tuple[Annotated[str, AfterValidator(_interface_address)], ...], Words]
# Classic CAN ends at 1 Mbit/s (ISO 11898-1). The limit of CAN FD depends on the transceiver.
_Bitrate = Annotated[int, _whole_number(5_000, 1_000_000, "bits per second", 500_000), _PREFIXED]
_DataBitrate = Annotated[int, _whole_number(5_000, 20_000_000, "bits per second", 2_000_000), _PREFIXED]
_Milliseconds = Annotated[int, _whole_number(1, 3_600_000, "milliseconds", 100)]


class Wifi(Section):
    ssid: Annotated[OneLine, AfterValidator(_ssid)] = about("The name of the network.", ...)
    psk_file: InputFile | None = about("A file that contains only the passphrase, or a WPA2 key of 64 hex digits.")
    security: Annotated[Literal["wpa2", "wpa3", "open"], Folded] = about(
        "`wpa2` also joins a network that offers both WPA2 and WPA3.", "wpa2"
    )
    country: Annotated[str, AfterValidator(_country)] | None = about(
        "The country whose radio regulations apply, such as DE. Default: only the channels that all countries allow."
    )
    hidden: bool = about("Probe for a network that does not broadcast its name.", False)

    @model_validator(mode="before")
    @classmethod
    def _reject_inline_key(cls, given: Any) -> Any:
        for key in _KEYS_FOR_A_SECRET:
            if isinstance(given, dict) and key in given:
                hint = "put the passphrase in a file that git ignores, and name that file in 'psk_file'"
                raise invalid(f"there is no key '{key}', because a manifest is usually committed", hint)
        return given

    @model_validator(mode="after")
    def _check_key(self) -> "Wifi":
        if self.security == "open" and self.psk_file:
            raise invalid("an open network has no key", "remove 'psk_file' or 'security'")
        if self.security != "open" and not self.psk_file:
            raise invalid("'psk_file' is missing", "for a network without a key, write 'security: open'")
        return self


class Interface(Section):
    address: Annotated[_InterfaceAddresses, _NOT_EMPTY, Merge.SCALAR] = about(
        "Static addresses, such as 192.0.2.10/24 or 2001:db8::10/64. Default: DHCP.", ()
    )
    dhcp: bool = about("Get an IPv4 address by DHCP, in addition to static IPv6 addresses.", False)
    gateway: Annotated[_HostAddresses, _NOT_EMPTY, Merge.SCALAR] = about(
        "The default gateways, at most one for IPv4 and one for IPv6. Each requires an `address` of its family.", ()
    )
    dns: _HostAddresses = about("The addresses of the DNS servers.", ())
    wifi: Wifi | None = about("The Wi-Fi network to join.")
    bitrate: _Bitrate | None = about("For a CAN interface, the bit rate, such as 500000 or 500k.")
    data_bitrate: _DataBitrate | None = about("Enables CAN FD, with this bit rate for the data phase.")
    restart_ms: _Milliseconds | None = about("Restart the CAN controller this long after bus-off. Default: never.")

    @property
    def uses_dhcp(self) -> bool:
        return self.dhcp or not (self.address or self.bitrate)

    @field_validator("address")
    @classmethod
    def _check_duplicates(cls, addresses: tuple[str, ...]) -> tuple[str, ...]:
        hosts = [address.partition("/")[0] for address in addresses]
        for host in hosts:
            if hosts.count(host) > 1:
                raise invalid(f"{host} is listed twice")
        return addresses

    @field_validator("dhcp")
    @classmethod
    def _check_dhcp(cls, dhcp: bool, info: ValidationInfo) -> bool:
        addresses = info.data.get("address")
        # BusyBox's DHCP script removes all other IPv4 addresses (oe-core, busybox/files/simple.script).
        if dhcp and addresses and of_family(4, addresses):
            raise invalid("an interface cannot have both DHCP and a static IPv4 address")
        if not dhcp and addresses == ():
            raise invalid("an interface without DHCP needs an 'address'")
        return dhcp

    @field_validator("gateway")
    @classmethod
    def _check_gateways(cls, gateways: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        for gateway in gateways:
            if len(of_family(family_of(gateway), gateways)) > 1:
                raise invalid(f"an interface can have only one IPv{family_of(gateway)} gateway")
            if "address" in info.data:
                _check_reachable(gateway, info.data["address"])
        return gateways

    @model_validator(mode="after")
    def _check_combination(self) -> "Interface":
        if self.bitrate and (self.address or self.dhcp or self.dns or self.wifi):
            raise invalid("'bitrate' is for a CAN interface, which has no 'address', 'dhcp', 'dns' or 'wifi'")
        if not self.bitrate and (self.data_bitrate or self.restart_ms):
            raise invalid("a CAN interface needs a 'bitrate'")
        if self.bitrate and self.data_bitrate and self.data_bitrate < self.bitrate:
            raise invalid("'data_bitrate' must not be lower than 'bitrate'")
        if of_family(4, self.dns) and not (self.uses_dhcp or of_family(4, self.address)):
            raise invalid("an IPv4 DNS server needs an IPv4 address", "add one to 'address', or write 'dhcp: true'")
        return self


def _check_reachable(gateway: str, addresses: tuple[str, ...]) -> None:
    host = ipaddress.ip_address(gateway)
    own = [ipaddress.ip_interface(address) for address in of_family(host.version, addresses)]
    if not own:
        raise invalid(f"the gateway {gateway} needs an IPv{host.version} 'address'")
    if host.version == 6 and any(host == address.ip for address in own):
        raise invalid(f"the gateway {gateway} is this interface's own address")
    # An IPv6 router is usually known by its link-local address (RFC 4861, section 8).
    is_link_local = host.version == 6 and host.is_link_local
    if not is_link_local and not any(host in address.network for address in own):
        raise invalid(f"the gateway {gateway} is outside {' and '.join(str(address.network) for address in own)}")


def _expand_dhcp(given: Any) -> Any:
    """`eth0: dhcp` is short for an interface without settings."""
    return {} if isinstance(given, str) and given.lower() == "dhcp" else given


Interfaces = dict[
    Annotated[str, matching(r"[a-z][-A-Za-z0-9_]{0,14}", "the name of an interface")],
    Annotated[Interface, BeforeValidator(_expand_dhcp, json_schema_input_type=Interface | Literal["dhcp"])],
]
