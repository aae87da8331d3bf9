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
_SEPARATOR = re.compile(r"[;|/\n]")
_QUOTES = " \t\r[]'\""
_SAMPLE_CELLS = 2000  # distinct cells, by which a column of places is recognised

MET, NOT_MET, UNKNOWN = Verdict


class PlaceMatcher:
    """Tells whether a cell lies in one of some places or, with `among_several`, lists one."""

    def __init__(self, values: Sequence[str], reader: PlaceReader, *, among_several: bool) -> None:
        self._reader = reader
        self._among_several = among_several
        self._keys = {key for value in values for key in keys_of(value)}
        self._inside: set[str] = set()  # the codes that are wanted in every reading of a value
        self._maybe_inside: set[str] = set()
        names_of_states = []
        for value in values:
            if places := reader.readings(value):
                self._inside |= frozenset.intersection(*(place.codes for place in places))
                self._maybe_inside.update(*(place.codes | place.disputed for place in places))
                if places[0].level is Level.STATE and len(value) > 3:
                    names_of_states.append(value)
        self._countries_touched = {code[:2] for code in self._maybe_inside}
        self._names_of_states = Phrases(names_of_states if among_several else ())
        self._verdict_on = cache(self._judge)

    @classmethod
    def for_column(
        cls, values: Sequence[str], column: Column, *, among_several: bool
    ) -> Self | None:
        """Return a matcher if the column holds places, by its heading, its cells or the values."""
        level = level_in(column.heading)
        if level is None and _OTHER_HEADING.search(column.heading):
            return None
        # Sorted, so that the order of the rows makes no difference.
        texts = sorted(cell for cell in column.cells if isinstance(cell, str))
        texts = texts[:: len(texts) // _SAMPLE_CELLS + 1]
        reader = PlaceReader(column.heading, texts, values)
        known = [value for value in values if reader.readings(value)]
        if level is Level.COUNTRY:
            holds_places = bool(known)
        else:
            holds_places = len(known) == len(values) and _holds_places(reader, level, texts, values)
        return cls(values, reader, among_several=among_several) if holds_places else None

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
        if places := self._reader.readings(item):
            return agreed(map(self._verdict_on, places))
        # "Greater New York Area" is no name that is known, but has one in it.
        return MET if self._names_of_states.verdict(item) is MET else UNKNOWN

    def _judge(self, place: Place) -> Verdict:
        """Judge a place by each of its parts: EMEA is partly in the EU, and so is unknown."""
        return agreed(map(self._code_verdict, place.codes))

    def _code_verdict(self, code: str) -> Verdict:
        country = code[:2]
        if code in self._inside or country in self._inside:
            return MET
        if code in self._maybe_inside or country in self._maybe_inside:
            return UNKNOWN
        has_a_wanted_state = code in self._countries_touched
        return UNKNOWN if has_a_wanted_state else NOT_MET


def _holds_places(
    reader: PlaceReader, level: Level | None, texts: Collection[str], values: Sequence[str]
) -> bool:
    """Tell whether a column holds places, given that every value of the rule may be one."""
    names = [value for value in values if not is_a_bare_code(value)]
    if level or any(_is_a_country(reader.readings(name)) for name in names):
        return True
    places = [text for text in texts if reader.readings(text)]
    has_a_name = bool(names) or not all(map(is_a_bare_code, places))
    return has_a_name and 2 * len(places) > len(texts)


def _is_a_country(places: Readings) -> bool:
    return [place.level for place in places] == [Level.COUNTRY]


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
