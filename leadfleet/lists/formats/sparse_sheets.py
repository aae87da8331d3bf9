"""Closes the gaps in a sheet whose few cells lie far apart, as when one has strayed to the end.

calamine holds a sheet as a full grid, so such a file of 5 KB would take gigabytes.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from xlsxwriter.utility import xl_col_to_name

from leadfleet.lists.formats.sheet_details import column_number

_SMALL_GRID = 1_000_000  # cells
_MOST_BLANKS_FOR_A_CELL = 50
_LONGEST_GAP = 30  # rows or columns. Shorter ones stay, so that columns keep their numbers.
_CELL_TAG = re.compile(rb"<(?:\w+:)?c[ >]")
_DIMENSION = re.compile(rb"<(?:\w+:)?dimension [^>]*/>")
# The first 26 columns and 9,999 rows are taken as used, since most cells are among them.
_FAR_COLUMN = re.compile(rb'[":]([A-Z]{2,3})\d+"')
_FAR_ROW = re.compile(rb'(?: r="|ref="[A-Z]+\d+:)[A-Z]*(\d{5,7})"')
_PLACE_ATTRIBUTE = re.compile(rb'(<(?:\w+:)?(?:c|row|hyperlink) (?:[^>]* )?(?:r|ref)=")([^"]*)')
_PLACE = re.compile(rb"([A-Z]*)(\d+)")


class Grid(NamedTuple):
    """Gives the most rows and columns that a sheet can reach to, and how many cells it has."""

    rows: int
    columns: int
    cells: int

    @classmethod
    def of(cls, xml: bytes) -> "Grid":
        """Measure a sheet by its cells, since the size that it states may be wrong."""
        columns = (column_number(name.decode()) + 1 for name in set(_FAR_COLUMN.findall(xml)))
        rows = max((int(row[1]) for row in _FAR_ROW.finditer(xml)), default=9999)
        cells = xml.count(b"<c ") or len(_CELL_TAG.findall(xml))
        return cls(rows, max(columns, default=26), cells)

    @property
    def size(self) -> int:
        return self.rows * self.columns

    @property
    def is_sparse(self) -> bool:
        return self.size > _SMALL_GRID + self.cells * _MOST_BLANKS_FOR_A_CELL


def without_gaps(xml: bytes) -> bytes:
    """Return a sheet's XML with each long run of empty rows or columns cut to one."""
    attributes = (attribute[2] for attribute in _PLACE_ATTRIBUTE.finditer(xml))
    places = [place for text in attributes for place in _PLACE.findall(text)]
    rows = _renumbered(int(row) for _, row in places)
    columns = _renumbered(column_number(name.decode()) for name, _ in places if name)

    def move(place: re.Match[bytes]) -> bytes:
        name, row = place.groups()
        column = xl_col_to_name(columns[column_number(name.decode())]) if name else ""
        return f"{column}{rows[int(row)]}".encode()

    moved = _PLACE_ATTRIBUTE.sub(lambda found: found[1] + _PLACE.sub(move, found[2]), xml)
    return _DIMENSION.sub(b"", moved)


def _renumbered(used: Iterable[int]) -> dict[int, int]:
    numbers = {}
    last_old = last_new = 0
    for number in sorted(set(used)):
        step = number - last_old
        last_new += step if step <= _LONGEST_GAP else 2
        last_old = number
        numbers[number] = last_new
    return numbers
