"""Records which pages a finding rests on, and reads them again to see if it still holds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from leadfleet.records.base import now
from leadfleet.records.codes import Failure, Reason
from leadfleet.records.finding import Finding
from leadfleet.records.note import Answer, Reading, Source
from leadfleet.records.page import Page
from leadfleet.worker.agent.navigation import Navigator
from leadfleet.worker.agent.sources.text_hash import DIGEST_CHARS, TextHasher
from leadfleet.worker.fetch.scope import identity, is_on
from leadfleet.worker.page.detect.board_links import board_at
from leadfleet.worker.page.search_terms import SearchTerms
from leadfleet.worker.ports import Site


def reading_of(pages: Mapping[str, Page], missed: Iterable[str], sitemap: Page | None) -> Reading:
    """Return the record of these pages, which are keyed by the URL asked for, home page first."""
    sources = (
        Source(
            url=page.url,
            fetched_at=page.fetched_at,
            sha256=page.sha256,
            asked="" if asked == page.url else asked,
            validator=page.validator,
        )
        for asked, page in pages.items()
    )
    digest = (sitemap.sha256 or "?") if sitemap else ""
    return Reading(
        at=now(),
        read_at=min(page.fetched_at for page in pages.values()),
        pages=tuple(sources),
        missed=tuple(missed),
        sitemap=digest,
    )


class Changed(NamedTuple):
    """Says that a question's text has changed, and gives the new text's hash."""

    digest: str


@dataclass(frozen=True)
class Rereading:
    """Holds the pages of an earlier reading as they are now."""

    before: Reading
    reading: Reading
    pages: dict[str, Page]
    failures: dict[str, Failure]  # of pages that could be read before
    navigator: Navigator
    hasher: TextHasher

    @classmethod
    def of(cls, before: Reading, site: Site, home: Page) -> "Rereading":
        """Fetch again every page that the earlier reading has, or asked for and did not get."""
        pages, failures = {home.url: home}, {}
        read_before = [source.asked or source.url for source in before.pages[1:]]
        for url in (*read_before, *before.missed):
            if not (is_on(url, site.domain) or board_at(url)):
                continue
            page = site.page(url)
            if isinstance(page, Page):
                pages[url] = page
            else:
                failures[url] = page
        navigator = Navigator(site.domain, home, site.sitemap() if before.sitemap else None)
        reading = reading_of(pages, failures, navigator.sitemap)
        lost = {url: failure for url, failure in failures.items() if url in read_before}
        return cls(before, reading, pages, lost, navigator, TextHasher(navigator, pages))

    def check(self, finding: Finding, terms: SearchTerms) -> Finding | Changed | Failure:
        """Return the finding with today's date if its text is unchanged, and else `Changed`.

        Return a failure if that cannot be told, because a page is out of reach.
        """
        answer = finding.answer
        digest = self.hasher.digest(terms, answer)
        found = self.hasher.quote_now(terms, answer) if answer.quote else ("", answer.url)
        if found is not None:
            quote, url = found
            renewed = finding.changed(self.reading, quote=quote, url=url, unanswered_text_hash="")
            # A count in the quote may have moved, and the quote's line is part of the digest.
            if quote != answer.quote:
                digest = self.hasher.digest(terms, renewed.answer)
            # A page's hash leaves out its frames and style sheets, so it is only a last resort.
            is_comparable = len(answer.digest) == DIGEST_CHARS
            has_the_same_bytes = not is_comparable and self._has_the_same_bytes(terms, answer)
            if digest == answer.digest or has_the_same_bytes:
                return renewed.changed(digest=digest)

        linked = set(map(identity, self.navigator.pointed_to(terms, self.pages)))
        for url, failure in self.failures.items():
            if identity(url) in linked or not failure.is_gone:
                return failure
        if digest == answer.unanswered_text_hash:
            return Failure(reason=Reason.PARTIAL, detail=f"The site no longer settles {answer.id}.")
        return Changed(digest)

    def _has_the_same_bytes(self, terms: SearchTerms, answer: Answer) -> bool:
        """Tell whether all that the answer needs was read then, and is the same byte for byte."""
        hashes_before = [page.sha256 for page in self.before.pages]
        if hashes_before != [page.sha256 for page in self.reading.pages]:
            return False
        if answer.quote:
            return True
        needed = self.navigator.required(self.pages) + self.navigator.urls_about(terms, self.pages)
        asked = set(map(identity, [*self.pages, *self.reading.missed]))
        return asked.issuperset(map(identity, needed))
