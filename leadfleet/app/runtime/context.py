"""Defines `App`, which every use case is given, and `open_app`, which creates one."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from leadfleet.app.runtime.background_cache import BackgroundCache
from leadfleet.app.runtime.executor import Executor, SharedFleet, private_fleet
from leadfleet.config.settings import Settings
from leadfleet.ledger.fleet import presence
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.store import Store
from leadfleet.local.flower.flower_process import PrivateFlower
from leadfleet.local.redis_server import open_store
from leadfleet.records.status import State

LISTS_AT_ONCE = 3  # on one machine, where each has worker processes of its own


class App:
    """Holds the settings, the ledger and each run's workers. Threads may share it."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        *,
        has_workers: bool,
        flower: PrivateFlower | None = None,
        folder: Path | None = None,
    ) -> None:
        """Create an app that, with `has_workers`, starts a private fleet for each run.

        A use case that is given no run's name prefers the runs of `folder`.
        """
        self.settings = settings
        self.store = store
        self.has_workers = has_workers
        self.spare: Executor | None = None  # started ahead, for the next run that needs one
        self.expects_events = threading.Event()  # set once it has changed a run that has a webhook
        self.flower = flower
        self.folder = folder
        self.cache = BackgroundCache()
        self._executors: dict[str, Executor] = {}  # by run id
        self._runs: dict[str, Run] = {}  # those that have an executor, by id
        self._list_locks: dict[str | None, threading.RLock] = defaultdict(threading.RLock)
        self._lock = threading.Lock()

    @property
    def is_shared(self) -> bool:
        """Tell whether the ledger is on a Redis that someone else runs."""
        return self.settings.redis_url is not None

    def use_settings(self, settings: Settings) -> None:
        """Take new credentials or another model, and pass them on to the private fleets."""
        with self._lock:
            self.settings = settings
            for executor in self._executors.values():
                executor.use_settings(settings)

    def executor(self, run: Run) -> Executor:
        """Return the run's private fleet, creating it if need be, or else the shared fleet."""
        if not self.has_workers:
            return SharedFleet()
        with self._lock:
            if run.id not in self._executors:
                self._executors[run.id] = self.spare or private_fleet(self.settings)
                self._runs[run.id] = run
                self.spare = None
            return self._executors[run.id]

    def start_workers(self, run: Run, domains: int) -> None:
        """Start private workers for that many domains, and Flower, unless the fleet is shared."""
        self.executor(run).start(run, domains)
        if self.flower and self.has_workers:
            self.flower.start()

    def is_at_work_on(self, run: Run) -> bool:
        """Tell whether this app has started a private fleet for the run."""
        executor = self._executors.get(run.id)
        return executor is not None and executor.is_started

    def release(self, run: Run) -> None:
        """End the run's private fleet, if it has one."""
        with self._lock:
            executor = self._executors.pop(run.id, None)
            self._runs.pop(run.id, None)
        if executor:
            executor.close()

    def release_idle(self) -> int:
        """End the fleets of stopped runs that nobody waits for. Return how many remain started."""
        for run in [Run(self.store, run.name, run_id=run.id) for run in list(self._runs.values())]:
            has_stopped = not run.exists() or run.status().state is not State.RUNNING
            if (
                self.is_at_work_on(run)
                and has_stopped
                and not presence.is_followed(self.store, run.id)
            ):
                self.executor(run).stop()
                self.release(run)
        return sum(executor.is_started for executor in list(self._executors.values()))

    def list_lock(self, name: str | None) -> threading.RLock:
        """Return the lock to hold while changing the named run's list. It is reentrant."""
        run_id = name and Run(self.store, name).id  # a run may answer to several names
        with self._lock:
            return self._list_locks[run_id]

    def stop_workers(self) -> None:
        """Stop every private fleet, letting the calls in flight finish."""
        for executor in list(self._executors.values()):
            executor.stop()

    def close(self) -> None:
        """End every private fleet."""
        while self._executors:
            _, executor = self._executors.popitem()
            executor.close()


@contextmanager
def open_app(
    settings: Settings,
    *,
    has_workers: bool | None = None,
    with_flower: bool = False,
    is_a_server: bool = False,
    folder: Path | None = None,
) -> Iterator[App]:
    """Open the ledger, and yield an `App`. Whatever it has started ends with the block.

    By default the app has its own workers on one machine, and leaves the work to the fleet on a
    shared Redis. `has_workers` overrules that, and if true starts them while the ledger is being
    opened. With `is_a_server`, it sends the webhook events of every run.
    """
    with ExitStack() as stack:
        spare = None
        if has_workers:
            spare = stack.enter_context(closing(private_fleet(settings)))
            spare.prepare()
        store = stack.enter_context(open_store(settings))
        if has_workers is None:
            has_workers = settings.redis_url is None
        flower = stack.enter_context(closing(PrivateFlower(settings))) if with_flower else None
        app = App(settings, store, has_workers=has_workers, flower=flower, folder=folder)
        app.spare = spare
        if settings.webhook_url:
            from leadfleet.app.runtime.webhook import sending_events  # `requests` is slow to import

            sender = sending_events(settings, store, app.expects_events, for_every_run=is_a_server)
            stack.enter_context(sender)
        yield stack.enter_context(closing(app))
