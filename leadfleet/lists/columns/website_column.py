"""Finds the column that holds the companies' websites, by its heading and its values."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from functools import cached_property

from leadfleet.config.word_lists import HEADINGS
from leadfleet.domains.names import clean
from leadfleet.errors import Advice, BadInput, GiveOption
from leadfleet.lists.formats.table import Line, address_in
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Skip

_ADDRESS_HEADING = HEADINGS.compile("{any_address}")
_OWN_EMAIL_HEADING = HEADINGS.compile("{own_email}")
_WEBSITE_WORD = HEADINGS.compile(r"\b{website}\b")
_EMAIL_WORD = HEADINGS.compile(r"\b{email}\b")
_OTHER_ADDRESS_WORD = HEADINGS.compile(r"\b{other_address}\b")
_FORM_PAGE_WORD = HEADINGS.compile(r"\b{form_page}\b")
_SAMPLE_LINES = 2000
_SAMPLE_VALUES = 200
_MIN_ROWS_OF_AN_OWNER = 3


class UnclearColumn(BadInput):
    """Says that a person must choose which of the `header`'s columns holds the websites."""

    def __init__(self, *message: str | Advice, header: Sequence[str] = ()) -> None:
        super().__init__(*message)
        self.header = list(header)


class NoWebsiteColumn(UnclearColumn):
    """Says that a table has no website column. Another sheet may still have one."""


class AddressKind(Enum):
    """Names what a heading says that its column holds."""

    WEBSITE = auto()
    LINK = auto()
    EMAIL = auto()


class _Rank(IntEnum):
    """Orders columns by how likely they are to hold the websites, the likeliest last."""

    NONE = auto()
    EMAIL = auto()
    UNNAMED = auto()
    LINK = auto()
    WEBSITE = auto()


@dataclass
class _Column:
    """Holds a sample of one column's filled cells."""

    index: int
    name: str
    cells: dict[int, str] = field(default_factory=dict)  # by line

    @cached_property
    def domains(self) -> dict[int, str]:
        cleaned = ((line, clean(cell)) for line, cell in self.cells.items())
        return {line: domain for line, domain in cleaned if not isinstance(domain, Skip)}

    def has_addresses(self) -> bool:
        return any(clean(cell) not in (Skip.BLANK, Skip.INVALID) for cell in self.cells.values())

    def rank(self) -> _Rank:
        name = normalize_heading(self.name)
        if not self.domains or _OTHER_ADDRESS_WORD.search(name):
            return _Rank.NONE
        cells = self.cells.values()
        skips = Counter(found for found in map(clean, cells) if isinstance(found, Skip))
        addresses = len(self.domains) + skips[Skip.SHARED_PLATFORM]
        mostly_addresses = addresses >= skips[Skip.INVALID]
        emails = sum("@" in cell and "/" not in cell for cell in cells)
        if emails * 2 > addresses:
            return _Rank.EMAIL if mostly_addresses else _Rank.NONE
        is_named = is_address_heading(name)
        if _WEBSITE_WORD.search(name) and (mostly_addresses or is_named):
            return _Rank.EMAIL if _EMAIL_WORD.search(name) else _Rank.WEBSITE

        # Different links to one host lead to records or pictures, not to companies.
        links = {cell for cell in cells if "/" in cell}
        one_host = len(set(self.domains.values())) == 1 and len(links) > (2 if is_named else 1)
        # Few domains among many social profiles mean a column such as LinkedIn.
        mostly_profiles = len(self.domains) * 4 < skips[Skip.SHARED_PLATFORM]
        if one_host or mostly_profiles or not mostly_addresses:
            return _Rank.NONE
        return _Rank.LINK if is_named else _Rank.UNNAMED


def normalize_heading(name: str) -> str:
    """Normalize a heading, so that `companyURL` and `Company_Url ` are both "company url"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tidy(name))
    return " ".join(re.split(r"[\W_]+", spaced.casefold())).strip()


def is_address_heading(name: str) -> bool:
    """Tell whether a heading names a website, a link or an e-mail address, and nothing else."""
    return "." not in name and bool(_ADDRESS_HEADING.fullmatch(normalize_heading(name)))


def address_kind(key: str) -> AddressKind | None:
    """Classify a JSON key such as "company.website" by its last part, if it names an address."""
    name = normalize_heading(key.rpartition(".")[2])
    if _OTHER_ADDRESS_WORD.search(normalize_heading(key)) or not is_address_heading(name):
        return None
    if _FORM_PAGE_WORD.search(name.replace("home page", "")):
        return None
    if _EMAIL_WORD.search(name):
        return AddressKind.EMAIL
    return AddressKind.WEBSITE if _WEBSITE_WORD.search(name) else AddressKind.LINK


def column_name(header: list[str], index: int) -> str:
    """Return a column's heading, or a name like "column 3" if it has none."""
    heading = tidy(header[index]) if index < len(header) else ""
    return heading or f"column {index + 1}"


