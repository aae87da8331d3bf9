"""Tells whether a domain belongs to a run."""

from collections.abc import Collection
from itertools import chain, compress

from leadfleet.errors import BadInput, GiveOption, NotFound
from leadfleet.ledger.runs.run import Run
from leadfleet.records.chunks import batched


def covers(run: Run, domain: str) -> bool:
    """Tell whether the run's version covers the domain. A sample covers only part of its list."""
    return bool(run.store.command("SISMEMBER", run.key_of("listed"), domain))


def has(run: Run, domain: str) -> bool:
    """Tell whether the domain is on the run's list, even if a sample leaves it out."""
    if covers(run, domain):
        return True
    return run.is_sampled() and run.stored_list().first_row(domain) is not None


def among(run: Run, domains: Collection[str]) -> list[str]:
    """Return those of the domains that are on the run's list, even if a sample leaves them out."""
    if run.is_sampled():
        on_the_list = run.stored_list().domains()
        return [domain for domain in domains if domain in on_the_list]
    key = run.key_of("listed")
    answers = (run.store.command("SMISMEMBER", key, *batch) for batch in batched(domains))
    return list(compress(domains, chain.from_iterable(answers)))


def require(run: Run, domain: str) -> None:
    """Raise NotFound, or BadInput for a suppressed domain, unless it is on the run's list."""
    if not has(run, domain):
        refuse_if_suppressed(run, domain)
        raise NotFound(f"{domain} is not in the run {run.name!r}. Check both names.")


def refuse_if_suppressed(run: Run, domain: str) -> None:
    """Raise BadInput if the run skips the domain because it leads to a suppressed site."""
    (entry,) = run.entries([domain])
    if entry.suppressed:
        raise BadInput(
            f"The run {run.name!r} skips {domain}: it has moved to {entry.site}, which is "
            "suppressed.",
            GiveOption(
                "To judge it, take that off the {} list and start the run again.", "suppress"
            ),
        )
