"""Chooses the company's own phone number and e-mail address from all that its site mentions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from leadfleet.config.contact_words import words
from leadfleet.records.page import Page
from leadfleet.worker.page.contacts.labels import is_fax
from leadfleet.worker.page.contacts.mentions import Channel, Mention, digits_of, mentions_in
from leadfleet.worker.page.contacts.ownership import (
    CompanySite,
    PageKind,
    is_a_placeholder,
    is_about_a_third_party,
    is_at_a_mail_provider,
    is_under_a_third_partys_subheading,
    own_words,
)
from leadfleet.worker.page.contacts.phones import PhoneReader

# How strongly each place suggests that a detail is the company's main one.
_WEIGHTS = {PageKind.HOME: 3, PageKind.CONTACT: 3, PageKind.LEGAL_NOTICE: 2, PageKind.ABOUT: 1}
_STRUCTURED_WEIGHT = 1
_SWITCHBOARD_WEIGHT = 4
_NOT_THE_COMPANY = re.compile(r"(?:Person|\w*Event|Review|Brand|\w*Article|BlogPosting) - ")
_REMARK = re.compile(r" ?\([^)]{1,60}\)")
_QUOTE_MARGIN = 60
_PAGES_OF_A_FOOTER = 3  # a line that stands on so many pages is part of the site's frame
_NEARBY_LINES = 2
_ADDRESS_LINES = 4


class Detail(NamedTuple):
    """Holds a contact detail, and the words and the page that give it."""

    value: str
    quote: str
    url: str


class _Block(NamedTuple):
    """Holds lines that are read together: a page's body, its menus and footer, or its data."""

    lines: Sequence[str]
    url: str
    kind: PageKind
    weight: int
    is_a_body: bool = False


class _Sighting(NamedTuple):
    """Holds one mention, and where it stands."""

    mention: Mention
    block: _Block
    place: int

    def is_a_third_partys(self, site: CompanySite) -> bool:
        block = self.block
        remark = _REMARK.match(block.lines[self.place], self.mention.end)
        if remark and words("third_party").occur_in(remark[0]):
            return True
        is_a_notice = block.kind is PageKind.LEGAL_NOTICE
        if is_a_notice and is_under_a_third_partys_subheading(block.lines, self.place, site):
            return True
        return is_about_a_third_party(block.lines, self.place, self.mention.start, block.kind)

    @property
    def is_the_head_offices(self) -> bool:
        """Tell whether the head office is named between the number before and this one."""
        lines = self.block.lines
        above = lines[max(self.place - _ADDRESS_LINES, 0) : self.place]
        before = " ; ".join([*above, lines[self.place][: self.mention.start]])
        ends = [m.end for m in mentions_in(before) if m.channel is Channel.PHONE]
        return words("head_office").occur_in(before[max(ends, default=0) :])

    def as_detail(self, value: str) -> Detail:
        line, mention = self.block.lines[self.place], self.mention
        start = line.rfind(" ", 0, max(mention.start - _QUOTE_MARGIN, 0)) + 1
        end = line.find(" ", mention.end + _QUOTE_MARGIN)
        quote = line[max(start, mention.start - 2 * _QUOTE_MARGIN) : end if end > 0 else None]
        return Detail(value, quote[: 5 * _QUOTE_MARGIN], self.block.url)


