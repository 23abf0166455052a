"""The kickstart file, and the files that its partitions read from the deploy directory."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from layergen.bitbake.evaluator import UNKNOWN
from layergen.bitbake.values import may_be
from layergen.diagnostics import Finding, Location, Rule, suggest
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import lines_of, read_text
from layergen.linter.boot_chain import BootChain, Partition
from layergen.linter.check import did_you_mean, lint_check
from layergen.linter.context import Context
from layergen.linter.simulation.recipe import Simulation
from layergen.linter.simulation.tree import DEPLOYDIR, GLOB
from layergen.project.layer import recipe_name

_KERNEL = lazy_pattern(r"(?:[zu]|bz|fit)?Image(?:\.gz)?")
_KERNEL_TYPES = ("KERNEL_IMAGETYPE", "KERNEL_ALT_IMAGETYPE", "KERNEL_IMAGETYPES")
_U_BOOT = lazy_pattern(r"MLO|SPL|u-boot[-\w.]*|uEnv\.txt|boot\.scr")
# OE-Core's recipes deploy files with such names, and those recipes are not simulated.
_FROM_CORE = lazy_pattern(rf"{_U_BOOT.pattern}|[iI]mage|initr|\.(?:dtbo?|efi)$|^(?:fw_|modules-|grub|extlinux|bzI)")
_ADDS_DEPENDENCIES = lazy_pattern(r"\w*(?:DEPENDS|RECOMMENDS|INSTALL)|do_\w+")
# OE-Core: scripts/lib/wic/plugins/source.
_REQUIRED_PARAMETER = {"rawcopy": "file", "bootimg-efi": "loader"}

# OE-Core: image_types_wic.bbclass.
WKS_FILE = Rule(
    "wks-file",
    "The kickstart file is not found, or one of its partitions has no input.",
    "put it in the layer's wic/ directory, or correct the name",
    explanation="""
    The build fails in one of its last tasks, do_image_wic. Variables are expanded only in a file whose name
    ends in .wks.in.
    """,
)


@lint_check(WKS_FILE, BootChain)
def wks_file(chain: BootChain, context: Context) -> Iterator[Finding]:
    names = chain.kickstart_names
    if chain.builds_wic and not names:
        yield from _missing_default(chain)
    if not chain.builds_wic or not names or not (place := names[0].location):
        return
    is_missing = all(word.is_known and word.certain and not chain.find_kickstart(word.text) for word in names)
    if is_missing and not chain.values.has("WKS_SEARCH_PATH") and not chain.is_set_elsewhere("WKS_SEARCH_PATH"):
        present = {path.name for directory in chain.kickstart_directories for path in directory.glob("*.wks*")}
        name = names[0].text
        yield WKS_FILE.at(place, f"no layer has the kickstart file {name}", did_you_mean(name, present))
    if chain.kickstart:
        yield from _kickstart_findings(chain.kickstart, place, chain, context)


def _kickstart_findings(path: Path, place: Location, chain: BootChain, context: Context) -> Iterator[Finding]:
    is_own = context.layer is not None and context.layer.root in path.parents
    plugins = _source_plugins(chain)
    for partition in chain.partitions:
        for finding in _partition_findings(partition, chain, plugins):
            # Another layer's file is reported at the line that selects it.
            yield finding if is_own else replace(finding, location=place, message=f"in {path.name}, {finding.message}")
    if is_own and path.suffix == ".wks":
        yield from _unexpanded_variables(path)


def _missing_default(chain: BootChain) -> Iterator[Finding]:
    """Without WKS_FILE, wic looks for IMAGE.MACHINE.wks and IMAGE.wks."""
    place = chain.wic_location
    if place is None or place.path != chain.path or chain.values.has("WKS_SEARCH_PATH"):
        return
    if chain.is_set_elsewhere("WKS_SEARCH_PATH") or chain.may_get_kickstart_elsewhere:
        return
    machine = chain.values.text("MACHINE")
    images = {recipe_name(chain.path)} if chain.is_recipe else chain.names.recipes.keys()
    for directory in chain.kickstart_directories:
        for path in directory.glob("*.wks"):
            image = path.stem.removesuffix(f".{machine}")
            if image in images:
                return
    if chain.values.has("IMAGE_BASENAME"):
        return
    message = f"IMAGE_FSTYPES has wic, but nothing sets WKS_FILE for {machine}"
    hint = "set WKS_FILE to a kickstart file in the layer's wic/ directory"
    # An image may be meant only for the machines that have one.
    yield WKS_FILE.at(place, message, hint, severity="warning" if chain.is_recipe else "error")


def _source_plugins(chain: BootChain) -> set[str]:
    names = set()
    for root in chain.names.search_path:
        for directory in ("scripts/lib/wic", "../scripts/lib/wic", "lib/wic"):
            for path in root.glob(f"{directory}/plugins/source/*.py"):
                names.update(re.findall(r"""(?m)^\s+name\s*=\s*['"]([^'"]+)""", read_text(path)))
    return names


