"""Defines a company's note, which is what people see, and the answers that it is made of."""

from datetime import datetime, timedelta
from decimal import Decimal
from itertools import groupby
from typing import Annotated, Any

from pydantic import Field, PlainSerializer

from leadfleet.records.base import Record, now
from leadfleet.records.codes import NOTHING_TO_JUDGE, FoundBy, Reason, Segment, Verdict
from leadfleet.records.person import Person

Dollars = Annotated[Decimal, PlainSerializer(float, when_used="json")]


class Source(Record):
    """Identifies a page as it was read."""

    url: str
    fetched_at: datetime
    sha256: str
    asked: str = ""  # the address that led to it, if that is another
    validator: str = ""  # a header that asks whether it has changed, as "Name: value"

    @property
    def address(self) -> str:
        """Return the URL by which to ask for the page again."""
        return self.asked or self.url


class Reading(Record):
    """Lists the pages that some answers rest on. For a list's cells it has none."""

    at: datetime  # when those answers were made, or last confirmed
    read_at: datetime  # when the oldest of its pages was fetched
    pages: tuple[Source, ...] = ()
    missed: tuple[str, ...] = ()  # the URLs that were asked for and could not be read
    sitemap: str = ""  # a hash of its links, if it was read


class _Answer(Record):
    id: str
    quote: str = ""  # words of a page, a cell, or an address or a header that shows a tool
    url: str = ""
    source: FoundBy = FoundBy.MODEL
    reading: int | None = None  # its place among the readings beside it; None if it was not asked
    key: str = ""  # a hash of the question and of all else that can change the answer
    wording: str = ""  # a hash of the question's words alone
    asked_at: datetime | None = None  # a renewal leaves this as it is
    second_model: str = ""  # set if it is a second opinion
    follows_a_change: bool = False  # of the site, though the context or the model has changed too
    is_dated: bool = False  # the model says that the passing of time alone could change it
    doubt: Reason | None = None
    doubt_is_slight: bool = False  # it matters only if the criterion decides the segment
    unanswered_text_hash: str = ""  # a hash of a later text, in which the model found no answer

    def is_to_the_same_question_as(self, other: "_Answer") -> bool:
        """Compare by the question's words, which a new id leaves alone. A cell has only the id."""
        if self.wording or other.wording:
            return self.wording == other.wording
        return (self.id, self.source) == (other.id, other.source)

    @property
    def quoted_urls(self) -> list[str]:
        """Return the pages that the answer has a quote from."""
        return [self.url] if self.quote else []


class Evidence(_Answer):
    """Answers a criterion with a verdict, and the quote that shows it."""

    verdict: Verdict
    why: str = ""
    claimed_met: bool = False  # by the model, with no real quote

    @property
    def says_something(self) -> bool:
        return self.verdict is not Verdict.UNKNOWN

    @property
    def stated(self) -> Verdict:
        """Return what the answer says, without its evidence."""
        return self.verdict

    @property
    def stated_text(self) -> str:
        return self.verdict


class FieldValue(_Answer):
    """Answers a field with a value, and the quote that shows it."""

    value: str | int | float | None = None
    people: tuple[Person, ...] = ()  # of a people field, whose value is the first one's name

    def emptied(self) -> "FieldValue":
        """Return the field with no value and no evidence."""
        return self.model_copy(update={"value": None, "quote": "", "url": "", "people": ()})

    @property
    def quoted_urls(self) -> list[str]:
        return [person.url for person in self.people] or super().quoted_urls

    @property
    def says_something(self) -> bool:
        return self.value is not None

    @property
    def stated(self) -> str | int | float | None:
        """Return what the answer says, without its evidence."""
        return self.value

    @property
    def stated_text(self) -> str:
        return "not found" if self.value is None else str(self.value)


Answer = Evidence | FieldValue


# Only evidence has a verdict, so the first type that fits is the right one.
StoredAnswer = Annotated[Answer, Field(union_mode="left_to_right")]

LATELY = timedelta(days=30)


class Change(Record):
    """Records that an answer has changed because the company has, with both pieces of evidence."""

    at: datetime  # when it was first found, by any run
    old: StoredAnswer
    new: StoredAnswer

    def as_json(self) -> dict[str, Any]:
        sides = {"old": answer_json(self.old), "new": answer_json(self.new)}
        return {"id": self.new.id, **self.model_dump(mode="json", include={"at"}), **sides}


