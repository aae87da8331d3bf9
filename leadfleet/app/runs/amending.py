"""Going on with a run from what it has stored: the rest of its list, or another ICP."""

from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from leadfleet.app.runs import budgets, submitting
from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.work import Work
from leadfleet.config.icp import Icp
from leadfleet.config.questions import Question
from leadfleet.config.submission import Submission
from leadfleet.errors import Conflict
from leadfleet.ledger.fleet import presence
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.versions import history
from leadfleet.lists.rules.screening import RuleReport, screen
from leadfleet.producer.plan import leads_of
from leadfleet.records.money import Micros
from leadfleet.records.status import State
from leadfleet.results.compare import changes_between
from leadfleet.results.forecast import Cost, cost_of_asking


class IcpChange(NamedTuple):
    changes: list[str]  # empty if only the name, the weights or the ages have changed
    to_ask: list[Question]  # those that the model has never been asked in this run
    companies: int
    unfinished: int  # of them, in a run that would go on
    rules: list[RuleReport]
    cost: Cost
    budget: Micros  # a total that should cover it

    @property
    def starts_work(self) -> bool:
        return bool(self.changes or self.unfinished)


def preview_icp(app: App, name: str, icp: Icp) -> IcpChange:
    run = find_run(app.store, name).at()
    status, old, batch = run.status(), run.version(), run.options().batch
    new, left_out_before, left_out, rules = old.with_icp(icp), set[str](), set[str](), []
    if icp.rules or old.icp.rules:
        leads, listed = leads_of(run), run.domains()
        screening = screen(leads, icp, may_lack_columns=icp.rules == old.icp.rules)
        left_out, rules = screening.excluded() & listed, list(screening.reports())
        left_out_before = screen(leads, old.icp, may_lack_columns=True).excluded() & listed

    whole = (past for past in history(run) if past.run.status().ended >= status.ended)
    asked = {key for past in whole for key in past.version.question_keys.values()}
    to_ask = [q for q in icp.for_the_model if new.question_keys[q.id] not in asked]
    companies = status.total - len(left_out)
    unfinished, retried = status.total - status.ended, status.failed * (new.id != old.id)
    unjudged = min(len(left_out_before - left_out) + unfinished + retried, companies)
    cost = cost_of_asking(new, len(to_ask), companies - unjudged, batch=batch)
    of_the_rest = cost_of_asking(new, len(icp.for_the_model), unjudged, batch=batch)
    # A site that could not be read last time will most likely cost nothing this time either.
    readable = 1 - sum(status.reasons.values()) / max(status.total, 1)
    cost = Cost(round(cost.low * readable), cost.high + of_the_rest.high)
    budget = max(budgets.least_budget(new, status, cost.high), status.budget)
    changes = list(changes_between(old, new))
    return IcpChange(changes, to_ask, companies, unfinished, rules, cost, budget)


def change_icp(app: App, name: str, icp: Icp, based_on: str, budget: Decimal | None) -> Work:
    """`based_on` is the digest of the ICP that the person started from. A sample stays one."""
    run = find_run(app.store, name)
    with app.list_lock(run.name):
        if (current := run.version().icp) == icp and current.digest != based_on:  # sent twice
            return Work(app, run)
        if current.digest != based_on:
            raise Conflict(
                "Someone else has changed this run's ICP since you opened it, so yours was not "
                "saved. Copy what you need, and open the ICP again."
            )
        size = sample.size if (sample := run.sample()) else None
        return _amend(app, run, Submission(None, icp, name=run.name, budget=budget, sample=size))


def run_the_rest(app: App, name: str, budget: Decimal, *, batch: bool) -> Work:
    run = find_run(app.store, name)
    with app.list_lock(run.name):
        if not run.is_sampled():
            raise Conflict("The whole list has been started already.")
        return _amend(app, run, Submission(None, name=run.name, budget=budget, batch=batch))


def _amend(app: App, run: Run, asked: Submission) -> Work:
    status = run.status()
    is_at_work = status.workers or status.is_starting or presence.is_followed(app.store, run.id)
    if status.state is State.RUNNING and is_at_work:
        raise Conflict("This run is at work. Let it finish, or pause it, and then try again.")
    ready = submitting.prepare(app, replace(asked, amends=True), will_write=False)
    asks_more = ready.plan.is_new_version or asked.icp is None or status.ended < status.total
    least = budgets.least_budget(ready.plan.version, status) if asks_more else status.spent
    budgets.require(ready.plan.budget.amount, least)
    return submitting.carry_out(app, ready, start=False).work
