"""Applies an ICP's column rules to every company on a list, before anything is fetched."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from typing import Any, NamedTuple

from leadfleet.config.criterion import Criterion
from leadfleet.config.icp import Icp
from leadfleet.errors import BadInput
from leadfleet.ledger.runs.stored_list import unpack_rows
from leadfleet.lists.lead_list import LeadList
from leadfleet.lists.rules.company_rows import RowCombiner
from leadfleet.lists.rules.rule import Rule
from leadfleet.records.base import now
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Verdict
from leadfleet.records.header import place_of, places_of, plain_name
from leadfleet.records.judged_cell import BLANK, JudgedCell, JudgedRow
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


@dataclass(frozen=True)
class Screening:
    """Holds the outcome of all of an ICP's rules on one list."""

    icp: Icp | None = None  # None if it has no rule
    rows: Mapping[str, Collection[JudgedRow]] = field(default_factory=dict)  # distinct, by domain
    adds_rows: bool = False  # its rows come in addition to those that the companies have had

    @cached_property
    def combiner(self) -> RowCombiner | None:
        return RowCombiner(self.icp) if self.icp else None

    @property
    def rules(self) -> list[Criterion]:
        return self.combiner.rules if self.combiner else []

    def rows_of(self, domain: str) -> Collection[JudgedRow]:
        return self.rows.get(domain, ())

    def of(self, domain: str) -> Iterator[tuple[Criterion, Evidence]]:
        """Yield each rule with its evidence on one domain."""
        if self.combiner:
            yield from zip(self.rules, self.combiner.evidence(self.rows[domain]), strict=True)

    def reports(self) -> Iterator[RuleReport]:
        """Yield a report on each rule, and on each group that has a rule among its members."""
        if self.icp is None:
            return
        rule_ids = {rule.id for rule in self.rules}
        for criterion in self.icp.criteria:
            if self.icp.groups.with_members([criterion.id]) & rule_ids:
                yield self._report(criterion)

    def excluded(self) -> set[str]:
        """Return the domains that the cells alone rule out."""
        criteria = self.icp.criteria if self.icp else ()
        return {
            domain
            for verdicts, companies in self._by_outcome
            if any(criterion.rules_out(verdicts[criterion.id]) for criterion in criteria)
            for domain in companies
        }

    @cached_property
    def _by_outcome(self) -> list[tuple[dict[str, Verdict], dict[str, JudgedRow]]]:
        """Return each set of verdicts that occurs, with the deciding cells of its companies."""
        if self.combiner is None:
            return []
        alike: dict[tuple[Verdict, ...], dict[str, JudgedRow]] = defaultdict(dict)
        for domain, rows in self.rows.items():
            cells = self.combiner.combined(rows)
            alike[tuple(cell.verdict for cell in cells)][domain] = cells
        return [
            (self.combiner.verdicts(next(iter(companies.values()))), companies)
            for companies in alike.values()
        ]

    def _report(self, criterion: Criterion) -> RuleReport:
        counts: Counter[Verdict] = Counter()
        quotes: Counter[str] = Counter()
        for verdicts, companies in self._by_outcome:
            counts[verdicts[criterion.id]] += len(companies)
            if criterion.column and criterion.rules_out(verdicts[criterion.id]):
                place = self.rules.index(criterion)
                quotes.update(
                    cells[place].band or cells[place].quote for cells in companies.values()
                )
        return RuleReport(
            criterion,
            met=counts[Verdict.MET],
            unclear=counts[Verdict.UNKNOWN],
            excluded=sum(
                count for verdict, count in counts.items() if criterion.rules_out(verdict)
            ),
            commonest=quotes.most_common(_VALUES_REPORTED),
        )


def screen(leads: LeadList, icp: Icp, *, may_lack_columns: bool = False) -> Screening:
    """Apply the ICP's rules to a list. With `may_lack_columns`, a missing column is blank."""
    rules = icp.rules
    if not rules:
        return Screening()
    if leads.rows and not may_lack_columns:
        for rule in rules:
            _require_column(leads.header, rule)
    domains, columns = _cells_in(leads, [place_of(leads.header, rule.column) for rule in rules])
    judged = map(_judge_column, rules, columns)
    rows: dict[str, set[JudgedRow]] = defaultdict(set)
    for domain, row in zip(domains, zip(*judged, strict=True), strict=True):
        rows[domain].add(row)
    for domain in leads.domains.keys() - rows.keys():
        rows[domain].add((BLANK,) * len(rules))
    return Screening(icp, rows)


def _cells_in(leads: LeadList, places: Sequence[int | None]) -> tuple[list[str], list[list[Cell]]]:
    """Return the domain of each row that has one, and those rows' cells in each of some columns."""
    domains: list[str] = []
    columns: list[list[Cell]] = [[] for _ in places]
    for chunk in leads.chunks:
        rows = [row for row in unpack_rows(chunk) if not row.skip]
        domains += (row.domain for row in rows)
        for place, cells in zip(places, columns, strict=True):
            cells += ("" if place is None else row.cell(place) for row in rows)
    return domains, columns


def _judge_column(criterion: Criterion, cells: Sequence[Cell]) -> list[JudgedCell]:
    # Python takes 1, True and 100% for one key, so the type is a part of it.
    keys = [(type(cell), cell) for cell in cells]
    distinct = dict.fromkeys(keys)
    rule = Rule(criterion, (cell for _, cell in distinct), now().date())
    judged = {key: rule.judge(key[1]) for key in distinct}
    return [judged[key] for key in keys]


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
