"""Tracks domains that redirect to another site: which job reads it, and if it is suppressed."""

import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from leadfleet.ledger.runs.run import Run
from leadfleet.records.base import Record
from leadfleet.records.chunks import batched


class LastRead(Record):
    """Describes the last attempt to read a run's suppression list from its source."""

    stamp: str  # it differs once the source has changed
    at: datetime
    warnings: tuple[str, ...] = ()  # if the attempt failed


@dataclass(frozen=True)
class Suppressed:
    """Holds the ledger's copy of a run's suppression list.

    Added leads are checked here, and so is the site that a domain moves to.
    """

    run: Run

    def __contains__(self, domain: object) -> bool:
        return bool(self.run.store.command("SISMEMBER", self._key, str(domain)))

    def all(self) -> set[str]:
        return {domain.decode() for domain in self.run.store.command("SMEMBERS", self._key)}

    def is_known(self) -> bool:
        """Tell whether the copy can be relied on. A run from an older release may lack it."""
        return not self.run.options().suppress or bool(self.run.store.command("EXISTS", self._key))

    def last_read(self) -> LastRead | None:
        """Return what `record_read` has stored since the copy was last replaced."""
        stored = self.run.store.command("GET", f"{self._key}:read")
        return LastRead.model_validate_json(stored) if stored else None

    def record_read(self, read: LastRead) -> None:
        self.run.store.command("SET", f"{self._key}:read", read.model_dump_json())

    def replace(self, domains: Collection[str]) -> None:
        """Replace the whole list, so that no worker sees only a part of it."""
        store = self.run.store
        store.command("UNLINK", f"{self._key}:read")
        if not domains:
            store.command("UNLINK", self._key)
            return
        draft = (
            f"{self._key}:draft:{secrets.token_hex(4)}"  # another process may be writing one too
        )
        for batch in batched(domains):
            store.command("SADD", draft, *batch)
        # A copy, since a rename could not be repeated if its reply were lost.
        store.command("COPY", draft, self._key, "REPLACE")
        store.command("UNLINK", draft)

    @property
    def _key(self) -> str:
        return f"{self.run.key}:suppressed"


def suppress(run: Run, sites: Mapping[str, str]) -> None:
    """Take domains out of the run; each maps to the suppressed site that it leads to."""
    for batch in batched(f"{domain}>{site}" for domain, site in sites.items()):
        run.script("suppress", run.version_id, " ".join(batch))


def suppressed_count(run: Run) -> int:
    """Return how many domains were taken out because they lead to a suppressed site."""
    return int(run.store.command("SCARD", _suppressed_moves_key(run)))


def suppressed_domains(run: Run) -> set[str]:
    """Return the domains that were taken out because they lead to a suppressed site."""
    return {domain.decode() for domain in run.store.command("SMEMBERS", _suppressed_moves_key(run))}


def clear_suppressed_moves(run: Run) -> None:
    """Forget which domains were taken out. Enqueueing a list finds those still on it again."""
    run.store.command("UNLINK", _suppressed_moves_key(run))


def _suppressed_moves_key(run: Run) -> str:
    return f"{run.key}:{run.version_id}:suppressed"


def readers_of(run: Run, sites: Sequence[str]) -> dict[str, str]:
    """Return, for each site that was read in a moved domain's place, the latest such domain."""
    key = f"{run.key}:{run.version_id}:readers"
    if not (sites and run.store.command("EXISTS", key)):
        return {}
    found = zip(sites, run.store.command("HMGET", key, *sites), strict=True)
    return {site: domain.decode() for site, domain in found if domain}
