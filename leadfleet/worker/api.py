"""The Messages API, through the SDK: one call, and what its failure means."""

import json
import ssl
import threading
from enum import Enum, auto
from typing import Any, NamedTuple, Self

import anthropic
import certifi
import httpx2
from pydantic import ValidationError, model_validator

from leadfleet.config.settings import Settings
from leadfleet.config.version import Version
from leadfleet.errors import BadInput, Fault
from leadfleet.ledger.status import Pause
from leadfleet.records.base import Record
from leadfleet.records.journal import Block, ToolCall, Turn, Usage
from leadfleet.records.money import Micros
from leadfleet.records.text import tidy
from leadfleet.worker.agent.prompt import Prompt
from leadfleet.worker.agent.transcript import Message
from leadfleet.worker.clock import AwakeClock

_CONNECT_S = 10
_MAX_REPLY_BYTES = 2_000_000
_NO_MONEY_CODES = (
    "enforced_spend_limit_reached",
    "contract_spend_limit_reached",
    "organization_on_hold",
)
_NO_MONEY_TEXTS = ("credit balance is too low", "You have reached your specified")
_PAUSES = {401: Pause.KEY, 402: Pause.CREDIT, 403: Pause.KEY, 404: Pause.MODEL}


class Trouble(Enum):
    RATE_LIMIT = auto()
    DOWN = auto()  # cannot be this request's doing
    PASSING = auto()  # may be the API, or may be this request
    THIS_REQUEST = auto()


class ApiFault(NamedTuple):
    kind: Trouble | Pause
    detail: str
    maybe_billed: bool = False
    retry_after_s: float = 0


class Answer(NamedTuple):
    turn: Turn
    calls_per_s: float  # the account's limit, or 0 if not stated


class _Reply(Record):
    content: list[Block]
    stop_reason: str
    model: str = ""
    usage: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _well_formed(self) -> Self:
        for block in self.content:
            if block.get("type") == "tool_use":
                ToolCall.model_validate(block)
            elif not isinstance(block.get("text" if block.get("type") == "text" else "type"), str):
                raise ValueError("malformed content block")
        return self

    def tokens(self) -> Usage | None:
        usage = self.usage or {}
        if usage.get("input_tokens") is None or usage.get("output_tokens") is None:
            return None
        return Usage(
            input_tokens=usage["input_tokens"],
            cache_write_tokens=usage.get("cache_creation_input_tokens") or 0,
            cache_read_tokens=usage.get("cache_read_input_tokens") or 0,
            output_tokens=usage["output_tokens"],
        )


