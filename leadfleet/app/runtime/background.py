"""Runs work in background threads for the web server, which must answer requests at once."""

import logging
import queue
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from decimal import Decimal
from enum import StrEnum, auto
from typing import NamedTuple

from leadfleet.app.crm.push_jobs import PushJobs
from leadfleet.app.results import reports
from leadfleet.app.results.reports import Overview
from leadfleet.app.runs import correcting, run_control
from leadfleet.app.runtime.background_cache import CachedValue
from leadfleet.app.runtime.context import LISTS_AT_ONCE, App
from leadfleet.app.runtime.correction_jobs import CorrectionJobs
from leadfleet.app.runtime.scheduler import Scheduler, keeping_watch
from leadfleet.app.runtime.work import Work, check_workers
from leadfleet.errors import Conflict, Fault, GiveOption, Message, RunCommand
from leadfleet.ledger.runs.run import Run
from leadfleet.local.fleet import SLOTS_PER_PROCESS
from leadfleet.records.status import Pause, RunStatus, State

log = logging.getLogger(__name__)

WARM_S = 900  # how long the workers of a run that takes inbound leads wait for the next
WARM_AT_ONCE = 3  # how many runs may keep idle workers in that way
_POLL_S = 0.25
_WAIT_FOR_REDIS_S = 5  # an answer that Redis is away serves better than none


class DisplayState(StrEnum):
    """Refines a run's state for display, with starting, stopped and sampled."""

    STARTING = auto()
    RUNNING = auto()
    STOPPED = auto()  # it has work left, and nobody is doing it
    PAUSED = auto()
    SAMPLED = auto()
    FINISHED = auto()
    CANCELLED = auto()


class RetryProgress(NamedTuple):
    """Counts the domains of a run's latest retry."""

    tried: int
    ended: int
    failed: int


class _Closing(Exception):
    """Ends a thread's wait because the server is shutting down."""


class _RunThread(NamedTuple):
    thread: threading.Thread
    inbox: queue.SimpleQueue[Work | None]  # None tells the thread to stop


