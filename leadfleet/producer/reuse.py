"""Points each domain to the best findings that the ledger has, and queues the rest of the work."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from leadfleet.findings.company import Company
from leadfleet.findings.freshness import cells_hash, members_hash, oldest_accepted
from leadfleet.ledger.companies.company_records import read_companies
from leadfleet.ledger.companies.earlier_findings import known_to_the_icp
from leadfleet.ledger.jobs.summaries import Summary, read_summaries
from leadfleet.ledger.jobs.updates import put
from leadfleet.ledger.runs.run_options import Placement
from leadfleet.ledger.runs.versions import latest_first
from leadfleet.lists.rules.column_source import ColumnSource
from leadfleet.producer.finding_choice import EarlierWork
from leadfleet.producer.job_plan import JobPlan, PlanContext
from leadfleet.producer.plan import Plan
from leadfleet.records.base import now
from leadfleet.records.entry import Entry
from leadfleet.records.finding import Finding, Findings
from leadfleet.records.judged_cell import JudgedRow
from leadfleet.records.recheck import Retry

_UNKNOWN_COMPANY = Company()
_NO_EARLIER_WORK = EarlierWork()


class Reuse:
    """Carries out a plan, a batch of domains at a time, and counts the domains by outcome."""

    def __init__(self, plan: Plan) -> None:
        self.notes = 0  # got a whole note from another run's findings
        self.some_answers = 0  # got some of their answers that way
        self.too_old = 0  # are read again for the age of their evidence
        self.reopened = 0  # had ended, and are queued again
        self._plan = plan
        self._run = plan.run.at(plan.version.id)
        self._started_at = now()
        for_others = plan.recheck.and_then(plan.policy_for_others(self._started_at))
        self._context = PlanContext(
            plan.version, plan.icp_id, plan.recheck, for_others, plan.is_new_version
        )
        self._cells_hashes: dict[frozenset[JudgedRow], str] = {}
        self._other_versions = [
            known.run
            for known in latest_first(plan.run)
            if known.version.id != plan.version.id and known.run.icp_id() == plan.icp_id
        ]

    def settle(self, domains: list[str]) -> None:
        """Leave each domain as it is, give it its note, or queue it."""
        while domains:  # those that a worker has changed meanwhile are planned again
            updates = []
            for job in self._job_plans(domains):
                if update := job.update():
                    self._count(job)
                    updates.append(update)
            domains = put(self._run, self._plan.version, updates)

    def may_change(self, listed: list[str]) -> list[str]:
        """Return those of the run's domains that `settle` might not leave as they are."""
        plan = self._plan
        counts_ages = plan.recheck.as_of is not None
        oldest = oldest_accepted(plan.version, plan.recheck) if counts_ages else None
        if plan.is_new_version or (counts_ages and oldest is None):
            return listed
        retries = plan.recheck.retry is not Retry.NEVER
        members = members_hash(plan.version.icp)

        def has_work(summary: Summary) -> bool:
            if summary.packed_verdicts and summary.members_hash != members:
                return True  # a member that went unasked may have been given a weight
            if oldest is not None:
                return not summary.is_fresh(oldest)
            # Another run may have judged a queued one since.
            return not summary.ended or (retries and summary.has_failed)

        summaries = list(read_summaries(self._run, listed, with_freshness=counts_ages))
        chosen = {summary.domain for summary in summaries if has_work(summary)}
        if plan.screening.rules:
            chosen.update(self._with_new_cells(s for s in summaries if s.domain not in chosen))
        return [domain for domain in listed if domain in chosen]

    def _with_new_cells(self, summaries: Iterable[Summary]) -> list[str]:
        """Return the domains whose rows the rules now judge otherwise, as when a date has aged."""
        in_doubt = [s.domain for s in summaries if s.cells_hash != self._cells_hash(s.domain)]
        return [
            entry.domain
            for entry in self._run.entries(in_doubt, notes=True)
            if self._judged_cells(entry) != (entry.inputs.cells, entry.inputs.rows)
        ]

    def _cells_hash(self, domain: str) -> str:
        """Return the hash of what the rules make of a company's rows, which many have alike."""
        rows = frozenset(self._plan.screening.rows_of(domain))
        if rows not in self._cells_hashes:
            self._cells_hashes[rows] = cells_hash(*self._judged_cells(Entry(domain)))
        return self._cells_hashes[rows]

    def _job_plans(self, domains: list[str]) -> Iterator[JobPlan]:
        plan, rules = self._plan, self._plan.version.icp.rules
        is_hidden = plan.listing is Placement.HIDDEN
        companies = {} if is_hidden else read_companies(self._run, domains)
        entries = list(self._run.entries(domains, notes=True))
        earlier = self._earlier_work(entries)
        newcomers = (e.domain for e in entries if e.note is None and e.domain not in earlier)
        records = {domain: companies[domain] for domain in newcomers if domain in companies}
        known = known_to_the_icp(self._run, records)
        for entry in entries:
            domain = entry.domain
            is_known = entry.exists or domain in companies or domain in earlier
            if not (is_known or rules or self._context.for_others.asked_since):
                continue  # admitting it to the run queues it, and there is nothing else to store
            cells, rows = self._judged_cells(entry)
            yield JobPlan(
                self._context,
                entry,
                cells,
                companies.get(domain, _UNKNOWN_COMPANY),
                earlier.get(domain, _NO_EARLIER_WORK),
                rows,
                known.get(domain, ()),
            )

    def _judged_cells(self, entry: Entry) -> tuple[Findings, tuple[JudgedRow, ...]]:
        """Return what the rules make of a company, and of each of its rows."""
        source = ColumnSource(self._plan.screening, entry, self._started_at)
        cells = source.answer(self._plan.screening.rules)
        return cells, source.rows_to_store(cells)

    def _earlier_work(self, entries: list[Entry]) -> dict[str, EarlierWork]:
        """Return what the run's other versions have on the domains that are new to this one."""
        domains = [e.domain for e in entries if self._plan.is_new_version or not e.exists]
        latest: dict[str, Entry] = {}
        opinions: dict[str, list[Finding]] = defaultdict(list)
        for version in self._other_versions:
            wanted = domains
            if not version.has_second_opinions():
                wanted = [domain for domain in domains if domain not in latest]
            for entry in version.entries(wanted, notes=True):
                if not entry.exists:
                    continue
                latest.setdefault(entry.domain, entry)
                findings = entry.inputs.findings.values()
                opinions[entry.domain] += [f for f in findings if f.answer.second_model]
        return {domain: EarlierWork(entry, opinions[domain]) for domain, entry in latest.items()}

    def _count(self, job: JobPlan) -> None:
        if job.needs_work:
            self.too_old += job.has_aged
            self.reopened += job.entry.ended
            self.some_answers += job.reuses_some_answers
        elif any(visit.origin.run != self._run.name for visit in job.taken_visits):
            self.notes += 1
