"""Shares what the fleet knows of web hosts: whose turn it is, robots.txt, and which answer."""

import itertools
import math
import zlib

from leadfleet.ledger.jobs.lease import Deferred, Lease
from leadfleet.ledger.store import milliseconds

_ROBOTS_TTL_S = 24 * 3600  # the longest that RFC 9309 lets a copy be used
_LONGEST_BOARD_WAIT_S = 2
_MAX_BOARD_REST_S = 60  # a board that rests for longer is left unread


class Hosts:
    """Coordinates one job's requests with the fleet's. A turn is a lock on one host."""

    def __init__(self, lease: Lease) -> None:
        self._lease = lease
        self._store = lease.store
        self._turns = itertools.count()
        self._boards_begun: set[str] = set()
        self._owner = self._next_owner()

    def take_turn(self, host: str, hold_s: float) -> float:
        """Lock the host and count a request. Return 0, or the seconds to wait if it is locked."""
        wait_ms = self._lease.fenced("take_turn", host, self._owner, milliseconds(hold_s))
        return int(wait_ms) / 1000

    def end_turn(self, host: str, rest_s: float) -> None:
        """Unlock the host, which nobody can then lock for `rest_s`."""
        self._store.script("end_turn", [], host, self._owner, milliseconds(rest_s))
        self._owner = self._next_owner()

    def count_request(self, host: str) -> None:
        """Count a request that needs no turn."""
        self._lease.fenced("count_request", host, f"{self._lease.token}.{next(self._turns)}")

    def board_turn(self, host: str, gap_s: float, rest_s: float = 0) -> float:
        """Return the seconds until our request to a job board may start.

        Requests are `gap_s` apart, and `rest_s` is a pause that the board has asked of everyone.
        Raise Deferred if the wait is too long to hold a thread for, and return infinity if it is
        too long to hold the run open for.
        """
        # A list may take several requests. To hand the job back between them would lose the
        # earlier ones, and a busy board might then never be read to its end.
        has_begun = host in self._boards_begun
        longest_wait_s = _MAX_BOARD_REST_S if has_begun else _LONGEST_BOARD_WAIT_S
        times = map(milliseconds, (gap_s, longest_wait_s, rest_s, _MAX_BOARD_REST_S))
        answer, wait_ms = self._lease.fenced("board_turn", host, *times)
        if answer == b"closed":
            return math.inf
        if answer == b"later":
            raise Deferred(f"waiting for {host}", wait_ms / 1000)
        self._boards_begun.add(host)
        return int(wait_ms) / 1000

    def robots(self, origin: str) -> str | None:
        """Return the origin's cached robots.txt, or None if it is not cached."""
        stored = self._store.command("GET", f"lf:robots:{origin}")
        return None if stored is None else zlib.decompress(stored).decode()

    def cache_robots(self, origin: str, text: str) -> None:
        """Cache the origin's robots.txt for a day."""
        packed = zlib.compress(text.encode())
        self._store.command("SET", f"lf:robots:{origin}", packed, "EX", _ROBOTS_TTL_S)

    def answered(self, origin: str) -> None:
        """Record that this origin has just answered a request."""
        self._store.script("witness", [self._lease.run_key], origin)

    def recent_origins(self) -> list[str]:
        """Return the origins that answered last, which can show whether the network is up."""
        origins = self._store.command("LRANGE", f"{self._lease.run_key}:witnesses", 0, -1)
        return [origin.decode() for origin in origins]

    def _next_owner(self) -> str:
        lease = self._lease
        job = lease.job
        return f"{lease.run_key} {job.version} {job.domain} {lease.token}.{next(self._turns)}"
