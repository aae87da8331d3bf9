"""Reads back an export that a person has edited in a spreadsheet."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from leadfleet.domains.names import clean
from leadfleet.errors import BadInput
from leadfleet.lists.columns.website_column import normalize_heading
from leadfleet.lists.formats.file_formats import tables_in
from leadfleet.lists.formats.table import Line, Table, is_blank
from leadfleet.records.codes import Skip
from leadfleet.records.row import Cell, cell_text

_TOP_LINES = 60
_COLUMNS = (
    "domain",
    "segment",
    "override comment",
    "edit key",
    "machine segment",
    "overridden",
    "icp version",
)


class EditedRow(NamedTuple):
    """Holds leadfleet's own cells of one row. None stands for a column that the file lacks."""

    number: int  # as a spreadsheet shows it
    domain: str
    segment: str
    comment: Cell | None
    key: str | None
    machine_segment: str | None
    overridden: str | None
    icp_version: str | None = None


class _Header(NamedTuple):
    lines_before_rows: int
    places: dict[str, int]  # the index of each of leadfleet's columns that the table has


def read_edited(source: Path | BinaryIO, name: str) -> list[EditedRow]:
    """Return the rows of every sheet that has leadfleet's columns, since people copy rows about."""
    sheets = []
    with tables_in(source, name) as tables:
        for table in tables:
            if header := _find_header(table, name):
                sheets.append(list(_rows(table, header)))
    if not sheets:
        raise BadInput(
            f"{name} lacks the columns lf_domain and lf_segment. Give a file that leadfleet wrote, "
            "with those two kept, or a call sheet with its columns as they were."
        )
    return [row for rows in sheets for row in rows]


def _find_header(table: Table, name: str) -> _Header | None:
    candidates: Iterable[tuple[int, Line]] = enumerate(islice(table.lines(), _TOP_LINES), 1)
    if table.header:
        candidates = [(0, table.header)]
    for lines_before_rows, line in candidates:
        names = list(map(_own_column_name, line))
        if "domain" not in names and _is_a_call_sheet(line):
            names[_headings(line).index("website")] = "domain"
        if "domain" not in names or "segment" not in names:
            continue
        for column in _COLUMNS:
            if names.count(column) > 1:
                heading = "lf_" + column.replace(" ", "_")
                raise BadInput(f"{name} has two columns named {heading}. Remove or rename one.")
        places = {column: names.index(column) for column in _COLUMNS if column in names}
        return _Header(lines_before_rows, places)
    return None


def _is_a_call_sheet(line: Line) -> bool:
    """Tell whether a header is a call sheet's, whose website column stands for lf_domain."""
    return {"website", "why it fits"} <= set(_headings(line))


def _headings(line: Line) -> list[str]:
    return [normalize_heading(str(heading)) for heading in line]


def _own_column_name(heading: Cell) -> str:
    """Return "edit key" for lf_edit_key, and "" for a column that is not leadfleet's."""
    name = normalize_heading(str(heading))
    return name.removeprefix("lf ") if name.startswith("lf ") else ""


def _domain_in(text: str) -> str:
    """Return the domain of a cell that may be a link. Any other text stays as it is."""
    return text if isinstance(domain := clean(text), Skip) else domain


def _rows(table: Table, header: _Header) -> Iterator[EditedRow]:
    start = header.lines_before_rows
    for number, line in enumerate(islice(table.lines(), start, None), start + 1):
        cells = {column: line[i] if i < len(line) else "" for column, i in header.places.items()}
        texts = {column: cell_text(cell) for column, cell in cells.items()}
        repeats_header = normalize_heading(texts["segment"]) == "lf segment"
        if is_blank(line) or repeats_header:
            continue
        yield EditedRow(
            number,
            domain=_domain_in(texts["domain"]),
            segment=texts["segment"],
            comment=cells.get("override comment"),
            key=texts.get("edit key"),
            machine_segment=texts.get("machine segment"),
            overridden=texts.get("overridden"),
            icp_version=texts.get("icp version"),
        )
