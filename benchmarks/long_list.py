"""Times the commands on a long run, beside the released code and beside a short run."""

import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.copies import COLUMNS, ICP
from benchmarks.ledgers import Ledger, domain_of
from benchmarks.trials import ROOT, write_list
from benchmarks.worker_cpu import RELEASED, checked_out
from leadfleet.ledger.store import Store
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.sandbox.world import sandbox
from tests.shell import Api, Shell

_TIMEOUT_S = 1800


class Taken(NamedTuple):
    wall_s: float
    cpu_s: float  # of the command, and of Redis meanwhile


class Step(NamedTuple):
    name: str
    arguments: Sequence[str]
    target: float = 0  # how many times as fast as the released code it is to be
    prepare: Callable[[Path], object] = lambda folder: None


def _change_a_weight(folder: Path) -> None:
    icp = folder / "icp.toml"
    icp.write_text(icp.read_text().replace("weight = 1\n", "weight = 9\n"))


def _copy_the_list(folder: Path) -> None:
    shutil.copy(folder / "leads.csv", folder / "second.csv")


WITH_TARGETS = (
    Step("`run` with nothing to do", ("run", "leads.csv"), 5),
    Step("`refresh` with nothing due", ("refresh", "leads"), 5),
    Step("a change of weight", ("run", "leads.csv"), 5, _change_a_weight),
    Step("an export of the fits", ("export", "leads", "--segment", "fit", "--out", "fit.csv"), 5),
    Step("a workbook export", ("export", "leads", "--out", "all.xlsx"), 2),
)
WITHOUT_TARGETS = (
    Step("a CSV export", ("export", "leads", "--out", "all.csv")),
    Step("a second list of the same companies", ("run", "second.csv"), prepare=_copy_the_list),
    Step("`delete` of that list", ("delete", "second")),
)


def timed(shell: Shell, *arguments: str, store: Store | None = None) -> Taken:
    """Time a command. `store` is its Redis, unless the command starts and stops that itself."""

    def redis_cpu_s() -> float:
        info = store.info() if store else {}
        return sum(seconds for name, seconds in info.items() if name in _REDIS_CPU)

    before_s, started = redis_cpu_s(), time.monotonic()
    command = shell.start(*arguments)
    while not (ended := os.wait4(command.pid, os.WNOHANG))[0]:
        assert time.monotonic() - started < _TIMEOUT_S, f"{arguments} does not end"
        time.sleep(0.005)
    wall_s = time.monotonic() - started
    _, status, usage = ended
    command.returncode = os.waitstatus_to_exitcode(status)
    assert command.returncode == 0, command.output
    return Taken(wall_s, usage.ru_utime + usage.ru_stime + redis_cpu_s() - before_s)


_REDIS_CPU = ("used_cpu_sys", "used_cpu_user", "used_cpu_sys_children", "used_cpu_user_children")


def time_ours(ledger: Ledger, steps: Sequence[Step]) -> list[Taken]:
    """Time each step while Redis is still up from the command before."""
    timed(ledger.shell, "run", "leads.csv")  # it writes the output, as the run's last command did
    return _time_steps(ledger.shell, steps, ledger.store)


def time_released(size: int, sites: list[MadeUpSite], steps: Sequence[Step]) -> list[Taken]:
    """Time each step with the released code, on a run like ours."""
    with _released_run(size, sites) as shell:
        return _time_steps(shell, steps, None)


def _time_steps(shell: Shell, steps: Sequence[Step], store: Store | None) -> list[Taken]:
    taken = []
    for step in steps:
        step.prepare(shell.folder)
        taken.append(timed(shell, *step.arguments, store=store))
    return taken


@contextmanager
def _released_run(size: int, sites: list[MadeUpSite]) -> Iterator[Shell]:
    originals = [domain_of(number) for number in range(len(sites))]
    with (
        checked_out(RELEASED) as code,
        tempfile.TemporaryDirectory(prefix="leadfleet-bench-") as folder,
        sandbox(dict(zip(originals, sites, strict=True))) as world,
        Shell(Path(folder), world.environment() | {"PYTHONPATH": str(code)}) as shell,
    ):
        (shell.folder / "icp.toml").write_text(ICP)
        shell("run", shell.write_list(originals), timeout=600)
        write_list(shell.folder / "leads.csv", map(domain_of, range(size)), COLUMNS)
        script = ROOT / "benchmarks" / "released_ledger.py"
        fill = shell.spawn([sys.executable, script, str(size), str(len(originals))])
        fill.ends_with(0, _TIMEOUT_S)
        calls = len(world.api.calls)
        yield shell
        assert len(world.api.calls) == calls, "the released code had work to do"


def quick_answers_s(ledger: Ledger, times: int = 7) -> dict[str, float]:
    """Return the median time of each thing that should take no longer on a longer list."""
    shell = ledger.shell
    api = Api.started_by(shell)
    middle = ledger.size // 2
    calls = {
        "`status`": lambda: shell("status", "leads"),
        "`show`": lambda: shell("show", ledger.originals[0], "--run", "leads"),
        "a page of HTTP results": lambda: api.get("/runs/leads/results", offset=middle),
        "a page of the fits": lambda: api.get("/runs/leads/results", segment="fit"),
        "a page that matches nothing": lambda: api.get("/runs/leads/results?status=failed"),
    }
    try:
        return {name: median_s(call, times) for name, call in calls.items()}
    finally:
        api.server.terminate()
        api.server.wait(60)


def median_s(call: Callable[[], object], times: int) -> float:
    taken = []
    for _ in range(times):
        started = time.monotonic()
        call()
        taken.append(time.monotonic() - started)
    return statistics.median(taken)
