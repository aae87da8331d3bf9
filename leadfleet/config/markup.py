"""The names and words by which a page's markup is understood. markup.toml lists them."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def table() -> dict[str, Any]:
    """Return the whole of markup.toml."""
    return tomllib.loads((files("leadfleet.config") / "markup.toml").read_text(encoding="utf-8"))


def pattern(name: str) -> re.Pattern[str]:
    """Compile the entries of a pattern into one expression, which ignores case."""
    return re.compile("|".join(table()["patterns"][name]), re.IGNORECASE)


def lowercase_pattern(name: str) -> re.Pattern[str]:
    """Compile a pattern for text that is in lower case. It is several times quicker."""
    return re.compile("|".join(table()["patterns"][name]))


def words(name: str) -> tuple[str, ...]:
    """Return a list of exact names, in the order of the file."""
    return tuple(table()["words"][name].split())
