"""Answers an ICP's rules for one company from the cells of the list."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from leadfleet.config.questions import Question
from leadfleet.lists.rules.screening import Screening, most_favourable
from leadfleet.records.codes import FoundBy, Verdict
from leadfleet.records.finding import Finding, Findings
from leadfleet.records.note import Evidence, Reading


@dataclass(frozen=True)
class ColumnSource:
    """Turns the screening's evidence on one domain into findings."""

    screening: Screening
    domain: str
    earlier: Findings  # what the run has of the company so far
    at: datetime
    kind: FoundBy = FoundBy.COLUMN

    def answer(self, questions: Sequence[Question]) -> dict[str, Finding]:
        """Answer the rules. One with an unclear cell and a question is left to the site."""
        answers = {}
        for rule, evidence in self.screening.of(self.domain):
            if rule not in questions:
                continue
            old = self.earlier.get(rule.id)
            if old and isinstance(old.answer, Evidence) and not old.is_from_the_site:
                if self.screening.adds_rows:
                    evidence = most_favourable(rule, (old.answer, evidence))
                if (evidence.verdict, evidence.why) == (old.answer.verdict, old.answer.why):
                    answers[rule.id] = old
                    continue
            if evidence.verdict is not Verdict.UNKNOWN or not rule.question:
                answers[rule.id] = Finding(evidence, Reading(at=self.at, read_at=self.at))
        return answers
