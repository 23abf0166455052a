"""The schema of `directories`."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from layergen.formats.rootfs import is_standard_directory
from layergen.formats.section import Section, about, invalid
from layergen.manifest.values import AccountName, Mode, PlainPath

_KERNEL_FILE_SYSTEM = r"/(?:proc|sys|dev(?!/shm/))(?:/|$)"
_SHARED_DIRECTORY = r"/(?:|etc|run(?:/lock)?|tmp|var/(?:cache|spool|volatile|(?:volatile/)?(?:run|tmp|log|lock)))"


def _own_directory(path: str) -> str:
    if re.match(_KERNEL_FILE_SYSTEM, path):
        raise invalid(f"the kernel provides {path}, so no directory can be created there")
    if is_standard_directory(path) or re.fullmatch(_SHARED_DIRECTORY, path):
        raise invalid(f"the whole system shares {path}, so it must keep its owner and mode", "use a directory in it")
    return path


def _enterable(mode: str) -> str:
    bits = int(mode, 8)
    with_execute = bits | (bits & 0o444) >> 2
    if with_execute != bits:
        message = f"mode {mode} lets users list the directory, but not open its files"
        raise invalid(message, f"write {with_execute:04o}")
    return mode


def _or_defaults(given: Any) -> Any:
    return {} if given is None else given


class OwnedDirectory(Section):
    owner: AccountName = about("The user that owns the directory.", "root")
    group: AccountName | None = about("The directory's group. Default: the owner's primary group.")
    mode: Annotated[Mode, AfterValidator(_enterable)] = about("The directory's mode, in octal.", "0755")


Directories = dict[
    Annotated[PlainPath, AfterValidator(_own_directory)],
    Annotated[OwnedDirectory, BeforeValidator(_or_defaults, json_schema_input_type=OwnedDirectory | None)],
]
