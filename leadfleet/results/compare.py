"""Finds which companies changed segment or answers: in a refresh, or between versions or runs."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from leadfleet.config.criterion import Criterion
from leadfleet.config.icp import Icp
from leadfleet.config.questions import Question
from leadfleet.config.version import Version
from leadfleet.errors import BadInput, GiveOption
from leadfleet.findings.changes import changed_answers
from leadfleet.findings.derive_note import blocking_criteria
from leadfleet.ledger.icps import decisions
from leadfleet.ledger.jobs import updates
from leadfleet.ledger.runs import doubts, watches
from leadfleet.ledger.runs.news import latest_news
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.versions import RunVersion, find_version
from leadfleet.records.codes import Segment, Verdict
from leadfleet.records.entry import Entry
from leadfleet.records.note import Evidence, Note, answer_json
from leadfleet.results import baseline
from leadfleet.results.digest import ChangedAnswer
from leadfleet.results.score import tier_of


class NothingToCompare(BadInput):
    """The run has no earlier verdicts to compare with."""


class Cause(NamedTuple):
    """Names a criterion that moved a domain. Its evidence is None in a version that lacks it."""

    criterion: Criterion
    before: Evidence | None
    after: Evidence | None

    @property
    def evidence_to_show(self) -> Evidence:
        """Return the evidence to show: the new, unless only the old has a definite verdict."""
        shown = [evidence for evidence in (self.after, self.before) if evidence]
        definite = [evidence for evidence in shown if evidence.verdict is not Verdict.UNKNOWN]
        return definite[0] if definite else shown[0]


class Flip(NamedTuple):
    """Describes one company's change of segment."""

    domain: str
    before: Segment
    after: Segment
    causes: list[Cause]
    remark: str  # the reason code, if no criterion explains the change
    override: Segment | None
    tier: str = ""  # if it is now a fit


class News(NamedTuple):
    """Lists the answers about one company that have changed because the company has."""

    domain: str
    segment: Segment  # a person's, if there is one
    has_flipped: bool
    answers: list[ChangedAnswer]

    def as_json(self) -> dict[str, Any]:
        answers = [answer.as_json() for answer in self.answers]
        return {"domain": self.domain, "segment": self.segment, "answers": answers}


@dataclass(frozen=True)
class LazyFlips:
    """Reads flips a slice at a time, so that a page loads only the notes that it shows."""

    old: RunVersion
    new: RunVersion
    domains: list[str]

    def __len__(self) -> int:
        return len(self.domains)

    def __iter__(self) -> Iterator[Flip]:
        return iter(self[:])

    def __getitem__(self, part: slice) -> list[Flip]:
        return _flips(self.old, self.new, _pairs(self.old, self.new, self.domains[part]))


@dataclass(frozen=True)
class Diff:
    """Holds the flips between two versions. For a refresh, `old` and `new` are the same."""

    old: RunVersion
    new: RunVersion
    compared: int
    uncompared: int  # domains of the new version that lack a note in either
    flips: list[Flip] | LazyFlips
    first_fits: list[str]  # those that had no verdict before
    news: list[News]  # whether or not they have flipped, the best first
    since: datetime | None = None  # when the pass began, if it is within one version
    unconfirmed: frozenset[str] = frozenset()  # those of its domains that may be the wrong website

    @property
    def against(self) -> str | None:
        """Return the other run's name, if two runs are compared."""
        return self.old.run.name if self.old.run.id != self.new.run.id else None

    @property
    def news_beside_flips(self) -> list[News]:
        """Return the news of the companies whose segment is as it was."""
        return [company for company in self.news if not company.has_flipped]

    def answers_beside(self, flip: Flip) -> list[ChangedAnswer]:
        """Return a flipped company's changed answers, less those that caused the flip."""
        causes = {cause.criterion.id for cause in flip.causes}
        answers = self._answers_by_domain.get(flip.domain, [])
        return [answer for answer in answers if answer.question.id not in causes]

    @cached_property
    def _answers_by_domain(self) -> dict[str, list[ChangedAnswer]]:
        return {company.domain: company.answers for company in self.news}

    def changes(self) -> list[str]:
        """List what differs between the two versions' ICPs, models and bounds."""
        return list(changes_between(self.old.version, self.new.version))

    def labelled_changes(self) -> list[str]:
        """List the same as `changes`, with each question's wording in place of its id."""
        old, new = self.old.version, self.new.version
        return list(changes_between(old, new, lambda question: f"“{question.wording}”"))

    def as_json(self) -> dict[str, Any]:
        return {
            "from": self.old.number,
            "to": self.new.number,
            "against": self.against,
            "since": self.since.isoformat() if self.since else None,
            "changes": self.changes(),
            "compared": self.compared,
            "uncompared": self.uncompared,
            "flips": [_flip_json(flip) for flip in self.flips],
            "first_fits": self.first_fits,
            "unconfirmed": sorted(self.unconfirmed),
            "news": [company.as_json() for company in self.news],
        }


