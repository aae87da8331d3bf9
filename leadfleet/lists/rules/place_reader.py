"""Reads the cells of a column as places, in the light of its heading and its other cells."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from leadfleet.config.word_lists import CELLS
from leadfleet.lists.rules.column import heading_pattern
from leadfleet.lists.rules.phrases import has_a_negation
from leadfleet.lists.rules.places import (
    STATES_IN_ADDRESSES,
    Level,
    Place,
    name_key,
    other_states_named,
    outside,
    places_named,
)
from leadfleet.records.clean_text import folded

_COUNTRY_HEADING = heading_pattern("country")
_STATE_HEADING = heading_pattern("state")
_NEGATED = CELLS.compile(r"(?:{negating_prefix}|{negation})[ .-]+(?:{after_a_negation} )*(.+)")
_BRACKETED = re.compile(r"(.+?) ?\((.+)\)")
_DASH = re.compile(" ?[-–—] ?")
_CODE_CHARS = 3
_MAX_CHARS = 300
_CLEAR_CODES = ("us", "uk", "gb", "eu")
_CLEAR_MAJORITY = 4  # times as many cells as say otherwise

Readings = list[Place]  # all that one text may mean; empty if it names no known place


def level_in(heading: str) -> Level | None:
    """Return whether a heading speaks of countries or of states, if of only one."""
    of_countries, of_states = _COUNTRY_HEADING.search(heading), _STATE_HEADING.search(heading)
    if bool(of_countries) == bool(of_states):
        return None
    return Level.COUNTRY if of_countries else Level.STATE


def is_a_bare_code(text: str) -> bool:
    """Tell whether a text is a pair of letters that need not be a country, as IT and CA are."""
    key = name_key(text)
    return len(key) <= 2 and key not in _CLEAR_CODES


class PlaceReader:
    """Tells which places a text may name. CA is California among states, and else Canada."""

    def __init__(self, heading: str, texts: Sequence[str], wanted: Sequence[str]) -> None:
        """Learn from a column's distinct `texts`, and from the values that a rule wants."""
        self._is_headed_states = level_in(heading) is Level.STATE
        names = [self._named(text) for text in texts]
        self.level = level_in(heading) or _usual_level(names)
        endings = (text.rpartition(",")[2] for text in texts if "," in text)
        # Addresses that end in the codes of states often stand beside "Paris, France".
        codes = [self._named(ending) for ending in endings if is_a_bare_code(ending)]
        # One "Lyon, FR" shows that "Munich, DE" need not be in Delaware.
        has_a_country = any([place.level for place in code] == [Level.COUNTRY] for code in codes)
        self._countries_of_endings = set() if has_a_country else _countries_of_certain_states(codes)
        self._countries_seen = _countries_of_certain_states([*names, *map(self._named, wanted)])

    def readings(self, text: str) -> Readings:
        """Return the places that a name, a code or an address may mean."""
        if len(text) > _MAX_CHARS:
            return []
        if negated := _NEGATED.fullmatch(folded(text)):
            return list(map(outside, self.of_a_name(negated[1])))
        if places := self.of_a_name(text):
            return places
        if self.level is Level.STATE and (places := other_states_named(text)):
            return places
        return [] if has_a_negation(text) else self._of_an_address(text)

    def of_a_name(self, text: str) -> Readings:
        """Return the places that a text may mean as a whole."""
        places = self._named(text)
        if self.level is Level.COUNTRY:
            return [place for place in places if place.level is not Level.STATE] or places
        states = [place for place in places if place.level is Level.STATE]
        if self.level is None or not states:
            # Outside a column of countries, NA is North America and not Namibia.
            return [place for place in places if place.level is Level.REGION] or places
        return [state for state in states if state.country in self._countries_seen] or states[:1]

    def _of_an_address(self, text: str) -> Readings:
        """Read an address by its last part, and by the part before if that is a state there."""
        if bracketed := _BRACKETED.fullmatch(text):  # "Berlin (Germany)", "Germany (HQ)"
            return self.readings(bracketed[1]) or self.readings(bracketed[2])
        for parts in (text.split(","), _DASH.split(text)):
            if len(parts) < 2:
                continue
            last, before = self._named(parts[-1]), self._named(parts[-2])
            if states := _states_within(before, last) or _states_within(last, before, strict=True):
                return states
            if last:
                return self._of_an_ending(parts[-1])
        return []

    def _of_an_ending(self, ending: str) -> Readings:
        """Read the last part of an address, which is a state's code if the others are."""
        places = self._named(ending)
        if not is_a_bare_code(ending):
            return places
        states = [place for place in places if place.level is Level.STATE]
        return [state for state in states if state.country in self._countries_of_endings] or places

    def _named(self, text: str) -> Readings:
        """Look a name up. The codes of most countries' states count only under such a heading."""
        places = places_named(text)
        if self._is_headed_states or len(name_key(text)) > _CODE_CHARS:
            return places
        return [p for p in places if p.level is not Level.STATE or p.country in STATES_IN_ADDRESSES]


def _states_within(inner: Readings, outer: Readings, *, strict: bool = False) -> Readings:
    """Return the states among `inner` that lie in one of the `outer` countries."""
    if strict and len(outer) > 1:
        return []
    countries = {place.country for place in outer if place.level is Level.COUNTRY}
    return [place for place in inner if place.level is Level.STATE and place.country in countries]


def _countries_of_certain_states(names: Iterable[Readings]) -> set[str]:
    certain = (places[0] for places in names if len(places) == 1)
    return {place.country for place in certain if place.level is Level.STATE}


def _usual_level(names: Iterable[Readings]) -> Level | None:
    """Return the level of nearly all the names that can be of only one level."""
    levels = ({place.level for place in places} for places in names)
    counts = Counter(level for found in levels if len(found) == 1 for level in found)
    for level, other in ((Level.STATE, Level.COUNTRY), (Level.COUNTRY, Level.STATE)):
        if counts[level] and counts[level] >= _CLEAR_MAJORITY * counts[other]:
            return level
    return None
