"""Turns a company's findings into what a run stores of them."""

import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from leadfleet.config.icp import Icp
from leadfleet.findings.history import History, extended
from leadfleet.records.codes import Failure, Segment
from leadfleet.records.finding import Finding, Findings, NoteInputs, Origin, Visit, Writeup
from leadfleet.records.note import Note, Reading


class Outcome(NamedTuple):
    """Holds what a run is to point to for one company."""

    inputs: NoteInputs
    note: Note | None = None  # None while the inputs are too few for a verdict
    is_new_fit: bool = False


def final_outcome(
    icp: Icp, inputs: NoteInputs, note: Note, before: Note | None, icp_history: History
) -> Outcome:
    """Add the note's segment to the company's history, if it is a change."""
    history = extended(icp, inputs.history, icp_history, note, before)
    is_news = history not in (inputs.history, icp_history)
    return Outcome(
        inputs._replace(history=history),
        note.model_copy(update={"history": history}),
        is_new_fit=is_news and note.segment is Segment.FIT,
    )


def store_in_a_visit(
    findings: Findings,
    origin: Origin,
    company: str,
    at: datetime,
    writeup: Writeup | None = None,
    error: Failure | None = None,
) -> tuple[Visit, Findings]:
    """Return a visit that holds the new findings, and all the findings with those in it."""
    new = {name: f for name, f in findings.items() if f.is_from_the_site and f.visit is None}
    readings = _distinct_readings(list(new.values()))
    answers = tuple(
        finding.answer.model_copy(update={"id": name, "reading": readings.index(finding.reading)})
        for name, finding in new.items()
    )
    visit = Visit(
        id=secrets.token_hex(4),
        company=company,
        origin=origin,
        at=at,
        readings=tuple(readings),
        answers=answers,
        writeup=writeup,
        error=error,
    )
    return visit, {**findings, **dict(zip(new, visit.findings(), strict=True))}


def _distinct_readings(findings: Sequence[Finding]) -> list[Reading]:
    return list(dict.fromkeys(finding.reading for finding in findings))