def diff(run: Run, old_number: int | None, new_number: int | None, against: Run | None) -> Diff:
    """Compare two versions of a run, or a run with the run `against`.

    By default, show the latest change. That is the latest pass that had something to compare, such
    as a refresh; or else the change from the version before; or else that from the run before.
    """
    found = _compare(run, old_number, new_number, against)
    return replace(found, unconfirmed=_unconfirmed_in(found))


def diff_of_refresh(run: Run, began: datetime) -> Diff | None:
    """Return the latest change if it is that of the refresh that began then, and else None.

    A refresh with nothing due leaves the last diff standing, and that is slow to work out.
    """
    if since := updates.pass_began_at(run):
        is_older = since < began
    else:
        new = find_version(run, None)
        old = baseline.version_before(run, new) or baseline.run_before(new)
        is_older = old is not None and not baseline.has_moved_on(old, new)
    if is_older:
        return None
    found = diff(run, None, None, None)
    return found if found.since and found.since >= began else None


def _unconfirmed_in(found: Diff) -> frozenset[str]:
    """Return the domains in a diff whose websites wait for a person."""
    run, flips = found.new.run, found.flips
    flipped = flips.domains if isinstance(flips, LazyFlips) else [flip.domain for flip in flips]
    named = {*flipped, *found.first_fits, *(company.domain for company in found.news)}
    flagged = named.intersection(decisions.flags(run))
    return frozenset(doubts.unconfirmed(run, run.entries(flagged)))


def _compare(run: Run, old_number: int | None, new_number: int | None, against: Run | None) -> Diff:
    new = find_version(run, new_number)
    if against is not None or old_number is not None:
        return _between(find_version(against or run, old_number), new)
    since = updates.pass_began_at(run) if new_number is None else None
    old = None
    if since is None:
        old = baseline.version_before(run, new) or baseline.run_before(new)
    if old and not baseline.has_moved_on(old, new):
        found = _between(old, new)
        return found if found.against is None else _without_later_verdicts(found)
    old_notes = new.run.notes_before_the_pass()
    if not (since or old) and (idle_refresh := watches.last_refresh(run)):
        since = idle_refresh.at
    if not (since or old or old_notes):
        raise NothingToCompare(
            f"The run {run.name!r} has one version and has not been refreshed, so there is nothing "
            "to compare.",
            GiveOption(
                "Edit its ICP and start the run again, or name another run with {}.",
                "against",
                otherwise="Edit its ICP first.",
            ),
        )
    return _within_version(new, old_notes, since or new.opened_at)


def _within_version(
    version: RunVersion, old_notes: Mapping[str, Note | None], since: datetime
) -> Diff:
    """Compare a version's notes with those that a pass has replaced."""
    status = version.run.status()
    domains = sorted(old_notes.keys() & version.run.domains())
    pairs = []
    first_verdicts = []
    for entry in version.run.entries(domains, notes=True):
        if old_note := old_notes[entry.domain]:
            pairs.append((old_note, entry))
        elif entry.segment:
            first_verdicts.append(entry)
    compared = sum(status.segments.values()) - len(first_verdicts)
    return Diff(
        old=version,
        new=version,
        compared=compared,
        uncompared=status.total - compared,
        flips=_flips(version, version, pairs),
        first_fits=[entry.domain for entry in first_verdicts if entry.segment is Segment.FIT],
        news=_news(version.version.icp, pairs),
        since=since,
    )


def _between(old: RunVersion, new: RunVersion) -> Diff:
    domains = sorted(new.run.domains())
    compared = 0
    first_fits = []
    moves = []
    for before, after in zip(old.run.entries(domains), new.run.entries(domains), strict=True):
        if before.segment and after.segment:
            compared += 1
            if before.segment != after.segment:
                moves.append((before.segment, after.segment, after.domain))
        elif after.segment is Segment.FIT:
            first_fits.append(after.domain)
    flips = LazyFlips(old, new, [domain for _, _, domain in sorted(moves)])
    with_news = sorted(latest_news(new.run, old.opened_at))
    news = _news(new.version.icp, _pairs(old, new, with_news))
    return Diff(old, new, compared, len(domains) - compared, flips, first_fits, news)


def _pairs(old: RunVersion, new: RunVersion, domains: list[str]) -> Iterator[tuple[Note, Entry]]:
    """Yield the old note and the new entry of each domain that had a note."""
    old_entries = old.run.entries(domains, notes=True)
    new_entries = new.run.entries(domains, notes=True)
    for old_entry, new_entry in zip(old_entries, new_entries, strict=True):
        if old_entry.note:
            yield old_entry.note, new_entry


