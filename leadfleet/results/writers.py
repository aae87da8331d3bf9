"""Writes a sheet as CSV, .xlsx or JSON Lines. In none of them can text run as a formula."""

import io
import json
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from leadfleet.errors import BadInput, GiveOption
from leadfleet.records.clean_text import FORMULA_STARTS
from leadfleet.records.export_columns import Column, Holds
from leadfleet.records.row import Cell, Cells


class Sheet(NamedTuple):
    """Holds a table to export. Its `lines` may be a generator, which can be read only once."""

    theirs: list[str]  # the names of the list's own columns
    ours: list[Column]
    lines: Iterable[list[Cell]]
    icp: Sequence[Sequence[Sequence[Cell]]] = ()  # tables for a workbook's second sheet
    wraps_text: bool = False  # in a workbook, since it is to be read as it is

    @property
    def header(self) -> list[str]:
        return [*self.theirs, *(column.name for column in self.ours)]

    def records(self) -> Iterator[Cells]:
        """Yield each line as a dict. A repeated column name gets its column's number added."""
        ours = [column.name for column in self.ours]
        keys: list[str] = []
        for number, name in enumerate(self.theirs, 1):
            keys.append(name if name not in keys + ours else f"{name} (column {number})")
        for line in self.lines:
            plain = (cell.value if isinstance(cell, Enum) else cell for cell in line)
            yield dict(zip(keys + ours, plain, strict=True))


Writer = Callable[[Path, Sheet], None]

# Phone numbers, negative numbers and dashes start like a formula but can call nothing.
_HARMLESS = re.compile(r"[+-][\d\s().,/%$€£-]*(?:(?<=[\d\s])(?:x|ext\.?) ?\d+)?", re.IGNORECASE)
# These are Excel's limits.
_XLSX_ROWS = 1_048_576
_XLSX_CHARS = 32_767

_MIN_WIDTH = 18  # of a workbook's column, in characters
_MAX_WIDTH = 45


def writer_for(path: Path) -> Writer:
    """Return the writer for a path's suffix, or raise `BadInput` if there is none."""
    writers = {".csv": _write_csv, ".xlsx": _write_xlsx, ".jsonl": _write_jsonl}
    if path.suffix.lower() not in writers:
        raise BadInput(
            f"Cannot tell how to write {path.name}. End its name in .csv, .xlsx or .jsonl."
        )
    return writers[path.suffix.lower()]


def check_workbook(lines: Iterable[Sequence[Cell]]) -> None:
    """Refuse a list that no workbook could hold."""
    for row, line in enumerate(lines):
        _check_line(row, line)


def stream_csv(stream: TextIO, content: Sheet) -> None:
    lines: Iterable[Sequence[Cell]] = chain([content.header], content.lines)
    stream.writelines(csv_line(_csv_texts(line)) for line in lines)


def stream_json_lines(stream: TextIO, content: Sheet) -> None:
    stream.writelines(json.dumps(record, default=str) + "\n" for record in content.records())


def _write_csv(path: Path, content: Sheet) -> None:
    # Excel reads UTF-8 only after a byte-order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        stream_csv(stream, content)


def write_csv_lines(path: Path, lines: Iterable[bytes]) -> None:
    """Write a CSV file of lines that come from another, whose first has the byte-order mark."""
    with path.open("wb", buffering=2**20) as stream:
        stream.writelines(lines)


def csv_line(texts: Iterable[str]) -> str:
    """Join cells as `csv.writer` does, which takes three times as long over long texts."""
    cells = [
        '"' + text.replace('"', '""') + '"'
        if "," in text or '"' in text or "\n" in text or "\r" in text
        else text
        for text in texts
    ]
    return (",".join(cells) or '""') + "\r\n"


def _csv_texts(line: Sequence[Cell]) -> list[str]:
    """Format a line's cells. Most start with a letter or a digit, and need no closer look."""
    return [c if isinstance(c, str) and (not c or c[0].isalnum()) else csv_text(c) for c in line]


