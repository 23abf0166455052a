"""The parts from which the schemas of the manifest and the catalog are made."""

from __future__ import annotations

import importlib
from functools import cache
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    TypeAdapter,
    model_validator,
)
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

from layergen.diagnostics import suggest


def invalid(message: str, hint: str = "") -> PydanticCustomError:
    """Return the error for a validator to raise."""
    return PydanticCustomError("invalid", "{message}", {"message": message, "hint": hint})


def about(description: str, default: Any = None) -> Any:
    """Return a field with a description for the schema. A default of `...` makes the field required."""
    return Field(default, description=description)


class UnknownKey(NamedTuple):
    section: type[Section]

    def hint(self, key: str) -> str:
        for name, info in self.section.model_fields.items():
            is_optional = type(None) in get_args(info.annotation)
            inner = imported(get_args(info.annotation)[0] if is_optional else info.annotation)
            if isinstance(inner, type(Section)) and issubclass(inner, Section) and key in inner.key_names():
                return f"put it under '{name}'"
        return suggest(key, self.section.key_names())


class NotAMap(NamedTuple):
    section: type[Section]
    given: object


class Section(BaseModel):
    """A map with a fixed set of keys. A key with an empty value counts as absent."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @classmethod
    @cache
    def key_names(cls) -> tuple[str, ...]:
        return tuple(info.alias or name for name, info in cls.model_fields.items())

    @model_validator(mode="before")
    @classmethod
    def _mark_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, str | list):
            return NotAMap(cls, given)
        if not isinstance(given, dict):
            return {} if given is None else given
        keys = cls.key_names()
        values = {}
        for key, value in given.items():
            if key not in keys:
                values[key] = UnknownKey(cls)
            elif value is not None:
                values[key] = value
        return values


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


class _OrOneItem:
    @staticmethod
    def __get_pydantic_json_schema__(schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        listed = handler(schema)
        return {"anyOf": [listed, listed["items"]]}


ItemT = TypeVar("ItemT")
Many = Annotated[tuple[ItemT, ...], BeforeValidator(_as_list), _OrOneItem]
"""A list, which may also be written as a single item."""


class _LazyValidator:
    @staticmethod
    def __get_pydantic_core_schema__(kind: Any, handler: object) -> CoreSchema:
        adapter = cache(lambda: TypeAdapter(kind))
        return core_schema.with_info_plain_validator_function(
            lambda given, info: adapter().validate_python(given, context=info.context),
            metadata={"pydantic_js_functions": [lambda _, describe: describe(adapter().core_schema)]},
        )


Lazy = Annotated[ItemT, _LazyValidator]
"""A section whose validator is built only if a file uses it. Building them all takes a tenth of a short command.

It cannot wrap an `Annotated` type directly: it would replace that type's validators.
"""


class _ImportedOnUse:
    module: ClassVar[str]

    @classmethod
    def __get_pydantic_core_schema__(cls, kind: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return handler.generate_schema(imported(cls))


def on_use(module: str, name: str) -> type:
    """Return a placeholder for a type of another module. Inside `Lazy`, it is imported only if a file uses it."""
    return type(name, (_ImportedOnUse,), {"module": module})


def imported(kind: Any) -> Any:
    """Return the type that a placeholder stands for. Any other type stands for itself."""
    if isinstance(kind, type) and _ImportedOnUse in kind.__mro__:
        return getattr(importlib.import_module(vars(kind)["module"]), kind.__name__)
    return kind
