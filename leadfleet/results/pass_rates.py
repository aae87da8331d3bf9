"""How each criterion came out."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from leadfleet.config.icp import Icp
from leadfleet.config.questions import Criterion
from leadfleet.records.codes import FoundBy, Verdict
from leadfleet.records.entry import Entry


class PassRate(NamedTuple):
    """Among the companies that it was asked of."""

    criterion: Criterion
    verdicts: Counter[Verdict]
    sources: list[FoundBy]

    @property
    def share(self) -> float | None:
        passed = sum(n for verdict, n in self.verdicts.items() if self.criterion.earns(verdict))
        return passed / self.verdicts.total() if self.verdicts else None


class PassRates(NamedTuple):
    judged: int
    rates: list[PassRate]


def pass_rates(icp: Icp, entries: Iterable[Entry]) -> PassRates:
    notes = [entry.note for entry in entries if entry.note and entry.note.verdicts]
    rates = []
    for place, criterion in enumerate(icp.criteria):
        asked = [e for note in notes if (e := note.evidence[place]).reading is not None]
        sources = sorted({item.source for item in asked} or {criterion.source})
        rates.append(PassRate(criterion, Counter(item.verdict for item in asked), sources))
    return PassRates(len(notes), rates)
