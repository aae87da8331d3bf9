"""Judges a column of countries, states or regions by the values of `one_of` or `contains`."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import Self

from leadfleet.lists.rules.column import Column, agreed, heading_pattern
from leadfleet.lists.rules.phrases import Phrases
from leadfleet.lists.rules.place_reader import PlaceReader, Readings, is_a_bare_code, level_in
from leadfleet.lists.rules.places import Level, Place
from leadfleet.lists.rules.spelling import keys_of
from leadfleet.records.codes import Verdict
from leadfleet.records.row import Cell, cell_text

_OTHER_HEADING = heading_pattern("not_a_place")
_PLACE_HEADING = heading_pattern("place")
_SEPARATOR = re.compile(r"[;|/\n]")
_QUOTES = " \t\r[]'\""
_SAMPLE_CELLS = 2000  # distinct cells, by which a column of places is recognised

MET, NOT_MET, UNKNOWN = Verdict


class PlaceMatcher:
    """Tells whether a cell lies in one of some places or, with `among_several`, lists one."""

    def __init__(self, values: Sequence[str], reader: PlaceReader, *, among_several: bool) -> None:
        self.values = values
        self._reader = reader
        self._among_several = among_several
        self._keys = {key for value in values for key in keys_of(value)}
        self._inside: set[str] = set()  # the codes that are wanted in every reading of a value
        self._maybe_inside: set[str] = set()
        self._disputed: set[str] = set()
        names = []  # not those of countries, since Papua New Guinea is not in Guinea
        for value in values:
            places = reader.readings(value)
            self._inside |= frozenset.intersection(*(place.codes for place in places))
            self._maybe_inside.update(*(place.codes | place.disputed for place in places))
            self._disputed.update(*(place.disputed for place in places))
            if places[0].level is not Level.COUNTRY and not is_a_bare_code(value):
                names.append(value)
        self._countries_touched = {code[:2] for code in self._maybe_inside}
        self._names = Phrases(names if among_several else ())
        self._verdict_on = cache(self._judge)

    @classmethod
    def for_column(
        cls, values: Sequence[str], column: Column, *, among_several: bool
    ) -> Self | None:
        """Return a matcher for those of the values that are places, if the column holds places."""
        if level_in(column.heading) is None and _OTHER_HEADING.search(column.heading):
            return None
        # Sorted, so that the order of the rows makes no difference.
        texts = sorted(cell for cell in column.cells if isinstance(cell, str))
        texts = texts[:: len(texts) // _SAMPLE_CELLS + 1]
        reader = PlaceReader(column.heading, texts, values)
        places = _values_that_are_places(values, reader, column.heading, texts)
        return cls(places, reader, among_several=among_several) if places else None

    def verdict(self, cell: Cell) -> Verdict:
        text = cell_text(cell)
        if not self._keys.isdisjoint(keys_of(text)):
            return MET
        items = [text] if self._reader.of_a_name(text) else list(self._items(str(cell)))
        verdicts = set(map(self._item_verdict, items))
        return MET if self._among_several and MET in verdicts else agreed(verdicts)

    def _items(self, text: str) -> Iterator[str]:
        """Split a cell into its places. Commas part a list of places, and not an address."""
        for item in _SEPARATOR.split(text):
            parts = [part.strip(_QUOTES) for part in item.split(",")]
            if _is_a_list(parts, list(map(self._reader.of_a_name, parts))):
                yield from parts
            elif item := item.strip(_QUOTES):
                yield item

    def _item_verdict(self, item: str) -> Verdict:
        if not self._keys.isdisjoint(keys_of(item)):
            return MET
        places = self._reader.readings(item)
        if not places:  # "Greater New York Area" is no name that is known, but has one in it
            return MET if self._names.verdict(item) is MET else UNKNOWN
        verdict = agreed(map(self._verdict_on, places))
        # A rule that names Washington may mean the city of "Washington, DC".
        may_be_its_city = "," in item and self._names.verdict(item.partition(",")[0]) is MET
        return UNKNOWN if verdict is NOT_MET and may_be_its_city else verdict

    def _judge(self, place: Place) -> Verdict:
        """Judge a place by each of its parts: EMEA is partly in the EU, and so is unknown."""
        # A list that has LATAM counts Mexico there, and not in North America.
        undisputed = place.codes - (self._disputed - self._inside)
        if agreed(map(self._code_verdict, undisputed)) is NOT_MET:
            return NOT_MET
        return agreed(map(self._code_verdict, place.codes))

    def _code_verdict(self, code: str) -> Verdict:
        country = code[:2]
        if code in self._inside or country in self._inside:
            return MET
        if code in self._maybe_inside or country in self._maybe_inside:
            return UNKNOWN
        has_a_wanted_state = code in self._countries_touched
        return UNKNOWN if has_a_wanted_state else NOT_MET


def _values_that_are_places(
    values: Sequence[str], reader: PlaceReader, heading: str, texts: Collection[str]
) -> list[str]:
    """Return those of a rule's values that name places, or none if the column holds none."""
    known = [value for value in values if reader.readings(value)]
    if level_in(heading):
        return known
    places = [text for text in texts if reader.readings(text)]
    are_mostly_places = 2 * len(places) > len(texts)
    holds_places = are_mostly_places or bool(_PLACE_HEADING.search(heading))
    large = [value for value in known if _is_a_country_or_region(value, reader)]
    if len(known) < len(values):
        return large if holds_places else []  # beside London, Berlin is a city and not a state
    has_a_name = not all(map(is_a_bare_code, (*known, *places)))
    return known if large or (holds_places and has_a_name) else []


def _is_a_country_or_region(value: str, reader: PlaceReader) -> bool:
    levels = {place.level for place in reader.readings(value)}
    return Level.STATE not in levels and not is_a_bare_code(value)


def _is_a_list(parts: Sequence[str], readings: Sequence[Readings]) -> bool:
    """Tell "DE, FR" and "Spain, UK" from "Lebanon, PA" and "Georgia, USA"."""
    if not all(readings):
        return False
    are_states = [{place.level is Level.STATE for place in places} for places in readings]
    are_all_codes = all(len(part) == 2 for part in parts)
    if are_all_codes and parts[-1].upper() != "US":
        return bool(set.intersection(*are_states))
    are_all_names = not any(map(is_a_bare_code, parts))
    return are_all_names and len(set.union(*are_states)) == 1
