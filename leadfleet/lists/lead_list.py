"""Reads a lead list from a file, a pipe or Python values, and finds each row's domain."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from leadfleet.config.word_lists import HEADINGS
from leadfleet.domains.names import is_covered
from leadfleet.errors import BadInput, GiveOption
from leadfleet.ledger.runs.stored_list import ListState, StoredList, pack_rows
from leadfleet.lists.columns.address_keys import AddressKeys
from leadfleet.lists.columns.website_column import (
    AddressKind,
    NoWebsiteColumn,
    UnclearColumn,
    address_kind,
    column_name,
    is_address_heading,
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
from leadfleet.records.pulled_list import PulledList
from leadfleet.records.row import Row

_SAMPLE_ROWS = 200
_MAX_LINKS_ON_A_COVER = 5
_COVER_SHEET = HEADINGS.compile("{cover_sheet}", re.IGNORECASE)

Source = Path | BinaryIO | list[object]  # a file, a pipe, or domains and mappings


@dataclass
class LeadList:
    """Holds a list's rows, its distinct domains, and what to tell the user of how it was read."""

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
    revises: ListState | None = None  # the stored list, if this is it with other rows suppressed
    crm_columns: Sequence[str] = ()  # the properties that its CRM has besides its columns

    @property
    def is_the_runs_own(self) -> bool:
        """Tell whether its rows came from the ledger."""
        return bool(self.stored_as or self.revises)

    @property
    def duplicates(self) -> int:
        """Return the number of rows whose domain an earlier row has."""
        return self.rows - self.skipped.total() - len(self.domains)

    def add(self, rows: list[Row]) -> None:
        """Append rows as one chunk, and count them."""
        chunk = len(self.chunks)
        self.chunks.append(pack_rows(rows))
        self.rows += len(rows)
        self.skipped.update(row.skip for row in rows if row.skip)
        self.sources.update(row.source for row in rows if row.source)
        for row in rows:
            if not row.skip:
                self.domains.setdefault(row.domain, chunk)

    def digest(self) -> str:
        """Return a hash of the header and the rows."""
        if self.stored_as:
            return self.stored_as
        digest = hashlib.sha256(json.dumps(self.header).encode())
        for chunk in self.chunks:
            digest.update(chunk)
        return digest.hexdigest()[:12]


def read_list(
    source: Source, columns: Sequence[str] = (), suppressed: Collection[str] = ()
) -> LeadList:
    """Read a list, and skip the `suppressed` domains.

    Each row's address is the first that `columns` give. With no `columns`, they are detected.
    """
    if isinstance(source, list):
        leads = read_values(source, columns, suppressed)
    else:
        name = source.name if isinstance(source, Path) else "Standard input"
        with tables_in(source, name) as tables:
            leads = _read_tables(tables, name, columns, suppressed)
    leads.suppressed = suppressed
    return leads


def read_values(
    values: list[object],
    columns: Sequence[str],
    suppressed: Container[str],
    *,
    may_lack_column: bool = False,
) -> LeadList:
    """Read leads that are given as domains or mappings, and keep a row for every one.

    Where it can, each lead is read by its own keys, since a web form may send one at a time. With
    `may_lack_column`, that also happens if the leads have none of `columns`.
    """
    name = "The list"
    first_column = columns[0] if columns else ""
    if not values:
        return LeadList(first_column, is_workbook=False)
    layout = find_layout(table_of(lambda: values, name, first_column or WEBSITE), ())
    keys = AddressKeys(layout.header)
    if may_lack_column:
        columns = [column for column in columns if column in layout.header] or columns
    if columns or not keys.kinds or any(map(keys.disagree_in, layout.leads())):
        try:
            places = pick_columns(layout.header, layout.leads(), columns, name)
        except NoWebsiteColumn:
            if not (keys.kinds and may_lack_column):
                raise
        else:
            return _read_rows(RowReader.of(layout, places, suppressed), name)
    first_choices = Counter(place for line in layout.leads() for place in keys.places_in(line)[:1])
    main_column = max(keys.kinds, key=first_choices.__getitem__)
    return _read_rows(RowReader(layout, main_column, keys.places_in, suppressed), name)


def read_pulled(
    pulled: PulledList, name: str, columns: Sequence[str], suppressed: Collection[str]
) -> LeadList:
    """Read a list that was pulled from a CRM. `columns` replace its usual website columns."""
    leads = read_list(list(pulled.rows), columns or pulled.website_columns, suppressed)
    if leads.rows == leads.skipped[Skip.INVALID] + leads.skipped[Skip.BLANK]:
        raise BadInput(
            f'No company in {name} has a website in "{leads.column}".',
            GiveOption("If another property holds them, name it with {}.", "column"),
        )
    leads.crm_columns = pulled.other_columns
    return leads


