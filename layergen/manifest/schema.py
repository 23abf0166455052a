"""The manifest's JSON Schema, for editors."""

from __future__ import annotations

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from layergen.catalog import Catalog
from layergen.catalog.board_schema import BoardFile
from layergen.manifest.load import FREE_PREFIX
from layergen.manifest.root import Manifest

_ID = "urn:layergen:schema:{}:1"


class _ForYaml(GenerateJsonSchema):
    """Editors validate with YAML's types, where `2022.1` is a number and an empty section is null."""

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return {"type": ["string", "number"]}

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        inner = self.generate_inner(schema["schema"])
        generated = self.get_union_of_schemas([inner, {"type": "null"}])
        # An empty or false default is not worth showing.
        if (default := schema.get("default")) and isinstance(default, str | int):
            return generated | {"default": default}
        return generated

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        generated = super().model_schema(schema)
        return generated if "required" in generated else generated | {"type": ["object", "null"]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _partial(schema: Any, definitions: dict[str, Any]) -> Any:
    """Return a schema without required keys, because a variant lists only what differs from the base."""
    if isinstance(schema, list):
        return [_partial(each, definitions) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        definitions[f"{name}Part"] = _partial(definitions[name], definitions)
        return schema | {"$ref": f"{schema['$ref']}Part"}
    return {key: _partial(value, definitions) for key, value in schema.items() if key != "required"}


def board_schema() -> dict[str, Any]:
    schema = BoardFile.model_json_schema(schema_generator=_ForYaml)
    return {"$schema": _ForYaml.schema_dialect, "$id": _ID.format("board"), **schema, "title": "layergen board file"}


def json_schema(catalog: Catalog) -> dict[str, Any]:
    schema = Manifest.model_json_schema(schema_generator=_ForYaml)
    schema["patternProperties"] = {f"^{FREE_PREFIX}": {"description": "Ignored. Use it for YAML anchors."}}
    schema |= {"if": {"required": ["include"]}, "else": {"required": schema.pop("required")}}
    schema["$defs"]["Variant"] = _partial(schema["$defs"]["Variant"], schema["$defs"])
    properties = schema["properties"]
    properties["board"]["examples"] = [board.name for board in catalog.boards]
    properties["release"]["examples"] = [name for name, release in catalog.releases.items() if not release.lint_only]
    properties["bundles"]["examples"] = [[name] for name in catalog.bundles]
    return {"$schema": _ForYaml.schema_dialect, "$id": _ID.format("manifest"), **schema, "title": "layergen manifest"}
