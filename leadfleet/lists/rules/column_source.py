"""Answers an ICP's rules for one company from the cells of the list."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from leadfleet.config.criterion import Criterion
from leadfleet.config.icp import Icp
from leadfleet.config.questions import Question
from leadfleet.lists.rules.company_rows import RowCombiner
from leadfleet.lists.rules.screening import Screening
from leadfleet.records.codes import FoundBy, Verdict
from leadfleet.records.entry import Entry
from leadfleet.records.finding import Finding, Findings, NoteInputs
from leadfleet.records.judged_cell import BLANK, JudgedCell, JudgedRow
from leadfleet.records.note import Evidence, Reading


class ColumnSource:
    """Turns the screening's verdicts on one domain's rows into findings."""

    kind = FoundBy.COLUMN

    def __init__(self, screening: Screening, entry: Entry, at: datetime) -> None:
        """Take the rows of the entry's domain, with those that it had if these are added."""
        self._combiner = screening.combiner
        self._earlier = entry.inputs.findings
        self._at = at
        self._rows = screening.rows_of(entry.domain)
        if screening.adds_rows and entry.exists and self._rows:
            earlier_rows = entry.inputs.rows or [_row_in(self._earlier, screening.rules)]
            self._rows = _merged(earlier_rows, self._rows)

    def answer(self, questions: Sequence[Question]) -> dict[str, Finding]:
        """Answer the rules. One with an unclear cell and a question is left to the site."""
        if self._combiner is None:
            return {}
        asked = {question.id for question in questions}
        judged = zip(self._combiner.rules, self._combiner.evidence(self._rows), strict=True)
        return {
            rule.id: _finding(evidence, self._earlier.get(rule.id), self._at)
            for rule, evidence in judged
            if rule.id in asked and (evidence.says_something or not rule.question)
        }

    def rows_to_store(self, answers: Findings) -> tuple[JudgedRow, ...]:
        """Return the company's distinct rows, or none if the answers tell all of its only row."""
        if self._combiner is None:
            return ()
        return _to_store(self._rows, answers, self._combiner.rules)


def with_rows_of(icp: Icp, inputs: NoteInputs, other: NoteInputs, at: datetime) -> NoteInputs:
    """Return a company's inputs once the rows that `other` was judged from are its rows too."""
    if not icp.rules:
        return inputs
    rows = _merged(*(each.rows or [_row_in(each.findings, icp.rules)] for each in (inputs, other)))
    findings = dict(inputs.findings)
    for rule, evidence in zip(icp.rules, RowCombiner(icp).evidence(rows), strict=True):
        if evidence.says_something or not rule.question:
            findings[rule.id] = _finding(evidence, findings.get(rule.id), at)
    return inputs._replace(findings=findings, rows=_to_store(rows, findings, icp.rules))


def _to_store(
    rows: Iterable[JudgedRow], answers: Findings, rules: Iterable[Criterion]
) -> tuple[JudgedRow, ...]:
    in_order = tuple(sorted(rows))
    return () if in_order == (_row_in(answers, rules),) else in_order


def _finding(evidence: Evidence, old: Finding | None, at: datetime) -> Finding:
    """Return a new finding, or the earlier one with its date if that says the same."""
    answer = old.answer if old and not old.is_from_the_site else None
    is_the_same = isinstance(answer, Evidence) and answer.why == evidence.why
    if old and is_the_same:
        return old
    return Finding(evidence, Reading(at=at, read_at=at))


def _row_in(findings: Findings, rules: Iterable[Criterion]) -> JudgedRow:
    """Return the row that these findings quote."""
    cells = []
    for rule in rules:
        answer = findings[rule.id].answer if rule.id in findings else None
        if isinstance(answer, Evidence) and answer.source is FoundBy.COLUMN:
            cells.append(JudgedCell(answer.quote, answer.verdict))
        else:
            cells.append(BLANK)
    return tuple(cells)


def _merged(earlier: Collection[JudgedRow], added: Collection[JudgedRow]) -> set[JudgedRow]:
    """Join two sets of rows, so that each cell has one verdict: the latest that is not unknown.

    A cell that the rest of a file made clear may be ambiguous when it is sent again on its own.
    """
    latest: dict[tuple[int, str], JudgedCell] = {}
    for row in (*earlier, *added):
        for place, cell in enumerate(row):
            if cell.verdict is not Verdict.UNKNOWN or (place, cell.quote) not in latest:
                latest[place, cell.quote] = cell
    return {
        tuple(latest[place, cell.quote] for place, cell in enumerate(row))
        for row in (*earlier, *added)
    }
