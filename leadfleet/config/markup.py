"""Loads the names, words and patterns in markup.toml, by which a page is understood."""

import re

from leadfleet.config.data_files import read_table
from leadfleet.config.patterns import FilteredPattern

_TABLE = read_table("markup.toml")


def pattern(*names: str) -> re.Pattern[str]:
    """Compile the entries of the named patterns into one expression, which ignores case."""
    return re.compile(expression(*names), re.IGNORECASE)


def filtered_pattern(*names: str) -> FilteredPattern:
    """Compile as `pattern` does, for a pattern that is tried on much text and seldom matches."""
    return FilteredPattern(pattern(*names))


def case_sensitive_pattern(*names: str) -> re.Pattern[str]:
    """Compile as `pattern` does, but heed case. On lowered text this is several times quicker."""
    return re.compile(expression(*names))


def expression(*names: str) -> str:
    """Join the entries of the named patterns with "|", for use in a larger expression."""
    return "|".join(entry for name in names for entry in _TABLE["patterns"][name])


def selector(name: str) -> str:
    """Join the entries of a list of CSS selectors into one selector."""
    return ", ".join(_TABLE["selectors"][name])


def words(name: str) -> tuple[str, ...]:
    """Return a list of exact names, in the order of the file."""
    return tuple(_TABLE["words"][name].split())
