"""Tells a dead site from a dead network: in an outage, sites that answered before fail too."""

import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from leadfleet.ledger.fleet.hosts import Hosts
from leadfleet.ledger.jobs.lease import Lease
from leadfleet.worker.clock import AwakeClock
from leadfleet.worker.fetch.route import Route
from leadfleet.worker.fetch.scope import web_url
from leadfleet.worker.fetch.transport import Transport

_PROBE_EVERY_S = 1
_PROBE_TIMEOUT_S = 3
_WAIT_BEFORE_PROBING_S = 0.5
# Sites that are done with are left alone until this many domains in a row have been silent.
_SUSPICIOUS_STREAK = 8


class NetworkProbe:
    """Finds out whether this process's network is up. Its threads share each probe."""

    def __init__(self, route: Route, clock: AwakeClock, api_reachable: Callable[[], bool]) -> None:
        self._route = route
        self._clock = clock
        self._api_reachable = api_reachable
        self._lock = threading.Lock()
        self._silent: set[str] = set()
        self._probed_at = self._up_at = float("-inf")

    def saw_answer(self) -> None:
        """Note that a site has just answered."""
        self._up_at = time.monotonic()
        self._silent.clear()

    def is_up(self, silent_domain: str | None, recent_origins: Callable[[], list[str]]) -> bool:
        """Tell whether anything answers after this call begins, probing if need be.

        `recent_origins` returns the origins of sites that have answered before. A `silent_domain`
        of None stands for guessed domains, whose silence is usual and so adds to no streak.
        """
        asked_at = time.monotonic()
        if silent_domain and len(self._silent) < _SUSPICIOUS_STREAK:
            self._silent.add(silent_domain)
        with self._lock:
            while self._up_at < asked_at and self._probed_at < asked_at:
                # The short wait lets another site answer, or the streak show.
                earliest = asked_at + _WAIT_BEFORE_PROBING_S
                next_probe_at = max(self._probed_at + _PROBE_EVERY_S, earliest)
                if time.monotonic() < next_probe_at:
                    time.sleep(0.05)
                    continue
                self._probed_at = time.monotonic()
                if self._probe(recent_origins(), has_no_streak=silent_domain is None):
                    self._up_at = self._probed_at
            return self._up_at >= asked_at

    def _probe(self, origins: list[str], *, has_no_streak: bool) -> bool:
        needs_a_site = has_no_streak or len(self._silent) >= _SUSPICIOUS_STREAK
        # One witness is too few: it may itself have died.
        asks_only_sites = needs_a_site and len(origins) >= 2
        with closing(Transport(self._route, self._clock)) as transport:
            if not asks_only_sites and self._proxy_or_api_answers(transport):
                return True
            urls = filter(None, map(web_url, origins))
            return any(transport.reaches(url, _PROBE_TIMEOUT_S) for url in urls)

    def _proxy_or_api_answers(self, transport: Transport) -> bool:
        if self._route.proxy:
            return transport.reaches_proxy(_PROBE_TIMEOUT_S)
        return self._api_reachable()


@dataclass(frozen=True)
class NetworkWatch:
    """Lets one attempt wait out a network outage, and reports the outage to the ledger."""

    probe: NetworkProbe
    lease: Lease
    hosts: Hosts
    sleep: Callable[[float], None]

    def answered(self, url: str) -> None:
        """Note that a site has answered, and keep its origin for later probes."""
        self.probe.saw_answer()
        origin = "/".join(url.split("/")[:3])
        self.hosts.answered(origin)

    def waited_out_outage(self, *, after_guesses: bool = False) -> bool:
        """If the network is down, wait until it is back. Tell whether it was down."""
        waited = False
        silent_domain = None if after_guesses else self.lease.job.domain
        while not self.probe.is_up(silent_domain, self.hosts.recent_origins):
            waited = True
            self.lease.outages.report_outage("network", 2)
            self.lease.check()
            self.sleep(0)  # raises if the worker is stopping
        if waited:
            self.lease.outages.end_outage("network")
        return waited


@dataclass
class CandidateWatch:
    """Watches the network for a domain that may not exist, from when it has first answered."""

    watch: NetworkWatch
    exists: bool = False

    def answered(self, url: str) -> None:
        self.exists = True
        self.watch.answered(url)

    def waited_out_outage(self) -> bool:
        return self.exists and self.watch.waited_out_outage()
