"""Recovers the bands that a spreadsheet has turned into dates.

Excel takes 11-50 for November 1950, and saves it as a date, as "Nov-50" or as 18568.
"""

import re
from collections.abc import Iterator
from datetime import date

from leadfleet.config.word_lists import CELLS
from leadfleet.lists.rules.dates import month_named, periods_of
from leadfleet.lists.rules.quantities import Band, band_of
from leadfleet.records.clean_text import folded
from leadfleet.records.row import Cell, cell_text

USUAL_BANDS = frozenset(map(band_of, CELLS.words("usual_bands")))

_MONTH_AND_NUMBER = re.compile(r"([^\W\d_]+)[ ./-]{1,2}(\d\d?)|(\d\d?)[ ./-]{1,2}([^\W\d_]+)\.?")
_SERIAL_DIGITS = 5
_FIRST_YEAR_OF_A_LIST = 2010  # a day and a month get the year in which the file was opened


def bands_behind(cell: Cell, today: date) -> list[Band]:
    """Return the bands that would have become this cell. If any is a usual one, only those."""
    bands = set(_candidates(cell, today))
    return sorted(bands & USUAL_BANDS or bands)


def _candidates(cell: Cell, today: date) -> Iterator[Band]:
    text = folded(cell_text(cell))
    if text.isdecimal() and len(text) != _SERIAL_DIGITS:
        return
    if found := _MONTH_AND_NUMBER.fullmatch(text):
        month, number = month_named(found[1] or found[4]), int(found[2] or found[3])
        if month and month != number:
            yield Band(min(month, number), max(month, number))
        return
    for first, last in periods_of(cell, today).values():
        if first.day == 1 and first.month < first.year % 100:
            yield Band(first.month, first.year % 100)
        is_of_a_list = first == last and _FIRST_YEAR_OF_A_LIST <= first.year <= today.year
        if is_of_a_list and first.day != first.month:
            yield Band(min(first.day, first.month), max(first.day, first.month))
