"""The score that ranks the fits. It is worked out when read, so new weights cost nothing."""

from leadfleet.config.icp import Icp
from leadfleet.records.codes import Segment
from leadfleet.records.entry import Entry


def score_of(entry: Entry, icp: Icp) -> int | None:
    """None when there was nothing to judge."""
    if entry.final_segment is Segment.NOT_FIT:
        return 0
    return icp.score(entry.note.verdicts) if entry.note and entry.note.verdicts else None
