"""Which lines of a table are leads, and which are its title, header and footer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import median_high

from leadfleet.domains.names import clean
from leadfleet.lists.columns.website_column import names_addresses, plain
from leadfleet.lists.formats.table import Line, Table, address_in, filled, is_blank
from leadfleet.records.codes import Skip

_TOP_LINES = 60
_LONGEST_FOOTER = 20
_PADDING = '\ufeff" '
_TOTAL = re.compile(
    r"(grand |sub)?(totals?|gesamt|summe)\b ?([(:\d]|$|rows|records|accounts|companies)",
    re.IGNORECASE,
)
_REMARK = re.compile(
    r"\d+ (rows|records|results)|confidential|copyright|©|(report )?(generated|exported|printed)\b"
    r"|source:|notes?:|end of |page \d|filtered by|#",
    re.IGNORECASE,
)


@dataclass
class Layout:
    table: Table
    header: list[str]  # empty when the list has none
    start: int  # how many lines come before the leads
    left_out: int = 0  # title and footer lines, known once `leads` has been read to its end

    def leads(self) -> Iterator[Line]:
        """Every line but the blank ones, the title, the header, its repeats and the footer."""
        lines = self.table.lines()
        if self.table.header is not None:
            yield from lines
            return
        top = sum(not is_blank(line) for line in islice(lines, self.start))
        self.left_out = top - bool(self.header)
        held: list[Line] = []  # the footer, unless a lead follows
        after_gap = False
        for line in lines:
            if is_blank(line):
                after_gap = True
                continue
            if self._repeats_header(line):
                continue
            footer = self._could_be_footer(line, begun=bool(held), after_gap=after_gap)
            held.append(line)
            if not footer or len(held) > _LONGEST_FOOTER:
                yield from held
                held = []
            after_gap = False
        self.left_out += len(held)

    def _repeats_header(self, line: Line) -> bool:
        """As where two exports were joined, each with its own byte-order mark."""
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
    """The header is the widest line above the leads that names a website column, or could."""
    if table.header is not None:
        return Layout(table, table.header, 0)
    top = {n: line for n, line in enumerate(islice(table.lines(), _TOP_LINES)) if filled(line)}
    widths = {n: len(filled(line)) for n, line in top.items() if _addresses(line)}
    usual = median_high(widths.values()) if widths else 1
    # A title may hold an address too ("Exported by", "sam@acme.example"), but it is narrower.
    first = next((n for n, width in widths.items() if width * 2 > usual), _TOP_LINES)
    first_lead = top.get(first, ())

    def names_the_column(number: int) -> bool:
        cells = filled(top[number])
        asked_for = not {*map(plain, columns)}.isdisjoint(map(plain, cells))
        above = number < first or all(_is_credit(top[n]) for n in widths if n < number)
        return above and number not in widths and (asked_for or any(map(names_addresses, cells)))

    def spans_the_addresses(number: int) -> bool:
        # Else it is a title, or a first lead that has no website.
        line = top[number]
        cells = [str(line[i]) if i < len(line) else "" for i in _addresses(first_lead)]
        wide = len(filled(line)) >= min(usual, 2)
        return number < first and wide and all(clean(cell) is Skip.INVALID for cell in cells)

    if headers := list(filter(names_the_column, top)) or list(filter(spans_the_addresses, top)):
        number = max(headers, key=lambda n: len(filled(top[n])))
        return Layout(table, [str(cell) for cell in top[number]], number + 1)
    # With no header, what comes before the first line of full length is a title.
    full = (n for n, line in top.items() if len(line) >= len(first_lead))
    return Layout(table, [], next((n for n in full if "```" not in str(top[n][0])), 0))


def _is_credit(line: Line) -> bool:
    """Such as "Source:", "crm.example"."""
    cells = filled(line)
    return len(cells) == 2 and bool(_REMARK.match(cells[0]))


def _addresses(line: Line) -> list[int]:
    """The cells that are a web or e-mail address and nothing else."""
    texts = (address_in(cell).strip() for cell in line)
    dotted = ((i, text) for i, text in enumerate(texts) if "." in text and " " not in text)
    return [i for i, text in dotted if clean(text) not in (Skip.INVALID, Skip.BLANK)]
