"""How the machine's verdicts compare with what people know."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from leadfleet.config.questions import Kind
from leadfleet.findings.derive_note import deciding_criteria
from leadfleet.ledger.runs.run import Run
from leadfleet.records.codes import Segment
from leadfleet.records.note import Evidence, answer_json

FIT, NOT_FIT, UNKNOWN = Segment


class Truth(NamedTuple):
    segment: Segment
    source: str  # the label as the list has it, or "override"
    is_an_override: bool = False


class Share(NamedTuple):
    part: int
    whole: int

    @property
    def ratio(self) -> float | None:
        return self.part / self.whole if self.whole else None


class Disagreement(NamedTuple):
    domain: str
    truth: Truth
    verdict: Segment
    evidence: list[Evidence]  # what decided the verdict


@dataclass(frozen=True)
class Backtest:
    counts: Counter[tuple[Segment, Segment]]  # by truth and verdict; a failure counts as unknown
    disagreements: list[Disagreement]
    undecided: list[str]

    @property
    def precision(self) -> Share:
        """Of those called a fit, the ones that are."""
        return Share(self.counts[FIT, FIT], self.counts[FIT, FIT] + self.counts[NOT_FIT, FIT])

    @property
    def recall(self) -> Share:
        """Of the real fits, the ones found. One left unknown is one not found."""
        return Share(self.counts[FIT, FIT], sum(self.counts[FIT, verdict] for verdict in Segment))

    @property
    def unknown(self) -> Share:
        return Share(len(self.undecided), self.counts.total())

    def as_json(self) -> dict[str, Any]:
        return {
            "accounts": self.counts.total(),
            "precision": self.precision.ratio,
            "recall": self.recall.ratio,
            "unknown_share": self.unknown.ratio,
            "counts": {t: {v: self.counts[t, v] for v in Segment} for t in (FIT, NOT_FIT)},
            "unknown": self.undecided,
            "disagreements": [
                {
                    "domain": d.domain,
                    "expected": d.truth.segment,
                    "source": d.truth.source,
                    "segment": d.verdict,
                    "evidence": [answer_json(item) for item in d.evidence],
                }
                for d in self.disagreements
            ],
        }


def backtest(run: Run, truths: Mapping[str, Truth]) -> Backtest:
    """Against the machine's own segments: an override is a truth here, and never a verdict."""
    icp = (run := run.at()).version().icp
    result = Backtest(Counter(), [], [])
    for entry in run.entries(sorted(truths), notes=True):
        truth, verdict = truths[entry.domain], entry.segment or UNKNOWN
        result.counts[truth.segment, verdict] += 1
        if verdict is UNKNOWN or entry.note is None:
            result.undecided.append(entry.domain)
        elif verdict is not truth.segment:
            criteria = deciding_criteria(icp, entry.note) or [
                c for c in icp.criteria if c.kind is Kind.MUST
            ]
            evidence = [e for e in entry.note.evidence if e.id in {c.id for c in criteria}]
            result.disagreements.append(Disagreement(entry.domain, truth, verdict, evidence))
    return result
