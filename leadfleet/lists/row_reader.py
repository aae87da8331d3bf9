"""Turns a table's lines into rows, each with the best domain that its cells give."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

from leadfleet.domains.names import clean, is_covered
from leadfleet.errors import BadInput
from leadfleet.lists.columns.directories import Directories, foreign_page, is_named_for
from leadfleet.lists.columns.name_column import name_column
from leadfleet.lists.columns.website_column import column_name
from leadfleet.lists.formats.layout import Layout
from leadfleet.lists.formats.table import Line, address_in
from leadfleet.lists.names.doubtful_links import DoubtfulLinks
from leadfleet.records.codes import Skip
from leadfleet.records.row import Row

NO_COLUMN = -1  # in a list that has only names
# A cell that has a word in it, and no address.
_POSSIBLE_NAME = re.compile(r"(?!.*(@|/|\w\.\w\w)).*\b[^\W\d_]{3,}\b.*")


@dataclass
class RowReader:
    """Reads the rows of one table, and notes the directories that they link to."""

    layout: Layout
    main_column: int  # the one that most addresses come from, or NO_COLUMN
    places_in: Callable[[Line], Sequence[int]]  # where a line's address may be, the best first
    suppressed: Container[str]
    directories: Directories = field(default_factory=Directories)  # whole once all rows are read
    links: DoubtfulLinks = field(default_factory=DoubtfulLinks)  # likewise

    @classmethod
    def of(cls, layout: Layout, places: Sequence[int], suppressed: Container[str]) -> Self:
        """Return a reader that tries the same columns, in the same order, for every line."""
        return cls(layout, places[0] if places else NO_COLUMN, lambda _: places, suppressed)

    def __post_init__(self) -> None:
        header = self.layout.header
        self.is_an_export = {"lf_domain", "lf_status"} <= set(header)
        self._export_columns: set[int] = set()
        if self.is_an_export:
            self._export_columns = {i for i, name in enumerate(header) if name.startswith("lf_")}
        self._name_column = name_column(header)
        # The columns of an earlier export are dropped. A line with extra cells adds to the header.
        self.header = [name for i, name in enumerate(header) if i not in self._export_columns]

    def rows(self) -> Iterator[Row]:
        """Yield a row for each lead, with its domain or the reason to skip it."""
        width = len(self.layout.header)
        dropped = self._export_columns
        header = self.header
        for number, line in enumerate(self.layout.leads(), 1):
            if len(line) > width and 0 < self.main_column < width:
                _refuse_if_shifted(line, number, self.main_column, width)
            cells = [cell for i, cell in enumerate(line) if i not in dropped] if dropped else line
            while len(cells) > len(header) and cells[-1] == "" and width:
                cells = cells[:-1]  # a separator at the end of the line
            while len(header) < len(cells):
                header.append(column_name([], len(header)))
            found, place = self._best_address(line)
            if isinstance(found, Skip):
                yield Row("", found, cells)
            else:
                is_suppressed = bool(self.suppressed) and is_covered(found, self.suppressed)
                source = "" if place == self.main_column else column_name(self.layout.header, place)
                yield Row(found, Skip.SUPPRESSED if is_suppressed else None, cells, source)

    def _best_address(self, line: Line) -> tuple[str | Skip, int]:
        """Return a line's domain and its column, or why the first filled cell gave no domain."""
        skip = Skip.BLANK
        places = [place for place in self.places_in(line) if place < len(line)]
        for tried, place in enumerate(places, 1):
            cell = address_in(line[place])
            found = clean(cell)
            if "=" in cell:
                found = self._prefer_own_redirect(line, found, cell)
            if not isinstance(found, Skip):
                is_bare = cell.rstrip("/").endswith(found)
                if is_bare or not self._is_on_another_site(line, found, cell, places[tried:]):
                    return found, place
                found = Skip.SHARED_PLATFORM
            if skip is Skip.BLANK:
                skip = found
        return skip, self.main_column

    def _prefer_own_redirect(self, line: Line, found: str | Skip, cell: str) -> str | Skip:
        """Return acme.com for acme.com/go?to=partner.com in Acme's row, and otherwise `found`."""
        outer = clean(cell.partition("?")[0])
        if isinstance(outer, Skip) or outer == found:
            return found
        name = self._name_in(line)
        return outer if is_named_for(outer, name) and not is_named_for(found, name) else found

    def _is_on_another_site(
        self, line: Line, domain: str, cell: str, fallbacks: Sequence[int]
    ) -> bool:
        """Tell whether a link is to a directory, or a fallback's domain fits the name better."""
        name = self._name_in(line)
        page = foreign_page(domain, cell, name)
        if not page:
            return False
        self.directories.record(domain, page, name)
        if domain in self.directories.found:
            return True
        others = (clean(address_in(line[place])) for place in fallbacks)
        if any(not isinstance(other, Skip) and is_named_for(other, name) for other in others):
            return True
        self.links.record(domain, page, "" if self._name_column is None else name)
        return False

    def _name_in(self, line: Line) -> str:
        """Return the company's name or, with no column of names, all the cells that could be it."""
        if self._name_column is not None:
            return str(line[self._name_column]) if self._name_column < len(line) else ""
        texts = (str(cell)[:200] for cell in line)
        return " ".join(filter(_POSSIBLE_NAME.fullmatch, texts))


def _refuse_if_shifted(line: Line, number: int, index: int, width: int) -> None:
    """Raise BadInput if a separator in an unquoted cell may have moved a line's website."""
    last_used = max(i for i, cell in enumerate(line) if i < width or str(cell).strip())
    extra_cells = last_used + 1 - width
    moved = str(line[index + extra_cells])
    if extra_cells and not isinstance(clean(moved), Skip):
        raise BadInput(
            f"Row {number} has more cells than the header, so its website could be "
            f"{str(line[index])[:60]!r} or {moved[:60]!r}. Put quotes around any cell that holds "
            "the separator, or give every column a name."
        )
