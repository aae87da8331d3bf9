"""Makes one attempt at a job that has a name in place of a domain, and hands its company on."""

import logging
from collections.abc import Callable
from contextlib import closing

from leadfleet.errors import Fault
from leadfleet.ledger.fleet.hosts import Hosts
from leadfleet.ledger.jobs.lease import Deferred, Fenced, Halted, Lease, Waiting
from leadfleet.ledger.runs.websites import Websites
from leadfleet.records import journal
from leadfleet.records.base import now
from leadfleet.records.codes import Failure
from leadfleet.records.website import Website
from leadfleet.worker.agent.loop import Model
from leadfleet.worker.attempt import FetchTools, crash_failure, policy_for_others_work
from leadfleet.worker.clock import Deadline
from leadfleet.worker.fetch.fetcher import Fetcher
from leadfleet.worker.fetch.limiter import HostLimiter
from leadfleet.worker.fetch.transport import Transport
from leadfleet.worker.lookup.known_companies import KnownCompanies
from leadfleet.worker.lookup.look_up import LookUp
from leadfleet.worker.network import CandidateWatch, NetworkWatch

log = logging.getLogger(__name__)

_LONGEST_CANDIDATE_S = 90


def attempt_lookup(
    lease: Lease,
    known: KnownCompanies,
    *,
    worker: str,
    tools: FetchTools,
    model: Model,
    sleep: Callable[[float], None],
) -> Website | Failure:
    """Return what there is to know of the company's website, or the failure that leaves it open."""
    key, number, timing = lease.job.domain, lease.failed_attempts + 1, lease.version.timing
    lease.record(journal.Attempt(round=lease.round, number=number, worker=worker))
    websites = Websites(lease.store, lease.run_key)
    query = websites.queries([key]).get(key)
    # The list may have been planned again just as an earlier job for this name ended.
    if (stored := websites.get([key]).get(key)) or query is None:
        return stored or Website(name="", at=now())

    is_last, hosts = number >= timing.max_attempts, Hosts(lease)
    network = NetworkWatch(tools.probe, lease, hosts, sleep)
    oldest = policy_for_others_work(lease).oldest_evidence()

    def site_at(domain: str) -> Fetcher:
        lease.site = domain  # for the pages that the ledger has of it
        lease.choose_pages(lambda page: page.fetched_at >= oldest)
        lease.site = key
        deadline = Deadline(tools.clock, min(timing.deadline_s, _LONGEST_CANDIDATE_S))
        return Fetcher(
            domain,
            limiter=HostLimiter(transport, hosts, lease, timing, deadline, sleep),
            network=CandidateWatch(network),
            renderer=tools.renderer,
            last_attempt=is_last,
        )

    with closing(Transport(tools.route, tools.clock)) as transport:
        try:
            named = known.named(query.name)
            return LookUp(lease, query, named, site_at, model, network, is_last).find()
        except (Fenced, Halted, Deferred, Waiting, Fault):
            raise
        except Exception as error:  # a bug must cost one name, not the worker
            log.exception("%s crashed", key)
            return crash_failure(error)
