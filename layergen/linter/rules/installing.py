"""What do_install puts where, and which package takes it."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from layergen.bitbake import library
from layergen.bitbake.values import UNKNOWN
from layergen.catalog.packaging import packaging
from layergen.diagnostics import Location, closest
from layergen.linter.model.packages import Packages, Placement
from layergen.linter.model.recipe import RecipeModel
from layergen.linter.model.tree import D, Entry, shown
from layergen.linter.rule import Context, Hit, rule

_FOR_A_PACKAGE = "RDEPENDS RRECOMMENDS RSUGGESTS RCONFLICTS RPROVIDES RREPLACES FILES ALLOW_EMPTY".split()
_SCRIPTS = ("pkg_preinst", "pkg_postinst", "pkg_prerm", "pkg_postrm")
_MAX_REPORTED = 5


@rule("install-directory", RecipeModel, fix="make it first with install -d, or use install -D")
def install_directory(model: RecipeModel, context: Context) -> Iterator[Hit]:
    """A task writes into a directory that does not exist, or outside ${D}.

    ${D} is empty when do_install starts. A path without it is one of the build host.
    """
    for failure in model.run.failures:
        if failure.kind == "no-directory":
            yield Hit(failure.command.location, f"nothing has made the directory {shown(failure.path)}")
        elif failure.kind == "outside" and model.is_for_target:
            yield Hit(failure.command.location, f"{shown(failure.path)} is on the build host", "put ${D} before it")


@rule("literal-lib", RecipeModel, severity="warning", fix="write ${nonarch_base_libdir}", since="nanbield")
def literal_lib(model: RecipeModel, context: Context) -> Iterator[Hit]:
    """Files are installed into /lib by that name.

    From nanbield systemd needs a merged /usr, and then packaging fails with "should be relocated to /usr".
    """
    bodies = model.values.parts("do_install")
    if not any(re.search(r"\$\{D\}/+lib\b", part.text) for part in bodies) or model.skips("usrmerge"):
        return
    commands = model.run.commands["do_install"]
    naming = [each for each in commands if re.search(rf"(?:^| ){D}/+lib(?:/| |$)", " ".join(each.words))]
    is_undone = any(each.program in ("mv", "rm", "rmdir") for each in naming) or any(
        "usrmerge" in p.text for p in bodies
    )
    for command in [] if is_undone else naming:
        if command.program in ("install", "mkdir", "cp", "ln") and re.match(rf"{D}/+lib(?:/|$)", command.words[-1]):
            yield Hit(command.location, "with a merged /usr, nothing may be installed into /lib")
            return


@rule("not-shipped", RecipeModel, fix="add it to FILES of a package")
def not_shipped(model: RecipeModel, context: Context) -> Iterator[Hit]:
    """Something is installed that no package takes.

    do_package then fails with "installed but not shipped", also for an empty directory. By default a
    package takes the usual directories, but not /opt, /home, the firmware, or a unit that SYSTEMD_SERVICE
    does not name.
    """
    if (
        not model.values.has("do_install")
        or model.skips("installed-vs-shipped")
        or (packages := model.packages) is None
    ):
        return
    left: dict[Location, str] = {}
    for path, placement in packages.placements.items():
        entry = placement.entry
        is_open = entry.kind == "directory" and model.run.tree.is_open_at(f"{entry.path}/*")
        directory = model.run.tree.get(posixpath.dirname(entry.path))
        is_sure = entry.certain or bool(not entry.is_known and directory and directory.certain)
        if not placement.takers and is_sure and not is_open and not path.endswith(".la"):
            left.setdefault(entry.location, path if entry.is_known else posixpath.dirname(path))
    for place, path in list(left.items())[:_MAX_REPORTED]:
        variable = "FILES:${PN}" if context.release.colons else "FILES_${PN}"
        yield Hit(place, f"no package takes {path}", f'add {variable} += "{path}"')


def _misplaced(placement: Placement, model: RecipeModel) -> tuple[str, str, str] | None:
    """The QA check that it fails, the fault, and the fix."""
    entry, package = placement.entry, placement.package
    path, is_development = entry.on_target, package.endswith(("-dev", "-dbg", "-ptest"))
    if path.endswith(".so") and package.endswith("-dev") and _is_elf(entry):
        fix = 'give it a version, or set FILES_SOLIBSDEV = "" and add it to FILES of the main package'
        return "dev-elf", f"the library {entry.name} has no version, so it goes into {package}", fix
    if path.endswith(".so") and entry.kind == "link" and not is_development:
        return "dev-so", f"the link {entry.name} goes into {package}", "leave it to the -dev package"
    if path.endswith(".a") and entry.kind == "file" and not package.endswith(("-staticdev", "-pic", "-ptest")):
        return (
            "staticdev",
            f"the static library {entry.name} goes into {package}",
            "add it to FILES of the -staticdev package",
        )
    for directory in packaging().empty_directories if model.release.within("kirkstone", None) else ():
        if path.startswith(f"{directory}/") and not model.values.has("QA_EMPTY_DIRS"):
            return (
                "empty-dirs",
                f"{directory} must be empty in a package",
                "make it at boot, by tmpfiles.d or volatiles",
            )
    return None


def _is_elf(entry: Entry) -> bool:
    if entry.kind != "file" or entry.source is None or not entry.source.is_file():
        return entry.linked_by is not None
    with entry.source.open("rb") as stream:
        return stream.read(4) == b"\x7fELF"


def _first_taker(pattern: str, model: RecipeModel, packages: Packages) -> Placement | None:
    entries = (each for top in model.run.tree.matching(D + pattern) for each in (top, *model.run.tree.below(top.path)))
    taken = (packages.placements.get(entry.on_target) for entry in entries if entry.certain)
    return next((each for each in taken if each and each.package), None)


def _shadowed(model: RecipeModel, packages: Packages) -> Iterator[Hit]:
    for package in (each.text for each in packages.listed if each.certain and each.is_known):
        words = [word for word in packages.patterns(package) if word.location and word.certain]
        if words and not packages.may_fill(package) and not model.values.text("ALLOW_EMPTY", package):
            for word in words:
                if (first := _first_taker(word.text, model, packages)) and word.location:
                    message = f"{package} stays empty: {first.package} comes first, and takes {first.entry.on_target}"
                    yield Hit(word.location, message, f'list it first: PACKAGES =+ "{package}"', "warning")
                    break


@rule("wrong-package", RecipeModel, fix="correct FILES, or the order of PACKAGES")
def wrong_package(model: RecipeModel, context: Context) -> Iterator[Hit]:
    """A file goes into a package that must not have it.

    Each file goes into the first package of PACKAGES whose FILES match it. lib*.so goes into -dev, which
    takes only links; static libraries belong in -staticdev. do_package_qa fails on the others.
    """
    if not model.values.has("do_install") or (packages := model.packages) is None:
        return
    for placement in (each for each in packages.placements.values() if each.package and each.entry.certain):
        fault = _misplaced(placement, model) if placement.entry.is_known else None
        if fault and not model.skips(fault[0]):
            yield Hit(placement.entry.location, *fault[1:])
    yield from _shadowed(model, packages)


def _for_no_package(model: RecipeModel) -> Iterator[Hit]:
    if not (model.is_whole and model.values.has("FILES")) or (packages := model.packages) is None:
        return
    for package, place, statement in model.values.packages_of("FILES"):
        is_own = place.path == model.recipe.path and statement.value.strip() and statement.name.count(":") < 2
        is_made = UNKNOWN in package or packages.may_make(package) or model.values.has("PACKAGES_DYNAMIC")
        if (
            is_own
            and not is_made
            and package.startswith(model.name)
            and package not in library.package_names(place.path)
        ):
            near = closest(package, [each.text for each in packages.listed])
            hint = f"did you mean {near[0]}? Else add it to PACKAGES" if near else "add it to PACKAGES"
            yield Hit(place, f"this has no effect: {package} is not in PACKAGES", hint, "warning")


def _listed_twice(model: RecipeModel) -> Iterator[Hit]:
    listed = [word for word in model.values.words("PACKAGES") if word.certain and word.is_known]
    for name in (name for name, count in Counter(word.text for word in listed).items() if count > 1):
        place = next((word.location for word in listed if word.text == name and word.location), model.place)
        yield Hit(place, f"{name} is in PACKAGES twice", "take it out here")


@rule("package-variable", RecipeModel, fix="name the package, as in RDEPENDS:${PN}")
def package_variable(model: RecipeModel, context: Context) -> Iterator[Hit]:
    """A variable of a package names no package, or holds a path of the build.

    The checks pkgvarcheck, expanded-d and packages-list fail on these. FILES takes paths on the target, and
    a package's script finds the root file system in $D.
    """
    if not model.is_for_target or not model.is_packaged or "image" in model.name:
        return
    values = model.values
    for path, statement in model.recipe.statements:
        place, name = Location(path, statement.line), statement.name
        if statement.flag or not statement.value.strip() or statement.kind == "directive":
            continue
        if name in (*_FOR_A_PACKAGE, *_SCRIPTS) and model.is_whole:
            yield Hit(place, f"{name} is set for no package")
        elif name == "DEPENDS:${PN}":
            yield Hit(place, "DEPENDS is not set by the package", "write DEPENDS, or RDEPENDS:${PN}")
        elif re.match(r"(?:FILES|pkg_(?:pre|post)(?:inst|rm))[:_](?!ontarget)", name) and _names_d(statement.value):
            hint = "take ${D} out" if name.startswith("FILES") else "write $D"
            yield Hit(place, f"{name} holds ${{D}}, a directory of the build", hint)
    if model.is_whole and values.has("PACKAGES"):
        yield from _listed_twice(model)
    yield from _for_no_package(model)


def _names_d(text: str) -> bool:
    return "${D}" in text and "${@" not in text
