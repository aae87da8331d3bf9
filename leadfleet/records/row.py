"""Defines a row of a lead list."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Skip
from leadfleet.records.website import Website

Cell = str | int | float | bool | date  # all but text come from workbooks, JSON and Python
Cells = dict[str, Cell]  # a row, by the names of its columns
FIRST_ROW = 2  # as a spreadsheet numbers them, below the header
_EXAMPLE_ROWS = 200
_EXAMPLE_CHARS = 30


class Row(NamedTuple):
    """Holds a row's cells, and the domain that was found in them or why none was."""

    domain: str  # empty when the cell holds none
    skip: Skip | None
    cells: Sequence[Cell]
    source: str = ""  # the column that its address came from, if not the list's usual one
    # A stored row may have a key in place of its domain. `resolved` fills in these two from that.
    key: str = ""
    website: Website | None = None

    def resolved(self, website: Website | None) -> "Row":
        """Return a row that has a key for a domain, with what is known of its website."""
        if website is None:
            return self._replace(key=self.domain)
        return self._replace(
            domain=website.domain, skip=website.skip, key=self.domain, website=website
        )

    def cell(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else ""

    def text(self, column: int) -> str:
        return cell_text(self.cell(column))


def cell_text(cell: Cell) -> str:
    """Return a cell as one line, without the ".0" that workbooks give a count such as 12."""
    text = tidy(str(cell))
    return whole if (whole := text.removesuffix(".0")).isdecimal() else text


def examples_of(rows: Sequence[Row], width: int) -> list[list[str]]:
    """Return up to three different values from the top of each column, each cut short."""
    examples = []
    for column in range(width):
        distinct = dict.fromkeys(row.text(column)[:_EXAMPLE_CHARS] for row in rows[:_EXAMPLE_ROWS])
        examples.append([text for text in distinct if text][:3])
    return examples
