"""Plans that take all from the run as it is stored: a refresh, and the rest of one cut short."""

from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

from leadfleet.config.icp_file import load_icp
from leadfleet.errors import BadInput
from leadfleet.ledger.runs import intake
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Budget, Pass
from leadfleet.ledger.runs.versions import history
from leadfleet.lists.rules.screening import screen
from leadfleet.producer.plan import DEFAULT_BUDGET, Plan, leads_of, policy_of
from leadfleet.records.base import now
from leadfleet.records.money import to_micros
from leadfleet.records.recheck import Retry
from leadfleet.records.status import State


def plan_refresh(
    run: Run, max_age: timedelta | None, budget: Decimal | None, out: Path | None
) -> Plan:
    """Plan a refresh. Of the ICP's file it takes only what keeps the version, such as an age."""
    options, refreshed = run.options(), _version_to_refresh(run)
    version, leads = refreshed.version(), leads_of(refreshed)
    changes: dict[str, object] = {
        "sample": refreshed.sample(),
        "refresh_since": None if max_age is None else now() - max_age,
    }
    if refreshed.version_id != run.version_id:
        changes["sampled_version"] = run.version_id
    options = options.model_copy(update=changes).writing_to(out)
    if options.icp_path and options.icp_path.exists() and not options.icp_file_digest:
        with suppress(BadInput):  # it is being edited, and is the next `run`'s to refuse
            if (icp := load_icp(options.icp_path)).version == version.icp.version:
                version = version.with_icp(icp)
    return Plan(
        run,
        leads,
        version,
        run.icp_id(),
        options,
        Budget(DEFAULT_BUDGET.amount if budget is None else to_micros(budget)),
        version,
        screening=screen(leads, version.icp, may_lack_columns=True),
        again=Pass.REFRESH,
        recheck=policy_of(options, Pass.REFRESH, now(), Retry.RESTART),
    )


def _version_to_refresh(run: Run) -> Run:
    """Return the current version or, if that is a sample, the last that judged all its list."""
    current = run.at()
    if not current.is_sampled():
        return current
    latest_first = sorted(history(run), key=lambda known: known.opened_at, reverse=True)
    whole = (known.run for known in latest_first if not known.run.is_sampled())
    return next((past for past in whole if past.status().state is State.FINISHED), current)


def plan_the_rest(run: Run) -> Plan:
    """For a run whose enqueueing was cut short. The ledger has all of its list."""
    options, version = run.options(), run.version()
    others = (known for known in history(run) if known.run.version_id != run.version_id)
    before = max(others, key=lambda known: known.opened_at, default=None)
    earlier, budget = before.version if before else version, Budget(run.budget(), given=False)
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
