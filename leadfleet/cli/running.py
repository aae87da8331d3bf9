"""A run from start to summary: check, enqueue, start the fleet, follow it, export."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from leadfleet.cli import views
from leadfleet.cli.ledger import write_output
from leadfleet.cli.progress import INTERRUPTED, exit_code, follow
from leadfleet.config.settings import Settings
from leadfleet.errors import BadInput
from leadfleet.ledger.health import check_server
from leadfleet.ledger.run import Run
from leadfleet.ledger.status import RunStatus, State
from leadfleet.local.fleet import Fleet
from leadfleet.local.redis_server import open_store
from leadfleet.producer.enqueue import USUAL_ICP, Order, Plan, enqueue, plan
from leadfleet.results.output import check_output
from leadfleet.worker.fetch.transport import Route
from leadfleet.worker.model.access import Access

Advice = Callable[[RunStatus], list[str]]


def run_list(
    settings: Settings,
    order: Order,
    *,
    usual_icp: Path | None = USUAL_ICP,
    advice: Advice = views.advice,
) -> int:
    settings.api_key()
    with Fleet(settings) as fleet, open_store(settings) as store:
        planned = plan(store, settings, order, usual_icp)
        check_output(planned.run, planned.options, planned.options.out)
        _check_access(settings, planned.version.model)
        # A long list takes a while to admit, and work on its first domains need not wait.
        start = partial(fleet.start, planned.run, len(planned.leads.domains))
        _enqueue(planned, on_open=start if planned.is_new_version else lambda: None)
        return _work(planned.run, fleet, advice)


def enqueue_list(settings: Settings, order: Order) -> None:
    from leadfleet.ledger import broker

    with open_store(settings) as store:
        planned = plan(store, settings, order)
        if order.out:
            check_output(planned.run, planned.options, planned.options.out)
        _enqueue(planned)
        with broker.celery_app(store.url) as app:
            broker.feed(store, app, planned.run.id)
        views.say(*views.advice(planned.run.status()))


@contextmanager
def carrying_on(settings: Settings, run: Run) -> Iterator[Callable[[], int]]:
    """Check that a run can go on, before it is changed. Yields what sees it through."""
    if run.status().state is State.CANCELLED:
        raise BadInput(f"{run.name} was cancelled. Give its `run` command again to reopen it.")
    if settings.redis_url is not None:
        yield lambda: _leave_to_fleet(run)
        return
    settings.api_key()
    options = run.options()
    check_output(run, options, options.out)
    with Fleet(settings) as fleet:
        _check_access(settings, run.version().model)
        yield partial(_work, run, fleet, views.advice)


def _leave_to_fleet(run: Run) -> int:
    views.say(*views.advice(run.status()))
    return 0


def _check_access(settings: Settings, model: str) -> None:
    Route.from_settings(settings)
    Access(settings).check_model(model)


def _enqueue(planned: Plan, on_open: Callable[[], None] = lambda: None) -> None:
    to_store = len(planned.leads.domains) if planned.is_new_version else 0
    views.warn(*check_server(planned.run.store, to_store))
    views.say(*views.describe_plan(planned))
    change = enqueue(planned, on_open=on_open)
    if planned.earlier and (change.new or change.gone):
        views.say(
            f"The list has changed: {change.kept:,} domains kept, {change.new:,} new, "
            f"{change.gone:,} gone."
        )


def _work(run: Run, fleet: Fleet, advice: Advice) -> int:
    status, interrupted = run.status(), False
    if status.state is State.RUNNING:
        views.say(f"Flower: {fleet.flower_url}")
        try:
            fleet.start(run, status.total - status.ended)
            follow(run, fleet.revive)
        except KeyboardInterrupt:
            interrupted = True
            views.warn("Letting the calls in flight finish. Ctrl-C again stops at once.")
        try:
            fleet.stop()
        except KeyboardInterrupt:
            interrupted = True
        status = run.status()

    views.say("", *views.summary(status, interrupted=interrupted))
    views.say(*write_output(run, run.options().out))
    if interrupted and status.state is State.RUNNING:
        views.say("The same command goes on from here.")
    else:
        views.say(*advice(status))
    return INTERRUPTED if interrupted else exit_code(status)
