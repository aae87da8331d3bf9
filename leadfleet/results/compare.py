"""Chooses what to compare, and compares it: a refresh, two versions or two runs."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime

from leadfleet.config.icp import Icp
from leadfleet.errors import BadInput, GiveOption
from leadfleet.findings.changes import changed_answers
from leadfleet.ledger.icps import decisions
from leadfleet.ledger.jobs import updates
from leadfleet.ledger.runs import doubts, watches
from leadfleet.ledger.runs.news import latest_news
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.versions import RunVersion, find_version
from leadfleet.records.codes import Segment
from leadfleet.records.entry import Entry
from leadfleet.records.note import Note
from leadfleet.results import baseline
from leadfleet.results.diff import Diff, News
from leadfleet.results.digest import ChangedAnswer
from leadfleet.results.flips import LazyFlips, find_flips, note_pairs


class NothingToCompare(BadInput):
    """The run has no earlier verdicts to compare with."""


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
        flips=find_flips(version, version, pairs),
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
    news = _news(new.version.icp, note_pairs(old, new, with_news))
    return Diff(old, new, compared, len(domains) - compared, flips, first_fits, news)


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
