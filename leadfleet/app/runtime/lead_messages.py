"""Writes the webhook's event about one lead, from its row as it is when the event is sent."""

from typing import Any, NamedTuple

from leadfleet.config.icp import Icp
from leadfleet.findings.derive_note import ruling_evidence
from leadfleet.ledger.runs.catalog import run_with_id
from leadfleet.ledger.runs.webhook_events import RunEvent
from leadfleet.ledger.store import Store
from leadfleet.lists.names.company_columns import CompanyColumns
from leadfleet.records.codes import Segment, Skip, Status
from leadfleet.records.export_columns import Result
from leadfleet.results import export


class JudgedLead(NamedTuple):
    """Holds what an event says of a lead."""

    has_ended: bool
    text: str
    data: dict[str, Any]


def lead_of(event: RunEvent, store: Store) -> JudgedLead | None:
    """Return the event's lead as it stands, or None if it was forgotten or its run is gone."""
    run = run_with_id(store, event.run_keys[0].rpartition(":")[2])
    if run is None:
        return None
    run = run.at()
    stored = run.stored_list()
    rows = next(stored.chunks(event.row or 0), [])[:1]
    result = next(export.results(run, [rows]), None)
    if result is None or result.skip is Skip.FORGOTTEN:
        return None

    (record,) = export.sheet_of(run, [result]).records()
    entry = result.entry
    why = _why(result, run.version().icp)
    needs_review = result.has_a_doubtful_website or bool(entry and entry.needs_review)
    data = {
        "run": run.name,
        "domain": result.domain or None,
        "status": result.status,
        "segment": result.segment,
        "reason": result.skip or (entry.latest_reason if entry else None),
        "why": why,
        "needs_review": needs_review,
        "row": record,
    }
    who = result.domain or CompanyColumns(stored.header()).name(result.row) or "A lead"
    outcome = f"{result.segment or result.status}{', for review' if needs_review else ''}"
    has_ended = result.status not in (Status.QUEUED, Status.RUNNING)
    return JudgedLead(has_ended, f"{who} ({run.name}): {outcome}. {why}".rstrip(), data)


def _why(result: Result, icp: Icp) -> str:
    """Say in a sentence or two why the lead has its segment, or has none."""
    entry, website = result.entry, result.row.website
    if entry is None:
        detail = website.why_none if website else ""
        return f"It was skipped as {result.skip}. {detail}".rstrip()
    if entry.override:
        return f"A person has decided it. {entry.override.comment}".rstrip()
    if entry.note is None:
        return entry.detail
    against = ruling_evidence(icp, entry.note) if entry.segment is Segment.NOT_FIT else []
    reasons = [f"{criterion.wording} {evidence.why}" for criterion, evidence in against[:1]]
    doubts = [website.doubt] if website and result.has_a_doubtful_website else []
    return " ".join([*(reasons or [entry.note.summary]), *doubts])
