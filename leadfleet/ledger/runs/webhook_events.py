"""Events that wait to be sent to a webhook. The scripts that finish or pause a run store them."""

import hashlib
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.store import Store, milliseconds
from leadfleet.records.status import RunStatus, State, read_status

_FLEET_WEBHOOK_S = 86_400


class RunEvent(NamedTuple):
    id: str
    at: datetime
    status: RunStatus  # as it was then
    tries: int  # this one included
    new_fits: list[str]  # the first 1,000
    new_fit_count: int


class Outbox:
    """One webhook's events. Its URL is a secret, so the ledger knows it by a hash."""

    def __init__(self, store: Store, url: str) -> None:
        self._store = store
        self._name = hashlib.sha256(url.encode()).hexdigest()[:16]
        self._key = f"lf:events:{self._name}"

    def subscribe(self, run: Run) -> None:
        self._store.command("SET", f"{run.key}:webhook", self._name)

    def subscribe_to_the_rest(self) -> None:
        """To the runs that have no webhook of their own, for the next day."""
        self._store.command("SET", "lf:webhook", self._name, "EX", _FLEET_WEBHOOK_S)

    def take(self, hold_s: float) -> RunEvent | None:
        if not (taken := self._store.script("take_event", [self._key], milliseconds(hold_s))):
            return None
        event = _pairs([part.decode() for part in taken[1]])
        counts = {name: int(n) for name, n in _pairs(event["counts"].split()).items()}
        # A run may be paused while its list is still being enqueued.
        stored = event | {"loading": ""} if event["state"] == State.PAUSED else event
        status = replace(read_status(stored, counts), loading=False)
        at = datetime.fromtimestamp(int(event["at"]) / 1000, UTC)
        fits = event["new_fits"].split(), int(event["new_fit_count"])
        return RunEvent(taken[0].decode(), at, status, int(event["tries"]), *fits)

    def postpone(self, event: RunEvent, seconds: float) -> None:
        now_s, _ = self._store.command("TIME")
        self._store.command("ZADD", self._key, "XX", milliseconds(int(now_s) + seconds), event.id)

    def remove(self, event: RunEvent) -> None:
        self._store.command("ZREM", self._key, event.id)
        self._store.command("UNLINK", f"lf:event:{event.id}")


def _pairs(parts: list[str]) -> dict[str, str]:
    return dict(zip(parts[::2], parts[1::2], strict=True))
