"""Parses dates as exports hold them: "2026-03-04T10:00Z", "3/4/26", "4. März 2026", 46085."""

import re
from calendar import monthrange
from collections import defaultdict
from contextlib import suppress
from datetime import date, timedelta
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from leadfleet.config.data_files import read_table
from leadfleet.records.clean_text import folded
from leadfleet.records.row import Cell, cell_text

_DATA = read_table("dates.toml")
_IGNORED = frozenset(_DATA["ignored"].split())
_MAX_CHARS = 80
_TIME = re.compile(
    r"[t ]\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[ap]\.?m\.?)?( ?(z|utc|[a-z]{2,3}t)\b)?"
    r"( ?[+-]\d\d(:?\d\d)?)?( ?\(.*\))?"
)
_NUMBER = re.compile(r"[0-9]+")
_WORD = re.compile(r"[^\W\d_]+")
_SERIAL = re.compile(r"([0-9]{5})(?:[.,][0-9]+)?")
_EPOCH = re.compile(r"([0-9]{9,10})(?:[0-9]{3}|\.[0-9]+)?")  # seconds, or milliseconds
_COMPACT = re.compile(r"((?:19|20)[0-9]{2})([0-9]{2})([0-9]{2})?")
_MONTH_AND_SHORT_YEAR = re.compile(r"[^\W\d_]+-[0-9]{2}")  # how Excel shows a month: Mar-26
_SERIAL_ZERO = date(1899, 12, 30)
_EPOCH_ZERO = date(1970, 1, 1)
_YEARS_AHEAD = 10  # a year of two digits that lies further ahead is in the last century
_YEARS_OF_A_LEADING_YEAR = 6  # 13/04/26 is not taken for a day in 2013


class Order(Enum):
    """Names the order of the parts in a date of three numbers, such as 03/04/26."""

    DAY_FIRST = auto()
    MONTH_FIRST = auto()
    YEAR_FIRST = auto()


class Period(NamedTuple):
    """Holds a day, or a longer time such as a month, with both ends included."""

    first: date
    last: date


Periods = dict[Order | None, Period]  # the key is None where the order is not in doubt


def periods_of(cell: Cell, today: date) -> Periods:
    """Return each period that a cell can mean. There is none if it is no date."""
    if isinstance(cell, date):
        return _without_doubt(_period(cell.year, cell.month, cell.day))
    text = _TIME.sub(" ", folded(cell_text(cell)[:_MAX_CHARS])).strip()
    if day := _from_a_count(text):
        return {None: Period(day, day)}
    compact = _COMPACT.fullmatch(text)
    numbers = list(filter(None, compact.groups())) if compact else _NUMBER.findall(text)
    words = [word for word in _WORD.findall(text) if word not in _IGNORED]
    if words:
        return _without_doubt(_from_words(text, words, numbers, today))
    if len(numbers) == 3 and len(numbers[0]) <= 2:
        return _in_each_order(numbers, today)
    return _without_doubt(_from_numbers(numbers))


def month_named(word: str) -> int | None:
    """Return the number of the month that a folded word names or abbreviates."""
    return _months().get(word)


def _without_doubt(period: Period | None) -> Periods:
    return {None: period} if period else {}


def _from_a_count(text: str) -> date | None:
    """Read a spreadsheet's count of days, or a Unix time."""
    if serial := _SERIAL.fullmatch(text):
        return _SERIAL_ZERO + timedelta(days=int(serial[1]))
    if epoch := _EPOCH.fullmatch(text):
        return _EPOCH_ZERO + timedelta(seconds=int(epoch[1]))
    return None


def _from_words(text: str, words: list[str], numbers: list[str], today: date) -> Period | None:
    """Read a date that names its month, or a quarter."""
    if len(words) > 1 or not 1 <= len(numbers) <= 2:
        return None
    *rest, year = sorted(numbers, key=lambda number: len(number) == 4)
    if words == ["q"]:
        return _quarter(int(year), int(rest[0])) if rest and len(year) == 4 else None
    month = month_named(words[0])
    has_a_year = rest or len(year) == 4 or _MONTH_AND_SHORT_YEAR.fullmatch(text)
    if month is None or not has_a_year:
        return None
    return _period(_year(year, today), month, *map(int, rest))


def _from_numbers(numbers: list[str]) -> Period | None:
    """Read a year, a month of a year, or a day that is written with its year first."""
    if not 1 <= len(numbers) <= 3:
        return None
    year, *rest = sorted(numbers, key=len, reverse=True) if len(numbers) == 2 else numbers
    return _period(*map(int, (year, *rest))) if len(year) == 4 else None


def _in_each_order(numbers: list[str], today: date) -> Periods:
    first, second, third = numbers
    year = _year(third, today)
    periods = {
        Order.DAY_FIRST: _period(year, int(second), int(first)),
        Order.MONTH_FIRST: _period(year, int(first), int(second)),
    }
    leading_year = _year(first, today)
    if len(third) <= 2 and 0 <= today.year - leading_year <= _YEARS_OF_A_LEADING_YEAR:
        periods[Order.YEAR_FIRST] = _period(leading_year, int(second), int(third))
    return {order: period for order, period in periods.items() if period}


def _year(digits: str, today: date) -> int:
    """Return the year that two or four digits stand for, or 0 if there are not that many."""
    if len(digits) != 2:
        return int(digits) if len(digits) == 4 else 0
    year = 2000 + int(digits)
    return year if year <= today.year + _YEARS_AHEAD else year - 100


def _quarter(year: int, number: int) -> Period | None:
    first, last = _period(year, 3 * number - 2), _period(year, 3 * number)
    return Period(first.first, last.last) if first and last else None


def _period(year: int, month: int | None = None, day: int | None = None) -> Period | None:
    """Return a year, a month or a day, or None if the calendar has no such thing."""
    with suppress(ValueError, OverflowError):
        if month is None:
            return Period(date(year, 1, 1), date(year, 12, 31))
        if day is None:
            return Period(date(year, month, 1), date(year, month, monthrange(year, month)[1]))
        return Period(date(year, month, day), date(year, month, day))
    return None


@cache
def _months() -> dict[str, int]:
    months_by_start = defaultdict(set)
    for number, names in _DATA["months"].items():
        for name in names.split():
            for length in range(3, len(name) + 1):
                months_by_start[name[:length]].add(int(number))
    return {start: months.pop() for start, months in months_by_start.items() if len(months) == 1}
