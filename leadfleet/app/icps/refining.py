"""Helps to refine an ICP: lists a run's versions, compares them, and sets up a backtest."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from leadfleet.app.runtime.background_cache import CachedValue
from leadfleet.app.runtime.context import App
from leadfleet.config.submission import Submission
from leadfleet.config.version import Version, freeze
from leadfleet.ledger.icps import decisions
from leadfleet.ledger.jobs import updates
from leadfleet.ledger.runs import ranking
from leadfleet.ledger.runs.catalog import find_run, runs_nearest_to
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Placement
from leadfleet.ledger.runs.versions import history
from leadfleet.ledger.runs.websites import Websites
from leadfleet.lists.labels import Labels, read_labels
from leadfleet.producer.backtest_run import accounts_run, plan_accounts
from leadfleet.producer.icp_choice import choose_icp, icp_id_for, icp_id_in_run
from leadfleet.producer.plan import Plan
from leadfleet.producer.run_choice import continues
from leadfleet.producer.sources import Sources, leads_of
from leadfleet.records.codes import Segment
from leadfleet.records.status import RunStatus
from leadfleet.records.watch import RefreshReport
from leadfleet.results import compare
from leadfleet.results.backtest import Backtest, Truth, backtest
from leadfleet.results.diff import Diff


class VersionSummary(NamedTuple):
    """Describes one version of a run, for a listing."""

    number: int
    opened_at: datetime
    version: Version
    status: RunStatus
    is_a_sample: bool
    is_current: bool


class Accounts(NamedTuple):
    """Holds the known segments of some companies, and the run to test against them."""

    labels: Labels
    truths: dict[str, Truth]
    version: Version
    run: Run
    to_judge: Plan | None  # to be carried out first, if some have no verdict under this version

    def compare(self) -> Backtest:
        """Compare the run's verdicts with the known segments."""
        return backtest(self.run.at(self.version.id), self.truths)


def versions(app: App, name: str | None) -> list[VersionSummary]:
    """Summarize a run's versions, in the order of their numbers."""
    run = find_run(app.store, name)
    return [
        VersionSummary(
            past.number,
            past.opened_at,
            past.version,
            past.run.status(),
            is_a_sample=past.run.is_sampled(),
            is_current=past.run.version_id == run.version_id,
        )
        for past in history(run)
    ]


def diff(
    app: App, name: str | None, old: int | None, new: int | None, against: str | None = None
) -> Diff:
    """Compare two versions of a run, or the run with the run `against`.

    With none of them given, return the latest change, be that a refresh or a new version.
    """
    other = None if against is None else find_run(app.store, against)
    found = compare.diff(find_run(app.store, name), old, new, other)
    return replace(found, flips=list(found.flips))


def diff_of_refresh(app: App, name: str, report: RefreshReport) -> Diff | None:
    """Return what a run's last refresh has changed, or None if it had nothing to compare."""
    if report.changed:
        return diff(app, name, None, None)
    return compare.diff_of_refresh(find_run(app.store, name), report.at)


def latest_change(app: App, name: str, since: int | None = None) -> CachedValue[Diff | None]:
    """Return the cached diff of a run's latest change, or from the version `since`.

    Its value is None while it is first computed, and if there is nothing to compare with.
    """
    run = find_run(app.store, name).at()

    def work() -> Diff | None:
        try:
            return compare.diff(run, since, None, None)
        except compare.NothingToCompare:
            return None

    websites = Websites(run.store, run.key).revision()
    state = (str(run.status()), tuple(ranking.groups(run)), updates.pass_began_at(run), websites)
    return app.cache.get(("diff", run.id, since, run.about()["opened_at"]), state, work)


def read_accounts(
    app: App,
    asked: Submission,
    name: str | None,
    label: str,
    fit: Collection[str],
    not_fit: Collection[str],
) -> Accounts:
    """Read a backtest's labelled list, add the overrides, and plan any judging that it needs.

    `label` names the column. `fit` and `not_fit` are further labels with those meanings.
    """
    run, is_its_own = _run_for(app, asked, name)
    columns = asked.columns
    if not columns and run and is_its_own:
        columns = run.options().columns
    accounts = Sources().leads(asked.leads or [], columns, None, ())
    labels = read_labels(accounts, label, fit, not_fit)
    truths = {domain: Truth(*known) for domain, known in labels.by_domain.items()}
    icp, icp_path, _ = choose_icp(asked, run)
    if run and continues(run, asked):
        icp_id = icp_id_in_run(run, icp, icp_path)
    else:  # the run's decisions are about another product
        icp_id = icp_id_for(app.store, icp, icp_path)
    overrides = _decided(app, icp_id, run, accounts_run(app.store, asked, icp_id))
    for domain, segment in overrides.items():
        truths[domain] = Truth(segment, "override", is_an_override=True)

    version = freeze(icp, app.settings, run.version() if run else None)
    if run and all(entry.ended for entry in run.at(version.id).entries(truths)):
        return Accounts(labels, truths, version, run, None)
    known = {domain: truth.source for domain, truth in truths.items()}
    lists = [accounts]
    if run and icp.rules:
        lists.append(leads_of(run))
    plan = plan_accounts(app.store, replace(asked, icp=icp_path), version, icp_id, known, lists)
    return Accounts(labels, truths, version, plan.run, plan)


def _run_for(app: App, asked: Submission, name: str | None) -> tuple[Run | None, bool]:
    """Return the run whose ICP and overrides count, and whether it was made from this list."""
    path = asked.list_path
    nearest = runs_nearest_to(app.store, app.folder, Placement.LATEST)
    runs = [find_run(app.store, name)] if name else nearest
    for run in runs:
        if path and run.options().list_path == path:
            return run, True
    return next(iter(runs), None), False


def _decided(app: App, icp_id: str, *runs: Run | None) -> dict[str, Segment]:
    """Return the ICP's decisions for or against the domains of these runs' lists."""
    listed: set[str] = set()
    for run in runs:
        if run and run.exists():
            listed |= run.stored_list().domains()
    segments: dict[str, Segment] = {}
    for domain, decision in decisions.decisions_of(app.store, icp_id).items():
        if domain in listed and decision.segment and decision.segment is not Segment.UNKNOWN:
            segments[domain] = decision.segment
    return segments
