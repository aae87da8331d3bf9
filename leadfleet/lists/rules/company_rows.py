"""Decides what the rules make of a company that has several rows, such as one for each contact.

One row must pass all the must-have rules, and its blanks are filled from the other rows. Any other
rule is met if any row meets it. The order of the rows makes no difference.
"""

from collections.abc import Collection, Iterable, Sequence

from leadfleet.config.criterion import Criterion, Kind
from leadfleet.config.icp import Icp
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import FoundBy, Verdict
from leadfleet.records.judged_cell import BLANK, JudgedCell, JudgedRow
from leadfleet.records.note import Evidence

MET, NOT_MET, UNKNOWN = Verdict

Rank = tuple[int, ...]  # the higher, the nearer a row comes to passing

_OUTCOMES = {MET: "meets", NOT_MET: "does not meet", UNKNOWN: "does not settle"}
_CHARS_IN_A_SENTENCE = 80


class RowCombiner:
    """Combines the judged rows of one company under one ICP."""

    def __init__(self, icp: Icp) -> None:
        self.rules = icp.rules
        self._groups = icp.groups
        self._must_haves = [c.id for c in icp.criteria if c.kind is Kind.MUST]
        of_one_row = icp.groups.deciding(Kind.MUST) - icp.groups.deciding(Kind.DISQUALIFIER)
        self._is_of_one_row = [rule.id in of_one_row for rule in self.rules]

    def combined(self, rows: Collection[JudgedRow]) -> JudgedRow:
        """Return the cell that decides each rule for the company."""
        if len(rows) == 1:
            return next(iter(rows))
        fillers = fillers_of(rows)
        best = filled(max(rows, key=lambda row: (self.rank(row, fillers), row)), fillers)
        columns = zip(self._is_of_one_row, best, zip(*rows, strict=True), strict=True)
        return tuple(
            cell if is_of_one_row else max(cells, key=_nearness_to_met)
            for is_of_one_row, cell, cells in columns
        )

    def evidence(self, rows: Collection[JudgedRow]) -> list[Evidence]:
        """Return each rule's evidence on the company."""
        evidence = []
        for place, (rule, cell) in enumerate(zip(self.rules, self.combined(rows), strict=True)):
            remark = ""
            others_differ = any(row[place].verdict is not cell.verdict for row in rows)
            if others_differ and not cell.quote:
                remark = "The company's other rows disagree."
            elif rule.kind is Kind.MUST and cell.verdict is NOT_MET and len(rows) > 1:
                remark = "None of the company's rows passes all the must-have rules."
            evidence.append(evidence_of(rule, cell, remark))
        return evidence

    def rank(self, row: JudgedRow, fillers: JudgedRow) -> Rank:
        """Rank a row by the must-haves that it passes, and then by what it meets on its own."""
        verdicts = self.verdicts(filled(row, fillers))
        of_must_haves = [verdicts[name] for name in self._must_haves]
        own = [cell for cell, counts in zip(row, self._is_of_one_row, strict=True) if counts]
        return (
            any(cell.quote for cell in own),  # a row of blanks says nothing beside a filled one
            -of_must_haves.count(NOT_MET),
            of_must_haves.count(MET),
            sum(cell.verdict is MET for cell in own),
            sum(rule.earns(cell.verdict) for rule, cell in zip(self.rules, row, strict=True)),
        )

    def verdicts(self, row: JudgedRow) -> dict[str, Verdict]:
        """Return every criterion's verdict, as far as these cells alone tell."""
        cells = zip(self.rules, row, strict=True)
        return self._groups.verdicts({rule.id: cell.verdict for rule, cell in cells})


def fillers_of(rows: Iterable[JudgedRow]) -> JudgedRow:
    """Return the cell that fills a blank in each column. It is blank if the rows disagree."""
    fillers = []
    for column in zip(*rows, strict=True):
        cells = [cell for cell in column if cell.quote]
        are_agreed = len({cell.verdict for cell in cells}) == 1
        fillers.append(min(cells) if are_agreed else BLANK)
    return tuple(fillers)


def filled(row: Sequence[JudgedCell], fillers: JudgedRow) -> JudgedRow:
    return tuple(cell if cell.quote else filler for cell, filler in zip(row, fillers, strict=True))


def evidence_of(rule: Criterion, cell: JudgedCell, remark: str = "") -> Evidence:
    """Return a cell's verdict with its quote, and a sentence that explains it."""
    why = f'"{tidy(rule.column)}" is {cell.quote[:_CHARS_IN_A_SENTENCE] or "blank"} in the list'
    if cell.band:
        why += f" (the date that a spreadsheet makes of {cell.band})"
    if cell.quote:
        why += f", which {_OUTCOMES[cell.verdict]} the rule: it {rule.test}"
    why = f"{why}. {remark}".rstrip()
    return Evidence(
        id=rule.id, verdict=cell.verdict, why=why, quote=cell.quote, source=FoundBy.COLUMN
    )


def _nearness_to_met(cell: JudgedCell) -> tuple[bool, bool, bool, JudgedCell]:
    return cell.verdict is MET, bool(cell.quote), cell.verdict is UNKNOWN, cell
