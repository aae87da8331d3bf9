"""Confirms that a site names a person as its own staff, with the title and details claimed."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from leadfleet.config.contact_words import words
from leadfleet.records.page import COMMENT, TESTIMONIAL
from leadfleet.records.person import Person
from leadfleet.worker.page.contacts.cards import Card, cards_of
from leadfleet.worker.page.contacts.labels import is_fax
from leadfleet.worker.page.contacts.mentions import Channel, Mention, digits_of, mentions_in
from leadfleet.worker.page.contacts.ownership import (
    CompanySite,
    PageKind,
    is_a_placeholder,
    is_about_a_third_party,
    is_at_a_mail_provider,
    own_words,
)
from leadfleet.worker.page.contacts.phones import PhoneReader
from leadfleet.worker.page.contacts.pieces import Splitter, phrase_pattern

_QUOTATION = re.compile(r"[\"“„«「].{30,}[\"”“»」]\W*$")
_END_OF_A_QUOTATION = re.compile(r"[.!?] ?[\"”“»」]$")  # it may have begun some paragraphs above
_STARS = re.compile(r"[★⭐]")
_EMPLOYER = re.compile(
    r"(?:(?P<any> at| bei| chez| @)| of| von| de|,| [|–-]) ?(?=(?P<name>[A-Z][^,|.]*))"
)
_PART_OF_A_SIGNATURE = re.compile(r"[,|()·•]| [–—-] ")
_SIGNATURE_PARTS = 4
_COMPANY_WORDS = range(2, 6)
_LONGEST_NAME = 80
_LONGEST_TITLE = 120
_HEADING_CHARS = 45
_SECTION_LINES = 40
_LONGEST_QUOTE = 400
_QUOTE_MARGIN = 80
_SHORTEST_NUMBER = 7


class _Block(NamedTuple):
    """Holds a page's body, or its menus and footer."""

    url: str
    kind: PageKind
    marked: Sequence[str]  # as the page has them
    lines: Sequence[str]  # without testimonials and marks


class Staff:
    """Checks claims about people against the pages of one site."""

    def __init__(self, site: CompanySite) -> None:
        self._site = site
        self._own_lines = site.own_lines()
        self._phones = PhoneReader(site.domain, self._own_lines)
        kinds = ((page, site.kind_of(page)) for page in site.pages)
        self._blocks = [
            _Block(page.url, kind, marked, own_words(marked))
            for page, kind in kinds
            if kind is not PageKind.OF_OTHERS
            for marked in (page.body, page.chrome)
        ]
        self._small_print = "\n".join(_small_print(site))

    def confirm(self, claim: Person) -> Person | None:
        """Return the person with what one place on the site bears out, or None if none names them.

        A title or a detail that does not stand with the name is left empty.
        """
        name, title = (unicodedata.normalize("NFKC", text) for text in (claim.name, claim.title))
        if not _may_be_a_name(name):
            return None
        splitter = Splitter(name, title if len(title) <= _LONGEST_TITLE else "")
        found = (
            self._person(claim, splitter, card, block.url)
            for block in self._blocks
            for card in cards_of(splitter, block.lines)
            if not self._is_an_outsider(splitter, card, block)
        )
        return max(found, key=_completeness, default=None)

    def _is_an_outsider(self, splitter: Splitter, card: Card, block: _Block) -> bool:
        name = splitter.name.search(block.lines[card.line])
        start = name.start() if name else 0
        return (
            _signs_a_testimonial(block, card)
            or _is_mentioned_in_passing(block, card, start)
            or is_about_a_third_party(block.lines, card.line, start, block.kind)
            or self._works_elsewhere(splitter, card)
            or self._signs_for_another_company(splitter, card)
            or words("sample_text").occur_in(" ".join(card.lines[card.line : card.line + 3]))
        )

    def _works_elsewhere(self, splitter: Splitter, card: Card) -> bool:
        """Tell whether the title goes on to name another company, as "CEO of Globex" does."""
        if card.title is None:
            return False
        line = card.lines[card.title.line]
        for employer in _EMPLOYER.finditer(line, max(line.find(card.title.text.rstrip(":")), 0)):
            before = line[: employer.start()]
            word_before = " ".join(before.split()[-1:])
            if employer["any"]:
                is_a_role = words("role").occur_in(word_before)
                follows_a_title = is_a_role or splitter.ends_with_the_title(before)
            else:
                follows_a_title = words("top_title").occur_in(word_before)
            name = employer["name"]
            is_a_company = not (words("role").occur_in(name) or words("filler").occur_in(name))
            if follows_a_title and is_a_company and not splitter.name.search(name):
                return not self._site.goes_by(name)
        return False

    def _signs_for_another_company(self, splitter: Splitter, card: Card) -> bool:
        """Tell whether the name and the title are followed by a stranger's, as "Globex Ltd"."""
        if card.details:
            return False
        last = max(card.line, card.title.line if card.title else 0)
        lines = list(card.lines[card.line : last + 1])
        below = "".join(card.lines[last + 1 : last + 2])
        if not _PART_OF_A_SIGNATURE.search(below):  # or else it is the next person's line
            lines.append(below)
        signature = splitter.name.split(", ".join(lines), maxsplit=1)[-1]
        parts = _PART_OF_A_SIGNATURE.split(signature)[:_SIGNATURE_PARTS]
        return any(map(self._is_another_company, parts))

    def _is_another_company(self, text: str) -> bool:
        """Tell whether text is a company's legal name, and none that the site gives as its own."""
        parts = text.split()
        if len(parts) not in _COMPANY_WORDS or not words("legal_form").occur_in(parts[-1]):
            return False
        name = " ".join(parts[:-1])
        is_a_name = name[0].isupper() and not words("role").occur_in(parts[0])
        is_its_own = self._site.goes_by(name) or phrase_pattern(name).search(self._small_print)
        return is_a_name and not is_its_own

    def _person(self, claim: Person, splitter: Splitter, card: Card, url: str) -> Person:
        """Return the part of the claim that the card bears out, and the card as its quote."""
        found = {Channel.EMAIL: "", Channel.PHONE: ""}
        quoted = {card.line, card.title.line if card.title else card.line}
        for piece in card.details:
            for mention in piece.mentions:
                if value := self._value_claimed(claim, mention, card.lines, piece.line):
                    found[mention.channel] = value
                    quoted.add(piece.line)
        return Person(
            name=claim.name,
            title=claim.title if card.title else "",
            email=found[Channel.EMAIL],
            phone=found[Channel.PHONE],
            quote=_quote(splitter, card.lines[min(quoted) : max(quoted) + 1]),
            url=url,
        )

    def _value_claimed(self, claim: Person, mention: Mention, lines: Sequence[str], at: int) -> str:
        """Return the mention as it is exported, if it is the claim's address or number."""
        if mention.channel is Channel.EMAIL:
            claimed = [one.text for one in mentions_in(claim.email.removeprefix("mailto:"))]
            return (
                mention.text if mention.text in claimed and self._is_at_work(mention.text) else ""
            )
        if is_fax(mention, lines, at):
            return ""
        # Digits under a name are a phone number, just as those in a link to call are.
        number = self._phones.number(mention._replace(link=mention.link or mention.text), lines, at)
        digits = digits_of(claim.phone)
        is_claimed = digits in (digits_of(mention.text), digits_of(number))
        return number if is_claimed and len(digits) >= _SHORTEST_NUMBER else ""

    def _is_at_work(self, address: str) -> bool:
        """Tell whether an address may be that of one of the staff, and not of another company's."""
        if self._site.has_mail_at(address):
            return True
        if is_a_placeholder(address):
            return False
        mentions = (mention for line in self._own_lines for mention in mentions_in(line))
        hosts = {m.text.partition("@")[2] for m in mentions if m.channel is Channel.EMAIL}
        return is_at_a_mail_provider(address) or hosts == {address.partition("@")[2]}


