"""Tells the leads in a table from its title, header and footer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import median_high

from leadfleet.config.word_lists import CELLS
from leadfleet.domains.names import clean
from leadfleet.lists.columns.website_column import is_address_heading, normalize_heading
from leadfleet.lists.formats.table import Line, Table, address_in, filled, is_blank
from leadfleet.records.codes import Skip

_TOP_LINES = 60
_LONGEST_FOOTER = 20
_PADDING = '\ufeff" '
_TOTAL = CELLS.compile("{total_line}", re.IGNORECASE)
_REMARK = CELLS.compile("{remark_line}", re.IGNORECASE)


@dataclass
class Layout:
    """Holds a table with its header, and knows where its leads start."""

    table: Table
    header: list[str]  # empty when the list has none
    start: int  # how many lines come before the leads
    left_out: int = 0  # title and footer lines, known once `leads` has been read to its end

    def leads(self) -> Iterator[Line]:
        """Yield each line that is not blank, a title, the header, a repeat of it or a footer."""
        lines = self.table.lines()
        if self.table.header is not None:
            yield from lines
            return
        lines_above = sum(not is_blank(line) for line in islice(lines, self.start))
        self.left_out = lines_above - 1 if self.header else lines_above
        pending: list[Line] = []  # the footer, unless a lead follows
        after_gap = False
        for line in lines:
            if is_blank(line):
                after_gap = True
                continue
            if self._repeats_header(line):
                continue
            footer = self._could_be_footer(line, begun=bool(pending), after_gap=after_gap)
            pending.append(line)
            if not footer or len(pending) > _LONGEST_FOOTER:
                yield from pending
                pending = []
            after_gap = False
        self.left_out += len(pending)

    def _repeats_header(self, line: Line) -> bool:
        """Detect a second header, as where two exports with byte-order marks were joined."""
        if not self.header or str(line[0]).strip(_PADDING) != self.header[0].strip(_PADDING):
            return False
        return filled(line[1:]) == filled(self.header[1:])

    def _could_be_footer(self, line: Line, *, begun: bool, after_gap: bool) -> bool:
        first = str(line[0]).strip() or filled(line)[0]
        short = len(line) < len(self.header)
        if begun:
            fits = len(filled(line)) <= 2
        elif len(line) == 1 and ((after_gap and short) or first.startswith("```")):
            fits = True
        else:  # a last lead may be called Copyright Partners, and have no website
            fits = bool(_TOTAL.match(first) or ((after_gap or short) and _REMARK.match(first)))
        return fits and not _addresses(line)


def find_layout(table: Table, columns: Sequence[str]) -> Layout:
    """Find a table's header and first lead. `columns` are headings that the user has named.

    The header is the widest line above the leads that names a website column, or else that could.
    """
    if table.header is not None:
        return Layout(table, table.header, 0)
    top = _TopLines(table)
    headers = [number for number in top.lines if top.names_a_website_column(number, columns)]
    if not headers:
        headers = [number for number in top.lines if top.could_be_the_header(number)]
    if not headers:
        return Layout(table, [], top.end_of_title())
    number = max(headers, key=lambda number: len(filled(top.lines[number])))
    return Layout(table, [str(cell) for cell in top.lines[number]], number + 1)


class _TopLines:
    """Holds the filled lines at the top of a table, by their number from 0."""

    def __init__(self, table: Table) -> None:
        numbered = enumerate(islice(table.lines(), _TOP_LINES))
        self.lines = {number: line for number, line in numbered if filled(line)}
        widths = {n: len(filled(line)) for n, line in self.lines.items() if _addresses(line)}
        self._with_addresses = set(widths)
        self._usual_width = median_high(widths.values()) if widths else 1
        # A title may hold an address too ("Exported by", "sam@acme.example"), but it is narrower.
        leads = (number for number, width in widths.items() if width * 2 > self._usual_width)
        self._first_lead_number = next(leads, _TOP_LINES)
        self._first_lead = self.lines.get(self._first_lead_number, ())

    def names_a_website_column(self, number: int, asked: Sequence[str]) -> bool:
        if number in self._with_addresses or not self._is_above_the_leads(number):
            return False
        cells = filled(self.lines[number])
        has_an_asked_column = not set(map(normalize_heading, asked)).isdisjoint(
            map(normalize_heading, cells)
        )
        return has_an_asked_column or any(map(is_address_heading, cells))

    def could_be_the_header(self, number: int) -> bool:
        """Tell whether a line has words above each of the first lead's addresses.

        If it has not, it is a title, or a first lead that has no website.
        """
        line = self.lines[number]
        if number >= self._first_lead_number or len(filled(line)) < min(self._usual_width, 2):
            return False
        cells = [str(line[i]) if i < len(line) else "" for i in _addresses(self._first_lead)]
        return all(clean(cell) is Skip.INVALID for cell in cells)

    def end_of_title(self) -> int:
        """Return the number of the first line of full length, for a table with no header."""
        for number, line in self.lines.items():
            if len(line) >= len(self._first_lead) and "```" not in str(line[0]):
                return number
        return 0

    def _is_above_the_leads(self, number: int) -> bool:
        if number < self._first_lead_number:
            return True
        return all(_is_credit(self.lines[n]) for n in self._with_addresses if n < number)


def _is_credit(line: Line) -> bool:
    """Tell whether a line says where the list is from, like "Source:", "crm.example"."""
    cells = filled(line)
    return len(cells) == 2 and bool(_REMARK.match(cells[0]))


def _addresses(line: Line) -> list[int]:
    """Return the indexes of the cells that are a web or e-mail address and nothing else."""
    texts = (address_in(cell).strip() for cell in line)
    dotted = ((i, text) for i, text in enumerate(texts) if "." in text and " " not in text)
    return [i for i, text in dotted if clean(text) not in (Skip.INVALID, Skip.BLANK)]
