"""Reading CSV, TSV and plain lists."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import chardet

from leadfleet.errors import BadInput
from leadfleet.lists.formats import table
from leadfleet.lists.formats.stray_quotes import ADDRESS, may_hide_rows, mended, row_left_open
from leadfleet.lists.formats.table import Line, Table

_SEPARATORS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_SAMPLE_LINES, _LONGEST_ROW_LINES = 300, 100
_NOT_A_LIST = re.compile(r'\s*(<[!?]|<[a-z]+[\s>]|\[?\{["\n]|\[\{)', re.IGNORECASE)
_BLOCK_BYTES, _EVIDENCE_BYTES = 64 * 1024, 1024 * 1024


def read_delimited(path: Path, name: str) -> Table:
    head, line_breaks = _survey(path)
    encoding = chardet.detect(head, max_bytes=len(head) + 1, prefer_superset=True)["encoding"]
    if encoding is None:
        raise BadInput(f"{name} is not a text file. Save the list as CSV or .xlsx.")
    csv.field_size_limit(table.MAX_BYTES)

    def text() -> Iterator[str]:
        try:
            with path.open(encoding=encoding, newline="") as stream:
                yield from stream
        except UnicodeError:
            raise BadInput(f"{name} mixes text encodings. Save it again as CSV UTF-8.") from None

    sample = list(islice(text(), _SAMPLE_LINES))
    if _NOT_A_LIST.match("".join(sample[:5])):
        raise BadInput(f"{name} is HTML, XML or JSON, not a list. Save the list as CSV or .xlsx.")
    hint = _EXCEL_HINT.fullmatch(sample[0]) if sample else None
    separator = hint[1] if hint else max(_SEPARATORS, key=lambda s: _fit(sample, s))
    # A space after every separator is layout; after only some, it is part of the cell.
    spaced = _is_spaced(sample, separator)

    widths = Counter(map(len, filter(any, csv.reader(sample, delimiter=separator))))
    width = max(widths, key=widths.__getitem__, default=1)

    def lines() -> Iterator[Line]:
        return islice(_rows(text(), name, separator, spaced, width), bool(hint), None)

    may_be_too_long = line_breaks > table.MAX_ROWS  # cells may hold some
    if may_be_too_long and next(islice(filter(any, lines()), table.MAX_ROWS + 1, None), None):
        raise table.too_large(name, "has too many rows")
    return Table(lines)


def _rows(
    text: Iterator[str], name: str, separator: str, spaced: bool, width: int
) -> Iterator[Line]:
    record, put_back, began_at = list[str](), deque[str](), 1  # `record` has the lines of one row

    def remembered() -> Iterator[str]:
        while line := put_back.popleft() if put_back else next(text, ""):
            record.append(line)
            yield line

    def new_reader() -> Iterator[list[str]]:
        return csv.reader(remembered(), delimiter=separator, skipinitialspace=spaced, strict=True)

    reader = new_reader()
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        if cells and record[1:] and may_hide_rows(record, cells, separator):
            raise BadInput(
                f"{name}, lines {began_at} to {began_at + len(record) - 1}: between two quotes "
                '(") these are one cell, but they look like rows. If they are rows, remove the '
                "quotes. If not, save the list as .xlsx."
            )
        if cells is None and (row := row_left_open(record, separator, width)):
            put_back.extendleft(record[:0:-1])
            cells, reader, record[1:] = row, new_reader(), []
        if cells is None and not (cells := _mended_row(record, remembered(), separator, width)):
            raise BadInput(
                f'{name}, line {began_at}: a cell opens with a quote (") that is not closed where '
                "the cell ends. Close or remove it; a quote inside a quoted cell is written twice."
            )
        yield cells
        began_at += len(record)
        record.clear()


def _mended_row(
    record: list[str], rest: Iterator[str], separator: str, width: int
) -> list[str] | None:
    """The row may have further lines. Each that is taken from `rest` turns up in `record`."""
    while len(record) < _LONGEST_ROW_LINES and (cells := mended(record, separator, width)) is None:
        if next(rest, None) is None:
            return None
    return cells if len(record) < _LONGEST_ROW_LINES else None


def _survey(path: Path) -> tuple[bytes, int]:
    """The parts of a file that tell its encoding, and how many line breaks it has."""
    evidence, line_breaks = bytearray(), 0
    with path.open("rb") as stream:
        while block := stream.read(_BLOCK_BYTES) + stream.readline(_BLOCK_BYTES):
            line_breaks += block.count(b"\n") or block.count(b"\r")
            if not evidence or (len(evidence) < _EVIDENCE_BYTES and not block.isascii()):
                evidence += block
    return bytes(evidence), line_breaks


def _fit(sample: list[str], separator: str) -> tuple[int, int, int]:
    """The right separator sets addresses apart, and gives most lines the same number of cells."""
    lines = list(csv.reader(sample, delimiter=separator, skipinitialspace=True))
    with_address = sum(any(map(ADDRESS.fullmatch, line)) for line in lines)
    widths = Counter(len(line) for line in lines if len(line) > 1)
    width, alike = max(widths.items(), key=lambda item: item[::-1], default=(1, 0))
    return with_address + alike, width, separator == ","


def _is_spaced(sample: list[str], separator: str) -> bool:
    later_cells = [cell for line in csv.reader(sample, delimiter=separator) for cell in line[1:]]
    spaced = sum(cell.startswith(" ") for cell in later_cells)
    return spaced > 0.8 * sum(map(bool, later_cells))
