"""Compare a recipe's sources with how its tasks use them."""

from __future__ import annotations

import hashlib
import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from layergen.bitbake.evaluator import UNKNOWN, Part
from layergen.bitbake.shell import Command
from layergen.bitbake.sources import Source
from layergen.diagnostics import Finding, Location, Rule
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import read_text
from layergen.linter.check import did_you_mean, lint_check
from layergen.linter.context import Context
from layergen.linter.edits import insert_after
from layergen.linter.rules.unpacked_files import is_rejected
from layergen.linter.simulation.recipe import Simulation
from layergen.linter.simulation.tree import WORKDIR, as_in_recipe

_MAX_READ = 1 << 20
# Not olddefconfig and savedefconfig, which keep the options.
_DEFCONFIG_TARGET = lazy_pattern(r"(?:[-\w.]+_)?defconfig|all(?:no|yes|mod|def)config|tinyconfig")

# OE-Core: S in conf/bitbake.conf, and do_unpack in base.bbclass.
SOURCE_LOCATION = Rule(
    "source-location",
    "A task uses a source at a path where nothing is unpacked.",
    "add the file to SRC_URI, or correct S or the path",
    explanation="""
    S defaults to ${WORKDIR}/${BP}. A local file is unpacked next to that directory, a git repository into
    git/ (into S from whinlatter), and an archive into its own top-level directory. Tasks run in S, so they
    fail with "cannot stat" or find nothing to build.
    """,
)


@lint_check(SOURCE_LOCATION, Simulation)
def source_location(simulation: Simulation, context: Context) -> Iterator[Finding]:
    series = context.release.series
    if any(is_rejected("S", each.statement.value, series) for each in simulation.recipe.assignments("S")):
        return  # source-folder reports the cause.
    directory, top = simulation.values.text("S"), simulation.values.text("UNPACKDIR")
    is_outside = directory.startswith(f"{WORKDIR}/") and not directory.startswith(top)
    if series.unpack == "sources" and is_outside and top.startswith(WORKDIR):
        return  # unpacked-file reports the variable that has WORKDIR.
    if findings := list(_wrong_source_directory(simulation)):
        yield from findings
        return
    yield from _missing_source_directory(simulation)
    for failure in simulation.run.failures:
        if failure.kind != "no-source":
            continue
        name = posixpath.basename(failure.path)
        message = f"{as_in_recipe(failure.path)} does not exist"
        yield SOURCE_LOCATION.at(failure.command.location, message, _hint_for_file(name, simulation))


def _wrong_source_directory(simulation: Simulation) -> Iterator[Finding]:
    values, tree = simulation.values, simulation.unpacked
    directory = posixpath.normpath(values.text("S"))
    if not simulation.sources or tree.is_unknown_at(directory):
        return
    settings = [part.location for part in values.parts("S") if part.location]
    place = settings[-1] if settings else simulation.place
    if not tree.may_contain(directory):
        if user := _user_of_source_directory(simulation):
            message = f"nothing is unpacked into S ({as_in_recipe(directory)}), but {user} needs it"
            yield SOURCE_LOCATION.at(place, message, _hint_for_source_directory(simulation))
        return
    for bbclass in simulation.known_classes:
        if not bbclass.needs or values.has(bbclass.needs_in):
            continue
        may_create_it = values.has("do_configure") or simulation.has_patches
        if not may_create_it and not tree.may_contain(f"{directory}/{bbclass.needs}"):
            message = f"S is {as_in_recipe(directory)}, which has no {bbclass.needs}"
            yield SOURCE_LOCATION.at(place, message, _hint_for_file(bbclass.needs, simulation))


def _missing_source_directory(simulation: Simulation) -> Iterator[Finding]:
    """With UNPACKDIR, nothing creates the default S of a recipe that has only local files (insane.bbclass)."""
    recipe, values = simulation.recipe, simulation.values
    if simulation.release.series.unpack == "workdir" or values.has("S") or values.has("UNPACKDIR"):
        return
    settings = [each.statement for each in recipe.assignments("SRC_URI") if each.path == recipe.path]
    is_local = simulation.sources and all(source.scheme == "file" for _, source in simulation.sources)
    if not (is_local and settings) or simulation.has_patches or simulation.unpacked.may_contain(values.text("S")):
        return
    # Tasks run in S, so there they would now find the sources, and make would run.
    may_differ = any(
        re.search(r"\$\{[SB]\}|\.\./(?!init\.d)|[Mm]akefile|\s\*", each.value) for _, each in recipe.statements
    )
    edits = () if may_differ else insert_after(recipe.path, settings[-1], 'S = "${UNPACKDIR}"')
    message = "BitBake warns that S does not exist, because nothing is unpacked there"
    place = settings[-1].location(recipe.path)
    yield SOURCE_LOCATION.at(place, message, 'set S = "${UNPACKDIR}"', severity="warning", edits=edits)


