"""Keeps time for the worker: deadlines, alarms and heartbeats.

Celery's thread pool enforces no time limit, so they are enforced here.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache

from leadfleet.errors import Fault
from leadfleet.records.codes import Failure, Reason

_TICK_S = 0.05
_SUSPENDED_AFTER_S = 1.5


@dataclass(eq=False)
class Alarm:
    """Holds a callback that is due at a time on the clock. `rang` says whether it was called."""

    at: float
    ring: Callable[[], None]
    rang: bool = False


class AwakeClock:
    """Keeps time, but stops while the process is suspended, so a closed lid times nothing out."""

    def __init__(self) -> None:
        self.asleep_s = 0.0
        self._last = time.monotonic()
        self._alarms: set[Alarm] = set()
        self._lock = threading.RLock()
        threading.Thread(target=self._tick, name="clock", daemon=True).start()

    def now(self) -> float:
        """Return monotonic seconds, less those for which the process was suspended."""
        with self._lock:
            moment = time.monotonic()
            if moment - self._last > _SUSPENDED_AFTER_S:
                self.asleep_s += moment - self._last
            self._last = moment
            return moment - self.asleep_s

    @contextmanager
    def alarm(self, seconds: float, ring: Callable[[], None]) -> Iterator[Alarm]:
        """Call `ring` from another thread if the block is still running after `seconds`."""
        with self._lock:
            alarm = Alarm(self.now() + seconds, ring)
            self._alarms.add(alarm)
        try:
            yield alarm
        finally:
            with self._lock:
                self._alarms.discard(alarm)

    def _tick(self) -> None:
        while True:
            time.sleep(_TICK_S)
            with self._lock:
                moment = self.now()
                for alarm in self._alarms:
                    if alarm.at <= moment:
                        alarm.rang = True
                        alarm.ring()


@cache
def process_clock() -> AwakeClock:
    """Return the one clock of this process, starting it on first use."""
    return AwakeClock()


class Deadline:
    """Tracks the time that an attempt has left for its site. Only time in `running` counts."""

    def __init__(self, clock: AwakeClock, seconds: float) -> None:
        self.clock = clock
        self.total_s = seconds
        self.left_s = seconds

    @contextmanager
    def running(self) -> Iterator[None]:
        """Charge the time that the block takes to this deadline."""
        started = self.clock.now()
        try:
            yield
        finally:
            self.left_s -= self.clock.now() - started

    def failure(self) -> Failure:
        """Return the failure to report once the time is up."""
        detail = f"The attempt took more than {self.total_s:g} s to read the site."
        return Failure(reason=Reason.DEADLINE, detail=detail, retryable=True)


@contextmanager
def repeating(action: Callable[[], None], every_s: float) -> Iterator[None]:
    """Call `action` periodically on another thread while the block runs, ignoring any Fault."""
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(every_s):
            with suppress(Fault):
                action()

    threading.Thread(target=repeat, name="heartbeat", daemon=True).start()
    try:
        yield
    finally:
        done.set()
