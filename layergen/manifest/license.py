"""The schema of `license`."""

from typing import Annotated

from pydantic import model_validator

from layergen.catalog.licenses import CLOSED, licenses
from layergen.diagnostics import suggest
from layergen.formats.section import Section, about, invalid
from layergen.manifest.values import Identifier, InputFile, shorthand


class License(Section):
    name: Identifier = about("An SPDX identifier. With `file`, it can be any name.", ...)
    file: InputFile | None = about("The file with the license text.")

    @model_validator(mode="after")
    def _is_known(self) -> "License":
        known = {name.lower(): name for name in (CLOSED, *licenses())}
        if self.file:
            return self
        if self.name.lower() not in known:
            hint = suggest(self.name, known.values()) + " For any other license, write {name: ..., file: ...}"
            raise invalid(f"unknown license '{self.name}'", hint)
        return License.model_construct(name=known[self.name.lower()])


LicenseOrId = Annotated[License, shorthand("name", License)]
