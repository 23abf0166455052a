"""The schema of `models`."""

from typing import Annotated

from pydantic import model_validator

from layergen.formats.section import Section, about, invalid
from layergen.manifest.source import Source
from layergen.manifest.values import InputFile, Mode, Name, matching, shorthand

ModelName = Annotated[str, matching(r"[A-Za-z0-9][-A-Za-z0-9_.]{0,99}", "a name of letters, digits and - _ .")]


class Model(Section):
    source: Annotated[Source, shorthand("path", Source)] = about(
        "The model: a file, a directory, an archive or a URL.", ...
    )
    prototxt: InputFile | None = about(
        "The model's configuration for the Vitis AI Library. Default: the .prototxt file next to the model."
    )
    overlay: Name | None = about("The overlay whose DPU runs the model.")
    mode: Mode | None = about(
        "The mode of the model's files. Default: 0644, unless the source file has a more restrictive mode."
    )
    install: bool = about("Install the model in the image.", True)

    @model_validator(mode="after")
    def _is_not_in_git(self) -> "Model":
        if self.source.git:
            raise invalid("a model's source must be a file, a directory, an archive or {url, sha256}")
        return self
