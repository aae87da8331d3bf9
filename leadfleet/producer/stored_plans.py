"""Makes plans from a stored run: to refresh it, to suppress others, or to finish enqueueing."""

from collections.abc import Collection
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

from leadfleet.config.icp_file import load_icp
from leadfleet.config.version import Version
from leadfleet.errors import BadInput
from leadfleet.ledger.runs import intake
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Budget, Options, Pass, Sample
from leadfleet.ledger.runs.versions import latest_first, whole_version
from leadfleet.lists.lead_list import LeadList
from leadfleet.lists.rules.screening import screen
from leadfleet.producer.plan import DEFAULT_BUDGET, Plan, policy_of
from leadfleet.producer.sources import Sources, leads_of
from leadfleet.producer.websites import with_row_keys, with_websites
from leadfleet.records.base import now
from leadfleet.records.money import to_micros
from leadfleet.records.pulled_list import Pull
from leadfleet.records.recheck import Retry


def plan_refresh(
    run: Run, max_age: timedelta | None, budget: Decimal | None, out: Path | None, pull: Pull
) -> Plan:
    """Plan to read again the sites whose evidence is too old, under a budget of its own.

    The suppression list is read again, and so is a list that came from a CRM.
    """
    options, refreshed = run.options(), whole_version(run)
    version = _with_edits_in_its_file(refreshed.version(), options)
    sources = Sources(pull)
    since = None if max_age is None else now() - max_age
    options = options.model_copy(update={"refresh_since": since})
    leads = sources.refreshed_leads(refreshed, version.icp)
    leads = with_row_keys(run.store, leads, find_domains=options.find_domains)
    leads = with_websites(run, leads, options)
    changes: dict[str, object] = {"sample": _sample_within(refreshed, leads)}
    if refreshed.version_id != run.version_id:
        changes["sampled_version"] = run.version_id
    options = options.model_copy(update=changes).writing_to(out)
    return Plan(
        run,
        leads,
        version,
        refreshed.icp_id(),
        options,
        Budget(DEFAULT_BUDGET.amount if budget is None else to_micros(budget)),
        version,
        screening=screen(leads, version.icp, may_lack_columns=True),
        again=Pass.REFRESH,
        recheck=policy_of(options, Pass.REFRESH, now(), Retry.RESTART),
        warnings=sources.warnings,
    )


def plan_suppression(run: Run, suppressed: Collection[str] | None) -> Plan:
    """Plan to leave these domains out of the run, and to bring back any other that it skips.

    With None, it keeps those that it has, and only catches up with a change to its stored rows.
    """
    run = run.at()
    version, leads = run.version(), leads_of(run, suppressed)
    return Plan(
        run,
        leads,
        version,
        run.icp_id(),
        run.options().model_copy(update={"sample": _sample_within(run, leads)}),
        Budget(run.budget(), given=False),
        version,
        screening=screen(leads, version.icp, may_lack_columns=True),
        only_the_list=True,
    )


def _sample_within(run: Run, leads: LeadList) -> Sample | None:
    """Return the run's sample, if it is one, without the domains that the list has lost."""
    sample = run.sample()
    if sample is None or leads.stored_as:
        return sample
    size = len(run.domains() & leads.domains.keys())
    return sample.model_copy(update={"size": size, "of": len(leads.domains)})


def _with_edits_in_its_file(version: Version, options: Options) -> Version:
    """Take those edits of the ICP's file that make no new version, such as a question's age."""
    path = options.icp_path
    if path is None or not path.exists() or options.icp_file_digest:
        return version
    try:
        icp = load_icp(path)
    except BadInput:  # it is being edited, and is the next `run`'s to refuse
        return version
    return version.with_icp(icp) if icp.version == version.icp.version else version


def plan_the_rest(run: Run) -> Plan:
    """Plan the rest of an enqueueing that was cut short. The ledger has all of the run's list."""
    options, version = run.options(), run.version()
    others = (known.version for known in latest_first(run) if known.version.id != version.id)
    earlier = next(others, version)
    budget = Budget(run.budget(), given=False)
    leads, again = leads_of(run), intake.unfinished_pass(run)
    retry = Retry.RESTART if again in (Pass.FRESH, Pass.REFRESH) else Retry.NEVER
    return Plan(
        run,
        leads,
        version,
        run.icp_id(),
        options,
        budget,
        earlier,
        screening=screen(leads, version.icp, may_lack_columns=True),
        again=again,
        recheck=policy_of(options, again, now(), retry),
    )
