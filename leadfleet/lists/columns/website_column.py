"""Which column holds the companies' websites, judged by its name and its values."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from functools import cached_property

from leadfleet.domains.names import clean
from leadfleet.errors import Advice, BadInput, GiveOption
from leadfleet.lists.formats.table import Line, address_in
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Skip

_WEBSITE = (
    r"web ?(site|seite|page|address|adresse)s?|domains?|home ?page|site (web|internet)|sitio( web)?"
    r"|sito( web)?|p[aá]gina web|dom[ií]nio|domaine|hemsida|webbplats|hjemmeside|internet(seite)?"
    r"|strona www|сайт|ウェブサイト|ホームページ|网站|网址|官网|웹사이트|홈페이지"
)
_LINK = r"urls?|web|www|site|link"
_EMAIL = r"e ?mails?|mail|courriel|correo"
_QUALIFIER = (
    r"(company|account|organi[sz]ation|org|business|corporate|work|primary|main|root|firmen"
    r"|contact|name|address|url|adresse|\d)"
)
_NAMES_ADDRESSES = re.compile(rf"({_QUALIFIER} ?)*({_WEBSITE}|{_LINK}|{_EMAIL})( ?{_QUALIFIER})*")
_DECOY = re.compile(
    r"\b(logo|linked ?in|facebook|twitter|instagram|youtube|tiktok|github|crunchbase|angel ?list"
    r"|social|parent|ultimate|subsidiar\w*|image|photo|avatar|icon|favicon|source|referr\w*"
    r"|competitors?|investors?|partners?|vendors?|technolog\w*|profile|maps?|blog|crm|record"
    r"|salesforce|hubspot|apollo|zoominfo|owner|rep|agent|manager|assigned|[sb]dr|salesperson"
    r"|created|modified|updated|previous|former"
    r"|old|additional|seen|personal|notes?|description|secondary links|link label|lf)\b"
)
_WHOSE = rf"({_QUALIFIER}|person|lead|secondary|other|direct|general|office|professional|verified)"
_OWN_EMAIL = re.compile(rf"({_WHOSE} ?)*({_EMAIL})( ?{_WHOSE})*|")
_SAMPLE_LINES, _SAMPLE_VALUES = 2000, 200
_STRANGERS = 3


class UnclearColumn(BadInput):
    """A person could say which of the `header`'s columns holds the websites."""

    def __init__(self, *message: str | Advice, header: Sequence[str] = ()) -> None:
        super().__init__(*message)
        self.header = list(header)


class NoWebsiteColumn(UnclearColumn):
    """Another sheet of the same workbook may still have one."""


class AddressKind(Enum):
    WEBSITE = auto()
    LINK = auto()
    EMAIL = auto()


class _Rank(IntEnum):
    NONE = auto()
    EMAIL = auto()
    UNNAMED = auto()
    LINK = auto()
    WEBSITE = auto()


@dataclass
class _Column:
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
        name, domains = plain(self.name), self.domains
        if not domains or _DECOY.search(name):
            return _Rank.NONE
        kinds = Counter(
            found for found in map(clean, self.cells.values()) if isinstance(found, Skip)
        )
        addresses = len(domains) + kinds[Skip.SHARED_PLATFORM]
        mostly_addresses = addresses >= kinds[Skip.INVALID]
        if sum("@" in cell and "/" not in cell for cell in self.cells.values()) * 2 > addresses:
            return _Rank.EMAIL if mostly_addresses else _Rank.NONE
        if re.search(rf"\b({_WEBSITE})\b", name) and (mostly_addresses or names_addresses(name)):
            return _Rank.EMAIL if re.search(rf"\b({_EMAIL})\b", name) else _Rank.WEBSITE

        # Different links to one host lead to records or pictures, not to companies.
        links = {cell for cell in self.cells.values() if "/" in cell}
        one_host = len(set(domains.values())) == 1 and len(links) > 1 + names_addresses(name)
        mostly_profiles = len(domains) * 4 < kinds[Skip.SHARED_PLATFORM]
        if one_host or mostly_profiles or not mostly_addresses:
            return _Rank.NONE
        return _Rank.LINK if names_addresses(name) else _Rank.UNNAMED


