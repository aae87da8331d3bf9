"""Hashes the text that is relevant to a question, ignoring dates, counters and tokens."""

import hashlib
import re
from collections.abc import Iterator

from leadfleet.config.field_spec import FieldSpec
from leadfleet.config.vocabulary import TextIndex
from leadfleet.records.note import Answer, Evidence
from leadfleet.worker.agent.checks import quotes
from leadfleet.worker.agent.navigation import Navigator, Pages
from leadfleet.worker.fetch.scope import identity
from leadfleet.worker.page import volatile_text
from leadfleet.worker.page.detect.prices import has_everyday_price
from leadfleet.worker.page.search_terms import SearchTerms

# Formats before 4 stored shorter digests, of other lines, or none. The length tells them apart.
DIGEST_CHARS = 12
_CHANGING = re.compile(f"(?i:{volatile_text.DATES.pattern})|{volatile_text.COUNTS.pattern}")
_ASKS_HOW_MANY = re.compile(
    r"\b(\d|how (many|much|large|big|old)|number of|(more|fewer|less) than|at (least|most)|over"
    r"|under|multiple|several|hundreds?|thousands?|millions?)",
    re.IGNORECASE,
)
_ASKS_WHEN = re.compile(r"\b(when|recent\w*|latest|last|past|upcoming|date|year)\b", re.IGNORECASE)


class TextHasher:
    """Hashes the text of one reading that is relevant to each question."""

    def __init__(self, navigator: Navigator, pages: Pages) -> None:
        self._navigator = navigator
        self._pages = pages
        self._indexes = {
            page.url: TextIndex(dict.fromkeys(page.lines())) for page in pages.values()
        }

    def digest(self, terms: SearchTerms, answer: Answer) -> str:
        """Return a hash of the lines that could change this answer."""
        text = "\n".join(sorted(set(self._lines(terms, answer))))
        return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:DIGEST_CHARS]

    def quote_now(self, terms: SearchTerms, answer: Answer) -> tuple[str, str] | None:
        """Return the quote as the site has it today, with its page's URL, or None if it is gone.

        A date or a large count in it may differ, unless the question is about such things.
        """
        pages = sorted(self._pages.values(), key=lambda page: page.url != answer.url)
        if page := next((page for page in pages if quotes.is_on_page(page, answer.quote)), None):
            return answer.quote, page.url
        is_exact = _counts_matter(terms) or _ASKS_WHEN.search(terms.question.question)
        if is_exact or not isinstance(answer, Evidence) or has_everyday_price(answer.quote):
            return None
        words = map(re.escape, _CHANGING.split(answer.quote))
        pattern = re.compile(f"(?:{_CHANGING.pattern})".join(words))
        for page in pages:
            for found in filter(None, map(pattern.search, page.lines())):
                is_equivalent = volatile_text.differs_only_in_volatile_text(answer.quote, found[0])
                if is_equivalent and quotes.is_on_page(page, found[0]):
                    return found[0], page.url
        return None

    def _lines(self, terms: SearchTerms, answer: Answer) -> Iterator[str]:
        """Yield the URLs and the masked lines that the hash is made of."""
        navigator, pages = self._navigator, self._pages
        urls = navigator.urls_about(terms, pages)
        topic_pages = navigator.pages_about(terms, pages)
        lines = {line for page in topic_pages for line in page.body}
        if not answer.quote:  # a new main page may settle it, and so may words of any kind
            urls += navigator.required(pages)
            if not terms.hints:
                lines.update(line for page in pages.values() for line in page.lines())
        yield from (identity(url).partition("?")[0] for url in urls)

        matching = self._matching_lines(terms, answer, {page.url for page in topic_pages})
        counts_matter = _counts_matter(terms)
        dates_matter = bool(_ASKS_WHEN.search(terms.question.question))
        for line in lines | matching:
            is_a_price = terms.is_about("pricing") and has_everyday_price(line)
            keeps_numbers = is_a_price or (counts_matter and line in matching)
            yield volatile_text.mask_volatile(line, dates_matter, keeps_numbers)

    def _matching_lines(self, terms: SearchTerms, answer: Answer, topic_urls: set[str]) -> set[str]:
        """Return the lines that have the question's search terms, or the answer's quote."""
        nearest = {self._navigator.home.url, answer.url, *topic_urls}
        lines: set[str] = set()
        for url, index in self._indexes.items():
            if url in nearest or not answer.quote:  # with no quote, any page may settle it
                for numbers in terms.matches(index):
                    lines.update(index.texts[number] for number in numbers)
            if url == answer.url and answer.quote:
                lines.update(line for line in index.texts if answer.quote in line)
        return lines


def _counts_matter(terms: SearchTerms) -> bool:
    about = terms.question
    is_numeric = isinstance(about, FieldSpec) and about.type == "number"
    # The 2 of SOC 2 is a name, which `mask_volatile` keeps in any case.
    return is_numeric or bool(_ASKS_HOW_MANY.search(re.sub(r"[A-Z]{3} \d+", "", about.question)))
