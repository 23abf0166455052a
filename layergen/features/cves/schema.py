"""The schema of `cves`."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, model_validator

from layergen.formats.section import Section, about, invalid
from layergen.manifest.values import Merge, Words, matching

CveId = Annotated[str, matching(r"CVE-\d{4}-\d{4,19}", "a CVE id such as CVE-2025-0001")]
_Recipe = Annotated[str, matching(r"[a-z0-9][-a-z0-9.+]*", "a recipe's name in lower case, without its version")]
# The labels of the OpenVEX specification, section "Status Justifications".
_Justification = Literal[
    "component-not-present",
    "vulnerable-code-not-present",
    "vulnerable-code-not-in-execute-path",
    "vulnerable-code-cannot-be-controlled-by-adversary",
    "inline-mitigations-already-exist",
]


def _label(given: Any) -> Any:
    """Also accept the spelling of OpenVEX, such as not_affected."""
    return given.lower().replace("_", "-") if isinstance(given, str) else given


def _reason(text: str) -> str:
    line = " ".join(text.split())
    if not line:
        raise invalid("the reason is empty", "say why the CVE has this status")
    if not line.isprintable():
        raise invalid("the reason has a control character")
    return line


class Assessment(Section):
    status: Annotated[
        Literal["not-affected", "fixed", "accepted", "affected", "under-investigation"], BeforeValidator(_label)
    ] = about("The result of the triage. The last two leave the CVE open.", ...)
    reason: Annotated[str, AfterValidator(_reason)] = about(
        "Why the CVE has this status. For `accepted` and `affected`, also what users should do about it.", ...
    )
    justification: Annotated[_Justification, BeforeValidator(_label)] | None = about(
        "For `not-affected`, the reason as an OpenVEX label."
    )
    recipes: Annotated[tuple[_Recipe, ...], Words, Merge.WHOLE] = about(
        "The recipes that the entry applies to. Default: all.", ()
    )

    @model_validator(mode="after")
    def _justifies_only_not_affected(self) -> "Assessment":
        if self.justification and self.status != "not-affected":
            raise invalid("'justification' is only for the status not-affected", "remove it")
        return self

    @property
    def is_dismissed(self) -> bool:
        """Whether the entry says that the image is not vulnerable."""
        return self.status in ("not-affected", "fixed")


Assessments = dict[CveId, Assessment]
