"""Converts the menu's settings for the kernel, U-Boot and the boot firmware to BitBake variables."""

from __future__ import annotations

import json
import re

from layergen.catalog.petalinux_menus import Component, menus, short_symbol
from layergen.convert.importer.draft import Draft, is_valid
from layergen.features.conf.schema import Conf
from layergen.formats.kconfig import Entry
from layergen.project.petalinux import PetaLinuxProject

_FIRMWARE_RECIPES = {"FSBL": "fsbl-firmware", "PMUFW": "pmu-firmware"}


def read(project: PetaLinuxProject, draft: Draft) -> None:
    source = draft.source
    for component in menus().sources:
        if component.when.holds(source.release, source.flow, source.board.lineage):
            _import_source(component, project, draft)
    for symbol, entry in list(draft.pending_settings.items()):
        for pattern, variable in menus().variables.items():
            if re.fullmatch(pattern, short_symbol(symbol)):
                draft.section("conf", "set")[variable] = "1" if entry.value == "y" else entry.text
                draft.claim("conf.set", symbol)
        if re.fullmatch("(ATF|TF-A)_MEMORY_SETTINGS", short_symbol(symbol)):
            draft.claim("conf.set", symbol)
        flags = re.fullmatch("(FSBL|PMUFW)_(BSPCOMPILER|COMPILER_EXTRA)_FLAGS", short_symbol(symbol))
        if flags and add_firmware_flags(_FIRMWARE_RECIPES[flags[1]], entry.text, draft):
            draft.claim("conf.append", symbol)


def add_firmware_flags(recipe: str, text: str, draft: Draft) -> bool:
    """Add compiler flags to the FSBL or the PMU firmware. Return whether they are plain enough for that."""
    if not re.fullmatch(r"[-\w=.,+ \t]*", text):
        return False
    # Projects also name a macro without -D.
    flags = [word if word.startswith("-") else f"-D{word}" for word in text.split()]
    # esw.bbclass in meta-xilinx-standalone-sdt reads the first. A machine that is built with XSCT reads the second.
    variables = ["XLNX_CMAKE_BSP_VARS"] + ["YAML_COMPILER_FLAGS"] * (draft.source.flow.name != "edf")
    for variable in variables:
        draft.append_words(f"{variable}:pn-{recipe}", flags)
    return True


def _import_source(component: Component, project: PetaLinuxProject, draft: Draft) -> None:
    entries = {}
    for symbol, entry in draft.pending_settings.items():
        if found := re.fullmatch(rf"SUBSYSTEM_COMPONENT_(?:{component.symbol})_((?:NAME|LIC)_\w+)", symbol):
            entries[found[1]] = entry
    texts = {name: entry.text.strip() for name, entry in entries.items()}
    if "NAME_REMOTE" in entries:
        values, problem = _remote(component, texts)
    elif "NAME_EXT__LOCAL__SRC" in entries:
        values, problem = _local(texts.get("NAME_EXT_LOCAL_SRC_PATH", ""), project)
    else:
        return
    if checksum := texts.get("LIC_FILES_CHKSUM_REMOTE") or texts.get("LIC_FILES_CHKSUM_LOCAL__SRC"):
        values["LIC_FILES_CHKSUM"] = checksum
    settings = list(entries.values())
    if component.defconfig and (defconfig := draft.pending_settings.get(f"SUBSYSTEM_{component.defconfig[0]}")):
        values[component.defconfig[1]] = defconfig.text
        settings.append(defconfig)
    values = {f"{name}:pn-{component.recipe}": value for name, value in (values | component.also).items()}
    if not problem and not is_valid(Conf, set=values):
        problem = "its settings are not valid BitBake values"
    _write_source(component, values, problem, settings, draft)


def _write_source(
    component: Component, values: dict[str, str], problem: str, settings: list[Entry], draft: Draft
) -> None:
    variable = f"EXTERNALSRC:pn-{component.recipe}"
    is_local = variable in values
    source = draft.source
    if problem:
        keys = ", ".join(f"{name}: {json.dumps(value)}" for name, value in values.items())
        inherit = ", append: {INHERIT: externalsrc}" if is_local else ""
        message = f"the project builds its own {component.title} source, but {problem}, so AMD's is built"
        draft.decide(settings, message, f"to build yours, correct and write conf: {{set: {{{keys}}}{inherit}}}")
        return
    draft.section("conf", "set").update(values)
    if is_local:
        draft.append_words("INHERIT", ["externalsrc"])
        message = f"the {component.title} source is not copied, and is built from the absolute path {values[variable]}"
        hint = f"keep that directory; on another machine, change {variable} under 'conf'"
        draft.warn(settings[0].location, message, hint)
    draft.claim("conf.set", *(entry.symbol for entry in settings))
    if source.release is not source.original_release:
        message = (
            f"the project's own {component.title} source is kept, but it was made for {source.original_release.name},"
            f" and may not build with the recipe and the compiler of {source.release.name}"
        )
        hint = f"rebase it, or move your changes to patches and remove the pn-{component.recipe} lines under 'conf'"
        draft.warn(settings[0].location, message, hint)


def _remote(component: Component, texts: dict[str, str]) -> tuple[dict[str, str], str]:
    """Return the variables for a git repository, and what is wrong with them, if anything."""
    url, *parameters = texts.get("NAME_REMOTE_DOWNLOAD_PATH", "").split(";")
    options = {name: value for name, _, value in (each.partition("=") for each in parameters if each)}
    if plain := re.fullmatch(r"(https?|ssh)://(.+)", url):
        url, options["protocol"] = f"git://{plain[2]}", plain[1]
    # The recipe adds the branch itself. That of TF-A does so even if it is empty.
    in_url = options.pop("branch", "")
    branch = texts.get("NAME_REMOTE_BRANCH") or in_url
    if not branch:
        options["nobranch"] = "1"
    if component.url_name:
        options["name"] = component.url_name
    names, revision = component.variables, texts.get("NAME_REMOTE_REFERENCE", "")
    values = {
        names.url: ";".join([url, *(f"{name}={value}" for name, value in options.items())]),
        names.revision: revision or "COMMIT",
        names.branch: branch,
    }
    if not url.startswith(("git://", "gitsm://")):
        return values, "its URL is not that of a git repository"
    return values, "" if revision else "it names no commit"


def _local(path: str, project: PetaLinuxProject) -> tuple[dict[str, str], str]:
    directory = project.path_in_build(path)
    exists = bool(path) and directory.is_dir()
    return {"EXTERNALSRC": str(directory)}, "" if exists else f"the directory '{path}' does not exist"