class Milestone(Record):
    """Records a company's first segment, or a change of its segment or of some answers."""

    at: datetime
    segment: Segment
    causes: tuple[str, ...] = ()  # of a change of segment
    changes: tuple[Change, ...] = ()
    id: str
    parent: str = ""  # the id of the milestone before it
    is_a_second_opinion: bool = False  # if so, other runs do not start from it
    leads_to: Segment | None = None  # the segment that its changes gave while questions were open

    @property
    def other_causes(self) -> list[str]:
        """Return the causes that are not among its changes, which say more."""
        changed = tuple(f"{change.new.id}:" for change in self.changes)
        return [cause for cause in self.causes if not cause.startswith(changed)]


class Note(Record):
    """Holds a company's result. It is derived from findings whenever it is read, never stored."""

    company: str
    domain: str
    segment: Segment
    evidence: tuple[Evidence, ...]
    next_action: str
    pages_fetched: int
    summary: str
    reason: Reason | None
    needs_review: bool
    moved_to: str
    input_tokens: int
    output_tokens: int
    cost_usd: Dollars
    model: str
    icp_version: str
    prompt_version: str
    checked_at: datetime  # when the oldest of its evidence was read
    fields: tuple[FieldValue, ...] = ()
    readings: tuple[Reading, ...] = ()
    history: tuple[Milestone, ...] = ()

    @property
    def answers(self) -> tuple[Answer, ...]:
        return (*self.evidence, *self.fields)

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        """Return a verdict for each criterion, or none if there was nothing to judge."""
        return () if self.reason in NOTHING_TO_JUDGE else tuple(e.verdict for e in self.evidence)

    @property
    def pages(self) -> list[Source]:
        """Return each page that an answer rests on, as it was last read."""
        readings = sorted(self.readings, key=lambda reading: reading.at)
        return list({page.url: page for reading in readings for page in reading.pages}.values())

    @property
    def previous_segment(self) -> Segment | None:
        steps = self.segment_history
        return steps[-2].segment if len(steps) > 1 else None

    @property
    def segment_history(self) -> list[Milestone]:
        """Return the milestones at which the company got another segment."""
        return [next(steps) for _, steps in groupby(self.history, lambda step: step.segment)]

    @property
    def changes(self) -> list[Change]:
        """Return each change of an answer, the earliest first."""
        changes = (change for step in self.history for change in step.changes)
        return sorted(changes, key=lambda change: change.at)

    def changes_between(self, since: datetime, until: datetime | None = None) -> dict[str, Change]:
        """Return the latest change of each question in that time, by the id that it has now."""
        latest: dict[str, Change] = {}
        for change in self.changes:
            if since <= change.at <= (until or change.at):
                same = (a for a in self.answers if a.is_to_the_same_question_as(change.new))
                latest |= {answer.id: change for answer in same}
        return latest

    @property
    def signals(self) -> dict[str, Change]:
        """Return the answers that have changed lately and still hold, by id, the latest first."""
        if not any(step.changes for step in self.history):
            return {}
        current = {answer.id: answer.stated for answer in self.answers}
        lately = self.changes_between(now() - LATELY).items()
        holding = [(name, change) for name, change in lately if current[name] == change.new.stated]
        return dict(sorted(holding, key=lambda pair: pair[1].at, reverse=True))

    def read_at(self, answer: Answer) -> datetime | None:
        return None if answer.reading is None else self.readings[answer.reading].read_at

    def as_json(self) -> dict[str, Any]:
        """Return the note as the documented JSON, without its internal fields."""

        def shown(answer: Answer) -> dict[str, Any]:
            at = self.read_at(answer)
            return answer_json(answer) | {"read_at": at and at.isoformat().replace("+00:00", "Z")}

        public = {"url", "fetched_at", "sha256"}
        internal = {"id", "parent", "is_a_second_opinion", "leads_to", "changes"}
        steps = self.segment_history
        return self.model_dump(mode="json", exclude={"readings"}) | {
            "evidence": list(map(shown, self.evidence)),
            "fields": list(map(shown, self.fields)),
            "history": [step.model_dump(mode="json", exclude=internal) for step in steps],
            "changes": [change.as_json() for change in self.changes],
            "pages": [page.model_dump(mode="json", include=public) for page in self.pages],
        }


def answer_json(answer: Answer) -> dict[str, Any]:
    own = ("verdict", "why") if isinstance(answer, Evidence) else ("value",)
    shown = {name: getattr(answer, name) for name in ("id", *own, "quote", "url", "source")}
    if isinstance(answer, FieldValue) and answer.people:
        shown["people"] = [person.model_dump() for person in answer.people]
    return shown
