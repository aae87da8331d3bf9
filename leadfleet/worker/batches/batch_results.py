"""Works out what each result of a batch means for its domain, and for the run."""

from typing import Any, NamedTuple

from leadfleet.config.version import Version
from leadfleet.ledger.jobs.message_batches import Batch
from leadfleet.records.journal import ModelFault, Turn
from leadfleet.records.money import Micros
from leadfleet.records.status import Pause
from leadfleet.responses import at_path
from leadfleet.worker.batches.batch_api import BatchApi
from leadfleet.worker.model.api_errors import ApiErrorKind, ApiFault, from_status
from leadfleet.worker.model.parse_reply import turn_of

_STATUS_OF = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}
_OVERLOADS = (ApiErrorKind.RATE_LIMIT, ApiErrorKind.DOWN)
_UNANSWERED = {"expired": "Its batch expired.", "canceled": "Its batch was cancelled."}


class Collected(NamedTuple):
    """Holds a batch's journal events, and whether the run should pause or slow down."""

    events: dict[str, Turn | ModelFault]  # by domain
    pause: tuple[Pause, str] | None
    is_overloaded: bool


def custom_id(batch: Batch, place: int) -> str:
    """Return the id under which the batch's request at index `place` is sent."""
    return f"{batch.name}-{place}"


def collect(batch: Batch, api: BatchApi, version: Version, *, has_had_answers: bool) -> Collected:
    """Download an ended batch's results, and turn each into an event for its domain's journal.

    `has_had_answers` says whether the model has answered any of the run's calls before.
    """
    outcomes = _download(batch, api, version)
    faults = {domain: it for domain, it in outcomes.items() if isinstance(it, ApiFault)}
    events = {domain: it for domain, it in outcomes.items() if not isinstance(it, ApiFault)}
    refused = [domain for domain, fault in faults.items() if _is_a_refusal(fault)]
    has_answers = any(isinstance(event, Turn) for event in events.values())

    pause = None
    probe_costs: dict[str, Micros] = {}
    if refused:
        # Results come in any order, so no streak can tell the account's fault from a domain's.
        probe = api.probe_account(version)
        if isinstance(probe, ApiFault):
            kind = probe.kind if isinstance(probe.kind, Pause) else Pause.REFUSED
            pause = (kind, probe.detail)
        else:
            probe_costs[refused[0]] = probe  # every cost is booked to some domain
            if len(refused) > 1 and not (has_answers or has_had_answers):
                pause = (Pause.REFUSED, faults[refused[0]].detail)

    for domain, fault in faults.items():
        is_its_own = not pause and fault.kind not in _OVERLOADS
        cost = probe_costs.get(domain, 0)
        events[domain] = ModelFault(detail=fault.detail, cost=cost, uses_attempt=is_its_own)
    is_overloaded = not has_answers and any(f.kind in _OVERLOADS for f in faults.values())
    return Collected(events, pause, is_overloaded)


def written_off(batch: Batch, why: str) -> dict[str, ModelFault]:
    """Return a fault for each request of a batch that may be billed but cannot be collected."""
    return {
        domain: ModelFault(detail=why, doubtful=worst_case, uses_attempt=True)
        for domain, worst_case in batch.requests
    }


def _download(
    batch: Batch, api: BatchApi, version: Version
) -> dict[str, Turn | ModelFault | ApiFault]:
    """Return the outcome of each request that has a result, by domain."""
    requests = {custom_id(batch, place): request for place, request in enumerate(batch.requests)}
    outcomes = {}
    for line in api.results(batch.id):
        if line.custom_id in requests:
            domain, worst_case = requests[line.custom_id]
            outcomes[domain] = _parse_result(line.result, version, worst_case, api.key)
    return outcomes


def _is_a_refusal(fault: ApiFault) -> bool:
    return fault.kind is ApiErrorKind.REFUSED or isinstance(fault.kind, Pause)


def _parse_result(
    result: dict[str, Any], version: Version, worst_case: Micros, key: str
) -> Turn | ModelFault | ApiFault:
    kind = str(result.get("type"))
    if kind in _UNANSWERED:
        return ModelFault(detail=_UNANSWERED[kind])
    if kind == "errored":
        error = at_path(result, "error", "error")
        status = _STATUS_OF.get(str(at_path(error, "type")), 500)
        message = str(at_path(error, "message")).replace(key, "[key]")
        return from_status(status, message, at_path(error, "details", "error_code"))
    try:
        return turn_of(result.get("message"), version, worst_case, in_batch=True)
    except ValueError:
        return ModelFault(
            detail="The reply was not a message.", doubtful=worst_case, uses_attempt=True
        )
