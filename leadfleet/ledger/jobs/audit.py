"""Reads what was done for a domain of a run: its journal, its pages and its requests."""

from collections.abc import Sequence

from leadfleet.ledger import codec
from leadfleet.ledger.companies.company_records import part_of_visit
from leadfleet.ledger.companies.snapshots import read_snapshot, unpack_loose
from leadfleet.ledger.runs.run import Run
from leadfleet.records.entry import Entry
from leadfleet.records.finding import NoteInputs, Origin
from leadfleet.records.journal import Event, Reused
from leadfleet.records.page import Page
from leadfleet.records.snapshot import Snapshot


def journal(run: Run, domain: str) -> list[Event]:
    """Return the job's own events, with a line for each visit of another job that it uses.

    A job that has done nothing itself, and uses one visit, gets that visit's journal.
    """
    run = run.at()
    (entry,) = run.entries([domain], notes=True)
    events = own_events(run, domain)
    origin = Origin(run=run.name, version=run.version_id, icp_id="", domain=domain)
    visits = entry.inputs.visits
    if not events and len(visits) == 1 and visits[0].origin.version == run.version_id:
        (visit,) = visits
        their_journal = part_of_visit(run.store, visit.company, visit.id, "journal")
        reused = Reused(at=visit.at, source=_source(visit.origin, origin))
        events = [*codec.unpack_events([their_journal] if their_journal else []), reused]
    else:
        events = with_reuse(events, entry.inputs, origin)
    return list(codec.with_page_texts(events, _snapshot(run, entry).shown))


def own_events(run: Run, domain: str) -> list[Event]:
    """Return the events of the job itself, without the text of its pages."""
    kept, batches = run.script("journal", run.version_id, domain)
    return codec.unpack_events([kept, *batches] if kept else batches)


def with_reuse(events: Sequence[Event], inputs: NoteInputs, job: Origin) -> list[Event]:
    """Add an event for each visit of another job that the inputs use, unless it has one."""
    merged = list(events)
    already_noted = {event.at for event in events if isinstance(event, Reused)}
    for visit in inputs.visits:
        is_own = (visit.origin.run, visit.origin.version) == (job.run, job.version)
        if (is_own and events) or visit.at in already_noted:
            continue
        ids = [
            name
            for name, finding in inputs.findings.items()
            if finding.visit and finding.visit.id == visit.id
        ]
        source = _source(visit.origin, job)
        position = sum(event.at <= visit.at for event in merged)
        merged.insert(position, Reused(at=visit.at, source=source, questions=tuple(ids or ["all"])))
    return merged


def pages(run: Run, domain: str) -> dict[str, Page]:
    """Return the domain's pages that have not expired, by the URL that was requested."""
    (entry,) = run.entries([domain])
    return _snapshot(run, entry).pages


def requests(run: Run, host: str) -> int:
    """Return how many requests the run has made to `host`."""
    return int(run.store.command("HGET", f"{run.key}:requests", host) or 0)


def _source(origin: Origin, job: Origin) -> str:
    """Describe where a reused visit came from, as seen from this job."""
    if origin.run != job.run:
        return f"the run {origin.run}"
    if origin.version != job.version:
        return "another version of this run"
    return origin.domain


def _snapshot(run: Run, entry: Entry) -> Snapshot:
    loose = run.store.command("HGETALL", f"{run.key}:pages:{entry.domain}")
    snapshot = unpack_loose({name.decode(): data for name, data in loose.items()})
    for domain in filter(None, (entry.domain, entry.site)):
        snapshot = snapshot.merged(read_snapshot(run.store, domain).snapshot)
    return snapshot
