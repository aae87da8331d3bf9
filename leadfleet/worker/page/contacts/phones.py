"""Reads digits as a phone number, in E.164 where the site shows which country it is in."""

import re
from collections.abc import Iterable, Iterator, Sequence

import phonenumbers
from phonenumbers import PhoneNumber, PhoneNumberFormat, PhoneNumberMatcher

from leadfleet.config.contact_words import words
from leadfleet.lists.rules.places import Level, places_named
from leadfleet.worker.page.contacts.labels import is_fax, label_of
from leadfleet.worker.page.contacts.mentions import (
    NORTH_AMERICAN,
    Channel,
    Mention,
    digits_of,
    mentions_in,
)

_NO_REGION = phonenumbers.UNKNOWN_REGION
_INTERNATIONAL = re.compile(r"\(?(?:\+|00(?=[ 1-9]))")
_NORTH_AMERICAN = re.compile(NORTH_AMERICAN)
_US_STATE = (
    "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]"
    "|T[NX]|UT|V[AT]|W[AIVY]"
)
_ADDRESSES = {
    "US": re.compile(rf"[a-zA-Z],? (?:{_US_STATE}),? \d{{5}}\b"),
    "CA": re.compile(r"\b[ABCEGHJ-NPRSTVXY]\d[A-Z] \d[A-Z]\d\b"),
    "GB": re.compile(r"\b[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b"),
}
_STRUCTURED_COUNTRY = re.compile(r"; address: (?:[^;]* )?([A-Z]{2})(?:;|$)")
_PLACEHOLDER = re.compile(r"1234567|2345678|9876543|(\d)\1{6}|^1?(?:555|123)\d{7}$")
# The ranges that North America and Britain keep for films and examples.
_FICTIONAL = re.compile(
    r"^1?\d{3}55501\d\d$|^(?:0|440?)(?:2079460|1\d\d4960|1632960|7700900)\d{3}$"
)
_FICTIONAL_ENDINGS = ("example", "test")
_NEARBY_LINES = 4
_MOST_NUMBERS = 50
_ROUND_AMOUNT = re.compile(r"[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000")
_LONGEST_ADDRESS = 120
_NATIONAL_DIGITS = range(7, 13)


class PhoneReader:
    """Reads the numbers of one site. `own_lines` are those in which the company gives its own."""

    def __init__(self, domain: str, own_lines: Sequence[str]) -> None:
        ending = domain.rpartition(".")[2]
        self._is_a_made_up_site = ending in _FICTIONAL_ENDINGS
        self._countries = {*_country_of_ending(ending), *_countries_of_addresses(own_lines)}
        mentions = (mention for line in own_lines for mention in mentions_in(line))
        written = (
            text for m in mentions if m.channel is Channel.PHONE for text in (m.text, m.link)
        )
        self._international = list(filter(None, map(_international, dict.fromkeys(written))))
        del self._international[_MOST_NUMBERS:]

    def number(self, mention: Mention, lines: Sequence[str], place: int) -> str:
        """Return the phone number that a mention in `lines[place]` gives, or "" if it is none."""
        label = label_of(mention, lines, place)
        is_labelled = bool(mention.link) or words("phone").occur_in(label)
        is_another_kind = words("other_number").occur_in(label) and not is_labelled
        if is_another_kind or is_fax(mention, lines, place) or self._is_placeholder(mention.text):
            return ""
        if _ROUND_AMOUNT.fullmatch(mention.text) and not is_labelled:
            return ""
        if _INTERNATIONAL.match(mention.text):
            return _e164(_international(mention.text))
        if same := self._in_international_form(mention):
            return _e164(same)

        nearby = lines[max(place - _NEARBY_LINES, 0) : place + _NEARBY_LINES + 1]
        number = self._in_its_country(mention.text, nearby)
        stands_alone = not any(map(str.isalpha, lines[place][: mention.start]))
        looks_like_one = bool(_NORTH_AMERICAN.fullmatch(mention.text))
        if number and (is_labelled or looks_like_one or stands_alone or mention.text[0] in "(0"):
            return _e164(number)
        has_a_likely_length = len(digits_of(mention.text)) in _NATIONAL_DIGITS
        return mention.text if has_a_likely_length and (is_labelled or looks_like_one) else ""

    def _is_placeholder(self, text: str) -> bool:
        digits = digits_of(text)
        is_fictional = _FICTIONAL.search(digits) and not self._is_a_made_up_site
        return bool(is_fictional or _PLACEHOLDER.search(digits))

    def _in_international_form(self, mention: Mention) -> PhoneNumber | None:
        """Return the same number as its link, or another line of the site, gives it in full."""
        national = digits_of(mention.text).lstrip("0")
        for number in filter(None, [_international(mention.link), *self._international]):
            if national in (str(number.national_number), digits_of(_e164(number))):
                return number
        return None

    def _in_its_country(self, text: str, nearby: Sequence[str]) -> PhoneNumber | None:
        """Return the number if it is valid where the company is, and in no other likely place."""
        known = {*self._countries, *_countries_of_addresses(nearby), *_countries_named(nearby)}
        possible = {phonenumbers.region_code_for_number(n) or "" for n in self._international}
        if _NORTH_AMERICAN.fullmatch(text):
            possible.add("US")
        readings = {country: _parse(text, country) for country in known | possible}
        if len(set(map(_e164, filter(None, readings.values())))) != 1:
            return None
        return next(filter(None, map(readings.get, known)), None)


def _international(text: str) -> PhoneNumber | None:
    prefix = _INTERNATIONAL.match(text)
    if prefix is None:
        return None
    return _parse("+" + text[prefix.end() :].replace("(0)", ""), _NO_REGION)


def _parse(text: str, country: str) -> PhoneNumber | None:
    """Return the number if all of the text is a valid one, as it is dialled in that country."""
    digits = digits_of(text)
    is_grouped_otherwise = text != digits and not _NORTH_AMERICAN.fullmatch(text)
    if phonenumbers.country_code_for_region(country) == 1 and is_grouped_otherwise:
        return None
    # Unlike `parse`, the matcher insists on the 0 that a national number starts with.
    dialled = f"+{digits}" if text.startswith("+") else digits
    match = next(iter(PhoneNumberMatcher(dialled, country or _NO_REGION)), None)
    return match.number if match else None


def _e164(number: PhoneNumber | None) -> str:
    return phonenumbers.format_number(number, PhoneNumberFormat.E164) if number else ""


def _country_of_ending(ending: str) -> list[str]:
    country = "GB" if ending == "uk" else ending.upper()
    is_a_countrys = country in phonenumbers.SUPPORTED_REGIONS
    return [country] if is_a_countrys and not words("generic_ending").occur_in(ending) else []


def _countries_of_addresses(lines: Iterable[str]) -> Iterator[str]:
    """Yield the countries of the postal addresses whose form shows it."""
    for line in lines:
        yield from _STRUCTURED_COUNTRY.findall(line)
        yield from (country for country, form in _ADDRESSES.items() if form.search(line))


def _countries_named(lines: Iterable[str]) -> Iterator[str]:
    """Yield the countries of the places that short lines name, as an address does."""
    for line in lines:
        parts = re.split(r"[,/|:()·•]| [–-] ", line) if len(line) <= _LONGEST_ADDRESS else []
        for name in map(str.strip, parts):
            if len(name) > 3 or name in ("UK", "USA"):  # a shorter one may be any word
                yield from (p.country for p in places_named(name) if p.level is not Level.REGION)
