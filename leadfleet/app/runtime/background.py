"""Seeing runs through for a server, which answers first and lets the work go on."""

import logging
import queue
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from decimal import Decimal
from enum import StrEnum, auto
from typing import NamedTuple

from leadfleet.app.crm.push_jobs import PushJobs
from leadfleet.app.results.reports import Overview
from leadfleet.app.runs import run_control
from leadfleet.app.runtime.background_cache import CachedValue
from leadfleet.app.runtime.context import LISTS_AT_ONCE, App
from leadfleet.app.runtime.work import Work, check_workers
from leadfleet.errors import Conflict, Fault, GiveOption, Message, RunCommand
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.ledger.runs.run import Run
from leadfleet.local.fleet import SLOTS_PER_PROCESS
from leadfleet.records.status import Pause, RunStatus, State

log = logging.getLogger(__name__)

WARM_S = 900  # how long the workers of a run that takes inbound leads wait for the next
WARM_AT_ONCE = 3
_POLL_S = 0.25
_WAIT_FOR_REDIS_S = 5  # an answer that Redis is away serves better than none


class DisplayState(StrEnum):
    """A run's state, with what that leaves unsaid."""

    STARTING = auto()
    RUNNING = auto()
    STOPPED = auto()  # it has work left, and nobody is doing it
    PAUSED = auto()
    SAMPLED = auto()
    FINISHED = auto()
    CANCELLED = auto()


class RetryProgress(NamedTuple):
    tried: int
    ended: int
    failed: int


class _Closing(Exception):
    pass


class Background:
    """On a shared Redis it starts nothing: the fleet there does the work."""

    def __init__(self, beside: App, stopping: threading.Event | None = None) -> None:
        settings, store = beside.settings, beside.store.waiting_up_to(_WAIT_FOR_REDIS_S)
        self.app = App(
            settings, store, has_workers=settings.redis_url is None, flower=beside.flower
        )
        self.pushes = PushJobs()
        self.troubles: dict[str, Message] = {}  # by run name: why its last work stopped
        # One thread a run, so that work asked for while the last is winding down is not missed.
        self._lines: dict[str, tuple[threading.Thread, queue.SimpleQueue[Work | None]]] = {}
        self._places = threading.Semaphore(LISTS_AT_ONCE)
        self._closing = stopping or threading.Event()
        self._warm: list[str] = []  # the runs whose workers wait for a lead, the latest last
        self.app.expects_events = beside.expects_events
        self._retries: dict[str, list[str]] = {}  # by run name: the domains last tried again
        self._lock = threading.Lock()

    def see_through(self, work: Work) -> None:
        with self._lock:
            if not self.app.has_workers or self._closing.is_set():
                return
            self.troubles.pop(work.name, None)
            if work.name not in self._lines:
                thread = threading.Thread(target=self._serve, args=(work.name,), daemon=True)
                self._lines[work.name] = thread, queue.SimpleQueue()
                thread.start()
            self._lines[work.name][1].put(work)

    def take_up_unfinished(self) -> None:
        """The runs that an API started have no command that could be given again."""
        for run in all_runs(self.app.store) if self.app.has_workers else ():
            if run.options().from_values and run.status().state is State.RUNNING:
                try:
                    self.see_through(run_control.follow(self.app, run.name))
                except Fault as fault:
                    self.troubles[run.name] = fault.message

    def standing(self, overview: Overview) -> DisplayState:
        status = overview.status
        if status.state is State.RUNNING and not status.workers:
            is_starting = status.is_starting or (
                status.name in self._lines and status.name not in self.troubles
            )
            return DisplayState.STARTING if is_starting else DisplayState.STOPPED
        if status.state is State.FINISHED and overview.sample:
            return DisplayState.SAMPLED
        return DisplayState(status.state)

    def try_again(
        self, name: str, chosen: run_control.RequeueSelection, budget: Decimal | None
    ) -> None:
        _, entries, work = run_control.try_again(self.app, name, chosen, budget)
        if work:
            self._retries[name] = [entry.domain for entry in entries]
            self.see_through(work)

    def last_retry(self, overview: Overview) -> CachedValue[RetryProgress]:
        domains, status = self._retries.get(overview.run.name, []), overview.status
        run = Run(self.app.store, overview.run.name)

        def count() -> RetryProgress:
            ended = [entry for entry in run.entries(domains) if entry.ended]
            return RetryProgress(len(domains), len(ended), sum(entry.has_failed for entry in ended))

        return self.app.slow.get(("retry", run.id), (tuple(domains), str(status)), count)

    def gives_up_on(self, name: str) -> bool:
        """Whether waiting for the run is of no use."""
        return self._closing.is_set() or name in self.troubles

    def trouble_with(self, status: RunStatus) -> Message:
        """Why the run is not getting on, and the fix."""
        if trouble := self.troubles.get(status.name):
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
        """Lets the calls in flight finish."""
        with self._lock:
            self._closing.set()
            lines = list(self._lines.values())
        with closing(self.app.store), closing(self.app):
            for _, waiting in lines:
                waiting.put(None)
            for thread, _ in lines:
                thread.join()

    def _serve(self, name: str) -> None:
        with self._lock:
            waiting = self._lines[name][1]
        work = waiting.get()
        while work:
            run, stays_warm = work.run, self._try(work)
            if stays_warm and (work := self._next_while_warm(run, waiting)):
                continue
            self.app.executor(run).stop()
            self.app.release(run)
            with self._lock:
                if (work := None if waiting.empty() else waiting.get()) is None:
                    del self._lines[name]

    def _try(self, work: Work) -> bool:
        """Says whether its workers should stay."""
        try:
            if work.status().state is State.RUNNING:
                check_workers(self.app, work.run, work.run.version().model_to_check)
            with self._place_for(work) as stays_warm:
                self._do(work, stays_warm)
            return stays_warm
        except _Closing:
            work.stop()
            with suppress(Fault):
                work.write_output()
        except Conflict:
            pass  # whoever started the run anew sees it through
        except Fault as fault:
            self.troubles[work.name] = fault.message
        except Exception:
            log.exception("The work on %s stopped", work.name)
            self.troubles[work.name] = ("leadfleet met an error; the server's output has it.",)
        return False

    @contextmanager
    def _place_for(self, work: Work) -> Iterator[bool]:
        """A list waits its turn, and a run that takes leads does not. Says which this is."""
        while not (status := work.status()).takes_leads:
            self._stop_if_closing(status)
            if self._places.acquire(timeout=_POLL_S):
                try:
                    yield False
                finally:
                    self._places.release()
                return
        yield True

    def _next_while_warm(self, run: Run, waiting: queue.SimpleQueue[Work | None]) -> Work | None:
        give_up_at = time.monotonic() + WARM_S
        self._warm.append(run.name)
        try:
            with suppress(Fault):
                while run.name in self._warm[-WARM_AT_ONCE:] and time.monotonic() < give_up_at:
                    with suppress(queue.Empty):
                        return waiting.get(timeout=_POLL_S)
                    if not run.exists():
                        break
            return None
        finally:
            self._warm.remove(run.name)

    def _do(self, work: Work, stays_warm: bool) -> None:
        # While a command has workers on it, they do the work and it writes the output.
        while not self.app.executor(work.run).is_started and _has_workers(status := work.status()):
            self._stop_if_closing(status)
            self._closing.wait(_POLL_S)
        self._stop_if_closing(status := work.status())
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
