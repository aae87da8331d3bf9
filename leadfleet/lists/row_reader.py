"""From a table's lines to rows, each with the best address that it has."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

from leadfleet.domains.names import clean, is_covered
from leadfleet.errors import BadInput
from leadfleet.lists.columns.directories import Directories, is_named_for, page_of_another
from leadfleet.lists.columns.name_column import name_column
from leadfleet.lists.columns.website_column import column_name
from leadfleet.lists.formats.layout import Layout
from leadfleet.lists.formats.table import Line, address_in
from leadfleet.records.codes import Skip
from leadfleet.records.row import Row

_WORDS = re.compile(r"(?!.*(@|/|\w\.\w\w)).*\b[^\W\d_]{3,}\b.*")


@dataclass
class RowReader:
    layout: Layout
    usual: int  # the column that most addresses come from
    places_in: Callable[[Line], Sequence[int]]  # where a line's address may be, the best first
    suppressed: Container[str]
    directories: Directories = field(default_factory=Directories)  # whole once all rows are read

    @classmethod
    def of(cls, layout: Layout, places: Sequence[int], suppressed: Container[str]) -> Self:
        return cls(layout, places[0], lambda _: places, suppressed)

    def __post_init__(self) -> None:
        theirs = self.layout.header
        self.is_an_export = {"lf_domain", "lf_status"} <= set(theirs)
        self._ours = {
            i for i, name in enumerate(theirs) if self.is_an_export and name.startswith("lf_")
        }
        self._name_place = name_column(theirs)
        # Less the columns of an earlier export. A long line adds to it.
        self.header = [name for i, name in enumerate(theirs) if i not in self._ours]

    def rows(self) -> Iterator[Row]:
        width, ours, header = len(self.layout.header), self._ours, self.header
        for number, line in enumerate(self.layout.leads(), 1):
            if len(line) > width > self.usual > 0:
                _refuse_if_shifted(line, number, self.usual, width)
            cells = [cell for i, cell in enumerate(line) if i not in ours] if ours else line
            while len(cells) > len(header) and cells[-1] == "" and width:
                cells = cells[:-1]  # a separator at the end of the line
            header += (column_name([], i) for i in range(len(header), len(cells)))
            found, place = self._address(line)
            if isinstance(found, Skip):
                yield Row("", found, cells)
            else:
                is_suppressed = bool(self.suppressed) and is_covered(found, self.suppressed)
                source = "" if place == self.usual else column_name(self.layout.header, place)
                yield Row(found, Skip.SUPPRESSED if is_suppressed else None, cells, source)

    def _address(self, line: Line) -> tuple[str | Skip, int]:
        """With none, why the first that is not blank would not do."""
        skip, places = Skip.BLANK, [place for place in self.places_in(line) if place < len(line)]
        for rank, place in enumerate(places, 1):
            found = clean(cell := address_in(line[place]))
            if "=" in cell:
                found = self._unless_its_own_redirect(line, found, cell)
            if not isinstance(found, Skip):
                is_bare = cell.rstrip("/").endswith(found)
                if is_bare or not self._is_anothers(line, found, cell, places[rank:]):
                    return found, place
                found = Skip.SHARED_PLATFORM
            skip = found if skip is Skip.BLANK else skip
        return skip, self.usual

    def _unless_its_own_redirect(self, line: Line, found: str | Skip, cell: str) -> str | Skip:
        """acme.com/go?to=partner.com is Acme's, in Acme's row."""
        outer = clean(cell.partition("?")[0])
        if isinstance(outer, Skip) or outer == found:
            return found
        name = self._name_in(line)
        return outer if is_named_for(outer, name) and not is_named_for(found, name) else found

    def _is_anothers(self, line: Line, domain: str, cell: str, spares: Sequence[int]) -> bool:
        """A page on a directory, or on any site whose name the row's other address has instead."""
        name = self._name_in(line)
        if not (page := page_of_another(domain, cell, name)):
            return False
        self.directories.see(domain, page, name)
        others = (clean(address_in(line[place])) for place in spares)
        return domain in self.directories.found or any(
            not isinstance(other, Skip) and is_named_for(other, name) for other in others
        )

    def _name_in(self, line: Line) -> str:
        """With no column of names, any cell of words may be one."""
        if self._name_place is not None:
            return str(line[self._name_place]) if self._name_place < len(line) else ""
        return " ".join(text for cell in line if _WORDS.fullmatch(text := str(cell)[:200]))


def _refuse_if_shifted(line: Line, number: int, index: int, width: int) -> None:
    """A separator in an unquoted cell moves another column's address under the website's name."""
    extra = max(i for i, cell in enumerate(line) if i < width or str(cell).strip()) + 1 - width
    if extra and not isinstance(clean(moved := str(line[index + extra])), Skip):
        raise BadInput(
            f"Row {number} has more cells than the header, so its website could be "
            f"{str(line[index])[:60]!r} or {moved[:60]!r}. Put quotes around any cell that holds "
            "the separator, or give every column a name."
        )
