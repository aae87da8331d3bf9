"""A table of cells, before anything is known of what they mean."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from leadfleet.errors import BadInput
from leadfleet.records.row import Cell

MAX_ROWS = 2_000_000
MAX_BYTES = 1_000_000_000

Line = Sequence[Cell]


class Table(NamedTuple):
    lines: Callable[[], Iterator[Line]]  # each call starts from the top
    sheet: str = ""
    header: list[str] | None = None  # where it is known, and so every line is a lead


class Linked(str):
    """A workbook's cell that shows a label, and leads to an address."""

    __slots__ = ("target",)
    target: str


def address_in(cell: Cell) -> str:
    return cell.target if isinstance(cell, Linked) else str(cell)


def filled(line: Line) -> list[str]:
    return [text for cell in line if (text := str(cell).strip())]


def is_blank(line: Line) -> bool:
    return not (line and str(line[0]).strip()) and not filled(line)


def too_large(name: str, what: str) -> BadInput:
    return BadInput(
        f"{name} {what}. The limit is {MAX_ROWS:,} rows and {MAX_BYTES / 1e9:g} GB: split the "
        "list, or remove what it does not need."
    )
