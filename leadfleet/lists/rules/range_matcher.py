"""Judges a column of numbers by `min` and `max`."""

import math

from leadfleet.lists.rules.column import Column, agreed, heading_pattern
from leadfleet.lists.rules.dates import periods_of
from leadfleet.lists.rules.number_reader import NumberReader
from leadfleet.lists.rules.quantities import Band
from leadfleet.records.codes import Verdict
from leadfleet.records.row import Cell

_YEAR_HEADING = heading_pattern("year")
_FRACTIONS = Band(-1, 1)
_POSSIBLE_YEARS = Band(1000, 2100)
_USUAL_YEARS = Band(1800, 2100)


class RangeMatcher:
    """Tells whether a number, or all of a band, lies within two limits."""

    def __init__(
        self, low: float | None, high: float | None, column: Column, numbers: NumberReader
    ) -> None:
        self._wanted = Band(-math.inf if low is None else low, math.inf if high is None else high)
        self._column = column
        self._numbers = numbers
        limits = [limit for limit in (low, high) if limit is not None]
        limits_are_years = _POSSIBLE_YEARS.covers(Band(min(limits), max(limits)))
        self._holds_years = limits_are_years and self._looks_like_years()
        limits_are_points = max(map(abs, limits)) > 1
        self._may_hold_fractions = limits_are_points and self._looks_like_percentages()

    def verdict(self, cell: Cell) -> Verdict:
        readings = self._years(cell) if self._holds_years else self._numbers.readings(cell)
        if self._may_hold_fractions and "%" not in str(cell):
            # A percentage that has lost its format is 0.25, where the rule says 25.
            fractions = [band for band in readings if _FRACTIONS.covers(band)]
            readings = readings + [Band(100 * low, 100 * high) for low, high in fractions]
        return agreed(map(self._verdict_on, readings))

    def _verdict_on(self, band: Band) -> Verdict:
        if self._wanted.covers(band):
            return Verdict.MET
        return Verdict.UNKNOWN if self._wanted.overlaps(band) else Verdict.NOT_MET

    def _years(self, cell: Cell) -> list[Band]:
        """Read a year, or the year of a date. Such stand-ins as 0 and 9999 are no years."""
        bands = self._numbers.as_written(cell)
        if not bands:
            periods = periods_of(cell, self._column.today).values()
            bands = [Band(period.first.year, period.last.year) for period in periods]
        return list(filter(_POSSIBLE_YEARS.overlaps, bands))

    def _looks_like_years(self) -> bool:
        if self._numbers.holds_sizes:
            return False
        if _YEAR_HEADING.search(self._column.heading):
            return True
        bands = (band for cell in self._column.cells for band in self._numbers.as_written(cell))
        are_years = [_USUAL_YEARS.covers(band) for band in bands if 0 < band.high != 9999]
        return sum(are_years) > 0.8 * len(are_years)

    def _looks_like_percentages(self) -> bool:
        """Tell whether bare numbers stand among percentages, or are all fractions of 1."""
        cells = self._column.cells
        if any("%" in str(cell) for cell in cells):
            return True
        if self._numbers.holds_sizes:
            return False
        bands = [band for cell in cells for band in self._numbers.as_written(cell)]
        has_a_fraction = any(0 < abs(band.high) < 1 for band in bands)
        return has_a_fraction and all(map(_FRACTIONS.covers, bands))
