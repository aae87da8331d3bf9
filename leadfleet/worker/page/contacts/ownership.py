"""Tells what a site says of the company itself from what it says of others."""

import re
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from enum import Enum, auto
from functools import partial
from itertools import takewhile

from leadfleet.config.contact_words import words
from leadfleet.config.vocabulary import has_any, searchable, topics
from leadfleet.config.word_lists import HOSTS
from leadfleet.domains.names import own_label, to_unicode
from leadfleet.records.clean_text import folded
from leadfleet.records.page import COMMENT, TESTIMONIAL, Page
from leadfleet.worker.fetch.scope import identity, is_on, is_within
from leadfleet.worker.page.contacts.mentions import Channel, mentions_in, readable
from leadfleet.worker.page.links import SiteLink, links_of

_MAIL_PROVIDER = HOSTS.compile("{mail_providers}")
_BLOCK_LINES = 7  # a heading, a name, an address of three lines, a phone and a fax
_NOTICE_LINES = 40
_HEADING_CHARS = 60
_LOOK_BACK_CHARS = 250
_SHORTEST_NAME = 4
_SHARED_PART = 0.7
_WEB_ADDRESS = re.compile(r"\bwww\.|://")
_LINES_AFTER_A_PHONE = 3  # a fax, an e-mail address and a web address


class PageKind(Enum):
    """Says what a page is for, which tells whose details it is likely to give."""

    HOME = auto()
    CONTACT = auto()
    LEGAL_NOTICE = auto()
    ABOUT = auto()  # also the team and the branches
    OF_OTHERS = auto()  # customers, dealers, articles
    OTHER = auto()


class CompanySite:
    """Holds the pages of a company's own site, and knows the names that the company goes by."""

    def __init__(self, domain: str, pages: Iterable[Page]) -> None:
        """Take the pages that are on the domain. The home page comes first."""
        self.domain = domain
        self.home, *others = {page.url: page for page in pages}.values()
        self.pages = [self.home, *(page for page in others if is_on(page.url, domain))]
        self._name = _letters(own_label(domain))
        self._labels: dict[str, str] = {}
        for link in links_of(self.home):
            if len(link.label) <= _HEADING_CHARS:
                self._labels.setdefault(link.key, link.label)

    def kind_of(self, page: Page) -> PageKind:
        """Return what a page is for, by its address and by the home page's link to it."""
        if page is self.home:
            return PageKind.HOME
        link = SiteLink.to(page.url, self._labels.get(identity(page.url), ""))
        if link.is_article or words("others_pages").occur_in(link.address):
            return PageKind.OF_OTHERS
        if words("legal_notice").occur_in(link.words):
            return PageKind.LEGAL_NOTICE
        if has_any(link.words, topics()["contact"].words):
            return PageKind.CONTACT
        about = (topics()[name].words for name in ("about", "people", "locations"))
        if any(has_any(link.words, terms) for terms in about) or words("team").occur_in(link.words):
            return PageKind.ABOUT
        return PageKind.OTHER

    def own_lines(self) -> list[str]:
        """Return the lines in which the company is likeliest to give its own address."""
        lines = list(self.home.structured)
        for page in self.pages:
            if self.kind_of(page) not in (PageKind.OF_OTHERS, PageKind.OTHER):
                lines += own_words(page.body + page.chrome)
        return lines

    def goes_by(self, name: str) -> bool:
        """Tell whether a name, a handle or a domain's label is much like the company's own."""
        name = _letters(name)
        if min(len(name), len(self._name)) < _SHORTEST_NAME:
            return name.startswith(self._name)
        shared = SequenceMatcher(None, name, self._name).find_longest_match().size
        is_alike = shared >= max(_SHARED_PART * len(self._name), _SHORTEST_NAME)
        # "Smith" is short for Smith Plumbing, and "Plumbing" is not.
        full_names = [self._name, *map(_letters, re.split(r"[|:·]| [–-] ", self.home.title))]
        return is_alike or any(full_name.startswith(name) for full_name in full_names)

    def is_at_its_domain(self, address: str) -> bool:
        """Tell whether an e-mail address is at the site's own domain, or above or below it."""
        host, domain = address.rpartition("@")[2], to_unicode(self.domain)
        return is_within(host, domain) or is_within(domain, host)

    def has_mail_at(self, address: str) -> bool:
        """Tell whether an e-mail address is at the company's domain, or at one with its name."""
        host = address.rpartition("@")[2]
        if self.is_at_its_domain(address):
            return not is_at_a_mail_provider(address) or host == to_unicode(self.domain)
        if is_at_a_mail_provider(address) or is_a_placeholder(address):
            return False
        return self.goes_by(own_label(host))


