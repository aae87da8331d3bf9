"""A company's segments over time. The runs of one ICP share its milestones."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from leadfleet.config.questions import short_hash
from leadfleet.records.base import now
from leadfleet.records.codes import FoundBy, Segment
from leadfleet.records.note import Milestone, Note

History = tuple[Milestone, ...]  # the earliest first

MOST_SHOWN = 30
_QUOTE_CHARS = 120


def extended(history: History, of_the_icp: History, note: Note, before: Note | None) -> History:
    """Return a run's history of a company once it has this note.

    A change that another run of the ICP has found since keeps its date, and so is no news.
    """
    history = history or of_the_icp
    if history and history[-1].segment is note.segment:
        return history
    is_known = len(of_the_icp) > 1 and of_the_icp[-1].segment is note.segment
    if is_known and of_the_icp[-1].at > history[-1].at:
        return of_the_icp
    causes = tuple(_causes(before, note)) if history else ()
    return (*history, milestone_after(history, now(), note.segment, causes))[-MOST_SHOWN:]


def milestone_after(
    history: History, at: datetime, segment: Segment, causes: tuple[str, ...]
) -> Milestone:
    parent = history[-1].id if history else ""
    name = short_hash(f"{parent} {at.timestamp()} {segment}")[:8]
    return Milestone(at=at, segment=segment, causes=causes, id=name, parent=parent)


def history_up_to(last: str, milestones: Mapping[str, Milestone]) -> History:
    """Follow the parents of the milestone with that id."""
    latest_first: list[Milestone] = []
    while last in milestones and len(latest_first) < MOST_SHOWN:
        latest_first.append(milestones[last])
        last = milestones[last].parent
    return tuple(reversed(latest_first))


def _causes(before: Note | None, after: Note) -> Iterator[str]:
    earlier = before.evidence if before else ()
    was = {item.id: item.verdict for item in earlier if item.reading is not None}
    for item in after.evidence:
        if item.reading is None or item.verdict is was.get(item.id):
            continue
        change = f"{was[item.id]} -> {item.verdict}" if item.id in was else item.verdict
        # The history outlasts the run, and a cell must go when its own run is deleted.
        quote = "" if item.source is FoundBy.COLUMN else item.quote[:_QUOTE_CHARS]
        yield f"{item.id}: {change} ({item.source})" + (f' "{quote}"' if quote else "")
