"""Builds tool definitions from the subset of JSON Schema that strict tools accept."""

from collections.abc import Iterable
from typing import Any

Schema = dict[str, Any]
STRING: Schema = {"type": "string"}


def one_of(names: Iterable[str]) -> Schema:
    """Return the schema of a string that must be one of `names`."""
    return {"type": "string", "enum": list(map(str, names))}


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def object_of(**properties: Schema) -> Schema:
    """Return the schema of an object that has all of these properties, and no others."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def tool(name: str, description: str, /, **properties: Schema) -> Schema:
    """Return the definition of a strict tool whose input has these properties."""
    schema = object_of(**properties)
    return {"name": name, "description": description, "strict": True, "input_schema": schema}
