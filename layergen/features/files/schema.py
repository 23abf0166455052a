"""The schema of `files`."""

from typing import Annotated

from pydantic import model_validator

from layergen.formats.section import Section, about, invalid
from layergen.manifest.values import AccountName, FileOrDirectory, Mode, OneLine, Packages, TargetPath, shorthand


class TargetFile(Section):
    source: FileOrDirectory | None = about("The file or directory to install. `PATH: SOURCE` is short for this key.")
    mode: Mode | None = about(
        "The octal mode of each file. Default: 0755 for programs and scripts, otherwise 0644."
        " A source that not everyone can read keeps its own mode."
    )
    link: OneLine | None = about("Creates a symbolic link that points to this path.")
    owner: AccountName | None = about("The user who owns the files. Default: root.")
    group: AccountName | None = about("The group that owns the files. Default: the owner's primary group.")
    rdepends: Packages = about("Packages that the files need at run time (RDEPENDS).", ())
    replace: bool | None = about(
        "Whether the files may replace those of another package."
        " Default: true, except for shared libraries and in /home, /opt, /srv and /usr/local."
    )

    @model_validator(mode="after")
    def _is_one_kind(self) -> "TargetFile":
        if bool(self.source) == bool(self.link) or (self.link and self.mode):
            raise invalid("an entry must be a path, {source, mode} or {link}")
        return self


TargetFiles = dict[TargetPath, Annotated[TargetFile, shorthand("source", TargetFile)]]
