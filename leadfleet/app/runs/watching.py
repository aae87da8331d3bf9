"""Turns a run's schedule on or off, and starts the refresh of a period that is due."""

from datetime import timedelta
from decimal import Decimal

from leadfleet.app.runs import budgets, refreshing
from leadfleet.app.runs.run_control import refuse_if_cancelled
from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.work import Work, subscribe_webhook
from leadfleet.errors import BadInput, Conflict, Fault
from leadfleet.ledger.runs import news, watches
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.ledger.runs.run import Run
from leadfleet.producer.plan import DEFAULT_BUDGET
from leadfleet.records.money import to_dollars, to_micros
from leadfleet.records.status import Pause, State
from leadfleet.records.watch import Watch

DEFAULT_PERIOD = timedelta(days=7)
_SHORTEST_PERIOD = timedelta(seconds=1)
_LONGEST_PERIOD = timedelta(days=366)


def watch(
    app: App, name: str | None, every: timedelta | None = None, budget: Decimal | None = None
) -> Watch:
    """Have a run refreshed on a schedule. What is left out stays as it is, or takes its default."""
    run = find_run(app.store, name)
    refuse_if_cancelled(run)
    current = watches.watch_of(run)
    if every is None:
        every = current.every if current else DEFAULT_PERIOD
    if not _SHORTEST_PERIOD <= every <= _LONGEST_PERIOD:
        raise BadInput("Give a period of more than 0 and at most 366 days, such as 7.")
    amount = current.budget if current else DEFAULT_BUDGET.amount
    if budget is not None:
        amount = to_micros(budget)
    budgets.require(amount, budgets.least_budget(run.version(), None))

    subscribe_webhook(app, run)
    watches.turn_on(run, every, amount)
    stored = watches.watch_of(run)
    if stored is None:
        raise Conflict(f"The run {run.name!r} or its schedule has just been removed.")
    return stored


def stop_watching(app: App, name: str | None) -> None:
    """Remove a run's schedule. A refresh that has begun goes on."""
    run = find_run(app.store, name)
    watches.turn_off(run)
    news.record_digest(app.store, [run])


def refresh_if_due(app: App, run: Run) -> Work | None:
    """Queue the refresh of the period that is due, and return its work.

    If it cannot begin, the schedule stays due and records why.
    """
    schedule, budget = watches.watch_of(run), watches.begin_period(run)
    if schedule is None or budget is None:
        return None
    try:
        _refuse_to_interfere(run)
        # What another list's refresh has read in this period need not be read again.
        max_age = schedule.every / 2
        begun = refreshing.refresh(
            app, run.name, max_age, to_dollars(budget), will_write=False, start=False
        )
    except Fault as fault:
        watches.record_refusal(run, " ".join(p for p in fault.message if isinstance(p, str)))
        return None
    watches.confirm_period(run)
    return begun.work


def _refuse_to_interfere(run: Run) -> None:
    """Raise `Conflict` where a refresh would overrule what a person is doing with the run."""
    status = run.status()
    if status.pause is Pause.USER:
        raise Conflict("Someone has paused the run. Resume it, and its schedule goes on.")
    if status.state is State.RUNNING and status.workers and not status.loading:
        raise Conflict("The run is at work. Its refresh begins once that has finished.")
