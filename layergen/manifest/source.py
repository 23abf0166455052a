"""The schema of a `source`: where the files of an app or a model come from."""

import re
from typing import Annotated

from pydantic import AfterValidator, model_validator

from layergen.formats.section import Section, about, invalid
from layergen.manifest.values import FileOrDirectory, Folded, matching

_KEYS_OF_EACH_KIND = ({"path"}, {"git", "branch", "tag", "rev"}, {"url", "sha256"})


def _repository(text: str) -> str:
    if not re.match(r"/|[^/]+:", text):
        hint = "use a URL or an absolute path; to build a local directory as it is, write 'source: DIRECTORY'"
        raise invalid(f"{text!r} is a relative path, which BitBake cannot fetch from", hint)
    return text


Repository = Annotated[str, AfterValidator(_repository), matching(r"[\w/][-\w.+/:@~%]*", "a git URL")]
Reference = Annotated[str, matching(r"\w[-\w.+/@]*", "the name of a branch, a tag or a commit")]
Sha256 = Annotated[str, Folded, matching(r"[0-9a-f]{64}", "a SHA-256 in hex")]
_Url = Annotated[str, matching(r"(?:https?|ftp)://[-\w.+/:@~%?=&,]+", "a plain URL")]


class Source(Section):
    path: FileOrDirectory | None = about("A local directory or archive. `source: PATH` is short for this key.")
    git: Repository | None = about("The URL or the absolute path of a git repository.")
    branch: Reference | None = about("The git branch that contains the commit.")
    tag: Reference | None = about("A git tag, which `layergen pin` resolves to a commit.")
    rev: Reference | None = about("The git commit to build (SRCREV). `layergen pin` fills it in.")
    url: _Url | None = about("The URL of an archive to download.")
    sha256: Sha256 | None = about("The SHA-256 checksum of the download.")

    @model_validator(mode="after")
    def _is_one_kind(self) -> "Source":
        has_location = self.path or self.git or self.url
        if not has_location or not any(self.model_fields_set <= keys for keys in _KEYS_OF_EACH_KIND):
            raise invalid("a source must be a path, {git, branch, rev} or {url, sha256}")
        return self
