"""One measured pass of a list through leadfleet, or through the baseline."""

import csv
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import psutil
from celery import Celery

from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.store import Store
from leadfleet.sandbox.messages import Say, call
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.sandbox.world import World, sandbox
from tests.shell import Shell

ROOT = Path(__file__).parent.parent
MB = 1e6
STALLED_S = 120  # with no model call


class Sample(NamedTuple):
    at: float
    done: int
    worker_cpu_s: float
    redis_cpu_s: float
    worker_bytes: int  # proportional set size, so shared pages count once
    all_bytes: int


@dataclass
class Trial:
    samples: list[Sample] = field(default_factory=list)
    tally: Counter[str] = field(default_factory=Counter)
    redis_bytes: float = 0  # for each domain
    redis_bytes_expired: float = 0

    def steady(self, skip: int, last: int) -> tuple[Sample, Sample]:
        """The stretch after the start-up and before the list runs dry."""
        first, final = (next(s for s in self.samples if s.done >= n) for n in (skip, last))
        return first, final

    def per_domain(self, name: str) -> float:
        return self.tally[name] / self.tally["domains"]


class Result(NamedTuple):
    trial: Trial
    per_s: float
    worker_cpu_ms: float
    redis_cpu_ms: float
    worker_mb: float
    all_mb: float


@dataclass(frozen=True)
class Load:
    sites: list[MadeUpSite]
    domains: int
    slots: int
    model_s: float = 0
    page_s: float = 0
    columns: int = 2

    @contextmanager
    def staged(self, *, shared_redis: bool = True) -> Iterator[tuple[World, Shell, Store | None]]:
        sites = {name: self.sites[n % len(self.sites)] for n, name in enumerate(self.names())}
        with (
            tempfile.TemporaryDirectory(prefix="leadfleet-bench-") as folder,
            sandbox(sites, page_delay_s=self.page_s, model_delay_s=self.model_s) as world,
            Shell(Path(folder), world.environment()) as shell,
        ):
            shell.redis = shell.shared_redis() if shared_redis else None
            yield world, shell, shell.redis and Store(shell.env["LEADFLEET_REDIS_URL"])

    def names(self) -> list[str]:
        return [f"firm{n}.bench.example" for n in range(self.domains)]


def write_list(path: Path, domains: Iterable[str], columns: int) -> str:
    dice = random.Random(1)
    words = ["".join(dice.choices("etaoinshrdlu", k=dice.randint(4, 12))) for _ in range(5000)]
    with path.open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["ID", "Website", *(f"Field {n}" for n in range(columns - 2))])
        for number, domain in enumerate(domains):
            writer.writerow([number, f"https://{domain}/", *dice.choices(words, k=columns - 2)])
    return path.name


def ours(load: Load) -> Result:
    """With `run` and its Flower."""
    with load.staged() as (world, shell, store):
        leads = write_list(shell.folder / "leads.csv", load.names(), load.columns)
        roots = [
            shell.start("run", leads, "--budget", "1000", LEADFLEET_CONCURRENCY=str(load.slots))
        ]
        run = Run(store, "leads")
        trial = _watch(
            load, world, shell, roots, lambda _: run.status().ended if run.exists() else 0
        )
        assert run.status().failed == 0, run.status()
        trial.tally["spent"] = run.status().spent
        roots[0].ends_with(0, seconds=600)

        def used_without(*patterns: str) -> float:
            for pattern in patterns:
                for key in store.command("KEYS", pattern):
                    store.command("DEL", key)
            time.sleep(3)  # Redis shrinks its tables and buffers in its own time
            return store.info()["used_memory"] / load.domains

        with_pages = used_without()
        expired = used_without("lf:snapshot:*", "lf:robots:*")
        fixed = used_without("*")  # its scripts and statistics, however few the companies
        trial.redis_bytes, trial.redis_bytes_expired = with_pages - fixed, expired - fixed
    return _summed_up(trial, load)


