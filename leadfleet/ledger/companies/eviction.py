"""Keeps a ledger within a size, by having the oldest pages expire early.

Redis's own eviction cannot do this, since it would also take leases and the pages of running jobs.
"""

from leadfleet.ledger import keys
from leadfleet.ledger.store import Store

_KEYS_SCANNED = 2000  # at each step
_FEWEST_COMPARED = 20  # among fewer, even the oldest may be new, and they take little room
_PREFIX = keys.snapshot_key("")


class SnapshotEviction:
    """Removes the oldest quarter of a sample of snapshots, while the ledger is too large."""

    def __init__(self, store: Store, max_bytes: int) -> None:
        self._store = store
        self._max_bytes = max_bytes
        self._cursor = 0

    def step(self) -> int:
        """Do a few milliseconds of the work, and return how many snapshots it has removed."""
        store = self._store
        if store.info().get("used_memory", 0) <= self._max_bytes:
            return 0
        scan = ("SCAN", self._cursor, "MATCH", f"{_PREFIX}*", "COUNT", _KEYS_SCANNED)
        self._cursor, found = store.command(*scan)
        names = (key.decode().removeprefix(_PREFIX) for key in found)
        domains = [name for name in names if ":" not in name]  # the others are second parts
        if len(domains) < _FEWEST_COMPARED:
            return 0
        times_left = store.commands([("PTTL", keys.snapshot_key(domain)) for domain in domains])
        oldest = sorted(zip(times_left, domains, strict=True))[: len(domains) // 4]
        store.command("DEL", *(key for _, domain in oldest for key in keys.snapshot_keys(domain)))
        return len(oldest)
