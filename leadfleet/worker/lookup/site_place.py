"""Finds where a site agrees with a row on more than the name: on its phone number or its place."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from leadfleet.config.word_lists import COMPANY_NAMES
from leadfleet.domains.company_names import name_words, words_of
from leadfleet.domains.guesses import country_of_domain
from leadfleet.lists.names.places import POSTCODE, country_named, is_same_state, states_named
from leadfleet.records.clean_text import folded
from leadfleet.records.page import Page
from leadfleet.records.website import NameQuery, Place, Quote
from leadfleet.worker.lookup.site_name import own_lines, quote_of

PHONE = "phone number"
PART_OF_A_PLACE = "part of a place"  # the site is in "Frankfurt (Oder)", and the row in "Frankfurt"
_PHONE_DIGITS = 8  # the last of them, which are the same with or without a country's code
_FEWEST_PHONE_DIGITS = 7
_SHORTEST_POSTCODE = 5
_NUMBER = re.compile(r"\d[\d\s()./\-–‑]{5,24}\d")
_COUNTING = "01234567890"
_NEAR = 45  # characters
_SHORT_LINE = 60
_BASED_IN = COMPANY_NAMES.compile(r"{based_in} (?:\w+ )?$")
_OTHER_NAME_BEFORE = COMPANY_NAMES.compile(r"(?:\b{before_another_place}[ .:-]{1,2}|[^\W\d]-)$")
_OTHER_NAME_AFTER = COMPANY_NAMES.compile(r"[ -]{after_another_place}\b")
_MORE_AFTER_A_MARK = re.compile(
    r"[-‐‑–/](?![a-z]{2}(?![\w-]))[^\W\d]"  # but not a region's code, as in "Curitiba-PR"
    r"| ?\((?![a-z]{2}\))[^\W\d]+(?:[ .-]+[^\W\d]+){0,2}\.?\)"  # nor "Milano (MI)", nor a remark
    r"| [aio]\. ?[a-z]"  # "Frankfurt a. M."
)
_MORE_AFTER_A_WORD = COMPANY_NAMES.compile(r" ({within_a_place}) ")
# In Japanese and Chinese, a city follows the word for a larger division: 東京都 has no 京都 in it.
_INSIDE_A_WORD = re.compile("[\u4e00-\u9fff](?<![都道府県郡市省])$")
_STREET_BEFORE = re.compile(r"(?:\b\d{1,5}[a-z]?,? [^\W\d][^,]{3,30}|[^\W\d]{4}\.? \d{1,4}), $")
_PLACE_AFTER = re.compile(r"[\s,/–-]+([^\W\d]+)(?:\s([^\W\d]+))?(?:\s([^\W\d]+))?")
_WITHOUT_SPACES = re.compile("[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]")
_STATE_IN_AN_ADDRESS = re.compile(r", ([A-Z][A-Za-z]+(?: [A-Z][a-z]+){0,2}),? (?=\S)")


class Agreement(NamedTuple):
    """Names what a site agrees on, with its words for it."""

    on: str
    quote: Quote


class _Line(NamedTuple):
    text: str
    page: Page
    is_its_address: bool  # in the data that a page gives about the site


def find_agreement(query: NameQuery, domain: str, pages: Sequence[Page]) -> Agreement | None:
    """Return the strongest agreement between a row and a site."""
    place = query.place
    lines = [line for page in pages for line in _lines(page)]
    tests: list[tuple[str, str, Callable[[_Line], bool]]] = [
        (PHONE, phone[-4:], _phone_test(phone)) for phone in query.phones
    ]
    ending = country_of_domain(domain)
    longer_place = None
    if not (ending and place.country and ending != place.country):
        if place.city:
            longer_place = next(filter(_longer_place_test(query), lines), None)
        if place.city and not longer_place:  # such a site may also use its city's short name
            tests.append(("city", place.city, _city_test(query)))
        if len(place.postcode) >= _SHORTEST_POSTCODE:
            tests.append(("postcode", place.postcode, _postcode_test(place.postcode)))
        if place.state and not place.city:  # or a namesake in the next town would pass
            tests.append(("state", place.state, _state_test(place.state)))
    for on, words, agrees in tests:
        if line := next(filter(agrees, lines), None):
            return Agreement(on, quote_of(line.text, line.page, words))
    if longer_place:
        return Agreement(
            PART_OF_A_PLACE, quote_of(longer_place.text, longer_place.page, place.city)
        )
    return None


def _lines(page: Page) -> list[_Line]:
    """Return a page's lines, and then its short ones in pairs, as an address is often broken."""
    addresses = {line for line in page.structured[:1] if "address: " in line}
    texts = own_lines(page)
    shown = [text for text in texts if text not in (page.title, page.description)]
    short_pairs = (pair for pair in pairwise(shown) if max(map(len, pair)) <= _SHORT_LINE)
    texts += [" ".join(pair) for pair in short_pairs]
    return [_Line(text, page, text in addresses) for text in texts]


