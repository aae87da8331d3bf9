"""A table's rows as lines, with every cell in its column."""

from typing import NamedTuple

from leadfleet.records.page import CELL_EDGE

_LONGEST_CELL = 400  # a longer one is a column of the page's layout
_LONGEST_REPEATED = 60
_WIDEST = 30


class Cell(NamedTuple):
    text: str
    columns: int
    rows: int


def span(attribute: str | None) -> int:
    digits = (attribute or "").strip()[:4]
    return min(max(int(digits), 1), _WIDEST) if digits.isdecimal() else 1


class TableText:
    def __init__(self) -> None:
        self.cells: list[Cell] = []  # of the row being read
        self.holds_a_table = False
        self._reaching_down: dict[int, Cell] = {}  # by column

    def end_row(self) -> str | None:
        """The row as one line, or None if it only lays out blocks of text."""
        cells, self.cells = self.cells, []
        texts: list[str] = []
        for cell in cells:
            self._fill_from_above(texts)
            repeated = cell.text if len(cell.text) <= _LONGEST_REPEATED else "(same)"
            for number in range(cell.columns):
                if cell.rows > 1:
                    self._reaching_down[len(texts)] = Cell(repeated, 1, cell.rows - 1)
                texts.append(repeated if number else cell.text)
        self._fill_from_above(texts)
        alone = len(cells) == 1 and len(texts) == cells[0].columns
        if alone or self.holds_a_table or any(len(text) > _LONGEST_CELL for text in texts):
            return None
        return CELL_EDGE.join(texts) if any(texts) else ""

    def _fill_from_above(self, texts: list[str]) -> None:
        while above := self._reaching_down.pop(len(texts), None):
            if above.rows > 1:
                self._reaching_down[len(texts)] = above._replace(rows=above.rows - 1)
            texts.append(above.text)