class CompanyDetails:
    """Finds a company's main phone number and e-mail address, or none if it gives none."""

    def __init__(self, site: CompanySite) -> None:
        self._site = site
        self._sightings = [
            _Sighting(mention, block, place)
            for page in site.pages
            for block in self._blocks_of(page)
            for place, line in enumerate(block.lines)
            for mention in mentions_in(line)
        ]

    def phone(self) -> Detail | None:
        """Return the number that the site gives most prominently as the company's own."""
        reader = PhoneReader(self._site.domain, self._site.own_lines())
        phones = [s for s in self._sightings if s.mention.channel is Channel.PHONE]
        faxes = {_ending(s) for s in phones if is_fax(s.mention, s.block.lines, s.place)}
        by_number = defaultdict(list)
        for sighting in filter(self._may_be_its_phone, phones):
            if number := reader.number(sighting.mention, sighting.block.lines, sighting.place):
                by_number[_ending(sighting)].append((sighting, number))
        if not by_number:
            return None

        def rank(ending: str) -> tuple[bool, int]:
            sightings = [sighting for sighting, _ in by_number[ending]]
            is_general = any(map(self._is_beside_a_general_address, sightings))
            is_central = any(sighting.is_the_head_offices for sighting in sightings)
            bonus = (is_general + is_central) * _SWITCHBOARD_WEIGHT
            return ending not in faxes, _prominence(sightings) + bonus

        best = by_number[max(by_number, key=rank)]
        sighting, number = max(best, key=lambda pair: (pair[1][0] == "+", pair[0].block.weight))
        return sighting.as_detail(number)

    def email(self) -> Detail | None:
        """Return the company's own address that suits a first message best."""
        by_address = defaultdict(list)
        for sighting in self._sightings:
            if sighting.mention.channel is Channel.EMAIL and self._may_be_its_email(sighting):
                by_address[sighting.mention.text].append(sighting)
        if not by_address:
            return None

        def rank(address: str) -> tuple[bool, bool, bool, int]:
            mailbox = address.partition("@")[0]
            return (
                self._site.has_mail_at(address),
                words("general_mailbox").occur_in(mailbox),
                not words("back_office_mailbox").occur_in(mailbox),
                _prominence(by_address[address]),
            )

        best = max(by_address, key=rank)
        return max(by_address[best], key=lambda sighting: sighting.block.weight).as_detail(best)

    def _blocks_of(self, page: Page) -> Iterator[_Block]:
        kind = self._site.kind_of(page)
        weight = _WEIGHTS.get(kind, 0)
        yield _Block(own_words(page.body), page.url, kind, weight, is_a_body=True)
        yield _Block(own_words(page.chrome), page.url, kind, weight)
        if kind in _WEIGHTS:
            for fact in own_words(page.structured):
                if not _NOT_THE_COMPANY.match(fact):
                    yield _Block([fact], page.url, kind, _STRUCTURED_WEIGHT)

    def _may_be_its_phone(self, sighting: _Sighting) -> bool:
        if not (sighting.block.weight or self._is_vouched_for(sighting)):
            return False
        emails = self._emails_beside(sighting)
        is_beside_a_strangers = emails and not any(map(self._may_be_its_host, emails))
        return not (is_beside_a_strangers or sighting.is_a_third_partys(self._site))

    def _is_vouched_for(self, sighting: _Sighting) -> bool:
        """Tell whether a number on an ordinary page is shown to be the company's all the same."""
        if len(self._pages_by_ending[_ending(sighting)]) >= _PAGES_OF_A_FOOTER:
            return True
        if sighting.block.kind is PageKind.OF_OTHERS:
            return False
        says_us = words("call_us").occur_in(sighting.block.lines[sighting.place])
        return says_us or any(map(self._site.has_mail_at, self._emails_beside(sighting)))

    def _is_beside_a_general_address(self, sighting: _Sighting) -> bool:
        """Tell whether a visitor sees the number beside an address such as info@."""
        mailboxes = (address.partition("@")[0] for address in self._emails_beside(sighting))
        is_visible = sighting.block.weight > _STRUCTURED_WEIGHT
        return is_visible and any(map(words("general_mailbox").occur_in, mailboxes))

    def _may_be_its_email(self, sighting: _Sighting) -> bool:
        address = sighting.mention.text
        mailbox = address.partition("@")[0]
        if words("unsuitable_mailbox").occur_in(mailbox):
            return False
        if self._site.has_mail_at(address):
            # A dentist's domain is much like that of the dentists' chamber.
            is_elsewhere = not self._site.is_at_its_domain(address)
            is_a_strangers = is_elsewhere and sighting.is_a_third_partys(self._site)
            return not (is_a_strangers or words("placeholder_mailbox").occur_in(mailbox))
        if not sighting.block.weight or sighting.is_a_third_partys(self._site):
            return False
        return self._may_be_its_host(address)

    def _may_be_its_host(self, address: str) -> bool:
        if self._site.has_mail_at(address):
            return True
        if is_a_placeholder(address):
            return False
        mailbox, _, host = address.partition("@")
        if is_at_a_mail_provider(address) or self._site.goes_by(mailbox):
            return True
        # A company may keep the mail domain of an old name. Its contact page then has no other.
        return self._contact_hosts == {host} and words("general_mailbox").occur_in(mailbox)

    @cached_property
    def _contact_hosts(self) -> set[str]:
        """Return the hosts of the addresses in the body of the contact page."""
        emails = (s for s in self._sightings if s.mention.channel is Channel.EMAIL)
        listed = (s for s in emails if s.block.kind is PageKind.CONTACT and s.block.is_a_body)
        return {
            s.mention.text.partition("@")[2] for s in listed if not s.is_a_third_partys(self._site)
        }

    @cached_property
    def _pages_by_ending(self) -> dict[str, set[str]]:
        pages = defaultdict(set)
        for sighting in self._sightings:
            pages[_ending(sighting)].add(sighting.block.url)
        return pages

    def _emails_beside(self, sighting: _Sighting) -> list[str]:
        """Return the addresses in the number's own line or, with none, in the nearest lines."""
        lines, place = sighting.block.lines, sighting.place
        for reach in range(_NEARBY_LINES + 1):
            nearby = lines[max(place - reach, 0) : place + reach + 1]
            mentions = (mention for line in nearby for mention in mentions_in(line))
            if emails := [m.text for m in mentions if m.channel is Channel.EMAIL]:
                return emails
        return []


def _ending(sighting: _Sighting) -> str:
    """Return a number's last digits, which are the same however it is written."""
    return digits_of(sighting.mention.text)[-8:]


def _prominence(sightings: Sequence[_Sighting]) -> int:
    """Add up the weights of the pages that give a detail. Of equals, the first seen wins."""
    weights: dict[str, int] = {}
    for sighting in sightings:
        block = sighting.block
        weights[block.url] = max(weights.get(block.url, 0), block.weight)
    return sum(weights.values())
