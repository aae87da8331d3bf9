"""The names and words by which a page's markup is understood. markup.toml lists them."""

import re

from leadfleet.config.data_files import read_table

_TABLE = read_table("markup.toml")


def pattern(name: str) -> re.Pattern[str]:
    """Compile the entries of a pattern into one expression, which ignores case."""
    return re.compile("|".join(_TABLE["patterns"][name]), re.IGNORECASE)


def lowercase_pattern(name: str) -> re.Pattern[str]:
    """Compile a pattern for text that is in lower case. It is several times quicker."""
    return re.compile("|".join(_TABLE["patterns"][name]))


def words(name: str) -> tuple[str, ...]:
    """Return a list of exact names, in the order of the file."""
    return tuple(_TABLE["words"][name].split())
