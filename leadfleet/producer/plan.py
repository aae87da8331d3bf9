"""Reading and checking what the user asked for, before anything is stored."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

from leadfleet.config.settings import Settings
from leadfleet.config.submission import Submission
from leadfleet.config.version import Version, freeze
from leadfleet.ledger.jobs.moved_domains import Suppressed
from leadfleet.ledger.runs import intake
from leadfleet.ledger.runs.catalog import options_by_run
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Budget, Options, Pass, Placement, Sample
from leadfleet.ledger.store import Store
from leadfleet.lists.lead_list import LeadList, read_list, stored_leads
from leadfleet.lists.rules.screening import Screening, screen
from leadfleet.producer.icp_choice import choose_icp, icp_id_for
from leadfleet.producer.run_choice import named_run, run_name, submitted_version
from leadfleet.records.base import now
from leadfleet.records.clean_text import tidy
from leadfleet.records.money import to_micros
from leadfleet.records.recheck import Recheck, Retry
from leadfleet.records.sample import sample_of
from leadfleet.records.status import State

DEFAULT_BUDGET = Budget(to_micros(Decimal(10)), given=False)


@dataclass(frozen=True)
class Plan:
    run: Run
    leads: LeadList
    version: Version
    icp_id: str
    options: Options
    budget: Budget
    earlier: Version | None  # the one that the run has now
    listing: Placement = Placement.LATEST
    screening: Screening = field(default_factory=Screening)
    again: Pass | None = None
    recheck: Recheck = field(default_factory=Recheck)  # for the results that the version has

    @property
    def is_new_version(self) -> bool:
        return self.earlier is None or self.earlier.id != self.version.id

    @property
    def size(self) -> int:
        return self.options.sample.size if self.options.sample else len(self.leads.domains)

    def policy_for_others(self, as_of: datetime) -> Recheck:
        """Return the policy for findings that the version takes from elsewhere."""
        return policy_of(self.options, self.again, as_of, self.recheck.retry)

    def domains(self) -> Collection[str]:
        """Those to judge, in order."""
        sample = self.options.sample
        if sample and self.again is Pass.REFRESH:
            return sorted(self.run.domains())
        return sample_of(self.leads.domains, sample.size) if sample else self.leads.domains


def plan(store: Store, settings: Settings, asked: Submission) -> Plan:
    is_unnamed = asked.name is None and asked.list_path is None
    run = None if is_unnamed else named_run(store, asked)
    known = run if run and run.exists() else None
    kept, earlier = (known.options(), known.version()) if known else (Options(), None)
    icp, icp_path, icp_file_digest = choose_icp(asked, known)
    if earlier and asked.amends:
        version = earlier.with_icp(icp)
    else:
        version = freeze(icp, settings, submitted_version(known) if known else None)
    columns = tuple(asked.columns) or kept.columns
    suppress = None if asked.no_suppress else asked.suppress or kept.suppress
    if asked.leads is None and known:
        leads = leads_of(known)
    else:
        leads = read_list([] if asked.leads is None else asked.leads, columns, suppress)

    if run is None:  # so the same input goes on with its run, and no other input can disturb it
        content = hashlib.sha256(f"{leads.digest()} {version.id}".encode()).hexdigest()
        run = Run(store, f"{tidy(asked.stem)[:100]}-{content[:8]}")
        if run.exists():
            stored, earlier = run.options(), run.version()
            kept = Options(
                sample=stored.sample and stored.sample.model_copy(update={"out": None}),
                batch=stored.batch,
                fresh_since=stored.fresh_since,
            )

    is_unchanged = asked.leads is None and earlier is not None and earlier.id == version.id
    screening = screen(leads, icp, may_lack_columns=is_unchanged)
    if is_unchanged and asked.sample is None and kept.sample and not _has_finished(run):
        asked = replace(asked, sample=kept.sample.size)  # as when only its budget is raised

    out, sample = kept.out or _usual_out(run, asked, "qualified", leads), None
    if asked.sample is None:
        out = asked.out or out
    else:
        usual = (kept.sample and kept.sample.out) or _usual_out(run, asked, "sample", leads)
        whole = len(leads.domains)
        sample = Sample(size=min(asked.sample, whole), of=whole, out=asked.out or usual)

    fresh = asked.fresh or asked.max_age == timedelta(0)
    # Freshness holds for the version that it was asked for, so that a run cut short stays fresh.
    if earlier and earlier.id != version.id:
        kept = kept.model_copy(update={"fresh_since": None})
    goes_on = _goes_on_fresh(run, kept, sample)
    options = Options(
        list_path=kept.list_path if asked.amends else asked.list_path,
        from_values=kept.from_values if asked.amends else asked.has_values,
        is_unnamed=kept.is_unnamed if asked.amends else is_unnamed,
        folder=kept.folder if asked.amends else asked.out_folder,
        out=out,
        icp_path=icp_path,
        icp_file_digest=icp_file_digest,
        columns=columns,
        usual_column=kept.usual_column if leads.stored_as else leads.column,
        suppress=suppress,
        sample=sample,
        max_age=asked.max_age or kept.max_age,
        batch=kept.batch if asked.batch is None else asked.batch,
        fresh_since=now() if fresh and not goes_on else kept.fresh_since,
        refresh_since=kept.refresh_since if intake.unfinished_pass(run) is Pass.REFRESH else None,
    )
    again = Pass.FRESH if fresh or goes_on else None

    # With no name there is no run to requeue by, so the same input again tries its failures again.
    tries_again = (is_unnamed or asked.retry_failed) and earlier is not None and _has_finished(run)
    retry = Retry.RESTART if fresh else Retry.RESUME if tries_again else Retry.NEVER
    # The same list again is the same work, however old, and is not paid for twice.
    is_renewed = fresh or asked.max_age is not None or is_unnamed
    if earlier and (is_renewed or not _has_all_of(run, leads)):
        recheck = policy_of(options, again, now(), retry)
    else:
        recheck = Recheck(retry=retry)
    if fresh and goes_on:  # what was read before the pause may have gone since
        recheck = recheck.model_copy(update={"pages_since": now()})

    return Plan(
        run,
        leads,
        version,
        run.icp_id() if earlier else icp_id_for(store, icp, icp_path, asked.icp_id),
        options,
        budget_for(run, asked),
        earlier,
        screening=screening,
        again=again,
        recheck=recheck,
    )


def policy_of(options: Options, again: Pass | None, as_of: datetime, retry: Retry) -> Recheck:
    """Return the recheck policy of a run with these options, in a pass of that kind."""
    asked_since = options.fresh_since if again is Pass.FRESH else None
    return options.recheck(as_of).model_copy(update={"asked_since": asked_since, "retry": retry})


def _has_all_of(run: Run, leads: LeadList) -> bool:
    """Tell whether the run has this very list, and has been given all of it."""
    return run.stored_list().digest == leads.digest() and not run.status().loading


def leads_of(run: Run) -> LeadList:
    return stored_leads(run.stored_list(), run.options().usual_column, Suppressed(run).all())


def budget_for(run: Run, asked: Submission) -> Budget:
    if asked.budget is not None:
        return Budget(to_micros(asked.budget))
    return Budget(run.budget(), given=False) if run.exists() else DEFAULT_BUDGET


def default_out(asked: Submission, ending: str) -> Path | None:
    """Beside the list or, for one that came through a pipe, in the submission's folder."""
    if asked.out_folder is None:
        return None
    if asked.list_path and isinstance(asked.leads, Path):
        return asked.leads.with_name(f"{asked.stem}.{ending}").resolve()
    return asked.out_folder / f"{run_name(asked).replace('/', '-')}.{ending}"


def _usual_out(run: Run, asked: Submission, kind: str, leads: LeadList) -> Path | None:
    """With the run's name in it, if another run on the same list has the plain one."""
    ending = f"{kind}.{'xlsx' if leads.is_workbook else 'csv'}"
    if (path := default_out(asked, ending)) is None or asked.list_path is None:
        return path
    others = (theirs for name, theirs in options_by_run(run.store).items() if name != run.name)
    if any(path in (theirs.out, theirs.usual_out) for theirs in others):
        return default_out(asked, f"{run.name.replace('/', '-')[:50]}.{ending}")
    return path


def _goes_on_fresh(run: Run, stored: Options, sample: Sample | None) -> bool:
    """Whether there is fresh work to go on with: a run cut short, or the rest after a sample."""
    if stored.fresh_since is None:
        return False
    grows = stored.sample is not None and (sample is None or sample.size > stored.sample.size)
    return grows or intake.unfinished_pass(run) is Pass.FRESH


def _has_finished(run: Run) -> bool:
    return run.status().state is State.FINISHED
