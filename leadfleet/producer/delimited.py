"""Reading CSV, TSV and plain lists."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import chardet

from leadfleet.errors import BadInput
from leadfleet.producer import table
from leadfleet.producer.table import Line, Table

_SEPARATORS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_ADDRESS = re.compile(r"\s*[^\s,;|\"]+\.[^\W\d_]{2,}([/?][^\s,;|\"]*)?\s*")
_SAMPLE_LINES = 300


def read_delimited(data: bytes, name: str) -> Table:
    encoding = chardet.detect(data, max_bytes=max(len(data), 1), prefer_superset=True)["encoding"]
    if encoding is None:
        raise BadInput(f"{name} is not a text file. Save the list as CSV or .xlsx.")
    csv.field_size_limit(table.MAX_BYTES)

    def text() -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace", newline="")

    sample = list(islice(text(), _SAMPLE_LINES))
    if "".join(sample[:5]).lstrip().startswith(("<!", "<?", "<html", "<table", '{"', "[{", "{\n")):
        raise BadInput(f"{name} is HTML, XML or JSON, not a list. Save the list as CSV or .xlsx.")
    hint = _EXCEL_HINT.fullmatch(sample[0]) if sample else None
    separator = hint[1] if hint else max(_SEPARATORS, key=lambda s: _fit(sample, s))
    # A space after every separator is layout; after only some, it is part of the cell.
    spaced = _is_spaced(sample, separator)

    def lines() -> Iterator[Line]:
        reader = csv.reader(text(), delimiter=separator, skipinitialspace=spaced, strict=True)
        began_at = 1
        try:
            for line in islice(reader, 1 if hint else 0, None):
                yield line
                began_at = reader.line_num + 1
        except csv.Error:
            raise BadInput(
                f'{name}, line {began_at}: a cell opens with a quote (") that is not closed where '
                "the cell ends. Close or remove it; a quote inside a quoted cell is written twice."
            ) from None

    # Line breaks are quick to count, but cells may hold some.
    may_be_too_long = max(data.count(b"\n"), data.count(b"\r")) > table.MAX_ROWS
    if may_be_too_long and next(islice(filter(any, lines()), table.MAX_ROWS + 1, None), None):
        raise table.too_large(name, "has too many rows")
    return Table(lines)


def _fit(sample: list[str], separator: str) -> tuple[int, int, int]:
    """The right separator sets addresses apart, and gives most lines the same number of cells."""
    lines = list(csv.reader(sample, delimiter=separator, skipinitialspace=True))
    with_address = sum(any(map(_ADDRESS.fullmatch, line)) for line in lines)
    widths = Counter(len(line) for line in lines if len(line) > 1)
    width, alike = max(widths.items(), key=lambda item: item[::-1], default=(1, 0))
    return with_address + alike, width, separator == ","


def _is_spaced(sample: list[str], separator: str) -> bool:
    later_cells = [cell for line in csv.reader(sample, delimiter=separator) for cell in line[1:]]
    spaced = sum(cell.startswith(" ") for cell in later_cells)
    return spaced > 0.8 * sum(map(bool, later_cells))