def _user_of_source_directory(simulation: Simulation) -> str:
    """Name something that fails if S is empty."""
    if simulation.has_build_system and simulation.runs("do_compile"):
        return "the build"
    for word, source in simulation.sources:
        is_applied = source.is_patch and word.certain and "patchdir" not in source.parameters
        if is_applied and simulation.runs("do_patch") and not _only_creates(simulation.recipe.find_source(source.path)):
            return source.file_name
    license_files = simulation.values.words("LIC_FILES_CHKSUM")
    if any(word.certain and re.match(r"file://\w", word.text) for word in license_files):
        return "LIC_FILES_CHKSUM"
    commands = simulation.run.commands["do_compile"]
    return "make" if any(each.certain and each.words == ("oe_runmake",) for each in commands) else ""


def _only_creates(patch: Path | None) -> bool:
    """A patch that only creates files also applies to an empty directory."""
    originals = re.findall(r"(?m)^--- (\S+)", read_text(patch)) if patch and patch.is_file() else []
    return set(originals) == {"/dev/null"}


def _hint_for_source_directory(simulation: Simulation) -> str:
    layout = simulation.release.series.unpack
    top = WORKDIR if layout == "workdir" else simulation.values.text("UNPACKDIR")
    directories = [each.name for each in simulation.unpacked.matching(f"{top}/*") if each.kind == "directory"]
    if not directories:
        return 'set S = "${WORKDIR}"' if layout == "workdir" else 'set S = "${UNPACKDIR}"'
    parent = "${UNPACKDIR}" if layout == "sources" else "${WORKDIR}"
    return f'set S = "{parent}/{directories[0]}"' if len(directories) == 1 else ""


def _hint_for_file(name: str, simulation: Simulation) -> str:
    files = [each for each in simulation.run.tree.below(WORKDIR) if each.is_known and each.kind == "file"]
    for file in files:
        if file.name == name:
            return f"it is at {as_in_recipe(file.path)}: use that path, or set S"
    if simulation.recipe.find_source(name):
        return f"add file://{name} to SRC_URI"
    return did_you_mean(name, [file.name for file in files])


# OE-Core: license-checksum in insane.bbclass.
LICENSE_CHECKSUM = Rule(
    "license-checksum",
    "A local source does not match its checksum in LIC_FILES_CHKSUM.",
    "review the change to the license, then update LIC_FILES_CHKSUM",
    explanation="""
    do_populate_lic fails. If the license is in the header of a source file, use beginline and endline, so
    that changes to the code do not change the checksum.
    """,
)


@lint_check(LICENSE_CHECKSUM, Simulation)
def license_checksum(simulation: Simulation, context: Context) -> Iterator[Finding]:
    words = simulation.values.words("LIC_FILES_CHKSUM")
    entries = [word for word in words if word.is_known and word.certain and word.text.startswith("file://")]
    if not entries or not simulation.is_complete or simulation.values.text("LICENSE") == "CLOSED":
        return
    sources = [source for _, source in simulation.sources]
    if any(each.is_patch or not each.path for each in sources) or not any(each.scheme == "file" for each in sources):
        return
    for word in entries:
        license_file = Source.of(word.text)
        actual = _checksum(license_file, simulation)
        if word.location and actual and actual != license_file.parameters.get("md5"):
            message = f"the checksum of {license_file.path} is wrong"
            finding = LICENSE_CHECKSUM.at(word.location, message, f"write md5={actual}")
            yield from context.graded(finding, "license-checksum", simulation.recipe)


