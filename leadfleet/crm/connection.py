"""Sends requests to a CRM: hides its secrets, waits out its rate limits, and retries when safe."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Annotated, Any, ClassVar, TypeVar

import requests
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential
from urllib3.exceptions import LocationParseError
from urllib3.util import parse_url

from leadfleet.config.listening import is_loopback
from leadfleet.errors import BadInput, Fault, Repeat
from leadfleet.records.base import Record
from leadfleet.records.clean_text import tidy
from leadfleet.records.crm_name import CrmName

T = TypeVar("T")
Expected = TypeVar("Expected", bound=BaseModel)
Many = Annotated[tuple[T, ...], BeforeValidator(lambda items: items or ())]  # reads null as empty

_MAX_TRIES = 4  # of a request that gets no usable answer
_MAX_RATE_LIMIT_TRIES = 20
_LONGEST_WAIT_S = 120


class CrmReply(Record):
    """Serves as the base of the models that parse a CRM's JSON replies."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


class WriteInDoubt(Exception):
    """A write got no usable answer. It may have landed."""


class TryAgain(Fault):
    """The request was not carried out, and may be sent again."""


class Refused(Fault):
    """The CRM understood the request, and would not do it."""

    def __init__(self, label: str, status: int, message: str, code: str = "") -> None:
        super().__init__(f"{label} refused a request ({status}): {message}")
        self.status = status
        self.reason = message
        self.code = code


class _NoAnswer(Exception):
    """A request got no usable answer. The text completes a sentence about the CRM."""


class Connection(ABC):
    """Holds an HTTP session with one CRM. A subclass signs in and interprets error replies."""

    crm: ClassVar[CrmName]
    label: ClassVar[str]  # the CRM's name in messages

    def __init__(self, url: str) -> None:
        self._url = url.strip().rstrip("/")
        self._variable = f"LEADFLEET_{self.crm.upper()}_URL"
        try:
            parsed = parse_url(self._url)
        except LocationParseError:
            raise BadInput(f"{self._variable} is not a URL. Correct it.") from None
        self._host = parsed.host or ""
        if parsed.scheme != "https" and not is_loopback(self._host):
            raise BadInput(f"{self._variable} would send the token in the clear. Use https://.")
        self._token = ""
        self._secrets: list[str] = []
        self._session = requests.Session()
        self._session.auth = self._authorize  # as a header, a .netrc file would replace it
        self._session.trust_env = not is_loopback(self._host)  # a proxy could read plain HTTP
        self._next_request_at = 0.0

    def close(self) -> None:
        self._session.close()

    def call(
        self,
        reply_type: type[Expected],
        method: str,
        path: str,
        *,
        idempotent: bool = True,
        **request_options: Any,
    ) -> Expected:
        """Send a request with the options that `requests` takes, and parse its reply.

        A request that gets no usable answer is retried if it is `idempotent`. If it is not,
        `WriteInDoubt` is raised, and the caller must find out whether it landed.
        """
        retrying = Retrying(
            retry=retry_if_exception_type(_NoAnswer),
            stop=stop_after_attempt(_MAX_TRIES if idempotent else 1),
            wait=wait_exponential(multiplier=0.5),
            sleep=self.delay,
            reraise=True,
        )
        send = partial(self._send, method, path, request_options)
        try:
            return retrying(lambda: self._parsed_reply(reply_type, send))
        except _NoAnswer as problem:
            if not idempotent:
                raise WriteInDoubt from None
            raise Fault(
                f"{self.label} at {self._host} {problem}. Check the connection and "
                f"{self._variable}.",
                Repeat(),
            ) from None

    def delay(self, seconds: float) -> None:
        """Make the next request wait until `seconds` from now."""
        self._next_request_at = max(self._next_request_at, time.monotonic() + seconds)

    def redact(self, message: object) -> str:
        """Shorten a CRM's message for display, and hide any token that it quotes."""
        text = str(message)
        for secret in reversed(self._secrets):
            text = text.replace(secret, "[token]")
        return tidy(text)[:300]

    @abstractmethod
    def _check(self, response: requests.Response) -> None:
        """Raise the right error if the response is a rate limit or a refusal."""

    def _use_token(self, token: str) -> None:
        self._token = token
        self._secrets.append(token)

    def _rate_limit_error(self, seconds: float, reason: str) -> Fault:
        """Return the error for a rate limit. A short wait is scheduled, and leads to a retry."""
        message = f"{self.label} takes no requests for now: {reason} Try later."
        if seconds > _LONGEST_WAIT_S:
            return Fault(message, Repeat())
        self.delay(seconds)
        return TryAgain(message, Repeat())

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _parsed_reply(
        self, reply_type: type[Expected], send: Callable[[], requests.Response]
    ) -> Expected:
        within_limits = Retrying(
            retry=retry_if_exception_type(TryAgain),
            stop=stop_after_attempt(_MAX_RATE_LIMIT_TRIES),
            reraise=True,
        )
        response = within_limits(send)
        if response.ok:
            with suppress(ValidationError):
                return reply_type.model_validate_json(response.content)
        raise _NoAnswer("gives no usable answer")

    def _send(self, method: str, path: str, request_options: dict[str, Any]) -> requests.Response:
        time.sleep(max(self._next_request_at - time.monotonic(), 0))
        url = f"{self._url}/{path.lstrip('/')}"
        try:
            response = self._session.request(
                method, url, timeout=(10, 60), allow_redirects=False, **request_options
            )
        except requests.RequestException:
            raise _NoAnswer("could not be reached") from None
        self._check(response)
        return response
