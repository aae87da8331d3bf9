"""Stores pushes to a CRM and their writes, and locks the CRM while one is at work.

Pushes are the CRM's history, so they outlast the runs that they came from. A run lists its own
pushes by number. That list is deleted with the run, so a later run of the same name starts with
none.
"""

import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from tenacity import RetryError, Retrying, retry_if_result, stop_after_delay, wait_fixed

from leadfleet.errors import Fault
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.store import Store, milliseconds
from leadfleet.records.chunks import batched
from leadfleet.records.push_records import Push, Write, WriteState

PUSHES_KEY = "lf:pushes"
_HOLD_S = 4  # how long a portal's lock lasts unless it is renewed
_WAIT_S = 5  # for another command to release it


def all_pushes(store: Store) -> list[Push]:
    """Return every push, the latest first."""
    found = map(Push.model_validate_json, store.command("HVALS", PUSHES_KEY))
    return sorted(found, key=lambda push: -push.number)


def pushes_to(store: Store, portal: str, prefix: str) -> list[Push]:
    """Return the pushes that wrote one prefix's properties in one portal, the latest first."""
    return [push for push in all_pushes(store) if (push.portal, push.prefix) == (portal, prefix)]


def has_pushes(store: Store) -> bool:
    return bool(store.command("EXISTS", PUSHES_KEY))


def owns(run: Run, push: Push) -> bool:
    """Tell whether this run made the push, and not a deleted run of the same name."""
    return bool(run.store.command("SISMEMBER", run_pushes_key(run), push.number))


def run_of(store: Store, push: Push) -> Run | None:
    """Return the run that made the push, or None if it has been deleted."""
    run = Run(store, push.run)
    return run if owns(run, push) else None


def pushes_of(run: Run) -> list[Push]:
    """Return the run's own pushes, the latest first."""
    return [push for push in all_pushes(run.store) if owns(run, push)]


def undoable_pushes(run: Run) -> list[int]:
    """Return the numbers of the run's pushes that can still be undone, the latest first."""
    return [
        push.number
        for push in pushes_of(run)
        if any(write.stands for write in writes_of(run.store, push))
    ]


def writes_of(store: Store, push: Push) -> list[Write]:
    """Return the push's writes, sorted by domain and then by CRM record."""
    found = map(Write.model_validate_json, store.command("HVALS", _writes_key(push)))
    return sorted(found, key=lambda write: (write.domain, write.company))


def size_of(store: Store, push: Push) -> int:
    """Return the number of writes in the push."""
    return int(store.command("HLEN", _writes_key(push)))


def took_effect(store: Store, push: Push) -> bool:
    """Tell whether the CRM may have accepted any of the push's writes, undone since or not."""
    return any(write.state is not WriteState.REFUSED for write in writes_of(store, push))


def standing_writes(
    store: Store, portal: str, prefix: str, companies: Iterable[str]
) -> dict[str, Write]:
    """Return each company's latest write that was neither refused nor undone, if it has one."""
    writes = _writes_in_order(store, portal, prefix, companies)
    return {write.company: write for write in writes if write.stands}


def last_refusals(
    store: Store, portal: str, prefix: str, companies: Iterable[str]
) -> dict[str, float]:
    """Return the time of each company's latest write, if the CRM refused that write."""
    latest = {write.company: write for write in _writes_in_order(store, portal, prefix, companies)}
    return {
        company: write.at.timestamp()
        for company, write in latest.items()
        if write.state is WriteState.REFUSED
    }


def _writes_in_order(
    store: Store, portal: str, prefix: str, companies: Iterable[str]
) -> Iterator[Write]:
    """Yield each company's writes, the oldest first, leaving out the pushes that were undone."""
    pushes = [push for push in pushes_to(store, portal, prefix) if not push.undone]
    for batch in batched(companies):
        for push in reversed(pushes):
            stored = filter(None, store.command("HMGET", _writes_key(push), *batch))
            yield from map(Write.model_validate_json, stored)


def forget_domain(store: Store, domain: str) -> int:
    """Remove a domain's writes from every push, and return how many could still be undone."""
    undoable = 0
    for push in all_pushes(store):
        for write in writes_of(store, push):
            if write.domain == domain:
                store.command("HDEL", _writes_key(push), write.company)
                if write.stands:
                    undoable += 1
    return undoable


class PortalLock:
    """Locks one HubSpot portal or Salesforce org. A push is stored only while the lock is held."""

    def __init__(self, store: Store, portal: str) -> None:
        self.store = store
        self._key = f"lf:portal:{portal}"
        self._owner = uuid.uuid4().hex

    def next_number(self) -> int:
        """Take the number for a new push."""
        return int(self.store.command("INCR", f"{PUSHES_KEY}:last"))

    def record(self, push: Push, writes: Iterable[Write] = ()) -> None:
        """Store the push and these writes of it. Raise Fault if the lock has been lost."""
        pairs = (part for write in writes for part in (write.company, write.model_dump_json()))
        run = Run(self.store, push.run)
        keys = [self._key, PUSHES_KEY, _writes_key(push), run.key, run_pushes_key(run)]
        stored = (self._owner, str(push.number), push.model_dump_json(), *pairs)
        if self.store.script("push", keys, *stored) != b"ok":
            raise Fault(
                "This command was held up for so long that another may have taken over the "
                "CRM. Give it again: it goes on where it stopped."
            )

    def hold(self, seconds: float) -> bool:
        """Take the lock for this long, or release it with 0. Tell whether that succeeded."""
        return bool(self.store.script("hold", [self._key], self._owner, milliseconds(seconds)))

    def renew(self) -> None:
        """Extend the lock, unless it has lapsed."""
        self.store.script("hold", [self._key], self._owner, milliseconds(_HOLD_S), "renew")


@contextmanager
def lock_portal(store: Store, portal: str) -> Iterator[PortalLock]:
    """Hold the portal's lock while the block runs, so that pushes and undos take turns.

    The lock of a command that was killed lapses within seconds.
    """
    lock = PortalLock(store, portal)
    done = threading.Event()
    retrying = Retrying(
        retry=retry_if_result(lambda taken: not taken),
        stop=stop_after_delay(_WAIT_S),
        wait=wait_fixed(0.1),
    )
    try:
        retrying(lock.hold, _HOLD_S)
    except RetryError:
        raise Fault("Another push or undo is at work on this CRM. Let it finish.") from None

    def keep_renewing() -> None:
        while not done.wait(_HOLD_S / 8):
            with suppress(Fault):
                lock.renew()

    threading.Thread(target=keep_renewing, name="portal lock", daemon=True).start()
    try:
        yield lock
    finally:
        done.set()
        with suppress(Fault):
            lock.hold(0)


def _writes_key(push: Push) -> str:
    return f"lf:push:{push.number}"


def run_pushes_key(run: Run) -> str:
    """Return the key of the set that holds the numbers of the run's own pushes."""
    return f"{run.key}:pushes"
