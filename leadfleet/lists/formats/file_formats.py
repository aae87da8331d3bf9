"""Detects the format of a file or a pipe, and reads its tables."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from leadfleet.errors import BadInput, ForOperator
from leadfleet.lists.formats import table
from leadfleet.lists.formats.delimited import read_delimited
from leadfleet.lists.formats.json_list import is_json, read_json
from leadfleet.lists.formats.table import Table
from leadfleet.lists.formats.workbook import read_workbook

_ZIP_SIGNATURE = b"PK\x03\x04"
_OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"


@contextmanager
def tables_in(source: Path | BinaryIO, name: str) -> Iterator[list[Table]]:
    """Yield the tables that are not empty. They can be read until the block ends."""
    with _as_file(source, name) as file:
        yield _tables(file, name)


@contextmanager
def _as_file(source: Path | BinaryIO, name: str) -> Iterator[Path]:
    """Yield a file that can be read more than once, which for a pipe is a temporary copy."""
    path = source if isinstance(source, Path) else None
    try:
        if path and path.is_file():
            yield path
            return
        stream = source.open("rb") if isinstance(source, Path) else source
        with stream, tempfile.NamedTemporaryFile(prefix="leadfleet-") as copy:
            while copy.tell() <= table.MAX_BYTES and (block := stream.read(1024 * 1024)):
                copy.write(block)
            copy.flush()
            yield Path(copy.name)
    except OSError as error:
        raise BadInput(
            f"Cannot read {path or name}: {error.strerror}.", ForOperator("Check the path.")
        ) from None


def _tables(path: Path, name: str) -> list[Table]:
    if path.stat().st_size > table.MAX_BYTES:
        raise table.too_large(name, "is too large")
    with path.open("rb") as stream:
        start = stream.read(1024)
    if start.startswith(_OLD_OFFICE_SIGNATURE):
        raise BadInput(
            f"{name} is an old .xls workbook, or has a password. Save it as plain .xlsx or CSV."
        )
    if start.startswith(_ZIP_SIGNATURE):
        tables = read_workbook(path, name)
    elif is_json(name, start):
        tables = [read_json(path, name)]
    else:
        tables = [read_delimited(path, name)]
    tables = [found for found in tables if not all(map(table.is_blank, found.lines()))]
    if not tables:
        raise BadInput(f"{name} is empty. Give a list with a column of company websites.")
    return tables
