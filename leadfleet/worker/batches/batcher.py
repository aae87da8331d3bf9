"""Sends one run's batches and collects them. Any number of workers may do so at once.

The API has no idempotency key, so a batch is stored as `drafted`, and becomes `sent` just before
the last byte of its upload. If its sender dies, a drafted one is simply drafted again. A sent one
is looked for among the workspace's batches, and is sent again only if it is not there.
"""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Literal

from leadfleet.errors import Fault
from leadfleet.ledger.fleet.outages import Outages
from leadfleet.ledger.jobs.message_batches import Batch, Batches, BatchState
from leadfleet.ledger.runs.run import Run
from leadfleet.records.status import Pause, State, Wait
from leadfleet.worker.batches.batch_api import BatchApi, BatchFault, RemoteBatch
from leadfleet.worker.batches.batch_results import collect, custom_id, written_off
from leadfleet.worker.clock import repeating
from leadfleet.worker.model.api_errors import ApiErrorKind

_MIN_POLL_S = 0.25
_MAX_POLL_S = 60
_RESULTS_RETENTION_S = 29 * 86_400


class _HoldLost(Exception):
    """The sender was silent for so long that its batch has been drafted again."""


class Batcher:
    """Moves a run's batches through their states: drafted, sent, open and collected."""

    def __init__(self, run: Run, api: BatchApi, hold_s: float) -> None:
        """`hold_s` is how long a silent worker keeps a batch."""
        self._run = run
        self._api = api
        self._hold_s = hold_s
        self._batches = Batches(run)
        self._timing = run.version().timing
        self._outages = Outages(run.store, run.key, self._timing.outage_s)

    def step(self) -> bool:
        """Poll one batch that is due, or send a new one. Tell whether there was any to work on."""
        if batch := self._batches.take(self._hold_s):
            work = self._poll
        else:
            batch = self._batches.draft(self._api.account, self._timing.batch_wait_s, self._hold_s)
            work = self._send
        if batch is None:
            return False

        renew_hold = partial(self._batches.postpone, batch, self._hold_s)
        wait_s = min(max(self._age_s(batch) / 10, _MIN_POLL_S), _MAX_POLL_S)
        try:
            with repeating(renew_hold, self._hold_s / 3):
                work(batch)
            self._outages.end_outage("api")
        except BatchFault as error:
            wait_s = max(wait_s, self._report_error(error))
        self._batches.postpone(batch, wait_s)
        return True

    def cancel(self) -> None:
        """Ask the API to cancel every batch, and raise Fault if one may still be running."""
        batches = self._batches.all()
        for batch in batches:
            if batch.state is not BatchState.OPEN:
                continue
            remote = self._get(batch)
            if remote is None:
                raise Fault(f"This key cannot see {batch.id}. Cancel with the one that sent it.")
            if remote.processing_status == "in_progress":
                self._api.cancel(batch.id)
        if any(batch.state is BatchState.SENT for batch in batches):
            raise Fault(
                "The API never confirmed it, so it cannot be told from other batches until it has "
                "ended. Starting the run again collects it."
            )

    def _send(self, batch: Batch) -> None:
        def mark_as_sent() -> None:
            nonlocal batch
            made_at = newest.created_at.isoformat() if newest else ""
            sent = self._batches.update(batch, state=BatchState.SENT, newest_before=made_at)
            if not sent:
                raise _HoldLost
            batch = sent

        bodies = enumerate(self._batches.bodies(batch))
        requests = {custom_id(batch, place): body for place, body in bodies if body}
        try:
            newest = next(self._api.latest(page_size=1), None)
            remote = self._api.create(requests, mark_as_sent)
        except _HoldLost:
            return
        except BatchFault as error:
            if not (batch.state is BatchState.SENT and error.may_have_landed):
                self._batches.undo(batch, _delay_s(error))
            if error.fault.kind in (ApiErrorKind.REFUSED, Pause.MODEL):
                self._outages.pause(Pause.BATCH_REFUSED, error.fault.detail)
            raise
        if not self._open(batch, remote):  # it was given up, or its run deleted
            self._api.cancel(remote.id)

    def _poll(self, batch: Batch) -> None:
        if batch.state is BatchState.DRAFTED:
            self._batches.undo(batch)
        elif batch.state is BatchState.SENT:
            self._find_unconfirmed(batch)
        elif self._age_s(batch) > _RESULTS_RETENTION_S:
            self._write_off(batch, "Its batch was not collected in time.")
        elif (remote := self._get(batch)) is None:
            # Meanwhile a worker that has the right key may come across it.
            if self._has_lasted(batch, "missed_at"):
                self._outages.pause(Pause.BATCH_MISSING, f"Its id is {batch.id}.")
        elif remote.has_ended:
            self._collect(batch)
        elif remote.processing_status == "in_progress" and self._is_unwanted(batch):
            self._api.cancel(batch.id)

    def _find_unconfirmed(self, batch: Batch) -> None:
        """Look among the workspace's batches for one that was sent but never confirmed.

        Only its results can show that a batch is ours, so any of the same size is waited for.
        """
        is_sure = batch.account == self._api.account and self._age_s(batch) < _RESULTS_RETENTION_S
        is_waited_for = False
        for remote in self._candidates_for(batch):
            if not remote.has_ended:
                is_waited_for = True
            elif (first := next(self._api.results(remote.id), None)) is None:
                is_sure = False
            elif first.custom_id.startswith(batch.name):
                if opened := self._open(batch, remote):
                    self._collect(opened)
                return
        if is_waited_for or not self._has_lasted(batch, "missed_at"):
            return
        if is_sure:
            self._batches.undo(batch)
        else:
            self._write_off(batch, "Its batch may have been sent, and could not be found.")

    def _candidates_for(self, batch: Batch) -> Iterator[RemoteBatch]:
        """Yield the API's batches of the same size that are new enough, and not known as others."""
        since = datetime.fromisoformat(batch.newest_before) if batch.newest_before else None
        known_ids = {other.id for other in self._batches.all()}
        for remote in self._api.latest():
            if since and remote.created_at < since:
                return
            size = sum(remote.request_counts.values())
            if size == len(batch.requests) and remote.id not in known_ids:
                yield remote

    def _open(self, batch: Batch, remote: RemoteBatch) -> Batch | None:
        return self._batches.update(batch, state=BatchState.OPEN, id=remote.id, missed_at=0)

    def _get(self, batch: Batch) -> RemoteBatch | None:
        try:
            remote = self._api.get(batch.id)
        except BatchFault as error:
            if error.status in (403, 404):
                return None
            raise
        if batch.missed_at:
            self._batches.update(batch, missed_at=0)
        return remote

    def _collect(self, batch: Batch) -> None:
        version = self._run.at(batch.version).version()
        has_had_answers = self._batches.has_had_answers()
        found = collect(batch, self._api, version, has_had_answers=has_had_answers)
        # These two come first, or the requests would be sent again at once.
        if found.pause:
            self._outages.pause(*found.pause)
        if found.is_overloaded:
            self._batches.hold_back(self._hold_s)
            self._outages.show_waiting(Wait.API, self._hold_s)
        self._batches.deliver(batch, found.events)
        if len(found.events) == len(batch.requests):
            self._batches.close(batch)
        elif self._has_lasted(batch, "incomplete_at"):
            self._write_off(batch, "Its batch had no result for it.")

    def _write_off(self, batch: Batch, why: str) -> None:
        self._batches.deliver(batch, written_off(batch, why))
        self._batches.close(batch)

    def _has_lasted(self, batch: Batch, since: Literal["missed_at", "incomplete_at"]) -> bool:
        """Tell whether a problem has outlasted a grace period, which the first call starts.

        The API may take a moment to show what it has.
        """
        now_ms = self._batches.now_ms()
        began_ms = int(getattr(batch, since))
        if not began_ms:
            self._batches.update(batch, **{since: now_ms})
            return False
        grace_s = 2 * self._hold_s
        return now_ms - began_ms > grace_s * 1000

    def _is_unwanted(self, batch: Batch) -> bool:
        status = self._run.status()
        is_finished = status.ended == status.total and not status.loading
        return (
            status.state is State.CANCELLED or is_finished or batch.version != self._run.version_id
        )

    def _age_s(self, batch: Batch) -> float:
        return (self._batches.now_ms() - batch.made_at) / 1000

    def _report_error(self, error: BatchFault) -> float:
        """Pause the run, or record a wait or an outage. Return the seconds until a retry."""
        fault = error.fault
        delay_s = _delay_s(error)
        if fault.kind in (Pause.KEY, Pause.CREDIT):
            self._outages.pause(Pause(fault.kind), fault.detail)
        elif fault.kind is ApiErrorKind.RATE_LIMIT:
            self._outages.show_waiting(Wait.RATE_LIMIT, delay_s + 1)
        else:
            self._outages.report_outage("api", 1, fault.detail)
        return delay_s


def _delay_s(error: BatchFault) -> float:
    usual_s = 30 if error.fault.kind is ApiErrorKind.RATE_LIMIT else 2
    return error.fault.retry_after_s or usual_s
