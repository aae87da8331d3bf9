"""Gathers the news about companies from any number of runs, with the best call first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple

from leadfleet.config.criterion import Criterion
from leadfleet.config.icp import Icp
from leadfleet.config.questions import Question
from leadfleet.ledger.runs import doubts
from leadfleet.ledger.runs.news import NewsItem
from leadfleet.ledger.runs.run import Run
from leadfleet.records.codes import FoundBy, Segment
from leadfleet.records.entry import Entry
from leadfleet.records.note import Answer, Change, Evidence, Milestone, Note, answer_json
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
    summary: str
    icp: str  # its name
    runs: list[Run]  # that list it and know of the news
    before: Segment | None  # None if it had no verdict
    segment: Segment
    override: Segment | None
    score: int | None
    at: datetime
    answers: list[ChangedAnswer]
    is_unconfirmed: bool = False  # the site may not be the company's that the list means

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
            "summary": self.summary,
            "icp": self.icp,
            "runs": [run.name for run in self.runs],
            "at": self.at.isoformat(),
            "from": self.before,
            "to": self.segment,
            "override": self.override,
            "score": self.score,
            "is_unconfirmed": self.is_unconfirmed,
            "answers": [answer.as_json() for answer in self.answers],
        }


def digest_of(items: Iterable[NewsItem], until: datetime | None = None) -> list[CompanyNews]:
    """Return each company once for each ICP. Its segment is that in the run of its first item."""
    items = list(items)
    by_company: dict[tuple[str, str], list[NewsItem]] = defaultdict(list)
    for item in items:
        by_company[item.icp_id, item.domain].append(item)

    # Runs on one version have the same news, but each version has questions of its own.
    to_read: dict[str, list[NewsItem]] = defaultdict(list)
    for same_company in by_company.values():
        since = min(item.since for item in same_company)
        by_version = {item.run.version_id: item for item in reversed(same_company)}
        for item in by_version.values():
            to_read[item.run.id].append(item._replace(since=since))
    read = dict(pair for of_one_run in to_read.values() for pair in _read(of_one_run, until))

    digest = []
    for same_company in by_company.values():
        found = [read[key] for item in same_company if (key := (item.run.id, item.domain)) in read]
        if found:
            runs = {item.run.id: item.run for item in same_company}
            digest.append(_merged(found)._replace(runs=list(runs.values())))
    return sorted(digest, key=CompanyNews.rank)


def _read(
    items: list[NewsItem], until: datetime | None
) -> Iterator[tuple[tuple[str, str], CompanyNews]]:
    """Yield the news that one run's items point to, each with the run's id and the domain."""
    run = items[0].run
    icp = run.version().icp
    entries = list(run.entries([item.domain for item in items], notes=True))
    in_doubt = doubts.unconfirmed(run, entries)
    for item, entry in zip(items, entries, strict=True):
        if news := _news_of(entry, icp, item, until):
            yield (run.id, item.domain), news._replace(is_unconfirmed=item.domain in in_doubt)


def _merged(found: list[CompanyNews]) -> CompanyNews:
    """Return the first, with the answers that only the others have."""
    by_wording: dict[str, ChangedAnswer] = {}
    for news in found:
        for answer in news.answers:
            by_wording.setdefault(answer.question.wording, answer)
    answers = sorted(by_wording.values(), key=lambda answer: not answer.is_good)
    is_unconfirmed = all(news.is_unconfirmed for news in found)
    return found[0]._replace(answers=answers, is_unconfirmed=is_unconfirmed)


def _news_of(entry: Entry, icp: Icp, item: NewsItem, until: datetime | None) -> CompanyNews | None:
    """Return the company's news, or None if none of it is about the ICP as it is now."""
    note = entry.note
    if note is None:
        return None
    since = item.since
    history = [step for step in note.history if until is None or step.at <= until]
    if not history:
        return None

    questions = {question.id: question for question in icp.questions}
    changes = note.changes_between(since, until)
    answers = [_as_shown(questions[name], change, note) for name, change in changes.items()]
    before = _segment_before(history, since)
    segment = history[-1].segment
    if not answers and (segment is before or segment is not Segment.FIT):
        return None
    return CompanyNews(
        domain=entry.domain,
        company=note.company,
        summary=note.summary,
        icp=icp.name,
        runs=[item.run],
        before=before,
        segment=segment,
        override=entry.override.segment if entry.override else None,
        score=score_of(entry, icp),
        at=max((change.at for change in changes.values()), default=history[-1].at),
        answers=answers,
    )


def _as_shown(question: Question, change: Change, note: Note) -> ChangedAnswer:
    """Return the change with the run's own cell, since the history keeps none."""
    current = next(answer for answer in note.answers if answer.id == question.id)
    is_the_cell = current.source is FoundBy.COLUMN and current.stated == change.new.stated
    return ChangedAnswer(question, change.old, current if is_the_cell else change.new, change.at)


def _segment_before(history: list[Milestone], since: datetime) -> Segment | None:
    """Return the segment from before the news, or None if it had none.

    If an edit of the ICP has changed the segment since, the news is no cause of it.
    """
    with_news = [n for n, step in enumerate(history) if any(c.at >= since for c in step.changes)]
    if with_news:
        latest = history[with_news[-1]]
        if history[-1].segment not in (latest.segment, latest.leads_to):
            return history[-1].segment
    first = with_news[0] if with_news else len(history) - 1
    return history[first - 1].segment if first else None
