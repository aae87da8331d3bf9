"""Defines findings, the visits that store them, and the set of them that a run uses."""

from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from types import MappingProxyType
from typing import NamedTuple

from leadfleet.records.base import Record
from leadfleet.records.codes import Failure, FoundBy, Segment
from leadfleet.records.judged_cell import JudgedRow
from leadfleet.records.note import Answer, Milestone, Reading, Source, StoredAnswer


class Advice(Record):
    """Holds the model's next action, with the segment and the ICP that it was written for."""

    text: str
    segment: Segment
    icp_id: str
    wordings: tuple[str, ...]  # of the questions that the model was asked


class Writeup(Record):
    """Holds what the model said beside its answers, and what the calls cost."""

    model: str = ""
    prompt_version: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: Decimal = Decimal(0)
    company: str = ""
    summary: str = ""
    advice: Advice | None = None


class Origin(Record):
    """Names the job that a visit was made for."""

    run: str  # its name
    version: str
    icp_id: str
    domain: str


class Visit(Record):
    """Holds what one job found out about a company. It is stored once, and never edited."""

    id: str
    company: str  # the domain of the site that was read
    origin: Origin
    at: datetime
    readings: tuple[Reading, ...] = ()
    answers: tuple[StoredAnswer, ...] = ()
    writeup: Writeup | None = None
    error: Failure | None = None  # set if the site as a whole could not be judged

    @property
    def sources(self) -> list[Source]:
        """Return each copy of a page that its readings name, once."""
        return list(dict.fromkeys(page for reading in self.readings for page in reading.pages))

    def findings(self) -> list["Finding"]:
        return [self.finding(place) for place in range(len(self.answers))]

    def finding(self, place: int) -> "Finding":
        answer = self.answers[place]
        assert answer.reading is not None
        return Finding(answer, self.readings[answer.reading], self, place)


class Finding(NamedTuple):
    """Holds one answer about one company, with the pages that it rests on."""

    answer: Answer
    reading: Reading
    visit: Visit | None = None  # None for a cell, and until the finding is stored
    place: int = 0  # among the visit's answers

    @property
    def is_from_the_site(self) -> bool:
        return self.answer.source is not FoundBy.COLUMN

    @property
    def is_empty(self) -> bool:
        """Tell whether it is no answer at all. An `unknown` from a site that was read is one."""
        return self.answer.doubt is not None and not self.answer.says_something

    def is_same_as(self, other: "Finding | None") -> bool:
        """Tell whether both are the same stored finding or, if not stored, are equal."""
        if other is None:
            return False
        if self.visit and other.visit:
            return (self.visit.id, self.place) == (other.visit.id, other.place)
        return self == other

    def changed(self, reading: Reading | None = None, **fields: object) -> "Finding":
        """Return a new finding like this one, which is not yet stored."""
        return Finding(self.answer.model_copy(update=fields), reading or self.reading)


Findings = Mapping[str, Finding]  # by the id that the run's ICP gives the question


class NoteInputs(NamedTuple):
    """Holds all that a run points to for one company. Its note is derived from this."""

    findings: Findings = MappingProxyType({})
    unreadable: Visit | None = None  # the visit that found nothing to judge
    described_by: Visit | None = None  # its write-up is used, though none of its answers is
    has_failed: bool = False  # the questions with no finding were left open by a failure
    history: tuple[Milestone, ...] = ()
    rows: tuple[JudgedRow, ...] = ()  # the distinct ones; none if the findings tell all of them

    @property
    def cells(self) -> Findings:
        """Return the findings that the list's cells gave."""
        return {name: f for name, f in self.findings.items() if not f.is_from_the_site}

    @property
    def visits(self) -> list[Visit]:
        """Return each visit that it points to, once."""
        visits = [finding.visit for finding in self.findings.values()]
        visits += [self.unreadable, self.described_by]
        by_id = {visit.id: visit for visit in visits if visit}
        return list(by_id.values())

    @property
    def knows_the_site(self) -> bool:
        """Tell whether anything has been learned from the company's site."""
        return any(f.is_from_the_site and not f.is_empty for f in self.findings.values())
