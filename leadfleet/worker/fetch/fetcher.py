"""Reads pages of one domain. Every hop of every redirect passes every rule here."""

from collections.abc import Callable
from typing import Protocol

from leadfleet.records.journal import Ending, Request
from leadfleet.records.outcome import Failure, Reason
from leadfleet.records.page import Page
from leadfleet.worker.fetch import replies, robots
from leadfleet.worker.fetch.robots import Robots
from leadfleet.worker.fetch.scope import Url, web_url
from leadfleet.worker.fetch.transport import Response
from leadfleet.worker.fetch.turns import Turns
from leadfleet.worker.ports import Journal

NO_ANSWER = (Reason.DNS, Reason.UNREACHABLE, Reason.TLS, Reason.TIMEOUT)


class Network(Protocol):
    def answered(self, url: str) -> None: ...

    def waited_out_outage(self) -> bool:
        """After a site gave no answer: whether the fault was ours, and has now passed."""


class Fetcher:
    def __init__(
        self,
        domain: str,
        *,
        turns: Turns,
        journal: Journal,
        network: Network,
    ) -> None:
        self.domain = domain
        self._turns = turns
        self._hosts = turns.hosts
        self._timing = turns.timing
        self._journal = journal
        self._network = network
        self._home: Page | None = None
        self._robots: dict[str, Robots] = {}
        self._redirects = _interrupted_redirects(journal)

    def home(self) -> Page | Failure:
        hosts = (self.domain, f"www.{self.domain}")
        starts = [Url(scheme, host, "/") for scheme in ("https", "http") for host in hosts]
        for start in starts:
            if page := self._journal.pages.get(str(start)):
                self._home = page
                return page
        home = self._despite_outages(lambda: self._first_to_answer(starts))
        if isinstance(home, Page):
            self._home = home
            self._network.answered(home.url)
        return home

    def page(self, url: str) -> Page | Failure:
        start = web_url(url)
        if start is None or not start.within(self.domain):
            raise ValueError(f"{url!r} is not on {self.domain}")
        return self._journal.pages.get(url) or self._despite_outages(lambda: self._follow(start))

    def _despite_outages(self, read: Callable[[], Page | Failure]) -> Page | Failure:
        while True:
            left_s = self._turns.deadline.left_s
            result = read()
            silent = isinstance(result, Failure) and result.reason in NO_ANSWER
            if not (silent and self._network.waited_out_outage()):
                return result
            self._turns.deadline.left_s = left_s

    def _first_to_answer(self, starts: list[Url]) -> Page | Failure:
        failures: dict[Url, Failure] = {}
        for start in starts:
            if any(u.host == start.host and f.reason is Reason.DNS for u, f in failures.items()):
                continue
            result = self._follow(start, failures)
            if isinstance(result, Page) or result.reason not in NO_ANSWER:
                return result
            failures[start] = result
        # That `www.` does not exist says less than how the other name failed.
        return min(failures.values(), key=lambda failure: failure.reason is Reason.DNS)

    def _follow(self, start: Url, failed: dict[Url, Failure] | None = None) -> Page | Failure:
        url = start
        for _ in range(self._timing.max_redirects + 1):
            if failed and url in failed:
                return failed[url]
            result = self._redirects.get(str(url)) or self._hop(url, start)
            if not isinstance(result, str):
                return result
            target = web_url(result, str(url))
            if target is None or not target.within(self.domain):
                return replies.leaves_scope(url, result)
            url = target
        detail = f"{start} redirects more than {self._timing.max_redirects} times."
        return Failure(reason=Reason.HTTP_ERROR, detail=detail)

    def _hop(self, url: Url, start: Url) -> Page | Failure | str:
        rules = self._robots_for(url)
        if isinstance(rules, Failure):
            return rules
        if not rules.allows(url):
            detail = f"The site's robots.txt does not allow {url}"
            return Failure(reason=Reason.ROBOTS_DISALLOWED, detail=detail)

        with self._turns.take(url) as turn:
            if isinstance(turn, Failure):
                return turn
            response, request = self._turns.request(turn, self._timing.max_page_bytes)
            turn.honour(rules.crawl_delay_s, after_page=not request.redirect)
        result = response if isinstance(response, Failure) else replies.read_page(response, url)
        if isinstance(result, str):
            request = request.model_copy(update={"redirect": result})
        if isinstance(result, Page) and self._home and start.target != "/":
            result = result.without_menus_of(self._home)
        pages = {str(start): result} if isinstance(result, Page) else None
        self._journal.record(request, pages=pages)
        return result

    def _robots_for(self, page: Url) -> Robots | Failure:
        if page.origin not in self._robots:
            text = self._robots_text(
                page._replace(target="/robots.txt"), self._timing.max_redirects
            )
            if isinstance(text, Failure):
                return text
            self._robots[page.origin] = Robots(text)
        return self._robots[page.origin]

    def _robots_text(self, url: Url, redirects_left: int) -> str | Failure:
        """The rules that `url` leads to. A file that is missing, or off the domain, has none."""
        shared = url.target == "/robots.txt"
        if shared and (known := self._hosts.robots(url.origin)) is not None:
            return known
        if (reference := self._redirects.get(str(url))) is None:
            with self._turns.take(url) as turn:
                if isinstance(turn, Failure):
                    return turn
                # Another worker may have fetched it while this one waited.
                if shared and (known := self._hosts.robots(url.origin)) is not None:
                    return known
                response, request = self._turns.request(turn, robots.MAX_BYTES, text_only=False)
                result = _rules_in(response, url)
                if isinstance(result, str) and not request.redirect:
                    turn.honour(Robots(result).crawl_delay_s, after_page=False)
                    if shared:
                        self._hosts.keep_robots(url.origin, result)
            self._journal.record(request)
            if not (reference := request.redirect):
                return result

        target = web_url(reference, str(url))
        follows = target is not None and target.within(self.domain) and redirects_left > 0
        result = self._robots_text(target, redirects_left - 1) if target and follows else ""
        if shared and isinstance(result, str):
            self._hosts.keep_robots(url.origin, result)
        return result


def _rules_in(response: Response | Failure, url: Url) -> str | Failure:
    if isinstance(response, Failure):
        return response
    if response.status == 429 or 500 <= response.status < 600:
        return replies.read_error(response, url, Reason.ROBOTS_UNAVAILABLE)
    return robots.robots_text(response.body) if 200 <= response.status < 300 else ""


def _interrupted_redirects(journal: Journal) -> dict[str, str]:
    """Hops already made by an attempt that was cut short. After a failure, all are made afresh."""
    redirects: dict[str, str] = {}
    for event in journal.events:
        if isinstance(event, Request) and event.redirect:
            redirects[event.url] = event.redirect
        elif isinstance(event, Ending) and event.result != "handed_back":
            redirects.clear()
    return redirects
