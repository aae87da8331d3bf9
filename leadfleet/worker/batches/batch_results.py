"""What each result of a batch means for its domain, and for the run."""

from typing import Any, NamedTuple

from leadfleet.config.version import Version
from leadfleet.ledger.jobs.message_batches import Batch
from leadfleet.records.journal import ModelFault, Turn
from leadfleet.records.money import Micros
from leadfleet.records.status import Pause
from leadfleet.responses import at_path
from leadfleet.worker.batches.batch_api import BatchApi
from leadfleet.worker.model.api_errors import ApiFault, Trouble, fault_of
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
_OVERLOADS = (Trouble.RATE_LIMIT, Trouble.DOWN)
_UNANSWERED = {"expired": "Its batch expired.", "canceled": "Its batch was cancelled."}


class Collected(NamedTuple):
    events: dict[str, Turn | ModelFault]  # by domain
    pause: tuple[Pause, str] | None
    is_overloaded: bool


def custom_id(batch: Batch, place: int) -> str:
    return f"{batch.name}-{place}"


def collect(batch: Batch, api: BatchApi, version: Version, *, has_had_answers: bool) -> Collected:
    requests = {custom_id(batch, place): request for place, request in enumerate(batch.requests)}
    read: dict[str, Turn | ModelFault | ApiFault] = {}
    for result in api.results(batch.id):
        if request := requests.get(result.custom_id):
            read[request[0]] = _read(result.result, version, request[1], api.key)

    faults = {domain: it for domain, it in read.items() if isinstance(it, ApiFault)}
    refused = [
        d
        for d, fault in faults.items()
        if fault.kind is Trouble.REFUSED or isinstance(fault.kind, Pause)
    ]
    has_answers = any(isinstance(it, Turn) for it in read.values())
    # Results come in any order, so no streak can tell the account's fault from a domain's.
    tried, pause = api.try_the_account(version) if refused else 0, None
    if isinstance(tried, ApiFault):
        pause = tried.kind if isinstance(tried.kind, Pause) else Pause.REFUSED, tried.detail
    elif len(refused) > 1 and not (has_answers or has_had_answers):
        pause = Pause.REFUSED, faults[refused[0]].detail

    events = {domain: it for domain, it in read.items() if not isinstance(it, ApiFault)}
    for domain, fault in faults.items():
        cost = tried if isinstance(tried, int) and [domain] == refused[:1] else 0
        is_its_own = not pause and fault.kind not in _OVERLOADS
        events[domain] = ModelFault(detail=fault.detail, cost=cost, uses_attempt=is_its_own)
    is_overloaded = not has_answers and any(f.kind in _OVERLOADS for f in faults.values())
    return Collected(events, pause, is_overloaded)


def written_off(batch: Batch, why: str) -> dict[str, ModelFault]:
    """For requests that may have been billed, and whose results cannot be had."""
    return {
        domain: ModelFault(detail=why, doubtful=worst_case, uses_attempt=True)
        for domain, worst_case in batch.requests
    }


def _read(
    result: dict[str, Any], version: Version, worst_case: Micros, key: str
) -> Turn | ModelFault | ApiFault:
    if (kind := str(result.get("type"))) in _UNANSWERED:
        return ModelFault(detail=_UNANSWERED[kind])
    if kind == "errored":
        error = at_path(result, "error", "error")
        status = _STATUS_OF.get(str(at_path(error, "type")), 500)
        said = str(at_path(error, "message")).replace(key, "[key]")
        return fault_of(status, said, at_path(error, "details", "error_code"))
    try:
        return turn_of(result.get("message"), version, worst_case, in_batch=True)
    except ValueError:
        return ModelFault(
            detail="The reply was not a message.", doubtful=worst_case, uses_attempt=True
        )