def _checksum(license_file: Source, simulation: Simulation) -> str:
    """Return nothing if the file's content is not known."""
    tree = simulation.unpacked
    entry = tree.get(posixpath.normpath(posixpath.join(simulation.values.text("S"), license_file.path)))
    if not (entry and entry.source and entry.source.is_file()) or tree.is_unknown_at(entry.path):
        return ""
    first, last = license_file.parameters.get("beginline", "0"), license_file.parameters.get("endline", "0")
    if not (first + last).isdecimal():
        return ""
    start, end = max(int(first or 0) - 1, 0), int(last or 0) or None
    with entry.source.open("rb") as stream:
        lines = stream.readlines(_MAX_READ)[start:end]
    return hashlib.md5(b"".join(lines), usedforsecurity=False).hexdigest()


# BitBake: srcrev_internal_helper and verify_checksum in lib/bb/fetch2/__init__.py.
UNPINNED_SOURCE = Rule(
    "unpinned-source",
    "A git source has no SRCREV, or a download or a crate has no checksum.",
    "add SRCREV or the checksum",
    explanation="A missing SRCREV stops the parsing of all recipes. A missing checksum makes do_fetch fail.",
)


@lint_check(UNPINNED_SOURCE, Simulation)
def unpinned_source(simulation: Simulation, context: Context) -> Iterator[Finding]:
    values, recipe = simulation.values, simulation.recipe
    if not recipe.complete or recipe.is_append or values.is_written_by_python("SRC_URI"):
        return
    for word, source in simulation.sources:
        if not (word.certain and word.location):
            continue
        is_crate = source.scheme == "crate" and context.release.series.crate_checksums
        # A class that was not read may set a revision or a checksum, but not those of the recipe's crates.
        if not (simulation.is_complete or is_crate):
            continue
        if source.is_git and not _has_revision(source, simulation) and not _is_pinned_by_conf(simulation, context):
            yield UNPINNED_SOURCE.at(word.location, "the repository has no SRCREV", 'add SRCREV = "COMMIT"')
        elif source.is_download or is_crate:
            # BitBake's lib/bb/fetch2/crate.py names a crate NAME-VERSION.
            shown = "-".join(source.path.split("/")[-2:]) if is_crate else source.file_name
            name = source.parameters.get("name", shown if is_crate else "")
            if not _has_checksum(source, name, simulation) and _needs_checksums(simulation, context):
                flag = f"{name}.sha256sum" if name else "sha256sum"
                yield UNPINNED_SOURCE.at(word.location, f"{shown} has no checksum", f'add SRC_URI[{flag}] = "CHECKSUM"')


def _is_pinned_by_conf(simulation: Simulation, context: Context) -> bool:
    names = (setting.statement.name for setting in context.configured)
    return any(name.startswith("SRCREV") and name.endswith(f"pn-{simulation.name}") for name in names)


def _needs_checksums(simulation: Simulation, context: Context) -> bool:
    settings = [*context.configured, *simulation.recipe.settings]
    return all(each.statement.value == "1" for each in settings if each.name.base == "BB_STRICT_CHECKSUM")


def _revision_variables(simulation: Simulation) -> list[str]:
    return sorted({each.name.base for each in simulation.recipe.settings if each.name.base.startswith("SRCREV")})


def _has_revision(source: Source, simulation: Simulation) -> bool:
    if "rev" in source.parameters or "tag" in source.parameters or _revision_variables(simulation):
        return True
    variables = ["SRCREV", *(f"SRCREV_{name}" for name in source.parameters.get("name", "default").split(","))]
    return any(simulation.values.has(name) or simulation.values.is_written_by_python(name) for name in variables)


def _has_checksum(source: Source, name: str, simulation: Simulation) -> bool:
    if any(key.endswith("sum") for key in source.parameters):
        return True
    prefix = f"{name}." if name else ""
    if simulation.values.has("SRC_URI", f"{prefix}sha256sum"):
        return True  # A recipe may have hundreds of crates, so try the usual flag before a search.
    flags = (statement.flag for _, statement in simulation.recipe.statements if statement.name == "SRC_URI")
    return any(re.fullmatch(rf"(?:{re.escape(prefix)}|.*\$.*)\w+sum", flag) for flag in flags)


