"""Finds the column of a list that holds each company's name."""

from collections.abc import Sequence

from leadfleet.config.word_lists import HEADINGS
from leadfleet.lists.columns.website_column import normalize_heading

_COMPANY_NAME = HEADINGS.compile("{company_name}")
_POSSIBLE_COMPANY_NAME = HEADINGS.compile("{possible_company_name}")
_PERSON = HEADINGS.compile("{person}")


def name_column(header: Sequence[str]) -> int | None:
    """Return the index of the company's name. In a list of people, a bare "Name" is not that."""
    names = list(map(normalize_heading, header))
    is_of_people = any(map(_PERSON.fullmatch, names))
    patterns = [_COMPANY_NAME] if is_of_people else [_COMPANY_NAME, _POSSIBLE_COMPANY_NAME]
    for pattern in patterns:
        for index, name in enumerate(names):
            if pattern.fullmatch(name):
                return index
    return None
