"""Reads a column of dates, and judges it by `within_days`."""

import re
from collections.abc import Collection, Sequence
from datetime import date, timedelta

from leadfleet.lists.rules.column import Column, agreed
from leadfleet.lists.rules.dates import Order, Period, periods_of
from leadfleet.records.codes import Verdict
from leadfleet.records.row import Cell

_THREE_NUMBERS = re.compile(r"\s*\d\d?([./ -]) ?\d\d?\1 ?\d\d")
# Databases and spreadsheets write their own day zero for a date that they do not have.
_LAST_DAY_ZERO = date(1904, 1, 1)
_UNIX_DAY_ZERO = (date(1969, 12, 31), date(1970, 1, 1))


class DateReader:
    """Gives every period that a cell may stand for, in the light of the whole column."""

    def __init__(self, column: Column) -> None:
        self._today = column.today
        self._orders = _possible_orders(column.cells, column.today)

    def readings(self, cell: Cell) -> list[Period]:
        """Return the cell's possible readings, in the order of `Order`."""
        periods = periods_of(cell, self._today)
        return [p for order, p in periods.items() if order is None or order in self._orders]


class DateMatcher:
    """Tells whether a date lies in the last so many days, today included."""

    def __init__(self, days: float, column: Column) -> None:
        self._earliest = column.today - timedelta(days=days)
        self._latest = column.today + timedelta(days=1)  # it is tomorrow in some time zones
        self._dates = DateReader(column)

    def verdict(self, cell: Cell) -> Verdict:
        return agreed(map(self._verdict_on, self._dates.readings(cell)))

    def _verdict_on(self, period: Period) -> Verdict:
        if period.first <= _LAST_DAY_ZERO or period.last in _UNIX_DAY_ZERO:
            return Verdict.UNKNOWN
        if period.last < self._earliest:
            return Verdict.NOT_MET
        # A date that is still to come is a mistake, or is not what the rule was written for.
        return Verdict.MET if self._earliest <= period.first <= self._latest else Verdict.UNKNOWN


def _possible_orders(cells: Sequence[Cell], today: date) -> Collection[Order]:
    """Return the orders in which all of a column's dates are valid, or every order if none is."""
    orders = set(Order)
    separators = set()
    for cell in cells:
        found = _THREE_NUMBERS.match(str(cell))
        if found and (periods := periods_of(cell, today)):
            orders.intersection_update(periods)
            separators.add(found[1])
    # The countries that write 03.04.2026 with dots put the day first.
    if separators == {"."} and Order.DAY_FIRST in orders:
        return {Order.DAY_FIRST}
    return orders or set(Order)