def plain(name: str) -> str:
    """`companyURL`, `Company_Url` and `Company URL ` are one name."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tidy(name))
    return " ".join(re.split(r"[\W_]+", spaced.casefold())).strip()


def names_addresses(name: str) -> bool:
    return "." not in name and bool(_NAMES_ADDRESSES.fullmatch(plain(name)))


def address_kind(key: str) -> AddressKind | None:
    """What a key of a mapping says that it holds. Of a nested one, the last part says it."""
    name = plain(key.rpartition(".")[2])
    if _DECOY.search(plain(key)) or re.search(
        r"\b(page|form|landing)\b", name.replace("home page", "")
    ):
        return None
    if re.search(rf"\b({_EMAIL})\b", name):
        return AddressKind.EMAIL if names_addresses(name) else None
    if re.search(rf"\b({_WEBSITE})\b", name):
        return AddressKind.WEBSITE if names_addresses(name) else None
    return AddressKind.LINK if names_addresses(name) else None


def column_name(header: list[str], index: int) -> str:
    return (tidy(header[index]) if index < len(header) else "") or f"column {index + 1}"


def pick_columns(
    header: list[str], leads: Iterable[Line], asked: Sequence[str], file: str
) -> list[int]:
    """The columns that a row's address is taken from, the first choice first."""
    columns = _sample(header, leads)
    if asked:
        return [find_column(name, header, len(columns), file, "column") for name in asked]

    ranked = defaultdict(list)
    for column in columns:
        ranked[column.rank()].append(column)
    # A few stray links under some other name do not outrank a column full of e-mail addresses.
    emails = max((len(column.domains) for column in ranked[_Rank.EMAIL]), default=0)
    ranked[_Rank.UNNAMED] = [c for c in ranked[_Rank.UNNAMED] if len(c.domains) * 4 > emails]
    best = max((rank for rank in ranked if ranked[rank]), default=_Rank.NONE)
    if best is _Rank.NONE and len(columns) == 1 and columns[0].has_addresses():
        return [0]
    if best is _Rank.NONE and "lf_domain" in header:  # an export of only some columns
        return [header.index("lf_domain")]
    if best is _Rank.NONE:
        raise NoWebsiteColumn(
            f"{file} has no column of company websites or work e-mail addresses.",
            f"Its columns are: {listed(header, range(len(columns))) or 'none'}.",
            GiveOption("Add one, or name it with {}.", "column"),
            header=[column_name(header, column.index) for column in columns],
        )

    fullest, *others = sorted(ranked[best], key=lambda column: -len(column.domains))
    others += ranked[_Rank.LINK] if best is _Rank.WEBSITE else []
    rivals = [other for other in others if _disagree(fullest, other, named=best >= _Rank.LINK)]
    if rivals:
        names = listed(header, sorted(column.index for column in (fullest, *rivals)))
        raise UnclearColumn(
            f"{file} has more than one column that could hold the websites: {names}.",
            GiveOption("Choose one with {}, by name or by number.", "column"),
            header=[column_name(header, column.index) for column in columns],
        )
    spares = others if best >= _Rank.LINK else []
    spares += (c for c in ranked[_Rank.EMAIL] if c is not fullest and _is_the_leads(c, fullest))
    return [column.index for column in (fullest, *spares)]


def _sample(header: list[str], leads: Iterable[Line]) -> list[_Column]:
    columns = [_Column(index, name) for index, name in enumerate(header)]
    named = [column for column in columns if names_addresses(column.name)]
    for number, line in enumerate(leads):
        # A list sorted by website has all its blanks first.
        if number >= _SAMPLE_LINES and all(column.cells for column in named):
            break
        columns += (_Column(index, "") for index in range(len(columns), len(line)))
        for column in columns if number < _SAMPLE_LINES else named:
            cell = address_in(line[column.index]).strip() if column.index < len(line) else ""
            if cell and len(column.cells) < _SAMPLE_VALUES:
                column.cells[number] = cell[:300]
    return columns


def _disagree(fullest: _Column, other: _Column, *, named: bool) -> bool:
    ours, theirs = fullest.domains, other.domains
    if not named and len(theirs) * 4 <= len(ours):
        return False
    sampled_to = max(fullest.cells) if len(fullest.cells) == _SAMPLE_VALUES else math.inf
    # A column that is named for websites may fill the other's blanks.
    compared = [line for line in theirs if line <= sampled_to and (line in ours or not named)]
    return sum(ours.get(line) != theirs[line] for line in compared) > 0.1 * len(compared)


def _is_the_leads(emails: _Column, websites: _Column) -> bool:
    """And not, say, of the sales people who own the accounts."""
    both = [line for line in emails.domains if line in websites.domains]
    strangers = Counter(emails.domains[n] for n in both if emails.domains[n] != websites.domains[n])
    if not _OWN_EMAIL.fullmatch(plain(emails.name)):
        return strangers.total() * 2 < len(both)
    return not any(count >= _STRANGERS and count * 2 > len(both) for count in strangers.values())


def find_column(asked: str, header: list[str], width: int, file: str, option: str) -> int:
    """The column that the user named with `option`, by name or by number."""
    names = [column_name(header, index) for index in range(width)]
    for same in (lambda name: name == asked, lambda name: plain(name) == plain(asked)):
        found = [index for index, name in enumerate(names) if same(name)]
        if len(found) == 1:
            return found[0]
        if found:
            raise BadInput(
                f"{file} has {len(found)} columns named {asked!r}: {listed(header, found)}.",
                GiveOption("Give {} the number of one.", option),
            )
    if asked.isdecimal() and 1 <= int(asked) <= width:
        return int(asked) - 1
    raise NoWebsiteColumn(
        f"{file} has no column {asked!r}.",
        GiveOption("Give {} one of: {names}.", option, names=listed(header, range(width))),
    )


def listed(header: list[str], indexes: Iterable[int]) -> str:
    return ", ".join(f'{index + 1} "{column_name(header, index)[:60]}"' for index in indexes)
