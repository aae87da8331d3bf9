"""Reads .xlsx workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from leadfleet.domains.names import clean
from leadfleet.errors import BadInput
from leadfleet.lists.formats import table
from leadfleet.lists.formats.sheet_details import Details, Place, column_number, read_details
from leadfleet.lists.formats.sparse_sheets import Grid, without_gaps
from leadfleet.lists.formats.table import Line, Linked, Table
from leadfleet.records.codes import Skip
from leadfleet.records.percent import Percent
from leadfleet.records.row import Cell

_MAX_CELLS = 100_000_000  # a sheet is held as a full grid, however few cells are filled
_MAX_SPARSE_CELLS = 10_000_000
_DIMENSION = re.compile(rb'dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')


def read_workbook(path: Path, name: str) -> list[Table]:
    """Return a table for each visible sheet that has cells."""
    try:
        with path.open("rb") as file:  # by its content, whatever its name ends in
            stream = _compacted(file, name)
            with zipfile.ZipFile(stream) as archive:
                details = read_details(archive)
            stream.seek(0)
            book = CalamineWorkbook.from_filelike(stream)
        sheets = [
            book.get_sheet_by_name(sheet, load_merged_cells=False) for sheet in _visible(book)
        ]
    except (zipfile.BadZipFile, zlib.error, CalamineError, ElementTree.ParseError, KeyError):
        raise BadInput(
            f"{name} is not a whole .xlsx workbook. Save the list again as .xlsx or CSV."
        ) from None
    tables = []
    for sheet in sheets:
        if sheet.start:
            sheet_details = details.get(sheet.name, Details({}, {}))
            tables.append(Table(partial(_lines, sheet, sheet_details), sheet.name))
    return tables


def sheet_names(path: Path) -> list[str]:
    """Return the names of a workbook's visible sheets, or none if the file is not a workbook."""
    with suppress(CalamineError), path.open("rb") as file:
        if zipfile.is_zipfile(file):
            file.seek(0)
            return _visible(CalamineWorkbook.from_filelike(file))
    return []


def _visible(book: CalamineWorkbook) -> list[str]:
    return [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]


def _compacted(file: BinaryIO, name: str) -> BinaryIO:
    """Return the workbook as it is or, if a sheet's cells lie far apart, a copy without gaps."""
    with zipfile.ZipFile(file) as archive:
        _check_size(archive, name)
        sheets = (part for part in archive.namelist() if "worksheets/" in part)
        sparse = {part for part in sheets if Grid.of(archive.read(part)).is_sparse}
        if not sparse:
            return file
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as compact:
            for part in dict.fromkeys(archive.namelist()):
                content = archive.read(part)
                compact.writestr(part, _compact_sheet(content, name) if part in sparse else content)
        return copy


def _compact_sheet(xml: bytes, name: str) -> bytes:
    compact = without_gaps(xml)
    grid = Grid.of(compact)
    if grid.is_sparse and grid.size > _MAX_SPARSE_CELLS:
        raise BadInput(
            f"{name} has a sheet with a few cells scattered over {grid.columns:,} columns. Copy "
            "the list to a new workbook, or save it as CSV."
        )
    return compact


def _check_size(archive: zipfile.ZipFile, name: str) -> None:
    """Refuse a workbook that would take too much memory to read."""
    if sum(part.file_size for part in archive.infolist()) > table.MAX_BYTES:
        raise table.too_large(name, "unpacks to too much")
    if archive.testzip():  # a part that is longer than it claims fails its checksum
        raise zipfile.BadZipFile
    for part in archive.namelist():
        with archive.open(part) as stream:
            last_cell = _DIMENSION.search(stream.read(4096))
        if not last_cell:
            continue
        column, row = (group.decode() for group in last_cell.groups())
        if (column_number(column) + 1) * int(row) > _MAX_CELLS:
            raise table.too_large(name, f"has a sheet that reaches to {column}{row}")


def _lines(sheet: CalamineSheet, details: Details) -> Iterator[Line]:
    first_column = sheet.start[1] if sheet.start else 0
    for row, values in enumerate(sheet.iter_rows()):
        line = [
            value if type(value) is str else _cell(value, (row, column), details)
            for column, value in enumerate(values, first_column)
        ]
        if details.links:
            targets = (details.links.get((row, first_column + i)) for i in range(len(line)))
            line = list(map(_with_its_link, line, targets))
        yield line


def _with_its_link(cell: Cell, target: str | None) -> Cell:
    """Attach a hyperlink to a cell, unless the cell itself shows an address or an "N/A"."""
    if not target:
        return cell
    text = str(cell)
    if any(map(str.isalpha, text)) and clean(text) is not Skip.INVALID:
        return cell  # the link behind it is often an older one
    linked = Linked(cell or target)
    linked.target = target
    return linked


def _cell(value: Any, place: Place, details: Details) -> Cell:
    """Convert a value to a cell that keeps its percent sign or its leading zeros."""
    if place in details.percentages and type(value) in (int, float):
        return Percent(value)
    digits = details.digits.get(place)
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e18:
        value = int(value)
    if digits and type(value) is int:
        return f"{value:0{digits}}"
    return value if isinstance(value, int | float | date) else str(value)
