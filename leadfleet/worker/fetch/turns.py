"""One request at a time to a host, across the fleet, with a rest after each."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from leadfleet.config.bounds import Timing
from leadfleet.records.journal import Request
from leadfleet.records.outcome import Failure, Reason
from leadfleet.worker.clock import Deadline
from leadfleet.worker.fetch import replies
from leadfleet.worker.fetch.scope import Url
from leadfleet.worker.fetch.transport import Response, Transport
from leadfleet.worker.ports import HostBook

# robots.txt and redirects are not pages. Were a long Crawl-delay to follow them too, not even
# the home page could be read.
_LONGEST_REST_WITHOUT_PAGE_S = 10


@dataclass
class HostTurn:
    url: Url
    rest_s: float

    def honour(self, crawl_delay_s: float, *, after_page: bool) -> None:
        delay_s = crawl_delay_s if after_page else min(crawl_delay_s, _LONGEST_REST_WITHOUT_PAGE_S)
        self.rest_s = max(self.rest_s, delay_s)


@dataclass(frozen=True)
class Turns:
    transport: Transport
    hosts: HostBook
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
        self, turn: HostTurn, max_bytes: int, *, text_only: bool = True
    ) -> tuple[Response | Failure, Request]:
        """Make the turn's one request. Returns its result, and its entry for the journal."""
        left_s = self.deadline.left_s
        timeout_s = min(self.timing.request_timeout_s, left_s)
        with self.deadline.running():
            response = self.transport.get(turn.url, timeout_s, max_bytes, text_only=text_only)
        url, seconds = str(turn.url), round(left_s - self.deadline.left_s, 3)

        if isinstance(response, Failure):
            if self.deadline.left_s <= 0:
                response = self.deadline.failure()
            if response.reason in (Reason.DNS, Reason.PRIVATE_ADDRESS):
                turn.rest_s = 0  # no server was troubled
            return response, Request(url=url, seconds=seconds, error=response.detail)
        turn.rest_s = max(turn.rest_s, replies.retry_after_s(response))
        return response, Request(
            url=url,
            seconds=seconds,
            status=response.status,
            size=len(response.body),
            redirect=replies.redirect_of(response) or "",
        )
