"""What an ICP's column rules make of each company on a list, before anything is fetched."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, NamedTuple

from leadfleet.config.icp import Icp
from leadfleet.config.questions import Criterion, Kind
from leadfleet.errors import BadInput
from leadfleet.ledger.runs.stored_list import unpack_rows
from leadfleet.lists.lead_list import LeadList
from leadfleet.lists.rules.rule import Rule
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Verdict
from leadfleet.records.header import place_of, places_of, plain_name
from leadfleet.records.note import Evidence
from leadfleet.records.row import Cell

_COMMONEST = 5


class RuleReport(NamedTuple):
    """In companies."""

    criterion: Criterion
    met: int
    unclear: int
    excluded: int
    commonest: list[tuple[str, int]]  # among the cells of those excluded

    def as_json(self) -> dict[str, Any]:
        counts = {"met": self.met, "unknown": self.unclear, "excluded": self.excluded}
        named = {"id": self.criterion.id, "column": self.criterion.column}
        return named | counts | {"commonest": dict(self.commonest)}


class ScreenedColumn(Mapping[str, Evidence]):
    """One rule's evidence by domain. It is worded on demand, so a long list starts at once."""

    def __init__(self, criterion: Criterion, domains: list[str], cells: list[Cell]) -> None:
        self._criterion = criterion
        self._rule = Rule(criterion, criterion.column, distinct := dict.fromkeys(cells))
        self._verdicts = {cell: self._rule.verdict(cell) for cell in distinct}
        self._cells: dict[str, Cell] = {}
        for domain, cell in zip(domains, cells, strict=True):
            if (first := self._cells.setdefault(domain, cell)) != cell:
                self._cells[domain] = max(first, cell, key=self._kindness)

    def __getitem__(self, domain: str) -> Evidence:
        cell = self._cells[domain]
        return self._rule.evidence(cell, self._verdicts[cell])

    def __iter__(self) -> Iterator[str]:
        return iter(self._cells)

    def __len__(self) -> int:
        return len(self._cells)

    def excluded(self) -> dict[str, Cell]:
        against = set(filter(self._criterion.rules_out, Verdict))
        return {d: cell for d, cell in self._cells.items() if self._verdicts[cell] in against}

    def report(self) -> RuleReport:
        verdicts = Counter(map(self._verdicts.__getitem__, self._cells.values()))
        quotes: Counter[str] = Counter()
        for cell, companies in Counter(self.excluded().values()).items():
            quotes[self._rule.quote(cell)] += companies
        counts = verdicts[Verdict.MET], verdicts[Verdict.UNKNOWN], quotes.total()
        return RuleReport(self._criterion, *counts, quotes.most_common(_COMMONEST))

    def _kindness(self, cell: Cell) -> tuple[bool, bool, bool]:
        return _kindness(self._criterion, self._verdicts[cell], self._rule.quote(cell))


@dataclass(frozen=True)
class Screening:
    by_rule: dict[Criterion, ScreenedColumn] = field(default_factory=dict)
    adds_rows: bool = False  # its rows come in addition to those that the companies have had

    def of(self, domain: str) -> Iterator[tuple[Criterion, Evidence]]:
        return ((rule, column[domain]) for rule, column in self.by_rule.items())

    def reports(self) -> Iterator[RuleReport]:
        return (column.report() for column in self.by_rule.values())

    def excluded(self) -> set[str]:
        return {domain for column in self.by_rule.values() for domain in column.excluded()}


def screen(leads: LeadList, icp: Icp, *, may_lack_columns: bool = False) -> Screening:
    """A column that the list may lack counts as blank."""
    if not icp.rules:
        return Screening()
    if leads.rows and not may_lack_columns:
        for rule in icp.rules:
            _require_column(leads.header, rule)
    places = [place_of(leads.header, rule.column) for rule in icp.rules]
    domains: list[str] = []
    columns: list[list[Cell]] = [[] for _ in places]
    for chunk in leads.chunks:
        rows = [row for row in unpack_rows(chunk) if not row.skip]
        domains += (row.domain for row in rows)
        for place, cells in zip(places, columns, strict=True):
            cells += ("" if place is None else row.cell(place) for row in rows)
    blank_for = leads.domains.keys() - domains
    domains += blank_for
    return Screening(
        {
            criterion: ScreenedColumn(criterion, domains, cells + [""] * len(blank_for))
            for criterion, cells in zip(icp.rules, columns, strict=True)
        }
    )


def kinder(criterion: Criterion, evidence: Iterable[Evidence]) -> Evidence:
    return max(evidence, key=lambda e: _kindness(criterion, e.verdict, e.quote))


def _kindness(criterion: Criterion, verdict: Verdict, quote: str) -> tuple[bool, bool, bool]:
    """A company passes if any of its rows does. A blank cell says nothing beside a filled one."""
    passing = Verdict.NOT_MET if criterion.kind is Kind.DISQUALIFIER else Verdict.MET
    return verdict is passing, bool(quote), verdict is Verdict.UNKNOWN


def _require_column(header: Sequence[str], rule: Criterion) -> None:
    if len(places := places_of(header, rule.column)) > 1:
        raise BadInput(
            f'The list has {len(places)} columns named "{rule.column}", so the criterion '
            f"{rule.id} could mean any. Rename all but one."
        )
    if not places:
        wanted = plain_name(rule.column)
        names = {plain_name(name): tidy(name) for name in header if name}
        near = get_close_matches(wanted, names, 3)
        near += (name for name in names if name and (name in wanted or wanted in name))
        shown = ", ".join(f'"{names[name]}"' for name in list(dict.fromkeys(near or names))[:20])
        raise BadInput(
            f'The criterion {rule.id} tests the column "{rule.column}", which the list lacks. '
            f"{'The nearest are' if near else 'It has'} {shown}. Put the right name in the ICP."
        )
