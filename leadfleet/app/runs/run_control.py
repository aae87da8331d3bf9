"""Controls an existing run: requeues its domains, and pauses, resumes or cancels it."""

from collections.abc import Collection, Iterable
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from leadfleet.app.runs import budgets, suppressing
from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.work import Work, check_workers, subscribe_webhook
from leadfleet.config.price_lookup import priced_model
from leadfleet.errors import Conflict, Fault
from leadfleet.ledger.jobs.message_batches import Batches
from leadfleet.ledger.runs import membership, run_state
from leadfleet.ledger.runs.catalog import all_runs, find_run
from leadfleet.ledger.runs.pending_corrections import PendingCorrections
from leadfleet.ledger.runs.run import Run
from leadfleet.producer import requeue as producer
from leadfleet.producer.corrections import apply_pending
from leadfleet.producer.enqueue import enqueue
from leadfleet.producer.stored_plans import plan_the_rest
from leadfleet.records.codes import Reason, Segment, Status
from leadfleet.records.entry import Entry
from leadfleet.records.money import to_micros, usd
from leadfleet.records.status import Pause, RunStatus, State
from leadfleet.results.forecast import cost_of_new_companies
from leadfleet.results.output import check_output


class RequeueSelection(NamedTuple):
    """Selects the domains to requeue: the failed ones, unless any filter is given."""

    reasons: Collection[Reason] = ()
    domains: Collection[str] = ()
    segments: Collection[Segment] = ()
    model: str = ""  # to ask for a second opinion


class Requeued(NamedTuple):
    """Lists the domains that were requeued, or that would be in a dry run."""

    run: str
    entries: list[Entry]
    work: Work | None  # None if nothing was changed


def requeue(
    app: App,
    name: str | None,
    chosen: RequeueSelection,
    *,
    dry_run: bool = False,
    out: Path | None = None,
    will_write: bool = True,
) -> Requeued:
    """Queue the chosen domains again, without starting workers.

    `out` replaces the run's output file. With `will_write`, that file is checked first.
    """
    domains = [producer.domain_of(text) for text in chosen.domains]
    run = find_run(app.store, name)
    second_model = priced_model(chosen.model, app.settings) if chosen.model else None
    entries = producer.select(run, chosen.reasons, domains, chosen.segments, chosen.model)
    if dry_run or not entries:
        return Requeued(run.name, entries, None)
    _make_ready(app, run, chosen.model or run.version().model_to_check, out, will_write)
    remaining = set(membership.among(run, [entry.domain for entry in entries]))
    entries = [entry for entry in entries if entry.domain in remaining]  # some may be customers now
    producer.requeue(
        run, entries, app.settings, second_model, follows_moves=Reason.MOVED in chosen.reasons
    )
    return Requeued(run.name, entries, Work(app, run))


def without_second_opinion(app: App, requeued: Requeued, model: str) -> int:
    """Count the requeued domains that kept their first verdict, since `model` gave none."""
    domains = (entry.domain for entry in requeued.entries)
    ended = Run(app.store, requeued.run).entries(domains, notes=True)
    return sum(e.status is Status.DONE and not e.has_an_opinion_of(model) for e in ended)


def resume(
    app: App,
    name: str | None,
    budget: Decimal | None = None,
    *,
    out: Path | None = None,
    will_write: bool = True,
) -> Work:
    """Resume a run without starting workers. `budget` is its new total."""
    run = find_run(app.store, name)
    if budget is not None:
        budgets.refuse_if_committed(budget, run.status())
    _make_ready(app, run, run.version().model_to_check, out, will_write)
    producer.take_timing(run, app.settings)
    run_state.resume(run, None if budget is None else to_micros(budget))
    return Work(app, run)


def unpause(app: App, name: str, budget: Decimal | None) -> Work:
    """Resume a run from a web form, which may be stale.

    Unlike `resume`, it never lowers the budget, and it refuses one that is too small to go on.
    """
    run = find_run(app.store, name)
    status = run.status()
    is_higher = budget is not None and to_micros(budget) > status.budget
    higher = budget if is_higher else None
    if budget is not None and status.pause is not Pause.BUDGET:
        raise Conflict("This run is no longer waiting for a budget, so its budget was left alone.")
    if status.pause is Pause.BUDGET:
        # The budget that it has was not enough for a real call, however small that may be.
        needed = budgets.least_budget if higher else budgets.ample_budget
        budgets.require(higher or status.budget, needed(run.version(), status))
    if status.pause is Pause.BATCH_REFUSED:
        run_state.set_options(run, run.options().model_copy(update={"batch": False}))
    return resume(app, name, higher, will_write=False)


def raise_budget(app: App, name: str, budget: Decimal) -> None:
    """Set a run's budget without resuming it. Refuse a lower one, as from a stale form."""
    run = find_run(app.store, name)
    amount = to_micros(budget)
    current = run.budget()
    if amount < current:
        raise Conflict(f"The budget is {usd(current)} already. To spend no more, pause the run.")
    run_state.set_budget(run, amount)


