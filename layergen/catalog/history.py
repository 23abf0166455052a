"""Classes, packages, overrides and features that only some releases have."""

import re
from fnmatch import fnmatchcase
from functools import cache

from layergen.catalog.releases import Release, ReleaseName
from layergen.flows import Flow, FlowName
from layergen.formats.section import Section


class Span(Section):
    since: ReleaseName | None = None
    until: ReleaseName | None = None
    instead: str = ""
    not_under: tuple[FlowName, ...] = ()
    """The flows that do not have it in any release."""
    last_under: dict[FlowName, ReleaseName] = {}
    """For a package: its last release in each flow that dropped it before `until`."""
    members: tuple[str, ...] = ()
    """For a packagegroup that was removed: those of its packages that still exist."""

    def excludes(self, release: Release) -> bool:
        """A bound that is an AMD release never excludes a build of which only the Yocto series is known."""
        has_amd_bound = any(bound and release.catalog.releases[bound].amd for bound in (self.since, self.until))
        return (release.amd is not None or not has_amd_bound) and not release.within(self.since, self.until)


class History(Section):
    classes: dict[str, Span]
    packages: dict[str, Span]
    overrides: dict[str, Span]
    features: dict[str, Span]


def replacement(spans: dict[str, Span], name: str, release: Release) -> str | None:
    """Return what replaces a name that the release does not have.

    The result is empty if there is no replacement, and None if the release is not known to lack the name.
    """
    if name not in spans or not spans[name].excludes(release):
        return None
    instead = spans[name].instead
    return "" if instead in spans and spans[instead].excludes(release) else instead


def main_package(name: str) -> str:
    return name.removesuffix("-dev").removesuffix("-dbg")


def package_advice(name: str, release: Release, flow: Flow | None = None) -> str | None:
    """Return the hint for a package that the release is known not to have, or not under this flow."""
    span, instead = _removed_package(name, release, flow)
    if span is None:
        return None
    if span.members and name != main_package(name):
        return "remove it, or list the packages of its members that you need"
    if span.members:
        return f"use its members: {' '.join(span.members)}"
    return f"use {instead}" if instead else "remove it: it has no replacement"


def successors(name: str, release: Release, flow: Flow | None = None) -> list[str]:
    """Return the packages that replace a package, if the user does not have to choose."""
    span, instead = _removed_package(name, release, flow)
    if span and span.members:
        return list(span.members) if name == main_package(name) else []
    # In the catalog, `instead` is one package, two packages joined by "and", or free text.
    return instead.split(" and ") if re.fullmatch(r"\S+(?: and \S+)?", instead) else []


def successor_bundle(name: str, release: Release) -> str:
    """Return the bundle that replaces a package, if the catalog gives one as `instead: the bundle NAME`."""
    span, instead = _removed_package(name, release)
    match = re.fullmatch(r"the bundle (\S+)", instead)
    return match[1] if match and span and not span.members else ""


def _removed_package(name: str, release: Release, flow: Flow | None = None) -> tuple[Span | None, str]:
    """Return the catalog's entry for a package that the release does not have, and the replacement."""
    packages, main = release.catalog.history.packages, main_package(name)
    key = _matching_key(main, packages)
    instead = replacement(packages, key, release)
    last = packages.get(key if instead is None else instead)
    if flow and last and (flow.name in last.not_under or not release.within(None, last.last_under.get(flow.name))):
        return packages[key], last.instead
    if instead is None:
        return None, ""
    if instead and " " not in instead:
        instead += name.removeprefix(main)  # Keep -dev and -dbg.
    return packages[key], instead


@cache
def _literal_prefix(pattern: str) -> str:
    return re.split(r"[*?[]", pattern)[0]


def _matching_key(name: str, packages: dict[str, Span]) -> str:
    if name not in packages:
        for pattern in packages:
            # fnmatch compiles every pattern that it gets, so compare the literal prefix first.
            if name.startswith(_literal_prefix(pattern)) and fnmatchcase(name, pattern):
                return pattern
    return name
