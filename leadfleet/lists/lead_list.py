"""A lead list, read and cleaned."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from leadfleet.errors import BadInput, GiveOption
from leadfleet.ledger.runs.stored_list import StoredList, pack_rows
from leadfleet.lists.columns.address_keys import AddressKeys
from leadfleet.lists.columns.website_column import (
    AddressKind,
    NoWebsiteColumn,
    UnclearColumn,
    address_kind,
    column_name,
    names_addresses,
    pick_columns,
)
from leadfleet.lists.formats import table
from leadfleet.lists.formats.file_formats import tables_in
from leadfleet.lists.formats.layout import Layout, find_layout
from leadfleet.lists.formats.table import Table
from leadfleet.lists.formats.value_lists import WEBSITE, table_of
from leadfleet.lists.row_reader import RowReader
from leadfleet.lists.spool import Spool
from leadfleet.records.chunks import batched
from leadfleet.records.codes import Skip
from leadfleet.records.row import Row

_ROWS_LOOKED_AT, _LINKS_ON_A_COVER = 200, 5
_COVER = re.compile(r"cover|read ?me|summary|about|sources?|notes|instructions|info", re.IGNORECASE)

Source = Path | BinaryIO | list[object]  # a file, a pipe, or domains and mappings


@dataclass
class LeadList:
    column: str
    is_workbook: bool
    remarks: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    chunks: Spool = field(default_factory=Spool)  # the rows, packed
    rows: int = 0
    domains: dict[str, int] = field(default_factory=dict)  # in order, each with its first chunk
    skipped: Counter[Skip] = field(default_factory=Counter)
    suppressed: Collection[str] = ()  # the domains of the suppression list
    sources: Counter[str] = field(default_factory=Counter)  # rows, by any other column used
    directories: Collection[str] = ()  # hosts whose pages are other companies'
    is_an_export: bool = False
    stored_as: str = ""  # its digest, if it was read back from the ledger

    @property
    def duplicates(self) -> int:
        return self.rows - self.skipped.total() - len(self.domains)

    def add(self, rows: list[Row]) -> None:
        chunk, known = len(self.chunks), self.domains
        self.chunks.append(pack_rows(rows))
        self.rows += len(rows)
        self.skipped.update(row.skip for row in rows if row.skip)
        self.sources.update(row.source for row in rows if row.source)
        known.update({r.domain: chunk for r in rows if not r.skip and r.domain not in known})

    def digest(self) -> str:
        if self.stored_as:
            return self.stored_as
        digest = hashlib.sha256(json.dumps(self.header).encode())
        for chunk in self.chunks:
            digest.update(chunk)
        return digest.hexdigest()[:12]


def read_list(
    source: Source, columns: Sequence[str] = (), suppress: Path | None = None
) -> LeadList:
    """Each row's address is the first that `columns` have or, with none, the best that it has."""
    suppressed = read_suppressed(suppress) if suppress else ()
    if isinstance(source, list):
        leads = read_values(source, columns, suppressed)
    else:
        name = source.name if isinstance(source, Path) else "Standard input"
        with tables_in(source, name) as tables:
            leads = _read(tables, name, columns, suppressed)
    leads.suppressed = suppressed
    return leads


def read_values(
    values: list[object],
    columns: Sequence[str],
    suppressed: Container[str],
    *,
    may_lack_column: bool = False,
) -> LeadList:
    """Every lead comes back, and is read by its own keys: a form may send one at a time."""
    name, first = "The list", next(iter(columns), "")
    if not values:
        return LeadList(first, is_workbook=False)
    layout = find_layout(table_of(lambda: values, name, first or WEBSITE), ())
    keys = AddressKeys(layout.header)
    if columns or not keys.kinds or any(map(keys.disagree_in, layout.leads())):
        sent = [column for column in columns if column in layout.header] if may_lack_column else []
        try:
            places = pick_columns(layout.header, layout.leads(), sent or columns, name)
        except NoWebsiteColumn:
            if not (keys.kinds and may_lack_column):
                raise
        else:
            return _cleaned(RowReader.of(layout, places, suppressed), name)
    firsts = Counter(place for line in layout.leads() for place in keys.places_in(line)[:1])
    usual = max(keys.kinds, key=firsts.__getitem__)
    return _cleaned(RowReader(layout, usual, keys.places_in, suppressed), name)