class Background:
    """Waits for each run in a thread of its own, with private workers, and writes its output.

    On a shared Redis it starts nothing: the fleet there does the work.
    """

    def __init__(self, beside: App, stopping: threading.Event | None = None) -> None:
        """Copy the app `beside`, with a Redis connection that gives up sooner."""
        settings = beside.settings
        store = beside.store.waiting_up_to(_WAIT_FOR_REDIS_S)
        self.app = App(
            settings, store, has_workers=settings.redis_url is None, flower=beside.flower
        )
        self.pushes = PushJobs()
        self.errors: dict[str, Message] = {}  # by run name: why its last work stopped
        # One thread a run, so that work asked for while the last is winding down is not missed.
        self._threads: dict[str, _RunThread] = {}
        self._list_slots = threading.Semaphore(LISTS_AT_ONCE)
        self._closing = stopping or threading.Event()
        self._warm: list[str] = []  # the ids of runs whose workers wait for a lead, the latest last
        self.app.expects_events = beside.expects_events
        self._retries: dict[str, list[str]] = {}  # by run id: the domains last tried again
        self._scheduling = ExitStack()
        self._lock = threading.Lock()
        self.corrections = CorrectionJobs(self.app, self.run_to_completion, self._closing)

    def run_to_completion(self, work: Work) -> None:
        """Hand work to its run's thread, starting that if need be, and return at once."""
        with self._lock:
            if not self.app.has_workers or self._closing.is_set():
                return
            self.errors.pop(work.name, None)
            run_id = work.run.id
            if run_id not in self._threads:
                thread = threading.Thread(target=self._serve, args=(run_id,), daemon=True)
                self._threads[run_id] = _RunThread(thread, queue.SimpleQueue())
                thread.start()
            self._threads[run_id].inbox.put(work)

    def take_up_unfinished(self) -> None:
        """Resume the unfinished runs that an API started, since no command will."""
        if not self.app.has_workers:
            return
        for status in run_control.resumed_at_start(self.app):
            try:
                self.run_to_completion(run_control.follow(self.app, status.name))
            except Fault as fault:
                self.errors[status.name] = fault.message

    def keep_watch(self) -> None:
        """Carry out the runs' schedules until this is closed."""
        scheduler = Scheduler(self.app, self.run_to_completion)
        self._scheduling.enter_context(keeping_watch(scheduler))

    def display_state(self, overview: Overview) -> DisplayState:
        """Return the state to display for a run."""
        status = overview.status
        if status.state is State.RUNNING and not status.workers:
            has_thread = overview.run.id in self._threads and status.name not in self.errors
            if status.is_starting or has_thread:
                return DisplayState.STARTING
            return DisplayState.STOPPED
        if status.state is State.FINISHED and overview.sample:
            return DisplayState.SAMPLED
        return DisplayState(status.state)

    def try_again(
        self, name: str, chosen: run_control.RequeueSelection, budget: Decimal | None
    ) -> None:
        """Requeue the chosen domains, and remember them for `last_retry`.

        The rest of a run that is stopped or paused goes on waiting, and is not paid for.
        """
        rest_waits = self._rest_is_waiting(name)
        _, entries, work = run_control.try_again(self.app, name, chosen, budget)
        if not work:
            return
        self._retries[work.run.id] = [entry.domain for entry in entries]
        if rest_waits:
            run_control.resume_only(work.run, entries)
        self.run_to_completion(work)

    def set_website(self, name: str, key: str, own_domain: str, text: str | None) -> str:
        """Give rows a website as `correcting.set_website` does, and return their company's domain.

        A stopped run is paused, since workers for that company would do all the rest too.
        """
        rest_waits = self._rest_is_waiting(name)
        work, domain, is_pending = correcting.set_website(self.app, name, key, own_domain, text)
        if rest_waits:
            run_control.keep_waiting(work.run)
        if is_pending:
            self.corrections.start(work.run)
        else:
            self.run_to_completion(work)
        return domain

    def last_retry(self, overview: Overview) -> CachedValue[RetryProgress]:
        """Return the progress of the domains that `try_again` last requeued in a run."""
        domains = self._retries.get(overview.run.id, [])
        run = Run(self.app.store, overview.run.name)

        def count() -> RetryProgress:
            ended = [entry for entry in run.entries(domains) if entry.ended]
            return RetryProgress(len(domains), len(ended), sum(entry.has_failed for entry in ended))

        state = (tuple(domains), str(overview.status))
        return self.app.cache.get(("retry", run.id), state, count)

    def gives_up_on(self, name: str) -> bool:
        """Tell whether waiting for a run is useless, since it failed or the server is closing."""
        return self._closing.is_set() or name in self.errors

    def trouble_with(self, status: RunStatus) -> Message:
        """Return why a run makes no progress, with the fix. It is empty if nothing is wrong."""
        if trouble := self.errors.get(status.name):
            return trouble
        if status.pause is Pause.BUDGET:
            fix = GiveOption("To go on, start the run again with a higher {}.", "budget")
            return (*status.pause_message, fix)
        if status.pause:
            return (*status.pause_message, "To go on, start the run again.")
        if status.state is State.CANCELLED:
            return ("It was cancelled. To reopen it, start the run again.",)
        if status.wait and status.workers:
            return (f"It is waiting for {status.waiting_for}, and will go on by itself.",)
        if status.state is State.RUNNING and not status.workers:
            if self.app.has_workers:
                return ("Its workers are starting, or it is waiting for other lists to finish.",)
            return ("No worker is alive.", RunCommand("Start {}.", "worker"))
        return ()

    def close(self) -> None:
        """Let the calls in flight finish, and end every thread and worker."""
        self._scheduling.close()
        with self._lock:
            self._closing.set()
            run_threads = list(self._threads.values())
        with closing(self.app.store), closing(self.app):
            self.corrections.close()
            for run_thread in run_threads:
                run_thread.inbox.put(None)
            for run_thread in run_threads:
                run_thread.thread.join()

    def _rest_is_waiting(self, name: str) -> bool:
        # Work that waits for a list slot has no workers yet, but has been asked for.
        overview = reports.overview(self.app, name)
        is_starting = self.display_state(overview) is DisplayState.STARTING
        is_asked_for = is_starting and not overview.status.is_limited
        return run_control.rest_is_waiting(self.app, name) and not is_asked_for

    def _serve(self, run_id: str) -> None:
        """Do the work in a run's inbox until there is no more. This is the thread's body."""
        with self._lock:
            inbox = self._threads[run_id].inbox
        work = inbox.get()
        while work:
            run = work.run
            stays_warm = self._run_catching_errors(work)
            if stays_warm:
                work = self._next_while_warm(run, inbox)
                if work:
                    continue
            self.app.executor(run).stop()
            self.app.release(run)
            with self._lock:
                work = None if inbox.empty() else inbox.get()
                if work is None:
                    del self._threads[run_id]

    def _run_catching_errors(self, work: Work) -> bool:
        """Do the work, and record any error. Return whether its workers should stay."""
        try:
            if work.status().state is State.RUNNING:
                check_workers(self.app, work.run, work.run.version().model_to_check)
            with self._list_slot(work) as stays_warm:
                self._run_to_end(work, stays_warm)
            return stays_warm
        except _Closing:
            work.stop()
            with suppress(Fault):
                work.write_output()
        except Conflict:
            pass  # whoever started the run anew sees it through
        except Fault as fault:
            self.errors[work.name] = fault.message
        except Exception:
            log.exception("The work on %s stopped", work.name)
            self.errors[work.name] = ("leadfleet met an error; the server's output has it.",)
        return False

    @contextmanager
    def _list_slot(self, work: Work) -> Iterator[bool]:
        """Hold a list slot for the block, and yield whether the run's workers stay warm.

        A list waits for a free slot. A run that takes inbound leads needs none, and stays warm.
        """
        while not (status := work.status()).takes_leads:
            self._stop_if_closing(status)
            if self._list_slots.acquire(timeout=_POLL_S):
                try:
                    yield False
                finally:
                    self._list_slots.release()
                return
        yield True

    def _next_while_warm(self, run: Run, inbox: queue.SimpleQueue[Work | None]) -> Work | None:
        """Wait for more work while the run may keep idle workers. Return None if none comes."""
        give_up_at = time.monotonic() + WARM_S
        self._warm.append(run.id)
        try:
            with suppress(Fault):
                while run.id in self._warm[-WARM_AT_ONCE:] and time.monotonic() < give_up_at:
                    with suppress(queue.Empty):
                        return inbox.get(timeout=_POLL_S)
                    if not run.exists():
                        break
            return None
        finally:
            self._warm.remove(run.id)

    def _run_to_end(self, work: Work, stays_warm: bool) -> None:
        # While a command has workers on it, they do the work and it writes the output.
        while not self.app.executor(work.run).is_started:
            status = work.status()
            if not _has_workers(status):
                break
            self._stop_if_closing(status)
            self._closing.wait(_POLL_S)
        status = work.status()
        self._stop_if_closing(status)
        if stays_warm:
            work.start(at_least=SLOTS_PER_PROCESS)
        if status.state is State.RUNNING:
            work.wait(self._stop_if_closing, keep_workers=stays_warm)
            work.write_output()

    def _stop_if_closing(self, _: RunStatus) -> None:
        if self._closing.is_set():
            raise _Closing


def _has_workers(status: RunStatus) -> bool:
    return status.state is State.RUNNING and (status.workers > 0 or status.is_starting)
