"""The schema of `conf`."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from layergen.formats.section import Section, about
from layergen.manifest.values import FlaggedVariable, Merge, Value, Variable, matching


def _split_lines(given: Any) -> Any:
    """Accept one block of text, or a list of blocks. Anything else is left for pydantic to reject."""
    blocks = [given] if isinstance(given, str) else given
    if isinstance(blocks, list) and all(isinstance(block, str) for block in blocks):
        return [line for block in blocks for line in block.splitlines()]
    return given


RecipeOrVirtual = Annotated[str, matching(r"(?:[-\w.+/:]|\$\{\w+\})+", "a recipe or a virtual target")]
WordsByVariable = dict[Variable, Annotated[Value, Merge.ITEMS]]


class Conf(Section):
    set: dict[FlaggedVariable, Value] = about("Values that override the machine and distro configuration.", {})
    default: dict[Variable, Value] = about("Values that apply only if the project does not set the variable.", {})
    append: WordsByVariable = about("Words to append to each variable. layergen adds the leading space.", {})
    remove: WordsByVariable = about("Words to remove from each variable.", {})
    providers: dict[RecipeOrVirtual, RecipeOrVirtual] = about("The PREFERRED_PROVIDER of each target.", {})
    versions: dict[RecipeOrVirtual, str] = about("The PREFERRED_VERSION of each recipe.", {})
    raw: Annotated[tuple[str, ...], BeforeValidator(_split_lines, json_schema_input_type=str | list[str])] = about(
        "Lines of BitBake configuration, which are copied unchanged.", ()
    )
