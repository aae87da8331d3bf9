"""Makes single calls to the Messages API, through the SDK."""

import json
import threading
from typing import NamedTuple

import anthropic
import httpx2

from leadfleet.config.version import Version
from leadfleet.records.journal import Turn
from leadfleet.responses import number
from leadfleet.worker.agent.call import Call
from leadfleet.worker.clock import AwakeClock
from leadfleet.worker.model import api_errors
from leadfleet.worker.model.access import Access
from leadfleet.worker.model.api_errors import ApiErrorKind, ApiFault
from leadfleet.worker.model.parse_reply import turn_of

_CONNECT_TIMEOUT_S = 10
_MAX_REPLY_BYTES = 2_000_000
# A thread reads a site between its calls, and each new connection loads the trust store again.
_LIMITS = httpx2.Limits(keepalive_expiry=45)


class Answer(NamedTuple):
    """Holds the model's turn, and the rate limit that came with it."""

    turn: Turn
    calls_per_s: float  # the account's limit, or 0 if not stated


class Api:
    """Calls the Messages API. Threads can share one instance."""

    def __init__(self, access: Access, clock: AwakeClock) -> None:
        self.account = access.account
        self._access = access
        self._clock = clock
        self._thread_local = threading.local()

    def call(self, version: Version, call: Call) -> Answer | ApiFault:
        """Make one call, with no retry, and return its answer or its fault."""
        timeout_s = version.timing.call_timeout_s
        give_up_at = self._clock.now() + timeout_s
        body = bytearray()
        try:
            with self._client.messages.with_streaming_response.create(
                model=call.params["model"],
                max_tokens=call.params["max_tokens"],
                messages=[],
                # They are plain JSON already; as arguments the SDK would walk and copy them.
                extra_body=call.params,
                timeout=httpx2.Timeout(timeout_s, connect=min(timeout_s, _CONNECT_TIMEOUT_S)),
            ) as response:
                for chunk in response.iter_bytes():  # the SDK's timeout is per read, not in all
                    body += chunk
                    if self._clock.now() > give_up_at:
                        return api_errors.from_timeout(timeout_s)
                    if len(body) > _MAX_REPLY_BYTES:
                        break
        except anthropic.APIStatusError as error:
            return api_errors.from_response(error.response, self._access.key)
        except (anthropic.APIConnectionError, httpx2.HTTPError) as error:
            cause = error if isinstance(error, httpx2.HTTPError) else error.__cause__
            if isinstance(cause, httpx2.ReadTimeout):
                return api_errors.from_timeout(timeout_s)
            return api_errors.from_connection_error(cause)

        try:
            turn = turn_of(json.loads(body), version, call.worst_case)
        except (ValueError, RecursionError):
            return ApiFault(
                ApiErrorKind.TRANSIENT, "The reply was not a message.", maybe_billed=True
            )
        per_minute = number(response.headers, "anthropic-ratelimit-requests-limit")
        return Answer(turn, per_minute / 60)

    @property
    def _client(self) -> anthropic.Anthropic:
        # A client for each thread takes half the CPU of a shared one.
        if not hasattr(self._thread_local, "client"):
            self._thread_local.client = anthropic.Anthropic(
                api_key=self._access.key,
                base_url=self._access.base_url,
                default_headers=self._access.workspace_header,
                max_retries=0,
                http_client=anthropic.DefaultHttpxClient(verify=self._access.tls, limits=_LIMITS),
            )
        return self._thread_local.client  # type: ignore[no-any-return]
