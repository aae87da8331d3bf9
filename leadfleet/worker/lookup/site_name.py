"""Finds where a site gives a company's name, and tells its own name from a mere mention."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from leadfleet.config.word_lists import COMPANY_NAMES
from leadfleet.domains.company_names import has_legal_form, name_key, name_words, words_of
from leadfleet.lists.columns.directories import is_named_for
from leadfleet.records.page import ANNOTATION, TARGET, Page
from leadfleet.records.website import NameQuery, Quote

_MAX_QUOTE_CHARS = 200
_MAX_LINE_CHARS = 500
_MOST_PARTS_IN_A_NAME = 3
_TITLE_BREAK = re.compile(r"[|｜–—·•»]|\s[-/]\s|:\s")
_NOTICE_BREAK = re.compile(
    COMPANY_NAMES.expand(
        r"[|｜–—·•]|\s-\s|\.\s|\b(?:19|20)\d\d\b(?: by)?|{copyright}|{rights_reserved}"
    ),
    re.IGNORECASE,
)
_COPYRIGHT = COMPANY_NAMES.compile("{copyright}", re.IGNORECASE)
_GREETING = COMPANY_NAMES.compile("^{greeting} ")
_DECLARED_NAME = re.compile(r"(?: - |; )(?:name|legalName): ([^;]+)")
_ADDRESS = re.compile(r"\S*(?:@|\w\.\w\w)\S*")


class Naming(NamedTuple):
    """Holds the words in which a site names the company."""

    quote: Quote
    is_its_own: bool  # the site goes by this very name, and does not just have it in its text
    may_be_anothers: bool = False  # the site is named for someone else, such as a dealer


def find_name(query: NameQuery, domain: str, pages: Sequence[Page]) -> Naming | None:
    """Return the best place where the pages name the company. The first is the home page."""
    key, home = name_key(query.name), pages[0]
    declared = [found for page in pages for found in _declared_names(page, is_home=page is home)]
    may_be_anothers = _is_named_for_another(query.name, domain, pages)
    for name, quote in declared:
        if name == key:
            return Naming(quote, not may_be_anothers, may_be_anothers)

    in_title = set(_names_in(_TITLE_BREAK.split(home.title)))
    goes_by_another_name = any(name in in_title for name, _ in declared)
    if key in in_title and not goes_by_another_name and not _may_describe_a_trade(query, home):
        return Naming(quote_of(home.title, home), not may_be_anothers, may_be_anothers)

    # Any site may name its customers, its suppliers or the firms that it lists.
    if not is_named_for(domain, query.name):
        return None
    return _in_the_text(query.name, pages, may_be_its_own=not goes_by_another_name)


def own_lines(page: Page) -> list[str]:
    """Return the lines in which the site speaks for itself, to a visitor who can see them."""
    lines = (page.title, page.description, *page.structured, *page.body, *page.chrome)
    return [TARGET.sub("", line) for line in lines if line and not ANNOTATION.search(line)]


def quote_of(line: str, page: Page, around: str = "") -> Quote:
    """Return a line as a quote. Of a long one, that is the part with the words `around`."""
    found = re.search(re.escape(around), line, re.IGNORECASE)
    start = 0
    if found and found.end() > _MAX_QUOTE_CHARS:
        start = found.start() - _MAX_QUOTE_CHARS // 2
    return Quote(text=line[start : start + _MAX_QUOTE_CHARS].strip(), url=page.url)


def _declared_names(page: Page, *, is_home: bool) -> Iterator[tuple[str, Quote]]:
    """Yield the names in a page's copyright notices, and in its data about itself."""
    # Only the first thing that is described is the site's owner. The rest may be anyone.
    for line in page.structured[:1] if is_home else ():
        for name in _DECLARED_NAME.findall(line):
            yield name_key(name), quote_of(line, page)
    for line in _copyright_notices(page):
        for name in _names_in(_NOTICE_BREAK.split(line)):
            yield name, quote_of(line, page, "©")


def _copyright_notices(page: Page) -> list[str]:
    short_lines = (line for line in own_lines(page) if len(line) <= _MAX_LINE_CHARS)
    return [line for line in short_lines if _COPYRIGHT.search(line)]


def _is_named_for_another(name: str, domain: str, pages: Sequence[Page]) -> bool:
    """Tell whether the domain is not this name, but another one in the site's title or notices.

    A dealer, a directory or a subsidiary has the company's name beside its own.
    """
    if is_named_for(domain, name):
        return False
    parts = _TITLE_BREAK.split(pages[0].title)
    for page in pages:
        parts += (part for line in _copyright_notices(page) for part in _NOTICE_BREAK.split(line))
    return any(is_named_for(domain, part) for part in parts)


def _names_in(parts: Sequence[str]) -> Iterator[str]:
    """Yield the key of each part, and of neighbouring parts, since a name may have a dash in it."""
    for start in range(len(parts)):
        for end in range(start + 1, min(start + _MOST_PARTS_IN_A_NAME, len(parts)) + 1):
            text = " ".join(parts[start:end])
            keys = {name_key(text), name_key(_GREETING.sub("", " ".join(words_of(text))))}
            yield from filter(None, keys)


def _may_describe_a_trade(query: NameQuery, home: Page) -> bool:
    """Tell whether the name may be a competitor's slogan, as in "Leeds Plumbing | Oak & Sons"."""
    city = set(words_of(query.place.city))
    has_its_city = bool(city) and city <= set(words_of(query.name))
    return has_its_city and name_key(home.title) != name_key(query.name)


def _in_the_text(name: str, pages: Iterable[Page], *, may_be_its_own: bool) -> Naming | None:
    """Return a line that is the name with a legal form, as in an imprint, or else one with it."""
    key, phrase = name_key(name), f" {' '.join(name_words(name))} "
    mention = None
    for page in pages:
        for line in own_lines(page):
            if len(line) > _MAX_LINE_CHARS:
                continue
            if may_be_its_own and name_key(line) == key and has_legal_form(line):
                return Naming(quote_of(line, page), is_its_own=True)
            # A parked page has the name too, but only in its address.
            words = f" {' '.join(name_words(_ADDRESS.sub(' ', line)))} "
            if mention is None and phrase in words:
                mention = Naming(quote_of(line, page, name), is_its_own=False)
    return mention
