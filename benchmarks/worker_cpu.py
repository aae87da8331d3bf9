"""A worker's CPU time for a company, beside that of a released commit, on saved whole sites.

python -m benchmarks.worker_cpu DATA_FOLDER
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks import sites
from benchmarks.trials import ROOT
from benchmarks.whole_sites import FOLDERS
from leadfleet.sandbox.web import MadeUpSite, ReceivedRequest
from leadfleet.sandbox.world import World, sandbox
from tests.rig import eventually
from tests.shell import Shell, Started

RELEASED = "a57fd3f"
ROUNDS = 3  # through all the sites, after one that warms the worker up
_IN_FLIGHT = 8
_VERDICT = re.compile(r'"result": "(?:fit|not_fit|unknown)')
_NOT_PAGES = (".css", ".js", ".json", ".txt", ".xml")

SitesByIcp = dict[Path, list[MadeUpSite]]


class Cost(NamedTuple):
    """Holds what a company takes on average."""

    cpu_ms: float
    pages: float  # the different addresses of pages that were requested


class Comparison(NamedTuple):
    now: Cost
    released: Cost

    @property
    def ratio(self) -> float:
        return self.now.cpu_ms / self.released.cpu_ms

    def __str__(self) -> str:
        return (
            f"{self.ratio:.2f} times that at {RELEASED} ({self.now.cpu_ms:.0f} to "
            f"{self.released.cpu_ms:.0f} ms), for {self.now.pages:.1f} pages to "
            f"{self.released.pages:.1f}"
        )


def compare(data: Path) -> Comparison:
    """Run this code and the released code at the same time, each site with its folder's ICP."""
    by_icp = {data / name / "icp.toml": sites.in_folder(data / name) for name in FOLDERS}
    with checked_out(RELEASED) as released, ThreadPoolExecutor() as pool:
        return Comparison(*pool.map(lambda code: _cost(code, by_icp), (ROOT, released)))


@contextmanager
def checked_out(commit: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="leadfleet-released-") as folder:
        archive = subprocess.check_output(["git", "archive", commit, "leadfleet"], cwd=ROOT)
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
        yield Path(folder)


def _cost(code: Path, by_icp: SitesByIcp) -> Cost:
    """Measure the `worker` command of the package that is in the folder `code`."""
    with (
        tempfile.TemporaryDirectory(prefix="leadfleet-bench-") as folder,
        sandbox() as world,
        Shell(Path(folder), world.environment() | {"PYTHONPATH": str(code)}) as shell,
    ):
        shell.shared_redis()
        worker = shell.start("worker", "--concurrency", _IN_FLIGHT)
        warmed_up = _enqueue(world, shell, by_icp, "warm", rounds=1)
        _wait_for(worker, warmed_up)
        world.web.visits.clear()

        before_s = _cpu_s(worker)
        companies = _enqueue(world, shell, by_icp, "timed", ROUNDS)
        _wait_for(worker, warmed_up + companies)
        seconds = _cpu_s(worker) - before_s
        return Cost(seconds / companies * 1000, _count_pages(world.web.visits) / companies)


def _enqueue(world: World, shell: Shell, by_icp: SitesByIcp, prefix: str, rounds: int) -> int:
    """Queue each site under `rounds` new names. Return the number of companies."""
    companies = 0
    for icp, its_sites in by_icp.items():
        run = f"{prefix}-{icp.parent.name}"
        web = {f"{run}{n}.bench.example": site for n, site in enumerate(its_sites * rounds)}
        world.web.sites |= web
        shell("enqueue", shell.write_list(web, f"{run}.csv"), "--icp", icp, "--budget", "1000")
        companies += len(web)
    return companies


def _wait_for(worker: Started, companies: int) -> None:
    """Wait until the worker's log has this many verdicts."""

    def has_ended() -> bool:
        log = worker.output
        assert worker.poll() is None, log
        assert '"result": "failed' not in log, log
        return len(_VERDICT.findall(log)) >= companies

    eventually(has_ended, seconds=600)


def _cpu_s(worker: Started) -> float:
    """Return the CPU time of the worker's process, which is without that of the renderer."""
    times = psutil.Process(worker.pid).cpu_times()
    return times.user + times.system


def _count_pages(visits: list[ReceivedRequest]) -> int:
    pages = (visit for visit in visits if not visit.target.partition("?")[0].endswith(_NOT_PAGES))
    return len({(visit.host, visit.target.rstrip("/")) for visit in pages})


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(compare(Path(sys.argv[1])))
