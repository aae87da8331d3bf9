"""Makes one attempt at a job: takes what is known, finds the site, and asks what is open."""

import logging
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from leadfleet.config.questions import own_max_age
from leadfleet.errors import Fault
from leadfleet.ledger.companies.company_records import read_company
from leadfleet.ledger.fleet.hosts import Hosts
from leadfleet.ledger.jobs.lease import Deferred, Fenced, Halted, Lease, Waiting
from leadfleet.records import journal
from leadfleet.records.base import now
from leadfleet.records.codes import Failure, FoundBy, Reason
from leadfleet.records.page import Page
from leadfleet.records.recheck import Recheck
from leadfleet.worker.agent.loop import Model
from leadfleet.worker.agent.sources.assignment import Assignment
from leadfleet.worker.agent.sources.qualifying import qualify, write_openers
from leadfleet.worker.agent.sources.renewal import renew_unread
from leadfleet.worker.clock import AwakeClock, Deadline
from leadfleet.worker.fetch.fetcher import Fetcher
from leadfleet.worker.fetch.limiter import HostLimiter
from leadfleet.worker.fetch.route import Route
from leadfleet.worker.fetch.transport import Transport
from leadfleet.worker.network import NetworkProbe, NetworkWatch
from leadfleet.worker.render.lightpanda import Lightpanda
from leadfleet.worker.site_finder import SiteFinder

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FetchTools:
    """Holds what all the attempts of one process share to read sites."""

    route: Route
    clock: AwakeClock
    probe: NetworkProbe
    renderer: Lightpanda | None


def attempt(
    lease: Lease,
    job: Assignment,
    *,
    worker: str,
    tools: FetchTools,
    model: Model,
    sleep: Callable[[float], None],
) -> Failure | None:
    """Add findings to the job. Return the failure that stopped it, if one did."""
    try:
        failure = _answer_from_the_site(lease, job, worker, tools, model, sleep)
        if failure is None:
            write_openers(job, model, lease)
        return failure
    except (Fenced, Halted, Deferred, Waiting, Fault):
        raise
    except Exception as error:  # a bug must cost one domain, not the worker
        log.exception("%s crashed", lease.job.domain)
        return crash_failure(error)


def _answer_from_the_site(
    lease: Lease,
    job: Assignment,
    worker: str,
    tools: FetchTools,
    model: Model,
    sleep: Callable[[float], None],
) -> Failure | None:
    number, timing = lease.failed_attempts + 1, lease.version.timing
    accepted = policy_for_others_work(lease)
    # Fewer questions would make another prompt, under which a paid transcript could not go on.
    if lease.site == lease.job.domain and not journal.paid_pages(lease.events):
        job.adopt(read_company(lease.run, lease.site).findings, accepted)

    started = journal.Attempt(round=lease.round, number=number, worker=worker)
    if not job.open:
        lease.record(started)
        lease.site = lease.entry.site or lease.site
        return None
    is_usable = _usable_page_test(job, accepted)
    lease.record(started, pages=lease.choose_pages(is_usable))

    def take_pages() -> None:
        if pages := lease.choose_pages(is_usable):
            lease.record(pages=pages)

    is_last = number >= timing.max_attempts
    deadline, hosts = Deadline(tools.clock, timing.deadline_s), Hosts(lease)
    with closing(Transport(tools.route, tools.clock)) as transport:
        fetcher_for = partial(
            Fetcher,
            limiter=HostLimiter(transport, hosts, lease, timing, deadline, sleep),
            network=NetworkWatch(tools.probe, lease, hosts, sleep),
            renderer=tools.renderer,
            last_attempt=is_last,
        )
        if lease.site == lease.job.domain:
            renew_unread(job, fetcher_for(lease.site), lease)
        if not job.open:
            return None
        site = SiteFinder(lease, job, accepted, fetcher_for, take_pages).find()
        if not isinstance(site, Fetcher):
            return site
        return qualify(job, site, model, lease, last_attempt=is_last)


def crash_failure(error: Exception) -> Failure:
    """Return the failure of an attempt that a bug has ended."""
    detail = f"leadfleet met an error ({type(error).__name__}); the worker's log has it."
    return Failure(reason=Reason.CRASHED, detail=detail, retryable=True)


def policy_for_others_work(lease: Lease) -> Recheck:
    """Return the policy for findings and pages that the job has not made itself.

    Ages count from the first attempt since the job last failed. Otherwise a retry could find the
    pages of the attempt before it too old.
    """
    began = now()
    for event in reversed(lease.events):
        if isinstance(event, journal.Ending) and event.result == "failed":
            break
        began = min(event.at, began)
    return lease.recheck.and_then(lease.options.recheck(began))


def _usable_page_test(job: Assignment, accepted: Recheck) -> Callable[[Page], bool]:
    """Return a test of whether a stored page will do for the job's open questions."""
    oldest = max(accepted.oldest_evidence(own_max_age(question)) for question in job.open)
    oldest = max(oldest, accepted.pages_since or oldest)
    needs_loads = any(question.on_site is FoundBy.TECHNOLOGY for question in job.open)

    def is_usable(page: Page) -> bool:
        lacks_loads = needs_loads and page.loads is None
        return page.fetched_at >= oldest and not lacks_loads

    return is_usable
