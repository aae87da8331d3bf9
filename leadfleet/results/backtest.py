"""Measures the machine's verdicts against segments that people know to be right."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from leadfleet.config.criterion import Kind
from leadfleet.config.icp import Icp
from leadfleet.findings.derive_note import blocking_criteria
from leadfleet.ledger.runs.run import Run
from leadfleet.records.codes import Segment
from leadfleet.records.note import Evidence, Note, answer_json

FIT = Segment.FIT
NOT_FIT = Segment.NOT_FIT
UNKNOWN = Segment.UNKNOWN


class Truth(NamedTuple):
    """Holds the segment that a person says a company has, and where that was said."""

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
    """Describes a company that the machine put in the wrong segment."""

    domain: str
    truth: Truth
    verdict: Segment
    evidence: list[Evidence]  # what decided the verdict


@dataclass(frozen=True)
class Backtest:
    """Holds the confusion matrix, and the companies that were wrong or left unknown."""

    counts: Counter[tuple[Segment, Segment]]  # by truth and verdict; a failure counts as unknown
    disagreements: list[Disagreement]
    undecided: list[str]

    @property
    def precision(self) -> Share:
        """Return the share of those called a fit that really are."""
        return Share(self.counts[FIT, FIT], self.counts[FIT, FIT] + self.counts[NOT_FIT, FIT])

    @property
    def recall(self) -> Share:
        """Return the share of the real fits that were found. An unknown counts as missed."""
        return Share(self.counts[FIT, FIT], sum(self.counts[FIT, verdict] for verdict in Segment))

    @property
    def unknown(self) -> Share:
        """Return the share of the companies that were left unknown."""
        return Share(len(self.undecided), self.counts.total())

    def as_json(self) -> dict[str, Any]:
        return {
            "accounts": self.counts.total(),
            "precision": self.precision.ratio,
            "recall": self.recall.ratio,
            "unknown_share": self.unknown.ratio,
            "counts": {
                truth: {verdict: self.counts[truth, verdict] for verdict in Segment}
                for truth in (FIT, NOT_FIT)
            },
            "unknown": self.undecided,
            "disagreements": [
                {
                    "domain": disagreement.domain,
                    "expected": disagreement.truth.segment,
                    "source": disagreement.truth.source,
                    "segment": disagreement.verdict,
                    "evidence": [answer_json(item) for item in disagreement.evidence],
                }
                for disagreement in self.disagreements
            ],
        }


def backtest(run: Run, truths: Mapping[str, Truth]) -> Backtest:
    """Compare the machine's own segments with `truths`. An override never counts as a verdict."""
    run = run.at()
    icp = run.version().icp
    result = Backtest(Counter(), [], [])
    for entry in run.entries(sorted(truths), notes=True):
        truth = truths[entry.domain]
        verdict = entry.segment or UNKNOWN
        result.counts[truth.segment, verdict] += 1
        if verdict is UNKNOWN or entry.note is None:
            result.undecided.append(entry.domain)
        elif verdict is not truth.segment:
            evidence = _deciding_evidence(icp, entry.note)
            result.disagreements.append(Disagreement(entry.domain, truth, verdict, evidence))
    return result


def _deciding_evidence(icp: Icp, note: Note) -> list[Evidence]:
    """Return the evidence that kept a company from being a fit, or else that of the must-haves."""
    must_haves = [criterion for criterion in icp.criteria if criterion.kind is Kind.MUST]
    ids = {criterion.id for criterion in blocking_criteria(icp, note) or must_haves}
    return [item for item in note.evidence if item.id in ids]
