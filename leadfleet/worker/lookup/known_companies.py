"""Finds the companies of a given name among those that any run has judged."""

import threading
import time
from collections import defaultdict
from contextlib import suppress

from leadfleet.domains.company_names import name_key
from leadfleet.domains.guesses import valid_domains
from leadfleet.errors import Fault
from leadfleet.ledger.runs import ranking
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.ledger.store import Store

MAX_KNOWN = 3
_KEEP_S = 60


class KnownCompanies:
    """Indexes the ledger's companies by name. The threads of a process share one instance.

    The runs' own indexes hold the names, so the ledger stores nothing for this, and nothing is
    read until a name is looked up.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._domains: dict[str, dict[str, None]] = {}
        self._expires_at = float("-inf")
        self._lock = threading.Lock()

    def named(self, name: str) -> list[str]:
        """Return up to MAX_KNOWN domains whose sites went by this name, the latest first."""
        with self._lock:
            if time.monotonic() >= self._expires_at:
                self._domains = self._read()
                self._expires_at = time.monotonic() + _KEEP_S
            return valid_domains(self._domains.get(name_key(name), ()))[:MAX_KNOWN]

    def _read(self) -> dict[str, dict[str, None]]:
        found: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for run in all_runs(self._store):
            with suppress(Fault):  # it has just been deleted
                for domains, names in ranking.members(run, ranking.groups(run)):
                    for domain, name in zip(domains, names, strict=True):
                        found[name_key(name)][domain] = None
        return found
