"""Starts a run on a list, or updates an existing run from one.

`prepare` reads and validates without storing anything, and `store_and_enqueue` starts the run.
`submit` does both.
"""

import time
from collections.abc import Callable, Container, Iterable
from itertools import chain
from typing import NamedTuple

from leadfleet.app.crm.pulling import puller
from leadfleet.app.icps import deciding, spreadsheet_edits
from leadfleet.app.runs import lookup_notices
from leadfleet.app.runtime.context import LISTS_AT_ONCE, App
from leadfleet.app.runtime.work import Work, check_workers, subscribe_webhook
from leadfleet.config.price_lookup import is_on_bedrock
from leadfleet.config.submission import Submission
from leadfleet.errors import BadInput, Conflict, GiveOption
from leadfleet.ledger.fleet import presence
from leadfleet.ledger.health import check_server
from leadfleet.ledger.icps import decisions
from leadfleet.ledger.jobs.message_batches import Batches
from leadfleet.ledger.runs.run_options import Placement
from leadfleet.ledger.runs.stored_list import unpack_rows
from leadfleet.lists.rules.screening import RuleReport
from leadfleet.producer import plan as planning
from leadfleet.producer.enqueue import EnqueueCounts, enqueue
from leadfleet.producer.other_decisions import decided_elsewhere
from leadfleet.producer.plan import Plan
from leadfleet.records.override import Override
from leadfleet.records.status import State
from leadfleet.results.output import check_output
from leadfleet.results.writers import check_workbook


class PreparedRun(NamedTuple):
    """Holds a submission that has been read and validated. Nothing is stored yet."""

    plan: Plan
    warnings: list[str]
    returns_to_a_version: bool
    takes_decisions: bool = False  # those that its domains have under other ICPs


class Decisions(NamedTuple):
    """Counts the list's domains that a person has decided already."""

    reused: int  # from earlier runs
    left: int  # under other ICPs only


class Submitted(NamedTuple):
    """Describes a run that has been stored and enqueued."""

    work: Work
    change: EnqueueCounts
    rules: list[RuleReport]
    decisions: Decisions


def submit(app: App, asked: Submission, tell: Callable[[str], object] | None = None) -> Submitted:
    """Prepare and start a run. Block while several others are at work, as each has processes.

    Before it starts, `tell` is given what its look-ups may send to the model, and may cost.
    """
    with app.list_lock(asked.name):
        ready = prepare(app, asked)
        if tell and (notices := lookup_notices.about_lookups(ready.plan)):
            tell(" ".join(notices))
        while app.release_idle() >= LISTS_AT_ONCE and not app.is_at_work_on(ready.plan.run):
            time.sleep(0.2)
        return store_and_enqueue(app, ready)


def prepare(app: App, asked: Submission, *, will_write: bool = True) -> PreparedRun:
    """Read and validate a submission. With `will_write`, check its output file too."""
    plan = planning.plan(app.store, app.settings, asked, puller(app.settings))
    ready = validate_plan(app, plan, will_write=will_write)
    return ready._replace(takes_decisions=asked.take_overrides)


def validate_plan(app: App, plan: Plan, *, will_write: bool = True) -> PreparedRun:
    """Validate a plan against the run's state, the output file, the workers and Redis."""
    run = plan.run
    out = plan.options.output_path
    _refuse_to_interrupt(plan, is_starting=app.is_at_work_on(run))
    _refuse_to_waste_batches(plan)
    if out and will_write:
        check_output(run, plan.options, out)
        if out.suffix.lower() == ".xlsx":
            rows = (row.cells for chunk in plan.leads.chunks for row in unpack_rows(chunk))
            check_workbook(chain([plan.leads.header], rows))
    _refuse_an_empty_run(plan)
    _refuse_a_search_on_bedrock(plan)
    model = plan.version.model if plan.leads.lookups.queries else plan.version.model_to_check
    check_workers(app, run, model, in_batches=plan.options.batch)
    new_domains = plan.size if plan.is_new_version else 0
    warnings = [*plan.warnings, *check_server(app.store, new_domains)]
    if plan.leads.is_an_export and plan.options.list_path:
        warnings += spreadsheet_edits.warnings_about(app, plan.options.list_path)
    return PreparedRun(plan, warnings, returns_to_a_version=plan.version.id in run.version_ids())


