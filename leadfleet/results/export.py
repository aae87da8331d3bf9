"""The list as it came in, with our columns after the user's."""

from collections.abc import Iterator
from datetime import UTC
from pathlib import Path

from leadfleet.config.icp import Icp
from leadfleet.ledger.run import Entry, Run
from leadfleet.ledger.status import State
from leadfleet.records.money import to_dollars
from leadfleet.records.outcome import Skip, Status
from leadfleet.records.row import Cell, Row
from leadfleet.results.output import replacing
from leadfleet.results.writers import writer_for


def export(run: Run, path: Path) -> Path | None:
    """Write every row to `path`. Returns where a stranger's file of that name was moved to."""
    write = writer_for(path)
    icp, stored = run.version().icp, run.stored_list()
    header = stored.header()
    cancelled = run.status().state is State.CANCELLED

    def lines() -> Iterator[list[Cell]]:
        for rows in stored.chunks():
            domains = {row.domain for row in rows if not row.skip}
            entries = {entry.domain: entry for entry in run.entries(domains, notes=True)}
            for row in rows:
                padding = [""] * (len(header) - len(row.cells))
                yield [*row.cells, *padding, *_ours(row, entries.get(row.domain), icp, cancelled)]

    with replacing(run, path) as output:
        write(output.draft, header, icp.columns(), lines())
    return output.moved_aside


def _ours(row: Row, entry: Entry | None, icp: Icp, cancelled: bool) -> list[Cell]:
    """The cells under `Icp.columns`."""
    evidence: list[Cell] = [""] * (4 * len(icp.criteria))
    unfinished = entry is not None and entry.status in (Status.QUEUED, Status.RUNNING)
    if entry is None or (unfinished and cancelled):
        skip = row.skip or Skip.CANCELLED
        return [row.domain, Status.SKIPPED, "", skip, "", "", "", "", *evidence, "", "", "", "", ""]

    cost = "" if unfinished else float(to_dollars(entry.cost))
    lead: list[Cell] = [row.domain, entry.status, entry.segment or "", entry.reason or ""]
    if (note := entry.note) is None:
        return [*lead, "", "", entry.detail, "", *evidence, "", "", cost, "", icp.version]
    return [
        *lead,
        note.needs_review,
        note.company,
        note.summary,
        note.next_action,
        *(cell for e in note.evidence for cell in (e.verdict, e.why, e.quote, e.url)),
        note.checked_at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        note.pages_fetched,
        cost,
        note.model,
        note.icp_version,
    ]
