"""What the ledger holds of a company, and what each further list of it adds.

python -m benchmarks.storage [DATA_FOLDER]
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks import sites
from leadfleet.ledger.runs.deletion import delete_run
from leadfleet.ledger.store import Store
from leadfleet.local.redis_server import private_redis
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.sandbox.world import sandbox
from tests.rig import Rig, employer

_WEEKS, _TIMES = 52, 7


class Year(NamedTuple):
    planning_ratio: float  # the last list's time, against the second's
    bytes_a_week: float  # for each company, with the findings that are renewed every 30 days


def first_list(pages: list[MadeUpSite], companies: int = 260) -> tuple[float, float]:
    """Return the bytes for a company with its pages, and once those have expired."""
    with _judged(pages, companies) as (rig, _):
        with_pages = _bytes_of(rig.store, "lf:*")
        expiring = _bytes_of(rig.store, "lf:snapshot:*") + _bytes_of(rig.store, "lf:robots:*")
        return with_pages / companies, (with_pages - expiring) / companies


def further_list(pages: list[MadeUpSite], companies: int = 260, lists: int = 5) -> float:
    """Return the bytes that a company takes for each further list that has it."""
    with _judged(pages, companies) as (rig, domains):
        before = _bytes_of(rig.store, "lf:*")
        for number in range(lists):
            assert rig.enqueue(*domains, name=f"list{number}").notes_reused == companies
        return (_bytes_of(rig.store, "lf:*") - before) / companies / lists


def weekly_lists(companies: int = 200) -> Year:
    """Give the same companies as a new list each week for a year, with none of them deleted."""
    with _judged([employer()], companies) as (rig, domains):
        before, planning_s = _bytes_of(rig.store, "lf:*"), {}
        for week in range(2, _WEEKS + 1):
            rig.age(None, 7)
            if week in (2, _WEEKS):
                planning_s[week] = statistics.median(_plan_s(rig, domains) for _ in range(_TIMES))
            rig.enqueue(*domains, name=f"week{week}")
            rig.drain(threads=2)
        assert len(rig.api.calls) == companies
        added = _bytes_of(rig.store, "lf:*") - before
        return Year(planning_s[_WEEKS] / planning_s[2], added / companies / (_WEEKS - 1))


def _plan_s(rig: Rig, domains: list[str]) -> float:
    started = time.perf_counter()
    assert rig.enqueue(*domains, name="timed").notes_reused == len(domains)
    seconds = time.perf_counter() - started
    delete_run(rig.run)
    return seconds


@contextmanager
def _judged(pages: list[MadeUpSite], companies: int) -> Iterator[tuple[Rig, list[str]]]:
    domains = [f"firm{number}.bench.example" for number in range(companies)]
    web = {domain: pages[number % len(pages)] for number, domain in enumerate(domains)}
    with (
        tempfile.TemporaryDirectory() as folder,
        private_redis(Path(folder) / "redis") as url,
        closing(Store(url)) as store,
        sandbox(web) as world,
    ):
        rig = Rig(world, store, Path(folder))
        rig.enqueue(*domains)
        assert rig.drain(threads=2).done == companies
        yield rig, domains


def _bytes_of(store: Store, pattern: str) -> int:
    keys = (key for found in store.scan(pattern) for key in found)
    return sum(store.command("MEMORY", "USAGE", key, "SAMPLES", 0) or 0 for key in keys)


if __name__ == "__main__":
    real = sites.whole(Path(sys.argv[1])) if sys.argv[1:] else sites.generated()
    print("First list: {:,.0f} bytes a company, {:,.0f} once expired".format(*first_list(real)))
    print(f"Each further list: {further_list(real):,.0f} bytes a company", flush=True)
    print(weekly_lists())
