"""The workers of a one-machine run."""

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

SLOTS_PER_PROCESS = 100  # about what one core can keep busy


class PrivateFleet:
    """Worker processes for one run. They end with this process."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._name = uuid.uuid4().hex
        self._run: Run | None = None
        self._slots: list[int] = []  # of each process
        self._started: list[Child] = []
        self._checked: set[tuple[str | None, bool]] = set()
        self._kills_at_start = 0

    @property
    def is_started(self) -> bool:
        return self._run is not None

    def check(self, model: str | None, *, in_batches: bool) -> None:
        """Refuse settings under which no worker could succeed."""
        if (model, in_batches) not in self._checked:
            Route.from_settings(self._settings)
            if model:
                (access := Access(self._settings)).check_model(model)
                if in_batches:
                    access.check_batches()
            self._checked.add((model, in_batches))

    def prepare(self) -> None:
        """Start the workers' slow imports. They do nothing until `start`."""
        if not self._started:
            self._started.append(Child("worker"))

    def start(self, run: Run, domains: int) -> None:
        if self.is_started:
            return
        slots = max(min(self._settings.concurrency, domains), 1)
        processes = min(_cores(), math.ceil(slots / SLOTS_PER_PROCESS))
        self._run = run
        self._slots = [len(range(number, slots, processes)) for number in range(processes)]
        self.prepare()
        self._order(run)

    def keep_alive(self, status: RunStatus) -> None:
        assert self._run is not None
        if (code := self._started[-1].poll()) is None:
            self._kills_at_start *= not status.workers
            if not status.workers:
                self._say_it_is_starting(self._run)
            return
        self._kills_at_start += code < 0
        if code > 0:
            log = log_path(self._settings, self._run)
            raise Fault(f"The workers keep stopping. See why in {log}.")
        if self._kills_at_start >= MAX_ERRORS:
            raise Fault(
                f"The workers cannot start: each time, their process {how_it_ended(code)}. Check "
                "that this machine has memory to spare, and install leadfleet again."
            )
        self._started.append(Child("worker"))
        self._order(self._run)

    def stop(self) -> None:
        """Let the calls in flight finish. `keep_alive` starts the workers again."""
        if self._started and self._run:
            self._started[-1].terminate()
            self._started[-1].wait()
            self._kills_at_start = 0
            with suppress(Fault), closing(self._run.store.waiting_up_to(0)) as store:
                presence.leave(store, self._name, presence.starting(self._run.id))

    def close(self) -> None:
        """Stop at once."""
        while self._started:
            self._started.pop().close()

    def _order(self, run: Run) -> None:
        self._say_it_is_starting(run)
        self._started[-1].order(
            self._settings,
            log_path(self._settings, run),
            run=run.id,
            slots=self._slots,
            # On macOS, system libraries may crash in a process that was forked without an exec.
            start_method="fork" if sys.platform == "linux" else "spawn",
        )

    def _say_it_is_starting(self, run: Run) -> None:
        presence.announce(run.store, self._name, presence.starting(run.id))


def log_path(settings: Settings, run: Run) -> Path:
    return settings.home / "logs" / f"{run.id}.log"


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
