"""Results that take too long for a page to wait for. It shows what there is, and asks again."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")
_WAIT_S = 0.05
_KEPT = 24


@dataclass(frozen=True)
class CachedValue(Generic[T]):
    value: T | None  # while a newer one is being worked out, the last
    is_pending: bool


@dataclass
class _Slot:
    state: Hashable
    future: Future[Any]
    last: Any = None


class BackgroundCache:
    def __init__(self) -> None:
        self._slots: dict[Hashable, _Slot] = {}  # the latest used last
        self._lock = threading.Lock()

    def get(self, name: Hashable, state: Hashable, work: Callable[[], T]) -> CachedValue[T]:
        """It is worked out again when `state` changes. An error is raised once, and forgotten."""
        with self._lock:
            slot = self._slots.pop(name, None)
            if is_new := slot is None or (slot.state != state and slot.future.done()):
                last = slot.future.result() if slot and not slot.future.exception() else None
                slot = _Slot(state, in_a_thread(work), last)
            assert slot is not None
            self._slots[name] = slot
            if len(self._slots) > _KEPT:
                del self._slots[next(iter(self._slots))]
        if not wait([slot.future], _WAIT_S if is_new else 0).done:
            return CachedValue(slot.last, is_pending=True)
        if slot.future.exception():
            self.forget(name)
        return CachedValue(slot.future.result(), is_pending=slot.state != state)

    def forget(self, name: Hashable) -> None:
        with self._lock:
            self._slots.pop(name, None)


def in_a_thread(work: Callable[[], T]) -> Future[T]:
    """Unlike a pool's, the thread does not hold up the end of the process."""
    future = Future[T]()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
