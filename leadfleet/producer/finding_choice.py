"""Chooses, among all the findings that there are on a company, those that a run is to use."""

from collections.abc import Sequence
from typing import NamedTuple

from leadfleet.config.version import QuestionKey, Version
from leadfleet.findings.company import Company
from leadfleet.findings.matching import is_better, is_outdated, matching, stand_ins
from leadfleet.findings.openers import best_openers
from leadfleet.records.entry import Entry
from leadfleet.records.finding import Finding, Visit


class EarlierWork(NamedTuple):
    """Holds what a run found on one company under its other versions."""

    entry: Entry | None = None  # in the latest version that has the company
    second_opinions: Sequence[Finding] = ()  # in any version; the company's record has none

    @property
    def findings(self) -> list[Finding]:
        latest = self.entry.inputs.findings.values() if self.entry else ()
        return [*latest, *self.second_opinions]

    def includes(self, visit: Visit | None) -> bool:
        return self.entry is not None and visit in self.entry.inputs.visits


def best_findings(
    version: Version, icp_id: str, entry: Entry, earlier: EarlierWork, company: Company
) -> dict[str, Finding]:
    """Return the best finding from the site for each question, by the question's id.

    Where no finding was made exactly as a question is now asked, an answer to the same words
    under the same ICP stands in.
    """
    inherited, shared = earlier.findings, company.findings
    of_this_icp = [f for f in shared if f.visit and f.visit.origin.icp_id == icp_id]
    best = stand_ins(version, [*inherited, *of_this_icp])
    best |= {name: f for name, f in entry.inputs.findings.items() if f.is_from_the_site}

    for candidates in (inherited, shared):
        for name, candidate in matching(version, candidates).items():
            if _replaces(candidate, best.get(name), version.question_keys[name], earlier):
                best[name] = candidate
    # Another ICP's opener may be the later one, and rest on a quote that this ICP does not have.
    own = entry.inputs.findings.values()
    return best | best_openers(version, best, [*own, *inherited, *shared])


def _replaces(
    candidate: Finding, current: Finding | None, question: QuestionKey, earlier: EarlierWork
) -> bool:
    if current is None or is_outdated(current, question):
        return True
    # Only the run that asked for a second opinion may let a first one take its place.
    drops_an_opinion = current.answer.second_model and not candidate.answer.second_model
    if drops_an_opinion and not earlier.includes(candidate.visit):
        return False
    return is_better(candidate, current)
