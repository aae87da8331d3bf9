"""Defines a run's state of one domain."""

from dataclasses import dataclass
from datetime import datetime

from leadfleet.records.codes import (
    USUAL_ADVICE,
    FoundBy,
    Reason,
    Segment,
    Status,
    Verdict,
    needs_review,
)
from leadfleet.records.finding import NoteInputs
from leadfleet.records.money import Micros
from leadfleet.records.note import Note
from leadfleet.records.override import Override
from leadfleet.records.recheck import LONG_AGO, Recheck

NO_INPUTS = NoteInputs()  # compared by identity: it marks an entry whose findings were not read


@dataclass(frozen=True, slots=True)
class Entry:
    """Holds a domain's status and verdict in one version of a run.

    The last verdict stands while the domain is judged again, and also when that fails.
    """

    domain: str
    status: Status = Status.QUEUED
    segment: Segment | None = None  # the machine's
    reason: Reason | None = None  # its note's or, with none, why it failed
    last_error: Reason | None = None  # why the last attempt failed, if an earlier verdict stands
    detail: str = ""  # explains `reason` or `last_error`
    cost: Micros = 0  # all rounds together
    note: Note | None = None
    override: Override | None = None
    decided_at: datetime | None = None  # when its override was made, or last taken back
    flag: str = ""  # what went wrong when it was pushed to a CRM
    site: str = ""  # the domain that is judged in its place, if it has moved
    moved_to: str = ""  # where it now leads, if that is why the last attempt failed
    suppressed: bool = False  # it has moved to a site that is on the suppression list
    follows: str = ""  # the site that a person chose to have judged in its place
    exists: bool = False  # False for a domain that the version has never had
    revision: int = 0  # it grows with each change to `inputs`
    inputs: NoteInputs = NO_INPUTS  # like `note` and `recheck`, it is read only on request
    recheck: Recheck | None = None  # the policy of its work that is queued or has failed
    verdicts: tuple[Verdict, ...] = ()  # its note's, set only where the note was not asked for

    @property
    def ended(self) -> bool:
        return self.status in (Status.DONE, Status.FAILED)

    @property
    def has_failed(self) -> bool:
        return self.status is Status.FAILED or self.last_error is not None

    def has_an_opinion_of(self, model: str) -> bool:
        """Tell whether that model has given a second opinion, and nothing was asked since."""
        answers = [finding.answer for finding in self.inputs.findings.values()]
        by_a_model = [answer for answer in answers if answer.source is FoundBy.MODEL]
        latest = max(by_a_model, key=lambda answer: answer.asked_at or LONG_AGO, default=None)
        return latest is not None and latest.second_model == model

    @property
    def latest_reason(self) -> Reason | None:
        return self.last_error or self.reason

    @property
    def final_segment(self) -> Segment | None:
        """Return a person's decision if there is one, and else the machine's segment."""
        return self.override.segment if self.override else self.segment

    @property
    def is_overruled(self) -> bool:
        """Tell whether a person has chosen another segment than the machine's."""
        return self.final_segment is not self.segment

    @property
    def next_action(self) -> str | None:
        """Return the model's advice, or the usual advice if a person has changed the segment."""
        if self.note is None or self.final_segment is None:
            return None
        return USUAL_ADVICE[self.final_segment] if self.is_overruled else self.note.next_action

    @property
    def needs_review(self) -> bool:
        has_gone = self.last_error in (Reason.PARKED, Reason.MOVED) and not self.override
        is_flagged = bool(self.flag) or has_gone
        return needs_review(self.reason, overridden=bool(self.override), flagged=is_flagged)
