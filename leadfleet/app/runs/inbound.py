"""Starts, refreshes and adds leads to runs for the HTTP API, once per idempotency key."""

import json
from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal
from typing import NamedTuple

from leadfleet.app.runs import lookup_notices, submitting, suppressing
from leadfleet.app.runs.refreshing import refresh
from leadfleet.app.runs.run_control import refuse_if_cancelled
from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.work import Work, subscribe_webhook
from leadfleet.config.option import FrontEnd
from leadfleet.config.submission import Submission, options_of
from leadfleet.errors import Conflict, GiveOption, for_programs
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.ledger.runs.idempotency import RequestKey
from leadfleet.ledger.runs.run import Run
from leadfleet.lists.lead_list import LeadList
from leadfleet.lists.rules.screening import RuleReport
from leadfleet.producer import append
from leadfleet.producer.run_choice import run_name
from leadfleet.records.row import Cells, Row
from leadfleet.records.status import State
from leadfleet.results import export

# Stored fingerprints have these options in this order. A new option does not belong here.
_ALWAYS_HASHED = ("icp", "column", "budget", "sample")


class Added(NamedTuple):
    """Holds the leads that were added to a run, so that a caller can wait for their results."""

    work: Work
    leads: LeadList
    warnings: list[str]  # if the suppression list could not be read again

    def have_ended(self) -> bool:
        """Tell whether every added lead has ended or is suppressed."""
        entries = self.work.run.entries({row.domain for row in self._rows() if not row.skip})
        return all(entry.ended or entry.suppressed for entry in entries)

    def are_being_judged(self) -> bool:
        """Tell whether some added leads are unfinished and the run is still running."""
        return not self.have_ended() and self.work.status().state is State.RUNNING

    def results(self) -> list[Cells]:
        """Return a row for each added lead, with its results so far."""
        run = self.work.run.at()
        return list(export.sheet_of(run, export.results(run, [self._rows()])).records())

    def _rows(self) -> list[Row]:
        stored = self.work.run.stored_list()
        return stored.resolved(append.rows_under(stored.header(), self.leads))


class Accepted(NamedTuple):
    """Describes the work that a request has queued. A repeated request has nothing to report."""

    work: Work
    warnings: Sequence[str] = ()
    rules: Sequence[RuleReport] = ()


def submit_once(app: App, asked: Submission, idempotency_key: str | None) -> Accepted:
    """Submit a run without starting workers, unless the idempotency key was seen before."""
    name = run_name(asked)
    request = RequestKey.of(Run(app.store, name), idempotency_key, _request_content(asked))
    with app.list_lock(name):
        if request.was_seen(app.store):
            return Accepted(Work(app, find_run(app.store, name)))
        prepared = submitting.prepare(app, asked)
        submitted = submitting.store_and_enqueue(app, prepared, start=False)
        request.remember(app.store)
        plan = prepared.plan
        notices = [*_about_skipped_names(plan.leads), *lookup_notices.about_lookups(plan)]
        return Accepted(submitted.work, [*prepared.warnings, *notices], submitted.rules)


def refresh_once(
    app: App, name: str, max_age: timedelta | None, budget: Decimal | None, key: str | None
) -> Accepted:
    """Queue a refresh without starting workers, unless the idempotency key was seen before."""
    run = find_run(app.store, name)
    normalized_budget = budget.normalize() if budget else budget
    content = _canonical(["refresh", max_age, normalized_budget])
    request = RequestKey.of(run, key, content)
    with app.list_lock(run.name):
        if request.was_seen(app.store):
            return Accepted(Work(app, run))
        begun = refresh(app, name, max_age, budget, will_write=False, start=False)
        request.remember(app.store)
    return Accepted(begun.work, begun.warnings)


def add_leads(
    app: App,
    name: str,
    values: list[object],
    idempotency_key: str | None = None,
    *,
    tells_of_each: bool = False,
) -> Added:
    """Append leads to a run, unless the idempotency key was seen before.

    They are judged under the run's ICP, budget and overrides. While it is paused, they stay queued.
    With `tells_of_each`, the webhook hears of each one's result, in place of the run's end.
    """
    run = find_run(app.store, name)
    request = RequestKey.of(run, idempotency_key, _canonical(values))
    if request.was_seen(app.store):
        return Added(Work(app, run), append.read_added(run, values), [])

    _refuse_unless_open(run)
    subscribe_webhook(app, run)
    warnings = suppressing.keep_current(app, run)
    with app.list_lock(run.name):
        leads = append.read_added(run, values)
        if not request.was_seen(app.store):  # a retry may have overtaken it
            append.append(run, leads, request, tells_of_each=tells_of_each)
    return Added(Work(app, run), leads, [*warnings, *_about_skipped_names(leads)])


def _about_skipped_names(leads: LeadList) -> list[str]:
    return list(map(for_programs, lookup_notices.about_skipped_names(leads)))


def _request_content(asked: Submission) -> str:
    """Return the text that is hashed to tell a retry from another request under the same key."""
    options = options_of(FrontEnd.HTTP)
    values = {name: getattr(asked, field.attribute) for name, field in options.items()}
    values["budget"] = asked.budget and asked.budget.normalize()
    if asked.no_suppress:
        values["suppress"] = False
    del values["name"]  # each run has its own keys

    content = [asked.leads]
    for name in _ALWAYS_HASHED:
        content.append(values.pop(name))
    # Defaults are left out, so that a new option changes no stored fingerprint.
    given = {name: value for name, value in values.items() if value != options[name].default}
    return _canonical([*content, given] if given else content)


def _canonical(content: object) -> str:
    return json.dumps(content, sort_keys=True, default=str)


def _refuse_unless_open(run: Run) -> None:
    options = run.options()
    if not options.from_values:
        raise Conflict(
            f"The run {run.name!r} follows {options.crm_list or 'a file'}, which would drop added "
            "leads. Add them to a run that an API started with leads of its own; it reuses the "
            "notes and overrides of runs with the same ICP."
        )
    refuse_if_cancelled(run)
    if run.is_sampled():
        raise Conflict(
            f"The run {run.name!r} is a sample.", GiveOption("Start it without {} first.", "sample")
        )
