"""What a run's list says of its companies, held in memory to be shown, searched and sorted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from leadfleet.app.runtime.background_cache import CachedValue
from leadfleet.app.runtime.context import App
from leadfleet.domains.names import as_people_write
from leadfleet.errors import BadInput
from leadfleet.ledger.jobs import moved_domains
from leadfleet.ledger.runs import preferences
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.ledger.runs.run import Run
from leadfleet.lists.columns.name_column import name_column
from leadfleet.lists.columns.website_column import address_kind
from leadfleet.records.clean_text import folded
from leadfleet.records.codes import Skip
from leadfleet.records.header import place_of
from leadfleet.records.row import FIRST_ROW, Row, examples_of

MOST_COLUMNS = 6
_NUMBER = re.compile(r"[$€£]?(-?\d[\d,]*(?:\.\d+)?)")


class UnjudgedRow(NamedTuple):
    """A row that was skipped, or whose company an earlier row has."""

    number: int
    name: str
    address: str
    skip: Skip | None  # None for a duplicate
    domain: str
    words: str  # to search


class Order(NamedTuple):
    ascending: list[str]
    blank: list[str]


@dataclass
class ListView:
    """Of each domain's first row, unless it says otherwise."""

    header: list[str]
    name_place: int | None
    places: list[int]  # of the chosen columns
    names: dict[str, str] = field(default_factory=dict)
    cells: dict[str, tuple[str, ...]] = field(default_factory=dict)
    words: dict[str, str] = field(default_factory=dict)  # of all its rows, to search
    orders: dict[str, Order] = field(default_factory=dict)  # by "name", or a column's place
    left_out: list[UnjudgedRow] = field(default_factory=list)

    def rows_left_out(self, text: str = "") -> list[UnjudgedRow]:
        wanted = folded(text.strip())
        return [row for row in self.left_out if wanted in row.words] if wanted else self.left_out


def listing_of(app: App, name: str) -> CachedValue[ListView]:
    run = find_run(app.store, name).at()
    stored = run.stored_list()
    places = _places(run, stored.header())
    state = (stored.digest, stored.tail_state(), *places, moved_domains.suppressed_count(run))
    state += (run.status().total,)  # it falls when a company is forgotten
    return app.slow.get(("listing", run.id, run.created_at_ms()), state, lambda: _read(run, places))


def whole_listing(run: Run) -> ListView:
    return _read(run, _places(run, run.stored_list().header()))


def choose_columns(app: App, name: str, columns: Sequence[str]) -> None:
    if len(columns) > MOST_COLUMNS:
        raise BadInput(f"The table has room for {MOST_COLUMNS} of your columns. Choose fewer.")
    preferences.choose(find_run(app.store, name), "columns", columns)


def columns_of(app: App, name: str) -> tuple[list[str], list[list[str]]]:
    """The list's header, and some values of each column."""
    stored = find_run(app.store, name).stored_list()
    header = stored.header()
    return header, examples_of(next(stored.chunks(), []), len(header))


def _places(run: Run, header: list[str]) -> list[int]:
    """Until a person has chosen, those that the ICP's rules test."""
    if (chosen := preferences.chosen(run, "columns")) is None:
        chosen = [rule.column for rule in run.version().icp.rules]
    places = dict.fromkeys(place_of(header, column) for column in chosen)
    return [place for place in places if place is not None][:MOST_COLUMNS]


def _read(run: Run, places: list[int]) -> ListView:
    stored, moved_to_suppressed = run.stored_list(), moved_domains.suppressed_domains(run)
    header = stored.header()
    listing = ListView(header, name_column(header), places)
    addresses = [place for place, name in enumerate(header) if address_kind(name)] or [0]

    def leave_out(number: int, row: Row, name: str, skip: Skip | None) -> None:
        address = next(filter(None, map(row.text, addresses)), "")[:200]
        words = folded(f"{name}\n{address}")
        listing.left_out.append(UnjudgedRow(number, name, address, skip, row.domain, words))

    for number, row in enumerate((row for chunk in stored.chunks() for row in chunk), FIRST_ROW):
        name = "" if listing.name_place is None else row.text(listing.name_place)[:200]
        if skip := row.skip or (Skip.SUPPRESSED if row.domain in moved_to_suppressed else None):
            leave_out(number, row, name, skip)
        elif row.domain in listing.names:
            leave_out(number, row, name, None)
            listing.names[row.domain] = listing.names[row.domain] or name
            if (more := folded(name)) not in listing.words[row.domain]:
                listing.words[row.domain] += f"\n{more}"
        else:
            listing.names[row.domain] = name
            listing.cells[row.domain] = tuple(row.text(place)[:200] for place in places)
            listing.words[row.domain] = folded(f"{name}\n{as_people_write(row.domain)}")

    listing.orders["name"] = Order(
        sorted(listing.words, key=lambda d: listing.words[d].lstrip()), []
    )
    for position, place in enumerate(places):
        listing.orders[str(place)] = _order({d: row[position] for d, row in listing.cells.items()})
    return listing


def _order(texts: dict[str, str]) -> Order:
    keys = {text: _sort_key(text) for text in set(texts.values())}
    filled = sorted(filter(texts.get, texts), key=lambda domain: keys[texts[domain]])
    return Order(filled, [domain for domain, text in texts.items() if not text])


def _sort_key(text: str) -> tuple[bool, float, str]:
    """Numbers and ranges come first, by size."""
    number = _NUMBER.match(text)
    return not number, float(number[1].replace(",", "")) if number else 0, folded(text)
