"""Reading a list, for the tests."""

from pathlib import Path

from leadfleet.ledger.runs.stored_list import unpack_rows
from leadfleet.lists.lead_list import read_list


def read(content, name="leads.csv", **options):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_list(Path(name), **options)


def rows(leads):
    return [row for chunk in leads.chunks for row in unpack_rows(chunk)]


def found(leads):
    return [row.skip or row.domain for row in rows(leads)]
