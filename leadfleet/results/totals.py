"""Counts a run's outcomes, with people's decisions in place of the machine's."""

from collections import Counter
from typing import NamedTuple

from leadfleet.ledger.jobs import moved_domains
from leadfleet.ledger.runs import ranking
from leadfleet.ledger.runs.run import Run
from leadfleet.records.codes import FAILURES, Reason


class Totals(NamedTuple):
    """Holds the counts that a run's overview shows."""

    outcomes: Counter[str]  # by segment or, for domains that have none, by status
    overridden: int
    to_review: int
    moved_to_suppressed: int  # these are in no other count
    reasons: Counter[Reason]  # of the domains that nobody has decided

    @property
    def failures(self) -> dict[Reason, int]:
        """Return the counts of the reasons why domains failed, the commonest first."""
        return {reason: n for reason, n in self.reasons.most_common() if reason in FAILURES}

    @property
    def shortfalls(self) -> dict[Reason, int]:
        """Return the counts of the reasons why domains were only partly judged."""
        return {reason: n for reason, n in self.reasons.most_common() if reason not in FAILURES}


def totals(run: Run) -> Totals:
    """Count a run's domains by outcome and by reason."""
    groups = ranking.groups(run)
    outcomes: Counter[str] = Counter()
    reasons: Counter[Reason] = Counter()
    for group in groups:
        outcomes[group.segment or group.status] += group.size
        if group.reason and not group.overridden:
            reasons[group.reason] += group.size
    overridden = sum(group.size for group in groups if group.overridden)
    to_review = sum(group.size for group in groups if group.needs_review)
    return Totals(outcomes, overridden, to_review, moved_domains.suppressed_count(run), reasons)
