"""The parts of JSON Schema that strict tools accept."""

from collections.abc import Iterable
from typing import Any

Schema = dict[str, Any]
WORDS: Schema = {"type": "string"}


def one_of(names: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(map(str, names))}


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def object_of(**properties: Schema) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def tool(name: str, description: str, /, **properties: Schema) -> Schema:
    schema = object_of(**properties)
    return {"name": name, "description": description, "strict": True, "input_schema": schema}
