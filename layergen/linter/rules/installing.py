"""Where do_install puts files, and which package gets them."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from layergen.bitbake import library
from layergen.bitbake.evaluator import UNKNOWN
from layergen.catalog.packaging import packaging
from layergen.diagnostics import Finding, Location, Rule
from layergen.formats.patterns import lazy_pattern
from layergen.linter.check import did_you_mean, lint_check
from layergen.linter.context import Context
from layergen.linter.simulation.packages import Packages, Placement
from layergen.linter.simulation.recipe import Simulation
from layergen.linter.simulation.tree import D, Entry, Tree, as_in_recipe

_MAX_REPORTED = 5

INSTALL_DIRECTORY = Rule(
    "install-directory",
    "A task writes to a directory that does not exist, or that is outside ${D}.",
    "create it first with install -d, or use install -D",
    explanation="${D} is empty when do_install starts. A path without ${D} is a path on the build host.",
)


@lint_check(INSTALL_DIRECTORY, Simulation)
def install_directory(simulation: Simulation, context: Context) -> Iterator[Finding]:
    for failure in simulation.run.failures:
        place, path = failure.command.location, as_in_recipe(failure.path)
        if failure.kind == "no-directory":
            yield INSTALL_DIRECTORY.at(place, f"the directory {path} has not been created")
        elif failure.kind == "outside" and simulation.is_for_target:
            yield INSTALL_DIRECTORY.at(place, f"{path} is on the build host", "put ${D} before it")


# OE-Core: usrmerge in insane.bbclass.
LITERAL_LIB = Rule(
    "literal-lib",
    "do_install uses the hard-coded path /lib.",
    "write ${nonarch_base_libdir}",
    severity="warning",
    since="nanbield",
    explanation="""
    From nanbield, systemd requires the usrmerge distro feature. With it, do_package_qa fails with "should be
    relocated to /usr".
    """,
)


@lint_check(LITERAL_LIB, Simulation)
def literal_lib(simulation: Simulation, context: Context) -> Iterator[Finding]:
    task = "\n".join(part.text for part in simulation.values.parts("do_install"))
    if not re.search(r"\$\{D\}/+lib\b", task) or "usrmerge" in task or simulation.skips("usrmerge"):
        return
    commands = simulation.run.commands["do_install"]
    using_lib = [each for each in commands if re.search(rf"(?:^| ){D}/+lib(?:/| |$)", " ".join(each.words))]
    if any(command.program in ("mv", "rm", "rmdir") for command in using_lib):
        return  # The task may move the files away again.
    for command in using_lib:
        if command.program in ("install", "mkdir", "cp", "ln") and re.match(rf"{D}/+lib(?:/|$)", command.words[-1]):
            yield LITERAL_LIB.at(command.location, "with usrmerge, nothing may be installed in /lib")
            return


# OE-Core: the default FILES in conf/bitbake.conf, and populate_packages in lib/oe/package.py.
NOT_SHIPPED = Rule(
    "not-shipped",
    "A file is installed, but is not in any package.",
    "add it to FILES of a package",
    explanation="""
    do_package fails with "installed but not shipped", even for an empty directory. The default FILES cover
    the usual directories, but not /opt, /home, the firmware directory, or a unit that is not in
    SYSTEMD_SERVICE.
    """,
)


@lint_check(NOT_SHIPPED, Simulation)
def not_shipped(simulation: Simulation, context: Context) -> Iterator[Finding]:
    if not simulation.values.has("do_install") or simulation.skips("installed-vs-shipped") or not simulation.packages:
        return
    unshipped: dict[Location, str] = {}
    for path, placement in simulation.packages.placements.items():
        entry = placement.entry
        if not placement.candidates and _is_installed(entry, simulation.run.tree) and not path.endswith(".la"):
            unshipped.setdefault(entry.location, path if entry.is_known else posixpath.dirname(path))
    variable = "FILES:${PN}" if context.release.colons else "FILES_${PN}"
    for place, path in list(unshipped.items())[:_MAX_REPORTED]:
        finding = NOT_SHIPPED.at(place, f"{path} is not in any package", f'add {variable} += "{path}"')
        yield from context.graded(finding, "installed-vs-shipped", simulation.recipe)


def _is_installed(entry: Entry, tree: Tree) -> bool:
    """Whether the entry is certain to need a package. For unknown files, that is true if their directory exists."""
    if entry.kind == "directory" and tree.is_unknown_at(f"{entry.path}/*"):
        return False
    directory = tree.get(posixpath.dirname(entry.path))
    return entry.certain or (not entry.is_known and directory is not None and directory.certain)


# OE-Core: the QA checks dev-elf, dev-so, staticdev and empty-dirs, in insane.bbclass.
WRONG_PACKAGE = Rule(
    "wrong-package",
    "A file goes into the wrong package.",
    "correct FILES, or the order of PACKAGES",
    explanation="""
    Each file goes into the first package in PACKAGES whose FILES match it. By default, lib*.so goes into
    the -dev package, where it must be a symbolic link. Static libraries must be in -staticdev. Otherwise
    do_package_qa fails.
    """,
)


@lint_check(WRONG_PACKAGE, Simulation)
def wrong_package(simulation: Simulation, context: Context) -> Iterator[Finding]:
    if not simulation.values.has("do_install") or (packages := simulation.packages) is None:
        return
    for placement in packages.placements.values():
        if placement.package and placement.entry.certain and placement.entry.is_known:
            qa_check, finding = _failed_qa_check(placement.entry, placement.package, simulation)
            if finding and not simulation.skips(qa_check):
                yield from context.graded(finding, qa_check, simulation.recipe)
    yield from _shadowed_packages(simulation, packages)


def _failed_qa_check(entry: Entry, package: str, simulation: Simulation) -> tuple[str, Finding | None]:
    """Return the name of the QA check that the file fails in this package, with the finding."""
    path, place = entry.on_target, entry.location
    if path.endswith(".so") and package.endswith("-dev") and _is_elf(entry):
        message = f"the library {entry.name} has no version, so it goes into {package}"
        hint = 'give it a version, or set FILES_SOLIBSDEV = "" and add it to FILES of the main package'
        return "dev-elf", WRONG_PACKAGE.at(place, message, hint)
    if path.endswith(".so") and entry.kind == "link" and not package.endswith(("-dev", "-dbg", "-ptest")):
        message = f"the link {entry.name} goes into {package}"
        return "dev-so", WRONG_PACKAGE.at(place, message, "leave it in the -dev package")
    if path.endswith(".a") and entry.kind == "file" and not package.endswith(("-staticdev", "-pic", "-ptest")):
        message = f"the static library {entry.name} goes into {package}"
        return "staticdev", WRONG_PACKAGE.at(place, message, "add it to FILES of the -staticdev package")
    if not simulation.values.has("QA_EMPTY_DIRS"):
        for directory in packaging().empty_directories:
            if path.startswith(f"{directory}/"):
                hint = "create its content at boot, with tmpfiles.d or volatiles"
                return "empty-dirs", WRONG_PACKAGE.at(place, f"{directory} must be empty in a package", hint)
    return "", None


def _is_elf(entry: Entry) -> bool:
    if entry.kind != "file" or entry.source is None or not entry.source.is_file():
        return entry.linked_by is not None
    with entry.source.open("rb") as stream:
        return stream.read(4) == b"\x7fELF"


def _shadowed_packages(simulation: Simulation, packages: Packages) -> Iterator[Finding]:
    """Report the packages that stay empty because an earlier package gets their files."""
    for package in packages.certain_names:
        patterns = [word for word in packages.patterns(package) if word.location and word.certain]
        if not patterns or packages.may_fill(package) or simulation.values.text("ALLOW_EMPTY", package):
            continue
        for pattern in patterns:
            if pattern.location and (first := _first_match(pattern.text, simulation.run.tree, packages)):
                message = f"{package} stays empty: {first.package} comes first and gets {first.entry.on_target}"
                hint = f'list it first: PACKAGES =+ "{package}"'
                yield WRONG_PACKAGE.at(pattern.location, message, hint, severity="warning")
                break


def _first_match(pattern: str, tree: Tree, packages: Packages) -> Placement | None:
    for top in tree.matching(D + pattern):
        for entry in (top, *tree.below(top.path)):
            placement = packages.placements.get(entry.on_target)
            if entry.certain and placement and placement.package:
                return placement
    return None


# OE-Core: the QA checks pkgvarcheck, expanded-d and packages-list.
_NEEDS_A_PACKAGE = (
    *("RDEPENDS", "RRECOMMENDS", "RSUGGESTS", "RCONFLICTS", "RPROVIDES", "RREPLACES", "FILES", "ALLOW_EMPTY"),
    *("pkg_preinst", "pkg_postinst", "pkg_prerm", "pkg_postrm"),
)
_HAS_TARGET_PATHS = lazy_pattern(r"(?:FILES|pkg_(?:pre|post)(?:inst|rm))[:_](?!ontarget)")
PACKAGE_VARIABLE = Rule(
    "package-variable",
    "A package variable does not name a valid package, or contains a build path.",
    "name the package, as in RDEPENDS:${PN}",
    explanation="""
    The QA checks pkgvarcheck, expanded-d and packages-list fail. FILES lists paths on the target, and a
    package's install script finds the rootfs in $D, not ${D}.
    """,
)


@lint_check(PACKAGE_VARIABLE, Simulation)
def package_variable(simulation: Simulation, context: Context) -> Iterator[Finding]:
    may_be_image = "image" in simulation.name and not simulation.is_complete
    if not simulation.is_for_target or not simulation.is_packaged or may_be_image:
        return
    for qa_check, finding in _failed_variable_checks(simulation):
        yield from context.graded(finding, qa_check, simulation.recipe)
    if simulation.is_complete and simulation.values.has("FILES") and simulation.packages:
        yield from _files_of_unlisted_packages(simulation, simulation.packages)


def _failed_variable_checks(simulation: Simulation) -> Iterator[tuple[str, Finding]]:
    for path, statement in simulation.recipe.statements:
        name, value = statement.name, statement.value
        if statement.flag or not value.strip() or statement.kind == "directive":
            continue
        if name in _NEEDS_A_PACKAGE and simulation.is_complete:
            yield "pkgvarcheck", PACKAGE_VARIABLE.at(statement.location(path), f"{name} is set without a package name")
        elif name == "DEPENDS:${PN}":
            message = "DEPENDS applies to the recipe, not to a package"
            yield (
                "pkgvarcheck",
                PACKAGE_VARIABLE.at(statement.location(path), message, "write DEPENDS, or RDEPENDS:${PN}"),
            )
        elif _HAS_TARGET_PATHS.match(name) and "${D}" in value and "${@" not in value:
            hint = "remove ${D}" if name.startswith("FILES") else "write $D"
            message = f"{name} contains ${{D}}, which is a build path"
            yield "expanded-d", PACKAGE_VARIABLE.at(statement.location(path), message, hint)
    if simulation.is_complete and simulation.values.has("PACKAGES"):
        yield from (("packages-list", finding) for finding in _duplicate_packages(simulation))


def _duplicate_packages(simulation: Simulation) -> Iterator[Finding]:
    listed = [word for word in simulation.values.words("PACKAGES") if word.certain and word.is_known]
    for name, count in Counter(word.text for word in listed).items():
        if count > 1:
            places = [word.location for word in listed if word.text == name and word.location]
            place = places[0] if places else simulation.place
            yield PACKAGE_VARIABLE.at(place, f"{name} is in PACKAGES twice", "remove it here")


def _files_of_unlisted_packages(simulation: Simulation, packages: Packages) -> Iterator[Finding]:
    if simulation.values.has("PACKAGES_DYNAMIC"):
        return
    for package, place, statement in simulation.values.packages_of("FILES"):
        is_conditional = statement.name.count(":") > 1
        if place.path != simulation.recipe.path or not statement.value.strip() or is_conditional:
            continue
        if UNKNOWN in package or packages.may_make(package) or not package.startswith(simulation.name):
            continue
        if package not in library.package_names(place.path):
            similar = did_you_mean(package, [each.text for each in packages.listed])
            hint = f"{similar} If not, add it to PACKAGES" if similar else "add it to PACKAGES"
            message = f"this has no effect: {package} is not in PACKAGES"
            yield PACKAGE_VARIABLE.at(place, message, hint, severity="warning")
