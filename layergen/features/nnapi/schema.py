"""The schema of `nnapi`."""

from typing import Annotated

from pydantic import AfterValidator

from layergen.diagnostics import suggest
from layergen.formats.section import Section, about, invalid
from layergen.nn import HAL_OF_RECIPE

# If several recipes build a HAL, its short name means the first of them.
_RECIPE_OF_HAL = {hal: recipe for recipe, hal in reversed(HAL_OF_RECIPE.items())}


def _hal_recipe(text: str) -> str:
    recipe = _RECIPE_OF_HAL.get(text.lower(), text)
    if recipe not in HAL_OF_RECIPE:
        raise invalid(f"unknown HAL '{text}'", suggest(text, [*_RECIPE_OF_HAL, *HAL_OF_RECIPE]))
    return recipe


class Nnapi(Section):
    hal: Annotated[str, AfterValidator(_hal_recipe)] = about(
        "The HAL: cpu, armnn or xtensa, or the name of its recipe.", _RECIPE_OF_HAL["cpu"]
    )
    cts: bool = about("Install the compatibility test suite and its launcher, run-nnapi-cts.", False)
    nda: bool = about("Build with MediaTek's restricted sources (NDA_BUILD). The Xtensa HAL needs this.", False)
