"""Requests to a CRM: keeping its secrets, waiting out its limits, and repeating what is safe to."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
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
Many = Annotated[tuple[T, ...], BeforeValidator(lambda items: items or ())]  # null is none

_MAX_TRIES, _MAX_WAITS, _LONGEST_WAIT_S = 4, 20, 120


class CrmReply(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class InDoubt(Exception):
    """A write got no usable answer. It may have landed."""


class TurnedAway(Fault):
    """The request was not carried out, and may be sent again."""


class Refused(Fault):
    """The CRM understood the request, and would not do it."""

    def __init__(self, label: str, status: int, said: str, code: str = "") -> None:
        super().__init__(f"{label} refused a request ({status}): {said}")
        self.status, self.said, self.code = status, said, code


class _NoAnswer(Exception):
    """Says what the CRM did instead."""


class Connection(ABC):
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
        self._session.auth = self._authorized  # as a header, a .netrc file would replace it
        self._session.trust_env = not is_loopback(self._host)  # a proxy could read plain HTTP
        self._rest_until = 0.0

    def close(self) -> None:
        self._session.close()

    def call(
        self, kind: type[Expected], method: str, path: str, *, repeatable: bool = True, **how: Any
    ) -> Expected:
        """`how` is as `requests` takes it. What is not `repeatable` is never repeated blindly."""
        retrying = Retrying(
            retry=retry_if_exception_type(_NoAnswer),
            stop=stop_after_attempt(_MAX_TRIES if repeatable else 1),
            wait=wait_exponential(multiplier=0.5),
            sleep=self.rest,
            reraise=True,
        )
        try:
            return retrying(lambda: self._answer(kind, lambda: self._send(method, path, how)))
        except _NoAnswer as instead:
            if not repeatable:
                raise InDoubt from None
            raise Fault(
                f"{self.label} at {self._host} {instead}. Check the connection and "
                f"{self._variable}.",
                Repeat(),
            ) from None

    def rest(self, seconds: float) -> None:
        """Hold the next request back."""
        self._rest_until = max(self._rest_until, time.monotonic() + seconds)

    def printable(self, said: object) -> str:
        """The CRM's words. Some of its errors quote the token."""
        text = str(said)
        for secret in reversed(self._secrets):
            text = text.replace(secret, "[token]")
        return tidy(text)[:300]

    @abstractmethod
    def _check(self, response: requests.Response) -> None:
        """Raise what a limit or a refusal means."""

    def _use(self, token: str) -> None:
        self._token = token
        self._secrets.append(token)

    def _after_a_wait(self, seconds: float, said: str) -> Fault:
        message = f"{self.label} takes no requests for now: {said} Try later."
        if seconds > _LONGEST_WAIT_S:
            return Fault(message, Repeat())
        self.rest(seconds)
        return TurnedAway(message, Repeat())

    def _authorized(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _answer(self, kind: type[Expected], send: Callable[[], requests.Response]) -> Expected:
        within_limits = Retrying(
            retry=retry_if_exception_type(TurnedAway),
            stop=stop_after_attempt(_MAX_WAITS),
            reraise=True,
        )
        if (response := within_limits(send)).ok:
            with suppress(ValidationError):
                return kind.model_validate_json(response.content)
        raise _NoAnswer("gives no usable answer")

    def _send(self, method: str, path: str, how: dict[str, Any]) -> requests.Response:
        time.sleep(max(self._rest_until - time.monotonic(), 0))
        url = f"{self._url}/{path.lstrip('/')}"
        try:
            response = self._session.request(
                method, url, timeout=(10, 60), allow_redirects=False, **how
            )
        except requests.RequestException:
            raise _NoAnswer("could not be reached") from None
        self._check(response)
        return response
