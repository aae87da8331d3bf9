"""Carries out the runs' schedules, from a thread in each server and each worker.

All of its state is in the ledger, so any process can take over from another. Scheduled refreshes go
one after another, so that a company on several lists is read once and has one message.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import NamedTuple

from leadfleet.app.runs import run_control, watching
from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.work import Work
from leadfleet.errors import Fault
from leadfleet.ledger.fleet import presence
from leadfleet.ledger.runs import news, watches
from leadfleet.ledger.runs.run import Run
from leadfleet.records.status import Pause, RunStatus, State, Wait
from leadfleet.worker.clock import repeating

log = logging.getLogger(__name__)

_POLL_S = 1
RETRY_S = 60  # before the same step is tried again
_OUTAGES = (Pause.API_OUTAGE, Pause.NETWORK_OUTAGE)


class _Action(Enum):
    REFRESH = auto()
    TAKE_UP = auto()  # a scheduled refresh whose process has died
    RESUME = auto()  # one that an outage has paused, as when a laptop wakes with no network
    REPORT = auto()


class _Step(NamedTuple):
    action: _Action
    run_id: str = ""


class Scheduler:
    """Starts the refreshes that are due, sees them through, and has their news reported."""

    def __init__(
        self, app: App, follow: Callable[[Work], None] = lambda work: None, patience_s: float = 0
    ) -> None:
        """`follow` has the work done. A step is left to other schedulers for `patience_s` first."""
        self._app = app
        self._follow = follow
        self._patience_s = patience_s
        self._turn = watches.Turn(app.store)
        self._first_seen: dict[_Step, float] = {}
        self._retry_at: dict[_Step, float] = {}

    def tick(self) -> None:
        """Take the next step, if there is one and no other scheduler is taking it."""
        step = self._next_step(self._runs())
        if not self._has_waited_for(step) or not self._turn.take():
            return
        try:
            with repeating(self._turn.extend, watches.TURN_S / 3):
                runs = self._runs()  # another scheduler may have acted just before
                if step := self._next_step(runs):
                    self._take(step, runs)
        finally:
            self._turn.release()

    def _runs(self) -> dict[str, Run]:
        return {run.id: run for run in watches.watched_runs(self._app.store)}

    def _has_waited_for(self, step: _Step | None) -> bool:
        if step is None:
            self._first_seen = {}
            return False
        self._first_seen = {step: self._first_seen.get(step, time.monotonic())}
        return time.monotonic() - self._first_seen[step] >= self._patience_s

    def _next_step(self, runs: dict[str, Run]) -> _Step | None:
        underway = {run.id: run.status() for run in runs.values() if _is_underway(run)}
        for run_id, status in underway.items():
            action = self._action_for(runs[run_id], status)
            if action and self._may_try(_Step(action, run_id)):
                return _Step(action, run_id)
        # Batches may take a day, which the other lists should not have to wait.
        if any(s.state is State.RUNNING and s.wait is not Wait.BATCH for s in underway.values()):
            return None

        idle = [run for run in runs.values() if run.status().state is not State.RUNNING]
        due = next(filter(self._is_due, runs.values()), None)
        unreported = [run.id for run in idle if news.has_unreported(run)]
        if unreported and (due is None or due.id in unreported):
            return _Step(_Action.REPORT)
        return _Step(_Action.REFRESH, due.id) if due else None

    def _is_due(self, run: Run) -> bool:
        schedule = watches.watch_of(run)
        is_at_work = _is_underway(run) and run.status().state is State.RUNNING
        may_try = self._may_try(_Step(_Action.REFRESH, run.id))
        return schedule is not None and schedule.is_due and may_try and not is_at_work

    def _action_for(self, run: Run, status: RunStatus) -> _Action | None:
        """Return what a scheduled refresh that has not finished needs, if anything."""
        if status.pause in _OUTAGES:
            return _Action.RESUME
        if status.state is not State.RUNNING:
            return None
        is_attended = (
            status.workers or status.is_starting or presence.is_followed(run.store, run.id)
        )
        needs_workers = self._app.has_workers and not is_attended
        return _Action.TAKE_UP if status.loading or needs_workers else None

    def _may_try(self, step: _Step) -> bool:
        return time.monotonic() >= self._retry_at.get(step, 0)

    def _take(self, step: _Step, runs: dict[str, Run]) -> None:
        if step.action is _Action.REPORT:
            idle = (run for run in runs.values() if run.status().state is not State.RUNNING)
            news.record_digest(self._app.store, idle)
            return

        run = runs[step.run_id]
        self._retry_at[step] = time.monotonic() + RETRY_S
        if step.action is _Action.RESUME:
            self._follow(run_control.resume(self._app, run.name, will_write=False))
        elif step.action is _Action.TAKE_UP:
            work = run_control.follow(self._app, run.name)
            watches.confirm_period(run)
            self._follow(work)
        elif started := watching.refresh_if_due(self._app, run):
            del self._retry_at[step]
            self._follow(started)


def unfinished_at_next_start(app: App) -> list[RunStatus]:
    """Return the runs that the next server will go on with, by their schedule or by itself."""
    refreshes = (run.status() for run in watches.watched_runs(app.store) if _is_underway(run))
    running = [status for status in refreshes if status.state is State.RUNNING]
    by_name = {status.name: status for status in (*run_control.resumed_at_start(app), *running)}
    return list(by_name.values())


def _is_underway(run: Run) -> bool:
    report = watches.last_refresh(run)
    return report is not None and report.is_scheduled and not report.is_finished


@contextmanager
def keeping_watch(scheduler: Scheduler) -> Iterator[None]:
    """Run the scheduler in a thread for as long as the block lasts."""
    done = threading.Event()

    def keep_ticking() -> None:
        while not done.wait(_POLL_S):
            try:
                scheduler.tick()
            except Fault as fault:  # the schedule is in the ledger, and stays due
                log.warning("A scheduled refresh has to wait. %s", fault)
            except Exception:
                log.exception("A scheduled refresh met an error, and will be tried again.")

    thread = threading.Thread(target=keep_ticking, name="scheduler", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join(2 * _POLL_S)  # a long list that is cut short is taken up again
