"""The list as it came in, with our columns after the user's."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from leadfleet.domains.names import site_at
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Sample
from leadfleet.records.codes import Skip, Status
from leadfleet.records.entry import Entry
from leadfleet.records.export_columns import Result
from leadfleet.records.row import Cell, Row
from leadfleet.records.sample import sample_of
from leadfleet.records.status import State
from leadfleet.results.icp_sheet import icp_sheet
from leadfleet.results.score import score_of
from leadfleet.results.writers import Sheet


def results(run: Run, chunks: Iterable[Sequence[Row]] | None = None) -> Iterator[Result]:
    """For every row of the list in order, or for some of its rows."""
    run = run.at()
    icp, cancelled = run.version().icp, run.status().state is State.CANCELLED
    covered, column = run.domains() if run.is_sampled() else None, run.options().usual_column

    def result(row: Row, entry: Entry) -> Result:
        skip = None
        if entry.suppressed:
            return Result(row, None, Skip.SUPPRESSED, None, entry.site, column)
        if covered is not None and row.domain not in covered:
            skip = Skip.NOT_SAMPLED
        elif cancelled and not entry.ended and entry.note:
            entry = replace(entry, status=Status.DONE)
        elif cancelled and not entry.ended:
            skip = Skip.CANCELLED
        if skip and not entry.override:
            return Result(row, None, skip, usual_column=column)
        return Result(row, entry, skip, score_of(entry, icp), final_domain(entry), column)

    for rows in run.stored_list().chunks() if chunks is None else chunks:
        domains = {row.domain for row in rows if not row.skip}
        entries = {entry.domain: entry for entry in run.entries(domains, notes=True)}
        for row in rows:
            yield (
                Result(row, None, row.skip, usual_column=column)
                if row.skip
                else result(row, entries[row.domain])
            )


def whole_list(run: Run) -> Sheet:
    return sheet_of(run := run.at(), results(run))


def usual_sheet(run: Run, sample: Sample | None) -> Sheet:
    """The whole list, or the rows of its sample."""
    if sample is None:
        return whole_list(run)
    chosen = set(sample_of((run := run.at()).domains(), sample.size))
    return sheet_of(run, (r for r in results(run) if r.row.domain in chosen and not r.row.skip))


def sheet_of(run: Run, chosen: Iterable[Result]) -> Sheet:
    ours, header = run.version().icp.columns(), run.stored_list().header()

    def lines() -> Iterator[list[Cell]]:
        for result in chosen:
            cells = result.row.cells[: len(header)]  # a row added since may have a new column
            padding = [""] * (len(header) - len(cells))
            yield [*cells, *padding, *[column.cell(result) for column in ours]]

    return Sheet(header, ours, lines(), icp_sheet(run))


def final_domain(entry: Entry) -> str:
    """Where the domain's home page leads, as far as is known."""
    if moved_to := entry.moved_to or (entry.note and entry.note.moved_to):
        return site_at(moved_to)
    return entry.site or (entry.domain if entry.ended or entry.note else "")