class Api:
    def __init__(self, settings: Settings, clock: AwakeClock) -> None:
        self._key = settings.api_key()
        self._base_url = settings.anthropic_base_url
        self._clock = clock
        self._tls = ssl.create_default_context()
        self._tls.load_verify_locations(certifi.where())  # some Pythons come with no roots
        self._threads = threading.local()

    def call(
        self,
        version: Version,
        prompt: Prompt,
        messages: list[Message],
        timeout_s: float,
        worst_case: Micros,
    ) -> Answer | ApiFault:
        give_up_at = self._clock.now() + timeout_s
        body = bytearray()
        try:
            with self._client.messages.with_streaming_response.create(
                model=version.model,
                max_tokens=version.bounds.max_output_tokens,
                system=prompt.system,  # type: ignore[arg-type]
                tools=prompt.tools,  # type: ignore[arg-type]
                messages=messages,  # type: ignore[arg-type]
                timeout=httpx2.Timeout(timeout_s, connect=min(timeout_s, _CONNECT_S)),
            ) as response:
                for chunk in response.iter_bytes():  # the SDK's timeout is per read, not in all
                    body += chunk
                    if self._clock.now() > give_up_at or len(body) > _MAX_REPLY_BYTES:
                        return ApiFault(Trouble.PASSING, "The reply did not end.", True)
        except anthropic.APIStatusError as error:
            return self._refused(error)
        except (anthropic.APIConnectionError, httpx2.HTTPError) as error:
            cause = error if isinstance(error, httpx2.HTTPError) else error.__cause__
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                return ApiFault(Trouble.DOWN, "The API could not be reached.")
            return ApiFault(Trouble.PASSING, f"The call broke off ({type(cause).__name__}).", True)

        try:
            # Through UTF-8 and back, since a lone surrogate could be neither stored nor sent on.
            text = json.dumps(json.loads(body), ensure_ascii=False).encode(errors="replace")
            reply = _Reply.model_validate_json(text)
            usage = reply.tokens()
        except (ValueError, ValidationError, RecursionError):
            return ApiFault(Trouble.PASSING, "The reply was not a message.", True)
        turn = Turn(
            content=reply.content,
            stop_reason=reply.stop_reason,
            model=tidy(reply.model) or version.model,
            usage=usage or Usage(),
            cost=version.price.of(usage) if usage else worst_case,
        )
        return Answer(turn, _number(response.headers, "anthropic-ratelimit-requests-limit") / 60)

    def check_model(self, model: str) -> None:
        """Refuse a key or a model that no call could succeed with. This costs nothing."""
        try:
            info = self._client.with_options(timeout=15).models.retrieve(model)
        except anthropic.APIStatusError as error:
            fault = self._refuse_bad_key(error)
            if fault.kind is Pause.MODEL and model in fault.detail:  # not a server without /models
                raise BadInput(f"The API has no model {model!r}. Check LEADFLEET_MODEL.") from None
        except anthropic.APIConnectionError:
            raise Fault(
                f"The API at {httpx2.URL(self._base_url).host} could not be reached. Check this "
                "machine's connection and ANTHROPIC_BASE_URL."
            ) from None
        except json.JSONDecodeError:
            return
        else:
            if getattr(info, "lifecycle", None) == "retired":
                raise BadInput(f"The model {model!r} is retired. Set LEADFLEET_MODEL to another.")

    def check_key(self) -> None:
        """For a worker, which learns its models from the runs and may start during an outage."""
        if isinstance(error := self._knock(), anthropic.APIStatusError):
            self._refuse_bad_key(error)

    def reachable(self) -> bool:
        return not isinstance(self._knock(), anthropic.APIConnectionError)

    def _knock(self) -> anthropic.APIError | None:
        try:
            self._client.with_options(timeout=5).models.with_raw_response.list(limit=1)
        except anthropic.APIError as error:
            return error
        return None

    def _refuse_bad_key(self, error: anthropic.APIStatusError) -> ApiFault:
        fault = self._refused(error)
        if fault.kind is Pause.KEY:
            raise BadInput(f"The API refused the key: {fault.detail} Check ANTHROPIC_API_KEY.")
        return fault

    @property
    def _client(self) -> anthropic.Anthropic:
        # A client for each thread takes half the CPU of a shared one.
        if not hasattr(self._threads, "client"):
            self._threads.client = anthropic.Anthropic(
                api_key=self._key,
                base_url=self._base_url,
                max_retries=0,
                http_client=anthropic.DefaultHttpxClient(verify=self._tls),
            )
        return self._threads.client  # type: ignore[no-any-return]

    def _refused(self, error: anthropic.APIStatusError) -> ApiFault:
        said = tidy(str(error.api_message or error.response.reason_phrase))
        status = error.status_code
        detail = f"{status} {said.replace(self._key, '[key]')[:300]}".rstrip(". ") + "."
        if error.error_code in _NO_MONEY_CODES or any(text in said for text in _NO_MONEY_TEXTS):
            return ApiFault(Pause.CREDIT, detail)
        if status in _PAUSES:
            return ApiFault(_PAUSES[status], detail)
        if status == 429:
            wait_s = _number(error.response.headers, "retry-after")
            return ApiFault(Trouble.RATE_LIMIT, detail, retry_after_s=min(wait_s, 3600))
        if status in (502, 503, 529):
            return ApiFault(Trouble.DOWN, detail)
        passing = status >= 500 or status in (408, 409, 499)
        return ApiFault(Trouble.PASSING if passing else Trouble.THIS_REQUEST, detail)


def _number(headers: httpx2.Headers, name: str) -> float:
    value = headers.get(name, "")
    return float(value) if value.replace(".", "", 1).isdecimal() else 0
