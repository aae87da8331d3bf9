"""Reads the scale words in numbers.toml, such as "million" and "lakh"."""

from leadfleet.config.data_files import read_table


def scales_in_prose() -> dict[str, int]:
    """Return the power of ten that each word multiplies by in a site's text."""
    table = read_table("numbers.toml")["scales"]
    return {word: int(power) for power, words in table.items() for word in words.split()}


def scales_in_cells() -> dict[str, int]:
    """Return the power of ten that each word multiplies by in a cell of a list."""
    exceptions: dict[str, int] = read_table("numbers.toml")["scales_in_cells"]
    return scales_in_prose() | exceptions
