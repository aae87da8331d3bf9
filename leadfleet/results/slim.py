"""The record ID and our columns alone, for a CRM's importer."""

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

_NONE = "none"
_ID = re.compile(r"\w[\w.:-]*")  # so neither 3.1E+10 nor N/A


class LeftOut(StrEnum):
    NO_ID = "with no record ID, or one that a spreadsheet has rounded"
    REPEATED = "that repeat a record ID"
    CONFLICT = "whose record ID has several domains"
    UNFINISHED = "with no result yet"


def for_import(
    run: Run, column: int, takes: Callable[[Result], bool]
) -> tuple[Sheet, Counter[LeftOut]]:
    """`column` holds the IDs. The count of rows left out is whole once the sheet is read."""
    run = run.at()
    icp, stored = run.version().icp, run.stored_list()
    domains_of = defaultdict(set)
    for rows in stored.chunks():
        for row in rows:
            if row.domain:
                domains_of[row.text(column)].add(row.domain)

    # Importers skip a blank cell, which would leave an earlier import's value standing.
    day = find_version(run, None).opened_at.date().isoformat()
    fillers: dict[Holds, Cell] = {
        Holds.NUMBER: 0,
        Holds.AMOUNT: "",
        Holds.SWITCH: False,
        Holds.TIME: day,
    }
    ours = [our for our in icp.columns() if our.holds is not Holds.ASIDE]

    def cell(our: Column, result: Result) -> Cell:
        value = our.cell(result)
        if value == "" and our.for_blank:
            value = our.for_blank(result) or ""
        if value == "":
            return fillers.get(our.holds, _NONE)
        # Both importers read a bare date.
        return str(value).partition("T")[0] if our.holds is Holds.TIME else value

    left_out = Counter[LeftOut]()

    def lines() -> Iterator[list[Cell]]:
        seen = set()
        for result in filter(takes, results(run)):
            record, entry = result.row.text(column), result.entry
            waiting = entry is not None and not (entry.ended or entry.note or entry.override)
            if not _ID.fullmatch(record):
                left_out[LeftOut.NO_ID] += 1
            elif len(domains_of[record]) > 1:
                left_out[LeftOut.CONFLICT] += 1
            elif record in seen or (domains_of[record] and not result.row.domain):
                left_out[LeftOut.REPEATED] += 1
            elif waiting or (entry is None and result.skip in (Skip.NOT_SAMPLED, Skip.CANCELLED)):
                left_out[LeftOut.UNFINISHED] += 1
            else:
                seen.add(record)
                yield [record, *(cell(our, result) for our in ours)]

    return Sheet([stored.header()[column]], ours, lines()), left_out
