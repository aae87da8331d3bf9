"""Queues the agent's calls in the ledger, to be sent later in a batch.

A call's answer is put into the journal while no worker holds the domain. The journal is the agent's
only state, so it resumes from there as it would after any other stop.
"""

import json
import math
from dataclasses import dataclass

from leadfleet.ledger.jobs.lease import Lease, Waiting
from leadfleet.records.codes import Failure, Reason
from leadfleet.records.journal import Ending, ModelFault, Opening, Turn
from leadfleet.records.price import BATCH_PRICE_FACTOR
from leadfleet.worker.agent.call import Call


@dataclass(frozen=True)
class BatchedModel:
    """Implements the agent's `Model` for a batch run."""

    lease: Lease

    def ask(self, call: Call) -> Failure:
        """Queue the call and raise Waiting, or return the failure of the last batched call."""
        if fault := self._fault_of_the_last_batch():
            return Failure(reason=Reason.MODEL_ERROR, detail=fault.detail, retryable=True)
        request = json.dumps(call.params, ensure_ascii=False).encode(errors="replace")
        self.lease.join_next_batch(request, math.ceil(call.worst_case * BATCH_PRICE_FACTOR))
        raise Waiting("waiting for a batch")

    def _fault_of_the_last_batch(self) -> ModelFault | None:
        """Return the last batch's fault, if it counts as an attempt and none has ended on it."""
        for event in reversed(self.lease.events):
            if isinstance(event, ModelFault):
                return event if event.uses_attempt else None
            if isinstance(event, Turn | Opening):
                break
            if isinstance(event, Ending) and event.result != "handed_back":
                break
        return None
