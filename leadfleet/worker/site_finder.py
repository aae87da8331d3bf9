"""Follows a domain to its company's new site, which is read once however many lead to it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from leadfleet.domains.names import is_covered, site_at, with_suffix_of
from leadfleet.findings.company import Company
from leadfleet.findings.open_questions import is_too_old
from leadfleet.ledger.companies.company_records import read_company
from leadfleet.ledger.jobs import audit, moved_domains
from leadfleet.ledger.jobs.lease import Halted, Lease
from leadfleet.records.codes import NOTHING_TO_JUDGE, Failure
from leadfleet.records.entry import Entry
from leadfleet.records.finding import Finding
from leadfleet.records.journal import Ending, Moved
from leadfleet.records.recheck import LONG_AGO, Recheck
from leadfleet.worker.agent.sources.assignment import Assignment
from leadfleet.worker.fetch.fetcher import Fetcher
from leadfleet.worker.page.detect.obstacles import is_placeholder

_MOST_MOVES = 3


@dataclass(frozen=True)
class SiteFinder:
    """Finds the site that is to be read for one job, which is usually the job's own domain."""

    lease: Lease
    job: Assignment
    accepted: Recheck  # the policy under which other jobs' findings will do
    fetcher_for: Callable[[str, str], Fetcher]  # takes a domain, and the address that led to it
    take_pages: Callable[[], None]  # from the snapshot of the lease's site

    def find(self) -> Fetcher | Failure | None:
        """Return the site to read, or the failure that it has just had, or None if all is answered.

        A move to the same name under another ending is followed, and so is one that a person chose.
        """
        lease, domain = self.lease, self.lease.job.domain
        if lease.site != domain and self._reads_again() and self._has_come_back():
            lease.site = domain

        tried, site, entry_url = {domain}, lease.site, ""
        while True:
            if site != domain:
                if (failure := self._follow(site)) or not self.job.open:
                    return failure
                self.take_pages()
            tried.add(site)

            fetcher = self.fetcher_for(site, entry_url)
            home = fetcher.home()
            entry_url = home.moved_to if isinstance(home, Failure) else ""
            if not entry_url:
                return fetcher

            target = site_at(entry_url)
            goes_up = site != domain and site.endswith(f".{target}")  # from go.acme.com to acme.com
            site = target if goes_up else with_suffix_of(site, target)
            if not site or site in tried or len(tried) > _MOST_MOVES:
                return fetcher
            if not moved_domains.Suppressed(lease.run).is_known():
                return fetcher  # the new site could be a customer's, and there is no way to tell
            fetcher.remember_move(entry_url)

    def _reads_again(self) -> bool:
        """Tell whether the job reads the site anew, and so should look at the old domain first."""
        job, recheck = self.job, self.job.recheck
        known = (question for question in job.open if question.id in job.findings)
        has_old_findings = any(is_too_old(q, job.findings[q.id], recheck) for q in known)
        had_nothing_to_judge = job.before.unreadable is not None and recheck.as_of is not None
        return recheck.read_since is not None or has_old_findings or had_nothing_to_judge

    def _has_come_back(self) -> bool:
        """Tell whether a domain that was followed now has a site of its own, or leads elsewhere."""
        home = self.fetcher_for(self.lease.job.domain, "").home()
        if isinstance(home, Failure):
            return bool(home.moved_to) and not is_covered(site_at(home.moved_to), [self.lease.site])
        return not is_placeholder(home)

    def _follow(self, site: str) -> Failure | None:
        """Take what is known of the site. If that leaves questions open, become its reader."""
        lease, job = self.lease, self.job
        since = _last_ended_there(lease, site)
        if not any(isinstance(event, Moved) and event.site == site for event in lease.events):
            lease.record(Moved(site=site))
        if is_covered(site, moved_domains.Suppressed(lease.run)):
            moved_domains.suppress(lease.run, {lease.job.domain: site})
            raise Halted(f"it has moved to {site}, which is suppressed")

        lease.site = site
        while True:
            ended = self._ended_there(site)
            company = read_company(lease.run, site)
            job.adopt([*company.findings, *_findings_of(ended, site)], self.accepted)
            if not job.open:
                return None
            if failure := self._nothing_to_judge(company, since):
                job.site_error = failure
                return failure
            for entry in ended:
                if failure := self._shared_failure(entry, site, since):
                    lease.record(Moved(site=site, shared_with=entry.domain))
                    return failure
            if lease.take_site(site, [entry.domain for entry in ended]):
                return None

    def _ended_there(self, site: str) -> list[Entry]:
        """Return the run's jobs for the site that have ended: its own, and its last reader's."""
        run = self.lease.run
        domains = (site, *moved_domains.readers_of(run, [site]).values())
        return [entry for entry in run.entries(domains, notes=True) if entry.ended]

    def _nothing_to_judge(self, company: Company, since: datetime) -> Failure | None:
        visit = company.last_error
        if visit is None or visit.at <= max(since, self.accepted.oldest_evidence()):
            return None
        return visit.error if visit.error and visit.error.reason in NOTHING_TO_JUDGE else None

    def _shared_failure(self, entry: Entry, site: str, since: datetime) -> Failure | None:
        """Return a failure that the site has just had, so that each domain need not try again."""
        reason = entry.latest_reason
        if not (entry.has_failed and reason and _is_about(entry, site)):
            return None
        their_model = entry.recheck.second_model if entry.recheck else ""
        events = audit.own_events(self.lease.run, entry.domain)
        if their_model != self.job.recheck.second_model or not events:
            return None
        if events[-1].at <= max(since, self.accepted.oldest_evidence()):
            return None
        return Failure(reason=reason, detail=entry.detail)


def _findings_of(entries: list[Entry], site: str) -> list[Finding]:
    """Return their findings. A second opinion is only there, and not in the company's record."""
    about_the_site = (entry for entry in entries if _is_about(entry, site))
    findings = (finding for entry in about_the_site for finding in entry.inputs.findings.values())
    return [finding for finding in findings if finding.visit and finding.visit.company == site]


def _is_about(entry: Entry, site: str) -> bool:
    return not entry.suppressed and (entry.site or entry.domain) == site


def _last_ended_there(lease: Lease, site: str) -> datetime:
    """Return when this job last ended at the site. A requeue asks for a later result."""
    at, has_moved = LONG_AGO, False
    for event in lease.history:
        if isinstance(event, Moved):
            has_moved = has_moved or event.site == site
        elif has_moved and isinstance(event, Ending) and event.result in ("done", "failed"):
            at = event.at
    return at
