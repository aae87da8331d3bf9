"""Caches values that are too slow for a request to wait for, computing them in threads.

A page shows the stale value, if there is one, and polls for the new one.
"""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")
_WAIT_S = 0.05  # a computation this quick is returned by the call that started it
_MAX_ENTRIES = 24


@dataclass(frozen=True)
class CachedValue(Generic[T]):
    """Holds the latest value, and whether a newer one is still to come."""

    value: T | None  # the stale one while it is pending, or None if there is none yet
    is_pending: bool


@dataclass
class _Entry:
    state: Hashable  # what the value is computed from
    future: Future[Any]
    stale_value: Any = None


class BackgroundCache:
    """Keeps the most recently used values, and recomputes each when its inputs change."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, _Entry] = {}  # the most recently used is last
        self._lock = threading.Lock()

    def get(self, name: Hashable, state: Hashable, work: Callable[[], T]) -> CachedValue[T]:
        """Return the value cached under `name`, calling `work` in a thread if `state` has changed.

        An error from `work` is raised once, and is not cached.
        """
        wait_s = 0.0
        with self._lock:
            entry = self._entries.pop(name, None)
            if entry is None or (entry.state != state and entry.future.done()):
                stale_value = None
                if entry and not entry.future.exception():
                    stale_value = entry.future.result()
                entry = _Entry(state, in_a_thread(work), stale_value)
                wait_s = _WAIT_S
            self._entries[name] = entry
            if len(self._entries) > _MAX_ENTRIES:
                least_recent = next(iter(self._entries))
                del self._entries[least_recent]

        if not wait([entry.future], wait_s).done:
            return CachedValue(entry.stale_value, is_pending=True)
        if entry.future.exception():
            self.forget(name)
        return CachedValue(entry.future.result(), is_pending=entry.state != state)

    def forget(self, name: Hashable) -> None:
        """Evict a value, if it is cached."""
        with self._lock:
            self._entries.pop(name, None)


def in_a_thread(work: Callable[[], T]) -> Future[T]:
    """Call `work` in a daemon thread, which unlike a pool's does not delay the process's exit."""
    future = Future[T]()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
