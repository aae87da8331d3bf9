"""Turns what the user asked for into a checked plan. Nothing is stored until it is enqueued."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

from leadfleet.config.settings import Settings
from leadfleet.config.submission import Submission
from leadfleet.config.version import Version, freeze
from leadfleet.ledger.jobs.moved_domains import Suppressed
from leadfleet.ledger.runs import intake
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Budget, Options, Pass, Placement, Sample
from leadfleet.ledger.store import Store
from leadfleet.lists.lead_list import LeadList
from leadfleet.lists.rules.screening import Screening, screen
from leadfleet.producer.icp_choice import choose_icp, icp_id_in_run
from leadfleet.producer.output_paths import unclaimed_out
from leadfleet.producer.run_choice import named_run, submitted_version
from leadfleet.producer.sources import Sources, without_a_crm
from leadfleet.producer.websites import with_row_keys, with_websites
from leadfleet.records.base import now
from leadfleet.records.clean_text import tidy
from leadfleet.records.money import to_micros
from leadfleet.records.pulled_list import Pull
from leadfleet.records.recheck import Recheck, Retry
from leadfleet.records.sample import sample_of
from leadfleet.records.status import State

DEFAULT_BUDGET = Budget(to_micros(Decimal(10)), given=False)


@dataclass(frozen=True)
class Plan:
    """Holds all that `enqueue` needs to start a run or to bring one up to date."""

    run: Run
    leads: LeadList
    version: Version
    icp_id: str
    options: Options
    budget: Budget
    earlier: Version | None  # the version that the run has now; None for a new run
    listing: Placement = Placement.LATEST
    screening: Screening = field(default_factory=Screening)  # what the ICP's column rules found
    again: Pass | None = None  # set if the run goes over domains that it has judged already
    recheck: Recheck = field(default_factory=Recheck)  # for the results that the version has
    only_the_list: bool = False  # the run's state, its pass and its budget stay as they are
    warnings: Sequence[str] = ()  # about sources that could not be read again

    @property
    def is_new_version(self) -> bool:
        return self.earlier is None or self.earlier.id != self.version.id

    @property
    def size(self) -> int:
        """Return the number of domains to judge."""
        return self.options.sample.size if self.options.sample else len(self.leads.domains)

    def policy_for_others(self, as_of: datetime) -> Recheck:
        """Return the policy for findings that the version takes from elsewhere."""
        return policy_of(self.options, self.again, as_of, self.recheck.retry)

    def domains(self) -> Collection[str]:
        """Return the domains to judge, in the order in which they are queued."""
        sample = self.options.sample
        if sample is None:
            return self.leads.domains
        if self.again is Pass.REFRESH or self.only_the_list:
            return sorted(self.run.domains() & self.leads.domains.keys())
        # By their keys, so that finding a website does not change who is in the sample.
        found = self.leads.lookups.websites
        chosen = sample_of(self.leads.as_stored.domains, sample.size)
        domains = (found[key].domain if key in found else key for key in chosen)
        return dict.fromkeys(domain for domain in domains if domain in self.leads.domains)


def plan(store: Store, settings: Settings, asked: Submission, pull: Pull = without_a_crm) -> Plan:
    """Read the submission's list and ICP, find its run, and work out what is to be done."""
    return _Planner(store, settings, asked, Sources(pull)).plan()


