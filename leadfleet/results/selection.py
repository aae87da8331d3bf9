"""Builds a filtered export: some of a run's rows, the best first, with some of its columns."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial

from leadfleet.errors import BadInput, GiveOption
from leadfleet.ledger.runs.ranking import Group
from leadfleet.ledger.runs.run import Run
from leadfleet.records.chunks import batched
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Segment
from leadfleet.records.entry import Entry
from leadfleet.records.export_columns import Column, Result
from leadfleet.records.row import Row
from leadfleet.results.candidates import candidates
from leadfleet.results.export import results, sheet_of
from leadfleet.results.icp_sheet import icp_sheet
from leadfleet.results.row_evidence import RowEvidence
from leadfleet.results.writers import Sheet

_BEST_FIRST = (Segment.FIT, Segment.UNKNOWN, Segment.NOT_FIT, None)


@dataclass(frozen=True)
class Selection:
    """Says which rows and columns to export. The default is all of them."""

    segments: Collection[Segment] = ()
    min_score: int | None = None
    columns: Sequence[str] = ()  # each may be several, with commas between them
    per_company: bool = False
    sure_websites_only: bool = False  # a filter also leaves out those that wait for a person

    @property
    def is_a_filter(self) -> bool:
        """Tell whether any row is left out for its segment or its score."""
        return bool(self.segments) or self.min_score is not None

    def may_take(self, group: Group) -> bool:
        """Tell whether any company in a group of the index may pass the filter."""
        if self.segments and group.segment not in self.segments:
            return False
        return not (self.min_score and group.segment is Segment.NOT_FIT)

    def takes(self, result: Result) -> bool:
        """Tell whether a result passes the filter."""
        if self.sure_websites_only and result.has_a_doubtful_website:
            return False
        return self.accepts(result.segment, result.score)

    def accepts(self, segment: Segment | None, score: int | None) -> bool:
        """Tell whether a segment and a score pass the filter."""
        if self.segments and segment not in self.segments:
            return False
        return self.min_score is None or (score is not None and score >= self.min_score)


def selected(run: Run, wanted: Selection) -> Sheet:
    """Return a sheet of the selection: best first if it is filtered, else in the list's order."""
    run = run.at()
    columns = _columns_named(run, wanted.columns) if wanted.columns else None

    def rows() -> Iterator[Row]:  # they are chosen only if the sheet is read
        yield from rows_of(run, wanted)

    return _sheet(run, rows(), columns)


def rows_of(run: Run, wanted: Selection) -> Iterable[Row]:
    """Return the selection's rows of the list, in the order in which they are exported."""
    rows: Iterable[Row] = (row for chunk in run.stored_list().chunks() for row in chunk)
    if wanted.is_a_filter:
        domains = candidates(run, wanted.may_take)
        found = results(run, batched(row for row in rows if row.domain in domains), notes=False)
        ranked = [
            (best_first(r.segment, r.score, r.row.domain), r.row) for r in found if wanted.takes(r)
        ]
        rows = (row for _, row in sorted(ranked, key=lambda pair: pair[0]))
    return best_row_per_company(run, rows) if wanted.per_company else rows


def of_companies(run: Run, domains: Sequence[str], columns: list[Column] | None) -> Sheet:
    """Return a sheet of these companies, in this order.

    With `columns` it has one row for each company. Without, it has all their rows and columns.
    """
    place = {domain: number for number, domain in enumerate(domains)}
    run = run.at()
    chunks = run.stored_list().chunks()
    rows = (row for chunk in chunks for row in chunk if row.domain in place and not row.skip)
    wanted = best_row_per_company(run, rows) if columns else rows
    return _sheet(run, sorted(wanted, key=lambda row: place[row.domain]), columns)


def best_row_per_company(run: Run, rows: Iterable[Row]) -> list[Row]:
    """Return each company's first row that passed the rules, or else the nearest to passing."""
    by_company = defaultdict(list)
    for row in rows:
        if not row.skip:
            by_company[row.domain].append(row)
    best = {domain: own[0] for domain, own in by_company.items()}
    icp = run.version().icp
    if icp.rules:
        evidence = RowEvidence(icp, run.stored_list().header())
        with_several = (domain for domain, own in by_company.items() if len(own) > 1)
        for entry in run.entries(with_several, notes=True):
            best[entry.domain] = max(by_company[entry.domain], key=partial(evidence.rank, entry))
    return list(best.values())


def best_row_of(run: Run, entry: Entry, first: Row | None) -> Row:
    """Return one company's best row. The list is searched only if its `first` may not be that."""
    if first is None:
        return Row(entry.domain, None, ())
    stored = run.stored_list()
    if RowEvidence(run.version().icp, stored.header()).is_best(entry, first):
        return first
    return next(iter(best_row_per_company(run, stored.rows_of(entry.domain))), first)


def list_column(header: Sequence[str], place: int) -> Column:
    """Return an export column that copies the list's own column at `place`."""
    return Column(header[place], lambda result: result.row.cell(place))


def _sheet(run: Run, rows: Iterable[Row], columns: list[Column] | None) -> Sheet:
    found = results(run, batched(rows))
    if columns is None:
        return sheet_of(run, found)
    lines = ([column.cell(result) for column in columns] for result in found)
    return Sheet([], columns, lines, icp_sheet(run))


def best_first(segment: Segment | None, score: int | None, domain: str) -> tuple[int, int, str]:
    """Order by segment and score, and then by domain so that a company's rows stay together."""
    return _BEST_FIRST.index(segment), -(score or 0), domain


def _columns_named(run: Run, asked: Sequence[str]) -> list[Column]:
    """Return the columns with these names, each once, or raise `BadInput`."""
    header = run.stored_list().header()
    ours = run.version().icp.columns()
    theirs = [list_column(header, place) for place in range(len(header))]
    # Ours may be named without their lf_, where the list has no such column itself.
    known = {_lookup_key(column.name.removeprefix("lf_")): column for column in ours}
    known |= {_lookup_key(column.name): column for column in (*reversed(theirs), *ours)}

    names = []
    for text in asked:
        names += [text] if _lookup_key(text) in known else text.split(",")
    chosen = {}
    for key in filter(None, map(_lookup_key, names)):
        if key not in known:
            raise _no_such_column(key, known, header, ours)
        column = known[key]
        chosen[column.name] = column
    if not chosen:
        raise BadInput(
            GiveOption("{} names no column. Give some, with commas between them.", "columns")
        )
    return list(chosen.values())


def _no_such_column(
    name: str, known: dict[str, Column], header: Sequence[str], ours: Sequence[Column]
) -> BadInput:
    """Return an error that suggests similar names or, if there are none, lists them all."""
    similar = dict.fromkeys(known[key].name for key in get_close_matches(name, known, 4))
    offered = ", ".join(similar or [*header, *(column.name for column in ours)])
    advice = [GiveOption("Give {} some of: {offered}.", "columns", offered=offered)]
    if any("," in heading for heading in header):
        advice.append(GiveOption("A name with a comma needs {} to itself.", "columns"))
    return BadInput(f"There is no column {name!r}.", *advice)


def _lookup_key(name: str) -> str:
    return tidy(name).casefold()
