"""Judges a column by the values of `one_of` or `contains`, unless those are places."""

import re
from collections.abc import Sequence

from leadfleet.config.word_lists import CELLS
from leadfleet.lists.rules.column import Column, agreed, heading_pattern
from leadfleet.lists.rules.date_bands import USUAL_BANDS
from leadfleet.lists.rules.number_reader import NumberReader
from leadfleet.lists.rules.phrases import Phrases
from leadfleet.lists.rules.quantities import Band, band_of
from leadfleet.lists.rules.spelling import boolean_of, keys_of, normalize
from leadfleet.records.codes import Verdict
from leadfleet.records.row import Cell, cell_text

_SEPARATOR = re.compile(r"[,;|/\n]")
_LANGUAGE_HEADING = heading_pattern("language")
_TICKS = frozenset(CELLS.words("tick"))
_CODE_CHARS = 2

MET, NOT_MET, UNKNOWN = Verdict


class ValueMatcher:
    """Tells whether a cell is one of some values or, with `among_several`, has one of them."""

    def __init__(
        self, values: Sequence[str], column: Column, numbers: NumberReader, *, among_several: bool
    ) -> None:
        values = [cell_text(value) for value in values]
        self._keys = {key for value in values for key in keys_of(value)}
        self._phrases = Phrases(values) if among_several else None
        self._numbers = numbers
        self._bands = _wanted_bands(values, numbers)
        self._booleans = _wanted_booleans(values, column)
        self._is_a_switch = bool(self._booleans) and all(map(_is_a_boolean_word, values))
        # Beside ticks or words for yes, an x may be a cross.
        says_yes = (boolean_of(cell_text(cell)) for cell in column.cells)
        self._x_is_a_tick = bool(self._booleans) and not any(says_yes)

    def verdict(self, cell: Cell) -> Verdict:
        text = cell_text(cell)
        if self._is_wanted(text):
            return MET
        if self._bands and (readings := self._numbers.readings(cell)):
            return agreed(map(self._band_verdict, readings))
        if self._booleans and (boolean := self._boolean_in(text)) is not None:
            return MET if boolean in self._booleans else NOT_MET
        verdict = self._phrases.verdict(str(cell)) if self._phrases else self._list_verdict(cell)
        is_unreadable = self._is_a_switch or (self._bands and text == "0")
        return UNKNOWN if verdict is NOT_MET and is_unreadable else verdict

    def _is_wanted(self, text: str) -> bool:
        return not self._keys.isdisjoint(keys_of(text))

    def _list_verdict(self, cell: Cell) -> Verdict:
        """Judge a cell that may list several values, where one was expected."""
        items = (part.strip(" \t\r[]'\"") for part in _SEPARATOR.split(str(cell)))
        return agreed(MET if self._is_wanted(item) else NOT_MET for item in items if item)

    def _boolean_in(self, text: str) -> bool | None:
        if text.lower() in _TICKS:
            return True if self._x_is_a_tick else None
        return boolean_of(text)

    def _band_verdict(self, band: Band) -> Verdict:
        if any(wanted.covers(band) for wanted in self._bands):
            return MET
        # The bands 10-50 and 50-100 only touch.
        overlaps = (wanted.low < band.high and band.low < wanted.high for wanted in self._bands)
        return UNKNOWN if any(overlaps) else NOT_MET


def _wanted_bands(values: Sequence[str], numbers: NumberReader) -> list[Band]:
    """Return the values that are bands of sizes. Codes such as 31-33 only look like bands."""
    bands = [band for band in map(band_of, values) if band and band.low < band.high]
    return bands if numbers.holds_sizes or not USUAL_BANDS.isdisjoint(bands) else []


def _wanted_booleans(values: Sequence[str], column: Column) -> set[bool]:
    """Return the values that say yes or no. Among other numbers or codes, 1 and "ja" do not."""
    booleans = {value: boolean_of(value) for value in values if value.isalnum() or len(value) < 3}
    wanted = {value: boolean for value, boolean in booleans.items() if boolean is not None}
    if any(len(value) > _CODE_CHARS for value in wanted):
        return set(wanted.values())
    is_all_of_them = len(wanted) == len(set(values))
    return set(wanted.values()) if is_all_of_them and not _holds_codes(column) else set()


def _holds_codes(column: Column) -> bool:
    """Tell whether a column holds short codes, such as those of languages, or grades."""
    if _LANGUAGE_HEADING.search(column.heading):
        return True
    texts = {normalize(cell_text(cell)) for cell in column.cells}
    codes = [text for text in texts if len(text) <= _CODE_CHARS and text not in _TICKS]
    return 2 * sum(boolean_of(code) is None for code in codes) >= max(len(texts), 3)


def _is_a_boolean_word(value: str) -> bool:
    return boolean_of(value) is not None and not value.isdecimal()
