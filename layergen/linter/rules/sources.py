"""A recipe's sources, against the use that it makes of them."""

from __future__ import annotations

import hashlib
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from layergen.bitbake.sources import Source
from layergen.bitbake.syntax import read_text
from layergen.bitbake.values import UNKNOWN, Part
from layergen.diagnostics import closest
from layergen.linter.model.recipe import RecipeModel
from layergen.linter.model.tree import WORKDIR, Tree, shown
from layergen.linter.rule import Context, Hit, rule

_MAX_READ = 1 << 20


def _only_creates(patch: Path | None) -> bool:
    """Such a patch applies to an empty directory."""
    originals = re.findall(r"(?m)^--- (\S+)", read_text(patch)) if patch and patch.is_file() else []
    return set(originals) == {"/dev/null"}


def _use_of_s(model: RecipeModel) -> str:
    if model.has_build_system and model.runs("do_compile"):
        return "the build"
    for word, source in model.sources:
        is_applied = source.is_patch and word.certain and "patchdir" not in source.parameters
        if is_applied and model.runs("do_patch") and not _only_creates(model.recipe.find_source(source.path)):
            return source.file_name
    if any(word.certain and re.match(r"file://\w", word.text) for word in model.values.words("LIC_FILES_CHKSUM")):
        return "LIC_FILES_CHKSUM"
    commands = model.run.commands["do_compile"]
    return "make" if any(each.certain and each.words == ("oe_runmake",) for each in commands) else ""


def _where_sources_are(model: RecipeModel, tree: Tree) -> str:
    regime = model.release.series.unpack
    top = WORKDIR if regime == "workdir" else model.values.text("UNPACKDIR")
    directories = [each.path for each in tree.matching(f"{top}/*") if each.kind == "directory"]
    if len(directories) == 1:
        return (
            f'set S = "{"${UNPACKDIR}" if regime == "sources" else "${WORKDIR}"}/{posixpath.basename(directories[0])}"'
        )
    return f'set S = "{"${WORKDIR}" if regime == "workdir" else "${UNPACKDIR}"}"' if not directories else ""


def _empty_s(model: RecipeModel) -> Iterator[Hit]:
    values, tree = model.values, model.unpacked
    directory = posixpath.normpath(values.text("S"))
    place = next((part.location for part in reversed(values.parts("S")) if part.location), model.place)
    # source-folder tells of these.
    is_refused = model.release.series.unpack != "workdir" and directory == WORKDIR
    if not model.sources or is_refused or tree.is_open_at(directory):
        return
    if not tree.may_hold(directory):
        if use := _use_of_s(model):
            message = f"nothing is unpacked into S, which is {shown(directory)}, and {use} needs it"
            yield Hit(place, message, _where_sources_are(model, tree))
        return
    for each in filter(None, model.classes.values()):
        is_prepared = values.has("do_configure") or any(source.is_patch for _, source in model.sources)
        if each.needs and not (is_prepared or values.has(each.needs_in) or tree.may_hold(f"{directory}/{each.needs}")):
            yield Hit(place, f"S is {shown(directory)}, where there is no {each.needs}", _hint_for(each.needs, model))


def _hint_for(name: str, model: RecipeModel) -> str:
    files = [each for each in model.run.tree.below(WORKDIR) if each.is_known and each.kind == "file"]
    if same := next((each for each in files if each.name == name), None):
        return f"it is at {shown(same.path)}: name that path, or set S"
    if model.recipe.find_source(name):
        return f"add file://{name} to SRC_URI"
    return f"did you mean {near[0]}?" if (near := closest(name, [each.name for each in files])) else ""


@rule("source-location", RecipeModel, fix="add the file to SRC_URI, or correct S or the path")
def source_location(model: RecipeModel, context: Context) -> Iterator[Hit]:
    """A task looks for a source where none is unpacked.

    S is ${WORKDIR}/${BP} unless it is set. A local file arrives beside that directory, a repository in git/
    (from whinlatter in S), and an archive in its own top directory. Tasks run in S. They fail with "cannot
    stat", or find nothing to build.
    """
    if empty := list(_empty_s(model)):
        yield from empty
        return
    for failure in (each for each in model.run.failures if each.kind == "no-source"):
        directory, name = posixpath.split(failure.path)
        # unpacked-file tells of these.
        if directory != WORKDIR or context.release.series.unpack == "workdir" or not model.recipe.find_source(name):
            yield Hit(failure.command.location, f"there is no {shown(failure.path)}", _hint_for(name, model))


def _wrong_checksum(word: Part, model: RecipeModel, tree: Tree) -> Iterator[Hit]:
    source = Source.of(word.text)
    entry = tree.get(posixpath.normpath(posixpath.join(model.values.text("S"), source.path)))
    first, last = (source.parameters.get(key, "0") for key in ("beginline", "endline"))
    if not (entry and entry.source and entry.source.is_file() and (first + last).isdecimal()):
        return
    with entry.source.open("rb") as stream:
        lines = stream.readlines(_MAX_READ)[max(int(first or 0) - 1, 0) : int(last or 0) or None]
    actual = hashlib.md5(b"".join(lines), usedforsecurity=False).hexdigest()
    if source.parameters.get("md5") != actual and not tree.is_open_at(entry.path) and word.location:
        yield Hit(word.location, f"that is not the checksum of {source.path}", f"write md5={actual}")


