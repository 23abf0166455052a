"""Convert the name of a variable or function to the other override syntax, and decide whether that is safe."""

from __future__ import annotations

import re
from functools import lru_cache

from layergen.bitbake.core_variables import CORE_NAMES, PER_IMAGE_TYPE, PER_MACHINE, PER_PACKAGE
from layergen.bitbake.overrides import OLD_OPERATOR, split_name, to_colons
from layergen.bitbake.syntax import Statement
from layergen.catalog import Catalog
from layergen.diagnostics import Edit
from layergen.formats.patterns import lazy_pattern
from layergen.formats.text import without_bom
from layergen.linter.edits import replace_in_line
from layergen.linter.subjects import MetadataFile
from layergen.project.layer import recipe_name

# OE-Core sets these in conf/bitbake.conf and its classes. Their prefix identifies them as overrides.
_PREFIXED_OVERRIDE = lazy_pattern(r"(?:pn|class|libc|task|tune|toolchain|virtclass)-.+|forcevariable")
# The architectures, machines and distros of OE-Core, poky and AMD's layers.
_CORE_OVERRIDES = lazy_pattern(
    r"k2[46](?:-.+)?|kria|petalinux|poky(?:-.+)?|aarch64|arc|arm(?:eb|v\d[a-z]*)?|x86(?:[-_]64|-x32)?|microblaze|nios2|sh4"
    r"|mips(?:arch|el|64|isa|16e)?[a-z\d]{0,7}|powerpc(?:64)?|riscv(?:32|64)|(?:qemu|generic)(?:all|arm|x86|mips|ppc|riscv)[-\d]*"
    r"|linux-(?:gnu|musl)[a-z\d]*|(?:sdk)?mingw32|darwin|linuxstdbase|beaglebone-yocto|edgerouter"
)
_PART = lazy_pattern(r"(?:\$\{[^}]*\}|x86_64|[^_])+")
# In these variables, the text after the underscore is a recipe, a layer or a feature, not an override.
_NAMES_A_TARGET = lazy_pattern(r"PREFERRED_(?:R?PROVIDER|VERSION)|REQUIRED_VERSION|VIRTUAL-RUNTIME")
_HAS_OWN_SUFFIX = lazy_pattern(r"BBFILE_|LAYER|FEATURE_PACKAGES|QEMU_EXTRAOPTIONS")


def is_override(word: str, catalog: Catalog) -> bool:
    if not word.islower():
        return is_prefixed_override(word)
    return bool(_CORE_OVERRIDES.fullmatch(word)) or is_prefixed_override(word) or word in catalog.machine_overrides


def is_prefixed_override(word: str) -> bool:
    return _PREFIXED_OVERRIDE.fullmatch(word) is not None


@lru_cache(maxsize=4096)  # Most recipes use the same names.
def converted(name: str, catalog: Catalog) -> str:
    """Convert a name in the old syntax, with a colon before each known override and operation."""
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
    while len(parts) > 1 and is_override(parts[-1][0], catalog):
        if _NAMES_A_TARGET.fullmatch(name[: parts[-2].end()]):
            break
        overrides.insert(0, parts.pop()[0])
    return ":".join([name[: parts[-1].end()], *overrides]) if overrides else name


def is_package(word: str, source: MetadataFile) -> bool:
    return re.search(r"\$\{[A-Z]", word) is not None or recipe_name(source.path) in word or word in source.packages


def reference(name: str) -> str:
    return f"${{{name}}}"


def rename_references(number: int, line: str, old: str, new: str) -> tuple[Edit, ...]:
    """Rename the references to a variable in one line."""
    return replace_in_line(number, line, reference(old), reference(new))


def rename(source: MetadataFile, statement: Statement, name: str) -> tuple[Edit, ...]:
    """Rename what a statement defines, and the file's references to it."""
    old = statement.name
    edits = list(replace_in_line(statement.line, statement.lines[0], old, name)[:1])
    if edits and (":" in old or old in source.uses.references):
        written = reference(old)
        for number, line in enumerate(source.lines, 1):
            if written in line:
                edits += rename_references(number, without_bom(line), old, name)
    return tuple(edits)


def conflicting_statement(source: MetadataFile, statement: Statement, name: str) -> Statement | None:
    """Return a statement that already has the new name, and that the renamed one would override or repeat."""
    accumulates = split_name(name, colons=":" in name).operation
    for other in source.by_name.get(name, ()):
        if other.flag == statement.flag and (not accumulates or other.value.split() == statement.value.split()):
            return other
    return None


def is_unambiguous(source: MetadataFile, statement: Statement, name: str) -> bool:
    """Whether `name` is the only possible meaning of the statement's name in the old syntax."""
    intended = split_name(name, colons=True)
    overrides = intended.overrides
    is_per_package = intended.base in PER_PACKAGE and overrides and is_package(overrides[0], source)
    if is_per_package or intended.base in PER_MACHINE | PER_IMAGE_TYPE:
        overrides = overrides[1:]
    is_known = intended.base in CORE_NAMES or intended.base in source.by_name
    # One word after the operator of a known name can only be an override, such as the user's machine.
    is_machine_like = re.search(r":[^:]*[-\d][^:]*$", name) or source.path.suffix == ".bbappend"
    may_be_known = is_known or (is_machine_like and _may_be_set_elsewhere(intended.base, statement, source))
    if may_be_known and intended.operation and name.endswith(f":{intended.operation}:{''.join(overrides[-1:])}"):
        overrides = overrides[:-1]
    if not all(is_override(word, source.catalog) or re.fullmatch(r"\$\{\w+\}", word) for word in overrides):
        return False
    uses = source.uses
    if intended.operation:
        # An operation cannot be read or called, so a name that the file uses was not intended as one.
        is_used = statement.name in uses.words or statement.name in uses.references
        return not is_used and (is_known or _may_be_set_elsewhere(intended.base, statement, source))
    # A ${reference} is converted with the name. A name that Python code spells out or builds is not.
    return statement.name not in uses.words and intended.base not in uses.prefixes


def _may_be_set_elsewhere(base: str, statement: Statement, source: MetadataFile) -> bool:
    """Whether an operation can be on a variable or a task that a class, an include or a bbappend's recipe has."""
    if statement.kind == "assignment":
        return base.isupper() or source.path.suffix == ".bbappend"
    reads_others = any(each.is_include or each.name.startswith("inherit") for each in source.parsed.statements)
    return base in source.uses.words or (base.startswith("do_") and (reads_others or source.path.suffix != ".bb"))
