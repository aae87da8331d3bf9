"""Runs the workers of a one-machine run, through the supervisor process in `child.py`."""

import math
import os
import sys
import uuid
from contextlib import closing, suppress
from pathlib import Path

from leadfleet.config.settings import Settings
from leadfleet.errors import Fault
from leadfleet.ledger.fleet import presence
from leadfleet.ledger.runs.run import Run
from leadfleet.local.child import MAX_ERRORS, how_it_ended
from leadfleet.local.process import Child
from leadfleet.records.status import RunStatus
from leadfleet.worker.fetch.route import Route
from leadfleet.worker.model.access import Access

# On whole sites, this many keep a core nearly busy. Each process also takes about 90 MB of its own.
SLOTS_PER_PROCESS = 50


class PrivateFleet:
    """Starts, watches and stops the workers of one run. They end with this process."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._name = uuid.uuid4().hex
        self._run: Run | None = None
        self._slots_per_worker: list[int] = []
        self._supervisor: Child | None = None
        self._checked: set[tuple[str | None, bool]] = set()
        self._kills_at_start = 0

    @property
    def is_started(self) -> bool:
        return self._run is not None

    def check(self, model: str | None, *, in_batches: bool) -> None:
        """Raise an error for settings under which no worker could succeed."""
        if (model, in_batches) in self._checked:
            return
        Route.from_settings(self._settings)
        if model:
            access = Access(self._settings)
            access.check_model(model)
            if in_batches:
                access.check_batches()
        self._checked.add((model, in_batches))

    def use_settings(self, settings: Settings) -> None:
        """Take other settings. Workers that have the old ones stop, for `keep_alive` to replace."""
        if settings.for_worker() == self._settings.for_worker():
            return
        self._settings = settings
        self._checked.clear()
        if self.is_started and (supervisor := self._supervisor):
            supervisor.terminate()

    def prepare(self) -> None:
        """Start the supervisor, so that its slow imports begin. It then waits for `start`."""
        if self._supervisor is None:
            self._supervisor = Child("worker")

    def start(self, run: Run, domains: int) -> None:
        """Start as many workers as this number of domains needs, unless they have been started."""
        if self.is_started:
            return
        slots = max(min(self._settings.concurrency, domains), 1)
        processes = count_processes(slots, self._settings.processes, _cores())
        self._run = run
        # Deal the slots out evenly.
        self._slots_per_worker = [
            len(range(number, slots, processes)) for number in range(processes)
        ]
        self.prepare()
        self._send_orders(run)

    def keep_alive(self, status: RunStatus) -> None:
        """Restart the supervisor if it has ended, or raise Fault if that would not help.

        The supervisor replaces single workers, but nothing else can replace the supervisor. It
        ends when `stop` is called for a run that later resumes, or when the system kills it.
        """
        assert self._run is not None
        assert self._supervisor is not None
        code = self._supervisor.poll()
        if code is not None:
            self._restart_supervisor(self._run, code)
        elif status.workers:
            self._kills_at_start = 0
        else:
            self._announce_starting(self._run)

    def stop(self) -> None:
        """Stop once the calls in flight have finished. `keep_alive` starts the workers again."""
        if self._supervisor is None or self._run is None:
            return
        self._supervisor.terminate()
        self._supervisor.wait()
        self._kills_at_start = 0
        with suppress(Fault), closing(self._run.store.waiting_up_to(0)) as store:
            presence.leave(store, self._name, presence.starting(self._run.id))

    def close(self) -> None:
        """Kill the workers at once."""
        if self._supervisor is not None:
            self._supervisor.close()
            self._supervisor = None

    def _restart_supervisor(self, run: Run, exit_code: int) -> None:
        if exit_code > 0:  # it failed, or has given up restarting its workers
            log = log_path(self._settings, run)
            raise Fault(f"The workers keep stopping. See why in {log}.")
        if exit_code < 0:
            self._kills_at_start += 1
        if self._kills_at_start >= MAX_ERRORS:
            raise Fault(
                f"The workers cannot start: each time, their process {how_it_ended(exit_code)}. "
                "Check that this machine has memory to spare, and install leadfleet again."
            )
        self.close()
        self.prepare()
        self._send_orders(run)

    def _send_orders(self, run: Run) -> None:
        assert self._supervisor is not None
        self._announce_starting(run)
        self._supervisor.order(
            self._settings,
            log_path(self._settings, run),
            run=run.id,
            slots=self._slots_per_worker,
            # On macOS, system libraries may crash in a process that was forked without an exec.
            start_method="fork" if sys.platform == "linux" else "spawn",
        )

    def _announce_starting(self, run: Run) -> None:
        presence.announce(run.store, self._name, presence.starting(run.id))


def count_processes(slots: int, asked: int | None, cores: int) -> int:
    """Return how many worker processes share the slots: those asked for, or what they can use."""
    if asked:
        return min(asked, slots)
    return min(cores, math.ceil(slots / SLOTS_PER_PROCESS))


def log_path(settings: Settings, run: Run) -> Path:
    """Return the file to which the run's private workers write their output."""
    return settings.home / "logs" / f"{run.id}.log"


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