def _partition_findings(partition: Partition, chain: BootChain, plugins: set[str]) -> Iterator[Finding]:
    place, source, plugin = partition.location, partition.options.get("source", ""), partition.plugin
    # Without wic's own rootfs plugin, the list is not complete.
    is_checkable = source and UNKNOWN not in source and "rootfs" in plugins
    parameter = _REQUIRED_PARAMETER.get(plugin)
    if is_checkable and plugin not in {name.replace("_", "-") for name in plugins}:
        yield WKS_FILE.at(place, f"wic has no source plugin '{source}'", suggest(source, plugins))
    elif parameter and parameter not in partition.parameters and UNKNOWN not in partition.parameters:
        yield WKS_FILE.at(place, f"{source} needs a {parameter}", f'add --sourceparams="{parameter}=NAME"')
    elif plugin == "bootimg-partition" and not chain.values.words("IMAGE_BOOT_FILES"):
        is_set_by_label = any(statement.name.startswith("IMAGE_BOOT_FILES_") for _, statement in chain.statements)
        if not is_set_by_label and not chain.is_set_elsewhere("IMAGE_BOOT_FILES"):
            message = f"{source} needs IMAGE_BOOT_FILES, which is not set"
            yield WKS_FILE.at(place, message, "set it to the files of the kernel and the bootloader")


def _unexpanded_variables(path: Path) -> Iterator[Finding]:
    for number, line in enumerate(lines_of(path), 1):
        if line.lstrip().startswith("part") and (variable := re.search(r"\$\{\w+\}", line)):
            place = Location(path, number, column=variable.start() + 1)
            yield WKS_FILE.at(place, f"{variable[0]} is not expanded here", f"rename the file to {path.name}.in")


NOT_DEPLOYED = Rule(
    "not-deployed",
    "No dependency of the image deploys a file that the SD image needs.",
    "correct the name, or make the image depend on the recipe that deploys the file",
    explanation="""
    wic reads IMAGE_BOOT_FILES and the files for rawcopy from the deploy directory. A file left there by an
    earlier build hides the problem, until a clean build fails in do_image_wic.
    """,
)


@lint_check(NOT_DEPLOYED, BootChain)
def not_deployed(chain: BootChain, context: Context) -> Iterator[Finding]:
    if not chain.builds_wic:
        return
    files = [(name, place) for name, place in _boot_files(chain) if _is_plain_name(name)]
    deployers = _deploying_recipes(chain, context) if files else []
    for name, place in files:
        path = f"{DEPLOYDIR}/{name}"
        certain = [each for each in deployers if each.run.tree.get(path)]
        possible = [each for each in deployers if each.run.tree.may_contain(path)]
        if certain and not any(map(_has_deploy_task, certain)):
            message = f"{certain[0].name} deploys {name} in do_deploy, but that task never runs"
            yield NOT_DEPLOYED.at(place, message, "add 'addtask deploy after do_compile' to that recipe")
        elif not any(_is_dependency(_provided_names(each), chain) for each in possible):
            yield from _missing_file(name, place, chain, certain)