@rule("license-checksum", RecipeModel, fix="correct LIC_FILES_CHKSUM, once you have read the change")
def license_checksum(model: RecipeModel, context: Context) -> Iterator[Hit]:
    """A local source does not have the checksum that LIC_FILES_CHKSUM gives it.

    do_populate_lic fails. If the licence is the head of a source file, beginline and endline keep edits of
    the code from changing the checksum.
    """
    entries = [word for word in model.values.words("LIC_FILES_CHKSUM") if word.is_known and word.location]
    local = [word for word in entries if word.text.startswith("file://") and word.certain]
    if not local or not model.is_whole or any(each.is_patch or not each.path for _, each in model.sources):
        return
    if not any(each.scheme == "file" for _, each in model.sources) or model.values.text("LICENSE") == "CLOSED":
        return
    tree = model.unpacked
    for word in local:
        yield from _wrong_checksum(word, model, tree)


def _revision_variables(model: RecipeModel, source: Source) -> list[str]:
    names = [f"SRCREV_{name}" for name in source.parameters.get("name", "default").split(",")]
    return [name for name in (*names, "SRCREV") if model.values.has(name) or model.values.is_written_by_python(name)]


def _has_checksum(model: RecipeModel, source: Source) -> bool:
    prefix = f"{source.parameters['name']}." if "name" in source.parameters else ""
    flags = (s.flag for _, s in model.recipe.statements if s.name == "SRC_URI")
    is_given = any(re.fullmatch(rf"(?:{re.escape(prefix)}|.*\$.*)\w+sum", flag) for flag in flags)
    return is_given or any(key.endswith("sum") for key in source.parameters)


@rule("unpinned-source", RecipeModel, fix="pin the source")
def unpinned_source(model: RecipeModel, context: Context) -> Iterator[Hit]:
    """A repository has no SRCREV, or a download no checksum.

    The first stops the parse of all recipes, and the second fails do_fetch.
    """
    values = model.values
    is_lax = values.has("BB_STRICT_CHECKSUM") or values.is_written_by_python("SRC_URI")
    is_named = any(s.name.base.startswith("SRCREV") for s in model.recipe.settings)
    for word, source in model.sources if model.is_whole and not is_lax else ():
        if not (word.certain and word.location):
            continue
        if source.is_git and not (
            is_named or _revision_variables(model, source) or {"rev", "tag"} & {*source.parameters}
        ):
            yield Hit(word.location, "the repository has no SRCREV", 'add SRCREV = "COMMIT"')
        elif source.is_download and not _has_checksum(model, source):
            flag = ".".join([*filter(None, [source.parameters.get("name")]), "sha256sum"])
            yield Hit(word.location, f"{source.file_name} has no checksum", f'add SRC_URI[{flag}] = "CHECKSUM"')


def _moving(model: RecipeModel) -> Part | None:
    names = {s.name.base for s in model.recipe.settings if s.name.base.startswith("SRCREV")}
    parts = (part for name in sorted(names) for part in model.values.parts(name))
    return next((part for part in parts if part.certain and part.text.strip() == "${AUTOREV}"), None)


@rule("moving-revision", RecipeModel, severity="warning", fix="set SRCREV to a commit")
def moving_revision(model: RecipeModel, context: Context) -> Iterator[Hit]:
    """The revision follows a branch, and the version does not.

    Two builds then make different packages of one version, and before nanbield a new commit is not even
    built. A kernel fails its version check as soon as the branch moves to another release.
    """
    moving = _moving(model) if not model.recipe.is_append else None
    if moving is None or moving.location is None:
        return
    version = "".join(part.text for part in model.values.parts("PV"))
    follows = "SRCPV" in version or "${@" in version or ("+" in version and context.release.within("nanbield", None))
    is_kernel = "kernel" in model.classes and model.values.has("LINUX_VERSION")
    if is_kernel and not model.values.has("KERNEL_VERSION_SANITY_SKIP"):
        yield Hit(
            moving.location, f"the branch may move on from Linux {model.values.text('LINUX_VERSION')}, which PV states"
        )
    elif not follows and UNKNOWN not in model.values.text("PV"):
        hint = 'set SRCREV to a commit, or end PV in "+git${SRCPV}"'
        yield Hit(moving.location, f"the source moves, and the version stays {model.values.text('PV')}", hint)


@rule("unmerged-fragment", RecipeModel, fix="inherit kernel-yocto, or run merge_config.sh in do_configure:append")
def unmerged_fragment(model: RecipeModel, context: Context) -> Iterator[Hit]:
    """A configuration fragment goes to a recipe that merges none.

    Only kernel-yocto and recipes with code of their own for it, such as U-Boot's and BusyBox's, read .cfg
    files. The plain kernel class takes just a defconfig. The build succeeds, without the options.
    """
    fragments = [(word, each) for word, each in model.sources if each.scheme == "file" and each.path.endswith(".cfg")]
    if not fragments or not model.is_whole or "kernel-yocto" in model.classes or "kernel" not in model.classes:
        return
    others = (s for _, s in model.recipe.statements if "file://" not in s.value or s.kind == "function")
    if not any(re.search(r"cfg|merge_config|SRC_URI|src_patches", statement.value) for statement in others):
        for word, source in fragments:
            yield Hit(word.location or model.place, f"{model.name} merges no fragments, so {source.path} has no effect")
