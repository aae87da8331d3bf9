"""Reads the cells of a column as numbers and bands, in the light of the whole column."""

from datetime import date
from functools import cached_property

from leadfleet.lists.rules.column import Column, heading_pattern
from leadfleet.lists.rules.date_bands import USUAL_BANDS, bands_behind
from leadfleet.lists.rules.quantities import Band, NumberFormats
from leadfleet.records.percent import Percent
from leadfleet.records.row import Cell

_SIZE_HEADING = heading_pattern("company_size")
_CHANGE_HEADING = heading_pattern("change")
_MAX_CHARS = 80


class NumberReader:
    """Gives every band that a cell may stand for. A single number is a band with equal ends."""

    def __init__(self, column: Column) -> None:
        self._column = column
        self._formats = NumberFormats.of(cell for cell in column.cells if isinstance(cell, str))
        is_a_change = _CHANGE_HEADING.search(column.heading)
        self.holds_sizes = bool(_SIZE_HEADING.search(column.heading)) and not is_a_change

    def readings(self, cell: Cell) -> list[Band]:
        """Return the cell's possible readings. There is none if it states no number."""
        as_written = self.as_written(cell)
        if self.holds_sizes and any(band.high <= 0 for band in as_written):
            return []  # data vendors write 0 for a size that they do not know
        if not as_written:
            is_for_bands = self.holds_sizes or self._has_bands
            return bands_behind(cell, self._column.today) if is_for_bands else []
        return self._with_lost_bands(cell, as_written)

    def as_written(self, cell: Cell) -> list[Band]:
        """Return the readings of a cell that is taken for what it says."""
        if isinstance(cell, bool | date):
            return []
        if isinstance(cell, str):
            return self._formats.readings(cell[:_MAX_CHARS])
        number = cell.points if isinstance(cell, Percent) else cell
        return [Band(number, number)]

    def recovered_band(self, cell: Cell) -> str:
        """Return the one band that a spreadsheet has made this cell of, or "" if there is none."""
        if not self._may_have_lost_bands:
            return ""
        readings = self.readings(cell)
        if len(readings) != 1 or readings == self.as_written(cell):
            return ""
        return f"{readings[0].low:g}-{readings[0].high:g}"

    def _with_lost_bands(self, cell: Cell, as_written: list[Band]) -> list[Band]:
        """Add the bands that a number may be the date serial of, or put them in its place."""
        lost = self._serial_of(cell) if self._may_have_lost_bands else []
        if not lost:
            return as_written
        is_usual = USUAL_BANDS.issuperset(lost)
        if self._has_bands and not self._has_plain_numbers:
            return lost if is_usual else as_written + lost
        return as_written + lost if is_usual else as_written

    def _serial_of(self, cell: Cell) -> list[Band]:
        is_whole = str(cell).strip().removesuffix(".0").isdecimal()
        return bands_behind(cell, self._column.today) if is_whole else []

    @cached_property
    def _may_have_lost_bands(self) -> bool:
        return self._has_bands or (self.holds_sizes and not self._has_plain_numbers)

    @cached_property
    def _has_bands(self) -> bool:
        bands = (band for cell in self._column.cells for band in self.as_written(cell))
        return any(band.low < band.high for band in bands)

    @cached_property
    def _has_plain_numbers(self) -> bool:
        """Tell whether any cell is a number for certain. Columns of bands have 0 and 1 too."""
        return any(
            any(1 < band.low == band.high for band in self.as_written(cell))
            and not self._serial_of(cell)
            for cell in self._column.cells
        )