def _phone_test(phone: str) -> Callable[[_Line], bool]:
    number = _NUMBER.search(phone)  # without an extension
    digits = _digits(number[0] if number else "").lstrip("0")[-_PHONE_DIGITS:]
    is_a_placeholder = len(set(digits)) < 3 or digits in _COUNTING
    if len(digits) < _FEWEST_PHONE_DIGITS or is_a_placeholder:
        return lambda _: False
    return lambda line: any(digits in _digits(found) for found in _NUMBER.findall(line.text))


def _postcode_test(postcode: str) -> Callable[[_Line], bool]:
    """Return a test for a postcode beside a place's name, which a price or a quantity is not."""
    code = r"[ -]?".join(map(re.escape, words_of(postcode)))
    pattern = re.compile(rf"(?:^|, |〒)(?i:{code}) [A-Z]|, [A-Z][\w ]+,? (?i:{code})(?!\w)")
    return lambda line: bool(pattern.search(line.text))


def _state_test(state: str) -> Callable[[_Line], bool]:
    def agrees(line: _Line) -> bool:
        return any(
            is_same_state(found[1], state) and POSTCODE.match(line.text, found.end())
            for found in _STATE_IN_AN_ADDRESS.finditer(line.text)
        )

    return agrees


def _city_test(query: NameQuery) -> Callable[[_Line], bool]:
    """Return a test for the row's city as the site's own place, and not as one that it mentions."""
    texts_after = _city_finder(query)
    return lambda line: next(texts_after(line), None) is not None


def _longer_place_test(query: NameQuery) -> Callable[[_Line], bool]:
    """Return a test for an address in a place whose name only begins with the row's city."""
    texts_after = _city_finder(query)
    return lambda line: any(_goes_on(query.place, after, line.text) for after in texts_after(line))


def _city_finder(query: NameQuery) -> Callable[[_Line], Iterator[str]]:
    """Return a function that yields the text after each use of the row's city in an address."""
    city, name = _phrase(words_of(query.place.city)), _phrase(name_words(query.name))

    def texts_after(line: _Line) -> Iterator[str]:
        text = folded(line.text)
        if not city.search(text):
            return
        text = name.sub("#", text)  # "Leeds Plumbing" does not say where it is
        for found in city.finditer(text):
            before, after = text[: found.start()], text[found.end() :]
            if _is_its_place(query.place, line, before, after):
                yield after

    return texts_after


def _goes_on(place: Place, after: str, line: str) -> bool:
    """Tell whether the text after a city is more of the place's name, and not its region."""
    if _region_agrees(place, after.replace("(", " "), line):
        return False
    if found := _MORE_AFTER_A_WORD.match(after):
        # The case tells "Frankfurt am Main" from "Leeds on weekdays" and from "Wilmington DE US".
        words = found[1]
        return bool(re.search(rf"(?: {words}|[A-Z] {words.upper()}) [A-ZÀ-Þ]", line))
    return bool(_MORE_AFTER_A_MARK.match(after))


def _is_its_place(place: Place, line: _Line, before: str, after: str) -> bool:
    """Tell whether a city, with this text around it, is the row's and stands in an address."""
    region_agrees = _region_agrees(place, after, line.text)
    if region_agrees is False or _is_part_of_another_name(before[-_NEAR:], after):
        return False
    nearby = f"{before[-_NEAR // 2 :]} {after[: _NEAR // 2]}".upper()
    is_an_address = (
        (region_agrees and len(line.text) <= 2 * _SHORT_LINE)
        or POSTCODE.search(nearby)
        or _STREET_BEFORE.search(before[-_NEAR:])
        or _BASED_IN.search(before[-_NEAR:])
    )
    return line.is_its_address or bool(is_an_address)


def _is_part_of_another_name(before: str, after: str) -> bool:
    """Tell whether the city only gives its name to a street, a court or another town."""
    is_at_its_end = _OTHER_NAME_BEFORE.search(before) or _INSIDE_A_WORD.search(before)
    return bool(is_at_its_end or _OTHER_NAME_AFTER.match(after))


def _region_agrees(place: Place, after: str, line: str) -> bool | None:
    """Compare the state or country after a city with the row's. Return None if there is none."""
    found = _PLACE_AFTER.match(after)
    words = [word for word in found.groups() if word] if found else []
    has_a_state = bool(states_named(place.state))
    for length in range(len(words), 0, -1):
        region = " ".join(words[:length])
        if len(region) <= 3 and not re.search(rf"\b{region.upper()}\b", line):
            continue  # a word such as "in" or "or", and not a code
        states, country = states_named(region), country_named(region)
        if place.state and is_same_state(region, place.state):
            return True
        if country and country == place.country and not (states and has_a_state):
            return True
        if states:
            is_in_the_country = any(state.startswith(place.country) for state in states)
            return is_in_the_country and not has_a_state
        if country:
            return not place.country
    return None


def _phrase(words: Sequence[str]) -> re.Pattern[str]:
    """Return a pattern for these words in a row, with any punctuation between them."""
    text = r"\W{0,3}".join(map(re.escape, words)) or "(?!)"
    return re.compile(text if _WITHOUT_SPACES.search(text) else rf"(?<!\w){text}(?!\w)")


def _digits(text: str) -> str:
    return "".join(filter(str.isdecimal, text))