class _Planner:
    """Merges a submission with what its run has stored, if the run exists."""

    def __init__(
        self, store: Store, settings: Settings, asked: Submission, sources: Sources
    ) -> None:
        self.asked = asked
        self.sources = sources
        self.is_unnamed = asked.name is None and asked.origin is None
        self.wants_fresh = asked.fresh or asked.max_age == timedelta(0)

        named = None if self.is_unnamed else named_run(store, asked)
        existing = named if named and named.exists() else None
        self.stored = existing.options() if existing else Options()
        self.earlier = existing.version() if existing else None
        self.chosen = choose_icp(asked, existing)
        self.version = self._version(settings, existing)

        self.columns = tuple(asked.columns) or self.stored.columns
        self.suppress = None if asked.no_suppress else asked.suppress or self.stored.suppress
        self.sheet = asked.sheet or self.stored.sheet
        self.find_domains, self.search_web = _lookup_choice(asked, self.stored)
        self.leads = with_row_keys(store, self._leads(existing), find_domains=self.find_domains)

        self.run = named or self._run_named_after_its_input(store)
        if named is None and self.run.exists():
            self.stored = _options_kept_by_an_unnamed_run(self.run.options())
            self.earlier = self.run.version()

    def plan(self) -> Plan:
        icp = self.chosen.icp
        self.leads = with_websites(self.run, self.leads, self._lookup_options())
        screening = screen(self.leads, icp, may_lack_columns=self._repeats_the_last_submission)
        sample = self._sample()
        resumes_fresh = self._resumes_a_fresh_pass(sample)
        options = self._options(sample, resumes_fresh)
        again = Pass.FRESH if self.wants_fresh or resumes_fresh else None

        recheck = self._recheck(options, again)
        if self.wants_fresh and resumes_fresh:  # what was read before the pause may have gone since
            recheck = recheck.model_copy(update={"pages_since": now()})

        return Plan(
            self.run,
            self.leads,
            self.version,
            icp_id_in_run(self.run, icp, self.chosen.path, self.asked.icp_id),
            options,
            budget_for(self.run, self.asked),
            self.earlier,
            screening=screening,
            again=again,
            recheck=recheck,
            warnings=self.sources.warnings,
        )

    def _leads(self, existing: Run | None) -> LeadList:
        asked, icp = self.asked, self.chosen.icp
        suppressed = self._suppressed()
        if asked.leads is None and existing:
            return self.sources.own_leads(existing, icp, suppressed)
        if suppressed is None:
            suppressed = Suppressed(existing).all() if existing else ()
        source = [] if asked.leads is None else asked.leads
        return self.sources.leads(
            source,
            self.columns,
            icp,
            suppressed,
            sheet=self.sheet,
            by_name=self.find_domains,
            run=existing,
        )

    def _lookup_options(self) -> Options:
        """Return the options that decide whether a name that was not found is looked up again."""
        return Options(
            search_web=self.search_web,
            max_age=self.asked.max_age or self.stored.max_age,
            fresh_since=now() if self.wants_fresh else None,
        )

    def _suppressed(self) -> Collection[str] | None:
        """Return the domains to skip, or None if they are those that the run has stored."""
        if self.asked.no_suppress:
            return ()
        gives_a_list = self.asked.suppress is not None or self.asked.leads is not None
        if self.suppress and gives_a_list:
            return self.sources.suppressed(self.suppress)
        return self.sources.suppressed_now(self.suppress)

    @property
    def _keeps_the_version(self) -> bool:
        return self.earlier is not None and self.earlier.id == self.version.id

    @property
    def _repeats_the_last_submission(self) -> bool:
        return self.asked.leads is None and self._keeps_the_version

    def _version(self, settings: Settings, existing: Run | None) -> Version:
        if existing is None:
            return freeze(self.chosen.icp, settings, None)
        if self.asked.amends:
            return existing.version().with_icp(self.chosen.icp)
        return freeze(self.chosen.icp, settings, submitted_version(existing))

    def _run_named_after_its_input(self, store: Store) -> Run:
        """Return a run that the same input resumes, and that no other input can disturb."""
        content = hashlib.sha256(f"{self.leads.digest()} {self.version.id}".encode()).hexdigest()
        return Run(store, f"{tidy(self.asked.stem)[:100]}-{content[:8]}")

    def _sample(self) -> Sample | None:
        size, last = self.asked.sample, self.stored.sample
        # An unfinished sample stays one when, for example, only its budget is raised.
        if size is None and last and self._repeats_the_last_submission and not self._has_finished():
            size = last.size
        if size is None:
            return None

        out = self.asked.out or (last.out if last else None)
        out = out or unclaimed_out(self.run, self.asked, "sample", self.leads)
        whole = len(self.leads.domains)
        return Sample(size=min(size, whole), of=whole, out=out)

    def _full_out(self, sample: Sample | None) -> Path | None:
        """Return the file for the whole list's results. A sample's `out` is not that file."""
        if sample is None and self.asked.out:
            return self.asked.out
        return self.stored.out or unclaimed_out(self.run, self.asked, "qualified", self.leads)

    def _last_fresh_since(self) -> datetime | None:
        """Return when this version was last asked for afresh. Another version does not count."""
        return self.stored.fresh_since if self._keeps_the_version else None

    def _resumes_a_fresh_pass(self, sample: Sample | None) -> bool:
        """Tell whether fresh work is left: a pass was cut short, or its sample now grows."""
        if self._last_fresh_since() is None:
            return False
        last = self.stored.sample
        grows = last is not None and (sample is None or sample.size > last.size)
        return grows or intake.unfinished_pass(self.run) is Pass.FRESH

    def _options(self, sample: Sample | None, resumes_fresh: bool) -> Options:
        asked, stored = self.asked, self.stored
        begins_fresh = self.wants_fresh and not resumes_fresh
        is_refreshing = intake.unfinished_pass(self.run) is Pass.REFRESH
        return Options(
            list_path=stored.list_path if asked.amends else asked.list_path,
            crm_list=stored.crm_list if asked.amends else asked.crm_list,
            from_values=stored.from_values if asked.amends else asked.has_values,
            is_unnamed=stored.is_unnamed if asked.amends else self.is_unnamed,
            folder=stored.folder if asked.amends else asked.out_folder,
            out=self._full_out(sample),
            icp_path=self.chosen.path,
            icp_file_digest=self.chosen.file_digest,
            columns=self.columns,
            sheet=self.sheet,
            find_domains=self.find_domains,
            search_web=self.search_web,
            usual_column=stored.usual_column if self.leads.stored_as else self.leads.column,
            suppress=None if asked.suppress_is_upload else self.suppress,
            sample=sample,
            max_age=asked.max_age or stored.max_age,
            batch=stored.batch if asked.batch is None else asked.batch,
            fresh_since=now() if begins_fresh else self._last_fresh_since(),
            refresh_since=stored.refresh_since if is_refreshing else None,
        )

    def _recheck(self, options: Options, again: Pass | None) -> Recheck:
        """Return the policy for the results that the version has already."""
        retry = self._retry()
        if self.earlier is None:
            return Recheck(retry=retry)
        # The same list again is the same work, however old, and is not paid for twice.
        asks_for_new_results = self.wants_fresh or self.asked.max_age is not None or self.is_unnamed
        if asks_for_new_results or not self._has_the_whole_list():
            return policy_of(options, again, now(), retry)
        return Recheck(retry=retry)

    def _retry(self) -> Retry:
        if self.wants_fresh:
            return Retry.RESTART
        # With no name there is no run to requeue by, so the same input again retries its failures.
        wants_a_retry = self.is_unnamed or self.asked.retry_failed
        if wants_a_retry and self.earlier and self._has_finished():
            return Retry.RESUME
        return Retry.NEVER

    def _has_the_whole_list(self) -> bool:
        """Tell whether the run has this very list, and has been given all of it."""
        has_the_same_rows = self.run.stored_list().digest == self.leads.digest()
        is_the_same_list = has_the_same_rows or self.leads.is_the_runs_own
        return is_the_same_list and not self.run.status().loading

    def _has_finished(self) -> bool:
        return self.run.status().state is State.FINISHED


def _lookup_choice(asked: Submission, stored: Options) -> tuple[bool, bool]:
    """Return whether names are looked up, and whether the web is searched for them."""
    if asked.find_domains is False:
        return False, False
    search_web = stored.search_web if asked.search_web is None else asked.search_web
    return bool(search_web or asked.find_domains or stored.find_domains), search_web


def _options_kept_by_an_unnamed_run(stored: Options) -> Options:
    """Return the options without their files, since another caller may send the same input."""
    sample = stored.sample.model_copy(update={"out": None}) if stored.sample else None
    return Options(sample=sample, batch=stored.batch, fresh_since=stored.fresh_since)


def policy_of(options: Options, again: Pass | None, as_of: datetime, retry: Retry) -> Recheck:
    """Return the recheck policy of a run with these options, in a pass of that kind."""
    return options.recheck(as_of, again).model_copy(update={"retry": retry})


def budget_for(run: Run, asked: Submission) -> Budget:
    """Return the budget that was asked for, else the run's own, else the default."""
    if asked.budget is not None:
        return Budget(to_micros(asked.budget))
    return Budget(run.budget(), given=False) if run.exists() else DEFAULT_BUDGET
