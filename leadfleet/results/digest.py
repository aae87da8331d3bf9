"""Gathers the news about companies from any number of runs, with the best call first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple

from leadfleet.config.criterion import Criterion
from leadfleet.config.icp import Icp
from leadfleet.config.questions import Question
from leadfleet.ledger.runs.news import NewsItem
from leadfleet.ledger.runs.run import Run
from leadfleet.records.codes import Segment
from leadfleet.records.entry import Entry
from leadfleet.records.note import Answer, Evidence, Milestone, answer_json
from leadfleet.results.score import score_of


class ChangedAnswer(NamedTuple):
    """Holds a question's old and new answer, each with its evidence."""

    question: Question
    old: Answer
    new: Answer
    at: datetime | None = None  # when the change was found, if that is known

    @property
    def is_good(self) -> bool:
        """Tell whether the company has come to meet a criterion that counts in its favour."""
        question, old, new = self.question, self.old, self.new
        if isinstance(question, Criterion) and isinstance(old, Evidence):
            assert isinstance(new, Evidence)
            return question.earns(new.verdict) and not question.earns(old.verdict)
        return False

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.question.id,
            "question": self.question.wording,
            "at": self.at and self.at.isoformat(),
            "from": self.old.stated,
            "to": self.new.stated,
            "old": answer_json(self.old),
            "new": answer_json(self.new),
        }


class CompanyNews(NamedTuple):
    """Describes what is new about one company under one ICP."""

    domain: str
    company: str
    icp: str  # its name
    runs: list[Run]  # that list it and know of the news
    before: Segment | None  # None if it had no verdict
    segment: Segment
    override: Segment | None
    score: int | None
    at: datetime
    answers: list[ChangedAnswer]

    def rank(self) -> tuple[int, int, float, str]:
        """Sort the fits with good news first, then other fits, lost fits, unknowns and the rest."""
        segment = self.override or self.segment
        has_good_news = self.before is not self.segment or any(a.is_good for a in self.answers)
        groups = (
            segment is Segment.FIT and has_good_news,
            segment is Segment.FIT,
            self.before is Segment.FIT and not self.override,
            segment is Segment.UNKNOWN,
            True,
        )
        return groups.index(True), -(self.score or 0), -self.at.timestamp(), self.domain

    def as_json(self) -> dict[str, Any]:
        return {
            "domain": self.domain,
            "company": self.company,
            "icp": self.icp,
            "runs": [run.name for run in self.runs],
            "at": self.at.isoformat(),
            "from": self.before,
            "to": self.segment,
            "override": self.override,
            "score": self.score,
            "answers": [answer.as_json() for answer in self.answers],
        }


def digest_of(items: Iterable[NewsItem], until: datetime | None = None) -> list[CompanyNews]:
    """Return each company once for each ICP, as the run of its first item has it."""
    by_company: dict[tuple[str, str], list[NewsItem]] = defaultdict(list)
    for item in items:
        by_company[item.icp_id, item.domain].append(item)

    by_run: dict[str, list[list[NewsItem]]] = defaultdict(list)
    for same_company in by_company.values():
        by_run[same_company[0].run.id].append(same_company)

    found = (news for of_one_run in by_run.values() for news in _news_in_run(of_one_run, until))
    return sorted(found, key=CompanyNews.rank)


def _news_in_run(companies: list[list[NewsItem]], until: datetime | None) -> Iterator[CompanyNews]:
    run = companies[0][0].run
    icp = run.version().icp
    entries = run.entries([items[0].domain for items in companies], notes=True)
    for items, entry in zip(companies, entries, strict=True):
        if news := _news_of(entry, icp, items, until):
            yield news


def _news_of(
    entry: Entry, icp: Icp, items: list[NewsItem], until: datetime | None
) -> CompanyNews | None:
    """Return the company's news, or None if none of it is about the ICP as it is now."""
    note = entry.note
    if note is None:
        return None
    since = min(item.since for item in items)
    history = [step for step in note.history if until is None or step.at <= until]
    if not history:
        return None

    questions = {question.id: question for question in icp.questions}
    changes = note.changes_between(since, until)
    answers = [ChangedAnswer(questions[name], c.old, c.new, c.at) for name, c in changes.items()]
    before = _segment_before(history, since)
    segment = history[-1].segment
    if not answers and (segment is before or segment is not Segment.FIT):
        return None
    return CompanyNews(
        domain=entry.domain,
        company=note.company,
        icp=icp.name,
        runs=list({item.run.id: item.run for item in items}.values()),
        before=before,
        segment=segment,
        override=entry.override.segment if entry.override else None,
        score=score_of(entry, icp),
        at=max((change.at for change in changes.values()), default=history[-1].at),
        answers=sorted(answers, key=lambda answer: not answer.is_good),
    )


def _segment_before(history: list[Milestone], since: datetime) -> Segment | None:
    """Return the segment from before the first milestone with news, or None if it had none."""
    with_news = (n for n, step in enumerate(history) if any(c.at >= since for c in step.changes))
    first = next(with_news, len(history) - 1)
    return history[first - 1].segment if first else None
