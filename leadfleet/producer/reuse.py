"""Pointing each domain to the best findings that the ledger has, and queueing what is open."""

from collections.abc import Iterator

from leadfleet.findings.company import Company
from leadfleet.ledger.companies.company_records import read_companies
from leadfleet.ledger.jobs.updates import put
from leadfleet.ledger.runs.run_options import Placement
from leadfleet.lists.rules.column_source import ColumnSource
from leadfleet.producer.job_plan import JobPlan, Terms
from leadfleet.producer.plan import Plan
from leadfleet.records.base import now
from leadfleet.records.entry import Entry

_UNKNOWN_COMPANY = Company()


class Reuse:
    """It carries a plan out, a batch of domains at a time. Its counts are of domains."""

    def __init__(self, plan: Plan) -> None:
        self.notes = 0  # taken whole from other runs
        self.some_answers = 0
        self.too_old = 0
        self.reopened = 0
        self._plan = plan
        self._run = plan.run.at(plan.version.id)
        self._started_at = now()
        for_others = plan.recheck.and_then(plan.policy_for_others(self._started_at))
        self._terms = Terms(
            plan.version, plan.icp_id, plan.recheck, for_others, plan.is_new_version
        )

    def settle(self, domains: list[str]) -> None:
        """Leave each domain as it is, give it its note, or queue it."""
        while domains:
            updates = []
            for job in self._job_plans(domains):
                if update := job.update():
                    self._count(job)
                    updates.append(update)
            domains = put(self._run, self._plan.version.icp, updates)

    def _job_plans(self, domains: list[str]) -> Iterator[JobPlan]:
        plan, rules = self._plan, self._plan.version.icp.rules
        is_on_its_own = plan.listing is Placement.HIDDEN
        companies = {} if is_on_its_own else read_companies(self._run, domains)
        earlier = self._earlier_entries(domains)
        for entry in self._run.entries(domains, notes=True):
            domain = entry.domain
            cells = ColumnSource(plan.screening, domain, entry.inputs.findings, self._started_at)
            company = companies.get(domain, _UNKNOWN_COMPANY)
            is_known = entry.exists or domain in companies or domain in earlier
            if is_known or rules or self._terms.for_others.asked_since:
                yield JobPlan(self._terms, entry, cells.answer(rules), company, earlier.get(domain))

    def _earlier_entries(self, domains: list[str]) -> dict[str, Entry]:
        plan = self._plan
        if plan.earlier is None or not plan.is_new_version:
            return {}
        entries = plan.run.at(plan.earlier.id).entries(domains, notes=True)
        return {entry.domain: entry for entry in entries if entry.exists}

    def _count(self, job: JobPlan) -> None:
        if job.needs_work:
            self.too_old += job.has_aged
            self.reopened += job.entry.ended
            self.some_answers += job.reuses_some_answers
        elif any(visit.origin.run != self._run.name for visit in job.taken_visits):
            self.notes += 1
