"""Runs jobs in one process: claims each, makes an attempt, and commits the result."""

import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import NamedTuple, NoReturn

from leadfleet.config.settings import Settings
from leadfleet.ledger.companies.company_records import read_company
from leadfleet.ledger.fleet.call_rate import CallRate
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
from leadfleet.ledger.runs.doubts import confirm_links
from leadfleet.ledger.store import Store
from leadfleet.records.codes import Failure, Reason
from leadfleet.records.status import Pause
from leadfleet.records.website import Website, is_row_key
from leadfleet.worker.agent.call import Call
from leadfleet.worker.agent.loop import Model
from leadfleet.worker.agent.sources.assignment import Assignment
from leadfleet.worker.agent.sources.readings import lines_to_store
from leadfleet.worker.attempt import FetchTools, attempt, policy_for_others_work
from leadfleet.worker.batches.batch_api import BatchApi
from leadfleet.worker.batches.batcher import Batcher
from leadfleet.worker.clock import process_clock, repeating
from leadfleet.worker.fetch.route import Route
from leadfleet.worker.log import log_ending
from leadfleet.worker.lookup.attempt import attempt_lookup
from leadfleet.worker.lookup.hand_over import hand_over
from leadfleet.worker.lookup.known_companies import KnownCompanies
from leadfleet.worker.model.access import Access
from leadfleet.worker.model.batching import BatchedModel
from leadfleet.worker.model.messages_api import Api
from leadfleet.worker.model.metering import MeteredModel
from leadfleet.worker.network import NetworkProbe
from leadfleet.worker.render.lightpanda import Lightpanda

_LONGEST_RETRY_DELAY_S = 3600


class _NoKey(NamedTuple):
    """Stands in for the model in a worker that has no API key, and pauses the run if asked."""

    lease: Lease

    def ask(self, call: Call) -> NoReturn:
        self.lease.outages.pause(Pause.KEY, "A worker has none.")
        raise Halted("the run was paused: this worker has no API key")


class JobRunner:
    """Works on the jobs that a Celery worker receives. Its threads share one instance."""

    def __init__(self, settings: Settings, store: Store, route: Route | None = None) -> None:
        self.name = f"{os.getpid()}@{socket.gethostname()}"
        self.stopping = threading.Event()
        self.store = store
        self._settings = settings
        self._clock = process_clock()
        # With no key it can still take the runs that code decides alone.
        access = Access(settings) if settings.has_api_key else None
        self._api = Api(access, self._clock) if access else None
        self._batch_api = BatchApi(access) if access else None
        reachable = access.reachable if access else lambda: True
        route = route or Route.from_settings(settings)
        renderer = None
        if settings.render == "auto":
            renderer = Lightpanda.installed(route.user_agent, self._clock)
        probe = NetworkProbe(route, self._clock, reachable)
        self._tools = FetchTools(route, self._clock, probe, renderer)
        self._known = KnownCompanies(store)
        self._paces: dict[str, CallRate] = {}
        self._held: set[Lease] = set()
        self._one_suspect = threading.Lock()

    def handle(self, job: Job) -> str:
        """Work on a job if it can be claimed. Return the outcome in a few words, for Flower."""
        if self.stopping.is_set():
            return "skipped: stopping"
        keep_days = self._settings.keep_pages_days
        take = partial(claim, self.store, job, self._settings.lease_s, keep_pages_days=keep_days)
        claimed = take()
        # A suspect job has crashed a worker before. Running one at a time shows which is to blame.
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
        if self._batch_api is None or not has_batch_work(self.store, run_id):
            return
        if (run := run_with_id(self.store, run_id)) is None:
            return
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
            result = self._attempt(lease, job)
            if isinstance(result, Website):
                return hand_over(lease, result)
            has_slept = self._clock.asleep_s > asleep_s
            if has_slept and _may_come_from_sleep(job.failure_to_report(result)):
                raise Halted("the machine was asleep")
            return self._commit(lease, job, result)
        except Waiting as why:
            return str(why)
        except Deferred as why:
            lease.hand_back(str(why), why.delay_s)
            return str(why)
        except Halted as why:
            lease.share_pages()  # the run may stay paused, and another may need them meanwhile
            lease.hand_back(str(why))
            return f"handed back: {why}"

    def _attempt(self, lease: Lease, job: Assignment) -> Website | Failure | None:
        """Judge the job's domain or, if it has only a name, look for its website."""
        model, sleep = self._model_for(lease), partial(self._sleep, lease)
        if is_row_key(lease.job.domain):
            return attempt_lookup(
                lease, self._known, worker=self.name, tools=self._tools, model=model, sleep=sleep
            )
        return attempt(lease, job, worker=self.name, tools=self._tools, model=model, sleep=sleep)

    def _model_for(self, lease: Lease) -> Model:
        if self._api is None:
            return _NoKey(lease)
        # A look-up comes before the judging, so in batches its company would wait twice or more.
        is_urgent = lease.is_second_opinion or is_row_key(lease.job.domain)
        if lease.options.batch and not is_urgent:
            return BatchedModel(lease)
        name = lease.version.model
        pace = self._paces.setdefault(name, CallRate(self.store, self._api.account, name))
        return MeteredModel(self._api, lease, pace, partial(self._sleep, lease))

    def _commit(self, lease: Lease, job: Assignment, stopped_by: Failure | None) -> str:
        """Schedule a retry, or store the job's findings. Return the outcome in a few words."""
        failure, timing = job.failure_to_report(stopped_by), lease.version.timing
        may_pass = failure and (failure.retryable or failure.retry_after_s > 0)
        if failure and may_pass and lease.failed_attempts + 1 < timing.max_attempts:
            delay_s = max(timing.retry_delay_s * 2**lease.failed_attempts, failure.retry_after_s)
            lease.retry(failure, min(delay_s, _LONGEST_RETRY_DELAY_S))
            return f"will retry: {failure.reason}"

        # Another run may have read the site since, as while this job waited for a batch.
        company = read_company(lease.run, lease.site)
        if stopped_by is None:
            job.adopt(company.findings, policy_for_others_work(lease))
        history = company.history
        if lease.site != lease.job.domain:  # the history is the listed domain's, not its new site's
            history = read_company(lease.run, lease.job.domain).history
        visit, outcome = job.finish(stopped_by, lease.site, history)
        lines = lines_to_store(visit, job.before.visits, lease)
        lease.finish(visit, outcome, failure, company.visits, lines)

        note = outcome.note
        if note and lease.entry.flag:
            confirm_links(lease.run, lease.job.domain, note)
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


def _may_come_from_sleep(failure: Failure | None) -> bool:
    return failure is not None and (failure.retryable or failure.reason is Reason.DEADLINE)
