"""What every use case is given: the settings, the ledger, and the workers for each run."""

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
    """Safe to share between threads."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        *,
        has_workers: bool,
        flower: PrivateFlower | None = None,
        folder: Path | None = None,
    ) -> None:
        """With `has_workers`, it starts a private fleet for each run that it is to see through.

        The runs of `folder` come first for a use case that is named no run.
        """
        self.settings = settings
        self.store = store
        self.has_workers = has_workers
        self.spare: Executor | None = None  # started ahead, for the next run that needs one
        self.expects_events = threading.Event()  # set once it has changed a run that has a webhook
        self.flower = flower
        self.folder = folder
        self.slow = BackgroundCache()
        self._executors: dict[str, Executor] = {}  # by run name
        self._list_locks = defaultdict[str | None, threading.Lock](threading.Lock)
        self._lock = threading.Lock()

    @property
    def is_shared(self) -> bool:
        """Tell whether the ledger is on a Redis that someone else runs."""
        return self.settings.redis_url is not None

    def executor(self, run: Run) -> Executor:
        if not self.has_workers:
            return SharedFleet()
        with self._lock:
            if run.name not in self._executors:
                self._executors[run.name] = self.spare or private_fleet(self.settings)
                self.spare = None
            return self._executors[run.name]

    def start_workers(self, run: Run, domains: int) -> None:
        self.executor(run).start(run, domains)
        if self.flower and self.has_workers:
            self.flower.start()

    def is_at_work_on(self, run: Run) -> bool:
        executor = self._executors.get(run.name)
        return executor is not None and executor.is_started

    def release(self, run: Run) -> None:
        """End the run's private fleet, if it has one."""
        with self._lock:
            executor = self._executors.pop(run.name, None)
        if executor:
            executor.close()

    def release_idle(self) -> int:
        """End the fleets of stopped runs that nobody waits for. Says how many are left."""
        for run in [Run(self.store, name) for name in list(self._executors)]:
            has_stopped = not run.exists() or run.status().state is not State.RUNNING
            if (
                self.is_at_work_on(run)
                and has_stopped
                and not presence.is_followed(self.store, run.id)
            ):
                self.executor(run).stop()
                self.release(run)
        return sum(executor.is_started for executor in list(self._executors.values()))

    def list_lock(self, name: str | None) -> threading.Lock:
        """Held while the list of the run of that name is changed."""
        with self._lock:
            return self._list_locks[name]

    def stop_workers(self) -> None:
        """Let the calls in flight finish."""
        for executor in list(self._executors.values()):
            executor.stop()

    def close(self) -> None:
        while self._executors:
            self._executors.popitem()[1].close()


@contextmanager
def open_app(
    settings: Settings,
    *,
    has_workers: bool | None = None,
    with_flower: bool = False,
    is_a_server: bool = False,
    folder: Path | None = None,
) -> Iterator[App]:
    """It has workers of its own on one machine, and leaves the work to the fleet on a shared Redis.

    `has_workers` overrules that, and if true starts them while the ledger is being opened.
    """
    with ExitStack() as stack:
        spare = None
        if has_workers:
            spare = stack.enter_context(closing(private_fleet(settings)))
            spare.prepare()
        store = stack.enter_context(open_store(settings))
        own = settings.redis_url is None if has_workers is None else has_workers
        flower = stack.enter_context(closing(PrivateFlower(settings))) if with_flower else None
        app = App(settings, store, has_workers=own, flower=flower, folder=folder)
        app.spare = spare
        if settings.webhook_url:
            from leadfleet.app.runtime.webhook import sending_events  # `requests` is slow to import

            sender = sending_events(settings, store, app.expects_events, for_every_run=is_a_server)
            stack.enter_context(sender)
        yield stack.enter_context(closing(app))
