"""Reads a lead list from a file, a pipe or Python values, and finds each row's domain."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import MappingProxyType
from typing import BinaryIO, NamedTuple

from leadfleet.domains.names import is_covered
from leadfleet.domains.suppressed_names import name_entries
from leadfleet.errors import BadInput, GiveOption
from leadfleet.ledger.runs.stored_list import ListState, StoredList, pack_rows, unpack_rows
from leadfleet.lists.columns.address_keys import AddressKeys
from leadfleet.lists.columns.website_column import NoWebsiteColumn, column_name
from leadfleet.lists.formats import table
from leadfleet.lists.formats.file_formats import tables_in
from leadfleet.lists.formats.layout import find_layout
from leadfleet.lists.formats.table import Table
from leadfleet.lists.formats.value_lists import WEBSITE, table_of
from leadfleet.lists.names.company_columns import CompanyColumns
from leadfleet.lists.names.refusals import explained
from leadfleet.lists.names.same_name import SAME_NAME, SameName
from leadfleet.lists.row_reader import NO_COLUMN, RowReader
from leadfleet.lists.sheet_choice import sheet_named, sheet_of_leads, website_places
from leadfleet.lists.spool import Spool
from leadfleet.records.chunks import batched
from leadfleet.records.codes import NO_ADDRESS, Skip
from leadfleet.records.pulled_list import PulledList
from leadfleet.records.row import Row
from leadfleet.records.website import NameQuery, Website

Source = Path | BinaryIO | list[object]  # a file, a pipe, or domains and mappings


class Lookups(NamedTuple):
    """Holds what is known, and what is to be looked up, for a list's rows that have keys."""

    websites: Mapping[str, Website] = MappingProxyType({})
    queries: Mapping[str, NameQuery] = MappingProxyType({})
    stored: Mapping[str, Website] = MappingProxyType({})  # as the run had them before

    @property
    def suppressed_by_name(self) -> set[str]:
        """Return the keys of the rows whose names are suppressed, and any domains they have."""
        sites = {key: site for key, site in self.websites.items() if site.is_name_suppressed}
        return {*sites, *(site.domain for site in sites.values() if site.domain)}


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
    suppressed: Collection[str] = ()  # the domains and names of the suppression list
    sources: Counter[str] = field(default_factory=Counter)  # rows, by any other column used
    directories: Collection[str] = ()  # hosts whose pages are other companies'
    is_an_export: bool = False
    stored_as: str = ""  # its digest, if it was read back from the ledger
    revises: ListState | None = None  # the stored list, if this is it with other rows suppressed
    crm_columns: Sequence[str] = ()  # the properties that its CRM has besides its columns
    named_skips: int = 0  # skipped rows whose websites could be looked up
    doubtful: Mapping[str, bool] = field(default_factory=dict)  # see `DoubtfulLinks.found`
    lookups: Lookups = field(default_factory=Lookups)
    reading: str = ""  # how it was read from a file, for producer/last_reading.py
    keyed: "LeadList | None" = None  # the same list, with keys in place of those websites

    @property
    def as_stored(self) -> "LeadList":
        """Return the list in the form that the ledger holds."""
        return self.keyed or self

    @property
    def has_no_address(self) -> bool:
        """Tell whether no row gives a domain."""
        return self.rows == sum(self.skipped[skip] for skip in NO_ADDRESS)

    @property
    def is_the_runs_own(self) -> bool:
        """Tell whether its rows came from the ledger."""
        return bool(self.stored_as or self.revises)

    @property
    def duplicates(self) -> int:
        """Return the number of rows whose domain an earlier row has."""
        return self.rows - self.skipped.total() - len(self.domains)

    def add(self, rows: list[Row], packed: bytes = b"") -> None:
        """Append rows as one chunk, and count them. `packed` is that chunk, if it is at hand."""
        chunk = len(self.chunks)
        self.chunks.append(packed or pack_rows(rows))
        self.rows += len(rows)
        self.skipped.update(row.skip for row in rows if row.skip)
        self.sources.update(row.source for row in rows if row.source)
        for row in rows:
            if not row.skip:
                self.domains.setdefault(row.domain, chunk)

    def each_row(self) -> Iterator[Row]:
        return (row for chunk in self.chunks for row in unpack_rows(chunk))

    def mapped(self, change: Callable[[Row], Row]) -> "LeadList":
        """Return a copy of the list, with each row as `change` makes it."""
        copy = replace(
            self, chunks=Spool(), rows=0, domains={}, skipped=Counter(), sources=Counter()
        )
        for chunk in self.chunks:
            copy.add(list(map(change, unpack_rows(chunk))))
        return copy

    def digest(self) -> str:
        """Return a hash of the header and the rows, as they are stored."""
        if self.stored_as:
            return self.stored_as
        digest = hashlib.sha256(json.dumps(self.header).encode())
        for chunk in self.as_stored.chunks:
            digest.update(chunk)
        return digest.hexdigest()[:12]


def read_list(
    source: Source,
    columns: Sequence[str] = (),
    suppressed: Collection[str] = (),
    *,
    sheet: str | None = None,
    by_name: bool = False,
) -> LeadList:
    """Read a list, and skip the `suppressed` domains.

    Each row's address is the first that `columns` give. With no `columns`, they are detected.
    So is a workbook's sheet. With `by_name`, a list that has only company names will do.
    """
    if isinstance(source, list):
        leads = read_values(source, columns, suppressed, by_name=by_name)
    else:
        name = source.name if isinstance(source, Path) else "Standard input"
        with tables_in(source, name) as tables:
            leads = _read_tables(tables, name, columns, suppressed, sheet, by_name)
    leads.suppressed = suppressed
    return leads


