"""Fetches one domain's site: finds its home page, and reads each page only once."""

import hashlib
from collections.abc import Callable
from functools import partial
from typing import Protocol

from leadfleet.records.base import now
from leadfleet.records.codes import Failure, Reason
from leadfleet.records.journal import Attempt, Ending, Opening
from leadfleet.records.note import Reading
from leadfleet.records.page import Extent, Page
from leadfleet.worker.fetch import site_replies, sitemap
from leadfleet.worker.fetch.job_lists import read_board
from leadfleet.worker.fetch.limiter import HostLimiter
from leadfleet.worker.fetch.loading import Loader
from leadfleet.worker.fetch.scope import Url, identity, is_on, web_url
from leadfleet.worker.page.detect import obstacles
from leadfleet.worker.page.detect.board_links import Board, board_at
from leadfleet.worker.ports import Renderer

NO_ANSWER = (Reason.DNS, Reason.UNREACHABLE, Reason.TLS, Reason.TIMEOUT)
_NOT_THE_SITE = (
    Reason.HTTP_ERROR,
    Reason.BLOCKED,
    Reason.ROBOTS_UNAVAILABLE,
    Reason.PARKED,
    Reason.NEEDS_JAVASCRIPT,
)
_PERMANENT_GAPS = (Extent.CONTROL, Extent.ITEM)  # another try would not read these either


class Network(Protocol):
    """Tells a dead site from an outage of our own network."""

    def answered(self, url: str) -> None:
        """Note that a site has answered, which shows that the network is up."""

    def waited_out_outage(self) -> bool:
        """If our own network is down, wait until it is back. Tell whether it was down."""


