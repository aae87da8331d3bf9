"""Allows one request at a time to a host, across the fleet, with a rest after each."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial

from leadfleet.config.bounds import Timing
from leadfleet.records.codes import Failure, Reason
from leadfleet.records.journal import Request
from leadfleet.worker.clock import Deadline
from leadfleet.worker.fetch import site_replies
from leadfleet.worker.fetch.scope import Url, web_url
from leadfleet.worker.fetch.transport import Message, Response, Transport
from leadfleet.worker.ports import HostRegistry, Journal

# robots.txt and redirects are not pages. Were a long Crawl-delay to follow them too, not even
# the home page could be read.
_LONGEST_REST_WITHOUT_PAGE_S = 10
_CERTIFICATE_BYTES = 100_000


@dataclass
class HostTurn:
    """Grants the right to make one request to a host. `rest_s` is the delay that will follow it."""

    url: Url
    rest_s: float

    def honour(self, crawl_delay_s: float, *, after_page: bool) -> None:
        """Lengthen the rest to the Crawl-delay of the site's robots.txt."""
        delay_s = crawl_delay_s if after_page else min(crawl_delay_s, _LONGEST_REST_WITHOUT_PAGE_S)
        self.rest_s = max(self.rest_s, delay_s)


@dataclass(frozen=True)
class HostLimiter:
    """Makes an attempt's requests, within each host's rate limit and the attempt's deadline."""

    transport: Transport
    hosts: HostRegistry
    journal: Journal
    timing: Timing
    deadline: Deadline
    sleep: Callable[[float], None]

    @contextmanager
    def take(self, url: Url) -> Iterator[HostTurn | Failure]:
        """Hold the host's turn, unless waiting for it would leave no time to judge."""
        self.sleep(0)  # a worker that is stopping starts no request
        if self.deadline.left_s <= 0:
            yield self.deadline.failure()
            return
        while wait_s := self.hosts.take_turn(url.site, self.timing.request_timeout_s + 5):
            if wait_s > self.deadline.left_s - self.deadline.total_s / 3:
                detail = f"{url.host} asks for more time between requests than the deadline leaves."
                yield Failure(reason=Reason.DEADLINE, detail=detail, retry_after_s=wait_s)
                return
            with self.deadline.running():
                self.sleep(wait_s)
        turn = HostTurn(url, self.timing.host_gap_s)
        try:
            yield turn
        finally:
            self.hosts.end_turn(url.site, turn.rest_s)

    def request(
        self, turn: HostTurn, max_bytes: int, *, text_only: bool = True, validator: str = ""
    ) -> tuple[Response | Failure, Request]:
        """Make the turn's one request, and return its result and its entry for the journal.

        `validator` is a header line, such as "If-None-Match: ...", that makes it conditional.
        """
        left_s = self.deadline.left_s
        timeout_s = min(self.timing.request_timeout_s, left_s)
        name, _, value = validator.partition(": ")
        message = Message(headers={name: value} if validator else {})
        get = partial(self.transport.get, text_only=text_only, message=message)
        with self.deadline.running():
            response = get(turn.url, timeout_s, max_bytes)
            if self.transport.lacks_issuer and self._complete_chain(turn.url, timeout_s):
                response = get(turn.url, timeout_s, max_bytes)
        seconds = left_s - self.deadline.left_s

        if isinstance(response, Failure):
            if self.deadline.left_s <= 0:
                response = self.deadline.failure()
            if response.reason in (Reason.DNS, Reason.PRIVATE_ADDRESS):
                turn.rest_s = 0  # no server was troubled
        else:
            turn.rest_s = max(turn.rest_s, site_replies.retry_after_s(response))
        return response, journal_entry(turn.url, response, seconds)

    def _complete_chain(self, url: Url, timeout_s: float) -> bool:
        """Download the certificates that the host left out, and tell whether they are trusted."""
        from leadfleet.worker.fetch import certificates  # large, and seldom needed

        def download(address: str) -> bytes:
            if (source := web_url(address)) is None:
                return b""
            self.hosts.count_request(source.site)
            started = self.deadline.clock.now()
            with closing(self.transport.fork()) as transport:
                response = transport.get(source, timeout_s / 2, _CERTIFICATE_BYTES, text_only=False)
            seconds = self.deadline.clock.now() - started
            self.journal.record(journal_entry(source, response, seconds))
            if isinstance(response, Response) and response.status == 200:
                return response.body
            return b""

        leaf = self.transport.unverified_certificate(url, timeout_s / 2)
        if not leaf:
            return False
        tls = certificates.with_issuers(self.transport.tls, url.host, leaf, download)
        if tls is None:
            return False
        self.transport.trust(tls)
        return True


def journal_entry(url: Url, response: Response | Failure, seconds: float) -> Request:
    """Return the journal's record of a request and its result."""
    entry = Request(url=str(url), seconds=round(seconds, 3))
    if isinstance(response, Failure):
        return entry.model_copy(update={"error": response.detail})
    redirect = site_replies.redirect_of(response) or ""
    return entry.model_copy(
        update={"status": response.status, "size": len(response.body), "redirect": redirect}
    )
