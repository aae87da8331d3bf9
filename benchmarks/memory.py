"""Measures the memory at the end of a long run, when its ledger is at its largest."""

import time
from contextlib import suppress
from typing import NamedTuple

import psutil

from benchmarks.copies import COLUMNS
from benchmarks.ledgers import Ledger, domain_of
from benchmarks.trials import MB, write_list
from leadfleet.local.fleet import SLOTS_PER_PROCESS
from leadfleet.sandbox.web import MadeUpSite

SLOTS = 200  # the default
PROCESSES = SLOTS // SLOTS_PER_PROCESS  # what that gives on a machine with enough cores
_TIMEOUT_S = 900


class Peak(NamedTuple):
    """Holds proportional set sizes in MB, in which a shared page counts once."""

    all_mb: float
    redis_mb: float  # with the process that rewrites its file
    workers_mb: float


def at_the_end(ledger: Ledger, sites: list[MadeUpSite], more: int) -> Peak:
    """Judge `more` companies in the long run, while Redis rewrites its file. Return the peak."""
    shell, world, store = ledger.shell, ledger.world, ledger.store
    domains = [domain_of(number) for number in range(ledger.size + more)]
    world.web.sites |= {name: sites[n % len(sites)] for n, name in enumerate(domains[-more:])}
    write_list(shell.folder / "leads.csv", domains, COLUMNS)
    fleet = {"LEADFLEET_CONCURRENCY": str(SLOTS), "LEADFLEET_PROCESSES": str(PROCESSES)}
    command = shell.start("run", "leads.csv", "--budget", "1000", **fleet)

    redis_pid, samples = store.info()["process_id"], []
    has_rewritten, give_up_at = False, time.monotonic() + _TIMEOUT_S
    while command.poll() is None:
        assert time.monotonic() < give_up_at, command.output
        world.api.calls.clear()
        world.web.visits.clear()
        if not has_rewritten and ledger.run.status().done > ledger.size + more // 3:
            has_rewritten = store.info()["aof_rewrite_in_progress"] or store.command("BGREWRITEAOF")
        with suppress(psutil.Error):  # a process has ended meanwhile
            samples.append(_sample(command.pid, redis_pid))
        time.sleep(1)
    command.ends_with(0)
    assert has_rewritten
    return max(samples)


def _sample(command_pid: int, redis_pid: int) -> Peak:
    redis_mb = sum(_family_mb(redis_pid).values())
    others = _family_mb(command_pid)
    workers_mb = sum(size for process, size in others.items() if "worker" in process.cmdline())
    return Peak(redis_mb + sum(others.values()), redis_mb, workers_mb)


def _family_mb(pid: int) -> dict[psutil.Process, float]:
    sizes = {}
    for process in (parent := psutil.Process(pid), *parent.children(recursive=True)):
        with suppress(psutil.Error):  # a renderer lives for a second or so
            sizes[process] = process.memory_full_info().pss / MB
    return sizes