def stored_leads(stored: StoredList, column: str, suppressed: Collection[str]) -> LeadList:
    """A list that the ledger holds already."""
    leads = LeadList(column, is_workbook=False, header=stored.header(), stored_as=stored.digest)
    leads.suppressed = suppressed
    for rows in stored.chunks():
        leads.add(rows)
    return leads


def _cleaned(reader: RowReader, name: str) -> LeadList:
    def read() -> LeadList:
        layout = reader.layout
        leads = LeadList(column_name(layout.header, reader.usual), bool(layout.table.sheet))
        leads.header, leads.is_an_export = reader.header, reader.is_an_export
        for rows in batched(reader.rows()):
            leads.add(rows)
            if leads.rows > table.MAX_ROWS:
                raise table.too_large(name, "has too many rows")
        return leads

    leads = read()
    if directories := sorted(reader.directories.found):
        leads = read()  # the first rows on each were taken for its own
        leads.directories = directories
        leads.remarks.append(
            f"Pages on {', '.join(directories[:10])} are taken to be no company's own site, since "
            "several differently named rows lead there. To have such a site judged, cut a row's "
            "link down to the domain."
        )
    for source, rows in leads.sources.items():
        leads.remarks.append(f'Rows with their address from "{source}" instead: {rows:,}.')
    return leads


def _sheet_of_leads(
    tables: list[Table], columns: Sequence[str], name: str
) -> tuple[Layout, list[int]]:
    """The first with websites, unless it looks like a cover and a later one has more."""
    refusals: list[UnclearColumn] = []
    found: list[tuple[int, Layout, list[int]]] = []
    for candidate in tables:
        layout = find_layout(candidate, columns)
        try:
            if next(layout.leads(), None) is None:
                raise NoWebsiteColumn(f"{name} has a header and no rows. Export the list again.")
            places = pick_columns(layout.header, layout.leads(), columns, name)
        except UnclearColumn as refusal:
            if not isinstance(refusal, NoWebsiteColumn) and any(
                map(names_addresses, layout.header)
            ):
                raise
            refusals.append(refusal)
            continue
        top = islice(RowReader.of(layout, places, ()).rows(), _ROWS_LOOKED_AT)
        companies = len({row.domain for row in top if row.domain})
        found.append((companies, layout, places))
        is_named = address_kind(column_name(layout.header, places[0])) is AddressKind.WEBSITE
        may_be_a_cover = not is_named or _COVER.search(candidate.sheet)
        if companies > (_LINKS_ON_A_COVER if may_be_a_cover else 1):
            break
    if not found:
        raise refusals[0]
    return max(found, key=lambda sheet: sheet[0])[1:]


def _read(
    tables: list[Table], name: str, columns: Sequence[str], suppressed: Container[str]
) -> LeadList:
    layout, places = _sheet_of_leads(tables, columns, name)
    leads = _cleaned(RowReader.of(layout, places, suppressed), name)
    if len(tables) > 1:
        others = ", ".join(repr(t.sheet) for t in tables if t is not layout.table)
        leads.remarks.append(f"Read the sheet {layout.table.sheet!r}, and not {others}.")
    if layout.left_out:
        leads.remarks.append(f"Title and footer lines left out: {layout.left_out}.")
    if leads.rows == leads.skipped[Skip.INVALID] + leads.skipped[Skip.BLANK]:
        raise NoWebsiteColumn(
            f'{name} has no website in "{leads.column}".',
            GiveOption(
                "It needs a column of company websites or work e-mail addresses; {} names it.",
                "column",
            ),
            header=leads.header,
        )
    return leads


def read_suppressed(path: Path) -> Collection[str]:
    try:
        leads = read_list(path)
    except BadInput as error:
        advice = GiveOption("For {}, give a file with one column of websites.", "suppress")
        raise BadInput(error.cause, advice) from None
    # What looks like a directory may be a customer, and no lead is on a real one.
    return {*leads.domains, *leads.directories}
