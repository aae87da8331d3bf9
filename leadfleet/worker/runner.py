"""One process's work on jobs: claim, attempt, commit, and keep the leases alive meanwhile."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import NamedTuple, NoReturn

from leadfleet.config.questions import own_max_age
from leadfleet.config.settings import Settings
from leadfleet.errors import Fault
from leadfleet.ledger.companies.company_records import read_company
from leadfleet.ledger.fleet.call_rate import CallRate
from leadfleet.ledger.fleet.hosts import Hosts
from leadfleet.ledger.jobs.lease import (
    Deferred,
    Fenced,
    Halted,
    Lease,
    Unclaimed,
    Waiting,
    claim,
    renew,
)
from leadfleet.ledger.jobs.message_batches import has_batch_work
from leadfleet.ledger.keys import Job
from leadfleet.ledger.runs.catalog import run_with_id
from leadfleet.ledger.store import Store
from leadfleet.records.base import now
from leadfleet.records.codes import Failure, FoundBy, Reason
from leadfleet.records.journal import Attempt, Ending, paid_pages
from leadfleet.records.page import Page
from leadfleet.records.recheck import Recheck
from leadfleet.records.status import Pause
from leadfleet.worker.agent.call import Call
from leadfleet.worker.agent.loop import Model
from leadfleet.worker.agent.sources.assignment import Assignment
from leadfleet.worker.agent.sources.qualifying import qualify
from leadfleet.worker.agent.sources.renewal import renew_unread
from leadfleet.worker.batches.batch_api import BatchApi
from leadfleet.worker.batches.batcher import Batcher
from leadfleet.worker.clock import Deadline, process_clock, repeating
from leadfleet.worker.fetch.fetcher import Fetcher
from leadfleet.worker.fetch.limiter import HostLimiter
from leadfleet.worker.fetch.route import Route
from leadfleet.worker.fetch.transport import Transport
from leadfleet.worker.log import log_ending
from leadfleet.worker.model.access import Access
from leadfleet.worker.model.batching import BatchedModel
from leadfleet.worker.model.messages_api import Api
from leadfleet.worker.model.metering import MeteredModel
from leadfleet.worker.network import NetworkProbe, NetworkWatch
from leadfleet.worker.render.lightpanda import Lightpanda
from leadfleet.worker.site_finder import SiteFinder

log = logging.getLogger(__name__)

_LONGEST_RETRY_DELAY_S = 3600


class _NoKey(NamedTuple):
    lease: Lease

    def ask(self, call: Call) -> NoReturn:
        self.lease.holdups.pause(Pause.KEY, "A worker has none.")
        raise Halted("the run was paused: this worker has no API key")


class JobRunner:
    def __init__(self, settings: Settings, store: Store, route: Route | None = None) -> None:
        self.name = f"{os.getpid()}@{socket.gethostname()}"
        self.stopping = threading.Event()
        self.store = store
        self._settings = settings
        self._clock = process_clock()
        self._route = route or Route.from_settings(settings)
        renders = settings.render == "auto"
        self._renderer = (
            Lightpanda.installed(self._route.user_agent, self._clock) if renders else None
        )
        # With no key it can still take the runs that code decides alone.
        access = Access(settings) if settings.has_api_key else None
        self._api = Api(access, self._clock) if access else None
        self._batch_api = BatchApi(access) if access else None
        reachable = access.reachable if access else lambda: True
        self._network_probe = NetworkProbe(self._route, self._clock, reachable)
        self._paces: dict[str, CallRate] = {}
        self._held: set[Lease] = set()
        self._one_suspect = threading.Lock()

    def handle(self, job: Job) -> str:
        """Work on a job if it can be claimed. Returns the outcome in a few words, for Flower."""
        if self.stopping.is_set():
            return "skipped: stopping"
        keep_days = self._settings.keep_pages_days
        take = partial(claim, self.store, job, self._settings.lease_s, keep_pages_days=keep_days)
        claimed = take()
        if claimed is not Unclaimed.SUSPECT or not self._one_suspect.acquire(blocking=False):
            return self._hold(claimed)
        try:
            return self._hold(take(alone=True))
        finally:
            self._one_suspect.release()

    @contextmanager
    def renewing(self) -> Iterator[None]:
        """Keep this process's leases alive for as long as the block runs."""
        lease_s = self._settings.lease_s
        with (
            # On a connection of its own, so that it never queues behind the work.
            closing(self.store.waiting_up_to(0)) as store,
            repeating(lambda: renew(store, self._held.copy(), lease_s), min(lease_s / 3, 1)),
        ):
            yield

    def tend_batches(self, run_id: str) -> None:
        """Send and collect what is due of a run's message batches."""
        if (
            self._batch_api
            and has_batch_work(self.store, run_id)
            and (run := run_with_id(self.store, run_id))
        ):
            batcher = Batcher(run, self._batch_api, self._settings.lease_s)
            while not self.stopping.is_set() and batcher.step():
                pass

    def _hold(self, lease: Lease | Unclaimed) -> str:
        if isinstance(lease, Unclaimed):
            return "failed: crashed" if lease is Unclaimed.CRASHED else f"skipped: {lease}"
        started = time.monotonic()
        self._held.add(lease)
        try:
            result = self._work(lease)
        except Fenced:
            result = "lease lost"
        finally:
            self._held.discard(lease)
        log_ending(lease, result, time.monotonic() - started)
        return result

    def _work(self, lease: Lease) -> str:
        asleep_s = self._clock.asleep_s
        job = Assignment(lease.origin, lease.run_version, lease.entry.inputs, lease.recheck)
        try:
            failure = self._attempt(lease, job)
            reported, has_slept = job.failure_to_report(failure), self._clock.asleep_s > asleep_s
            if (
                has_slept
                and reported
                and (reported.retryable or reported.reason is Reason.DEADLINE)
            ):
                raise Halted("the machine was asleep")
            return self._commit(lease, job, failure)
        except Waiting as why:
            return str(why)
        except Deferred as why:
            lease.hand_back(str(why), why.delay_s)
            return str(why)
        except Halted as why:
            lease.share_pages()  # the run may stay paused, and another may need them meanwhile
            lease.hand_back(str(why))
            return f"handed back: {why}"

    def _attempt(self, lease: Lease, job: Assignment) -> Failure | None:
        """Add findings to the job. Return the failure that stopped it, if one did."""
        version, number = lease.version, lease.failed_attempts + 1
        accepted = _policy_for_others_work(lease)
        # Fewer questions would make another prompt, under which a paid transcript could not go on.
        if lease.site == lease.job.domain and not paid_pages(lease.events):
            job.adopt(read_company(lease.run, lease.site).findings, accepted)
        attempt = Attempt(round=lease.round, number=number, worker=self.name)
        if not job.open:
            lease.record(attempt)
            lease.site = lease.entry.site or lease.site
            return None

        is_usable = _page_test(job, accepted)
        lease.record(attempt, pages=lease.choose_pages(is_usable))

        def take_pages() -> None:
            if pages := lease.choose_pages(is_usable):
                lease.record(pages=pages)

        deadline = Deadline(self._clock, version.timing.deadline_s)
        sleep = partial(self._sleep, lease)
        hosts = Hosts(lease)
        last = number >= version.timing.max_attempts
        with closing(Transport(self._route, self._clock)) as transport:
            visit = partial(
                Fetcher,
                limiter=HostLimiter(transport, hosts, lease, version.timing, deadline, sleep),
                network=NetworkWatch(self._network_probe, lease, hosts, sleep),
                renderer=self._renderer,
                last_attempt=last,
            )
            try:
                if lease.site == lease.job.domain:
                    renew_unread(job, visit(lease.site), lease)
                if not job.open:
                    return None
                site = SiteFinder(lease, job, accepted, visit, take_pages).find()
                if not isinstance(site, Fetcher):
                    return site
                return qualify(job, site, self._model_for(lease), lease, last_attempt=last)
            except (Fenced, Halted, Deferred, Waiting, Fault):
                raise
            except Exception as error:  # a bug must cost one domain, not the worker
                log.exception("%s crashed", lease.job.domain)
                detail = (
                    f"leadfleet met an error ({type(error).__name__}); the worker's log has it."
                )
                return Failure(reason=Reason.CRASHED, detail=detail, retryable=True)

    def _model_for(self, lease: Lease) -> Model:
        if self._api is None:
            return _NoKey(lease)
        if lease.options.batch and not lease.is_second_opinion:
            return BatchedModel(lease)
        name = lease.version.model
        pace = self._paces.setdefault(name, CallRate(self.store, self._api.account, name))
        return MeteredModel(self._api, lease, pace, partial(self._sleep, lease))

    def _commit(self, lease: Lease, job: Assignment, stopped_by: Failure | None) -> str:
        failure, timing = job.failure_to_report(stopped_by), lease.version.timing
        may_pass = failure and (failure.retryable or failure.retry_after_s > 0)
        if failure and may_pass and lease.failed_attempts + 1 < timing.max_attempts:
            delay_s = max(timing.retry_delay_s * 2**lease.failed_attempts, failure.retry_after_s)
            lease.retry(failure, min(delay_s, _LONGEST_RETRY_DELAY_S))
            return f"will retry: {failure.reason}"

        # Another run may have read the site since, as while this job waited for a batch.
        company = read_company(lease.run, lease.site)
        if stopped_by is None:
            job.adopt(company.findings, _policy_for_others_work(lease))
        own_record = (
            company if lease.site == lease.job.domain else read_company(lease.run, lease.job.domain)
        )
        visit, outcome = job.finish(stopped_by, lease.site, own_record.history)
        lease.finish(visit, outcome, failure, company.visits)

        note = outcome.note
        if failure or note is None:
            return f"failed: {failure and failure.reason}"
        return f"{note.segment}: {note.reason}" if note.reason else str(note.segment)

    def _sleep(self, lease: Lease, seconds: float) -> None:
        """Wait, but not past a stop, a pause or the loss of the lease."""
        until = time.monotonic() + seconds
        while not self.stopping.wait(max(min(until - time.monotonic(), 1), 0)):
            if time.monotonic() >= until:
                return
            lease.check()
        raise Halted("the worker was stopped")


def _policy_for_others_work(lease: Lease) -> Recheck:
    """Return the policy for findings and pages that the job has not made itself.

    Ages count from the first of these attempts, so that none outdates the pages of another.
    """
    began = now()
    for event in reversed(lease.events):
        if isinstance(event, Ending) and event.result == "failed":
            break
        began = min(event.at, began)
    return lease.recheck.and_then(lease.options.recheck(began))


def _page_test(job: Assignment, accepted: Recheck) -> Callable[[Page], bool]:
    """Return a test of whether a stored page will do for the job's open questions."""
    oldest = max(accepted.oldest_evidence(own_max_age(question)) for question in job.open)
    oldest = max(oldest, accepted.pages_since or oldest)
    needs_loads = any(question.on_site is FoundBy.TECHNOLOGY for question in job.open)
    return lambda page: page.fetched_at >= oldest and not (needs_loads and page.loads is None)
