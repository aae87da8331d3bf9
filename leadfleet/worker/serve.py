"""A Celery worker process."""

from celery import signals
from celery.apps.worker import Worker
from celery.concurrency.thread import TaskPool

from leadfleet.ledger import broker
from leadfleet.ledger.keys import Job
from leadfleet.worker import tuning
from leadfleet.worker.crew import Crew
from leadfleet.worker.log import start_logging
from leadfleet.worker.sweeper import Sweeper

_LAST_TRY_S = 10


def serve(crew: Crew, concurrency: int, only_run: str | None = None) -> int:
    """Work until SIGTERM or Ctrl-C; calls in flight then finish, and the rest is handed back."""
    start_logging()
    tuning.for_threads(concurrency)
    crew.store.patience = lambda waited_s: crew.stopping.is_set() and waited_s > _LAST_TRY_S

    app = broker.celery_app(crew.store.url)
    app.set_default()

    def qualify(run: str, version: str, domain: str) -> str:
        return crew.handle(Job(run, version, domain))

    app.task(name=broker.TASK, shared=False)(qualify)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # keeps Celery from replacing ours
    signals.worker_shutting_down.connect(lambda **_: crew.stopping.set(), weak=False)
    sweeper = Sweeper(crew, app, only_run)
    app.steps["consumer"].add(sweeper.consumer_step())

    worker = Worker(
        app=app,
        hostname=crew.name,
        pool_cls=TaskPool,
        concurrency=concurrency,
        queues=[broker.IDLE_QUEUE],
        without_gossip=True,
        without_mingle=True,
        quiet=True,
    )
    with crew.renewing():
        sweeper.start()
        worker.start()
    crew.stopping.set()
    sweeper.join()
    return int(worker.exitcode or 0)
