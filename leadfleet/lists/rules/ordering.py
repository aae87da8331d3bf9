"""Sorts a column's cells by what the rules read in them: as dates, as numbers or as text."""

import re
from collections.abc import Callable, Iterable
from datetime import date

from leadfleet.lists.rules.column import Column
from leadfleet.lists.rules.date_matcher import DateReader
from leadfleet.lists.rules.dates import Period
from leadfleet.lists.rules.number_reader import NumberReader
from leadfleet.lists.rules.quantities import Band
from leadfleet.lists.rules.rule import is_placeholder
from leadfleet.records.clean_text import folded
from leadfleet.records.row import Cell, cell_text

_SAMPLE_CELLS = 500  # distinct ones, by which the kind of a column is told
_MAX_CHARS = 200
_DIGITS = re.compile("[0-9]+")
_PADDED_DIGITS = 15

_Key = Period | Band | str


def in_order(heading: str, cells: Iterable[Cell], today: date) -> list[Cell]:
    """Return a column's distinct cells, the lowest first.

    Blanks and placeholders are left out, and so is other text in a column of dates or numbers.
    """
    filled = [cell for cell in dict.fromkeys(cells) if not is_placeholder(cell_text(cell))]
    key_of = _reader_for(Column(heading, filled, today))
    keys = {cell: key for cell in filled if (key := key_of(cell)) is not None}
    return sorted(keys, key=keys.__getitem__)


def _reader_for(column: Column) -> Callable[[Cell], _Key | None]:
    """Return the function that gives a cell its key, by the reading that suits most cells."""
    sample = column._replace(cells=column.cells[:_SAMPLE_CELLS])
    dates = sum(map(bool, map(DateReader(sample).readings, sample.cells)))
    numbers = sum(map(bool, map(NumberReader(sample).readings, sample.cells)))
    if 2 * max(dates, numbers) < len(sample.cells):
        return _text_key
    # Numbers win a tie, since 2000 could be a year and 12000 a spreadsheet's count of days.
    if dates > numbers:
        date_reader = DateReader(column)
        return lambda cell: next(iter(date_reader.readings(cell)), None)
    number_reader = NumberReader(column)
    return lambda cell: max(number_reader.readings(cell), default=None)


def _text_key(cell: Cell) -> str:
    """Return a key by which case and accents do not count, and "2 sites" is before "12 sites"."""
    text = folded(cell_text(cell)[:_MAX_CHARS])
    return _DIGITS.sub(lambda digits: digits[0].zfill(_PADDED_DIGITS), text)
