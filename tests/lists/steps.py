"""Helps the tests to read a list and look at its rows."""

from pathlib import Path

from leadfleet.ledger.runs.stored_list import unpack_rows
from leadfleet.lists.lead_list import read_list, read_suppressed


def read(content, name="leads.csv", suppress=None, **options):
    """Write the content to a file, and read that as a list."""
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_list(
        Path(name), suppressed=read_suppressed(suppress) if suppress else (), **options
    )


def rows(leads):
    return [row for chunk in leads.chunks for row in unpack_rows(chunk)]


def found(leads):
    """Return each row's domain, or the reason that it is skipped."""
    return [row.skip or row.domain for row in rows(leads)]
