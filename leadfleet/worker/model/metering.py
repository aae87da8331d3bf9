"""Calls the model within the fleet's rate limit and the run's budget, and retries its errors."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from leadfleet.ledger.fleet.call_rate import CallRate, Slot
from leadfleet.ledger.fleet.outages import Outage
from leadfleet.ledger.jobs.lease import Halted, Lease, Reservation
from leadfleet.records.codes import Failure, Reason
from leadfleet.records.journal import ModelFault, Turn
from leadfleet.records.money import Micros
from leadfleet.records.status import Pause
from leadfleet.worker.agent.call import Call
from leadfleet.worker.model.api_errors import ApiErrorKind, ApiFault
from leadfleet.worker.model.messages_api import Api

_MAX_TRIES = 3
_BRIEF_OUTAGE_S = 2
_SHORTEST_REPORTED_WAIT_S = 0.5
_MAX_BACKOFF_S = 15


@dataclass
class MeteredModel:
    """Implements the agent's `Model` for a run that does not use batches."""

    api: Api
    lease: Lease
    pace: CallRate
    sleep: Callable[[float], None]
    _tries: int = 0  # failed calls that count against this step
    _outage_since: int | None = None

    def ask(self, call: Call) -> Turn | Failure:
        """Return the model's turn, or a failure once retries are no use.

        Rate limits and outages are waited out. Raises Halted if the domain must be handed back, as
        when the run is paused.
        """
        self._tries = 0
        self._outage_since = None
        while True:
            slot = self._reserve(call.worst_case)
            answer = self.api.call(self.lease.version, call)
            if not isinstance(answer, ApiFault):
                self.pace.ceiling = answer.calls_per_s
                return answer.turn

            evidence = self._evidence_of_outage(answer)
            outage = self.lease.outages.report_outage("api", evidence, answer.detail)
            doubtful = call.worst_case if answer.maybe_billed else 0
            self.lease.record(ModelFault(detail=answer.detail, doubtful=doubtful))
            if failure := self._give_up_on(answer, outage):
                return failure
            self._back_off(answer, outage, slot)

    def _give_up_on(self, fault: ApiFault, outage: Outage | None) -> Failure | None:
        """Return the failure that ends this step, or None if the call should be retried."""
        # No setting could mend the model of a second opinion, so pausing for it would never end.
        if fault.kind is Pause.MODEL and self.lease.is_second_opinion:
            return Failure(reason=Reason.MODEL_ERROR, detail=fault.detail)
        if isinstance(fault.kind, Pause):
            self.lease.outages.pause(fault.kind, fault.detail)
            raise Halted(f"the run was paused: {fault.detail}")
        if fault.kind is ApiErrorKind.REFUSED:
            return Failure(reason=Reason.MODEL_ERROR, detail=fault.detail, may_be_general=True)
        if (
            fault.kind is ApiErrorKind.TOO_SLOW
        ):  # the same call again would be as slow, and billed too
            return Failure(reason=Reason.DEADLINE, detail=fault.detail, may_be_general=True)
        if fault.kind is ApiErrorKind.RATE_LIMIT:
            return None
        # Any answer ends an outage, so a call that fails in one after another is at fault.
        is_the_same_outage = outage is not None and outage.since == self._outage_since
        if not is_the_same_outage:
            self._tries += 1
        self._outage_since = outage.since if outage else None
        if self._tries == _MAX_TRIES or (outage is None and fault.maybe_billed):
            return Failure(reason=Reason.MODEL_ERROR, detail=fault.detail, retryable=True)
        return None

    def _back_off(self, fault: ApiFault, outage: Outage | None, slot: Slot) -> None:
        if fault.kind is ApiErrorKind.RATE_LIMIT:
            self.pace.slow_down(slot, fault.retry_after_s or 1)
        elif outage is not None and outage.age_s > _BRIEF_OUTAGE_S:
            self.pace.slow_down(slot, min(outage.age_s / 3, _MAX_BACKOFF_S), outage=True)
        else:
            self.sleep(random.uniform(0.3, 0.9))

    def _reserve(self, worst_case: Micros) -> Slot:
        """Wait until both the rate limit and the budget allow one more call."""
        while True:
            slot = self.pace.slot()
            if slot.held_for and slot.wait_s > _SHORTEST_REPORTED_WAIT_S:
                self.lease.outages.show_waiting(slot.held_for, slot.wait_s)
            self.sleep(slot.wait_s)
            while (answer := self.lease.reserve(worst_case, self.pace, slot)) is Reservation.WAIT:
                self.sleep(random.uniform(0.05, 0.4))
            if answer is Reservation.MAKE_WAY:
                raise Halted("a lost lease needed the slot")
            if answer is Reservation.OK:
                return slot

    def _evidence_of_outage(self, fault: ApiFault) -> int:
        """Score how strongly a fault suggests an outage. Two points, across the run, make one.

        One domain that keeps failing is no outage, so only its first transient fault scores.
        """
        if fault.kind in (ApiErrorKind.DOWN, ApiErrorKind.RATE_LIMIT):
            return 2
        first_fault = not any(isinstance(event, ModelFault) for event in self.lease.events)
        return 1 if fault.kind is ApiErrorKind.TRANSIENT and first_fault else 0
