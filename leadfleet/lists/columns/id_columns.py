"""Finds the column of a list that holds the ID of each company's record in a CRM."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from leadfleet.config.word_lists import HEADINGS
from leadfleet.errors import BadInput, GiveOption
from leadfleet.lists.columns.website_column import describe_columns, find_column, normalize_heading

_RECORD_ID = HEADINGS.compile("{record_id}")
_NOT_OF_COMPANIES = HEADINGS.compile("{not_a_company}")


class IdHeadings(NamedTuple):
    """Holds the patterns of one CRM's ID headings, the best first."""

    company: Sequence[str]
    ambiguous: Sequence[str] = ()  # such as "Record ID", which a list of contacts has too


def company_id_column(headings: IdHeadings, header: list[str], asked: str | None) -> int | None:
    """Find the column of company IDs. An ambiguous heading counts only in a list of companies."""
    if asked is not None:
        return find_column(asked, header, len(header), "The list", "id_column")
    if any(_NOT_OF_COMPANIES.fullmatch(normalize_heading(name)) for name in header):
        return _first_match(header, *headings.company)
    return _first_match(header, *headings.company, *headings.ambiguous)


def ambiguous_id_heading(headings: IdHeadings, header: list[str]) -> str:
    """Return the list's ambiguous ID heading, or "" if it has none."""
    place = _first_match(header, *headings.ambiguous)
    return "" if place is None else header[place]


def any_id_column(header: list[str], asked: str | None) -> int:
    """Find the one column of record IDs, for any CRM, or raise BadInput."""
    if asked is not None:
        return find_column(asked, header, len(header), "The list", "id_column")
    found = [
        index for index, name in enumerate(header) if _RECORD_ID.fullmatch(normalize_heading(name))
    ]
    if len(found) != 1:
        problem = "several columns" if found else "no column"
        raise BadInput(
            f"The list has {problem} of record IDs, and the wrong one would update other records "
            "or create duplicates.",
            GiveOption(
                "Give {} one of: {names}.",
                "id_column",
                names=describe_columns(header, range(len(header))),
            ),
        )
    return found[0]


def _first_match(header: list[str], *patterns: str) -> int | None:
    """Return the index of the heading that matches the earliest pattern."""
    names = list(map(normalize_heading, header))
    for pattern in patterns:
        for index, name in enumerate(names):
            if re.fullmatch(pattern, name):
                return index
    return None
