"""The layout of a Yocto rootfs."""

from __future__ import annotations

import re

from layergen.formats.patterns import lazy_pattern

PROGRAM_DIRECTORIES = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin")
"""Where systemd and the init scripts look for a program that is given by name."""
TEMPORARY_SUFFIX = ".layergen-new"
"""Ends the name under which a package has a file that may replace another package's. Its postinst renames the file."""

_MERGED_DIRECTORIES = ("/lib/", "/bin/", "/sbin/")
_STANDARD_DIRECTORY = (
    r"(?:/usr(?:/local)?)?/(?:s?bin|lib(?:64|exec)?|lib/(?:firmware|modules|systemd/system|udev/rules\.d))"
    r"|/usr(?:/local)?(?:/share|/include)?|/(?:boot|home|home/root|root|media|mnt|opt|srv|var|var/lib)"
    r"|/etc(?:/(?:default|systemd/(?:system|network)|udev/rules\.d|(?:init|profile|modprobe|modules-load|sysctl)\.d))?"
)
# These are mount points or links to one (oe-core, meta/recipes-core/base-files: the fstab and `volatiles`).
_VOLATILE = lazy_pattern(r"/(?:dev|proc|sys|run|tmp|var/(?:volatile|run|tmp|log|lock))(?:/|$)")


def usrmerged(path: str) -> str:
    """Return where a file is with the distro feature usrmerge, which turns /lib, /bin and /sbin into links."""
    return f"/usr{path}" if path.startswith(_MERGED_DIRECTORIES) else path


def is_standard_directory(path: str) -> bool:
    """Whether many packages share this directory. A file that has it as its destination goes inside it."""
    return bool(re.fullmatch(_STANDARD_DIRECTORY, path))


def is_volatile(path: str) -> bool:
    """Whether the path is on a file system that is created at each boot."""
    return bool(_VOLATILE.match(path))


def is_within(path: str, directory: str) -> bool:
    return f"{path}/".startswith(f"{directory}/")
