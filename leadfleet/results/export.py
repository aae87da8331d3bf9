"""Builds the export: the list as it came in, with our columns after the user's."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Sample
from leadfleet.records.chunks import BATCH, NOTES_AT_ONCE, batched
from leadfleet.records.codes import Skip, Status
from leadfleet.records.entry import Entry
from leadfleet.records.export_columns import Result, cells_of
from leadfleet.records.row import Cell, Row
from leadfleet.records.sample import sample_of
from leadfleet.records.status import State
from leadfleet.results.final_domain import final_domain
from leadfleet.results.icp_sheet import icp_sheet
from leadfleet.results.opt_outs import OptOuts
from leadfleet.results.row_evidence import RowEvidence
from leadfleet.results.score import score_of
from leadfleet.results.withheld import as_handed_on
from leadfleet.results.writers import Sheet


def results(
    run: Run, chunks: Iterable[Sequence[Row]] | None = None, *, notes: bool = True
) -> Iterator[Result]:
    """Yield a result for each row of the list in order, or for each row in `chunks`.

    Without `notes` it is several times as quick, and has the status, the segment and the score.
    """
    run = run.at()
    icp = run.version().icp
    cancelled = run.status().state is State.CANCELLED
    sampled = run.domains() if run.is_sampled() else None
    column = run.options().usual_column
    by_row = RowEvidence(icp, run.stored_list().header()) if icp.rules else None
    opt_outs = OptOuts(run)

    def result(row: Row, entry: Entry) -> Result:
        skip = None
        if entry.suppressed:
            return Result(row, None, Skip.SUPPRESSED, None, entry.site, column)
        if sampled is not None and row.domain not in sampled:
            skip = Skip.NOT_SAMPLED
        elif cancelled and not entry.ended and entry.segment:
            entry = replace(entry, status=Status.DONE)
        elif cancelled and not entry.ended:
            skip = Skip.CANCELLED
        if skip and not entry.override:
            return Result(row, None, skip, usual_column=column)
        score = score_of(entry, icp)
        tier = icp.tier(score, entry.final_segment)
        own = by_row.of(row, entry) if by_row else None
        evidence = own or (entry.note.evidence if entry.note else ())
        return Result(row, entry, skip, score, final_domain(entry), column, tier, evidence)

    chunks = run.stored_list().chunks() if chunks is None else chunks
    for rows in _in_batches(chunks, NOTES_AT_ONCE if notes else BATCH):
        domains = {row.domain for row in rows if not row.skip}
        entries = {entry.domain: entry for entry in run.entries(domains, notes=notes)}
        for row in rows:
            if row.skip:
                yield Result(row, None, row.skip, usual_column=column)
            else:
                yield result(row, as_handed_on(entries[row.domain], opt_outs))


def _in_batches(chunks: Iterable[Sequence[Row]], size: int) -> Iterator[list[Row]]:
    return (rows for chunk in chunks for rows in batched(chunk, size))


def whole_list(run: Run) -> Sheet:
    """Return a sheet with every row of the list."""
    run = run.at()
    return sheet_of(run, results(run))


def usual_sheet(run: Run, sample: Sample | None) -> Sheet:
    """Return a sheet of the whole list or, if there is a sample, of the sample's rows."""
    run = run.at()
    return sheet_of(run, usual_results(run, sample))


def usual_results(run: Run, sample: Sample | None) -> Iterator[Result]:
    """Return the results of the whole list or, if there is a sample, of the sample's rows."""
    if sample is None:
        return results(run)
    chosen = set(sample_of(run.domains(), sample.size))
    rows = (row for chunk in run.stored_list().chunks() for row in chunk)
    return results(run, batched(row for row in rows if row.domain in chosen and not row.skip))


def sheet_of(run: Run, chosen: Iterable[Result]) -> Sheet:
    """Lay results out as a sheet, with the list's own columns and then ours."""
    ours = run.version().icp.columns()
    header = run.stored_list().header()

    def lines() -> Iterator[list[Cell]]:
        for batch in batched(chosen, NOTES_AT_ONCE):
            for result, our_cells in zip(batch, cells_of(ours, batch), strict=True):
                cells = result.row.cells[: len(header)]  # a row added since may have a new column
                padding = [""] * (len(header) - len(cells))
                yield [*cells, *padding, *our_cells]

    return Sheet(header, ours, lines(), icp_sheet(run))