class Fetcher:
    """Gives one attempt the pages of a site, from the journal's cache where it can."""

    def __init__(
        self,
        domain: str,
        entry: str = "",
        *,
        limiter: HostLimiter,
        network: Network,
        renderer: Renderer | None,
        last_attempt: bool,
    ) -> None:
        """`entry` is the address that a move led to, for when the domain has no home page."""
        self.domain = domain
        self._entry = web_url(entry)
        self._limiter = limiter
        self._journal = limiter.journal
        self._network = network
        self._last_attempt = last_attempt
        self._loader = Loader(domain, limiter, renderer)
        self._sitemap_key = f"sitemap:{domain}"
        self._home: Page | Failure | None = None
        self._failures: dict[str, Failure] = {}

    def home(self) -> Page | Failure:
        """Return the home page, trying https and http, with and without `www.`."""
        # Not a cached_property: before Python 3.12, those share one lock among all instances.
        if self._home is None:
            self._home = self._find_home()
        return self._home

    def page(self, url: str) -> Page | Failure:
        """Return a page of the site, or the job board at `url`."""
        earlier_failure = self._failures.get(url)
        if earlier_failure and not earlier_failure.retryable:
            return earlier_failure
        board = None if is_on(url, self.domain) else board_at(url)
        result = self._board(board) if board else self._page(url)
        if isinstance(result, Failure):
            self._failures[url] = result
        return result

    def stored(self, url: str) -> Page | None:
        """Return the cached page for `url`, if there is one, without making a request."""
        page = self._journal.pages.get(url)
        return None if page is None or page.missing else page

    def failure_of(self, url: str) -> Failure | None:
        """Return why this attempt could not read `url`, if it tried and failed."""
        return self._failures.get(url)

    def confirm(self, reading: Reading) -> Reading | None:
        """Return the reading dated now, if conditional requests show that nothing has changed.

        This needs none of the pages' text, and is for when the cached text has expired.
        """
        pages = reading.pages
        cached = self._journal.pages | self._journal.outdated
        if not all(page.validator and is_on(page.url, self.domain) for page in pages):
            return None
        if not pages or any(page.url == pages[0].url for page in cached.values()):
            return None
        probes = [(page.url, page.validator, {304}) for page in pages]
        probes += ((url, "", {404, 410}) for url in reading.missed)
        for address, validator, expected in probes:
            url = web_url(address) if is_on(address, self.domain) else None
            if url is None or self._loader.status_of(url, validator) not in expected:
                return None
        if reading.sitemap and self._sitemap(pages[0].url).sha256 != reading.sitemap:
            return None
        moment = now()
        renewed = tuple(page.model_copy(update={"fetched_at": moment}) for page in pages)
        return reading.model_copy(update={"at": moment, "read_at": moment, "pages": renewed})

    def stored_sitemap(self) -> Page | None:
        """Return the cached sitemap, if there is one, without making a request."""
        return self._journal.pages.get(self._sitemap_key)

    def sitemap(self) -> Page:
        """Return the sitemap as a page of links. The home page must have been read."""
        assert isinstance(self._home, Page)
        return self.stored_sitemap() or self._sitemap(self._home.url)

    def free_memory(self) -> None:
        """Drop what only makes the next pages quicker to read."""
        self._loader.cache.free_memory()

    def remember_move(self, target: str) -> None:
        """Cache the site's redirect to another domain, so that it is not requested again."""
        start = f"https://{self.domain}/"
        stored = self._stored(start)
        if stored and stored.moved_to:
            return
        page = Page(url=start, fetched_at=now(), sha256="", moved_to=target, loads=())
        self._journal.record(pages={start: page})

    def _board(self, board: Board) -> Page | Failure:
        if (stored := self._journal.pages.get(board.url)) is not None:
            return stored
        page = read_board(board, self._limiter)
        if isinstance(page, Page):
            self._journal.record(pages={board.url: page})
        return page

    def _page(self, url: str) -> Page | Failure:
        start = web_url(url)
        home = self.home()
        if start is None or not start.within(self.domain) or isinstance(home, Failure):
            raise ValueError(f"{url!r} is not a page of a site at {self.domain}")
        load = partial(self._loader.page, start, home)
        page = self._stored(url) or self._retry_after_outages(load)
        if isinstance(page, Failure):
            # If a retry fails, the copy from the first try still serves.
            page = self.stored(url) or self._cache_if_dead(url, start, home, page)
        if isinstance(page, Page) and page.missing:
            return Failure(reason=Reason.HTTP_ERROR, detail=page.missing)
        if isinstance(page, Failure) or start.identity == self.domain:
            return page
        if obstacles.says_not_found(page):
            return Failure(reason=Reason.HTTP_ERROR, detail=f"{url} says that it was not found.")
        if page.body == home.body:
            return Failure(reason=Reason.HTTP_ERROR, detail=f"{url} only shows the home page.")
        return page

    def _cache_if_dead(self, url: str, start: Url, home: Page, failure: Failure) -> Failure:
        """Store a dead link as a page is stored, so that the next question does not ask again."""
        if self._is_a_dead_subdomain(start, home, failure):
            failure = Failure(reason=Reason.HTTP_ERROR, detail=failure.detail)
        if failure.reason is Reason.HTTP_ERROR and failure.is_gone:
            dead = Page(url=url, fetched_at=now(), sha256="", missing=failure.detail, loads=())
            self._journal.record(pages={url: dead})
        return failure

    def _is_a_dead_subdomain(self, url: Url, home: Page, failure: Failure) -> bool:
        """Tell whether a link leads to another host that, after every try, is not there."""
        is_elsewhere = not identity(home.url).startswith(url.site)
        is_final = self._last_attempt or not failure.retryable
        return is_elsewhere and is_final and failure.reason in (Reason.DNS, Reason.UNREACHABLE)

    def _sitemap(self, home_url: str) -> Page:
        home = web_url(home_url)
        assert home is not None
        rules = self._loader.robots.rules_for(home)
        usual = f"{home.origin}/sitemap.xml"
        named = [] if isinstance(rules, Failure) else rules.sitemaps
        download = partial(self._loader.file, max_bytes=sitemap.MAX_BYTES)
        links, cut = sitemap.listed_links(named, self.domain, download)
        if not links and usual not in named:
            links, usual_is_cut = sitemap.listed_links([usual], self.domain, download)
            cut = cut or usual_is_cut
        urls = sorted(link.url for link in links)
        digest = hashlib.sha256(" ".join(urls).encode()).hexdigest()
        page = Page(
            url=self._sitemap_key,
            fetched_at=now(),
            sha256=digest[:8],
            links=links,
            cut=cut,
            loads=(),
        )
        self._journal.record(pages={page.url: page})
        return page

    def _find_home(self) -> Page | Failure:
        hosts = (self.domain, f"www.{self.domain}")
        starts = [Url(scheme, host, "/") for scheme in ("https", "http") for host in hosts]
        if self._entry and self._entry not in starts:
            starts.append(self._entry)
        stored: dict[Url, Page] = {}
        for url in starts:
            cached = self._stored(str(url))
            if cached and not cached.missing:
                stored[url] = cached
        latest_first = sorted(stored.values(), key=lambda page: page.fetched_at, reverse=True)
        best = min(latest_first, key=_is_not_the_site, default=None)
        if best and (self._is_being_judged() or not _is_not_the_site(best)):
            return site_replies.leaves_scope(starts[0], best.moved_to) if best.moved_to else best
        home = self._retry_after_outages(lambda: self._first_site(starts, dict(stored)))
        if isinstance(home, Page):
            self._network.answered(home.url)
            return home
        earlier = (self.stored(str(url)) for url in starts)
        return next((page for page in earlier if page and not page.moved_to), home)

    def _stored(self, url: str) -> Page | None:
        """Return the cached page, unless it should be fetched again.

        A requeue retries a page that was not read whole, and a move that led to a failure.
        """
        page = self._journal.pages.get(url)
        if page is None:
            return None
        events = self._journal.events
        if page.moved_to:
            failures = (e for e in events if isinstance(e, Ending) and e.result == "failed")
            has_failed_since = any(page.fetched_at <= failure.at for failure in failures)
            return None if has_failed_since else page
        first = events[0]
        is_from_an_earlier_round = (
            isinstance(first, Attempt) and first.round > 1 and page.fetched_at < first.at
        )
        has_gaps = page.missing or any(part.extent not in _PERMANENT_GAPS for part in page.unread)
        is_worth_a_retry = is_from_an_earlier_round and (has_gaps or _is_not_the_site(page))
        if is_worth_a_retry and not self._is_being_judged():
            return None
        return page

    def _is_being_judged(self) -> bool:
        """Tell whether the model has been shown the pages, after which none may change."""
        return any(isinstance(event, Opening) for event in self._journal.events)

    def _retry_after_outages(self, read: Callable[[], Page | Failure]) -> Page | Failure:
        """Call `read`, and again with its time refunded whenever our own network was down."""
        while True:
            left_s = self._limiter.deadline.left_s
            result = read()
            silent = isinstance(result, Failure) and result.reason in NO_ANSWER
            if not (silent and self._network.waited_out_outage()):
                return result
            self._limiter.deadline.left_s = left_s

    def _first_site(self, starts: list[Url], known: dict[Url, Page | Failure]) -> Page | Failure:
        """Return the first of `starts` that has the site, or else the most informative result.

        A host's other scheme is tried if it is silent, and the other host if it has no site.
        """
        done_with: set[str] = set()
        for start in starts:
            if start.host in done_with and start.target == "/":
                continue
            result = self._loader.home(start, known)
            known[start] = result
            silent = isinstance(result, Failure) and result.reason in NO_ANSWER
            if not (silent or _is_not_the_site(result)):
                return result
            is_transient = isinstance(result, Failure) and result.retryable and not silent
            if is_transient and not self._last_attempt:
                return result  # a server in trouble is not asked twice at once
            if not silent or (isinstance(result, Failure) and result.reason is Reason.DNS):
                done_with.add(start.host)
        return min(known.values(), key=_uninformative_last)


def _is_not_the_site(result: Page | Failure) -> bool:
    """Tell whether a host answered with something else, such as an error or a parked page."""
    if isinstance(result, Failure):
        return result.reason in _NOT_THE_SITE and not result.is_challenge
    return obstacles.is_placeholder(result) or obstacles.says_not_found(result)


def _uninformative_last(result: Page | Failure) -> tuple[bool, bool]:
    """Sort answers first, then silence, and last a name that is not in DNS."""
    if isinstance(result, Page):
        return False, False
    return result.reason in NO_ANSWER, result.reason is Reason.DNS
