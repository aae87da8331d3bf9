"""Reads CSV, TSV and plain lists, and detects their encoding and separator."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import chardet

from leadfleet.errors import BadInput
from leadfleet.lists.formats import table
from leadfleet.lists.formats.stray_quotes import (
    ADDRESS,
    may_hide_rows,
    repair_quotes,
    row_left_open,
)
from leadfleet.lists.formats.table import Line, Table

_SEPARATORS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_SAMPLE_LINES = 300
_MAX_LINES_IN_A_ROW = 100
_NOT_A_LIST = re.compile(r'\s*(<[!?]|<[a-z]+[\s>]|\[?\{["\n]|\[\{)', re.IGNORECASE)
_BLOCK_BYTES = 64 * 1024
_ENCODING_SAMPLE_BYTES = 1024 * 1024


def read_delimited(path: Path, name: str) -> Table:
    """Return the table in a text file. `name` is what errors call the file."""
    head, line_breaks = _scan(path)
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
    separator = hint[1] if hint else max(_SEPARATORS, key=lambda s: _separator_score(sample, s))
    # A space after every separator is layout; after only some, it is part of the cell.
    spaced = _is_spaced(sample, separator)

    widths = Counter(map(len, filter(any, csv.reader(sample, delimiter=separator))))
    width = max(widths, key=widths.__getitem__, default=1)

    def lines() -> Iterator[Line]:
        rows = _rows(text(), name, separator, spaced, width)
        return islice(rows, 1, None) if hint else rows

    if line_breaks > table.MAX_ROWS:  # some may be inside cells, so the rows must be counted
        beyond_the_limit = islice(filter(any, lines()), table.MAX_ROWS + 1, None)
        if any(beyond_the_limit):
            raise table.too_large(name, "has too many rows")
    return Table(lines)


def _rows(
    text: Iterator[str], name: str, separator: str, spaced: bool, width: int
) -> Iterator[Line]:
    """Parse strict CSV, and repair a row with stray quotes where only one reading makes sense."""
    row_lines: list[str] = []  # the lines that the reader has taken for the current row
    pushed_back: deque[str] = deque()
    line_number = 1  # of the current row's first line

    def recorded_lines() -> Iterator[str]:
        while True:
            line = pushed_back.popleft() if pushed_back else next(text, "")
            if not line:
                return
            row_lines.append(line)
            yield line

    def new_reader() -> Iterator[list[str]]:
        return csv.reader(
            recorded_lines(), delimiter=separator, skipinitialspace=spaced, strict=True
        )

    reader = new_reader()
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = row_left_open(row_lines, separator, width)
            if cells:  # the other lines are rows of their own, and are read again
                pushed_back.extendleft(reversed(row_lines[1:]))
                del row_lines[1:]
                reader = new_reader()
            else:
                cells = _repaired_row(row_lines, recorded_lines(), separator, width)
            if not cells:
                raise _unclosed_quote(name, line_number) from None
        else:
            if cells and len(row_lines) > 1 and may_hide_rows(row_lines, cells, separator):
                raise _rows_in_one_cell(name, line_number, line_number + len(row_lines) - 1)
        yield cells
        line_number += len(row_lines)
        row_lines.clear()


def _repaired_row(
    row_lines: list[str], more_lines: Iterator[str], separator: str, width: int
) -> list[str]:
    """Return the cells of a row with stray quotes, or [] if it cannot be repaired.

    The row may have further lines. Taking one from `more_lines` appends it to `row_lines`.
    """
    while len(row_lines) < _MAX_LINES_IN_A_ROW:
        if cells := repair_quotes(row_lines, separator, width):
            return cells
        if next(more_lines, None) is None:
            break
    return []


def _unclosed_quote(name: str, line: int) -> BadInput:
    return BadInput(
        f'{name}, line {line}: a cell opens with a quote (") that is not closed where '
        "the cell ends. Close or remove it; a quote inside a quoted cell is written twice."
    )


def _rows_in_one_cell(name: str, first_line: int, last_line: int) -> BadInput:
    return BadInput(
        f"{name}, lines {first_line} to {last_line}: between two quotes "
        '(") these are one cell, but they look like rows. If they are rows, remove the '
        "quotes. If not, save the list as .xlsx."
    )


def _scan(path: Path) -> tuple[bytes, int]:
    """Return the blocks of a file that reveal its encoding, and its number of line breaks."""
    sample = bytearray()
    line_breaks = 0
    with path.open("rb") as stream:
        while block := stream.read(_BLOCK_BYTES) + stream.readline(_BLOCK_BYTES):
            line_breaks += block.count(b"\n") or block.count(b"\r")
            if not sample or (len(sample) < _ENCODING_SAMPLE_BYTES and not block.isascii()):
                sample += block
    return bytes(sample), line_breaks


def _separator_score(sample: list[str], separator: str) -> tuple[int, int, int]:
    """Score a separator by how well it sets addresses apart and gives lines one width."""
    lines = list(csv.reader(sample, delimiter=separator, skipinitialspace=True))
    with_address = sum(any(map(ADDRESS.fullmatch, line)) for line in lines)
    widths = Counter(len(line) for line in lines if len(line) > 1)
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    return with_address + widths[width], width, separator == ","


def _is_spaced(sample: list[str], separator: str) -> bool:
    """Tell whether nearly every separator has a space after it."""
    later_cells = [cell for line in csv.reader(sample, delimiter=separator) for cell in line[1:]]
    spaced = sum(cell.startswith(" ") for cell in later_cells)
    return spaced > 0.8 * sum(map(bool, later_cells))
