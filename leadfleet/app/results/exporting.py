"""Exports a run's rows with their results, as a file, a stream or records."""

import tempfile
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from functools import partial
from itertools import chain, islice, tee
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO

from leadfleet.app.results.list_view import ListView, whole_listing
from leadfleet.app.results.search import Search, Show, find
from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.work import Written
from leadfleet.config.icp import Icp
from leadfleet.errors import BadInput, Fault, GiveOption
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.ledger.runs.ranking import Group
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.versions import find_version
from leadfleet.lists.columns.id_columns import any_id_column
from leadfleet.records.chunks import batched
from leadfleet.records.codes import Segment, Status
from leadfleet.records.export_columns import Result
from leadfleet.records.row import Cells, Row
from leadfleet.records.status import RunStatus, State
from leadfleet.results import export, writers
from leadfleet.results.call_sheet import call_sheet as sheet_of_calls
from leadfleet.results.call_sheet import people_sheet
from leadfleet.results.candidates import EVERY_DOMAIN, candidates
from leadfleet.results.output import save, save_with
from leadfleet.results.run_output import filtered_output
from leadfleet.results.selection import Selection as Selection
from leadfleet.results.selection import list_column, of_companies, selected
from leadfleet.results.slim import LeftOut, for_import
from leadfleet.results.writers import Sheet

_READ_AHEAD = 250  # rows
_FEW_CANDIDATES = 5000  # with more, a page is filled sooner by going down the list


class Export(NamedTuple):
    """Holds an export that is ready to be saved or streamed."""

    run: Run
    sheet: Sheet
    status: RunStatus
    is_a_sample: bool
    id_column: str  # of a slim one
    left_out: Counter[LeftOut]  # whole once the sheet has been written
    is_filtered: bool  # it lacks rows or columns, or is of an earlier version
    selection: Selection | None = None  # set if it has the usual layout

    def save(self, path: Path) -> Written:
        is_csv = path.suffix.lower() == ".csv"
        if is_csv and self.selection and (lines := filtered_output(self.run, self.selection)):
            write = partial(writers.write_csv_lines, lines=lines)
            return Written(path, save_with(self.run, write, path, self.is_filtered).moved_aside)
        return Written(path, save(self.run, self.sheet, path, is_filtered=self.is_filtered))


class Filter(NamedTuple):
    """Filters rows by segment and status. None matches any."""

    segment: Segment | None = None
    status: Status | None = None

    def may_take(self, group: Group) -> bool:
        """Tell whether any company in a group of the index may pass the filter."""
        # One that is queued there may be running or, in a cancelled run, shown as done.
        may_have_the_status = self.status in (None, group.status) or (
            group.status is Status.QUEUED and self.status is not Status.FAILED
        )
        return self.segment in (None, group.segment) and may_have_the_status

    def takes(self, result: Result) -> bool:
        """Tell whether a result passes the filter."""
        return self.segment in (None, result.segment) and self.status in (None, result.status)


class RowPage(NamedTuple):
    """Holds one page of rows, and where the next starts if there is one."""

    rows: list[Cells]
    next_start: int | None


class Download(NamedTuple):
    """Holds an open temporary file, and the name to download it under."""

    name: str
    size: int
    stream: BinaryIO


def prepare(
    app: App,
    name: str | None,
    version: int | None = None,
    wanted: Selection | None = None,
    *,
    slim: bool = False,
    id_column: str | None = None,
    call_sheet: bool = False,
    people: bool = False,
) -> Export:
    """Select the rows and columns of a run's version, by default all of the current one.

    With `slim`, they are the record ID and leadfleet's columns, for a CRM's importer. A
    `call_sheet` has a row for each fit, and `people` a row for each person.
    """
    current = find_run(app.store, name)
    run = find_version(current, version).run
    wanted = wanted or Selection()
    _refuse_mixed_layouts(wanted, slim=slim, call_sheet=call_sheet, people=people)
    id_heading, left_out = "", Counter[LeftOut]()
    if slim:
        header = run.stored_list().header()
        column = any_id_column(header, id_column)
        id_heading = header[column]
        sheet, left_out = for_import(run, column, wanted.takes)
    elif call_sheet:
        sheet = sheet_of_calls(run, wanted)
    elif people:
        sheet = people_sheet(run, wanted)
    else:
        sheet = selected(run, wanted)
    has_its_own_layout = slim or call_sheet or people
    is_a_part = (
        has_its_own_layout or wanted.is_a_filter or wanted.per_company or bool(wanted.columns)
    )
    is_filtered = is_a_part or run.version_id != current.version_id
    selection = None if has_its_own_layout else wanted
    return Export(
        run, sheet, run.status(), run.is_sampled(), id_heading, left_out, is_filtered, selection
    )


def _refuse_mixed_layouts(wanted: Selection, **layouts: bool) -> None:
    """Refuse two kinds of sheet at once, or a choice of columns for one that has its own."""
    chosen = [name for name, is_chosen in layouts.items() if is_chosen]
    if len(chosen) > 1:
        raise BadInput(
            GiveOption("{} and {} are two sheets. Export one at a time.", chosen[0], chosen[1])
        )
    if chosen and (wanted.columns or wanted.per_company):
        raise BadInput(
            GiveOption(
                "{} has its own rows and columns. Leave out {} and {}.",
                chosen[0],
                "columns",
                "per_company",
            )
        )


