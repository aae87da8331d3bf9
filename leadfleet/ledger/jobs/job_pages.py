"""Holds the pages that one job works with: those that it has read, and the company's snapshot."""

from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from leadfleet.domains.names import is_covered
from leadfleet.ledger.companies import snapshots
from leadfleet.ledger.store import Store
from leadfleet.records.base import now
from leadfleet.records.journal import Event
from leadfleet.records.page import Page
from leadfleet.records.snapshot import ShownText, Snapshot
from leadfleet.records.website import is_row_key


class JobPages:
    """Keeps the job's own copy of each page until it ends, so that its transcript cannot change."""

    def __init__(self, store: Store, stored: Mapping[str, bytes], keep: timedelta) -> None:
        """Load the job's `stored` hash of pages. A page lasts for `keep` from its fetch."""
        self.usable: dict[str, Page] = {}
        self.outdated: dict[str, Page] = {}
        self.shown: dict[str, ShownText] = {}  # of the usable pages
        self._store = store
        self._keep = keep
        self._own = snapshots.unpack_loose(stored)

    def choose(
        self, domains: Iterable[str], is_usable: Callable[[Page], bool], paid_for: Collection[str]
    ) -> dict[str, Page]:
        """Sort the job's and these domains' pages into usable and outdated ones.

        A transcript that has been paid for keeps the pages that it was shown. Return the usable
        pages of which the job has no copy yet.
        """
        latest = self._own
        for domain in domains:
            theirs = snapshots.read_snapshot(self._store, domain).snapshot
            latest = latest.merged(theirs, pinned=_among(self._own.pages, paid_for))
        pinned = _among(latest.pages, paid_for)
        oldest = now() - self._keep

        def will_do(url: str, page: Page) -> bool:
            return url in pinned or (page.fetched_at >= oldest and is_usable(page))

        usable = latest.only(url for url, page in latest.pages.items() if will_do(url, page))
        self.usable = dict(usable.pages)
        self.shown = dict(usable.shown)
        self.outdated = {url: page for url, page in latest.pages.items() if url not in self.usable}
        own = self._own.pages
        return {url: page for url, page in self.usable.items() if page is not own.get(url)}

    def add(self, pages: Mapping[str, Page], events: Iterable[Event]) -> list[bytes]:
        """Take in pages and the texts shown in these events. Return the fields that store them."""
        self.usable.update(pages)
        shown = snapshots.texts_shown_to_model(events, self.usable)
        self.shown.update(shown)
        if pages or shown:
            kept = self._own.only(self._own.pages.keys() - pages.keys())
            pages_now = kept.pages | dict(pages)
            self._own = Snapshot(pages=pages_now, shown=kept.shown | shown)
        return snapshots.pack_loose(pages, shown, self.usable)

    @property
    def remaining_ttl_ms(self) -> int:
        """Return how long the job's own pages are still to be kept."""
        return snapshots.remaining_ttl_ms(self._own.pages.values(), self._keep)

    def share(self, domain: str, site: str, save: Callable[..., Any]) -> None:
        """Merge the job's pages into the snapshot of `site`, by calling `save`.

        A page that only redirects to the site goes into the snapshot of `domain`. A look-up has
        read other companies' sites too, and those pages go nowhere.
        """
        pages = self._own.pages
        if is_row_key(domain):
            hosts = {url: urlsplit(url).hostname or "" for url in pages}
            pages = {url: page for url, page in pages.items() if is_covered(hosts[url], [site])}
        by_company: dict[str, list[str]] = {}
        for url, page in pages.items():
            by_company.setdefault(domain if page.moved_to else site, []).append(url)
        for company, urls in by_company.items():
            while not self._try_to_share(company, self._own.only(urls), save):
                pass

    def _try_to_share(self, company: str, ours: Snapshot, save: Callable[..., Any]) -> bool:
        theirs, checksum = snapshots.read_snapshot(self._store, company)
        merged = theirs.merged(ours).since(now() - self._keep)
        if merged == theirs or not merged.pages:
            return True
        remaining_ttl_ms = snapshots.remaining_ttl_ms(merged.pages.values(), self._keep)
        answer = save(company, checksum, snapshots.pack_snapshot(merged), remaining_ttl_ms)
        return bool(answer == b"ok")


def _among(pages: Mapping[str, Page], urls: Collection[str]) -> set[str]:
    """Return the keys of the pages that have one of these URLs, before or after redirects."""
    return {asked for asked, page in pages.items() if asked in urls or page.url in urls}
