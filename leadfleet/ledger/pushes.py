"""The record of pushes. It is the CRM's history, so it outlasts the runs that it came from.

A run lists its own pushes by number. That list is deleted with the run, so a later run of the
same name starts with none.
"""

import json
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from tenacity import RetryError, Retrying, retry_if_result, stop_after_delay, wait_fixed

from leadfleet.errors import Fault
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.versions import history
from leadfleet.ledger.store import Store, milliseconds
from leadfleet.records.chunks import batched
from leadfleet.records.crm_name import CrmName
from leadfleet.records.push_records import Push, Write, WriteState

_PUSHES = "lf:pushes"
_HOLD_S, _WAIT_S = 4, 5


def all_pushes(store: Store) -> list[Push]:
    """The latest first."""
    found = map(Push.model_validate_json, store.command("HVALS", _PUSHES))
    return sorted(found, key=lambda push: -push.number)


def has_pushes(store: Store) -> bool:
    return bool(store.command("EXISTS", _PUSHES))


def owns(run: Run, push: Push) -> bool:
    """Tell whether this run made the push, and not a deleted run of the same name."""
    return bool(run.store.command("SISMEMBER", _run_pushes_key(run), push.number))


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
    found = map(Write.model_validate_json, store.command("HVALS", _writes_key(push)))
    return sorted(found, key=lambda write: (write.domain, write.company))


def size_of(store: Store, push: Push) -> int:
    return int(store.command("HLEN", _writes_key(push)))


def took_effect(store: Store, push: Push) -> bool:
    """Whether there is, or was, anything to undo."""
    return any(write.state is not WriteState.REFUSED for write in writes_of(store, push))


def standing_writes(store: Store, portal: str, companies: Iterable[str]) -> dict[str, Write]:
    """For each company that has one, its latest write that was neither refused nor undone."""
    return {w.company: w for w in _history(store, portal, companies) if w.stands}


def last_refusals(store: Store, portal: str, companies: Iterable[str]) -> dict[str, float]:
    """For each company whose latest write was refused, when that was tried."""
    latest = {write.company: write for write in _history(store, portal, companies)}
    return {c: w.at.timestamp() for c, w in latest.items() if w.state is WriteState.REFUSED}


def _history(store: Store, portal: str, companies: Iterable[str]) -> Iterator[Write]:
    """Each company's writes come in the order of their pushes."""
    pushes = [push for push in all_pushes(store) if push.portal == portal and not push.undone]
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
                undoable += write.stands
    return undoable


def upgrade_pushes(store: Store) -> None:
    """Bring the pushes of formats 1 to 3 up to date. It is safe to repeat."""
    for number, stored in store.fields(_PUSHES).items():
        fields = json.loads(stored)
        if "crm" not in fields:  # format 2 could push only to HubSpot
            fields["crm"] = CrmName.HUBSPOT
            store.command("HSET", _PUSHES, number, json.dumps(fields))

    runs = {run.name: run for run in all_runs(store)}
    for push in all_pushes(store):
        run = runs.get(push.run)
        # A push that may be older than the run is left out. It can be undone all the same.
        if run and milliseconds(push.started_at.timestamp()) >= _first_seen_ms(run):
            store.command("SADD", _run_pushes_key(run), push.number)


def _first_seen_ms(run: Run) -> int:
    """Return the earliest time at which the run is known to have existed, or 0 if unknown."""
    # A run from format 2 got its creation time when it was next opened, so a version may be older.
    opened = [milliseconds(version.opened_at.timestamp()) for version in history(run)]
    return min([run.created_at_ms(), *opened])


class PortalLock:
    """The right to write to one portal or org. Every record is stored through it, and checks it."""

    def __init__(self, store: Store, portal: str) -> None:
        self.store = store
        self._key, self._owner = f"lf:portal:{portal}", uuid.uuid4().hex

    def next_number(self) -> int:
        return int(self.store.command("INCR", f"{_PUSHES}:last"))

    def record(self, push: Push, writes: Iterable[Write] = ()) -> None:
        pairs = (part for write in writes for part in (write.company, write.model_dump_json()))
        run = Run(self.store, push.run)
        keys = [self._key, _PUSHES, _writes_key(push), run.key, _run_pushes_key(run)]
        stored = (self._owner, str(push.number), push.model_dump_json(), *pairs)
        if self.store.script("push", keys, *stored) != b"ok":
            raise Fault(
                "This command was held up for so long that another may have taken over the "
                "CRM. Give it again: it goes on where it stopped."
            )

    def hold(self, seconds: float) -> bool:
        return bool(self.store.script("hold", [self._key], self._owner, milliseconds(seconds)))

    def renew(self) -> None:
        self.store.script("hold", [self._key], self._owner, milliseconds(_HOLD_S), "renew")


@contextmanager
def lock_portal(store: Store, portal: str) -> Iterator[PortalLock]:
    """One push or undo at a time. The hold of one that was killed lapses within seconds."""
    lock, done = PortalLock(store, portal), threading.Event()
    try:
        Retrying(
            retry=retry_if_result(lambda taken: not taken),
            stop=stop_after_delay(_WAIT_S),
            wait=wait_fixed(0.1),
        )(lock.hold, _HOLD_S)
    except RetryError:
        raise Fault("Another push or undo is at work on this CRM. Let it finish.") from None

    def keep() -> None:
        while not done.wait(_HOLD_S / 8):
            with suppress(Fault):
                lock.renew()

    threading.Thread(target=keep, name="portal lock", daemon=True).start()
    try:
        yield lock
    finally:
        done.set()
        with suppress(Fault):
            lock.hold(0)


def _writes_key(push: Push) -> str:
    return f"lf:push:{push.number}"


def _run_pushes_key(run: Run) -> str:
    return f"{run.key}:pushes"
