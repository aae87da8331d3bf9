"""Turns a company's findings into what a run stores of them."""

import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from leadfleet.config.icp import Icp
from leadfleet.config.version import Version
from leadfleet.findings.derive_note import make_note
from leadfleet.findings.history import History, IcpHistory, changes_in, extended, with_changes
from leadfleet.findings.matching import matching
from leadfleet.records.codes import Failure, Segment
from leadfleet.records.finding import Finding, Findings, NoteInputs, Origin, Visit, Writeup
from leadfleet.records.note import Change, Note, Reading


class Outcome(NamedTuple):
    """Holds what a run is to point to for one company."""

    inputs: NoteInputs
    note: Note | None = None  # None while the inputs are too few for a verdict
    is_new_fit: bool = False
    has_changes: bool = False  # an answer has changed since the run's last note
    news_at: datetime | None = None  # set if it is a new fit or has changes that no run knew of


def final_outcome(
    icp: Icp, inputs: NoteInputs, note: Note, before: Note | None, icp_history: IcpHistory
) -> Outcome:
    """Add the note's segment and answers to the company's history, where they have changed."""
    history = extended(icp, inputs.history, icp_history, note, before)
    outcome = _with_history(history, inputs, note, icp_history)
    was_a_fit = any(step.segment is Segment.FIT for step in history[-2:-1])
    is_a_new_milestone = history not in (inputs.history, icp_history.milestones)
    is_a_new_fit = is_a_new_milestone and note.segment is Segment.FIT and not was_a_fit
    if is_a_new_fit and not _has_made_a_fit(history[-1].changes, icp_history):
        return outcome._replace(is_new_fit=True, news_at=outcome.news_at or history[-1].at)
    return outcome


def _has_made_a_fit(changes: Sequence[Change], icp_history: IcpHistory) -> bool:
    """Tell whether these same changes have left the company a fit in another run of the ICP."""
    as_a_fit = tuple(step for step in icp_history.milestones if step.segment is Segment.FIT)
    return bool(changes) and all(change in changes_in(as_a_fit) for change in changes)


def note_as_known(
    domain: str, version: Version, icp_id: str, inputs: NoteInputs, known: Sequence[Finding]
) -> Note | None:
    """Return the note that the inputs would give with the `known` findings in their places."""
    if not (earlier := matching(version, known)):
        return None
    findings = {**inputs.findings, **earlier, **inputs.cells}
    return make_note(domain, version, icp_id, NoteInputs(findings))


def interim_outcome(
    inputs: NoteInputs, note: Note, before: Note | None, icp_history: IcpHistory
) -> Outcome:
    """Add the note's changed answers to the history, while other questions are still open."""
    history = with_changes(inputs.history, icp_history, note, before)
    return _with_history(history, inputs, note, icp_history)


def _with_history(
    history: History, inputs: NoteInputs, note: Note, icp_history: IcpHistory
) -> Outcome:
    gained = [change for change in changes_in(history) if change not in changes_in(inputs.history)]
    unknown = [change for change in gained if change not in icp_history.changes]
    return Outcome(
        inputs._replace(history=history),
        note.model_copy(update={"history": history}),
        has_changes=bool(gained),
        news_at=min((change.at for change in unknown), default=None),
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
