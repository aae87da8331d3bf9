"""Reads a site's likeliest pages, chosen by code, before the model is asked anything."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from leadfleet.config.criterion import Criterion, Kind
from leadfleet.config.field_spec import FieldSpec
from leadfleet.records.codes import Failure
from leadfleet.records.page import Page
from leadfleet.worker.agent.navigation import USUAL_PAGES, Navigator, page_at
from leadfleet.worker.fetch.scope import identity, is_on
from leadfleet.worker.page.search_terms import SearchTerms
from leadfleet.worker.ports import Site

_ADDED_PAGES = 4  # the room that is kept for pages which only a question points to
_FEWEST_PAGES = 3
_MOST_BOARDS = 3


@dataclass
class Survey:
    """Reads the main pages, those that the questions add, and the job boards that they lead to."""

    site: Site
    navigator: Navigator
    questions: Sequence[SearchTerms]
    page_limit: int
    results: dict[str, Page | Failure] = field(init=False)  # in order, by the URL asked for

    def __post_init__(self) -> None:
        self.results = {self.navigator.home.url: self.navigator.home}

    @property
    def pages(self) -> dict[str, Page]:
        return {url: page for url, page in self.results.items() if isinstance(page, Page)}

    @property
    def failures(self) -> dict[str, Failure]:
        return {url: page for url, page in self.results.items() if isinstance(page, Failure)}

    def run(self, quoted_before: Iterable[str], *, last_attempt: bool) -> Failure | None:
        """Read the pages into `results`.

        Stop at a retryable failure and return it, unless this is the last attempt. A retry costs
        nothing yet, since the model has not been asked.
        """
        for url in self._wanted(quoted_before):
            result = self.site.page(url)
            self.results[url] = result
            if isinstance(result, Failure) and result.retryable and not last_attempt:
                return result
        return None

    def _wanted(self, quoted_before: Iterable[str]) -> Iterator[str]:
        """Yield the URLs to read. Each choice depends on the pages that have been read so far."""
        # One page of the limit is left for the model to choose.
        limit = max(self.page_limit - 1, min(self.page_limit, _FEWEST_PAGES))
        if limit > 1 and self.navigator.needs_sitemap:
            self.navigator.sitemap = self.site.sitemap()
        yield from self._main_pages(limit - _ADDED_PAGES)
        if len(self.results) < limit:
            for url in self._added_pages(quoted_before):
                if self._is_new(url):
                    yield url
                if len(self.results) == limit:
                    break
        usual = max(USUAL_PAGES, 1 + self.navigator.required_pages)
        yield from self._main_pages(min(limit, usual))

        if any(terms.is_about("jobs") for terms in self.questions):
            redirects = [failure.moved_to for failure in self.failures.values()]
            boards = self.navigator.boards(self.pages, redirects)
            yield from (board.url for board in boards[:_MOST_BOARDS])

    def _main_pages(self, up_to: int) -> Iterator[str]:
        """Yield main pages until `up_to` pages have been asked for. Each may link to more."""
        waiting: list[str] = []
        while len(self.results) < up_to:
            if not waiting:
                waiting = list(filter(self._is_new, self.navigator.main_pages(self.pages)))
            if not waiting:
                return
            url = waiting.pop(0)
            if self._is_new(url):
                yield url

    def _added_pages(self, quoted_before: Iterable[str]) -> Iterator[str]:
        """Yield the pages that the questions point to, the most needed first, with repeats."""
        navigator = self.navigator
        questions = sorted(self.questions, key=_priority)
        for terms in questions:
            if not all(navigator.page_for(hint, self.pages) for hint in terms.hints):
                navigator.sitemap = self.site.sitemap()
            # A no needs all of a question's pages. Another answer may do with the best one.
            yield from navigator.first_clicks(terms, self.pages)[:1]
            if terms.counts_silence:
                yield from navigator.pointed_to(terms, self.pages)
        yield from (url for url in quoted_before if is_on(url, navigator.domain))
        if any(terms.is_about("contact") and terms.own_words for terms in questions):
            legal_page = navigator.page_with_address(self.pages)
            if legal_page:
                yield legal_page
        for terms in questions:
            yield from navigator.first_clicks(terms, self.pages)
        for terms in questions:
            yield from navigator.pointed_to(terms, self.pages)
        fields = (terms.question for terms in questions if isinstance(terms.question, FieldSpec))
        if any(field.type == "email" for field in fields):
            yield from filter(None, [navigator.page_with_email(self.pages)])

    def _is_new(self, url: str) -> bool:
        was_asked_for = identity(url) in map(identity, self.results)
        return not was_asked_for and page_at(url, self.pages) is None


def _priority(terms: SearchTerms) -> tuple[bool, bool]:
    """Sort the questions that decide the segment first, and then those where silence counts."""
    decides = isinstance(terms.question, Criterion) and terms.question.kind is not Kind.NICE
    return not decides, not terms.counts_silence
