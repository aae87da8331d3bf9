"""Indexes a run's list in memory, so that the page can show, search and sort its columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from leadfleet.app.runtime.background_cache import CachedValue
from leadfleet.app.runtime.context import App
from leadfleet.domains.names import to_unicode
from leadfleet.errors import BadInput
from leadfleet.ledger.jobs import moved_domains
from leadfleet.ledger.runs import preferences
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.websites import Websites
from leadfleet.lists.columns.name_column import name_column
from leadfleet.lists.columns.website_column import address_kind
from leadfleet.lists.names.company_columns import CompanyColumns
from leadfleet.lists.rules.ordering import in_order
from leadfleet.producer.corrections import RowName, row_name
from leadfleet.records.base import now
from leadfleet.records.clean_text import folded
from leadfleet.records.codes import Skip
from leadfleet.records.header import place_of
from leadfleet.records.row import FIRST_ROW, Cell, Row, examples_of
from leadfleet.results.selection import best_row_per_company

MOST_COLUMNS = 6
_MAX_CELL_CHARS = 200


class UnjudgedRow(NamedTuple):
    """Describes a row that was skipped, or whose company an earlier row has."""

    number: int
    name: str
    address: str
    skip: Skip | None  # None for a duplicate
    domain: str
    words: str  # to search
    rows: RowName | None  # for a person to give it a website
    detail: str  # why a look-up found none


class Order(NamedTuple):
    """Lists the domains sorted by one column, with those whose cell has no value kept apart."""

    ascending: list[str]
    blank: list[str]


@dataclass
class ListView:
    """Holds each domain's name, the chosen cells of its best row, and the sort orders.

    A "place" is the index of a column in the list's header.
    """

    header: list[str]
    name_place: int | None
    places: list[int]  # of the chosen columns
    names: dict[str, str] = field(default_factory=dict)
    cells: dict[str, tuple[str, ...]] = field(default_factory=dict)
    words: dict[str, str] = field(default_factory=dict)  # its rows' names and its cells, to search
    orders: dict[str, Order] = field(default_factory=dict)  # by "name", or a column's place
    left_out: list[UnjudgedRow] = field(default_factory=list)

    def rows_left_out(self, text: str = "") -> list[UnjudgedRow]:
        """Return the skipped and duplicate rows whose name or address contains the text."""
        wanted = folded(text.strip())
        return [row for row in self.left_out if wanted in row.words] if wanted else self.left_out


def listing_of(app: App, name: str) -> CachedValue[ListView]:
    """Return the cached view of a run's list, which is rebuilt in the background on a change."""
    run = find_run(app.store, name).at()
    stored = run.stored_list()
    places = _chosen_places(run, stored.header())
    state = (
        stored.digest,
        stored.tail_state(),
        run.version().icp.version,  # its rules decide which row is the best
        *places,
        moved_domains.suppressed_count(run),
        Websites(run.store, run.key).revision(),
        run.status().total,  # it falls when a company is forgotten
    )
    return app.cache.get(
        ("listing", run.id, run.created_at_ms()), state, lambda: _build_view(run, places)
    )


def whole_listing(run: Run) -> ListView:
    """Build the view of a run's list now, without the cache."""
    return _build_view(run, _chosen_places(run, run.stored_list().header()))


def choose_columns(app: App, name: str, columns: Sequence[str]) -> None:
    """Store which of the list's columns the page's table shows."""
    if len(columns) > MOST_COLUMNS:
        raise BadInput(f"The table has room for {MOST_COLUMNS} of your columns. Choose fewer.")
    preferences.choose(find_run(app.store, name), "columns", columns)


def columns_of(app: App, name: str) -> tuple[list[str], list[list[str]]]:
    """Return the list's header, and some values of each column."""
    stored = find_run(app.store, name).stored_list()
    header = stored.header()
    return header, examples_of(next(stored.chunks(), []), len(header))


def _chosen_places(run: Run, header: list[str]) -> list[int]:
    """Return the indexes of the chosen columns, by default those that the ICP's rules test."""
    chosen = preferences.chosen(run, "columns")
    if chosen is None:
        chosen = [rule.column for rule in run.version().icp.rules]
    places = dict.fromkeys(place_of(header, column) for column in chosen)
    return [place for place in places if place is not None][:MOST_COLUMNS]


def _build_view(run: Run, places: list[int]) -> ListView:
    stored = run.stored_list()
    moved_to_suppressed = moved_domains.suppressed_domains(run)
    header = stored.header()
    listing = ListView(header, name_column(header), places)
    columns = CompanyColumns(header)
    address_places = [place for place, name in enumerate(header) if address_kind(name)]
    if not address_places and listing.name_place != 0:
        address_places = [0]

    def leave_out(number: int, row: Row, name: str, skip: Skip | None) -> None:
        addresses = (row.text(place) for place in address_places)
        address = next((text for text in addresses if text), "")[:_MAX_CELL_CHARS]
        words = folded(f"{name}\n{address}")
        detail = row.website.why_none if row.website else ""
        rows = None if skip is Skip.SUPPRESSED else row_name(columns, row)
        unjudged = UnjudgedRow(number, name, address, skip, row.domain, words, rows, detail)
        listing.left_out.append(unjudged)

    values: dict[str, list[Cell]] = {}
    rows = list(chain.from_iterable(stored.chunks()))
    best = {row.domain: row for row in best_row_per_company(run, rows)}
    for number, row in enumerate(rows, FIRST_ROW):
        name = "" if listing.name_place is None else row.text(listing.name_place)[:_MAX_CELL_CHARS]
        if row.skip:
            leave_out(number, row, name, row.skip)
        elif row.domain in moved_to_suppressed:
            leave_out(number, row, name, Skip.SUPPRESSED)
        elif row.domain in listing.names:
            leave_out(number, row, name, None)
            _add_duplicate_name(listing, row.domain, name)
        else:
            shown = best[row.domain]
            cells = tuple(shown.text(place)[:_MAX_CELL_CHARS] for place in places)
            listing.names[row.domain] = name
            listing.cells[row.domain] = cells
            values[row.domain] = [shown.cell(place) for place in places]
            listing.words[row.domain] = folded("\n".join((name, to_unicode(row.domain), *cells)))
    _add_orders(listing, values)
    return listing


def _add_duplicate_name(listing: ListView, domain: str, name: str) -> None:
    """Make a later row's name searchable, and show it if the first row had none."""
    listing.names[domain] = listing.names[domain] or name
    words = folded(name)
    if words not in listing.words[domain]:
        listing.words[domain] += f"\n{words}"


def _add_orders(listing: ListView, values: dict[str, list[Cell]]) -> None:
    """Sort the domains by name and by each chosen column. `values` has their cells, as stored."""
    by_name = sorted(listing.words, key=lambda domain: listing.words[domain].lstrip())
    listing.orders["name"] = Order(by_name, blank=[])
    for position, place in enumerate(listing.places):
        cells = {domain: chosen[position] for domain, chosen in values.items()}
        listing.orders[str(place)] = _order(listing.header[place], cells)


def _order(heading: str, cells: dict[str, Cell]) -> Order:
    ascending = in_order(heading, cells.values(), now().date())
    ranks = {cell: rank for rank, cell in enumerate(ascending)}
    ranked = [domain for domain, cell in cells.items() if cell in ranks]
    ranked.sort(key=lambda domain: ranks[cells[domain]])
    return Order(ranked, blank=[domain for domain, cell in cells.items() if cell not in ranks])
