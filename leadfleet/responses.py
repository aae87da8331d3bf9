"""Reads values from an API's response that may have any shape, as an error's can."""

import json
from collections.abc import Mapping
from typing import Any, Protocol


class LenientReply(Protocol):
    """Describes the one attribute that is needed of any HTTP library's response."""

    @property
    def content(self) -> bytes: ...


def field(response: LenientReply, *path: str) -> Any:
    """Return a value from a JSON body, or None if the body has any other shape."""
    try:
        return at_path(json.loads(response.content), *path)
    except (ValueError, RuntimeError):  # a streamed body that was not read raises the second
        return None


def at_path(value: Any, *path: str) -> Any:
    """Follow the keys through nested dicts, and return None if one is missing."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def number(headers: Mapping[str, str], name: str) -> float:
    """Return a header's value as a number, or 0 if it is missing or is none."""
    value = headers.get(name, "")
    return float(value) if value.replace(".", "", 1).isdecimal() else 0
