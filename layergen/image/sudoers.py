"""What sudo in an image lets a user do, by the rules in sudoers(5)."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from layergen.image.system import System

_INCLUDE = re.compile(r"[@#]include(dir)?\s+\"?([^\s\"]+)")
_ALIAS = re.compile(r"User_Alias\s+(\w+)\s*=(.*)")
# Who, on every host, as whom, with which tags, and any command.
_ANY_COMMAND = re.compile(r"(.+?)\s+ALL\s*=\s*(?:\(\s*(?:ALL|root)\b[^)]*\)\s*)?((?:[A-Z_]+:\s*)*)(!?)ALL\s*(?:#.*)?")


class Rule(NamedTuple):
    path: str
    asks_password: bool


def root_rule(system: System, name: str) -> Rule | None:
    """The rule that lets the user run any command as root. Of several, the last one counts."""
    principals = {"ALL", name}
    if user := system.users.get(name):
        principals.add(f"#{user.uid}")
        principals.update(f"%{group}" for group, gid in system.groups.items() if gid in user.gids)
    rule = None
    for path, line in _lines(system, "/etc/sudoers", set()):
        if alias := _ALIAS.fullmatch(line):
            if _names(alias[2]) & principals:
                principals.add(alias[1])
        elif (found := _ANY_COMMAND.fullmatch(line)) and _names(found[1]) & principals:
            rule = None if found[3] else Rule(path, "NOPASSWD" not in found[2])
    return rule


def _names(listed: str) -> set[str]:
    return {name.strip() for name in listed.split(",")}


def _lines(system: System, path: str, seen: set[str]) -> Iterator[tuple[str, str]]:
    if path in seen or not _is_trusted(system, path):
        return
    seen.add(path)
    for line in system.text(path).replace("\\\n", " ").splitlines():
        include = _INCLUDE.match(line.strip())
        if include is None:
            if not re.match(r"\s*#(?!\d)", line):
                yield path, line.strip()
            continue
        included = posixpath.join(posixpath.dirname(path), include[2])
        if not include[1]:
            yield from _lines(system, included, seen)
        elif _is_trusted(system, included):
            for name in system.names(included):
                if "." not in name and not name.endswith("~"):
                    yield from _lines(system, f"{included}/{name}", seen)


def _is_trusted(system: System, path: str) -> bool:
    """sudo skips a file or a directory that someone other than root can write."""
    found = system.find(path)
    if found.entry is None:
        return False
    writable = 0o022 if found.entry.gid else 0o002
    return not system.keeps_owners(found) or (found.entry.uid == 0 and not found.entry.mode & writable)