def _boot_files(chain: BootChain) -> Iterator[tuple[str, Location]]:
    partitions = list(chain.partitions)
    if any(partition.plugin == "bootimg-partition" for partition in partitions):
        for word in chain.values.words("IMAGE_BOOT_FILES"):
            if word.certain and word.location and word.location.path == chain.path:
                yield word.text.partition(";")[0], word.location
    for partition in partitions:
        if partition.plugin == "rawcopy":
            yield partition.parameters.get("file", UNKNOWN), partition.location


def _is_plain_name(name: str) -> bool:
    return not (GLOB.search(name) or UNKNOWN in name or name.startswith("/") or "$" in name)


def _deploying_recipes(chain: BootChain, context: Context) -> list[Simulation]:
    """Return the recipes outside OE-Core that have a do_deploy."""
    core = context.project.collections["core"].root if context.project else Path()
    found = []
    for versions in chain.names.recipes.values():
        for path in versions:
            if core not in path.parents and path.is_file() and re.search("deploy|require|DEPLOY", read_text(path)):
                simulation = context.simulator.at(path)
                if simulation.values.has("do_deploy"):
                    found.append(simulation)
    return found


def _has_deploy_task(simulation: Simulation) -> bool:
    is_added = any(each.name == "addtask" and "deploy" in each.value for _, each in simulation.recipe.statements)
    return is_added or not simulation.is_complete or "kernel" in simulation.classes


def _provided_names(simulation: Simulation) -> set[str]:
    return {simulation.name, *(word.text for word in simulation.values.words("PROVIDES"))}


def _is_dependency(names: set[str], chain: BootChain) -> bool:
    """Any mention counts, because do_image_wic waits for do_deploy of all direct and indirect dependencies."""
    values: list[str] = []
    for _, statement in chain.statements:
        if _ADDS_DEPENDENCIES.match(statement.name) or statement.name.startswith("PREFERRED_PROVIDER_virtual/kernel"):
            values.append(statement.value)
    for assignments in chain.other_files.values():
        for variable, assigned in assignments.items():
            if _ADDS_DEPENDENCIES.match(variable):
                values += assigned
    for word in " ".join(values).split():
        expanded = chain.values.expand(word) if word.startswith("${") else ""
        if any(name in word or name in expanded for name in names):
            return True
    return False


def _missing_file(name: str, place: Location, chain: BootChain, deployers: list[Simulation]) -> Iterator[Finding]:
    """`deployers` are the recipes that deploy the file. The image depends on none of them."""
    values = chain.values
    if _KERNEL.fullmatch(name):
        types = [word.text for variable in _KERNEL_TYPES for word in values.words(variable)]
        if types and not any(may_be(each, name) for each in types) and not deployers:
            message = f"the kernel is built as {' and '.join(dict.fromkeys(types))}, not as {name}"
            yield NOT_DEPLOYED.at(place, message, "add it to KERNEL_IMAGETYPES")
    elif deployers:
        recipe = deployers[0].name
        message = f"{recipe} deploys {name}, but the image does not depend on it"
        yield NOT_DEPLOYED.at(place, message, f'add WKS_FILE_DEPENDS:append = " {recipe}"')
    elif name.endswith((".dtb", ".dtbo")) and not values.has("PREFERRED_PROVIDER_virtual/dtb"):
        trees = [word.text for word in values.words("KERNEL_DEVICETREE")]
        is_listed = any(UNKNOWN in tree or posixpath.basename(tree) == posixpath.basename(name) for tree in trees)
        if not is_listed and not _U_BOOT.fullmatch(name):
            yield NOT_DEPLOYED.at(place, f"KERNEL_DEVICETREE does not list {name}", "add it to KERNEL_DEVICETREE")
    elif _U_BOOT.fullmatch(name) and not _is_dependency({"u-boot", "virtual/bootloader"}, chain):
        message = f"{name} comes from U-Boot, but the image does not depend on U-Boot"
        yield NOT_DEPLOYED.at(place, message, 'add EXTRA_IMAGEDEPENDS += "virtual/bootloader"')
    elif not _FROM_CORE.search(name):
        hint = "deploy it from a recipe, and add that recipe to WKS_FILE_DEPENDS"
        yield NOT_DEPLOYED.at(place, f"no dependency of the image deploys {name}", hint)
