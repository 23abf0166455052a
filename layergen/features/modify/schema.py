"""The schema of `modify`."""

from pathlib import Path
from typing import Annotated

from pydantic import field_validator, model_validator

from layergen.formats.section import Many, Section, about, invalid
from layergen.manifest.values import Identifiers, InputFile, KconfigValues, Merge, matching

# An underscore would start the version in the name of the bbappend, and an override cannot have capitals.
RecipeName = Annotated[str, matching(r"[a-z0-9][-a-z0-9.+]*", "a recipe's name in lower case, without its version")]


class Packageconfig(Section):
    add: Annotated[Identifiers, Merge.WHOLE] = about("Options to enable, besides the recipe's defaults.", ())
    remove: Annotated[Identifiers, Merge.WHOLE] = about("Options to disable.", ())

    @model_validator(mode="after")
    def _has_no_contradiction(self) -> "Packageconfig":
        for option in self.add:
            if option in self.remove:
                hint = "to undo a list of the base manifest or of an included one, replace it, for example with []"
                raise invalid(f"'{option}' is under both 'add' and 'remove'", hint)
        return self


class Modification(Section):
    config: KconfigValues = about("Kconfig symbols and their values, for a recipe that merges .cfg fragments.", {})
    packageconfig: Packageconfig = about("Changes to the recipe's PACKAGECONFIG.", Packageconfig.model_construct())
    patches: Many[InputFile] = about("Patches to apply in this order, after those of the recipe.", ())

    @field_validator("patches")
    @classmethod
    def _has_each_patch_once(cls, patches: tuple[Path, ...]) -> tuple[Path, ...]:
        for patch in patches:
            if patches.count(patch) > 1:
                hint = "list it once; a variant or an including manifest adds to the base's patches"
                raise invalid(f"{patch.name} is listed twice, so do_patch would fail", hint)
        return patches

    @property
    def options(self) -> dict[str, tuple[str, ...]]:
        return {"add": self.packageconfig.add, "remove": self.packageconfig.remove}

    @property
    def is_empty(self) -> bool:
        return not (self.config or self.patches or any(self.options.values()))


Modifications = dict[RecipeName, Modification]
