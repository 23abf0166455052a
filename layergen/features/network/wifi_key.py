"""Read the key of a Wi-Fi network. No message may quote any part of it."""

from __future__ import annotations

import codecs
import hashlib
import re

from layergen import rules
from layergen.diagnostics import Location, short
from layergen.features.network.schema import Wifi
from layergen.layer.inputs import check_downloaded
from layergen.layer.layer import Layer

# IEEE 802.11, annex J.4, defines the length of a WPA2 passphrase and how the key is derived from it.
_PASSPHRASE_BYTES = range(8, 64)
_ITERATIONS = 4096
_KEY_BYTES = 32
# WPA3 has no limit, but wpa_supplicant reads only short lines from its configuration file.
_WPA3_PASSPHRASE_BYTES = range(1, 129)
_MAX_FILE_BYTES = 1024
# A passphrase may look like these, but they usually come from a pasted line or from `echo KEY > FILE` on Windows.
_PROBABLE_MISTAKES = {
    r"\s*(?:wpa[-_])?(?:psk|password|passphrase|sae_password)\s*=.*": "starts with the name of a setting",
    r"\s*([\"']).*\1\s*": "has quotes around the passphrase",
    r"\s.*|.*\s": "has a space before or after the passphrase",
}


def read_key(wifi: Wifi, origin: Location, layer: Layer) -> str:
    """Return the passphrase for WPA3, or the key in hex for WPA2. Empty for an open network or a rejected file."""
    if not wifi.psk_file or not check_downloaded(wifi.psk_file, origin, layer):
        return ""
    with wifi.psk_file.open("rb") as stream:
        saved = stream.read(_MAX_FILE_BYTES + 1)
    content = saved.removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n")
    if _is_derived_key(content.strip()):
        content = content.strip()
    if len(saved) > _MAX_FILE_BYTES:
        fault = f"is too long: it has more than {_MAX_FILE_BYTES} bytes"
    else:
        fault = _fault(content, wifi.security)
    if fault:
        hint = "the file must contain only the passphrase, in UTF-8"
        layer.report(rules.MANIFEST_INPUT.at(origin, f"{short(wifi.psk_file)} {fault}", hint))
        return ""
    key = content.decode()
    layer.secrets.add(key)
    if mistake := next((text for pattern, text in _PROBABLE_MISTAKES.items() if re.fullmatch(pattern, key)), ""):
        message = f"{short(wifi.psk_file)} {mistake}, and the whole line is used as the passphrase"
        hint = "remove what is not part of the passphrase, or waive this warning"
        layer.report(rules.MANIFEST_INPUT.at(origin, message, hint, severity="warning"))
    if wifi.security == "wpa3" or _is_derived_key(content):
        return key
    # The derived key is all that WPA2 needs, so the passphrase stays out of the layer and the image.
    return hashlib.pbkdf2_hmac("sha1", content, wifi.ssid.encode(), _ITERATIONS, _KEY_BYTES).hex()


def _is_derived_key(content: bytes) -> bool:
    return bool(re.fullmatch(rb"[0-9A-Fa-f]{64}", content))


def _fault(content: bytes, security: str) -> str:
    if not content:
        return "is empty"
    if b"\0" in content or content.decode(errors="ignore").encode() != content:
        return "is not UTF-8 text"
    if re.search(rb"[\r\n]", content):
        return "has more than one line"
    if re.search(rb"[\x00-\x1f\x7f]", content):
        return "contains a control character"
    if _is_derived_key(content):
        return "contains a WPA2 key in hex, which WPA3 cannot use" if security == "wpa3" else ""
    sizes = _WPA3_PASSPHRASE_BYTES if security == "wpa3" else _PASSPHRASE_BYTES
    if len(content) not in sizes:
        problem = "short" if len(content) < sizes[0] else "long"
        return f"is too {problem}: a {security.upper()} passphrase has {sizes[0]} to {sizes[-1]} bytes"
    return ""