def stream(sheet: Sheet, to: TextIO, *, as_json_lines: bool) -> None:
    """Write a sheet to a text stream, as CSV or JSON Lines."""
    if as_json_lines:
        writers.stream_json_lines(to, sheet)
    else:
        writers.stream_csv(to, sheet)


def rows(app: App, name: str, wanted: Filter) -> Iterator[Cells]:
    """Return the run's rows that pass the filter, in the list's order."""
    run = find_run(app.store, name).at()
    if wanted == Filter():
        return export.whole_list(run).records()
    return _records(run, (row for _, row in _rows_that_pass(run, wanted, 0)))


def page(app: App, name: str, wanted: Filter, start: int, length: int) -> RowPage:
    """Return up to `length` rows that pass the filter.

    `start` is a position in the whole list, so results that come in meanwhile shift no page.
    """
    run = find_run(app.store, name).at()
    found = list(islice(_rows_that_pass(run, wanted, start), length + 1))
    next_start = found[length][0] if len(found) > length else None  # the extra one starts it
    return RowPage(list(_records(run, (row for _, row in found[:length]))), next_start)


def _rows_that_pass(run: Run, wanted: Filter, start: int) -> Iterator[tuple[int, Row]]:
    """Yield each row from `start` that passes the filter, with its position. No note is read."""
    domains: Container[str] = EVERY_DOMAIN
    if wanted != Filter() and wanted.status is not Status.SKIPPED:  # those are in no group
        domains = candidates(run, wanted.may_take, at_most=_FEW_CANDIDATES)
    if not domains:
        return
    listed = enumerate(chain.from_iterable(run.stored_list().chunks(start)), start)
    placed, to_read = tee(pair for pair in listed if pair[1].domain in domains)
    found = export.results(run, batched((row for _, row in to_read), _READ_AHEAD), notes=False)
    for pair, result in zip(placed, found, strict=True):
        if wanted.takes(result):
            yield pair


def _records(run: Run, chosen: Iterable[Row]) -> Iterator[Cells]:
    return export.sheet_of(run, export.results(run, batched(chosen))).records()


def download(app: App, name: str, kind: str) -> Download:
    """Return the run's whole output as a file, whose extension is `kind`."""
    run = find_run(app.store, name)
    return _as_download(export.usual_sheet(run, run.sample()), _file_name(run, "", kind))


def download_prepared(made: Export, part: str, kind: str) -> Download:
    """Return a prepared export as a file, with `part` in its name."""
    return _as_download(made.sheet, _file_name(made.run, part, kind))


def download_found(app: App, name: str, kind: str, search: Search, *, as_shown: bool) -> Download:
    """Return a file of the companies that a search finds, in its order.

    With `as_shown` it has the columns of the page's table, and otherwise all of them.
    """
    run = find_run(app.store, name).at()
    listing = whole_listing(run)
    icp = run.version().icp
    domains = find(run, search, 0, run.status().total, listing).domains

    indexes = dict.fromkeys((listing.name_place, *listing.places))
    columns = [list_column(listing.header, index) for index in indexes if index is not None]
    result_columns = {column.name: column for column in icp.columns()}
    columns += (result_columns[heading] for heading in _result_headings(icp, listing))

    sheet = of_companies(run, domains, columns if as_shown else None)
    is_narrowed = search.text or search.reason or search.show is Show.ALL
    part = "selection" if is_narrowed else search.show
    return _as_download(sheet, _file_name(run, part, kind))


def _result_headings(icp: Icp, listing: ListView) -> list[str]:
    """Return the headings of the lf_ columns that the page's table stands for."""
    names = ["company"] if listing.name_place is None else []
    names += ["domain", "segment", "score"]
    names += [question.id for question in icp.questions]
    names += ["summary", "reason", "override_comment", "edit_key"]
    return [f"lf_{name}" for name in dict.fromkeys(names)]


def _file_name(run: Run, part: str, kind: str) -> str:
    """Name a download. Only the whole list of a finished run is called "qualified"."""
    labels = []
    if run.is_sampled():
        labels.append("sample")
    if part:
        labels.append(part)
    if run.status().state is not State.FINISHED:
        labels.append("partial")
    label = ".".join(labels) or "qualified"
    return f"{run.name}.{label}.{kind}"


def _as_download(sheet: Sheet, file_name: str) -> Download:
    """Write the whole file before it is sent, so that a fault gives an error, not half a file."""
    try:
        with tempfile.TemporaryDirectory(prefix="leadfleet-") as folder:
            path = Path(folder) / f"list{Path(file_name).suffix}"
            write = writers.writer_for(path)
            write(path, sheet)
            return Download(file_name, path.stat().st_size, path.open("rb"))
    except OSError as error:
        raise Fault(f"Cannot write the file: {error.strerror}. Free some disk space.") from None