# OE-Core: do_kernel_version_sanity_check in kernel.bbclass.
MOVING_REVISION = Rule(
    "moving-revision",
    "SRCREV follows a branch, but PV does not change with it.",
    "set SRCREV to a commit",
    severity="warning",
    explanation="""
    Two builds can then produce different packages with the same version. Before nanbield, a new commit does
    not even trigger a rebuild. A kernel fails its version check when the branch moves to another release.
    """,
)


@lint_check(MOVING_REVISION, Simulation)
def moving_revision(simulation: Simulation, context: Context) -> Iterator[Finding]:
    values = simulation.values
    place = None if simulation.recipe.is_append else _autorev_location(simulation)
    if place is None:
        return
    if "kernel" in simulation.classes and values.has("LINUX_VERSION") and not values.has("KERNEL_VERSION_SANITY_SKIP"):
        message = f"PV is fixed at Linux {values.text('LINUX_VERSION')}, but the branch may move to a newer version"
        yield MOVING_REVISION.at(place, message)
    elif not _follows_revision(values.parts("PV"), context) and UNKNOWN not in values.text("PV"):
        hint = 'set SRCREV to a commit, or end PV with "+git${SRCPV}"'
        yield MOVING_REVISION.at(place, f"the revision can change, but the version stays {values.text('PV')}", hint)


def _autorev_location(simulation: Simulation) -> Location | None:
    for variable in _revision_variables(simulation):
        for part in simulation.values.parts(variable):
            if part.certain and part.text.strip() == "${AUTOREV}":
                return part.location
    return None


def _follows_revision(version_parts: Iterable[Part], context: Context) -> bool:
    """From nanbield, the revision is appended to any version that contains a plus sign."""
    version = "".join(part.text for part in version_parts)
    return "SRCPV" in version or "${@" in version or ("+" in version and context.release.within("nanbield", None))


# OE-Core: find_sccs in kernel-yocto.bbclass.
UNMERGED_FRAGMENT = Rule(
    "unmerged-fragment",
    "A config fragment is added to a kernel recipe that does not merge fragments.",
    "inherit kernel-yocto, or run merge_config.sh in do_configure:append",
    explanation="""
    Only kernel-yocto and recipes with their own merge step, such as U-Boot and BusyBox, read .cfg files.
    The plain kernel class reads only a defconfig. With kernel-yocto, a do_configure that makes a defconfig
    discards the merged fragments. The build succeeds, but without the options.
    """,
)


@lint_check(UNMERGED_FRAGMENT, Simulation)
def unmerged_fragment(simulation: Simulation, context: Context) -> Iterator[Finding]:
    fragments = [each for each in simulation.sources if each[1].scheme == "file" and each[1].path.endswith(".cfg")]
    if not fragments:
        return
    if "kernel-yocto" in simulation.classes:
        if command := _last_config_reset(simulation):
            names = ", ".join(source.path for _, source in fragments)
            message = f"this command replaces the merged .config, so {names} has no effect"
            hint = "remove it, and select the base configuration with KBUILD_DEFCONFIG or file://defconfig"
            is_certain = simulation.is_complete and command.certain
            yield UNMERGED_FRAGMENT.at(command.location, message, hint, severity="error" if is_certain else "warning")
    elif "kernel" in simulation.classes and simulation.is_complete and not _may_merge_fragments(simulation):
        for word, source in fragments:
            message = f"{simulation.name} does not merge config fragments, so {source.path} has no effect"
            yield UNMERGED_FRAGMENT.at(word.location or simulation.place, message)


def _last_config_reset(simulation: Simulation) -> Command | None:
    """kernel-yocto merges the fragments in do_kernel_configme, which runs before all of do_configure."""
    if not simulation.recipe.complete or _may_merge_fragments(simulation, only_functions=True):
        return None
    for command in reversed(simulation.run.commands["do_configure"]):
        if command.program in ("make", "oe_runmake") and any(map(_DEFCONFIG_TARGET.fullmatch, command.words)):
            return command
        if command.program in ("cp", "install") and re.search(r"defconfig (?:\S*/)?\.config$", " ".join(command.words)):
            return command
    return None


def _may_merge_fragments(simulation: Simulation, *, only_functions: bool = False) -> bool:
    for _, statement in simulation.recipe.statements:
        if statement.kind != "function" and (only_functions or "file://" in statement.value):
            continue
        if re.search(r"cfg|merge_config|SRC_URI|src_patches", statement.value):
            return True
    return False
