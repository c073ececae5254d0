"""A JSON Schema of config files, for completion in editors."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from namt_core.config.schema import Config
from namt_core.registry import Registry
from namt_toolkit.settings_docs import read_field_descriptions

_KIND_KEYWORD = "x-namt-kind"


class _DescribingGenerator(GenerateJsonSchema):
    def model_schema(self, schema: Any) -> dict[str, Any]:
        json_schema, fields = super().model_schema(schema), schema["cls"].model_fields
        for name, description in read_field_descriptions(schema["cls"]).items():
            field_schema = json_schema.get("properties", {}).get(fields[name].alias or name)
            if description and field_schema is not None:
                field_schema["description"] = description
        return json_schema


def build_config_schema(registry: Registry) -> dict[str, Any]:
    """Return the schema of a config file that may use any component in `registry`."""
    components = [r.component for r in registry if r.component.kind != "command"]
    models: dict[Any, None] = dict.fromkeys(
        [Config, *(component.settings for component in components)]
    )
    references, combined_schema = models_json_schema(
        [(model, "validation") for model in models], schema_generator=_DescribingGenerator
    )
    definitions = combined_schema["$defs"]

    def get_definition(model: type) -> dict[str, Any]:
        model_schema: dict[str, Any] = definitions[
            references[model, "validation"]["$ref"].split("/")[-1]
        ]
        return model_schema

    for kind in dict.fromkeys(component.kind for component in components):
        kind_components = [component for component in components if component.kind == kind]
        names = {"enum": [component.name for component in kind_components]}
        cases = [
            {
                "if": {"properties": {"use": {"const": component.name}}, "required": ["use"]},
                "then": {
                    "description": component.summary,
                    "properties": {"use": {}, **get_definition(component.settings)["properties"]},
                    "additionalProperties": False,
                },
            }
            for component in kind_components
        ]
        mapping_schema = {"type": "object", "properties": {"use": names}, "allOf": cases}
        definitions[f"kind.{kind}"] = {"anyOf": [names, mapping_schema, {"type": "null"}]}
    root = get_definition(Config)
    root["properties"]["extends"] = {"type": "string", "description": "A config to build on."}
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **root,
        "$defs": definitions,
    }
    result: dict[str, Any] = _finalize_schema(schema, definitions)
    return result


def _finalize_schema(node: Any, definitions: dict[str, Any]) -> Any:
    """Link component fields to their kind, and drop `required`, since `extends` may supply keys."""
    if isinstance(node, list):
        return [_finalize_schema(item, definitions) for item in node]
    if not isinstance(node, dict):
        return node
    result = {
        key: value if key == "if" else _finalize_schema(value, definitions)
        for key, value in node.items()
        if key != _KIND_KEYWORD and not (key == "required" and isinstance(value, list))
    }
    if f"kind.{node.get(_KIND_KEYWORD)}" in definitions:
        result["$ref"] = f"#/$defs/kind.{node[_KIND_KEYWORD]}"
    return result
