"""Reads a site again, and compares its pages with those that earlier findings rest on."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

from leadfleet.config.questions import short_hash
from leadfleet.records.base import now
from leadfleet.records.codes import Failure
from leadfleet.records.finding import Finding
from leadfleet.records.note import Reading, Source
from leadfleet.records.page import Page
from leadfleet.records.snapshot import LineHashes
from leadfleet.worker.agent.checks.coverage import Coverage
from leadfleet.worker.agent.navigation import page_at
from leadfleet.worker.agent.sources.readings import reading_of
from leadfleet.worker.agent.sources.site_reader import SiteReader
from leadfleet.worker.fetch.scope import identity, is_on
from leadfleet.worker.page.detect.board_links import board_at
from leadfleet.worker.page.line_changes import Hunk, hunks_between, line_hashes
from leadfleet.worker.page.search_terms import terms_of
from leadfleet.worker.ports import Journal

_SHOWN_WHOLE_BEFORE_FORMAT_4 = 6000  # characters of a page; the model saw no more of a longer one
_LONGEST_BREAKAGE = timedelta(days=7)


class Changes(NamedTuple):
    """Says how the site differs from the pages of one earlier reading."""

    hunks: dict[str, list[Hunk]]  # for each page that differs, by the URL that was asked for
    gone: list[Source]  # the pages that the site no longer has
    out_of_reach: dict[Source, Failure]  # those that could not be read now, and may come back
    is_rewritten: bool  # most of the home page has gone


@dataclass
class Rereading:
    """Holds a site's pages as they are now: its main pages, and those that were read before."""

    reader: SiteReader
    journal: Journal
    pages: dict[str, Page]  # by the URL that was asked for, the home page first
    failures: dict[str, Failure]
    _changes: dict[Reading, Changes] = field(default_factory=dict)

    @classmethod
    def of(
        cls, reader: SiteReader, journal: Journal, findings: Collection[Finding]
    ) -> "Rereading | Failure":
        """Read the site for these findings. Return a failure if another attempt may go better."""
        if isinstance(survey := reader.survey(), Failure):
            return survey
        rereading = cls(reader, journal, survey.pages, survey.failures)
        quoted = {url for finding in findings for url in finding.answer.quoted_urls}
        earlier = dict.fromkeys(page for finding in findings for page in finding.reading.pages[1:])
        for source in earlier:
            if not rereading._is_to_be_read(source, is_quoted=source.url in quoted):
                continue
            result = reader.site.page(source.address)
            if isinstance(result, Page):
                rereading.pages[source.address] = result
            elif result.retryable and not reader.last_attempt:
                return result
            else:
                rereading.failures[source.address] = result
        return rereading

    @cached_property
    def coverage(self) -> Coverage:
        failed = {url: failure.is_gone for url, failure in self.failures.items()}
        return Coverage(self.reader.navigator, self.pages, failed)

    @cached_property
    def reading(self) -> Reading:
        return reading_of(self.pages, self.failures, self.reader.navigator.sitemap)

    @cached_property
    def text_hash(self) -> str:
        """Return a hash of all the lines that were read."""
        return short_hash(repr(sorted(self._hashes.values())))

    def changes_since(self, finding: Finding) -> Changes:
        """Compare the site with the pages that the finding rests on."""
        if finding.reading not in self._changes:
            self._changes[finding.reading] = self._compare(finding)
        return self._changes[finding.reading]

    @cached_property
    def _hashes(self) -> dict[str, LineHashes]:
        return {url: line_hashes(page) for url, page in self.pages.items()}

    def _compare(self, finding: Finding) -> Changes:
        known = self.journal.lines_read_in(finding.visit) if finding.visit else {}
        earlier = finding.reading.pages
        sources = _match(self.pages, earlier)
        hunks = {}
        for url, lines in self._hashes.items():
            source = sources.get(url)
            before = known.get(source) if source else None
            if before is None and source and _was_seen_whole(source, self.pages[url]):
                continue
            if found := hunks_between(before or (), lines):
                hunks[url] = found

        gone, out_of_reach = [], {}
        for source in earlier:
            failure = None if source in sources.values() else self._failure_of(source)
            if failure and failure.is_gone and not self._may_be_broken(source, finding.reading):
                gone.append(source)
            elif failure:
                out_of_reach[source] = failure

        home_url = self.reader.home.url
        removed = sum(len(hunk.removed) for hunk in hunks.get(home_url, ()) if not hunk.is_a_move)
        home_before = known.get(sources[home_url], ()) if home_url in sources else ()
        return Changes(hunks, gone, out_of_reach, is_rewritten=2 * removed > len(home_before))

    def _failure_of(self, source: Source) -> Failure | None:
        addresses = {identity(source.url), identity(source.address)}
        failures = self.failures.items()
        return next((failure for url, failure in failures if identity(url) in addresses), None)

    def _may_be_broken(self, source: Source, earlier: Reading) -> bool:
        """Tell whether a missing page may come back, since a question is still led to it."""
        was_missing = identity(source.address) in map(identity, earlier.missed)
        if was_missing and now() - source.fetched_at > _LONGEST_BREAKAGE:
            return False
        navigator, questions = self.reader.navigator, self.reader.job.version.icp.for_the_model
        urls = (url for q in questions for url in navigator.pointed_to(terms_of(q), self.pages))
        return identity(source.address) in map(identity, urls)

    def _is_to_be_read(self, source: Source, *, is_quoted: bool) -> bool:
        """Tell whether an earlier page is still to be read. Only a quote exceeds the page limit."""
        site = self.reader.site
        if page_at(source.address, self.pages) or self._failure_of(source):
            return False
        if not is_on(source.address, site.domain):
            return board_at(source.address) is not None
        own_pages = [url for url in self.pages if is_on(url, site.domain)]
        return is_quoted or len(own_pages) < self.reader.job.version.max_pages


def _match(pages: dict[str, Page], earlier: Sequence[Source]) -> dict[str, Source]:
    """Return the earlier copy of each page that has one, by the URL that was asked for."""
    if not earlier:
        return {}
    home_url, *inner_urls = pages
    matched = {home_url: earlier[0]}
    for url in inner_urls:
        if source := _source_at([pages[url].url, url], earlier):
            matched[url] = source
    return matched


def _source_at(urls: Iterable[str], earlier: Sequence[Source]) -> Source | None:
    """Find a page by its address or, since a query may be a token, by its path alone."""
    wanted = set(map(identity, urls))
    for source in earlier:
        if not wanted.isdisjoint((identity(source.url), identity(source.address))):
            return source
    paths = {address.partition("?")[0] for address in wanted}
    on_the_path = [s for s in earlier if identity(s.url).partition("?")[0] in paths]
    return on_the_path[0] if len(on_the_path) == 1 else None


def _was_seen_whole(source: Source, page: Page) -> bool:
    """Tell whether a page whose lines were never hashed is certain to have nothing new."""
    has_the_same_text = source.sha256 == page.sha256 and not page.has_added_content
    return has_the_same_text and page.size <= _SHOWN_WHOLE_BEFORE_FORMAT_4
