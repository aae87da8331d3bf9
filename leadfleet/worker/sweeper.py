"""Does each worker's background work: feeds the queues, subscribes to them, and tends batches."""

import logging
import threading
from typing import Any

from celery import Celery, bootsteps

from leadfleet.ledger import keys
from leadfleet.ledger.companies.eviction import SnapshotEviction
from leadfleet.ledger.fleet import broker, presence
from leadfleet.ledger.runs.catalog import active_runs
from leadfleet.worker.runner import JobRunner

log = logging.getLogger(__name__)

_SWEEP_EVERY_S = 0.25
# The consumer acknowledges a task, and so takes the next, only when its event loop wakes.
_WAKE_EVERY_S = 0.02
_MAX_IDLE_RUNS = 20
_LAST_STEP_S = 30  # to finish sending a batch


class Sweeper:
    """Runs two threads: one sends due jobs from the ledger to Celery, and one tends batches."""

    def __init__(
        self,
        runner: JobRunner,
        app: Celery,
        only_run: str | None,
        eviction: SnapshotEviction | None = None,
    ) -> None:
        self._eviction = eviction
        self._runner = runner
        self._app = app
        self._only_run = only_run
        self._scope = only_run or presence.EVERY_RUN
        self._queues: set[str] = set()
        self._active: set[str] = set()
        self._idle: list[str] = []  # the latest last
        self._threads = [
            threading.Thread(target=self._sweep_until_stopped, name="sweeper", daemon=True),
            threading.Thread(target=self._tend_until_stopped, name="batches", daemon=True),
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def join(self) -> None:
        for thread in self._threads:
            thread.join(_LAST_STEP_S)

    def consumer_step(self) -> type:
        """Return a Celery boot step that keeps the worker subscribed to each run's queue."""
        sweeper = self

        class FollowRuns(bootsteps.StartStopStep):  # type: ignore[misc]
            requires = ("celery.worker.consumer.tasks:Tasks",)
            timer: Any = None

            def start(self, consumer: Any) -> None:
                self.timer = consumer.timer.call_repeatedly(
                    _WAKE_EVERY_S, sweeper._update_subscriptions, (consumer,)
                )

            def stop(self, consumer: Any) -> None:
                if self.timer is not None:
                    self.timer.cancel()

        return FollowRuns

    def _update_subscriptions(self, consumer: Any) -> None:
        wanted = self._queues
        subscribed = {q.name for q in consumer.task_consumer.queues} - {broker.IDLE_QUEUE}
        for queue in wanted - subscribed:
            consumer.add_task_queue(queue)
        for queue in subscribed - wanted:
            consumer.cancel_task_queue(queue)

    def _choose_queues(self, runs: set[str]) -> None:
        """Choose the queues of the active runs, and of those that were active lately.

        A new subscription takes up to a second, which an inbound lead should not wait for.
        """
        idle = [run for run in (*self._idle, *self._active) if run not in runs]
        self._idle = idle[-_MAX_IDLE_RUNS:]
        self._active = runs
        self._queues = {keys.queue_name(run) for run in (*runs, *self._idle)}

    def _sweep_until_stopped(self) -> None:
        store = self._runner.store
        while not self._runner.stopping.is_set():
            try:
                presence.announce(store, self._runner.name, self._scope)
                runs = {self._only_run} if self._only_run else active_runs(store)
                self._choose_queues(runs)
                for run in runs:
                    broker.feed(store, self._app, run)
                if runs and self._eviction:
                    self._eviction.step()
            except Exception as error:  # whatever was not sent is found as lost by a later sweep
                log.warning(
                    "A sweep failed (%s); the next will make up for it.", type(error).__name__
                )
            self._runner.stopping.wait(_SWEEP_EVERY_S)
        presence.leave(store, self._runner.name, self._scope)

    def _tend_until_stopped(self) -> None:
        while not self._runner.stopping.wait(_SWEEP_EVERY_S):
            for run in self._active:
                try:
                    self._runner.tend_batches(run)
                except Exception:  # the batch falls due again, for any worker
                    log.exception("Work on a batch failed, and will be taken up again.")