def try_again(app: App, name: str, chosen: RequeueSelection, budget: Decimal | None) -> Requeued:
    """Requeue domains from a web form, skipping overridden ones unless they are named.

    If a finished run's budget would not cover them, it asks for more, rather than pause later.
    A `budget` that a person then gives only has to cover one call.
    """
    run = find_run(app.store, name)
    with app.list_lock(run.name):
        found = requeue(app, name, chosen, dry_run=True)
        domains = [entry.domain for entry in found.entries if chosen.domains or not entry.override]
        if not domains:
            return Requeued(run.name, [], None)
        status = run.status()
        version = run.version()
        amount = max(to_micros(budget or Decimal(0)), status.budget)
        cost = cost_of_new_companies(version, len(domains), batch=False)
        if status.state is State.FINISHED:
            if budget is None:
                budgets.require(amount, budgets.ample_budget(version, status, cost.high))
            budgets.require(amount, budgets.least_budget(version, status))
            run_state.resume(run, amount)
        return requeue(app, name, chosen._replace(domains=domains), will_write=False)


def rest_is_waiting(app: App, name: str | None) -> bool:
    """Tell whether a run has work left that nobody has asked to go on. Ask before a requeue."""
    status = find_run(app.store, name).status()
    is_idle = status.state is State.RUNNING and not (status.workers or status.is_starting)
    # A run on a shared fleet that has no workers is meant to go on once it has some.
    is_stopped = is_idle and app.has_workers
    return is_stopped or status.state is State.PAUSED or status.is_limited


def keep_waiting(run: Run) -> None:
    """Pause a run whose rest is waiting, so that starting workers for it pays for none of that."""
    if not run.status().is_limited:
        run_state.pause(run, Pause.USER)


def resume_only(run: Run, entries: Iterable[Entry]) -> None:
    """Have a stopped or paused run do only these requeued domains, and then pause.

    They wait with the rest if the run is paused for a fault, which would stop them too, or if it
    uses batches, since a batch takes every request that is ready.
    """
    keep_waiting(run)
    if not run.options().batch:
        run_state.resume_only(run, (entry.domain for entry in entries))


def follow(app: App, name: str | None) -> Work:
    """Return the work of an existing run, so that the caller can run it and wait for it."""
    run = find_run(app.store, name)
    if run.status().state is State.RUNNING:
        _make_ready(app, run, run.version().model_to_check, None, will_write=False)
    return Work(app, run)


def resumed_at_start(app: App) -> list[RunStatus]:
    """Return the unfinished runs that the page or an API started, which no command resumes."""
    statuses = (run.status() for run in all_runs(app.store) if run.options().has_no_command)
    return [status for status in statuses if status.state is State.RUNNING]


def watch(app: App, name: str) -> Work:
    """Return work that only observes a run, even if another command restarts that."""
    return Work(app, find_run(app.store, name), only_watches=True)


def pause(app: App, name: str | None) -> str:
    """Pause a run that is running or takes inbound leads, and return its name."""
    run = find_run(app.store, name)
    status = run.status()
    if status.state is State.RUNNING or status.takes_leads:
        subscribe_webhook(app, run)
        run_state.pause(run, Pause.USER)
    return run.name


def cancel(app: App, name: str) -> None:
    """Cancel a run, and the batches that it has sent."""
    run = find_run(app.store, name)
    status = run.status()
    if status.state is not State.FINISHED or status.takes_leads:
        run_state.cancel(run)
    try:
        if app.settings.has_api_key or not status.workers:  # else a worker does it
            cancel_batches(app, run)
    except Fault as fault:
        raise Fault(
            "The run is stopped, but a batch of it may still be billed.", *fault.message
        ) from None


def refuse_if_cancelled(run: Run) -> None:
    if run.status().state is State.CANCELLED:
        raise Conflict(f"{run.name} was cancelled. Start it again on its list to reopen it.")


def cancel_batches(app: App, run: Run) -> None:
    """Ask the API to cancel the run's batches, if it has any."""
    if not Batches(run).all():
        return
    from leadfleet.worker.batches.batch_api import BatchApi
    from leadfleet.worker.batches.batcher import Batcher
    from leadfleet.worker.model.access import Access

    with closing(BatchApi(Access(app.settings))) as api:
        Batcher(run, api, app.settings.lease_s).cancel()


def _make_ready(app: App, run: Run, model: str | None, out: Path | None, will_write: bool) -> None:
    """Check that a run can continue, store a new output path, and bring its list up to date."""
    refuse_if_cancelled(run)
    options = run.options().model_copy(update={"sample": run.sample()}).writing_to(out)
    path = options.output_path
    if path and will_write and app.has_workers:
        check_output(run, options, path)
    check_workers(app, run, model)
    subscribe_webhook(app, run)
    if out:
        run_state.set_options(run, options)
    if run.status().loading:
        enqueue(plan_the_rest(run))
    if PendingCorrections(run).count():
        with app.list_lock(run.name):
            apply_pending(run)
    suppressing.keep_current(app, run)  # it stores any warning, which each front end shows
