"""Counts how many companies passed each criterion."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from leadfleet.config.criterion import Criterion
from leadfleet.config.icp import Icp
from leadfleet.records.codes import FoundBy, Verdict
from leadfleet.records.entry import Entry


class PassRate(NamedTuple):
    """Holds one criterion's verdicts, among the companies that it was asked of."""

    criterion: Criterion
    verdicts: Counter[Verdict]
    sources: list[FoundBy]

    @property
    def share(self) -> float | None:
        """Return the share of them that passed, or None if it was asked of none."""
        passed = sum(n for verdict, n in self.verdicts.items() if self.criterion.earns(verdict))
        return passed / self.verdicts.total() if self.verdicts else None


class PassRates(NamedTuple):
    judged: int
    rates: list[PassRate]
    tiers: dict[str, int]  # the number of fits in each, the highest first


def pass_rates(icp: Icp, entries: Iterable[Entry]) -> PassRates:
    """Count each criterion's verdicts over the entries that have been judged."""
    notes = [entry.note for entry in entries if entry.note and entry.note.verdicts]
    rates = []
    for index, criterion in enumerate(icp.criteria):
        evidence = (note.evidence[index] for note in notes)
        # A criterion that was not asked of a company has no reading there.
        asked = [item for item in evidence if item.reading is not None]
        sources = sorted({item.source for item in asked} or {criterion.source})
        rates.append(PassRate(criterion, Counter(item.verdict for item in asked), sources))
    in_tier = Counter(icp.tier(icp.score(note.verdicts), note.segment) for note in notes)
    return PassRates(len(notes), rates, {tier.name: in_tier[tier.name] for tier in icp.tiers})
