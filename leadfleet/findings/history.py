"""Keeps a company's segments over time, as milestones that the runs of one ICP share."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from leadfleet.config.icp import Icp
from leadfleet.config.questions import short_hash
from leadfleet.findings.derive_note import blocking_criteria
from leadfleet.records.base import now
from leadfleet.records.codes import FoundBy, Segment
from leadfleet.records.note import Milestone, Note

History = tuple[Milestone, ...]  # the earliest first

MOST_SHOWN = 30
_QUOTE_CHARS = 120


def extended(
    icp: Icp, history: History, of_the_icp: History, note: Note, before: Note | None
) -> History:
    """Return a run's history of a company once it has this note.

    A change that another run of the ICP has found since keeps its date, and so is no news.
    """
    history = history or of_the_icp
    if history and history[-1].segment is note.segment:
        return history
    is_known = len(of_the_icp) > 1 and of_the_icp[-1].segment is note.segment
    if is_known and of_the_icp[-1].at > history[-1].at:
        return of_the_icp

    causes = tuple(_causes(icp, before, note)) if history else ()
    milestone = milestone_after(history, now(), note.segment, causes)
    if any(answer.second_model for answer in note.answers):
        milestone = milestone.model_copy(update={"is_a_second_opinion": True})
    return (*history, milestone)[-MOST_SHOWN:]


def shared_history(milestones: Mapping[str, Milestone]) -> History:
    """Return the history that a new run starts from. A second opinion is only its own run's."""
    shared = [step for step in reversed(list(milestones.values())) if not step.is_a_second_opinion]
    latest = max(shared, key=lambda step: step.at, default=None)
    return history_up_to(latest.id, milestones) if latest else ()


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
    while last in milestones and len(latest_first) < MOST_SHOWN:
        latest_first.append(milestones[last])
        last = milestones[last].parent
    return tuple(reversed(latest_first))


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