def own_words(lines: Iterable[str]) -> list[str]:
    """Return the lines as `readable`, each up to where a testimonial or a comment starts."""
    return [readable(line.partition(TESTIMONIAL)[0].partition(COMMENT)[0]) for line in lines]


def is_at_a_mail_provider(address: str) -> bool:
    """Tell whether an address is at a host where anyone can have one."""
    return bool(_MAIL_PROVIDER.fullmatch(address.rpartition("@")[2]))


def is_a_placeholder(address: str) -> bool:
    """Tell whether an address is a template's or a form's example."""
    mailbox, _, host = address.rpartition("@")
    is_made_up = words("placeholder_domain").make_up(own_label(host))
    return is_made_up or words("placeholder_mailbox").occur_in(mailbox)


def is_about_a_third_party(lines: Sequence[str], place: int, start: int, kind: PageKind) -> bool:
    """Tell whether the text at `start` of a line follows a credit, or the name of an authority."""
    before = lines[place][:start][-_LOOK_BACK_CHARS:]
    if _introduces_a_third_party(before, kind) or words("brief_credit").occur_in(before):
        return True
    for line in reversed(lines[max(place - _BLOCK_LINES, 0) : place]):
        is_a_heading = len(line) <= _HEADING_CHARS or line.endswith(":")
        if (is_a_heading or kind is PageKind.LEGAL_NOTICE) and _introduces_a_third_party(
            line, kind
        ):
            return True
        if _is_a_heading_of_its_own(line):
            break
    return False


def is_under_a_third_partys_subheading(lines: Sequence[str], place: int, site: CompanySite) -> bool:
    """Tell whether a line of a legal notice is under a "Contact" that may be an authority's.

    The company's own heading looks the same, so what else stands around it decides.
    """
    heading = _nearest(lines, place, _is_a_heading_of_its_own)
    if heading is None:
        return False
    party = _nearest(lines, heading, partial(_introduces_a_third_party, kind=PageKind.LEGAL_NOTICE))
    if party is None or any(map(_is_a_heading_of_its_own, lines[party + 1 : heading])):
        return False
    below = takewhile(
        lambda line: not _is_a_heading_of_its_own(line),
        lines[place + 1 : place + 1 + _LINES_AFTER_A_PHONE],
    )
    block = [*lines[heading + 1 : place + 1], *below]
    emails = _mentioned(block, Channel.EMAIL)
    if emails and (site.is_at_its_domain(emails[0]) or is_at_a_mail_provider(emails[0])):
        return False
    between = lines[heading + 1 : place]
    if any(site.goes_by(line) for line in between if not _WEB_ADDRESS.search(line)):
        return False

    # A party that is named in passing, as in "Regulator: the county", has no part of its own.
    label, _, name = lines[party].partition(":")
    is_in_passing = party == heading - 1 and name and not re.search(r"\d", label + name)
    has_an_address = emails or between or any(map(_WEB_ADDRESS.search, [lines[party], *block]))
    follows_another_number = _mentioned(lines[max(party - _NOTICE_LINES, 0) : party], Channel.PHONE)
    return bool(has_an_address or follows_another_number or not is_in_passing)


def _nearest(lines: Sequence[str], place: int, is_wanted: Callable[[str], bool]) -> int | None:
    """Return the place of the nearest wanted line in the block above `place`."""
    above = reversed(range(max(place - _BLOCK_LINES, 0), place))
    return next((other for other in above if is_wanted(lines[other])), None)


def _mentioned(lines: Iterable[str], channel: Channel) -> list[str]:
    return [m.text for line in lines for m in mentions_in(line) if m.channel is channel]


def _introduces_a_third_party(text: str, kind: PageKind) -> bool:
    if words("third_party").occur_in(text):
        return True
    is_a_heading = len(text) <= _HEADING_CHARS and not words("not_a_name").occur_in(text)
    if kind is PageKind.LEGAL_NOTICE and is_a_heading:  # but not the name "Acme Design GmbH"
        return words("credit").occur_in(text)
    return any(map(words("credit").occur_in, re.findall(r"(?:\w+ )?\w+ ?:", text)))


def _is_a_heading_of_its_own(line: str) -> bool:
    """Tell whether a line starts a new part of the page, such as "Contact us" or "Our team"."""
    is_short = len(line.split()) <= 3 and not line.endswith(":")
    is_about_itself = has_any(searchable(line), topics()["contact"].words)
    return is_short and (is_about_itself or words("team").occur_in(line))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, folded(text)))
