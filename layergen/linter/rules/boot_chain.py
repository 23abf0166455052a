"""The kickstart file, and the files that its partitions take from the deploy directory."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from layergen.bitbake.syntax import lines_of, read_text
from layergen.bitbake.values import UNKNOWN, may_be
from layergen.diagnostics import Location, closest, suggest
from layergen.linter.model.boot import BootChain, Partition
from layergen.linter.model.recipe import RecipeModel
from layergen.linter.model.tree import DEPLOYDIR, GLOB
from layergen.linter.rule import Context, Hit, rule

_KERNEL = re.compile(r"(?:[zu]|bz|fit)?Image(?:\.gz)?")
_KERNEL_TYPES = ("KERNEL_IMAGETYPE", "KERNEL_ALT_IMAGETYPE", "KERNEL_IMAGETYPES")
_U_BOOT = re.compile(r"MLO|SPL|u-boot[-\w.]*|uEnv\.txt|boot\.scr")
_BRINGS_RECIPES = re.compile(r"\w*(?:DEPENDS|RECOMMENDS|INSTALL)|do_\w+")
_NEEDED_PARAMETER = {"rawcopy": "file", "bootimg-efi": "loader"}


def _plugins(chain: BootChain) -> set[str]:
    directories = ("scripts/lib/wic", "../scripts/lib/wic", "lib/wic")
    paths = (
        path
        for root in chain.names.search_path
        for name in directories
        for path in root.glob(f"{name}/plugins/source/*.py")
    )
    return {name for path in paths for name in re.findall(r"""(?m)^\s+name\s*=\s*['"]([^'"]+)""", read_text(path))}


def _partition_faults(partition: Partition, chain: BootChain, plugins: set[str]) -> Iterator[tuple[str, str]]:
    source = partition.options.get("source", "")
    plugin, values = source.replace("_", "-"), chain.values
    if (
        source
        and UNKNOWN not in source
        and "rootfs" in plugins
        and plugin not in {each.replace("_", "-") for each in plugins}
    ):
        yield f"wic has no source plugin '{source}'", suggest(source, plugins)
    elif plugin in _NEEDED_PARAMETER and not {_NEEDED_PARAMETER[plugin], UNKNOWN} & {*partition.parameters}:
        yield f"{source} needs a {_NEEDED_PARAMETER[plugin]}", f'add --sourceparams="{_NEEDED_PARAMETER[plugin]}=NAME"'
    elif plugin == "bootimg-partition" and not values.words("IMAGE_BOOT_FILES"):
        by_label = any(statement.name.startswith("IMAGE_BOOT_FILES_") for _, statement in chain.statements)
        if not by_label and not chain.is_set_elsewhere("IMAGE_BOOT_FILES"):
            yield (
                f"{source} takes IMAGE_BOOT_FILES, which is not set",
                "list the kernel and the boot loader's files there",
            )


def _kickstart_faults(path: Path, place: Location, chain: BootChain, context: Context) -> Iterator[Hit]:
    is_own = context.layer is not None and context.layer.root in path.parents
    plugins = _plugins(chain)
    for partition in chain.partitions:
        for message, hint in _partition_faults(partition, chain, plugins):
            yield Hit(partition.location, message, hint) if is_own else Hit(place, f"in {path.name}, {message}", hint)
    for number, line in enumerate(lines_of(path) if is_own and path.suffix == ".wks" else (), 1):
        if line.lstrip().startswith("part") and (variable := re.search(r"\$\{\w+\}", line)):
            yield Hit(Location(path, number), f"{variable[0]} is not expanded here", f"name the file {path.name}.in")


@rule("wks-file", BootChain, fix="put it into the layer's wic/ directory, or correct the name")
def wks_file(chain: BootChain, context: Context) -> Iterator[Hit]:
    """The kickstart file is not found, or one of its partitions lacks its input.

    do_image_wic is the last task of a build. Only a file that ends in .wks.in has its variables expanded.
    """
    names = chain.kickstart_names
    if not chain.makes_card or not names or not (place := names[0].location):
        return
    if all(word.is_known and not chain.find_kickstart(word.text) for word in names) and not chain.values.has(
        "WKS_SEARCH_PATH"
    ):
        present = {path.name for directory in chain.kickstart_directories for path in directory.glob("*.wks*")}
        is_sure = all(word.certain for word in names) and not chain.is_set_elsewhere("WKS_SEARCH_PATH")
        if is_sure:
            yield Hit(
                place,
                f"no layer has the kickstart file {names[0].text}",
                f"did you mean {near[0]}?" if (near := closest(names[0].text, present)) else "",
            )
    if (path := chain.kickstart) is None:
        return
    yield from _kickstart_faults(path, place, chain, context)