def csv_text(cell: Cell) -> str:
    """Format a cell. Text that a spreadsheet would run as a formula gets an apostrophe first."""
    if isinstance(cell, str):
        start = cell.lstrip()
        is_formula = start[:1] in FORMULA_STARTS and not _HARMLESS.fullmatch(start)
        return f"'{cell}" if is_formula else cell
    if isinstance(cell, bool):
        return "true" if cell else "false"
    return f"{Decimal(repr(cell)):f}" if isinstance(cell, float) else str(cell)


def _write_jsonl(path: Path, content: Sheet) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        stream_json_lines(stream, content)


def _write_xlsx(path: Path, content: Sheet) -> None:
    from xlsxwriter.exceptions import FileCreateError

    # Packed in memory, since an archive that fails to write complains again when it is collected.
    packed = io.BytesIO()
    try:
        _pack_xlsx(packed, content)
    except FileCreateError as error:
        raise error.args[0] from None
    path.write_bytes(packed.getbuffer())


def _pack_xlsx(stream: io.BytesIO, content: Sheet) -> None:
    from xlsxwriter import Workbook

    from leadfleet.results.bulk_worksheet import BulkWorksheet

    theirs, ours, lines, icp, wraps_text = content
    header = content.header
    holds = {place: column.holds for place, column in enumerate(ours, len(theirs))}
    with (
        tempfile.TemporaryDirectory(prefix="leadfleet-") as parts,
        Workbook(stream, {"constant_memory": True, "use_zip64": True, "tmpdir": parts}) as book,
    ):
        sheet = book.add_worksheet("Leads", BulkWorksheet)
        formats: dict[type, Any] = {
            date: book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        style = book.add_format({"text_wrap": True, "valign": "top"}) if wraps_text else None
        _write_header(book, sheet, header, holds, style)

        link_columns = {place for place, kind in holds.items() if kind is Holds.LINK}
        sheet.begin_rows(len(header), link_columns, formats | {str: style})
        row = 0
        for row, line in enumerate(lines, 1):
            if sheet.append_row(row, line) > _XLSX_CHARS or row == _XLSX_ROWS:
                _check_line(row, line)
        sheet.autofilter(0, 0, row, len(header) - 1)
        if icp:  # HubSpot imports no workbook of two sheets
            _write_icp(book, icp)


def _write_header(
    book: Any, sheet: Any, header: Sequence[str], holds: dict[int, Holds], style: Any
) -> None:
    """Write a bold, frozen header row, and set each column's width and style."""
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, book.add_format({"bold": True}))
    for column, name in enumerate(header):
        if holds.get(column) in (Holds.PROSE, Holds.LINK):
            width = _MAX_WIDTH
        else:
            width = min(max(len(name) + 4, _MIN_WIDTH), _MAX_WIDTH)
        sheet.set_column(column, column, width, style)
        _write_text(sheet, 0, column, name)


def _write_icp(book: Any, tables: Sequence[Sequence[Sequence[Cell]]]) -> None:
    sheet = book.add_worksheet("ICP")
    bold = book.add_format({"bold": True})
    sheet.set_column(0, 5, 20)
    sheet.set_column(1, 1, 80, book.add_format({"text_wrap": True}))
    row = 0
    for table in tables:
        sheet.set_row(row, None, bold)
        for line in table:
            for column, cell in enumerate(line):
                if isinstance(cell, str):
                    _write_text(sheet, row, column, cell)
                else:
                    sheet.write_number(row, column, cell)
            row += 1
        row += 1


def _check_line(row: int, line: Sequence[Cell]) -> None:
    if row == _XLSX_ROWS:
        raise BadInput(
            f"A workbook holds {_XLSX_ROWS:,} rows.", GiveOption("Use {} with .csv.", "out")
        )
    for column, cell in enumerate(line):
        if isinstance(cell, str) and len(cell) > _XLSX_CHARS:
            _check_text(row, column, cell)


def _check_text(row: int, column: int, text: str) -> None:
    if len(text) > _XLSX_CHARS:
        raise BadInput(
            f"Row {row + 1} has {len(text):,} characters in column {column + 1}, and a workbook's "
            f"cell holds {_XLSX_CHARS:,}.",
            GiveOption("Use {} with .csv.", "out"),
        )


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    _check_text(row, column, text)
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own XML
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
