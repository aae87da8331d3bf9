"""Continues a run from its stored list: with an edited ICP, after a sample, or after a cancel."""

from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from leadfleet.app.crm.pulling import puller
from leadfleet.app.results import list_view
from leadfleet.app.runs import budgets, submitting
from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.work import Work
from leadfleet.config.icp import Icp
from leadfleet.config.questions import Question
from leadfleet.config.submission import Submission
from leadfleet.config.version import QuestionKey, Version
from leadfleet.config.version_changes import changes_between
from leadfleet.errors import Conflict
from leadfleet.ledger.fleet import presence
from leadfleet.ledger.runs import preferences
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.versions import history
from leadfleet.lists.rules.screening import RuleReport, screen
from leadfleet.producer.sources import Sources
from leadfleet.records.codes import Segment
from leadfleet.records.money import Micros
from leadfleet.records.status import RunStatus, State
from leadfleet.results.forecast import Cost, cost_of_asking, cost_of_new_companies, cost_of_openers


class IcpChange(NamedTuple):
    """Describes what giving a run another ICP would ask and cost."""

    changes: list[str]  # empty if only the name, weights or max_age_days have changed
    to_ask: list[Question]  # those that the model has never been asked in this run
    companies: int  # that the column rules let through
    unfinished: int  # the run's domains that have not ended, which saving would resume
    rules: list[RuleReport]
    cost: Cost
    budget: Micros  # a total that should cover it
    openers: int  # to be written for the fits that there are now

    @property
    def starts_work(self) -> bool:
        """Tell whether saving the ICP would start any judging."""
        return bool(self.changes or self.unfinished)


def columns_for_rules(app: App, name: str) -> tuple[list[str], list[list[str]]]:
    """Return the columns that a rule can test, and some values of each that the run has stored.

    For a list from a CRM, they include the properties that have not been pulled yet.
    """
    header, examples = list_view.columns_of(app, name)
    others = preferences.chosen(find_run(app.store, name), "crm_columns") or []
    return [*header, *others], [*examples, *([] for _ in others)]


def preview_icp(app: App, name: str, icp: Icp) -> IcpChange:
    """Forecast the work and the cost of giving a run this ICP, without changing anything."""
    run = find_run(app.store, name).at()
    status = run.status()
    old = run.version()
    new = old.with_icp(icp)
    batch = run.options().batch
    excluded_before, excluded, rules = _screen_with_both(app, run, old.icp, icp)
    to_ask = _questions_never_asked(run, status, new)

    companies = status.total - len(excluded)
    unfinished = status.total - status.ended
    retried = status.failed if new.id != old.id else 0
    readmitted = len(excluded_before - excluded)
    unjudged = min(readmitted + unfinished + retried, companies)

    judged_cost = cost_of_asking(new, len(to_ask), companies - unjudged, batch=batch)
    unjudged_cost = cost_of_new_companies(new, unjudged, batch=batch)
    known = old.question_keys.values()
    new_openers = sum(new.question_keys[field.id] not in known for field in icp.openers)
    openers = new_openers * status.segments[Segment.FIT]
    openers_cost = cost_of_openers(new, openers, batch=batch)
    # A site that could not be read last time will most likely cost nothing this time either.
    readable_share = 1 - sum(status.reasons.values()) / max(status.total, 1)
    # The low estimate is that of the change alone, without the work that was left anyway.
    low = round(judged_cost.low * readable_share) + openers_cost.low
    cost = Cost(low, judged_cost.high + unjudged_cost.high + openers_cost.high)
    budget = max(budgets.ample_budget(new, status, cost.high), status.budget)
    changes = list(changes_between(old, new))
    return IcpChange(changes, to_ask, companies, unfinished, rules, cost, budget, openers)


def _screen_with_both(
    app: App, run: Run, old: Icp, new: Icp
) -> tuple[set[str], set[str], list[RuleReport]]:
    """Return the domains that the old and the new rules exclude, and a report on each new rule."""
    if not (new.rules or old.rules):
        return set(), set(), []
    leads = Sources(puller(app.settings)).own_leads(run, new)
    listed = run.domains()
    after = screen(leads, new, may_lack_columns=new.rules == old.rules)
    before = screen(leads, old, may_lack_columns=True)
    return before.excluded() & listed, after.excluded() & listed, list(after.reports())


def _questions_never_asked(run: Run, status: RunStatus, new: Version) -> list[Question]:
    """Return the model's questions, less those of any version that got as far as this one."""
    asked: set[QuestionKey] = set()
    for past in history(run):
        if past.run.status().ended >= status.ended:
            asked.update(past.version.question_keys.values())
    questions = new.icp.for_the_model
    return [question for question in questions if new.question_keys[question.id] not in asked]


def change_icp(app: App, name: str, icp: Icp, based_on: str, budget: Decimal | None) -> Work:
    """Give a run an edited ICP, and return its work, not yet started. A sample stays a sample.

    `based_on` is the hash of the ICP that the person started from.
    """
    run = find_run(app.store, name)
    with app.list_lock(run.name):
        current = run.version().icp
        if current.digest != based_on:
            if current == icp:  # the form was sent twice
                return Work(app, run)
            raise Conflict(
                "This run's ICP has been changed since you began to edit it, so yours was not "
                "saved. Copy what you need, and then discard your draft."
            )
        sample = run.sample()
        size = sample.size if sample else None
        return _amend(app, run, Submission(None, icp, name=run.name, budget=budget, sample=size))


def run_the_rest(app: App, name: str, budget: Decimal, *, batch: bool) -> Work:
    """Extend a sampled run to its whole list, and return its work, not yet started."""
    run = find_run(app.store, name)
    with app.list_lock(run.name):
        if not run.is_sampled():
            raise Conflict("The whole list has been started already.")
        return _amend(app, run, Submission(None, name=run.name, budget=budget, batch=batch))


def reopen(app: App, name: str, budget: Decimal) -> Work:
    """Reopen a cancelled run, and return its work, not yet started. A sample stays a sample."""
    run = find_run(app.store, name)
    with app.list_lock(run.name):
        if run.status().state is not State.CANCELLED:
            raise Conflict("This run has been reopened already.")
        sample = run.sample()
        size = sample.size if sample else None
        return _amend(app, run, Submission(None, name=run.name, budget=budget, sample=size))


def _amend(app: App, run: Run, asked: Submission) -> Work:
    status = run.status()
    is_at_work = status.workers or status.is_starting or presence.is_followed(app.store, run.id)
    if status.state is State.RUNNING and is_at_work:
        raise Conflict("This run is at work. Let it finish, or pause it, and then try again.")
    ready = submitting.prepare(app, replace(asked, amends=True), will_write=False)
    asks_more = ready.plan.is_new_version or asked.icp is None or status.ended < status.total
    minimum = budgets.least_budget(ready.plan.version, status) if asks_more else status.spent
    budgets.require(ready.plan.budget.amount, minimum)
    return submitting.store_and_enqueue(app, ready, start=False).work
