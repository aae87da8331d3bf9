"""Reading an API's response that may be of any shape, as its errors can be."""

import json
from collections.abc import Mapping
from typing import Any, Protocol


class LenientReply(Protocol):
    @property
    def content(self) -> bytes: ...


def field(response: LenientReply, *path: str) -> Any:
    """A value from a JSON body, or None if the body is of any other shape."""
    try:
        return at_path(json.loads(response.content), *path)
    except (ValueError, RuntimeError):  # the second: a body left unread
        return None


def at_path(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def number(headers: Mapping[str, str], name: str) -> float:
    value = headers.get(name, "")
    return float(value) if value.replace(".", "", 1).isdecimal() else 0
