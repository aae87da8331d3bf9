"""Defines the table of cells that every file format is read into, and the limits on its size."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from leadfleet.errors import BadInput
from leadfleet.records.row import Cell

MAX_ROWS = 2_000_000
MAX_BYTES = 1_000_000_000

Line = Sequence[Cell]


class Table(NamedTuple):
    """Gives the lines of one file or sheet, before anything is known of what they mean."""

    lines: Callable[[], Iterator[Line]]  # each call starts from the top
    sheet: str = ""
    header: list[str] | None = None  # where it is known, and so every line is a lead


class Linked(str):
    """Holds the text that a workbook's cell shows, with the `target` of its hyperlink."""

    __slots__ = ("target",)
    target: str


def address_in(cell: Cell) -> str:
    """Return the target of a cell's hyperlink, or else its text."""
    return cell.target if isinstance(cell, Linked) else str(cell)


def filled(line: Line) -> list[str]:
    """Return the stripped text of each cell that is not blank."""
    return [text for cell in line if (text := str(cell).strip())]


def is_blank(line: Line) -> bool:
    if line and str(line[0]).strip():  # the first cell settles it for most lines
        return False
    return not filled(line)


def too_large(name: str, what: str) -> BadInput:
    """Return the error for a list that is over a limit. `what` is like "has too many rows"."""
    return BadInput(
        f"{name} {what}. The limit is {MAX_ROWS:,} rows and {MAX_BYTES / 1e9:g} GB: split the "
        "list, or remove what it does not need."
    )
