"""The schema of `layers`: the extra layers that the build needs."""

from typing import Annotated

from pydantic import model_validator

from layergen.formats.section import Many, Section, about, invalid
from layergen.manifest.source import Reference, Repository
from layergen.manifest.values import Directory, matching

_Inside = Annotated[str, matching(r"\.|\w[-\w.+]*(?:/\w[-\w.+]*)*", "a directory in the repository")]


class ExtraLayer(Section):
    path: Directory | None = about("A local directory. `NAME: PATH` is short for this key.")
    git: Repository | None = about("The URL or the absolute path of a git repository.")
    branch: Reference | None = about("The git branch that contains the commit.")
    tag: Reference | None = about("A git tag, which `layergen pin` resolves to a commit.")
    rev: Reference | None = about("The git commit to check out. `layergen pin` fills it in.")
    layers: Many[_Inside] = about("The subdirectories to add to BBLAYERS. Default: the top directory.", (".",))

    @model_validator(mode="after")
    def _is_one_kind(self) -> "ExtraLayer":
        if bool(self.path) == bool(self.git) or (self.path and (self.branch or self.tag or self.rev)):
            raise invalid("a layer must be a directory or {git, branch, rev}")
        return self
