"""Finds a list's column by a name that a person gave."""

from collections.abc import Sequence

from leadfleet.records.clean_text import tidy


def place_of(header: Sequence[str], column: str) -> int | None:
    """Return the index of the first column of that name, or None."""
    return next(iter(places_of(header, column)), None)


def places_of(header: Sequence[str], column: str) -> list[int]:
    """Return the indexes of the columns of exactly that name or, with none, of a like name."""
    exact = [place for place, name in enumerate(header) if name == column]
    wanted = plain_name(column)
    return exact or [place for place, name in enumerate(header) if plain_name(name) == wanted]


def plain_name(name: str) -> str:
    """Return a column's name without differences of case, spacing and underscores."""
    return tidy(name).casefold().replace("_", " ")
