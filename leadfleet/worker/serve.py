"""Runs this process as a Celery worker."""

import math
from collections.abc import Callable

from celery import signals
from celery.apps.worker import Worker
from celery.concurrency.thread import TaskPool
from celery.exceptions import Retry

from leadfleet.ledger.companies.eviction import SnapshotEviction
from leadfleet.ledger.fleet import broker
from leadfleet.ledger.keys import Job
from leadfleet.records.codes import Segment
from leadfleet.worker import tuning
from leadfleet.worker.log import start_logging
from leadfleet.worker.lookup.hand_over import LOOKED_UP
from leadfleet.worker.runner import JobRunner
from leadfleet.worker.sweeper import Sweeper

_LAST_TRY_S = 10


class _Failed(Exception):
    """Marks a task as failed, for Flower to show."""

    def __repr__(self) -> str:  # which is what Flower shows
        return str(self)


class _Retried(Retry):  # type: ignore[misc]
    """Marks a task that did not end its domain. It is the ledger that sends the job again."""

    def __repr__(self) -> str:
        return str(self.message)


def end_task(result: str) -> str:
    """Return a job's result if it has a verdict or ends a look-up. Else raise, for Flower."""
    kind = result.partition(":")[0]
    if kind in (*Segment, LOOKED_UP):
        return result
    if kind == "failed":
        raise _Failed(result)
    raise _Retried(result)


def serve(
    runner: JobRunner,
    concurrency: int,
    only_run: str | None = None,
    on_ready: Callable[[], None] = lambda: None,
    max_ledger_bytes: int | None = None,
) -> int:
    """Work until SIGTERM or Ctrl-C, and return the exit code.

    Calls in flight then finish, and the rest of the work is handed back. While the ledger is
    larger than `max_ledger_bytes`, its oldest pages expire early.
    """
    start_logging()
    tuning.for_threads(concurrency)
    runner.store.wait_s = math.inf

    def stop(**_: object) -> None:
        runner.store.wait_s = _LAST_TRY_S
        runner.stopping.set()

    app = broker.celery_app(runner.store.url)
    app.set_default()

    def qualify(run: str, version: str, domain: str) -> str:
        return end_task(runner.handle(Job(run, version, domain)))

    app.task(name=broker.TASK, shared=False, throws=(_Failed,))(qualify)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # keeps Celery from replacing ours
    signals.worker_shutting_down.connect(stop, weak=False)
    signals.worker_ready.connect(lambda **_: on_ready(), weak=False)
    eviction = SnapshotEviction(runner.store, max_ledger_bytes) if max_ledger_bytes else None
    sweeper = Sweeper(runner, app, only_run, eviction)
    app.steps["consumer"].add(sweeper.consumer_step())

    worker = Worker(
        app=app,
        hostname=runner.name,
        pool_cls=TaskPool,
        concurrency=concurrency,
        queues=[broker.IDLE_QUEUE],
        without_gossip=True,
        without_mingle=True,
        quiet=True,
    )
    with runner.renewing():
        sweeper.start()
        worker.start()
    stop()
    sweeper.join()
    return int(worker.exitcode or 0)
