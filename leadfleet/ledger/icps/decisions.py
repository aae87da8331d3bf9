"""What people have decided under each ICP, and what each run has flagged for them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from leadfleet.ledger import keys
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.store import Store
from leadfleet.records.chunks import batched
from leadfleet.records.override import Override


class Swap(NamedTuple):
    """A change of a domain's decision, which is made only if it still has the one expected."""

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
    """Change decisions under the run's ICP. Return the domains that had another than expected."""
    overtaken: set[str] = set()
    for batch in batched(swaps.items()):
        args = []
        for domain, (expected, new) in batch:
            args += [domain, as_stored(expected), as_stored(new)]
        overtaken.update(domain.decode() for domain in run.script("decide", run.version_id, *args))
    return overtaken


def as_stored(decision: Override | None) -> str:
    return decision.model_dump_json() if decision else ""


def flags(run: Run) -> dict[str, str]:
    return run.store.fields(f"{run.key}:flags")


def flag(run: Run, domain: str, trouble: str) -> None:
    """Put a domain in the review queue or, with no trouble, take it out."""
    run.script("flag", domain, trouble)
