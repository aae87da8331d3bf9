"""Hands out the events that wait for a webhook. The scripts that end or pause a run store them."""

import hashlib
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.store import Store, milliseconds
from leadfleet.records.status import RunStatus, State, read_status

_FLEET_WEBHOOK_S = 86_400


class RunEvent(NamedTuple):
    """Reports that a run has finished or paused."""

    id: str
    at: datetime
    status: RunStatus  # as it was then
    tries: int  # this one included
    new_fits: list[str]  # the first 1,000
    new_fit_count: int


class Outbox:
    """Queues one webhook's events. Its URL is a secret, so the ledger knows it by a hash."""

    def __init__(self, store: Store, url: str) -> None:
        self._store = store
        self._name = hashlib.sha256(url.encode()).hexdigest()[:16]
        self._key = f"lf:events:{self._name}"

    def subscribe(self, run: Run) -> None:
        """Send the run's events to this webhook."""
        self._store.command("SET", f"{run.key}:webhook", self._name)

    def subscribe_to_the_rest(self) -> None:
        """Send this webhook, for a day, the events of the runs that have none of their own."""
        self._store.command("SET", "lf:webhook", self._name, "EX", _FLEET_WEBHOOK_S)

    def take(self, hold_s: float) -> RunEvent | None:
        """Return the event that is due first, if any. Nobody else gets it for `hold_s`."""
        taken = self._store.script("take_event", [self._key], milliseconds(hold_s))
        if not taken:
            return None
        event_id, flat_fields = taken
        fields = _pairs([part.decode() for part in flat_fields])
        counts = {name: int(count) for name, count in _pairs(fields["counts"].split()).items()}
        if fields["state"] == State.PAUSED:
            fields["loading"] = ""  # a run may be paused while its list is still being enqueued
        return RunEvent(
            id=event_id.decode(),
            at=datetime.fromtimestamp(int(fields["at"]) / 1000, UTC),
            status=replace(read_status(fields, counts), loading=False),
            tries=int(fields["tries"]),
            new_fits=fields["new_fits"].split(),
            new_fit_count=int(fields["new_fit_count"]),
        )

    def postpone(self, event: RunEvent, seconds: float) -> None:
        """Make the event due again after this long."""
        now_s, _ = self._store.command("TIME")
        self._store.command("ZADD", self._key, "XX", milliseconds(int(now_s) + seconds), event.id)

    def remove(self, event: RunEvent) -> None:
        self._store.command("ZREM", self._key, event.id)
        self._store.command("UNLINK", f"lf:event:{event.id}")


def _pairs(parts: list[str]) -> dict[str, str]:
    return dict(zip(parts[::2], parts[1::2], strict=True))