def store_and_enqueue(app: App, ready: PreparedRun, *, start: bool = True) -> Submitted:
    """Store a prepared run, and enqueue its domains.

    With `start`, work on a long list's first domains begins while the rest are being enqueued.
    """
    plan = ready.plan
    run = plan.run

    had_before = run.stored_list().domains() if plan.earlier else set()
    is_a_backtest = plan.listing is Placement.LAST  # which cannot take decisions over
    elsewhere = {} if is_a_backtest else decided_elsewhere(plan)
    taken: dict[str, Override] = elsewhere if ready.takes_decisions else {}

    def on_open() -> None:
        deciding.take_over(run, taken)
        if start and plan.is_new_version:
            app.start_workers(run, plan.size)

    subscribe_webhook(app, run)
    change = enqueue(plan, on_open=on_open)
    work = Work(app, run, plan.options)
    if start:
        work.start()
    counts = _count_decisions(plan, had_before - taken.keys(), elsewhere)
    return Submitted(work, change, list(plan.screening.reports()), counts)


def _count_decisions(plan: Plan, known: Container[str], elsewhere: Iterable[str]) -> Decisions:
    """Count the decisions on the list's domains, apart from those that the run has `known`."""
    ours = decisions.decisions_of(plan.run.store, plan.icp_id)
    standing = (domain for domain, decision in ours.items() if decision.segment)
    reused = sum(domain in plan.leads.domains and domain not in known for domain in standing)
    return Decisions(reused, left=sum(domain not in ours for domain in elsewhere))


def _refuse_to_interrupt(plan: Plan, *, is_starting: bool) -> None:
    """Raise `Conflict` if the plan would stop work that the run is in the middle of."""
    if plan.earlier is None:
        return
    run = plan.run
    status = run.status()
    if status.state is not State.RUNNING:
        return
    is_at_work = presence.is_followed(run.store, run.id) or status.workers
    sample = plan.options.sample
    if sample and sample.size < status.total and is_at_work:
        raise Conflict(
            f"The run {run.name!r} is at work on {status.total:,} domains, and a sample would stop "
            "the rest.",
            GiveOption(
                "Let it finish or pause it, or give the sample its own {}.",
                "name",
                otherwise="Let it finish, or pause it.",
            ),
        )
    has_its_own_leads = plan.options.origin is not None or plan.leads.is_the_runs_own
    if has_its_own_leads or not (is_at_work or is_starting):
        return
    if plan.leads.digest() != run.stored_list().digest:
        raise Conflict(
            f"The run {run.name!r} is at work on other leads.",
            GiveOption(
                "Let it finish, or give these their own {}.", "name", otherwise="Let it finish."
            ),
        )


def _refuse_an_empty_run(plan: Plan) -> None:
    """Raise `BadInput` for a new list whose every link is to a directory."""
    leads = plan.leads
    if leads.directories and leads.has_no_address:
        raise BadInput(
            "No row of the list has a website of its own.",
            *leads.remarks,
            GiveOption("To have each website looked up by its name, give {}.", "find_domains"),
        )


def _refuse_a_search_on_bedrock(plan: Plan) -> None:
    if plan.options.search_web and is_on_bedrock(plan.version.model):
        raise BadInput(
            "Bedrock has no web search.", GiveOption("Start the run with {}.", "no_search_web")
        )


def _refuse_to_waste_batches(plan: Plan) -> None:
    """Raise `Conflict` if the plan would discard batch requests that are paid for."""
    if plan.earlier is None:
        return
    starts_afresh = plan.options.fresh_since not in (None, plan.run.options().fresh_since)
    if not (plan.is_new_version or starts_afresh):
        return
    status = plan.run.status()
    paid = status.batched.sent + Batches(plan.run).answers_waiting()
    if paid and status.state is not State.CANCELLED:
        raise Conflict(
            f"The run {status.name!r} has {paid:,} requests in batches that are not yet verdicts, "
            "and judging afresh now would waste them. Let the run finish, or cancel it, first."
        )