def stored_leads(stored: StoredList, column: str, suppressed: Collection[str]) -> LeadList:
    """Read back a list that the ledger already holds."""
    leads = LeadList(column, is_workbook=False, header=stored.header(), stored_as=stored.digest)
    leads.suppressed = suppressed
    for rows in stored.chunks():
        leads.add(rows)
    return leads


def resuppressed_leads(stored: StoredList, column: str, suppressed: Collection[str]) -> LeadList:
    """Read back a stored list, and skip as suppressed exactly the rows that `suppressed` covers."""
    state = ListState(stored.digest, stored.tail_state())  # first, so that no added row is missed
    leads = LeadList(column, is_workbook=False, header=stored.header(), suppressed=suppressed)
    for rows in stored.chunks():
        marked = [_marked(row, suppressed) for row in rows]
        if marked != rows:
            leads.revises = state
        leads.add(marked)
    if leads.revises is None:
        leads.stored_as = stored.digest
    return leads


def _marked(row: Row, suppressed: Container[str]) -> Row:
    if row.skip not in (None, Skip.SUPPRESSED):
        return row
    skip = Skip.SUPPRESSED if is_covered(row.domain, suppressed) else None
    return row if skip is row.skip else row._replace(skip=skip)


def _read_once(reader: RowReader, name: str) -> LeadList:
    leads = LeadList(
        column=column_name(reader.layout.header, reader.main_column),
        is_workbook=bool(reader.layout.table.sheet),
        header=reader.header,
        is_an_export=reader.is_an_export,
    )
    for rows in batched(reader.rows()):
        leads.add(rows)
        if leads.rows > table.MAX_ROWS:
            raise table.too_large(name, "has too many rows")
    return leads


def _read_rows(reader: RowReader, name: str) -> LeadList:
    leads = _read_once(reader, name)
    if directories := sorted(reader.directories.found):
        # The first rows on each directory were read before it was known to be one.
        leads = _read_once(reader, name)
        leads.directories = directories
        leads.remarks.append(
            f"Pages on {', '.join(directories[:10])} are taken to be no company's own site, since "
            "several differently named rows lead there. To have such a site judged, cut a row's "
            "link down to the domain."
        )
    for source, rows in leads.sources.items():
        leads.remarks.append(f'Rows with their address from "{source}" instead: {rows:,}.')
    return leads


class _Sheet(NamedTuple):
    layout: Layout
    places: list[int]  # the website column, and then its fallbacks
    companies: int  # among its first rows


def _sheet_of_leads(tables: list[Table], columns: Sequence[str], name: str) -> _Sheet:
    """Return the first sheet with websites, unless it may be a cover and a later one has more."""
    errors: list[UnclearColumn] = []
    sheets: list[_Sheet] = []
    for candidate in tables:
        layout = find_layout(candidate, columns)
        try:
            sheet = _inspect_sheet(layout, columns, name)
        except NoWebsiteColumn as error:
            errors.append(error)
        except UnclearColumn as error:
            if any(map(is_address_heading, layout.header)):
                raise  # this is the sheet, and only the user can choose its column
            errors.append(error)
        else:
            sheets.append(sheet)
            if not _may_be_a_cover(sheet):
                break
    if not sheets:
        raise errors[0]
    return max(sheets, key=lambda sheet: sheet.companies)


def _inspect_sheet(layout: Layout, columns: Sequence[str], name: str) -> _Sheet:
    if next(layout.leads(), None) is None:
        raise NoWebsiteColumn(f"{name} has a header and no rows. Export the list again.")
    places = pick_columns(layout.header, layout.leads(), columns, name)
    sample = islice(RowReader.of(layout, places, ()).rows(), _SAMPLE_ROWS)
    return _Sheet(layout, places, companies=len({row.domain for row in sample if row.domain}))


def _may_be_a_cover(sheet: _Sheet) -> bool:
    heading = column_name(sheet.layout.header, sheet.places[0])
    has_website_heading = address_kind(heading) is AddressKind.WEBSITE
    if has_website_heading and not _COVER_SHEET.search(sheet.layout.table.sheet):
        return sheet.companies <= 1
    return sheet.companies <= _MAX_LINKS_ON_A_COVER


def _read_tables(
    tables: list[Table], name: str, columns: Sequence[str], suppressed: Container[str]
) -> LeadList:
    layout, places, _ = _sheet_of_leads(tables, columns, name)
    leads = _read_rows(RowReader.of(layout, places, suppressed), name)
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
    """Return the domains in a suppression list."""
    try:
        leads = read_list(path)
    except BadInput as error:
        advice = GiveOption("For {}, give a file with one column of websites.", "suppress")
        raise BadInput(error.cause, advice) from None
    # What looks like a directory may be a customer, and no lead is on a real one.
    return {*leads.domains, *leads.directories}