def pick_columns(
    header: list[str], leads: Iterable[Line], asked: Sequence[str], file: str
) -> list[int]:
    """Return the indexes of the website column and then of its fallbacks, or raise UnclearColumn.

    Any columns that the user has `asked` for are taken as given. `file` is the name for errors.
    """
    columns = _sample(header, leads)
    if asked:
        return [find_column(name, header, len(columns), file, "column") for name in asked]

    ranked = _by_rank(columns)
    best_rank = max((rank for rank in ranked if ranked[rank]), default=_Rank.NONE)
    if best_rank is _Rank.NONE:
        return [_last_resort(header, columns, file)]

    fullest, *others = sorted(ranked[best_rank], key=lambda column: -len(column.domains))
    if best_rank is _Rank.WEBSITE:
        others += ranked[_Rank.LINK]
    is_named = best_rank >= _Rank.LINK
    rivals = [other for other in others if _disagree(fullest, other, named=is_named)]
    if rivals:
        names = describe_columns(header, sorted(column.index for column in (fullest, *rivals)))
        raise UnclearColumn(
            f"{file} has more than one column that could hold the websites: {names}.",
            GiveOption("Choose one with {}, by name or by number.", "column"),
            header=[column_name(header, column.index) for column in columns],
        )
    fallbacks = others if is_named else []
    for emails in ranked[_Rank.EMAIL]:
        if emails is not fullest and _belong_to_the_leads(emails, fullest):
            fallbacks.append(emails)
    return [column.index for column in (fullest, *fallbacks)]


def _by_rank(columns: list[_Column]) -> defaultdict[_Rank, list[_Column]]:
    ranked = defaultdict(list)
    for column in columns:
        ranked[column.rank()].append(column)
    # A few stray links under some other name do not outrank a column full of e-mail addresses.
    emails = max((len(column.domains) for column in ranked[_Rank.EMAIL]), default=0)
    ranked[_Rank.UNNAMED] = [c for c in ranked[_Rank.UNNAMED] if len(c.domains) * 4 > emails]
    return ranked


def _last_resort(header: list[str], columns: list[_Column], file: str) -> int:
    """Return the column to use when none looks like one of websites, or raise NoWebsiteColumn."""
    if len(columns) == 1 and columns[0].has_addresses():
        return 0
    if "lf_domain" in header:  # an export of only some columns
        return header.index("lf_domain")
    raise NoWebsiteColumn(
        f"{file} has no column of company websites or work e-mail addresses.",
        f"Its columns are: {describe_columns(header, range(len(columns))) or 'none'}.",
        GiveOption("Add one, or name it with {}.", "column"),
        header=[column_name(header, column.index) for column in columns],
    )


def _sample(header: list[str], leads: Iterable[Line]) -> list[_Column]:
    """Collect the first filled cells of each column."""
    columns = [_Column(index, name) for index, name in enumerate(header)]
    named = [column for column in columns if is_address_heading(column.name)]
    sampled = columns
    for number, line in enumerate(leads):
        # A list sorted by website has all its blanks first, so the named columns are read on.
        if number >= _SAMPLE_LINES:
            if all(column.cells for column in named):
                break
            sampled = named
        columns.extend(_Column(index, "") for index in range(len(columns), len(line)))
        for column in sampled:
            cell = address_in(line[column.index]).strip() if column.index < len(line) else ""
            if cell and len(column.cells) < _SAMPLE_VALUES:
                column.cells[number] = cell[:300]
    return columns


def _disagree(fullest: _Column, other: _Column, *, named: bool) -> bool:
    """Tell whether two columns give different domains in over a tenth of the lines.

    An unnamed column with under a quarter as many domains holds stray links, and never does.
    """
    if not named and len(other.domains) * 4 <= len(fullest.domains):
        return False
    last_sampled = max(fullest.cells) if len(fullest.cells) == _SAMPLE_VALUES else math.inf
    compared = [line for line in other.domains if line <= last_sampled]
    if named:  # a column that is named for websites may fill the other's blanks
        compared = [line for line in compared if line in fullest.domains]
    differences = sum(fullest.domains.get(line) != other.domains[line] for line in compared)
    return differences > 0.1 * len(compared)


def _belong_to_the_leads(emails: _Column, websites: _Column) -> bool:
    """Tell whether e-mail addresses are the leads' own, and not those of the accounts' owners."""
    both = [line for line in emails.domains if line in websites.domains]
    mismatches = Counter(
        emails.domains[line] for line in both if emails.domains[line] != websites.domains[line]
    )
    heading = normalize_heading(emails.name)
    if heading and not _OWN_EMAIL_HEADING.fullmatch(heading):
        return mismatches.total() * 2 < len(both)
    # One domain beside many different websites is that of the list's owner.
    commonest = max(mismatches.values(), default=0)
    return commonest < _MIN_ROWS_OF_AN_OWNER or commonest * 2 <= len(both)


def find_column(asked: str, header: list[str], width: int, file: str, option: str) -> int:
    """Return the index of the column that the user named with `option`, by name or number."""
    names = [column_name(header, index) for index in range(width)]
    found = [index for index, name in enumerate(names) if name == asked]
    if not found:
        found = [
            index
            for index, name in enumerate(names)
            if normalize_heading(name) == normalize_heading(asked)
        ]
    if len(found) == 1:
        return found[0]
    if found:
        raise BadInput(
            f"{file} has {len(found)} columns named {asked!r}: {describe_columns(header, found)}.",
            GiveOption("Give {} the number of one.", option),
        )
    if asked.isdecimal() and 1 <= int(asked) <= width:
        return int(asked) - 1
    raise NoWebsiteColumn(
        f"{file} has no column {asked!r}.",
        GiveOption(
            "Give {} one of: {names}.", option, names=describe_columns(header, range(width))
        ),
    )


def describe_columns(header: list[str], indexes: Iterable[int]) -> str:
    """List columns for a message, like `1 "Name", 2 "Website"`."""
    return ", ".join(f'{index + 1} "{column_name(header, index)[:60]}"' for index in indexes)
