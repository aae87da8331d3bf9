"""Keeps a company's segments and changed answers as milestones, which an ICP's runs share."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from leadfleet.config.icp import Icp
from leadfleet.config.questions import short_hash
from leadfleet.findings.changes import changed_answers, for_the_history
from leadfleet.findings.derive_note import blocking_criteria
from leadfleet.records.base import now
from leadfleet.records.codes import FoundBy, Segment
from leadfleet.records.note import Change, Milestone, Note

History = tuple[Milestone, ...]  # the earliest first

MOST_SHOWN = 30
_QUOTE_CHARS = 120


class IcpHistory(NamedTuple):
    """Holds what all the runs of one ICP have recorded of a company."""

    milestones: History = ()  # those that a new run starts from
    changes: tuple[Change, ...] = ()  # that any run has found


def extended(
    icp: Icp, history: History, of_the_icp: IcpHistory, note: Note, before: Note | None
) -> History:
    """Return a run's history of a company once it has this note.

    A change that another run of the ICP has found since keeps its date, and so is no news.
    """
    shared = of_the_icp.milestones
    history = history or shared
    changes = _new_changes(history, of_the_icp, note, before)
    is_a_flip = not history or history[-1].segment is not note.segment
    if not (is_a_flip or changes):
        return history
    if _tells_the_same(shared, note.segment, changes) and shared[-1].at > history[-1].at:
        return shared

    causes = tuple(_causes(icp, before, note)) if history and is_a_flip else ()
    milestone = milestone_after(history, now(), note.segment, causes)
    is_an_opinion = any(answer.second_model for answer in note.answers)
    parts = {"changes": changes, "is_a_second_opinion": is_an_opinion}
    return _trimmed((*history, milestone.model_copy(update=parts)))


def with_changes(
    history: History, of_the_icp: IcpHistory, note: Note, before: Note | None
) -> History:
    """Return the history with the note's changed answers, while its segment is not yet final."""
    changes = _new_changes(history, of_the_icp, note, before)
    if not (history and changes):
        return history
    milestone = milestone_after(history, now(), history[-1].segment, ())
    has_moved = before is not None and before.segment is not note.segment
    parts = {
        "changes": changes,
        "is_a_second_opinion": history[-1].is_a_second_opinion,
        "leads_to": note.segment if has_moved else None,
    }
    return _trimmed((*history, milestone.model_copy(update=parts)))


def changes_in(history: History) -> list[Change]:
    return [change for step in history for change in step.changes]


def _new_changes(
    history: History, of_the_icp: IcpHistory, note: Note, before: Note | None
) -> tuple[Change, ...]:
    """Return the changes that the history lacks, as another run recorded them if one has."""
    if before is None:
        return ()
    changes = []
    for old, new in changed_answers(before, note):
        known = [c for c in of_the_icp.changes if c.new.is_to_the_same_question_as(new)]
        latest = max(known, key=lambda change: change.at, default=None)
        is_the_same = latest and latest.new.stated == new.stated
        if latest and is_the_same and latest.at >= (before.read_at(old) or latest.at):
            changes.append(latest)
        else:
            changes.append(Change(at=now(), old=for_the_history(old), new=for_the_history(new)))
    return tuple(change for change in changes if change not in changes_in(history))


def _tells_the_same(history: History, segment: Segment, changes: Iterable[Change]) -> bool:
    """Tell whether a history has come to this segment, and has all of these changes."""
    has_the_segment = len(history) > 1 and history[-1].segment is segment
    return has_the_segment and all(change in changes_in(history) for change in changes)


def _trimmed(history: History) -> History:
    """Keep the latest milestones, and the latest changes of segment however long ago they were."""
    if len(history) <= MOST_SHOWN:
        return history
    flips = [next(steps) for _, steps in groupby(history, lambda step: step.segment)]
    kept = {step.id for step in (*flips[-MOST_SHOWN:], *history[-MOST_SHOWN:])}
    return tuple(step for step in history if step.id in kept)


def shared_history(milestones: Mapping[str, Milestone]) -> IcpHistory:
    """Return what the runs share. A second opinion's segment is only its own run's."""
    shared = [step for step in reversed(list(milestones.values())) if not step.is_a_second_opinion]
    latest = max(shared, key=lambda step: step.at, default=None)
    changes = tuple(change for step in milestones.values() for change in step.changes)
    return IcpHistory(history_up_to(latest.id, milestones) if latest else (), changes)


def milestone_after(
    history: History, at: datetime, segment: Segment, causes: tuple[str, ...]
) -> Milestone:
    """Return a new milestone that follows the last one of the history."""
    parent = history[-1].id if history else ""
    name = short_hash(f"{parent} {at.timestamp()} {segment}")[:8]
    return Milestone(at=at, segment=segment, causes=causes, id=name, parent=parent)


def history_up_to(last: str, milestones: Mapping[str, Milestone]) -> History:
    """Return the history that ends with the milestone whose id is `last`."""
    latest_first: list[Milestone] = []
    while last in milestones and len(latest_first) < len(milestones):
        latest_first.append(milestones[last])
        last = milestones[last].parent
    return _trimmed(tuple(reversed(latest_first)))


def _causes(icp: Icp, before: Note | None, after: Note) -> Iterator[str]:
    """Describe each criterion whose verdict has changed, or that has been removed."""
    earlier = before.evidence if before else ()
    was = {item.id: item.verdict for item in earlier if item.reading is not None}
    yield from (f"{name}: removed" for name in was if name not in {c.id for c in icp.criteria})

    # With no verdicts to compare, only the criteria that keep it from being a fit are causes.
    blocking = {criterion.id for criterion in blocking_criteria(icp, after)}
    for item in after.evidence:
        if item.reading is None or item.verdict is was.get(item.id):
            continue
        if not was and blocking and item.id not in blocking:
            continue
        change = f"{was[item.id]} -> {item.verdict}" if item.id in was else item.verdict
        # The history outlasts the run, and a cell must go when its own run is deleted.
        quote = "" if item.source is FoundBy.COLUMN else item.quote[:_QUOTE_CHARS]
        yield f"{item.id}: {change} ({item.source})" + (f' "{quote}"' if quote else "")
