"""`system.users`, and the owners of `files`: a class for the image, on top of extrausers."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator
from pathlib import Path

from layergen import notices
from layergen.bitbake.quoting import shell_word
from layergen.catalog.daemons import daemons
from layergen.diagnostics import Finding, Location, short, suggest
from layergen.manifest.target import Target
from layergen.manifest.users import User
from layergen.render.accounts import users_of_image
from layergen.render.flows import flow_of
from layergen.render.layer import File, Layer
from layergen.render.sources import text_of
from layergen.render.template import fill

_PUBLIC_KEY = re.compile(r"((?:sk-)?(?:ssh|ecdsa)-[-\w@.]+)[ \t]+([A-Za-z0-9+/]{20,}={0,2})(?:[ \t].*)?")


def render(target: Target, layer: Layer) -> None:
    users = target.manifest.system.users
    owned = [file for file in layer.promised if (file.owner, file.group) != ("root", "root")]
    if not users and not owned:
        return
    _check_users(target, layer)
    _check_owners(target, layer)
    keys = {name: list(_keys(name, user, target, layer)) for name, user in users.items() if user.ssh_keys}
    sudoers = {name: "ALL" if user.sudo is True else "NOPASSWD: ALL" for name, user in users.items() if user.sudo}
    if sudoers:
        layer.installs["sudo"] = target.at("system", "users", next(iter(sudoers)), "sudo")
    name, origin = f"layergen-{target.full_name}-users", target.at("system", "users") if users else target.at("files")
    text = fill(
        "classes/users.bbclass",
        target,
        function=re.sub(r"\W", "_", name),
        commands=list(_commands(users)),
        keys=keys,
        sudoers=sudoers,
        owned=[(file, shell_word(file.path)) for file in owned],
    )
    layer.add(f"classes/{name}.bbclass", File(text, origin))
    setting = flow_of(target).for_image("append", "IMAGE_CLASSES", [name])
    layer.configure(f"For {target.rootfs_image} only", setting, origin)


def _commands(users: dict[str, User]) -> Iterator[str]:
    """extrausers skips a useradd or a groupadd of what exists, so all else is a usermod."""
    yield from (f"userdel -r {name}" for name, user in users.items() if user.remove)
    present = {name: user for name, user in users.items() if not user.remove}
    # Fixed ids come first, so that no other user is given one of them.
    for name, user in sorted(present.items(), key=lambda item: item[1].uid is None):
        # With `*` no password fits, and sshd still takes a key.
        yield f"useradd -m -s /bin/sh -p '*' {f'-u {user.uid} ' if user.uid else ''}{name}"
    for group in dict.fromkeys(group for user in present.values() for group in user.groups):
        yield f"groupadd -r {group}"
    for name, user in present.items():
        if user.groups:
            yield f"usermod -a -G {','.join(user.groups)} {name}"
        if user.password_hash or user.locked:
            # The shell sees it in double quotes first.
            escaped = (user.password_hash or "!").replace("$", "\\$")
            yield f"usermod -p '{escaped}' {name}"


def _check_users(target: Target, layer: Layer) -> None:
    ids: dict[int, str] = {}
    existing = {*daemons().base_users, *flow_of(target).vendor_logins()}
    for name, user in target.manifest.system.users.items():
        place = target.at("system", "users", name)
        if user.remove and name in daemons().base_users:
            layer.reject(notices.MANIFEST_USER, place, f"the system needs the account '{name}'", "write 'locked: true'")
        if user.uid and ids.setdefault(user.uid, name) != name:
            layer.reject(notices.MANIFEST_USER, place, f"'{ids[user.uid]}' has the id {user.uid} too")
        elif user.uid and name in existing:
            layer.reject(
                notices.MANIFEST_USER,
                place,
                f"the image has '{name}' already, with an id of its own",
                "leave 'uid' out",
            )
        if user.sudo is True and not user.password_hash and name not in existing:
            message, hint = f"sudo asks '{name}' for a password, and none fits", "or write 'sudo: without-password'"
            layer.findings.append(
                Finding(place, "warning", notices.MANIFEST_USER, message, f"set password_hash, {hint}")
            )


def _check_owners(target: Target, layer: Layer) -> None:
    manifest = target.manifest
    known = users_of_image(target, layer) | {service.user for service in manifest.services.values() if service.user}
    for path, entry in manifest.files.items():
        if entry.owner and entry.owner not in known:
            hint = f"add it to system.users, or {suggest(entry.owner, known)}"
            layer.reject(
                notices.MANIFEST_USER, target.at("files", path, "owner"), f"the image has no user '{entry.owner}'", hint
            )


def _keys(name: str, user: User, target: Target, layer: Layer) -> Iterator[str]:
    """Without their comments, which are free text."""
    for index, path in enumerate(user.ssh_keys):
        text, place = text_of(path).removeprefix("\ufeff"), target.at("system", "users", name, "ssh_keys", index)
        lines = [line.strip() for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#")]
        if "PRIVATE KEY" in text or text.startswith("PuTTY-User-Key"):
            layer.reject(
                notices.MANIFEST_USER,
                place,
                f"{short(path)} is a private key",
                "name the public one, which ends in .pub",
            )
        elif not lines:
            layer.reject(notices.MANIFEST_USER, place, f"{short(path)} holds no key")
        else:
            yield from filter(None, (_key(line, path, place, layer) for line in lines))


def _key(line: str, path: Path, place: Location, layer: Layer) -> str:
    key = _PUBLIC_KEY.fullmatch(line)
    if key and len(key[2]) % 4 == 0 and _is_whole(key[1], base64.b64decode(key[2])):
        return f"{key[1]} {key[2]}"
    layer.reject(
        notices.MANIFEST_USER,
        place,
        f"{short(path)} has a line that is not a whole OpenSSH public key",
        "write TYPE KEY [COMMENT]",
    )
    return ""


def _is_whole(kind: str, blob: bytes) -> bool:
    """A key is a row of fields, each after its length. The first is its type."""
    end = 0
    while end < len(blob):
        end += 4 + int.from_bytes(blob[end : end + 4], "big")
    return end == len(blob) > 4 + len(kind) and blob[4:].startswith(kind.encode())
