"""Reads the tables of tools, words and patterns that this package keeps as TOML."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def read_table(file_name: str) -> dict[str, Any]:
    """Return a parsed data file. It is cached and shared, so do not change it."""
    return tomllib.loads((files("leadfleet.config") / file_name).read_text(encoding="utf-8"))