def _boot_files(chain: BootChain) -> Iterator[tuple[str, Location]]:
    partitions = list(chain.partitions)
    if any(each.options.get("source", "").replace("_", "-") == "bootimg-partition" for each in partitions):
        for word in chain.values.words("IMAGE_BOOT_FILES"):
            if word.certain and word.location and word.location.path == chain.path:
                yield word.text.partition(";")[0], word.location
    for partition in (each for each in partitions if each.options.get("source") == "rawcopy"):
        yield partition.parameters.get("file", UNKNOWN), partition.location


def _is_depended_on(names: set[str], chain: BootChain) -> bool:
    """Any mention will do: wic's task waits for the do_deploy of all that the image depends on, however remotely."""
    said = [
        s.value
        for _, s in chain.statements
        if _BRINGS_RECIPES.match(s.name) or s.name.startswith("PREFERRED_PROVIDER_virtual/kernel")
    ]
    for assigned in chain.others.values():
        said += (value for name, values in assigned.items() if _BRINGS_RECIPES.match(name) for value in values)
    return any(
        name in word or ("${" in word[:2] and name in chain.values.expand(word))
        for word in " ".join(said).split()
        for name in names
    )


def _deployers(chain: BootChain, context: Context) -> list[RecipeModel]:
    core = context.project.collections["core"].root if context.project else Path()
    paths = (path for paths in chain.names.recipes.values() for path in paths if core not in path.parents)
    models = (
        context.models.at(path)
        for path in paths
        if path.is_file() and re.search("deploy|require|DEPLOY", read_text(path))
    )
    return [model for model in models if model.values.has("do_deploy")]


def _has_deploy_task(model: RecipeModel) -> bool:
    is_added = any(s.name == "addtask" and "deploy" in s.value for _, s in model.recipe.statements)
    return is_added or not model.is_whole or "kernel" in model.classes


def _why_not_deployed(name: str, chain: BootChain, sure: list[RecipeModel]) -> tuple[str, str] | None:
    """`sure` are the recipes that deploy it, and that the image does not depend on."""
    values = chain.values
    if _KERNEL.fullmatch(name):
        types = [word.text for variable in _KERNEL_TYPES for word in values.words(variable)]
        if types and not any(may_be(each, name) for each in types) and not sure:
            return (
                f"the kernel is built as {' and '.join(dict.fromkeys(types))}, not as {name}",
                "add it to KERNEL_IMAGETYPES",
            )
    elif sure:
        return (
            f"{sure[0].name} deploys {name}, but the image does not depend on it",
            f'add WKS_FILE_DEPENDS:append = " {sure[0].name}"',
        )
    elif name.endswith((".dtb", ".dtbo")) and not values.has("PREFERRED_PROVIDER_virtual/dtb"):
        trees = [word.text for word in values.words("KERNEL_DEVICETREE")]
        if not any(
            UNKNOWN in each or posixpath.basename(each) == posixpath.basename(name) for each in trees
        ) and not _U_BOOT.fullmatch(name):
            return f"KERNEL_DEVICETREE does not name {name}", "add it there"
    elif _U_BOOT.fullmatch(name) and not _is_depended_on({"u-boot", "virtual/bootloader"}, chain):
        return (
            f"{name} is U-Boot's, which the image does not depend on",
            'add EXTRA_IMAGEDEPENDS += "virtual/bootloader"',
        )
    elif not re.search(rf"{_U_BOOT.pattern}|[iI]mage|initr|\.(?:dtbo?|efi)$|^(?:fw_|modules-|grub|extlinux|bzI)", name):
        return (
            f"nothing that the image depends on deploys {name}",
            "deploy it from a recipe, and name that in WKS_FILE_DEPENDS",
        )
    return None


def _not_deployed(name: str, chain: BootChain, deployers: list[RecipeModel]) -> tuple[str, str] | None:
    path = f"{DEPLOYDIR}/{name}"
    sure = [model for model in deployers if model.run.tree.get(path)]
    maybe = [model for model in deployers if model.run.tree.may_hold(path)]
    if sure and not any(map(_has_deploy_task, sure)):
        return (
            f"{sure[0].name} has a do_deploy for {name}, which never runs",
            "add 'addtask deploy after do_compile' there",
        )
    if any(
        _is_depended_on({model.name, *(each.text for each in model.values.words("PROVIDES"))}, chain) for model in maybe
    ):
        return None
    return _why_not_deployed(name, chain, sure)


@rule("not-deployed", BootChain, fix="correct the name, or have it deployed")
def not_deployed(chain: BootChain, context: Context) -> Iterator[Hit]:
    """A file for the card is deployed by nothing that the image depends on.

    wic takes IMAGE_BOOT_FILES and rawcopy's files from the deploy directory. One that an earlier build left
    there hides the fault, until a clean build fails in its last task.
    """
    files = (
        [each for each in _boot_files(chain) if not re.search(rf"{GLOB.pattern}|{UNKNOWN}|^/|\$", each[0])]
        if chain.makes_card
        else []
    )
    deployers = _deployers(chain, context) if files else []
    for name, place in files:
        if fault := _not_deployed(name, chain, deployers):
            yield Hit(place, *fault)
