"""A file to hand on: some of a run's rows, the best first, with some of its columns."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from leadfleet.errors import BadInput, GiveOption
from leadfleet.ledger.runs.run import Run
from leadfleet.records.chunks import batched
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Segment
from leadfleet.records.export_columns import Column, Result
from leadfleet.records.row import Row
from leadfleet.results.export import results, sheet_of
from leadfleet.results.icp_sheet import icp_sheet
from leadfleet.results.writers import Sheet

_BEST_FIRST = (Segment.FIT, Segment.UNKNOWN, Segment.NOT_FIT, None)


@dataclass(frozen=True)
class Selection:
    segments: Collection[Segment] = ()
    min_score: int | None = None
    columns: Sequence[str] = ()  # each may be several, with commas between them
    per_company: bool = False

    @property
    def is_a_filter(self) -> bool:
        return bool(self.segments) or self.min_score is not None

    def takes(self, result: Result) -> bool:
        is_enough = self.min_score is None or (
            result.score is not None and result.score >= self.min_score
        )
        return is_enough and (not self.segments or result.segment in self.segments)


def selected(run: Run, wanted: Selection) -> Sheet:
    """In the list's order, unless it is filtered."""
    run = run.at()
    columns = _named(run, wanted.columns) if wanted.columns else None
    rows: Iterable[Row] = (row for chunk in run.stored_list().chunks() for row in chunk)
    if wanted.is_a_filter:
        # Only the rows are held, and their results read again: notes take far more memory.
        ranked = [(_rank(result), result.row) for result in results(run) if wanted.takes(result)]
        rows = (row for _, row in sorted(ranked, key=lambda pair: pair[0]))
    return _sheet(run, _first_of_each(rows) if wanted.per_company else rows, columns)


def of_companies(run: Run, domains: Sequence[str], columns: list[Column] | None) -> Sheet:
    """In that order. With `columns`, a row for each company; else every row and column."""
    place = {domain: number for number, domain in enumerate(domains)}
    chunks = (run := run.at()).stored_list().chunks()
    rows = (row for chunk in chunks for row in chunk if row.domain in place and not row.skip)
    wanted = _first_of_each(rows) if columns else rows
    return _sheet(run, sorted(wanted, key=lambda row: place[row.domain]), columns)


def list_column(header: Sequence[str], place: int) -> Column:
    return Column(header[place], lambda result: result.row.cell(place))


def _sheet(run: Run, rows: Iterable[Row], columns: list[Column] | None) -> Sheet:
    found = results(run, batched(rows))
    if columns is None:
        return sheet_of(run, found)
    lines = ([column.cell(result) for column in columns] for result in found)
    return Sheet([], columns, lines, icp_sheet(run))


def _first_of_each(rows: Iterable[Row]) -> Iterable[Row]:
    seen = set()
    for row in rows:
        if not row.skip and row.domain not in seen:
            seen.add(row.domain)
            yield row


def _rank(result: Result) -> tuple[int, int, str]:
    """A company's rows stay together."""
    return _BEST_FIRST.index(result.segment), -(result.score or 0), result.row.domain


def _named(run: Run, asked: Sequence[str]) -> list[Column]:
    header, ours = run.stored_list().header(), run.version().icp.columns()
    theirs = [list_column(header, place) for place in range(len(header))]
    # Ours may be named without their lf_, where the list has no such column itself.
    known = {_key(column.name.removeprefix("lf_")): column for column in ours}
    known |= {_key(column.name): column for column in (*reversed(theirs), *ours)}
    names = (n for text in asked for n in ([text] if _key(text) in known else text.split(",")))
    chosen = {}
    for name in filter(None, map(_key, names)):
        if name not in known:
            near = dict.fromkeys(known[key].name for key in get_close_matches(name, known, 4))
            offered = ", ".join(near or [*header, *(column.name for column in ours)])
            advice = [GiveOption("Give {} some of: {offered}.", "columns", offered=offered)]
            if "," in "".join(header):
                advice.append(GiveOption("A name with a comma needs {} to itself.", "columns"))
            raise BadInput(f"There is no column {name!r}.", *advice)
        chosen[known[name].name] = known[name]
    if not chosen:
        raise BadInput(
            GiveOption("{} names no column. Give some, with commas between them.", "columns")
        )
    return list(chosen.values())


def _key(name: str) -> str:
    return tidy(name).casefold()
