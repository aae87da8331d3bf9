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
    """Reports that a run has finished or paused or, with no status, on a lead or on schedules."""

    id: str
    at: datetime
    status: RunStatus | None  # as it was then
    tries: int  # this one included
    new_fits: list[str]  # the first 1,000
    new_fit_count: int
    news: str  # as `news.unpack_items` takes it
    run_keys: list[str]  # of the runs that it is about
    row: int | None  # the index in its run's list of the lead that it is about


def undelivered(run: Run) -> int:
    """Count the events about the run that no webhook has taken yet."""
    now_s, _ = run.store.command("TIME")
    key = f"{run.key}:undelivered"
    return int(run.store.command("ZCOUNT", key, milliseconds(int(now_s)), "+inf"))


class Outbox:
    """Queues one webhook's events. Its URL is a secret, so the ledger knows it by a hash."""

    def __init__(self, store: Store, url: str) -> None:
        self._store = store
        self._name = _short_hash(url)
        self._key = f"lf:events:{self._name}"

    def set_in(self, folder: str, host: str, *, is_a_server: bool) -> None:
        """Record where this webhook is set, and take over from any that was set there before."""
        place = _short_hash(folder), _short_hash(host)
        self._store.script("set_webhook", [], self._name, *place, int(is_a_server))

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
        return RunEvent(
            id=event_id.decode(),
            at=datetime.fromtimestamp(int(fields["at"]) / 1000, UTC),
            status=_status_in(fields) if "counts" in fields else None,
            tries=int(fields["tries"]),
            new_fits=fields.get("new_fits", "").split(),
            new_fit_count=int(fields.get("new_fit_count", 0)),
            news=fields.get("news", ""),
            run_keys=fields.get("runs", "").split(),
            row=int(fields["row"]) if "row" in fields else None,
        )

    def postpone(self, event: RunEvent, seconds: float) -> None:
        """Make the event due again after this long."""
        now_s, _ = self._store.command("TIME")
        self._store.command("ZADD", self._key, "XX", milliseconds(int(now_s) + seconds), event.id)

    def put_back(self, event: RunEvent, seconds: float) -> None:
        """Postpone an event that was not ready to be sent, which does not count as a try."""
        self._store.command("HINCRBY", f"lf:event:{event.id}", "tries", -1)
        self.postpone(event, seconds)

    def remove(self, event: RunEvent) -> None:
        self._store.command("ZREM", self._key, event.id)
        self._store.command("UNLINK", f"lf:event:{event.id}")
        for run_key in event.run_keys:
            self._store.command("ZREM", f"{run_key}:undelivered", event.id)


def _status_in(fields: dict[str, str]) -> RunStatus:
    counts = {name: int(count) for name, count in _pairs(fields["counts"].split()).items()}
    if fields["state"] == State.PAUSED:
        fields["loading"] = ""  # a run may be paused while its list is still being enqueued
    return replace(read_status(fields, counts), loading=False)


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _pairs(parts: list[str]) -> dict[str, str]:
    return dict(zip(parts[::2], parts[1::2], strict=True))
