"""Finds the companies that a run has news of. The news itself is in each company's history."""

from collections.abc import Container, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from leadfleet.domains.names import is_covered
from leadfleet.ledger.jobs.moved_domains import Suppressed
from leadfleet.ledger.runs.catalog import run_with_id
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.versions import find_version, whole_version
from leadfleet.ledger.store import Store, milliseconds
from leadfleet.records.chunks import batched


class NewsItem(NamedTuple):
    """Points to the news that one run has of one company, from some time on."""

    run: Run  # at the version that is refreshed
    icp_id: str
    domain: str
    since: datetime


def latest_news(run: Run, since: datetime) -> dict[str, float]:
    """Return the listed domains with news since then, each with the time of its latest."""
    oldest = milliseconds(since.timestamp())
    key = run.key_of("news")
    found = run.store.command("ZRANGE", key, oldest, "+inf", "BYSCORE", "WITHSCORES")
    times = {domain.decode(): float(at) for domain, at in zip(found[::2], found[1::2], strict=True)}
    return {domain: times[domain] for domain in _listed(run, times)}


def news_since(runs: Sequence[Run], since: datetime) -> list[NewsItem]:
    """Return the news of these runs, the latest first and else in the order of the runs."""
    timed = []
    for run in map(whole_version, runs):
        times = latest_news(run, since)
        suppressed = _latest_suppression(run, runs) if times else ()
        icp_id = run.icp_id()
        for domain, at in times.items():
            if not is_covered(domain, suppressed):
                timed.append((at, NewsItem(run, icp_id, domain, since)))
    return [item for _, item in sorted(timed, key=lambda pair: -pair[0])]


def _latest_suppression(run: Run, runs: Sequence[Run]) -> Container[str]:
    """Return the run's suppression list, if another run has read that same list since."""
    source = run.options().suppress
    sharing = [other for other in runs if source and other.options().suppress == source]
    latest = max(sharing, key=lambda other: find_version(other, None).opened_at, default=run)
    return () if latest.id == run.id else Suppressed(latest).all()


def news_marker(run: Run) -> tuple[object, ...]:
    """Return a value that changes whenever the run gains news."""
    return tuple(
        run.store.command("ZRANGE", whole_version(run).key_of("news"), -1, -1, "WITHSCORES")
    )


def unpack_items(store: Store, stored: str) -> Iterator[NewsItem]:
    """Yield the news that an event names as "RUN/DOMAIN/TIME", if it is still on those lists."""
    times_by_run: dict[str, dict[str, datetime]] = {}
    for item in stored.split():
        run_id, domain, at = item.split("/")
        times_by_run.setdefault(run_id, {})[domain] = datetime.fromtimestamp(int(at) / 1000, UTC)
    for run_id, times in times_by_run.items():
        if run := run_with_id(store, run_id):
            run = whole_version(run)
            icp_id = run.icp_id()
            yield from (NewsItem(run, icp_id, name, times[name]) for name in _listed(run, times))


def has_unreported(run: Run) -> bool:
    """Tell whether the run has news that no webhook event has named yet."""
    return bool(run.store.command("EXISTS", f"{run.key}:unreported"))


def hand_over_unreported(run: Run, others: Iterable[Run]) -> None:
    """Leave the unreported news of a run that is being deleted to other runs that list them."""
    unreported = run.store.fields(f"{run.key}:unreported")
    for other in others if unreported else ():
        for domain in _listed(whole_version(other), unreported):
            run.store.command("HSETNX", f"{other.key}:unreported", domain, unreported[domain])


def record_digest(store: Store, runs: Iterable[Run]) -> None:
    """Put the unreported news of these runs into one event for each webhook."""
    store.script("digest", [], *(run.key for run in runs))


def _listed(run: Run, domains: Iterable[str]) -> Iterator[str]:
    """Yield the domains that are still on the run's list. A new customer no longer is."""
    for batch in batched(domains):
        flags = run.store.command("SMISMEMBER", run.key_of("listed"), *batch)
        yield from (domain for domain, is_listed in zip(batch, flags, strict=True) if is_listed)
