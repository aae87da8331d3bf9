"""Whether a domain belongs to a run."""

from collections.abc import Collection
from itertools import chain, compress

from leadfleet.errors import BadInput, GiveOption, NotFound
from leadfleet.ledger.runs.run import Run
from leadfleet.records.chunks import batched


def lists(run: Run, domain: str) -> bool:
    return bool(run.store.command("SISMEMBER", run.key_of("listed"), domain))


def has(run: Run, domain: str) -> bool:
    """Whether the domain is on the list, even if a sample leaves it out."""
    return lists(run, domain) or (run.is_sampled() and bool(run.stored_list().first_row(domain)))


def among(run: Run, domains: Collection[str]) -> list[str]:
    """Those that it `has`."""
    if run.is_sampled():
        return list(filter(run.stored_list().domains().__contains__, domains))
    key = run.key_of("listed")
    answers = (run.store.command("SMISMEMBER", key, *batch) for batch in batched(domains))
    return list(compress(domains, chain.from_iterable(answers)))


def require(run: Run, domain: str) -> None:
    if not has(run, domain):
        refuse_if_suppressed(run, domain)
        raise NotFound(f"{domain} is not in the run {run.name!r}. Check both names.")


def refuse_if_suppressed(run: Run, domain: str) -> None:
    (entry,) = run.entries([domain])
    if entry.suppressed:
        raise BadInput(
            f"The run {run.name!r} skips {domain}: it has moved to {entry.site}, which is "
            "suppressed.",
            GiveOption(
                "To judge it, take that off the {} list and start the run again.", "suppress"
            ),
        )
