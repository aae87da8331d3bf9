"""From a file or a pipe, whatever its format, to its tables."""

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

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@contextmanager
def tables_in(source: Path | BinaryIO, name: str) -> Iterator[list[Table]]:
    with _as_file(source, name) as file:
        yield _tables(file, name)


@contextmanager
def _as_file(source: Path | BinaryIO, name: str) -> Iterator[Path]:
    """A file that can be read more than once, which a pipe cannot."""
    path = source if isinstance(source, Path) else None
    try:
        if path and path.is_file():
            yield path
            return
        with (
            source.open("rb") if isinstance(source, Path) else source as stream,
            tempfile.NamedTemporaryFile(prefix="leadfleet-") as copy,
        ):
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
    if start.startswith(_OLD_OFFICE):
        raise BadInput(
            f"{name} is an old .xls workbook, or has a password. Save it as plain .xlsx or CSV."
        )
    if start.startswith(_ZIP):
        tables = read_workbook(path, name)
    else:
        tables = [(read_json if is_json(name, start) else read_delimited)(path, name)]
    if not (tables := [t for t in tables if not all(map(table.is_blank, t.lines()))]):
        raise BadInput(f"{name} is empty. Give a list with a column of company websites.")
    return tables
