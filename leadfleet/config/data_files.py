"""Reading the tables of tools, words and patterns that are kept as TOML in this package."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def read_table(file_name: str) -> dict[str, Any]:
    return tomllib.loads((files("leadfleet.config") / file_name).read_text(encoding="utf-8"))
