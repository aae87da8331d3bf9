"""Reads a company's place from a row's cells, and tells whether two places can be the same."""

import re
from functools import lru_cache

from leadfleet.config.word_lists import CELLS, COMPANY_NAMES
from leadfleet.domains.company_names import words_of
from leadfleet.lists.rules.places import STATES_IN_ADDRESSES, Level, places_named
from leadfleet.records.website import Place

_MAX_PART_CHARS = 60
_PLACEHOLDER = CELLS.compile("{no_website}", re.IGNORECASE)
_STREET = COMPANY_NAMES.compile(r"\b(?:{street}|{care_of})\b")
# A line's end, or the space between a house number and a postcode, stands for a comma.
_BETWEEN_PARTS = re.compile(r"[,\n]|(?<=\d) (?=\d{4,5} \D)")
_JAPANESE_ADDRESS = re.compile(
    r"(北海道|東京都|京都府|大阪府|[^\W\d]{2,3}県)([^\W\d]{1,6}?[市区町村])"
)
_AROUND_A_CITY = COMPANY_NAMES.compile(r"\b{around_a_city}\b", re.IGNORECASE)
# Not a year, which stands beside a city in any piece of news.
POSTCODE = re.compile(
    r"\b(?:\d{5,6}(?:-\d{3,4})?|\d{2,3}-\d{3,4}|\d{3} \d\d|(?!19|20)\d{4}(?: ?[A-Z]{2})?"
    r"|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)\b"
)


@lru_cache(maxsize=4096)
def read_place(
    city: str = "",
    state: str = "",
    country: str = "",
    postcode: str = "",
    location: str = "",
    address: str = "",
    region: str = "",
) -> Place:
    """Return the place that these cells give.

    A `location` is like "Austin, Texas, United States". An `address` begins with the street. A
    `region`, such as a county, stands in for a missing state.
    """
    whole = _parse(city or location, has_street=False)
    if not whole.city:
        whole = _parse(address, has_street=True) if address else whole
    return Place(
        city=whole.city or _usable(city),
        state=_usable(state) or whole.state or _usable(region),
        country=country_named(country) or whole.country,
        postcode=_usable(postcode) or whole.postcode,
    )


def disagree(one: Place, other: Place) -> bool:
    """Tell whether two places differ in a part that both of them give."""
    if one.country and other.country and one.country != other.country:
        return True
    if one.state and other.state and not is_same_state(one.state, other.state):
        return True
    if one.city and other.city:
        return words_of(one.city) != words_of(other.city)
    postcodes = ["".join(words_of(place.postcode)) for place in (one, other)]
    return all(postcodes) and postcodes[0] != postcodes[1]


def is_same_state(one: str, other: str) -> bool:
    """Tell whether two texts name one state, as TX and Texas do."""
    return words_of(one) == words_of(other) or bool(states_named(one) & states_named(other))


def country_named(text: str) -> str:
    """Return the code of the country that has this name or code, or "" if none has."""
    named = places_named(text) if text else ()
    return next((place.country for place in named if place.level is Level.COUNTRY), "")


def states_named(text: str) -> frozenset[str]:
    """Return the ISO codes, such as US-TX, of the states that have this name or abbreviation."""
    named = places_named(text) if text else ()
    states = (p for p in named if p.level is Level.STATE and p.country in STATES_IN_ADDRESSES)
    return frozenset(code for state in states for code in state.codes)


def _parse(text: str, *, has_street: bool) -> Place:
    """Split a place that is written in one cell, from the country backwards."""
    if found := _JAPANESE_ADDRESS.search(text):
        return Place(city=found[2], state=found[1], country="JP")
    text = _BETWEEN_PARTS.sub(",", text)
    postcode = POSTCODE.search(text.partition(",")[2] if has_street else text)
    parts = [part for raw in text.split(",") if (part := _usable(POSTCODE.sub("", raw)))]
    country = state = ""
    if parts and not states_named(parts[-1]) and (country := country_named(parts[-1])):
        parts.pop()
    if len(parts) > 1 and states_named(parts[-1]):
        state = parts.pop()
    # What stands before the street may be a person's name.
    streets = [number for number, part in enumerate(parts) if _is_a_street(part)]
    start = streets[0] + 1 if has_street and streets else has_street
    cities = [part for part in parts[start:] if not _is_a_street(part)]
    city = " ".join(_AROUND_A_CITY.sub("", cities[0]).split()) if cities else ""
    return Place(city=city, state=state, country=country, postcode=postcode[0] if postcode else "")


def _is_a_street(part: str) -> bool:
    return any(map(str.isdigit, part)) or bool(_STREET.search(" ".join(words_of(part))))


def _usable(cell: str) -> str:
    text = cell.strip()
    is_no_place = len(text) > _MAX_PART_CHARS or "@" in text or _PLACEHOLDER.fullmatch(text)
    return "" if is_no_place else text
