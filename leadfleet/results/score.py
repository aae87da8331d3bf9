"""Works out the score that ranks the fits. New weights change it, and cost nothing."""

from leadfleet.config.icp import Icp
from leadfleet.records.codes import Segment
from leadfleet.records.entry import Entry


def score_of(entry: Entry, icp: Icp) -> int | None:
    """Return a score from 0 to 100: 0 for a `not_fit`, and None if there are no verdicts."""
    if entry.final_segment is Segment.NOT_FIT:
        return 0
    verdicts = entry.note.verdicts if entry.note else entry.verdicts
    return icp.score(verdicts) if verdicts else None


def tier_of(entry: Entry, icp: Icp) -> str:
    """Return the name of a fit's tier, or "" if the company has none."""
    return icp.tier(score_of(entry, icp), entry.final_segment)
