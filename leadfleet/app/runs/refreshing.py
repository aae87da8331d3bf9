"""Starts a refresh, which reads old evidence again and pays only for what has changed."""

from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from leadfleet.app.crm.pulling import puller
from leadfleet.app.runs import submitting
from leadfleet.app.runs.run_control import refuse_if_cancelled
from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.work import Work
from leadfleet.errors import Conflict, RunCommand
from leadfleet.ledger.fleet import presence
from leadfleet.ledger.runs import intake, watches
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Pass
from leadfleet.producer.corrections import apply_pending
from leadfleet.producer.stored_plans import plan_refresh
from leadfleet.records.money import Micros
from leadfleet.records.status import State


class StartedRefresh(NamedTuple):
    """Describes a refresh that has been queued."""

    work: Work
    domains: int  # that are read again
    budget: Micros
    sampled_version: str  # the id of a later version that is only a sample, if there is one
    warnings: list[str]  # what the user must be told, each in whole sentences
    joined: int = 0  # domains that are new on the list, or no longer suppressed
    left: int = 0  # domains that have left the list, or are now suppressed


def refresh(
    app: App,
    name: str | None,
    max_age: timedelta | None = None,
    budget: Decimal | None = None,
    *,
    out: Path | None = None,
    will_write: bool = True,
    start: bool = True,
) -> StartedRefresh:
    """Queue the domains whose evidence is too old and, with `start`, start the workers.

    Its suppression list is read again, and so is a list from a CRM. Where that fails, the stored
    one stands, and the result has a warning.

    A refresh that was interrupted continues, with this budget in place of what it had left.
    """
    run = find_run(app.store, name)
    with app.list_lock(run.name):
        _refuse_unless_ready(run)
        apply_pending(run)
        plan = plan_refresh(run, max_age, budget, out, puller(app.settings))
        prepared = submitting.validate_plan(app, plan, will_write=will_write)
        submitted = submitting.store_and_enqueue(app, prepared, start=start)
        watches.record_warnings(run, prepared.warnings)
    return StartedRefresh(
        submitted.work,
        domains=submitted.change.queued,
        budget=plan.budget.amount,
        sampled_version=plan.options.sampled_version,
        warnings=prepared.warnings,
        joined=submitted.change.new,
        left=submitted.change.gone,
    )


def _refuse_unless_ready(run: Run) -> None:
    refuse_if_cancelled(run)
    status = run.status()
    if status.state is State.FINISHED:
        return
    if status.state is State.RUNNING and presence.is_followed(run.store, run.id):
        raise Conflict(f"The run {run.name!r} is at work. Let it finish, and then refresh it.")
    if intake.unfinished_pass(run) is not Pass.REFRESH:
        raise Conflict(
            f"The run {run.name!r} is {status.state}, with {status.total - status.ended:,} domains "
            "to go.",
            RunCommand("Finish it with {}, and then refresh it.", "resume"),
        )
