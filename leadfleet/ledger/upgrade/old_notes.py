"""Reads the notes that formats 1 to 3 stored, and splits them into findings."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from leadfleet.config.version import Version
from leadfleet.findings.derive_note import WHY_NO_ANSWER, make_note
from leadfleet.findings.history import History, milestone_after
from leadfleet.findings.outcome import store_in_a_visit
from leadfleet.ledger import codec
from leadfleet.records.codes import (
    NEEDS_REVIEW,
    NOTHING_TO_JUDGE,
    Failure,
    FoundBy,
    Reason,
    Segment,
    Verdict,
)
from leadfleet.records.finding import Advice, Finding, NoteInputs, Origin, Visit, Writeup
from leadfleet.records.note import Note

Json = dict[str, Any]

_WRITEUP_FIELDS = {"company", "summary", "next_action", "model", "input_tokens", "output_tokens"}


class OldNote(NamedTuple):
    note: Note
    outdated: set[str]  # the ids of the answers that were to another wording


def read_note(rounds: Sequence[bytes], *, is_from_rounds: bool = False) -> OldNote:
    """Read format 3's one note, or the note of each round as formats 1 and 2 stored them."""
    notes = [json.loads(codec.decompress(stored)) for stored in rounds]
    fields = _merge_rounds(notes) if is_from_rounds else notes[-1]
    _add_read_times(fields)
    answers = (*fields["evidence"], *fields.get("fields", ()))
    note = Note.model_validate(fields | {"history": _history_of(fields)})
    outdated = {answer["id"] for answer in answers if answer.get("is_outdated")}
    return OldNote(note, outdated)


def _add_read_times(fields: Json) -> None:
    """Give each of a note's readings the time of its earliest page."""
    readings = fields.get("readings", [])
    for reading in readings:
        fetched = (datetime.fromisoformat(page["fetched_at"]) for page in reading.get("pages", ()))
        reading["read_at"] = min(fetched, default=reading["at"])
    site_readings = [reading for reading in readings if reading.get("pages")]
    if len(site_readings) == 1:  # before format 3 it was dated by its note, and not by its pages
        site_readings[0]["read_at"] = fields["checked_at"]


def _history_of(fields: Json) -> History:
    history: History = ()
    for step in fields.get("history", ()):
        at = datetime.fromisoformat(step["at"])
        causes = tuple(step.get("causes", ()))
        history += (milestone_after(history, at, Segment(step["segment"]), causes),)
    return history


def _merge_rounds(rounds: list[Json]) -> Json:
    """Return the last round's note in the shape of format 3, with the rounds as its history."""
    note = rounds[-1]
    history: list[Json] = []
    for old in rounds:
        if not history or history[-1]["segment"] != old["segment"]:
            history.append({"at": old["checked_at"], "segment": old["segment"]})
    note["history"] = history
    if not (note["model"] or note["reason"] == Reason.COST_CAP):
        return note

    note["readings"] = [{"at": note["checked_at"], "pages": note["pages"]}]
    for answer in (*note["evidence"], *note.get("fields", ())):
        answer["reading"] = 0
    if note["reason"] in NEEDS_REVIEW:
        # A note's doubts were not kept by criterion, so each open one is taken to share them.
        unknown = [item for item in note["evidence"] if item["verdict"] == Verdict.UNKNOWN]
        for item in unknown or note["evidence"]:
            item["doubt"] = note["reason"]
            item["claimed_met"] = note["segment"] == Segment.UNKNOWN and "said met" in item["why"]
    return note


class Converter(NamedTuple):
    """Turns one job's old note into the inputs from which the same note is derived."""

    version: Version
    origin: Origin
    site: str
    second_model: str

    def convert(
        self, old: OldNote, known: Sequence[Finding], last_error: Failure | None, at: datetime
    ) -> tuple[Visit, NoteInputs]:
        """Return a visit with what is not among the company's `known` findings, and the inputs."""
        note = old.note
        findings = self._findings(old)
        shared = {
            name: _find_original(finding, known) or finding for name, finding in findings.items()
        }
        visit, inputs = self._store_in_visit(note, shared, last_error, at)
        derived = make_note(self.origin.domain, self.version, self.origin.icp_id, inputs)
        if derived.model_dump(include=_WRITEUP_FIELDS) == note.model_dump(include=_WRITEUP_FIELDS):
            return visit, inputs
        # Sharing would change the note's write-up, so the job keeps findings of its own.
        return self._store_in_visit(note, findings, last_error, at)

    def _findings(self, old: OldNote) -> dict[str, Finding]:
        findings = {}
        for answer in old.note.answers:
            if answer.reading is None:
                continue
            finding = Finding(answer, old.note.readings[answer.reading])
            # With no key, an answer to other words stays in this run and serves no question.
            if finding.is_from_the_site and answer.id not in old.outdated:
                key, wording = self.version.question_keys[answer.id]
                second_model = self.second_model if answer.source is FoundBy.MODEL else ""
                finding = finding.changed(
                    key=key, wording=wording, asked_at=finding.reading.at, second_model=second_model
                )
            findings[answer.id] = finding
        return findings

    def _store_in_visit(
        self, note: Note, findings: dict[str, Finding], error: Failure | None, at: datetime
    ) -> tuple[Visit, NoteInputs]:
        is_unreadable = note.reason in NOTHING_TO_JUDGE
        if note.reason and is_unreadable:
            error = Failure(reason=note.reason, detail=note.summary, moved_to=note.moved_to)
            at = note.checked_at
        writeup = self._writeup(note, findings)
        visit, stored = store_in_a_visit(findings, self.origin, self.site, at, writeup, error)

        has_no_model_answer = all(f.answer.source is not FoundBy.MODEL for f in findings.values())
        return visit, NoteInputs(
            stored,
            unreadable=visit if is_unreadable else None,
            described_by=visit if writeup and has_no_model_answer else None,
            has_failed=any(item.doubt and item.reading is None for item in note.evidence),
            history=note.history,
        )

    def _writeup(self, note: Note, findings: dict[str, Finding]) -> Writeup | None:
        if not (note.model or note.prompt_version):
            return None
        writeup = Writeup.model_validate(note.model_dump())
        if note.summary in WHY_NO_ANSWER.values():
            return writeup.model_copy(update={"summary": ""})
        derived = make_note("", self.version, self.origin.icp_id, NoteInputs(findings))
        advice = Advice(
            text=note.next_action,
            segment=derived.segment,
            icp_id=self.origin.icp_id,
            wordings=tuple(question.wording for question in self.version.question_keys.values()),
        )
        return writeup.model_copy(update={"advice": advice})


def _find_original(finding: Finding, known: Sequence[Finding]) -> Finding | None:
    """Return the known finding of which this one is a copy."""
    positional_fields = {"id", "reading"}
    answer = finding.answer.model_dump(exclude=positional_fields)
    for other in known:
        if other.reading != finding.reading:
            continue
        if other.answer.model_dump(exclude=positional_fields) == answer:
            return other
    return None
