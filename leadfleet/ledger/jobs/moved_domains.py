"""Domains that lead to another: who reads each such site, and which of them are suppressed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from leadfleet.ledger.runs.run import Run
from leadfleet.records.chunks import batched


@dataclass(frozen=True)
class Suppressed:
    """The run's suppression list. Rows are checked against the file; workers check moves here."""

    run: Run

    def __contains__(self, domain: object) -> bool:
        return bool(self.run.store.command("SISMEMBER", self._key, str(domain)))

    def all(self) -> set[str]:
        return {domain.decode() for domain in self.run.store.command("SMEMBERS", self._key)}

    def is_known(self) -> bool:
        """False for a run whose list was last read before the ledger kept a copy of it."""
        return not self.run.options().suppress or bool(self.run.store.command("EXISTS", self._key))

    def replace(self, domains: Collection[str]) -> None:
        draft = f"{self._key}:draft"
        self.run.store.command("UNLINK", draft if domains else self._key)
        for batch in batched(domains):
            self.run.store.command("SADD", draft, *batch)
        if domains:  # a copy, since a rename could not be repeated if its reply were lost
            self.run.store.command("COPY", draft, self._key, "REPLACE")
            self.run.store.command("UNLINK", draft)

    @property
    def _key(self) -> str:
        return f"{self.run.key}:suppressed"


def suppress(run: Run, sites: Mapping[str, str]) -> None:
    """Take domains out of the run; each maps to the suppressed site that it leads to."""
    for batch in batched(f"{domain}>{site}" for domain, site in sites.items()):
        run.script("suppress", run.version_id, " ".join(batch))


def suppressed_count(run: Run) -> int:
    return int(run.store.command("SCARD", _suppressed_moves(run)))


def suppressed_domains(run: Run) -> set[str]:
    return {domain.decode() for domain in run.store.command("SMEMBERS", _suppressed_moves(run))}


def recount_suppressed(run: Run) -> None:
    """Before a list is enqueued, which finds again those that are still on it."""
    run.store.command("UNLINK", _suppressed_moves(run))


def _suppressed_moves(run: Run) -> str:
    return f"{run.key}:{run.version_id}:suppressed"


def readers_of(run: Run, sites: Sequence[str]) -> dict[str, str]:
    """For each site that was read in another domain's place, the latest such domain."""
    key = f"{run.key}:{run.version_id}:readers"
    if not (sites and run.store.command("EXISTS", key)):
        return {}
    found = zip(sites, run.store.command("HMGET", key, *sites), strict=True)
    return {site: domain.decode() for site, domain in found if domain}
