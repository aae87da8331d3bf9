"""Makes the changes to the ledger that only a look-up makes, each under its fencing token."""

from collections.abc import Mapping, Sequence

from leadfleet.ledger import codec
from leadfleet.ledger.jobs.lease import Lease, Waiting
from leadfleet.ledger.runs.websites import packed
from leadfleet.ledger.store import milliseconds
from leadfleet.records.journal import Ending
from leadfleet.records.website import Website

_WAITS = "it waits for the model's suggestions"


def suggestions_for(lease: Lease) -> list[str] | None:
    """Return the domains that the model has suggested for the job's name, if it was asked."""
    stored = lease.store.command("HGET", f"{lease.run_key}:suggestions", lease.job.domain)
    return None if stored is None else stored.decode().split()


def gather_names(lease: Lease, size: int, patience_s: float) -> list[str]:
    """Return the keys of the names that this job is to ask the model about, its own first.

    Return none if another job has just asked for it. Raise Waiting if the group has fewer than
    `size` names and may grow for `patience_s`, or if another job is asking.
    """
    batch = codec.pack_events([Ending(result="handed_back", detail=_WAITS)])
    answer = lease.fenced("gather_names", size, milliseconds(patience_s), batch)
    if answer == b"waiting":
        raise Waiting("waiting for suggestions")
    return [] if answer == b"answered" else list(answer.decode().split())


def share_suggestions(lease: Lease, suggestions: Mapping[str, Sequence[str]]) -> None:
    """Store the domains that the model has suggested for each key, and wake their jobs."""
    pairs = ((key, " ".join(domains)) for key, domains in suggestions.items())
    lease.fenced("share_suggestions", *(part for pair in pairs for part in pair))


def end_lookup(lease: Lease, website: Website, *, is_judged: bool) -> None:
    """Store the website, and remove the job. With `is_judged`, its domain takes its place."""
    lease.fenced("end_lookup", packed(website), website.domain, int(is_judged))