def _small_print(site: CompanySite) -> Iterator[str]:
    """Yield the lines in which a company gives its legal name, which may not be its domain's."""
    for page in site.pages:
        yield page.title
        yield from own_words(page.chrome)
        if site.kind_of(page) in (PageKind.LEGAL_NOTICE, PageKind.CONTACT):
            yield from own_words(page.body)


def _may_be_a_name(name: str) -> bool:
    """Tell whether a claimed name is more than a department, a title or a greeting."""
    if not 1 < len(name) <= _LONGEST_NAME or re.search(r"[\d@|]", name):
        return False
    lists = [words(kind) for kind in ("role", "team", "filler")]
    is_a_group = words("not_a_name").occur_in(name.split()[-1]) and name.split()[-1] != name
    return not is_a_group and not all(any(one.make_up(w) for one in lists) for w in name.split())


def _is_mentioned_in_passing(block: _Block, card: Card, start: int) -> bool:
    """Tell whether a bare name is inside a sentence or a byline, on a page about something else."""
    if block.kind is not PageKind.OTHER or card.title or card.details:
        return False
    return not words("honorific").make_up(block.lines[card.line][:start])


def _signs_a_testimonial(block: _Block, card: Card) -> bool:
    """Tell whether the name is under a heading of testimonials, or next to a review."""
    heading = _heading_of_people(card)
    if words("testimonials").occur_in(heading):
        return True
    if card.details:
        return False
    above = card.lines[max(card.line - 2, 0) : card.line]
    if any(map(_STARS.match, above)):
        return True
    if heading and block.kind is not PageKind.OTHER:  # a team's page quotes its own members
        return False

    nearby = block.marked[max(card.line - 2, 0) : card.line + 3]
    is_marked = any(mark in line for line in nearby[:3] for mark in (TESTIMONIAL, COMMENT))
    line_above = "".join(above[-1:])
    is_praise = words("praise").occur_in(line_above)
    is_signed = re.search(r"[\"”»」] ?[–—-]", card.lines[card.line])
    is_quoted = _END_OF_A_QUOTATION.search(line_above) or any(map(_QUOTATION.match, nearby))
    return bool(is_marked or is_praise or is_signed or is_quoted)


def _heading_of_people(card: Card) -> str:
    """Return the nearest heading of a team or of testimonials above the name, if there is one."""
    for line in reversed(card.lines[max(card.line - _SECTION_LINES, 0) : card.line]):
        if len(line) > _HEADING_CHARS:
            continue
        is_a_title = words("role").occur_in(line) and len(line.split()) > 1
        is_a_teams = words("team").occur_in(line) and not is_a_title
        if is_a_teams or words("testimonials").occur_in(line):
            return line
    return ""


def _quote(splitter: Splitter, lines: Sequence[str]) -> str:
    """Return the card's lines as one, or the words around the name if they are too long."""
    text = " ".join(filter(None, lines))
    name = splitter.name.search(text)
    if len(text) <= _LONGEST_QUOTE or name is None:
        return text[:_LONGEST_QUOTE]
    start = text.rfind(" ", 0, max(name.start() - _QUOTE_MARGIN, 0)) + 1
    start = max(start, name.start() - 2 * _QUOTE_MARGIN)
    return text[start : start + _LONGEST_QUOTE].rsplit(" ", 1)[0]


def _completeness(person: Person) -> int:
    return sum(map(bool, (person.title, person.email, person.phone)))
