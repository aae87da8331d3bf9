"""Tracks domains that redirect to another site: which job reads it, and if it is suppressed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from leadfleet.ledger.runs.run import Run
from leadfleet.records.chunks import batched


@dataclass(frozen=True)
class Suppressed:
    """Holds the ledger's copy of a run's suppression list.

    Rows are checked against the file itself. Workers check here the site that a domain moves to.
    """

    run: Run

    def __contains__(self, domain: object) -> bool:
        return bool(self.run.store.command("SISMEMBER", self._key, str(domain)))

    def all(self) -> set[str]:
        return {domain.decode() for domain in self.run.store.command("SMEMBERS", self._key)}

    def is_known(self) -> bool:
        """Tell whether the copy can be relied on. A run from an older release may lack it."""
        return not self.run.options().suppress or bool(self.run.store.command("EXISTS", self._key))

    def replace(self, domains: Collection[str]) -> None:
        """Replace the whole list, so that no worker sees only a part of it."""
        store = self.run.store
        if not domains:
            store.command("UNLINK", self._key)
            return
        draft = f"{self._key}:draft"
        store.command("UNLINK", draft)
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
