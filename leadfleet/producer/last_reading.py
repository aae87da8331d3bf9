"""Saves parsing a list's file again, when the run holds just what that file gave last time."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from leadfleet.config.questions import short_hash
from leadfleet.ledger.runs.run import Run
from leadfleet.lists.lead_list import LeadList, read_list, stored_leads
from leadfleet.records.base import Record


class _Found(Record):
    """Holds the fields of a `LeadList` that its rows do not give."""

    column: str
    is_workbook: bool
    remarks: list[str]
    directories: list[str]
    is_an_export: bool
    named_skips: int
    doubtful: dict[str, bool]


class _Reading(Record):
    source: str  # a hash of the file, and of all that decides how it is read
    digest: str  # of the rows that it gave
    found: _Found


def read_file(
    run: Run | None,
    path: Path,
    columns: Sequence[str],
    suppressed: Collection[str],
    sheet: str | None,
    by_name: bool,
) -> LeadList:
    """Return what `read_list` does. Once the list is stored, call `remember_reading`."""
    how = repr((metadata.version("leadfleet"), columns, sorted(suppressed), sheet, by_name))
    source = _source_hash(path, how)
    if source and run and (leads := _read_back(run, source, suppressed)):
        return leads
    leads = read_list(path, columns, suppressed, sheet=sheet, by_name=by_name)
    if source and source == _source_hash(path, how):  # it was not saved again meanwhile
        found = _Found.model_validate(leads, from_attributes=True)
        reading = _Reading(source=source, digest=leads.digest(), found=found)
        leads.reading = reading.model_dump_json()
    return leads


def remember_reading(run: Run, leads: LeadList) -> None:
    """Store how the run's list was read from its file, if it was."""
    if leads.reading:
        run.store.command("SET", f"{run.key}:reading", leads.reading)


def _read_back(run: Run, source: str, suppressed: Collection[str]) -> LeadList | None:
    stored = run.store.command("GET", f"{run.key}:reading")
    reading = _Reading.model_validate_json(stored) if stored else None
    rows = run.stored_list()
    if reading is None or (reading.source, reading.digest) != (source, rows.digest):
        return None
    leads = replace(stored_leads(rows, "", suppressed), stored_as="", **dict(reading.found))
    return leads if leads.digest() == reading.digest else None  # a row may have been changed since


def _source_hash(path: Path, how: str) -> str:
    """Return a hash of a file and how it is read, or "" for a pipe or a file that is unreadable."""
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as stream:
            content = hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return ""
    return short_hash(f"{content} {path.name!a} {how!a}")
