"""Stores each run's schedule of refreshes, and reads the report on its last refresh."""

import json
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from leadfleet.ledger.runs.catalog import run_with_id
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.store import Store, milliseconds
from leadfleet.records.money import Micros
from leadfleet.records.watch import RefreshReport, Watch

WATCHES = "lf:watches"
_TURN = "lf:watches:turn"
TURN_S = 15  # how long a scheduler that has died keeps the others waiting


def watch_of(run: Run) -> Watch | None:
    """Return the run's schedule, or None if it has none."""
    due_at = run.store.command("ZSCORE", WATCHES, run.id)
    fields = run.store.fields(f"{run.key}:watch") if due_at else {}
    if "every" not in fields:
        return None
    now_s, now_us = run.store.command("TIME")
    return Watch(
        every=timedelta(milliseconds=int(fields["every"])),
        budget=int(fields["budget"]),
        next_at=_time_of(due_at),
        is_due=float(due_at) / 1000 <= int(now_s) + int(now_us) / 1e6,
        trouble=fields.get("trouble", ""),
    )


def watched_runs(store: Store) -> list[Run]:
    """Return the runs that have a schedule, the first due first."""
    ids = store.command("ZRANGE", WATCHES, 0, -1)
    return [run for run_id in ids if (run := run_with_id(store, run_id.decode()))]


def turn_on(run: Run, every: timedelta, budget: Micros) -> None:
    """Store a schedule. Its next time is a period away, unless only the budget has changed."""
    run.script("watch", "on", milliseconds(every.total_seconds()), budget)


def turn_off(run: Run) -> None:
    run.store.commands([("ZREM", WATCHES, run.id), ("UNLINK", f"{run.key}:watch")])


def begin_period(run: Run) -> Micros | None:
    """Return what the period that is due may still spend, or None if none is due."""
    left = run.script("watch", "begin")
    return left if isinstance(left, int) else None


def confirm_period(run: Run) -> None:
    """Record that the period's refresh has been queued, and set the next time."""
    run.script("watch", "begun")


def record_refusal(run: Run, why: str) -> None:
    """Record why the period's refresh could not begin. It stays due."""
    run.script("watch", "refused", why)


class Turn:
    """Lets one scheduler at a time act on the schedules. It is a lock that expires."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._holder = uuid.uuid4().hex

    def take(self) -> bool:
        """Take the lock, and tell whether it is now held."""
        return self._hold_for(milliseconds(TURN_S))

    def extend(self) -> None:
        self._hold_for(milliseconds(TURN_S))

    def release(self) -> None:
        self._hold_for(0)

    def _hold_for(self, duration_ms: int) -> bool:
        return bool(self._store.script("hold", [_TURN], self._holder, duration_ms))


def last_refresh(run: Run) -> RefreshReport | None:
    """Return the report on the run's latest refresh, or None if it has had none."""
    fields = run.store.fields(f"{run.key}:refresh")
    if "at" not in fields:
        return None
    spent_so_far, state = run.store.command("HMGET", run.key, "spent", "state")
    spent = fields.get("spent_after") or spent_so_far or 0
    counts = {name: int(fields.get(name, 0)) for name in ("read", "unread", "updated", "changed")}
    return RefreshReport(
        at=_time_of(fields["at"]),
        is_scheduled="is_scheduled" in fields,
        is_finished="spent_after" in fields or state == b"cancelled",
        cost=int(spent) - int(fields["spent_before"]),
        warnings=json.loads(fields.get("warnings", "[]")),
        **counts,
    )


def record_warnings(run: Run, warnings: Sequence[str]) -> None:
    """Add to the report on the latest refresh what its starter had to be told."""
    if warnings:
        run.store.command("HSET", f"{run.key}:refresh", "warnings", json.dumps(warnings))


def _time_of(stored_ms: str | bytes | float) -> datetime:
    return datetime.fromtimestamp(float(stored_ms) / 1000, UTC)