def baseline(load: Load) -> Result:
    def page_by_page(request: dict) -> Say:
        domain = request["messages"][0]["content"].split()[1]
        step = len(request["messages"]) // 2
        if step < 2:
            return call("fetch_page", url=f"https://{domain}/{('', 'pricing')[step]}")
        return call("write_note", company="", criteria=[], summary="", next_action="")

    with load.staged() as (world, shell, store):
        world.api.always = page_by_page
        with Celery(broker=store.url) as app:
            for domain in load.names():
                app.send_task("baseline.qualify", [domain])
        celery = [sys.executable, "-m", "celery", "--app", "benchmarks.baseline", "worker"]
        options = ["--concurrency", str(load.slots), "--without-gossip", "--without-mingle"]
        root = shell.spawn(
            [*celery, *options],
            shell.env | {"BASELINE_BROKER": store.url},
            ROOT,
        )
        trial = _watch(load, world, shell, [root], lambda tally: tally["third calls"])
    return _summed_up(trial, load)


def _watch(load: Load, world: World, shell: Shell, roots: list, count_done) -> Trial:
    trial, redis = Trial(), psutil.Process(shell.redis.pid)
    trial.tally["domains"] = load.domains
    memory, weighed_at, called_at = (0, 0), 0.0, time.monotonic()
    done = 0
    while done < load.domains:
        time.sleep(0.25)
        calls = world.api.calls[:]
        del world.api.calls[: len(calls)]
        called_at = time.monotonic() if calls else called_at
        assert time.monotonic() - called_at < STALLED_S, roots[0].output[-2000:]
        trial.tally["requests"] += (visits := len(world.web.visits))
        del world.web.visits[:visits]
        for made in calls:
            cached = made.usage["cache_read_input_tokens"]
            written = made.usage["cache_creation_input_tokens"]
            trial.tally.update(calls=1, cached=cached, output=made.usage["output_tokens"])
            trial.tally["input"] += made.usage["input_tokens"] + cached + written
            trial.tally["third calls"] += len(made.request["messages"]) == 5
        done = count_done(trial.tally)
        family = [p for root in roots for p in _read(_with_children, root.pid, [])]
        workers = [
            process for process in family if "worker" in _read(psutil.Process.cmdline, process, [])
        ]
        if time.monotonic() - weighed_at > 3:  # weighing is slow
            pss = {p: _read(lambda p: p.memory_full_info().pss, p, 0) for p in (*family, redis)}
            memory, weighed_at = (sum(map(pss.get, workers)), sum(pss.values())), time.monotonic()
        cpu_s = sum(_read(lambda p: sum(p.cpu_times()[:2]), process, 0) for process in workers)
        trial.samples.append(
            Sample(time.monotonic(), done, cpu_s, sum(redis.cpu_times()[:2]), *memory)
        )
        assert all(root.poll() in (None, 0) for root in roots), roots[0].output
    return trial


def _with_children(pid: int) -> list[psutil.Process]:
    return [parent := psutil.Process(pid), *parent.children(recursive=True)]


def _read(what: Callable, process: psutil.Process | int, if_gone):
    """A renderer lives for a second or so, and may be gone before it is looked at."""
    with suppress(psutil.NoSuchProcess):
        return what(process)
    return if_gone


def _summed_up(trial: Trial, load: Load) -> Result:
    first, last = trial.steady(load.slots * 3 // 2, load.domains - load.slots * 3 // 2)
    done = last.done - first.done
    return Result(
        trial,
        per_s=done / (last.at - first.at),
        worker_cpu_ms=(last.worker_cpu_s - first.worker_cpu_s) / done * 1000,
        redis_cpu_ms=(last.redis_cpu_s - first.redis_cpu_s) / done * 1000,
        worker_mb=max(sample.worker_bytes for sample in trial.samples) / MB,
        all_mb=max(sample.all_bytes for sample in trial.samples) / MB,
    )
