"""Builds the export for a CRM's importer, which has only the record ID and our columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from enum import StrEnum

from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.versions import find_version
from leadfleet.records.codes import Skip
from leadfleet.records.export_columns import Column, Holds, Result
from leadfleet.records.row import Cell
from leadfleet.results.export import results
from leadfleet.results.writers import Sheet

_TEXT_PLACEHOLDER = "none"
_ID = re.compile(r"\w[\w.:-]*")  # so neither 3.1E+10 nor N/A
# Importers skip a blank cell, which would leave an earlier import's value standing.
_PLACEHOLDERS: dict[Holds, Cell] = {Holds.NUMBER: 0, Holds.AMOUNT: "", Holds.SWITCH: False}


class LeftOut(StrEnum):
    """Says why rows are left out. Each value is shown to the user, after a count of rows."""

    NO_ID = "with no record ID, or one that a spreadsheet has rounded"
    REPEATED = "that repeat a record ID"
    CONFLICT = "whose record ID has several domains"
    UNFINISHED = "with no result yet"
    UNCONFIRMED = "whose website nobody has confirmed"


def for_import(
    run: Run, column: int, takes: Callable[[Result], bool]
) -> tuple[Sheet, Counter[LeftOut]]:
    """Return a sheet with one row per record ID, and counts of the rows that were left out.

    `column` is the list's column of IDs, and `takes` filters the results. The sheet is lazy, so the
    counts are complete only once it has been read.
    """
    run = run.at()
    icp = run.version().icp
    stored = run.stored_list()
    domains_by_id = defaultdict(set)
    for rows in stored.chunks():
        for row in rows:
            if row.domain:
                domains_by_id[row.text(column)].add(row.domain)

    day = find_version(run, None).opened_at.date().isoformat()
    ours = [our_column for our_column in icp.columns() if our_column.holds is not Holds.ASIDE]

    left_out = Counter[LeftOut]()

    def lines() -> Iterator[list[Cell]]:
        seen = set()
        for result in filter(takes, results(run)):
            record = result.row.text(column)
            if not _ID.fullmatch(record):
                left_out[LeftOut.NO_ID] += 1
            elif len(domains_by_id[record]) > 1:
                left_out[LeftOut.CONFLICT] += 1
            elif record in seen or (domains_by_id[record] and not result.row.domain):
                left_out[LeftOut.REPEATED] += 1
            elif why := _why_not_yet(result):
                left_out[why] += 1
            else:
                seen.add(record)
                yield [record, *(_cell(our_column, result, day) for our_column in ours)]

    return Sheet([stored.header()[column]], ours, lines()), left_out


def _cell(column: Column, result: Result, day: str) -> Cell:
    """Return a cell as an importer needs it. `day` stands in for a missing time."""
    value = column.cell(result)
    if value == "" and column.for_blank:
        value = column.for_blank(result) or ""
    if column.holds is Holds.TIME:  # both importers read a bare date
        return str(value).partition("T")[0] if value != "" else day
    if value == "":
        return _PLACEHOLDERS.get(column.holds, _TEXT_PLACEHOLDER)
    return value


def _why_not_yet(result: Result) -> LeftOut | None:
    if _is_unfinished(result):
        return LeftOut.UNFINISHED
    return LeftOut.UNCONFIRMED if result.has_a_doubtful_website else None


def _is_unfinished(result: Result) -> bool:
    entry = result.entry
    if entry is None:
        return result.skip in (Skip.NOT_SAMPLED, Skip.CANCELLED)
    return not (entry.ended or entry.note or entry.override)
