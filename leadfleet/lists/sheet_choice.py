"""Chooses the sheet of a workbook that holds the leads, and its website columns."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from leadfleet.config.word_lists import HEADINGS
from leadfleet.errors import BadInput, GiveOption
from leadfleet.lists.columns.website_column import (
    AddressKind,
    NoWebsiteColumn,
    UnclearColumn,
    address_kind,
    column_name,
    is_address_heading,
    pick_columns,
)
from leadfleet.lists.formats.layout import Layout, find_layout
from leadfleet.lists.formats.table import Table
from leadfleet.lists.names.company_columns import CompanyColumns
from leadfleet.lists.names.refusals import explained
from leadfleet.lists.row_reader import RowReader
from leadfleet.records.header import plain_name

_SAMPLE_ROWS = 200
_MAX_LINKS_ON_A_COVER = 5
_COVER_SHEET = HEADINGS.compile("{cover_sheet}", re.IGNORECASE)


class Sheet(NamedTuple):
    """Holds a table that has leads."""

    layout: Layout
    places: list[int]  # the website column, and then its fallbacks; none if it has only names
    companies: int  # with a domain, among its first rows


def sheet_named(tables: list[Table], asked: str, file: str) -> Table:
    """Return the sheet that the user has named, or given by its number from 1."""
    if not tables[0].sheet:
        raise BadInput(
            f"{file} is not a workbook, and so has no sheets.", GiveOption("Leave {} out.", "sheet")
        )
    named = [table for table in tables if table.sheet == asked]
    named = named or [table for table in tables if plain_name(table.sheet) == plain_name(asked)]
    if named:
        return named[0]
    if asked.isdecimal() and 1 <= int(asked) <= len(tables):
        return tables[int(asked) - 1]
    names = ", ".join(f'{number} "{table.sheet}"' for number, table in enumerate(tables, 1))
    raise BadInput(
        f"{file} has no sheet {asked!r} that is visible and has cells.",
        GiveOption("Give {} one of: {names}.", "sheet", names=names),
    )


def sheet_of_leads(
    tables: list[Table], columns: Sequence[str], name: str, *, by_name: bool
) -> Sheet:
    """Return the first sheet with websites, unless it may be a cover and a later one has more.

    With `by_name`, a sheet that has only names will do where none has websites.
    """
    errors: list[UnclearColumn] = []
    sheets: list[Sheet] = []
    of_names: list[Sheet] = []
    for candidate in tables:
        layout = find_layout(candidate, columns)
        try:
            sheets.append(_inspect_sheet(layout, columns, name, by_name=by_name))
        except NoWebsiteColumn as error:
            errors.append(error if columns else explained(error, layout, by_name=by_name))
            if by_name and error.header and CompanyColumns(layout.header).has_names(layout):
                of_names.append(Sheet(layout, [], 0))
        except UnclearColumn as error:
            if any(map(is_address_heading, layout.header)):
                raise  # this is the sheet, and only the user can choose its column
            errors.append(error)
        else:
            if not _may_be_a_cover(sheets[-1]):
                break
    best = max(sheets, key=lambda sheet: sheet.companies, default=None)
    if of_names and (best is None or _COVER_SHEET.search(best.layout.table.sheet)):
        return of_names[0]
    if best is None:
        raise errors[0]
    return best


def website_places(
    layout: Layout, columns: Sequence[str], name: str, *, by_name: bool
) -> list[int]:
    """Return the website column and its fallbacks, or raise UnclearColumn.

    With `by_name`, a column of names is not taken for one because a few are like "Birch.AI".
    """
    places = pick_columns(layout.header, layout.leads(), columns, name)
    if by_name and not columns and places == [CompanyColumns(layout.header).name_place]:
        sample = list(islice(RowReader.of(layout, places, ()).rows(), _SAMPLE_ROWS))
        if 2 * sum(bool(row.domain) for row in sample) < len(sample):
            raise NoWebsiteColumn(f"{name} has only names.", header=layout.header)
    return places


def _inspect_sheet(layout: Layout, columns: Sequence[str], name: str, *, by_name: bool) -> Sheet:
    if next(layout.leads(), None) is None:
        raise NoWebsiteColumn(f"{name} has a header and no rows. Export the list again.")
    places = website_places(layout, columns, name, by_name=by_name)
    sample = islice(RowReader.of(layout, places, ()).rows(), _SAMPLE_ROWS)
    return Sheet(layout, places, companies=len({row.domain for row in sample if row.domain}))


def _may_be_a_cover(sheet: Sheet) -> bool:
    heading = column_name(sheet.layout.header, sheet.places[0])
    has_website_heading = address_kind(heading) is AddressKind.WEBSITE
    if has_website_heading and not _COVER_SHEET.search(sheet.layout.table.sheet):
        return sheet.companies <= 1
    return sheet.companies <= _MAX_LINKS_ON_A_COVER
