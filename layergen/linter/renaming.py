"""Renaming a variable or a function to the other override syntax, and when that is not certain."""

from __future__ import annotations

import re

from layergen.bitbake.core_variables import CORE_NAMES, PER_IMAGE_TYPE, PER_MACHINE, PER_PACKAGE
from layergen.bitbake.overrides import OLD_OPERATOR, renamed, split_name, to_colons
from layergen.bitbake.syntax import Statement
from layergen.catalog import Catalog
from layergen.diagnostics import Repair
from layergen.linter.subjects import MetadataFile
from layergen.project.layer import recipe_name

# These say by their form that they are overrides.
_MARKED_OVERRIDE = re.compile(r"(?:pn|class|libc|task|tune|toolchain|virtclass)-.+|forcevariable")
_CORE_OVERRIDES = re.compile(
    r"k2[46](?:-.+)?|kria|petalinux|poky(?:-.+)?|aarch64|arc|arm(?:eb|v\d[a-z]*)?|x86(?:[-_]64|-x32)?|microblaze|nios2|sh4"
    r"|mips(?:arch|el|64|isa|16e)?[a-z\d]{0,7}|powerpc(?:64)?|riscv(?:32|64)|(?:qemu|generic)(?:all|arm|x86|mips|ppc|riscv)[-\d]*"
    r"|linux-(?:gnu|musl)[a-z\d]*|(?:sdk)?mingw32|darwin|linuxstdbase|beaglebone-yocto|edgerouter"
)
_PART = re.compile(r"(?:\$\{[^}]*\}|x86_64|[^_])+")
_NAMES_A_TARGET = re.compile(r"PREFERRED_(?:R?PROVIDER|VERSION)|REQUIRED_VERSION|VIRTUAL-RUNTIME")
_HAS_OWN_SUFFIX = re.compile(r"BBFILE_|LAYER|FEATURE_PACKAGES|QEMU_EXTRAOPTIONS")


def is_override(word: str, catalog: Catalog) -> bool:
    if not word.islower():
        return is_marked_override(word)
    return bool(_CORE_OVERRIDES.fullmatch(word)) or is_marked_override(word) or word in catalog.machine_overrides


def is_marked_override(word: str) -> bool:
    return _MARKED_OVERRIDE.fullmatch(word) is not None


def converted(name: str, catalog: Catalog) -> str:
    """A name in the old syntax, with colons wherever an override or an operation is known to stand."""
    operation = OLD_OPERATOR.search(name)
    head, tail = (name[: operation.start()], name[operation.start() :]) if operation else (name, "")
    return _with_overrides(head, catalog) + to_colons(f"A{tail}")[1:]


def _with_overrides(name: str, catalog: Catalog) -> str:
    if ":" in name or _HAS_OWN_SUFFIX.match(name):
        return name
    by_case = to_colons(name)
    base, _, rest = by_case.partition(":")
    if base in PER_IMAGE_TYPE and rest:
        return f"{base}:{_with_overrides(name[len(base) + 1 :], catalog)}"
    if base in PER_PACKAGE | PER_MACHINE or (base in CORE_NAMES and is_override(rest.partition(":")[0], catalog)):
        return by_case
    parts, overrides = list(_PART.finditer(name)), list[str]()
    while (
        len(parts) > 1 and is_override(parts[-1][0], catalog) and not _NAMES_A_TARGET.fullmatch(name[: parts[-2].end()])
    ):
        overrides.insert(0, parts.pop()[0])
    return ":".join([name[: parts[-1].end()], *overrides]) if overrides else name


def is_package(word: str, source: MetadataFile) -> bool:
    return re.search(r"\$\{[A-Z]", word) is not None or recipe_name(source.path) in word or word in source.packages


def reference(name: str) -> str:
    return f"${{{name}}}"


def convert_references(old: str, new: str) -> Repair:
    def repair(lines: list[str]) -> None:
        lines[:] = [line.replace(reference(old), reference(new)) for line in lines]

    return repair


def rename(source: MetadataFile, statement: Statement, name: str) -> Repair:
    is_read = ":" in statement.name or statement.name in source.uses.references

    def repair(lines: list[str]) -> None:
        lines[statement.line - 1] = renamed(lines[statement.line - 1], statement, name)
        if is_read:
            convert_references(statement.name, name)(lines)

    return repair


def rival(source: MetadataFile, statement: Statement, name: str) -> Statement | None:
    """A statement that has the new name already, and that the renamed one would displace or repeat."""
    adds_up = split_name(name, colons=":" in name).operation
    others = (other for other in source.by_name.get(name, ()) if other.flag == statement.flag)
    return next((other for other in others if not adds_up or other.value.split() == statement.value.split()), None)


def has_one_reading(source: MetadataFile, statement: Statement, name: str) -> bool:
    """Whether the underscores of an old name can only have meant the colons of this one."""
    meant = split_name(name, colons=True)
    overrides = meant.overrides
    is_per_package = meant.base in PER_PACKAGE and overrides and is_package(overrides[0], source)
    if is_per_package or meant.base in PER_MACHINE | PER_IMAGE_TYPE:
        overrides = overrides[1:]
    if not all(is_override(word, source.catalog) or re.fullmatch(r"\$\{\w+\}", word) for word in overrides):
        return False
    uses = source.uses
    if meant.operation:
        # An operation is no variable, so a name that the file uses was not meant as one.
        is_used = statement.name in uses.spelt or statement.name in uses.references
        return not is_used and (meant.base in CORE_NAMES or meant.base in source.by_name)
    # A plain reference is converted along with the name. One that Python spells or puts together is not.
    return statement.name not in uses.spelt and meant.base not in uses.prefixes