def read_values(
    values: list[object],
    columns: Sequence[str],
    suppressed: Container[str],
    *,
    may_lack_column: bool = False,
    by_name: bool = False,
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
            places = website_places(layout, columns, name, by_name=by_name)
        except NoWebsiteColumn as error:
            has_names = by_name and CompanyColumns(layout.header).has_names(layout)
            can_do_without = may_lack_column or (has_names and not columns)
            if not ((keys.kinds or has_names) and can_do_without):
                raise explained(error, layout, by_name=by_name) from None
        else:
            return _read_rows(RowReader.of(layout, places, suppressed), name)
    first_choices = Counter(place for line in layout.leads() for place in keys.places_in(line)[:1])
    main_column = max(keys.kinds, key=first_choices.__getitem__, default=NO_COLUMN)
    return _read_rows(RowReader(layout, main_column, keys.places_in, suppressed), name)


def read_pulled(
    pulled: PulledList,
    name: str,
    columns: Sequence[str],
    suppressed: Collection[str],
    *,
    by_name: bool = False,
) -> LeadList:
    """Read a list that was pulled from a CRM. `columns` replace its usual website columns."""
    leads = read_list(list(pulled.rows), columns or pulled.website_columns, suppressed)
    if leads.has_no_address and not (by_name and leads.named_skips):
        raise BadInput(
            f'No company in {name} has a website in "{leads.column}".',
            GiveOption("If another property holds them, name it with {}.", "column"),
            GiveOption("To have them looked up by name, give {}.", "find_domains"),
        )
    leads.crm_columns = pulled.other_columns
    return leads


def stored_leads(stored: StoredList, column: str, suppressed: Collection[str]) -> LeadList:
    """Read back a list that the ledger already holds."""
    leads = LeadList(column, is_workbook=False, header=stored.header(), stored_as=stored.digest)
    leads.suppressed = suppressed
    for chunk in stored.packed_chunks():
        leads.add(unpack_rows(chunk), chunk)
    return leads


def resuppressed_leads(stored: StoredList, column: str, suppressed: Collection[str]) -> LeadList:
    """Read back a stored list, and skip as suppressed exactly the rows that `suppressed` covers."""
    state = ListState(stored.digest, stored.tail_state())  # first, so that no added row is missed
    leads = LeadList(column, is_workbook=False, header=stored.header(), suppressed=suppressed)
    for chunk in stored.packed_chunks():
        rows = unpack_rows(chunk)
        marked = [_marked(row, suppressed) for row in rows]
        if marked == rows:
            leads.add(rows, chunk)
        else:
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
    has_column = reader.main_column != NO_COLUMN
    leads = LeadList(
        column=column_name(reader.layout.header, reader.main_column) if has_column else "",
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
    links = reader.links.found().items()
    leads.doubtful = {domain: is_likely for domain, is_likely in links if domain in leads.domains}
    if likely := sorted(domain for domain, is_likely in leads.doubtful.items() if is_likely):
        leads.remarks.append(
            f"Pages on {', '.join(likely[:10])} may be a directory's pages about other companies. "
            "Only the site itself can be judged, so its verdict goes to review."
        )
    leads = _with_namesakes(leads)
    for source, rows in leads.sources.items():
        where = source if source == SAME_NAME else f'"{source}" instead'
        leads.remarks.append(f"Rows with their address from {where}: {rows:,}.")
    return leads


def _with_namesakes(leads: LeadList) -> LeadList:
    """Fill in the rows that share a name with another, and count those that have only a name."""
    columns = CompanyColumns(leads.header)
    if columns.name_place is None or NO_ADDRESS.isdisjoint(leads.skipped):
        return leads
    same_name = SameName(columns, leads.each_row, leads.doubtful)
    if same_name.has_any:
        leads = leads.mapped(same_name.filled)
    skipped = (row for row in leads.each_row() if row.skip in NO_ADDRESS)
    leads.named_skips = sum(map(columns.can_be_looked_up, skipped))
    return leads


def _read_tables(
    tables: list[Table],
    name: str,
    columns: Sequence[str],
    suppressed: Container[str],
    sheet: str | None,
    by_name: bool,
) -> LeadList:
    offered = [sheet_named(tables, sheet, name)] if sheet else tables
    layout, places, _ = sheet_of_leads(offered, columns, name, by_name=by_name)
    leads = _read_rows(RowReader.of(layout, places, suppressed), name)
    if len(tables) > 1:
        others = ", ".join(repr(t.sheet) for t in tables if t is not layout.table)
        leads.remarks.append(f"Read the sheet {layout.table.sheet!r}, and not {others}.")
    if layout.left_out:
        leads.remarks.append(f"Title and footer lines left out: {layout.left_out}.")
    # Rows on a directory that the list itself shows up get a remark, which says what to do.
    if leads.has_no_address and not (by_name and leads.named_skips) and not leads.directories:
        error = NoWebsiteColumn(
            f'{name} has no website in "{leads.column}".',
            GiveOption(
                "It needs a column of company websites or work e-mail addresses; {} names it.",
                "column",
            ),
            header=leads.header,
        )
        raise explained(error, layout, by_name=by_name)
    return leads


def read_suppressed(path: Path) -> Collection[str]:
    """Return the domains in a suppression list, and an entry for each of its names."""
    try:
        leads = read_list(path)
    except BadInput as error:
        advice = GiveOption("For {}, give a file with one column of websites.", "suppress")
        raise BadInput(error.cause, advice) from None
    names = map(CompanyColumns(leads.header).name, leads.each_row())
    # What looks like a directory may be a customer, and no lead is on a real one.
    return {*leads.domains, *leads.directories, *name_entries(names)}
