"""A run's rows with their results: as a file, a stream or records."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO

from leadfleet.app.results.list_view import whole_listing
from leadfleet.app.results.search import Search, Show, find
from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.work import Written
from leadfleet.errors import BadInput, Fault, GiveOption
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.versions import find_version
from leadfleet.lists.columns.id_columns import any_id_column
from leadfleet.records.codes import Segment, Status
from leadfleet.records.export_columns import Result
from leadfleet.records.row import Cells
from leadfleet.records.status import RunStatus, State
from leadfleet.results import export, writers
from leadfleet.results.output import save
from leadfleet.results.selection import Selection as Selection
from leadfleet.results.selection import list_column, of_companies, selected
from leadfleet.results.slim import LeftOut, for_import
from leadfleet.results.writers import Sheet


class Export(NamedTuple):
    run: Run
    sheet: Sheet
    status: RunStatus
    is_a_sample: bool
    id_column: str  # of a slim one
    left_out: Counter[LeftOut]  # whole once the sheet has been written
    is_filtered: bool  # it lacks rows or columns, or is of an earlier version

    def save(self, path: Path) -> Written:
        return Written(path, save(self.run, self.sheet, path, is_filtered=self.is_filtered))


class Filter(NamedTuple):
    segment: Segment | None = None
    status: Status | None = None

    def takes(self, result: Result) -> bool:
        return self.segment in (None, result.segment) and self.status in (None, result.status)


class RowPage(NamedTuple):
    rows: list[Cells]
    next_start: int | None


class Download(NamedTuple):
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
) -> Export:
    current = find_run(app.store, name)
    run = find_version(current, version).run
    wanted = wanted or Selection()
    if slim and (wanted.columns or wanted.per_company):
        raise BadInput(
            GiveOption(
                "{} has its own rows and columns. Leave out {} and {}.",
                "slim",
                "columns",
                "per_company",
            )
        )
    left_out, ids = Counter[LeftOut](), ""
    if slim:
        column = any_id_column(header := run.stored_list().header(), id_column)
        ids, (sheet, left_out) = header[column], for_import(run, column, wanted.takes)
    else:
        sheet = selected(run, wanted)
    is_a_part = slim or wanted.is_a_filter or wanted.per_company or bool(wanted.columns)
    is_filtered = is_a_part or run.version_id != current.version_id
    return Export(run, sheet, run.status(), run.is_sampled(), ids, left_out, is_filtered)


def stream(sheet: Sheet, to: TextIO, *, as_json_lines: bool) -> None:
    (writers.stream_json_lines if as_json_lines else writers.stream_csv)(to, sheet)


def rows(app: App, name: str, wanted: Filter) -> Iterator[Cells]:
    run = find_run(app.store, name).at()
    return export.sheet_of(run, filter(wanted.takes, export.results(run))).records()


def page(app: App, name: str, wanted: Filter, start: int, length: int) -> RowPage:
    """`start` is a place in the list, so results that come in meanwhile shift no page."""
    run = find_run(app.store, name).at()
    results = enumerate(export.results(run, run.stored_list().chunks(start)), start)
    found = list(islice(((n, result) for n, result in results if wanted.takes(result)), length + 1))
    sheet = export.sheet_of(run, (result for _, result in found[:length]))
    return RowPage(list(sheet.records()), found[length][0] if len(found) > length else None)


def download(app: App, name: str, kind: str) -> Download:
    run = find_run(app.store, name)
    return _written(export.usual_sheet(run, run.sample()), _file_name(run, "", kind))


def download_found(app: App, name: str, kind: str, search: Search, *, as_shown: bool) -> Download:
    """The companies that a search finds, in its order: as the table has them, or in full."""
    run = find_run(app.store, name).at()
    listing, icp = whole_listing(run), run.version().icp
    domains = find(run, search, 0, run.status().total, listing).domains
    ours = {column.name: column for column in icp.columns()}
    theirs = [p for p in dict.fromkeys((listing.name_place, *listing.places)) if p is not None]
    names = ["company"] * (listing.name_place is None) + ["domain", "segment", "score"]
    names += [*(q.id for q in icp.questions), "summary", "reason", "override_comment", "edit_key"]
    columns = [list_column(listing.header, place) for place in theirs]
    columns += (ours[f"lf_{name}"] for name in dict.fromkeys(names))
    sheet = of_companies(run, domains, columns if as_shown else None)
    is_narrowed = search.text or search.reason or search.show is Show.ALL
    return _written(sheet, _file_name(run, "selection" if is_narrowed else search.show, kind))


def _file_name(run: Run, part: str, kind: str) -> str:
    """Only the whole list of a finished run is named as the final file is."""
    unfinished = "" if run.status().state is State.FINISHED else "partial"
    marks = [mark for mark in ("sample" * run.is_sampled(), part, unfinished) if mark]
    return ".".join((run.name, *(marks or ["qualified"]), kind))


def _written(sheet: Sheet, file_name: str) -> Download:
    """Written whole first, so that a fault gives an error and not half a file."""
    try:
        with tempfile.TemporaryDirectory(prefix="leadfleet-") as folder:
            path = Path(folder) / f"list{Path(file_name).suffix}"
            writers.writer_for(path)(path, sheet)
            return Download(file_name, path.stat().st_size, path.open("rb"))
    except OSError as error:
        raise Fault(f"Cannot write the file: {error.strerror}. Free some disk space.") from None
