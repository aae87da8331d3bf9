"""Applies an ICP's column rules to every company on a list, before anything is fetched."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, NamedTuple

from leadfleet.config.criterion import Criterion, Kind
from leadfleet.config.icp import Icp
from leadfleet.errors import BadInput
from leadfleet.ledger.runs.stored_list import unpack_rows
from leadfleet.lists.lead_list import LeadList
from leadfleet.lists.rules.rule import Rule
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Verdict
from leadfleet.records.header import place_of, places_of, plain_name
from leadfleet.records.note import Evidence
from leadfleet.records.row import Cell

_VALUES_REPORTED = 5


class RuleReport(NamedTuple):
    """Counts the companies that one rule passes, leaves open and excludes."""

    criterion: Criterion
    met: int
    unclear: int
    excluded: int
    commonest: list[tuple[str, int]]  # among the cells of those excluded

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.criterion.id,
            "column": self.criterion.column,
            "met": self.met,
            "unknown": self.unclear,
            "excluded": self.excluded,
            "commonest": dict(self.commonest),
        }


class ScreenedColumn(Mapping[str, Evidence]):
    """Maps each domain to one rule's evidence, from the most favourable of its rows.

    The evidence is worded on demand, so that a long list starts at once.
    """

    def __init__(self, criterion: Criterion, domains: list[str], cells: list[Cell]) -> None:
        self._criterion = criterion
        distinct = dict.fromkeys(cells)
        self._rule = Rule(criterion, criterion.column, distinct)
        self._verdicts = {cell: self._rule.verdict(cell) for cell in distinct}
        self._cells: dict[str, Cell] = {}
        for domain, cell in zip(domains, cells, strict=True):
            best = self._cells.setdefault(domain, cell)
            if best != cell:
                self._cells[domain] = max(best, cell, key=self._favourability)

    def __getitem__(self, domain: str) -> Evidence:
        cell = self._cells[domain]
        return self._rule.evidence(cell, self._verdicts[cell])

    def __iter__(self) -> Iterator[str]:
        return iter(self._cells)

    def __len__(self) -> int:
        return len(self._cells)

    def excluded(self) -> dict[str, Cell]:
        """Return the cell of each domain that the rule excludes."""
        against = set(filter(self._criterion.rules_out, Verdict))
        return {d: cell for d, cell in self._cells.items() if self._verdicts[cell] in against}

    def report(self) -> RuleReport:
        verdicts = Counter(map(self._verdicts.__getitem__, self._cells.values()))
        quotes: Counter[str] = Counter()
        for cell, companies in Counter(self.excluded().values()).items():
            quotes[self._rule.quote(cell)] += companies
        return RuleReport(
            self._criterion,
            met=verdicts[Verdict.MET],
            unclear=verdicts[Verdict.UNKNOWN],
            excluded=quotes.total(),
            commonest=quotes.most_common(_VALUES_REPORTED),
        )

    def _favourability(self, cell: Cell) -> tuple[bool, bool, bool]:
        return _favourability(self._criterion, self._verdicts[cell], self._rule.quote(cell))


@dataclass(frozen=True)
class Screening:
    """Holds the outcome of all of an ICP's rules on one list."""

    by_rule: dict[Criterion, ScreenedColumn] = field(default_factory=dict)
    adds_rows: bool = False  # its rows come in addition to those that the companies have had

    def of(self, domain: str) -> Iterator[tuple[Criterion, Evidence]]:
        """Yield each rule with its evidence on one domain."""
        return ((rule, column[domain]) for rule, column in self.by_rule.items())

    def reports(self) -> Iterator[RuleReport]:
        return (column.report() for column in self.by_rule.values())

    def excluded(self) -> set[str]:
        """Return the domains that any rule excludes."""
        return {domain for column in self.by_rule.values() for domain in column.excluded()}


def screen(leads: LeadList, icp: Icp, *, may_lack_columns: bool = False) -> Screening:
    """Apply the ICP's rules to a list. With `may_lack_columns`, a missing column is blank."""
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
    without_rows = leads.domains.keys() - domains
    domains += without_rows
    return Screening(
        {
            criterion: ScreenedColumn(criterion, domains, cells + [""] * len(without_rows))
            for criterion, cells in zip(icp.rules, columns, strict=True)
        }
    )


def most_favourable(criterion: Criterion, evidence: Iterable[Evidence]) -> Evidence:
    """Return the evidence that is best for the company."""
    return max(evidence, key=lambda e: _favourability(criterion, e.verdict, e.quote))


def _favourability(criterion: Criterion, verdict: Verdict, quote: str) -> tuple[bool, bool, bool]:
    """Return a sort key by which a passing cell is best, and a blank one is worst."""
    passing = Verdict.NOT_MET if criterion.kind is Kind.DISQUALIFIER else Verdict.MET
    return verdict is passing, bool(quote), verdict is Verdict.UNKNOWN


def _require_column(header: Sequence[str], rule: Criterion) -> None:
    """Raise BadInput unless exactly one column has the name that the rule tests."""
    places = places_of(header, rule.column)
    if len(places) > 1:
        raise BadInput(
            f'The list has {len(places)} columns named "{rule.column}", so a rule on it '
            "could mean any. Rename all but one."
        )
    if not places:
        raise BadInput(
            f'The criterion {rule.id} tests the column "{rule.column}", which the list lacks. '
            f"{_suggest_columns(header, rule.column)}. Put the right name in the ICP."
        )


def _suggest_columns(header: Sequence[str], missing: str) -> str:
    wanted = plain_name(missing)
    names = {plain_name(name): tidy(name) for name in header if name}
    near = get_close_matches(wanted, names, 3)
    near += (name for name in names if name and (name in wanted or wanted in name))
    suggested = list(dict.fromkeys(near or names))[:20]
    shown = ", ".join(f'"{names[name]}"' for name in suggested)
    return f"The nearest are {shown}" if near else f"It has {shown}"
