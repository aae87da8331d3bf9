"""Writes a table's rows as lines of text, with every cell in its column."""

from typing import NamedTuple

from leadfleet.records.page import CELL_EDGE

_LONGEST_CELL = 400  # a longer one is a column of the page's layout
_LONGEST_REPEATED = 60
_MAX_SPAN = 30


class Cell(NamedTuple):
    """Holds a cell's text, and how many columns and rows it spans."""

    text: str
    columns: int
    rows: int


def parse_span(attribute: str | None) -> int:
    """Return the value of a colspan or rowspan attribute, within sane limits."""
    digits = (attribute or "").strip()[:4]
    return min(max(int(digits), 1), _MAX_SPAN) if digits.isdecimal() else 1


class TableText:
    """Collects one table's cells row by row, and repeats a cell in each place that it spans."""

    def __init__(self) -> None:
        self.cells: list[Cell] = []  # of the row being read
        self.holds_a_table = False
        self._rowspans: dict[int, Cell] = {}  # by column

    def end_row(self) -> str | None:
        """Finish the row and return it as one line, or None if it only lays out blocks of text."""
        cells, self.cells = self.cells, []
        texts: list[str] = []
        for cell in cells:
            self._fill_from_above(texts)
            repeated = cell.text if len(cell.text) <= _LONGEST_REPEATED else "(same)"
            for number in range(cell.columns):
                if cell.rows > 1:
                    self._rowspans[len(texts)] = Cell(repeated, 1, cell.rows - 1)
                texts.append(repeated if number else cell.text)
        self._fill_from_above(texts)
        is_one_cell = len(cells) == 1 and len(texts) == cells[0].columns
        if is_one_cell or self.holds_a_table or any(len(text) > _LONGEST_CELL for text in texts):
            return None
        return CELL_EDGE.join(texts) if any(texts) else ""

    def _fill_from_above(self, texts: list[str]) -> None:
        """Append the cells of earlier rows that span down into the next columns."""
        while above := self._rowspans.pop(len(texts), None):
            if above.rows > 1:
                self._rowspans[len(texts)] = above._replace(rows=above.rows - 1)
            texts.append(above.text)
