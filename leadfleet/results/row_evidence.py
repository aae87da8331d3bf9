"""Works out what the rules say of one row of the list, where its company has several."""

from collections.abc import Sequence
from typing import NamedTuple

from leadfleet.config.criterion import Criterion
from leadfleet.config.icp import Icp
from leadfleet.findings.group_evidence import with_groups
from leadfleet.lists.rules.company_rows import Rank, RowCombiner, evidence_of, fillers_of
from leadfleet.lists.rules.rule import Quoter
from leadfleet.records.codes import FoundBy, Verdict
from leadfleet.records.entry import Entry
from leadfleet.records.header import place_of
from leadfleet.records.judged_cell import BLANK, JudgedCell, JudgedRow
from leadfleet.records.note import Evidence
from leadfleet.records.row import Row

_COMPANIES_CACHED = 1000


class _Cells(NamedTuple):
    """Holds a company's stored cells, ready for its rows to be looked up."""

    by_quote: list[dict[str, JudgedCell]]  # for each rule
    fillers: JudgedRow


class RowEvidence:
    """Looks up each row's verdicts as they were stored, so that an export stays as it was."""

    def __init__(self, icp: Icp, header: Sequence[str]) -> None:
        self._icp = icp
        self._combiner = RowCombiner(icp)
        self._columns = [(place_of(header, rule.column), Quoter(rule)) for rule in icp.rules]
        self._cells: dict[tuple[str, int], _Cells] = {}

    def of(self, row: Row, entry: Entry) -> tuple[Evidence, ...] | None:
        """Return the row's evidence for each criterion, or None if it is just the company's."""
        if entry.note is None or (own := self._judged(row, entry)) is None:
            return None
        evidence = {item.id: item for item in entry.note.evidence}
        fillers = self._cells_of(entry).fillers
        for rule, cell, filler in zip(self._combiner.rules, own, fillers, strict=True):
            evidence[rule.id] = _of_a_cell(rule, cell, filler, evidence[rule.id])
        return tuple(with_groups(self._icp, list(evidence.values())))

    def rank(self, entry: Entry, row: Row) -> Rank:
        """Return a key by which a row that passed the rules sorts after one that did not."""
        own = self._judged(row, entry)
        return () if own is None else self._combiner.rank(own, self._cells_of(entry).fillers)

    def is_best(self, entry: Entry, row: Row) -> bool:
        """Tell whether none of the company's other rows comes nearer to passing the rules."""
        if len(entry.inputs.rows) < 2:
            return True
        fillers = self._cells_of(entry).fillers
        best = max(self._combiner.rank(other, fillers) for other in entry.inputs.rows)
        return self.rank(entry, row) == best

    def _judged(self, row: Row, entry: Entry) -> JudgedRow | None:
        """Return a row's judged cells, or None if its company has no rows stored or not this."""
        if len(entry.inputs.rows) < 2:
            return None
        cells = []
        for (place, quoter), known in zip(
            self._columns, self._cells_of(entry).by_quote, strict=True
        ):
            quote = "" if place is None else quoter.quote(row.cell(place))
            if quote and quote not in known:
                return None
            cells.append(known.get(quote, BLANK))
        return tuple(cells)

    def _cells_of(self, entry: Entry) -> _Cells:
        key = entry.domain, entry.revision
        if key not in self._cells:
            if len(self._cells) == _COMPANIES_CACHED:
                self._cells.clear()
            rows = entry.inputs.rows
            by_quote = [{cell.quote: cell for cell in column} for column in zip(*rows, strict=True)]
            self._cells[key] = _Cells(by_quote, fillers_of(rows))
        return self._cells[key]


def _of_a_cell(
    rule: Criterion, cell: JudgedCell, filler: JudgedCell, of_the_company: Evidence
) -> Evidence:
    """Return the evidence of one row's cell. An unclear cell gives way to the site's answer."""
    if cell.verdict is Verdict.UNKNOWN and of_the_company.source is not FoundBy.COLUMN:
        return of_the_company
    if cell.quote or not filler.quote:
        own = evidence_of(rule, cell)
    else:
        borrowed = evidence_of(rule, filler)
        why = f"It is blank in this row, and is taken from another: {borrowed.why}"
        own = borrowed.model_copy(update={"quote": "", "why": why})
    if rule.rules_out(of_the_company.verdict) and not rule.rules_out(own.verdict):
        why = f"{own.why} But the company is ruled out: {of_the_company.why}"
        return own.model_copy(update={"why": why})
    return own
