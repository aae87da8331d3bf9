"""Reading back an export that a person has been at in a spreadsheet."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from leadfleet.errors import BadInput
from leadfleet.lists.columns.website_column import plain
from leadfleet.lists.formats.file_formats import tables_in
from leadfleet.lists.formats.table import Table, is_blank
from leadfleet.records.row import Cell, cell_text

_TOP_LINES = 60
_COLUMNS = ("domain", "segment", "override comment", "edit key", "machine segment", "overridden")


class EditedRow(NamedTuple):
    """None is a column that the file lacks."""

    number: int  # as a spreadsheet shows it
    domain: str
    segment: str
    comment: Cell | None
    key: str | None
    machine_segment: str | None
    overridden: str | None


def read_edited(source: Path | BinaryIO, name: str) -> list[EditedRow]:
    """From every sheet that has our columns, since people copy rows to sheets of their own."""
    with tables_in(source, name) as tables:
        found = [
            list(_rows(table, *header)) for table in tables if (header := _header(table, name))
        ]
    if not found:
        raise BadInput(
            f"{name} lacks the columns lf_domain and lf_segment. Give a file that leadfleet wrote, "
            "with those two kept."
        )
    return [row for rows in found for row in rows]


def _header(table: Table, name: str) -> tuple[int, list[int | None]] | None:
    """How many lines come before the rows, and the place of each of our columns."""
    top = enumerate(islice(table.lines(), _TOP_LINES), 1)
    for start, line in [(0, table.header)] if table.header else top:
        names = [
            plain(str(cell)).removeprefix("lf ") if plain(str(cell))[:3] == "lf " else ""
            for cell in line
        ]
        if "domain" in names and "segment" in names:
            if twice := [column for column in _COLUMNS if names.count(column) > 1]:
                column = twice[0].replace(" ", "_")
                raise BadInput(f"{name} has two columns named lf_{column}. Remove or rename one.")
            return start, [names.index(column) if column in names else None for column in _COLUMNS]
    return None


def _rows(table: Table, start: int, places: list[int | None]) -> Iterator[EditedRow]:
    for number, line in enumerate(islice(table.lines(), start, None), start + 1):
        cells = [None if p is None else line[p] if p < len(line) else "" for p in places]
        domain, segment, _, *rest = (None if cell is None else cell_text(cell) for cell in cells)
        if not is_blank(line) and plain(segment or "") != "lf segment":  # a repeated header
            yield EditedRow(number, domain or "", segment or "", cells[2], *rest)
