"""Knows countries, states and regions by their names and codes. config/places.toml adds to it."""

import gettext
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from leadfleet.config.data_files import read_table
from leadfleet.records.clean_text import folded

_DATA = read_table("places.toml")
_NOISE = re.compile(r"\bthe\b|\([a-z]{2,3}\)")
STATES_IN_ADDRESSES: list[str] = _DATA["states_in_addresses"]


class Level(Enum):
    STATE = auto()
    COUNTRY = auto()
    REGION = auto()


class Place(NamedTuple):
    """Describes a place by the ISO codes of what it takes in, such as "DE" or "US-CA"."""

    level: Level
    codes: frozenset[str]
    disputed: frozenset[str] = frozenset()  # some count these in, and some do not

    @property
    def country(self) -> str:
        """Return the code of a country, or of a state's country."""
        return min(self.codes)[:2]


def places_named(text: str) -> list[Place]:
    """Return each place that a text may name: CA is both Canada and California."""
    return _places_by_name().get(name_key(text), [])


def other_states_named(text: str) -> list[Place]:
    """Return the countries that have a province, a county or the like of this name."""
    return _countries_by_subdivision().get(name_key(text), [])


def outside(place: Place) -> Place:
    """Return the rest of the world, as "Non-US" names it."""
    everywhere = _country_names().keys() | _state_names().keys()
    taken = place.codes | place.disputed
    partly_taken = {code[:2] for code in taken}
    rest = {code for code in everywhere if code not in partly_taken | taken}
    rest = {code for code in rest if len(code) == 2 or code[:2] in partly_taken - taken}
    return Place(Level.REGION, frozenset(rest), place.disputed)


def name_key(name: str) -> str:
    """Return a name without its case, accents, spaces and punctuation."""
    return "".join(filter(str.isalpha, _NOISE.sub("", folded(name).replace("&", "and"))))


@cache
def _places_by_name() -> dict[str, list[Place]]:
    places = defaultdict(list)
    for key, code in _countries_by_name().items():
        places[key].append(Place(Level.COUNTRY, frozenset([code])))
    for code, names in _state_names().items():
        for key in set(map(name_key, names)) - {""}:
            places[key].append(Place(Level.STATE, frozenset([code])))
    for name, region in _regions():
        places[name_key(name)].append(region)
    return dict(places)


def _countries_by_name() -> dict[str, str]:
    import pycountry

    translations = [
        gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [language])
        for language in _DATA["languages"]
    ]
    english = {name: code for code, names in _country_names().items() for name in names}
    translated = {t.gettext(name): code for name, code in english.items() for t in translations}
    # English comes last, so that it wins where two names collide.
    return {name_key(name): code for name, code in (*translated.items(), *english.items())}


@cache
def _country_names() -> dict[str, list[str]]:
    import pycountry  # slow to import, and few ICPs need it

    countries = {"XK": ["XK", "Kosovo"]}  # which ISO 3166 lacks
    for country in pycountry.countries:
        code = country.alpha_2
        names = [value for key, value in country if key.endswith("name")]
        countries[code] = [*names, code, country.alpha_3, *_DATA["aliases"].get(code, ())]
    return countries


@cache
def _state_names() -> dict[str, list[str]]:
    import pycountry

    return {
        state.code: [state.name, state.code[3:], *_DATA["aliases"].get(state.code, ())]
        for country in _DATA["countries_with_states"]
        for state in pycountry.subdivisions
        if state.country_code == country
    }


@cache
def _countries_by_subdivision() -> dict[str, list[Place]]:
    import pycountry

    places = defaultdict(list)
    for subdivision in pycountry.subdivisions:
        country = Place(Level.COUNTRY, frozenset([subdivision.country_code]))
        places[name_key(subdivision.name)].append(country)
    return dict(places)


def _regions() -> Iterator[tuple[str, Place]]:
    """Yield each name of each region, with the region."""
    members: dict[str, frozenset[str]] = {}

    def codes(parts: Iterable[str]) -> frozenset[str]:
        return frozenset(code for part in parts for code in members.get(part, [part]))

    for name, entry in _DATA["regions"].items():
        sure = codes(entry["has"].split())
        region = Place(Level.REGION, sure, codes(entry.get("disputed", "").split()) - sure)
        for alias in (name, *entry.get("aliases", ())):
            members[alias] = sure
            yield alias, region