def _news(icp: Icp, pairs: Iterable[tuple[Note, Entry]]) -> list[News]:
    """Return the changed answers of each pair that has any: fits first, and good news first."""
    questions = {question.id: question for question in icp.questions}
    found = []
    for old_note, entry in pairs:
        if entry.note is None or entry.final_segment is None:
            continue
        changed = changed_answers(old_note, entry.note)
        if answers := [ChangedAnswer(questions[new.id], old, new) for old, new in changed]:
            has_flipped = old_note.segment is not entry.note.segment
            found.append(News(entry.domain, entry.final_segment, has_flipped, answers))

    def rank(news: News) -> tuple[bool, bool]:
        return news.segment is not Segment.FIT, not any(one.is_good for one in news.answers)

    return sorted(found, key=rank)


def _without_later_verdicts(found: Diff) -> Diff:
    """Drop the flips that come from work in the earlier run, and not from a change since."""
    assert isinstance(found.flips, LazyFlips)
    began, domains = baseline.creation_time(found.new.run), found.flips.domains
    olds = found.old.run.entries(domains, notes=True)
    news = found.new.run.entries(domains, notes=True)
    kept = [
        new.domain
        for old, new in zip(olds, news, strict=True)
        if old.note and new.note and baseline.came_before(old.note, new.note, began)
    ]
    dropped = len(found.flips) - len(kept)
    return replace(
        found,
        flips=LazyFlips(found.old, found.new, kept),
        compared=found.compared - dropped,
        uncompared=found.uncompared + dropped,
    )


def _flips(old: RunVersion, new: RunVersion, pairs: Iterable[tuple[Note, Entry]]) -> list[Flip]:
    """Return a flip for each pair of an old note and a new entry whose segments differ."""
    flips = []
    for old_note, entry in pairs:
        if entry.note is None or entry.note.segment is old_note.segment:
            continue
        causes = _causes(old.version.icp, old_note, new.version.icp, entry.note)
        reason = entry.reason or old_note.reason
        flip = Flip(
            domain=entry.domain,
            before=old_note.segment,
            after=entry.note.segment,
            causes=causes,
            remark=str(reason) if reason and not causes else "",
            override=entry.override.segment if entry.override else None,
            tier=tier_of(entry, new.version.icp),
        )
        flips.append(flip)
    return sorted(flips, key=lambda flip: (flip.before, flip.after))


def _flip_json(flip: Flip) -> dict[str, Any]:
    return {
        "domain": flip.domain,
        "from": flip.before,
        "to": flip.after,
        "tier": flip.tier or None,
        "override": flip.override,
        "remark": flip.remark,
        "causes": [_cause_json(cause) for cause in flip.causes],
    }


def _cause_json(cause: Cause) -> dict[str, Any]:
    return {
        "id": cause.criterion.id,
        "kind": cause.criterion.kind,
        "from": cause.before.verdict if cause.before else None,
        "to": cause.after.verdict if cause.after else None,
        **cause.evidence_to_show.model_dump(include={"why", "quote", "url", "source"}),
        "old": answer_json(cause.before) if cause.before else None,
        "new": answer_json(cause.after) if cause.after else None,
    }


def ruled_out_by(icp: Icp, note: Note | None) -> list[tuple[Criterion, Evidence]]:
    """Return each criterion that rules a company out, with its evidence."""
    if note is None or not note.verdicts:
        return []
    judged = zip(icp.criteria, note.evidence, strict=True)
    return [(criterion, item) for criterion, item in judged if criterion.rules_out(item.verdict)]


def _causes(old_icp: Icp, old: Note, new_icp: Icp, new: Note) -> list[Cause]:
    # A company moves down because of what now holds it, and up because of what no longer does.
    moved_down = new.segment is Segment.NOT_FIT or old.segment is Segment.FIT
    criteria = blocking_criteria(new_icp, new) if moved_down else blocking_criteria(old_icp, old)
    before = {item.id: item for item in old.evidence}
    after = {item.id: item for item in new.evidence}
    current = {criterion.id: criterion for criterion in new_icp.criteria}
    return [Cause(current.get(c.id, c), before.get(c.id), after.get(c.id)) for c in criteria]


def changes_between(
    old: Version, new: Version, name_of: Callable[[Question], str] = lambda question: question.id
) -> Iterator[str]:
    """Describe each difference between two versions that can change a verdict."""

    def definition(question: Question) -> dict[str, Any]:
        return question.model_dump(exclude={"weight", "max_age_days"})

    before = {question.id: definition(question) for question in old.icp.questions}
    after = {question.id: definition(question) for question in new.icp.questions}
    in_both = [q for q in new.icp.questions if q.id in before]
    yield from (f"added {name_of(q)}" for q in new.icp.questions if q.id not in before)
    yield from (f"removed {name_of(q)}" for q in old.icp.questions if q.id not in after)
    yield from (f"changed {name_of(q)}" for q in in_both if before[q.id] != after[q.id])
    if old.icp.context != new.icp.context:
        yield "changed the context"
    if old.model != new.model:
        yield f"{new.model} in place of {old.model}"
    if old.bounds != new.bounds:
        yield "changed the bounds"
