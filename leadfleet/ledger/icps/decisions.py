"""Stores people's decisions under each ICP, and the domains that a run has flagged for review."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from leadfleet.ledger import keys
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.store import Store
from leadfleet.records.chunks import batched
from leadfleet.records.override import Override


class Swap(NamedTuple):
    """Changes a domain's decision, but only if it still has the expected one."""

    expected: Override | None
    new: Override | None


def decisions_of(store: Store, icp_id: str) -> dict[str, Override]:
    """Return the latest decision on each domain, those that take one back included."""
    stored = store.fields(keys.icp_key(icp_id, "decisions"))
    return {domain: Override.model_validate_json(text) for domain, text in stored.items()}


def decisions_on(run: Run, domains: Iterable[str]) -> dict[str, Override | None]:
    """Return the latest decision on each of these domains under the run's ICP, if it has one."""
    key = keys.icp_key(run.icp_id(), "decisions")
    found = {}
    for batch in batched(domains):
        for domain, text in zip(batch, run.store.command("HMGET", key, *batch), strict=True):
            found[domain] = Override.model_validate_json(text) if text else None
    return found


def swap(run: Run, swaps: Mapping[str, Swap]) -> set[str]:
    """Compare and swap decisions under the run's ICP. Return the domains that had conflicts."""
    conflicts: set[str] = set()
    for batch in batched(swaps.items()):
        args = []
        for domain, (expected, new) in batch:
            args += [domain, as_stored(expected), as_stored(new)]
        conflicts.update(domain.decode() for domain in run.script("decide", run.version_id, *args))
    return conflicts


def as_stored(decision: Override | None) -> str:
    """Return the decision as JSON, or "" for none."""
    return decision.model_dump_json() if decision else ""


def flags(run: Run) -> dict[str, str]:
    """Return what went wrong in the CRM with each flagged domain."""
    return run.store.fields(f"{run.key}:flags")


def flag(run: Run, domain: str, trouble: str) -> None:
    """Put a domain in the review queue or, if `trouble` is empty, take it out."""
    run.script("flag", domain, trouble)
