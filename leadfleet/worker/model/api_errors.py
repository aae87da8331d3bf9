"""Classifies the API's errors by what they mean for the run."""

import ssl
from enum import Enum, auto
from typing import NamedTuple

import httpx2

from leadfleet.records.clean_text import tidy
from leadfleet.records.status import Pause
from leadfleet.responses import field, number

_NO_MONEY_CODES = (
    "enforced_spend_limit_reached",
    "contract_spend_limit_reached",
    "organization_on_hold",
)
_NO_MONEY_TEXTS = ("credit balance is too low", "You have reached your specified")
_PAUSES = {401: Pause.KEY, 402: Pause.CREDIT, 404: Pause.MODEL}
_LONGEST_RETRY_AFTER_S = 3600
WORKSPACE_ADVICE = "Check ANTHROPIC_WORKSPACE_ID."


class ApiErrorKind(Enum):
    """Names the kinds of API error that do not by themselves pause the run."""

    RATE_LIMIT = auto()
    DOWN = auto()  # cannot be this request's doing
    TRANSIENT = auto()  # may be the API, or may be this request
    REFUSED = auto()  # may be this request, or may be the account
    TOO_SLOW = auto()


class ApiFault(NamedTuple):
    """Describes a failed call. Its `kind` is a `Pause` if the whole run must wait for the user."""

    kind: ApiErrorKind | Pause
    detail: str
    maybe_billed: bool = False
    retry_after_s: float = 0


def from_response(response: httpx2.Response, key: str) -> ApiFault:
    """Classify an error response, and redact `key` from its message."""
    message = str(field(response, "error", "message") or response.reason_phrase)
    code = field(response, "error", "details", "error_code")
    fault = from_status(response.status_code, message.replace(key, "[key]"), code)
    wait_s = min(number(response.headers, "retry-after"), _LONGEST_RETRY_AFTER_S)
    return fault._replace(retry_after_s=wait_s)


def from_status(status: int, message: str, code: object = None) -> ApiFault:
    """Classify an error by its HTTP status, its message and the API's error code."""
    detail = f"{status} {tidy(message)[:300]}".rstrip(". ") + "."
    if code in _NO_MONEY_CODES or any(text in message for text in _NO_MONEY_TEXTS):
        return ApiFault(Pause.CREDIT, detail)
    if "workspace-id" in message.replace("_", "-"):
        return ApiFault(Pause.KEY, f"{detail} {WORKSPACE_ADVICE}")
    if status in _PAUSES:
        return ApiFault(_PAUSES[status], detail)
    if status == 429:
        return ApiFault(ApiErrorKind.RATE_LIMIT, detail)
    if status in (502, 503, 529):
        return ApiFault(ApiErrorKind.DOWN, detail)
    is_transient = status >= 500 or status in (408, 409, 499)
    return ApiFault(ApiErrorKind.TRANSIENT if is_transient else ApiErrorKind.REFUSED, detail)


def from_connection_error(error: BaseException | None) -> ApiFault:
    """Classify a call that could not connect, or whose connection broke."""
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        return ApiFault(
            ApiErrorKind.DOWN, certificate_advice(error) or "The API could not be reached."
        )
    detail = f"The call broke off ({type(error).__name__})."
    return ApiFault(ApiErrorKind.TRANSIENT, detail, maybe_billed=True)


def from_timeout(timeout_s: float) -> ApiFault:
    """Return the fault for a call that got no answer in time."""
    detail = (
        f"The model gave no answer in {timeout_s:g} s. Raise LEADFLEET_CALL_TIMEOUT_S, or lower "
        "LEADFLEET_EFFORT."
    )
    return ApiFault(ApiErrorKind.TOO_SLOW, detail, maybe_billed=True)


def certificate_advice(error: BaseException | None) -> str:
    """Return advice for the user if an untrusted certificate caused the error, or else ""."""
    while error is not None and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    if error is None:
        return ""
    return (
        f"The API's certificate is not trusted: {str(error.verify_message).rstrip('.')}. If your "
        "network inspects TLS, add its certificate to the system's trust store, or set "
        "SSL_CERT_FILE to it."
    )
